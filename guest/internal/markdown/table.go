package markdown

import (
	"cmp"
	"math"

	"airlock/guest/internal/mdtext"
)

// table is the data table that is being written. Data tables do not nest.
type table struct {
	mdtext.Table
	// element, row and cell are the open nodes, or zero.
	element, row, cell int32
	// pastCaption says that the first <tr> has begun, and hasRows that a row has been written.
	pastCaption, hasRows bool
}

func isCell(n *node) bool { return n.tag == tagTd || n.tag == tagTh }

// isInlineCell says whether a cell of a layout table shares a line with its neighbours.
func (r *renderer) isInlineCell(n *node) bool {
	const longest = 200
	return n.holds&holdsBlock == 0 && n.text < longest
}

// isData tells a table of data from one that lays out a page.
func (p *page) isData(i int32, n *node) bool {
	const (
		longCell = 600
		hugeCell = 3000
	)
	hasHeader := n.holds&holdsHeaderCell != 0
	if n.holds&holdsTable != 0 || p.attributes(n).role == roleLayout ||
		!hasHeader && n.holds&(holdsHeading|holdsCode) != 0 {
		return false
	}
	rows, fullRows, filled := 0, 0, 0
	for j := i + 1; j < n.end; {
		part := p.node(j)
		switch {
		case part.tag == tagTr:
			rows, filled = rows+1, 0
			fallthrough
		case part.tag == tagTbody || part.tag == tagThead:
			j++
			continue
		case isCell(part):
			if part.text > hugeCell || !hasHeader && part.text > longCell && part.end-j > 8 ||
				p.holdsLinesOfCode(j, part) {
				return false
			}
			if part.text > 0 || part.holds&holdsImage != 0 || hasHeader {
				filled++
				if filled == 2 {
					fullRows++
				}
			}
		case part.tag == tagCaption && rows == 0:
		case part.text > 0 || part.holds&holdsImage != 0 || part.tag == tagImg:
			return false // it stands outside any cell
		}
		j = part.end
	}
	return fullRows > 1 || fullRows == 1 && hasHeader
}

// holdsLinesOfCode says whether a cell has a code block that would lose line breaks in a table.
func (p *page) holdsLinesOfCode(i int32, cell *node) bool {
	if cell.holds&holdsCode == 0 {
		return false
	}
	for j, codeEnd := i+1, int32(0); j < cell.end; j++ {
		switch n := p.node(j); {
		case n.tag.is(verbatim):
			codeEnd = max(codeEnd, n.end)
		case j >= codeEnd:
		case n.tag == tagBr:
			return true
		case n.tag == tagText && j+1 < codeEnd && find(p.textOf(n), 1, '\n') < len(p.textOf(n)):
			return true
		case n.tag == tagText && find(trim(p.textOf(n)), 0, '\n') < len(trim(p.textOf(n))):
			return true
		}
	}
	return false
}

func (r *renderer) enterTable(i int32, n *node) {
	if r.table.element == 0 && r.isData(i, n) {
		r.table, r.headingLevel = table{Table: mdtext.Table{Budget: &r.spare}, element: i}, 0
	}
}

// enterTablePart starts a part of the open data table, and reports whether n is one.
func (r *renderer) enterTablePart(i int32, n *node) bool {
	t := &r.table
	switch {
	case t.cell != 0:
		return false
	case n.tag == tagTr:
		t.pastCaption = true
		if n.text > 0 || n.holds&holdsImage != 0 {
			r.startRow(i, n)
		} else {
			t.SkipRow()
		}
	case isCell(n) && t.row != 0:
		r.reserve(4 * mdtext.MaxColumnSpan)
		r.out = t.StartCell(r.out)
		t.cell, r.inCell, r.textAt, r.gap = i, true, len(r.out), gapNone
	case n.tag == tagTbody || n.tag == tagThead:
		t.EndSpans() // as in a browser
		return false
	default:
		return false
	}
	return true
}

// isBetweenCells says whether n would break the open table if it were written. It has no text.
func (r *renderer) isBetweenCells(n *node) bool {
	t := &r.table
	if t.element == 0 || t.cell != 0 || !t.pastCaption {
		return false
	}
	return n.tag != tagTr && n.tag != tagTbody && n.tag != tagThead && (!isCell(n) || t.row == 0)
}

func (r *renderer) startRow(i int32, n *node) {
	t := &r.table
	if !t.hasRows {
		r.gap = gapBlock
		r.startLine()
		if !r.isHeaderRow(i, n) {
			r.out = t.Row(r.out, "") // Markdown has no table without a header
			r.newline()
		}
	} else {
		r.newline()
	}
	r.noteMarks()
	r.out = t.StartRow(r.out)
	t.row, t.hasRows = i, true
}

// isHeaderRow rules out a first row that has a label and its values, or plain values only.
func (r *renderer) isHeaderRow(i int32, n *node) bool {
	for j := i + 1; j < n.end; j = r.node(j).end {
		cell := r.node(j)
		if cell.tag == tagTd && cell.text > 0 && (n.holds&holdsHeaderCell == 0 || j > i+1) && !r.isBold(j, cell) {
			return r.node(n.parent).tag == tagThead
		}
	}
	return true
}

func (r *renderer) isBold(i int32, cell *node) bool {
	for j := i + 1; j < min(cell.end, i+5); j++ {
		if n := r.node(j); styles[n.tag] == bold && n.text == cell.text {
			return true
		}
	}
	return false
}

// spansOf reads a cell's colspan and rowspan. A rowspan of zero reaches to the end of its group of rows.
func (p *page) spansOf(cell *node) (columns, rows int) {
	if cell.a == 0 {
		return 1, 1
	}
	attrs := p.attributes(cell)
	return number(p.bytes(attrs.value), 1), cmp.Or(number(p.bytes(attrs.label), 1), math.MaxInt16)
}

// leaveTablePart ends a part of the open data table, and reports whether n is one.
func (r *renderer) leaveTablePart(i int32, n *node) bool {
	t := &r.table
	switch i {
	case t.cell:
		r.closeInline()
		columns, rows := r.spansOf(n)
		r.out = t.EndCell(r.out, columns, rows)
		t.cell, r.inCell, r.textAt = 0, false, -1
	case t.row:
		r.out, t.row = t.EndRow(r.out), 0
	case t.element:
		if t.hasRows {
			r.insert(t.Rule(string(r.indent)))
		}
		t.element, r.gap = 0, gapBlock
	default:
		return false
	}
	return true
}
