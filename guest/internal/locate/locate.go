// Package locate goes between a step and its element. [Find] returns the elements that a step may mean, by role, name
// and place. [Describe] writes such a step for an element, so that it is found again on another day, for another
// record.
package locate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/page"
	"airlock/shared/abi"
)

// Find returns the visible elements that fit a step best, less those outside its row. isExact is false where they have
// only a part of its name. The step's Nth is left to [Nth].
func Find(p *page.Page, step abi.Step) (found []*page.Node, isExact bool, err error) {
	if step.Selector == "" {
		found, isExact = p.Match(step)
	} else {
		found, err = selectAll(p, step.Selector)
		isExact = true
	}
	if step.Nth != "" && step.Selector+step.Name+step.Row == "" {
		found = slices.DeleteFunc(found, func(n *page.Node) bool { return n.Name() != "" })
	}
	if step.Row == "" {
		return found, isExact, err
	}
	places := placesOf(found)
	return slices.DeleteFunc(found, func(n *page.Node) bool {
		return !places[n].Holds(func(inner *page.Node) bool {
			return shows(inner, step.Row) && (step.Column == "" || fold(ColumnOf(inner)) == fold(step.Column))
		})
	}), isExact, err
}

// Nth chooses among found, as "2 of 3" says. It returns nil unless there are just so many.
func Nth(found []*page.Node, nth string) *page.Node {
	for i, n := range found {
		if nth == nthOf(i, len(found)) {
			return n
		}
	}
	return nil
}

func nthOf(index, count int) string { return fmt.Sprintf("%d of %d", index+1, count) }

// selectAll gives a hidden element, such as a file field, only where none shows.
func selectAll(p *page.Page, selector string) (found []*page.Node, err error) {
	s, err := page.ParseSelector(selector)
	for root := range p.Roots() {
		found = append(found, s.Find(root)...)
	}
	if shown := slices.DeleteFunc(slices.Clone(found), func(n *page.Node) bool { return !n.Shows }); len(shown) > 0 {
		found = shown
	}
	if !strings.Contains(selector, ":contains(") {
		return found, err
	}
	// All that is around a text contains it too.
	var innermost []*page.Node
	for i, n := range found {
		if i+1 == len(found) || !n.Contains(found[i+1]) {
			innermost = append(innermost, n)
		}
	}
	return innermost, err
}

func isRow(n *page.Node) bool { return n.IsRow() || n.Tag == "article" }

// placesOf gives each of several like elements its row, or else the largest part of the page that has none of the
// others.
func placesOf(twins []*page.Node) map[*page.Node]*page.Node {
	holds := map[*page.Node]int{}
	for _, twin := range twins {
		for n := twin; n != nil; n = n.Parent {
			holds[n]++
		}
	}
	places := map[*page.Node]*page.Node{}
	for _, twin := range twins {
		places[twin] = twin.Closest(isRow)
		if places[twin] == nil {
			places[twin] = twin.Closest(func(n *page.Node) bool { return n.Parent == nil || holds[n.Parent] > 1 })
		}
	}
	return places
}

// fold leaves out letter case and spaces, which markup adds and takes freely.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// shows reports whether a node's whole text is this one.
func shows(n *page.Node, text string) bool {
	const slack = 4
	if n.Tag == "" {
		return n.Size > 0 && fold(n.Text) == fold(text)
	}
	return n.Size > 0 && int(n.Size) <= slack*len(text) && fold(n.Line()) == fold(text)
}

// ColumnOf returns the heading of the table's column that a node stands in, or "".
func ColumnOf(n *page.Node) string {
	cell := n.Closest(func(at *page.Node) bool { return at.Parent != nil && at.Parent.IsRow() })
	table := cell.Closest((*page.Node).IsTable)
	if table == nil {
		return ""
	}
	head, at := table.TableStart().Head, slices.Index(cell.Parent.Children(), cell)
	if len(head) == 0 || at < 0 || at >= len(head[len(head)-1].Cells) || head[len(head)-1].Cells[at] == nil {
		return ""
	}
	// What follows its first words may tell how the list is sorted.
	if words := head[len(head)-1].Cells[at].Find(isWords); words != nil {
		return page.Tidy(words.Text)
	}
	return ""
}

func isWords(n *page.Node) bool {
	return n.Tag == "" && n.Size > 0 && strings.ContainsFunc(n.Text, unicode.IsLetter)
}
