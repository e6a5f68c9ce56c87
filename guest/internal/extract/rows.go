package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// Rows is a list that a page or a file holds.
type Rows struct {
	Items []*tree.Value
	// Layout identifies the table or list, so that the same one is read on the next page. It is empty where there is
	// none.
	Layout string
	// Notes says what was passed over.
	Notes []string
}

// candidate is a table, or a run of like elements, that may be the page's list.
type candidate struct {
	layout string
	// selector is how a caller could ask for it.
	selector string
	table    *table
	elements []*html.Node
	count    int
	// size is the bytes of text in the elements.
	size  int
	score int
}

// Rows returns an item for each row of the main table or list. Given the layout of an earlier
// page, it reads only that: on a last page of one row, something else may look more like a list.
func (p *Page) Rows(layout string) Rows {
	var s search
	s.visit(p.root, "")
	candidates := slices.DeleteFunc(slices.Clone(s.found), func(c *candidate) bool {
		return layout != "" && c.layout != layout || layout == "" && c.score == 0
	})
	if len(candidates) == 0 {
		return Rows{}
	}
	best := slices.MaxFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.score, b.score) })
	if layout == "" {
		best = cmp.Or(s.cardsIn(best), best)
	}
	rows, banners := Rows{Layout: best.layout}, 0
	if best.table == nil && layout == "" {
		rows.Notes = append(rows.Notes,
			fmt.Sprintf(`the page has no table, so its rows are taken to be %q; "extract": {"each": CSS} reads others`,
				best.selector))
	}
	// A list may come in parts, such as a table for each month.
	var others []string
	for _, c := range candidates {
		switch {
		case c.layout == best.layout && c.table != nil:
			rows.Items, banners = append(rows.Items, p.tableItems(c.table)...), banners+c.table.banners
		case c.layout == best.layout:
			rows.Items = append(rows.Items, p.listItems(c.elements)...)
		case c.table != nil && c.count > 0 && len(others) < 3:
			others = append(others, fmt.Sprintf("%s (%s)", c.selector, prose.Count(c.count, "row")))
		}
	}
	if banners > 0 && len(rows.Items) > 0 {
		rows.Notes = append(rows.Notes,
			"rows that are one cell across the whole table, such as headings, are not items")
	}
	if len(others) > 0 {
		rows.Notes = append(rows.Notes,
			`the page has other tables, which "extract": {"each": CSS} reads: `+strings.Join(others, ", "))
	}
	return rows
}

type search struct {
	found []*candidate
	// loneHead is a table that has only a head: grids that scroll keep their body in the next one.
	loneHead *table
}

// cardsIn looks into a run that may only be the lines of a grid. It returns one of the runs inside
// it, if those are alike, hold nearly all its text, and each of their elements has a link.
func (s *search) cardsIn(outer *candidate) *candidate {
	sizes, counts := map[string]int{}, map[string]int{}
	isOuter := map[*html.Node]bool{}
	for _, n := range outer.elements {
		isOuter[n] = true
	}
	lacksLink := func(n *html.Node) bool { return !leadsToPage(n) && first(n, leadsToPage) == nil }
	for _, c := range s.found {
		if c.table != nil || outer.table != nil || !isOuter[c.elements[0].Parent] ||
			c.elements[0].DataAtom == atom.P || slices.ContainsFunc(c.elements, lacksLink) {
			continue
		}
		sizes[c.layout] += c.size
		counts[c.layout] += c.count
		if sizes[c.layout]*10 >= outer.size*9 && counts[c.layout] > outer.count {
			return c
		}
	}
	return nil
}

