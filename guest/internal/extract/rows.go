package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/page"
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
	table    *page.Table
	elements []*node
	count    int
	// size is the bytes of text in the elements.
	size  int
	score int
}

// Rows returns an item for each row of the main table or list. Given the layout of an earlier
// page, it reads only that: on a last page of one row, something else may look more like a list.
func (p *Page) Rows(layout string) Rows {
	var s search
	p.records = nil
	s.visit(p.Root(), "")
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
			rows.Items, banners = append(rows.Items, p.tableItems(c.table)...), banners+c.table.Banners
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
	found     []*candidate
	lastTable *page.Table
}

// cardsIn looks into a run that may only be the lines of a grid. It returns one of the runs inside
// it, if those are alike, hold nearly all its text, and each of their elements has a link.
func (s *search) cardsIn(outer *candidate) *candidate {
	sizes, counts := map[string]int{}, map[string]int{}
	isOuter := map[*node]bool{}
	for _, n := range outer.elements {
		isOuter[n] = true
	}
	lacksLink := func(n *node) bool { return !n.Holds((*node).IsLink) }
	for _, c := range s.found {
		if c.table != nil || outer.table != nil || !isOuter[c.elements[0].Parent] ||
			c.elements[0].Tag == "p" || slices.ContainsFunc(c.elements, lacksLink) {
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

// IsSurrounding recognises what stands around a page's content, such as its menus.
func IsSurrounding(n *node) bool {
	switch n.Tag {
	case "nav", "aside", "header", "footer", "svg":
		return true
	case "html", "body", "main", "input", "select", "textarea":
		return false
	}
	if prose.OneOf(n.Attr("role"), "navigation menu menubar tablist banner contentinfo complementary") {
		return true
	}
	// A wrapper may be named after what it also holds, as in "with-sidebar".
	const hints = "nav navbar navigation menu sidebar breadcrumb breadcrumbs pagination paginator pager tabs " +
		"toolbar footer header filter filters"
	return n.Hinted(hints) && !n.Hinted("with has no content main wrapper") &&
		n.Find(isContent) == nil && !hasMuchText(n)
}

// hasMuchText tells a list that is named after its pager or filter from those, which are nearly all links and fields.
func hasMuchText(n *node) bool {
	left := 500
	n.Walk(func(inner *node) bool {
		if left < 0 || !inner.Shows || prose.OneOf(inner.Tag, "a label select button") {
			return false
		}
		for child := inner.First; child != nil; child = child.Next {
			if child.Tag == "" {
				left -= len(strings.TrimSpace(child.Text))
			}
		}
		return true
	})
	return left < 0
}

func isContent(n *node) bool {
	return n.Tag == "main" || n.Tag == "thead" || n.Tag == "textarea" || n.Attr("id") == "content"
}

// visit collects the candidates inside n. It returns the bytes of text there, and whether a table of data is among
// them.
func (s *search) visit(n *node, path string) (size int, holdsTable bool) {
	runs := map[string]*candidate{}
	var order []*candidate
	for child := n.First; child != nil; child = child.Next {
		if child.Tag == "" {
			size += len(strings.TrimSpace(child.Text))
		}
		if child.Tag == "" || !child.Shows && !child.IsRow() || child.Tag == "select" || IsSurrounding(child) {
			continue
		}
		before := len(s.found)
		inner, innerTable := s.visit(child, path+" "+child.Tag)
		if child.IsTable() && s.addTable(child, inner, before) {
			innerTable = true
		}
		size, holdsTable = size+inner, holdsTable || innerTable
		if inner == 0 || innerTable || !mayBeItem(child) {
			continue
		}
		kind := child.Tag + firstClass(child)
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

func mayBeItem(n *node) bool {
	switch n.Tag {
	case "li", "article", "dt":
		return true
	case "div", "section", "a", "p", "form":
		return firstClass(n) != "" || n.Tag == "a" && n.Find((*node).IsBlock) != nil
	}
	return false
}

// firstClass passes over the classes that differ from one row to the next.
func firstClass(n *node) string {
	if n.Tag == "li" || n.Tag == "dt" {
		return ""
	}
	for class := range strings.FieldsSeq(n.Attr("class")) {
		if !prose.OneOf(class, "odd even first last active selected alt") &&
			!strings.ContainsAny(class, "0123456789:[/") {
			return "." + class
		}
	}
	if n.Has("class") {
		return "."
	}
	return ""
}

// addRun scores like elements. One alone is kept with no score, for a last page. Two or three
// blocks are more often the columns of a layout than a list, so their parts must be alike too.
func (s *search) addRun(run *candidate) {
	run.count, run.score = len(run.elements), run.size
	head := run.elements[0]
	isMarked := head.Tag == "li" || head.Tag == "article" || head.Tag == "dt"
	holdsForm := func(n *node) bool {
		return n.Find(func(inner *node) bool { return inner.HoldsValue() && !inner.IsBox() }) != nil
	}
	switch {
	case run.count == 1, !isMarked && outline(head) != outline(run.elements[1]) && run.count < 4,
		!isMarked && holdsForm(head),
		jumpsWithinPage(head):
		run.score = 0
	case !head.Holds((*node).IsLink):
		run.score = (run.score + 1) / 2
	}
	run.score *= min(run.count, 5)
	s.found = append(s.found, run)
}

// jumpsWithinPage recognises a link such as "skip to content". A script's rows have "#" or a route.
func jumpsWithinPage(n *node) bool {
	id, isFragment := strings.CutPrefix(n.Attr("href"), "#")
	return isFragment && id != "" && !strings.ContainsAny(id, "/!=") && len(n.Children()) == 0
}

func selectorOf(n *node) string {
	if id := n.Attr("id"); id != "" {
		return "#" + id
	}
	return n.Tag + strings.TrimSuffix(firstClass(n), ".")
}

func outline(n *node) (tags string) {
	for _, child := range n.Children() {
		tags += child.Tag + firstClass(child) + " "
	}
	return tags
}

// addTable reports whether n is a table of data. The candidates from inside on lie within it.
func (s *search) addTable(n *node, size, inside int) bool {
	t := n.Table().Continue(s.lastTable)
	s.lastTable = t
	holdsTable := slices.ContainsFunc(s.found[inside:], func(c *candidate) bool { return c.table != nil })
	if len(t.Head) == 0 && (holdsTable || t.Width() < 2 || isLabelled(t)) {
		return false // it lays out the page, or one record
	}
	c := &candidate{table: t, count: len(t.Body), selector: selectorOf(n)}
	c.layout = strings.Join(distinct(headersOf(t)), "\n")
	// A head says that these are rows, even if there are none now.
	const headWeight, emptyTable = 20, 100
	if len(t.Head) > 0 {
		c.score = (size + emptyTable) * headWeight
	} else if c.layout += c.selector; c.count > 1 {
		c.score = size * min(c.count, 5)
	}
	if len(t.Head) > 0 {
		s.found = s.found[:inside] // what is in its cells is part of its rows
	}
	s.found = append(s.found, c)
	return true
}

// listItems gives each element's text, the parts of it that a class names, and its link.
func (p *Page) listItems(elements []*node) []*tree.Value {
	const maxParts = 20
	var items []*record
	for _, n := range elements {
		item, text := newRecord(), n.Lines()
		parts := []*node{n}
		for next := n.NextElement(); n.Tag == "dt" && next != nil && next.Tag == "dd"; next = next.NextElement() {
			parts, text = append(parts, next), text+"\n"+next.Lines()
		}
		item.add("text", tree.Text(text))
		for _, part := range parts {
			part.Walk(func(inner *node) bool {
				name := partName(inner)
				isLeaf := name != "" && inner.Find(func(deeper *node) bool { return partName(deeper) != "" }) == nil
				if isLeaf && len(item.Keys) < maxParts && inner.Lines() != "" {
					item.add(name, valueOf(inner))
				}
				return !isLeaf && inner.Shows
			})
		}
		items = append(items, item)
	}
	return p.withLinks(items, elements)
}

// partName is "title" for a heading, or else an element's only class. Several classes are styling.
func partName(n *node) string {
	class := strings.TrimSpace(n.Attr("class"))
	switch {
	case !n.Shows:
		return ""
	case n.Role == "heading":
		return "title"
	case strings.ContainsAny(class, " .[:0123456789") || class == "link":
		return ""
	}
	return class
}
