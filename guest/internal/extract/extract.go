// Package extract reads pages and CSV files as data. A [Page] has rows, labelled fields and a link
// to the next page; [CSV] gives a file's rows. Values are text, as a person sees them.
package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/tree"
)

// Page is a page to read as data, served or running.
type Page struct {
	*page.Page
	// records are the elements of the items that were read last.
	records []*node
}

type node = page.Node

// valueOf is the value of a cell, or of what follows a label: its text, or else the state of its box.
func valueOf(n *node) *tree.Value {
	if n.HoldsValue() {
		return n.Value()
	}
	// A form that repeats the text beside it is that text's editor.
	if editor := n.Find(func(inner *node) bool { return inner.Tag == "form" }); editor != nil {
		beside := page.Writer{Breaks: true, Values: true, Omit: editor}.Inside(n)
		if beside != "" && strings.HasPrefix(editor.Lines(), beside) {
			return tree.Text(beside)
		}
	}
	text := n.Lines()
	if box := n.Find((*node).IsBox); text == "" && box != nil {
		return box.Value()
	}
	return tree.Text(text)
}

// withLinks gives each item the link to its record's page, where its row has one.
func (p *Page) withLinks(items []*record, rows []*node) (values []*tree.Value) {
	if last := len(rows) - 1; last >= 0 && standsForMore(rows[last]) {
		rows = rows[:last]
	}
	p.records = append(p.records, rows...)
	for i, link := range p.RecordLinks(rows) {
		if link != nil {
			items[i].add("link", tree.Text(p.Absolute(link.Attr("href"))))
		}
		values = append(values, &items[i].Value)
	}
	return values
}

// record builds one item, whose members keep their order.
type record struct{ tree.Value }

func newRecord() *record { return &record{tree.Value{Kind: tree.Object}} }

// add numbers a name that is taken, so that no value is lost.
func (r *record) add(name string, value *tree.Value) {
	r.Keys, r.Items = append(r.Keys, unused(r.Keys, name)), append(r.Items, value)
}

func unused(taken []string, name string) string {
	free := name
	for n := 2; slices.Contains(taken, free); n++ {
		free = name + " " + strconv.Itoa(n)
	}
	return free
}

// distinct names the columns that have no name, and numbers those that share one.
func distinct(headers []string) (names []string) {
	uses := map[string]int{}
	for i, header := range headers {
		name := cmp.Or(header, "column "+strconv.Itoa(i+1))
		for uses[name]++; uses[name] > 1; uses[name]++ {
			name += " " + strconv.Itoa(uses[name])
		}
		names = append(names, name)
	}
	return names
}