// isSurrounding recognises what stands around a page's content.
func isSurrounding(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Nav, atom.Aside, atom.Header, atom.Footer, atom.Select, atom.Svg:
		return true
	case atom.Html, atom.Body, atom.Main:
		return false
	}
	if prose.OneOf(attribute(n, "role"), "navigation menu menubar tablist banner contentinfo complementary") {
		return true
	}
	// A wrapper may be named after what it also holds, as in "with-sidebar".
	const hints = "nav navbar navigation menu sidebar breadcrumb breadcrumbs pagination paginator pager tabs " +
		"toolbar footer header filter filters"
	return hinted(n, hints) && !hinted(n, "with has no content main wrapper") &&
		first(n, isContent) == nil && !hasMuchText(n)
}

// hasMuchText tells a list that is named after its pager or filter from those, which are nearly all links and fields.
func hasMuchText(n *html.Node) bool {
	left := 500
	walk(n, func(inner *html.Node) bool {
		if left < 0 || isUnseen(inner) ||
			slices.Contains([]atom.Atom{atom.A, atom.Label, atom.Select, atom.Button}, inner.DataAtom) {
			return false
		}
		for child := range inner.ChildNodes() {
			if child.Type == html.TextNode {
				left -= len(strings.TrimSpace(child.Data))
			}
		}
		return true
	})
	return left < 0
}

func isContent(n *html.Node) bool {
	return n.DataAtom == atom.Main || n.DataAtom == atom.Thead || n.DataAtom == atom.Textarea ||
		attribute(n, "id") == "content"
}

// visit collects the candidates inside n. It returns the bytes of text there, and whether a table of data is among
// them.
func (s *search) visit(n *html.Node, path string) (size int, holdsTable bool) {
	runs := map[string]*candidate{}
	var order []*candidate
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.TextNode {
			size += len(strings.TrimSpace(child.Data))
		}
		if child.Type != html.ElementNode || isUnseen(child) && !isRow(child) || isSurrounding(child) {
			continue
		}
		before := len(s.found)
		inner, innerTable := s.visit(child, path+" "+child.Data)
		if isTable(child) && s.addTable(child, inner, before) {
			innerTable = true
		}
		size, holdsTable = size+inner, holdsTable || innerTable
		if inner == 0 || innerTable || !mayBeItem(child) {
			continue
		}
		kind := child.Data + firstClass(child)
		if runs[kind] == nil {
			runs[kind] = &candidate{layout: path + firstClass(n) + " " + kind,
				selector: selectorOf(n) + " > " + strings.TrimSuffix(kind, ".")}
			order = append(order, runs[kind])
		}
		runs[kind].elements = append(runs[kind].elements, child)
		runs[kind].size += inner
	}
	for _, run := range order {
		s.addRun(run)
	}
	return size, holdsTable
}

func mayBeItem(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Li, atom.Article, atom.Dt:
		return true
	case atom.Div, atom.Section, atom.A, atom.P, atom.Form:
		return firstClass(n) != "" ||
			n.DataAtom == atom.A && first(n, func(inner *html.Node) bool { return !isInline(inner) }) != nil
	}
	return false
}

// firstClass passes over the classes that differ from one row to the next.
func firstClass(n *html.Node) string {
	if n.DataAtom == atom.Li || n.DataAtom == atom.Dt {
		return ""
	}
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		if !prose.OneOf(class, "odd even first last active selected alt") &&
			!strings.ContainsAny(class, "0123456789:[/") {
			return "." + class
		}
	}
	if has(n, "class") {
		return "."
	}
	return ""
}

// addRun scores like elements. One alone is kept with no score, for a last page. Two or three
// blocks are more often the columns of a layout than a list, so their parts must be alike too.
func (s *search) addRun(run *candidate) {
	run.count, run.score = len(run.elements), run.size
	head := run.elements[0]
	isMarked := head.DataAtom == atom.Li || head.DataAtom == atom.Article || head.DataAtom == atom.Dt
	holdsForm := func(n *html.Node) bool {
		return first(n, func(inner *html.Node) bool { return isControl(inner) && !isBox(inner) }) != nil
	}
	switch {
	case run.count == 1, !isMarked && outline(head) != outline(run.elements[1]) && run.count < 4,
		!isMarked && holdsForm(head),
		jumpsWithinPage(head):
		run.score = 0
	case !leadsToPage(head) && first(head, leadsToPage) == nil:
		run.score = (run.score + 1) / 2
	}
	run.score *= min(run.count, 5)
	s.found = append(s.found, run)
}

