package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/tree"
)

// maxColumns bounds the columns that spans can make. Cells beyond it are still read, one column each.
const maxColumns = 200

// table is a table's cells by row and column. A cell that spans several stands in each.
type table struct {
	head, body []row
	// banners counts the rows that are one cell across the table: a group's heading, a pager, "no data".
	banners int
}

type row struct {
	node  *html.Node
	cells []*html.Node
}

func isTable(n *html.Node) bool {
	role := attribute(n, "role")
	return n.DataAtom == atom.Table || role == "table" || role == "grid" || role == "treegrid"
}

func isRow(n *html.Node) bool { return n.DataAtom == atom.Tr || attribute(n, "role") == "row" }

func isHeaderCell(n *html.Node) bool {
	return n.DataAtom == atom.Th || attribute(n, "role") == "columnheader"
}

func span(cell *html.Node, name string) int {
	n, _ := strconv.Atoi(attribute(cell, name)) // none means one
	return max(n, 1)
}

// grid lays out the table's own rows, less its footer. Rows that are hidden count: scripts fold and page them.
func grid(n *html.Node) (rows []row) {
	var rowsLeft []int
	walk(n, func(inner *html.Node) bool {
		if !isRow(inner) {
			return !isTable(inner) && inner.DataAtom != atom.Tfoot && !isCode(inner)
		}
		var cells []*html.Node
		takeFromAbove := func() {
			for at := len(cells); at < len(rowsLeft) && rowsLeft[at] > 0 && at < maxColumns; at++ {
				rowsLeft[at]--
				cells = append(cells, rows[len(rows)-1].cells[at])
			}
		}
		for _, cell := range slices.DeleteFunc(children(inner), isCode) {
			takeFromAbove()
			for range min(span(cell, "colspan"), max(maxColumns-len(cells), 1)) {
				if len(cells) == len(rowsLeft) {
					rowsLeft = append(rowsLeft, 0)
				}
				rowsLeft[len(cells)] = span(cell, "rowspan") - 1
				cells = append(cells, cell)
			}
		}
		takeFromAbove()
		rowsLeft = rowsLeft[:len(cells)]
		rows = append(rows, row{inner, cells})
		return false
	})
	return slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) == 0 })
}

func (r row) isBanner(width int) bool {
	return width > 1 && r.cells[0] == r.cells[len(r.cells)-1]
}

func (r row) isHead() bool {
	return r.node.Parent.DataAtom == atom.Thead || slices.ContainsFunc(r.cells, isHeaderCell) &&
		!slices.ContainsFunc(r.cells, func(cell *html.Node) bool { return !isHeaderCell(cell) && lineOf(cell) != "" })
}

// looksLikeHead recognises the first row of a table that has no header cells, by its class or its bold type.
func (r row) looksLikeHead() bool {
	const hints = "head header heading title th"
	isBold := func(n *html.Node) bool { return n.DataAtom == atom.B || n.DataAtom == atom.Strong }
	return hinted(r.node, hints) || !slices.ContainsFunc(r.cells, func(cell *html.Node) bool {
		return lineOf(cell) != "" && !hinted(cell, hints) && first(cell, isBold) == nil
	})
}

func readTable(n *html.Node) *table {
	t, rows, width := &table{}, grid(n), 0
	for _, r := range rows {
		width = max(width, len(r.cells))
	}
	for _, r := range rows {
		switch isHead := r.isHead(); {
		case r.isBanner(width):
			t.banners++
		case len(t.body) == 0 && (isHead || len(t.head) == 0 && len(rows) > 1 && width > 1 && r.looksLikeHead()):
			t.head = append(t.head, r)
		case isHead && len(t.head) > 0 && lineOf(r.node) == lineOf(t.head[0].node): // long tables repeat it
		default:
			t.body = append(t.body, r)
		}
	}
	if t.isStacked() {
		t.head, t.body = joinEvery(len(t.head), t.head), joinEvery(len(t.head), t.body)
	}
	return t
}

