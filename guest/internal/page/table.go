package page

import (
	"slices"
	"strconv"
)

// maxColumns bounds the columns that spans can make. Cells beyond it are still read, one column each.
const maxColumns = 200

// Table is a table's cells by row and column. A cell that spans several stands in each.
type Table struct {
	Head, Body []Row
	// Banners counts the rows that are one cell across the table: a group's heading, a pager, "no data".
	Banners int
}

// Row is one record, or one line of a head.
type Row struct {
	Node  *Node
	Cells []*Node
}

// IsTable reports whether the element is a table or a grid.
func (n *Node) IsTable() bool {
	return n.Tag == "table" || n.Role == "table" || n.Role == "grid" || n.Role == "treegrid"
}

// IsRow reports whether the element is a row of a table or a grid.
func (n *Node) IsRow() bool { return n.Tag == "tr" || n.Role == "row" }

// IsCell reports whether the element is a cell of a table or a grid.
func (n *Node) IsCell() bool {
	return n.Role == "cell" || n.Role == "columnheader" || n.Role == "gridcell" || n.Role == "rowheader"
}

// IsHead reports whether a row's markup says that it names the columns.
func (n *Node) IsHead() bool {
	isHead := false
	for cell := n.First; cell != nil && n.Parent.Tag != "thead"; cell = cell.Next {
		if cell.Tag == "th" || cell.Role == "columnheader" {
			isHead = true
		} else if cell.Size > 0 || cell.HasField {
			return false
		}
	}
	return isHead || n.Parent.Tag == "thead"
}

// isInList reports whether the table around a cell starts with a head, so that its rows are records.
func (n *Node) isInList() bool {
	table := n.Closest((*Node).IsTable)
	if table == nil {
		return false
	}
	first := table.Find((*Node).IsRow)
	return first != nil && first.IsHead() && len(first.Children()) > 1
}

// Table reads a table's own rows, less its footer. Rows that are hidden count: scripts fold and page them.
func (n *Node) Table() *Table { return newTable(n.grid(len(n.Document.nodes))) }

// TableStart reads enough of a table to know its head.
func (n *Node) TableStart() *Table {
	const rows = 6
	return newTable(n.grid(rows))
}

func (n *Node) span(name string) int {
	if !n.Has(name) {
		return 1
	}
	count, _ := strconv.Atoi(n.Attr(name)) // nonsense means one
	return max(count, 1)
}

func (n *Node) grid(most int) (rows []Row) {
	var rowsLeft []int
	n.Walk(func(inner *Node) bool {
		if len(rows) >= most || !inner.IsRow() {
			return len(rows) < most && !inner.IsTable() && inner.Tag != "tfoot" && !inner.IsCode()
		}
		var cells []*Node
		takeFromAbove := func() {
			for at := len(cells); at < len(rowsLeft) && rowsLeft[at] > 0 && at < maxColumns; at++ {
				rowsLeft[at]--
				cells = append(cells, rows[len(rows)-1].Cells[at])
			}
		}
		for _, cell := range slices.DeleteFunc(inner.Children(), (*Node).IsCode) {
			takeFromAbove()
			for range min(cell.span("colspan"), max(maxColumns-len(cells), 1)) {
				if len(cells) == len(rowsLeft) {
					rowsLeft = append(rowsLeft, 0)
				}
				rowsLeft[len(cells)] = cell.span("rowspan") - 1
				cells = append(cells, cell)
			}
		}
		takeFromAbove()
		rowsLeft = rowsLeft[:len(cells)]
		if len(cells) > 0 {
			rows = append(rows, Row{inner, cells})
		}
		return false
	})
	return rows
}

func newTable(rows []Row) *Table {
	t, width := &Table{}, widthOf(rows)
	for _, r := range rows {
		// Below a thead, a row with a header cell and nothing else is a record whose other values are empty.
		mayBeHead := len(t.Body) == 0 &&
			(len(t.Head) == 0 || t.Head[0].Node.Parent.Tag != "thead" || r.Node.Parent.Tag == "thead")
		switch isHead := r.Node.IsHead(); {
		case width > 1 && r.Cells[0] == r.Cells[len(r.Cells)-1]:
			t.Banners++
		case mayBeHead && (isHead || len(t.Head) == 0 && len(rows) > 1 && width > 1 && r.looksLikeHead()):
			t.Head = append(t.Head, r)
		case isHead && len(t.Head) > 0 && r.Node.Line() == t.Head[0].Node.Line(): // long tables repeat it
		default:
			t.Body = append(t.Body, r)
		}
	}
	if t.isStacked() {
		t.Head, t.Body = joinEvery(len(t.Head), t.Head), joinEvery(len(t.Head), t.Body)
	}
	return t
}

// looksLikeHead recognises the first row of a table that has no header cells, by its class or its bold type.
func (r Row) looksLikeHead() bool {
	const hints = "head header heading title th"
	return r.Node.Hinted(hints) || !slices.ContainsFunc(r.Cells, func(cell *Node) bool {
		return cell.HasField || cell.Size > 0 && !cell.Hinted(hints) && !cell.Holds(isBold)
	})
}

// isStacked reports whether each record takes as many lines as the head does: only its first has a first cell.
func (t *Table) isStacked() bool {
	lines := len(t.Head)
	if lines < 2 || len(t.Body) == 0 || len(t.Body)%lines != 0 {
		return false
	}
	all := slices.Concat(t.Head, t.Body)
	for i, r := range all {
		first := r.Cells[0]
		continues := i > 0 && first == all[i-1].Cells[0] || first.Lines() == "" && !first.Holds((*Node).IsBox)
		hasSpan := len(slices.Compact(slices.Clone(r.Cells))) < len(r.Cells)
		if continues != (i%lines > 0) || len(r.Cells) != len(all[i%lines].Cells) || i < lines && hasSpan {
			return false
		}
	}
	return true
}

func joinEvery(lines int, rows []Row) (joined []Row) {
	for group := range slices.Chunk(rows, lines) {
		whole := Row{Node: group[0].Node}
		for _, r := range group {
			for _, cell := range r.Cells {
				if r.Node == whole.Node || cell.Parent == r.Node {
					whole.Cells = append(whole.Cells, cell)
				}
			}
		}
		joined = append(joined, whole)
	}
	return joined
}

// Width is the number of columns.
func (t *Table) Width() int { return max(widthOf(t.Head), widthOf(t.Body)) }

func widthOf(rows []Row) (width int) {
	for _, r := range rows {
		width = max(width, len(r.Cells))
	}
	return width
}

// Continue gives a table the head of the one before it, if that is all that one has: grids that scroll keep their head
// and their body apart.
func (t *Table) Continue(before *Table) *Table {
	if len(t.Head) == 0 && before != nil && len(before.Body) == 0 && before.Width() == t.Width() {
		t.Head = before.Head
	}
	return t
}