// jumpsWithinPage recognises a link such as "skip to content". A script's rows have "#" or a route.
func jumpsWithinPage(n *html.Node) bool {
	id, isFragment := strings.CutPrefix(attribute(n, "href"), "#")
	return isFragment && id != "" && !strings.ContainsAny(id, "/!=") && len(children(n)) == 0
}

func selectorOf(n *html.Node) string {
	if id := attribute(n, "id"); id != "" {
		return "#" + id
	}
	return n.Data + strings.TrimSuffix(firstClass(n), ".")
}

func outline(n *html.Node) (tags string) {
	for _, child := range children(n) {
		tags += child.Data + firstClass(child) + " "
	}
	return tags
}

// addTable reports whether n is a table of data. The candidates from inside on lie within it.
func (s *search) addTable(n *html.Node, size, inside int) bool {
	t := readTable(n)
	if len(t.head) == 0 && s.loneHead != nil && s.loneHead.width() == t.width() {
		t.head = s.loneHead.head
	}
	s.loneHead = nil
	if len(t.body) == 0 && len(t.head) > 0 {
		s.loneHead = t
	}
	holdsTable := slices.ContainsFunc(s.found[inside:], func(c *candidate) bool { return c.table != nil })
	if len(t.head) == 0 && (holdsTable || t.width() < 2 || t.isLabelled()) {
		return false // it lays out the page, or one record
	}
	c := &candidate{table: t, count: len(t.body), selector: selectorOf(n)}
	c.layout = strings.Join(distinct(t.headers()), "\n")
	// A head says that these are rows, even if there are none now.
	const headWeight, emptyTable = 20, 100
	if len(t.head) > 0 {
		c.score = (size + emptyTable) * headWeight
	} else if c.layout += c.selector; c.count > 1 {
		c.score = size * min(c.count, 5)
	}
	if len(t.head) > 0 {
		s.found = s.found[:inside] // what is in its cells is part of its rows
	}
	s.found = append(s.found, c)
	return true
}

// listItems gives each element's text, the parts of it that a class names, and its link.
func (p *Page) listItems(elements []*html.Node) (items []*tree.Value) {
	const maxParts = 20
	for _, n := range elements {
		item, text := newRecord(), textOf(n)
		parts := []*html.Node{n}
		for next := nextElement(n); n.DataAtom == atom.Dt && next != nil &&
			next.DataAtom == atom.Dd; next = nextElement(next) {
			parts, text = append(parts, next), text+"\n"+textOf(next)
		}
		item.add("text", tree.Text(text))
		for _, part := range parts {
			walk(part, func(inner *html.Node) bool {
				name := partName(inner)
				isLeaf := name != "" &&
					first(inner, func(deeper *html.Node) bool { return partName(deeper) != "" }) == nil
				if isLeaf && len(item.Keys) < maxParts && textOf(inner) != "" {
					item.add(name, valueOf(inner))
				}
				return !isLeaf && !isUnseen(inner)
			})
		}
		p.addLink(item, n)
		items = append(items, &item.Value)
	}
	return items
}

// partName is "title" for a heading, or else an element's only class. Several classes are styling.
func partName(n *html.Node) string {
	class := strings.TrimSpace(attribute(n, "class"))
	switch {
	case isUnseen(n):
		return ""
	case isHeading(n):
		return "title"
	case strings.ContainsAny(class, " .[:0123456789") || class == "link":
		return ""
	}
	return class
}

func isHeading(n *html.Node) bool {
	return len(n.Data) == 2 && n.Data[0] == 'h' && prose.IsDigits(n.Data[1:])
}