// isStacked reports whether each record takes as many lines as the head does: only its first has a first cell.
func (t *table) isStacked() bool {
	lines := len(t.head)
	if lines < 2 || len(t.body) == 0 || len(t.body)%lines != 0 {
		return false
	}
	all := slices.Concat(t.head, t.body)
	for i, r := range all {
		continues := i > 0 && r.cells[0] == all[i-1].cells[0] ||
			textOf(r.cells[0]) == "" && first(r.cells[0], isBox) == nil
		hasSpan := len(slices.Compact(slices.Clone(r.cells))) < len(r.cells)
		if continues != (i%lines > 0) || len(r.cells) != len(all[i%lines].cells) || i < lines && hasSpan {
			return false
		}
	}
	return true
}

func joinEvery(lines int, rows []row) (joined []row) {
	for group := range slices.Chunk(rows, lines) {
		whole := row{node: group[0].node}
		for _, r := range group {
			for _, cell := range r.cells {
				if r.node == whole.node || cell.Parent == r.node {
					whole.cells = append(whole.cells, cell)
				}
			}
		}
		joined = append(joined, whole)
	}
	return joined
}

func (t *table) width() (width int) {
	for _, r := range slices.Concat(t.head, t.body) {
		width = max(width, len(r.cells))
	}
	return width
}

// isLabelled reports whether the table holds one record, with a label at the start of each row.
func (t *table) isLabelled() bool {
	return len(t.head) == 0 && !slices.ContainsFunc(t.body, func(r row) bool {
		return len(r.cells)%2 != 0 || !isLabel(r.cells[0])
	})
}

// headers joins the rows of the head: "2024" over "Q1" gives "2024 Q1".
func (t *table) headers() []string {
	headers := make([]string, t.width())
	for i := range headers {
		var parts []string
		for _, r := range t.head {
			if i < len(r.cells) {
				parts = append(parts, headerText(r.cells[i]))
			}
		}
		headers[i] = strings.Join(strings.Fields(strings.Join(slices.Compact(parts), " ")), " ")
	}
	return headers
}

// headerText leaves out the marks of sorting, so that a column keeps its name however the list is sorted.
func headerText(cell *html.Node) string {
	text := lineOf(cell)
	if link := first(cell, func(n *html.Node) bool { return n.DataAtom == atom.A && lineOf(n) != "" }); link != nil {
		if strings.Trim(strings.Replace(text, lineOf(link), "", 1), "0123456789 ") == "" &&
			strings.HasSuffix(text, lineOf(link)) {
			text = lineOf(link)
		}
	}
	if text == "" && first(cell, isBox) == nil {
		text = description(cell)
	}
	return strings.Trim(text, " ▲▼△▽▴▾↑↓↕⇅")
}

func (p *Page) tableItems(t *table) (items []*tree.Value) {
	headers := t.headers()
	names := distinct(headers)
	for _, r := range t.body {
		item := newRecord()
		for i, cell := range r.cells {
			if headers[i] != "" {
				item.Keys, item.Items = append(item.Keys, names[i]), append(item.Items, valueOf(cell))
			} else if i == 0 || cell != r.cells[i-1] {
				addUnnamed(item, names[i], cell)
			}
		}
		if slices.ContainsFunc(item.Items, func(v *tree.Value) bool { return v.Scalar() != "" }) {
			p.addLink(item, r.node)
			items = append(items, &item.Value)
		}
	}
	return items
}

// addUnnamed keeps a cell that has no header. The box that picks a row has the record's id as its value.
func addUnnamed(item *record, name string, cell *html.Node) {
	text := textOf(cell)
	if box := first(cell, isBox); box != nil && lineOf(cell) == "" {
		name, text = cmp.Or(strings.TrimSuffix(attribute(box, "name"), "[]"), name), attribute(box, "value")
	}
	if text != "" {
		item.add(name, tree.Text(text))
	}
}
