package markdown

import "strings"

// maxSpan bounds colspan, and the columns in which rowspan is honoured.
const maxSpan = 64

// table is the state of the data table being written. Data tables do not nest.
type table struct {
	element int32
	// row and cell are the open ones. rows counts those begun, and column is the next free one.
	row, cell    int32
	rows, column int
	columns      int
	// headerEnd is where the header row ends in the output, and headerColumns how many it has.
	headerEnd, headerColumns int
	// coveredUntil is, for each column, the last row that a cell above spans.
	coveredUntil [maxSpan]int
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
		r.table, r.headingLevel = table{element: i}, 0
	}
}

// enterTablePart starts a part of the open data table, and reports whether n is one.
func (r *renderer) enterTablePart(i int32, n *node) bool {
	t := &r.table
	switch {
	case t.cell != 0:
		return false
	case n.tag == tagTr:
		t.rows++
		if n.text > 0 || n.holds&holdsImage != 0 {
			r.startRow(i, n)
		}
	case isCell(n) && t.row != 0:
		r.startCell(i, n)
	default:
		return false
	}
	return true
}

// isBetweenCells says whether n would break the open table if it were written. It has no text.
func (r *renderer) isBetweenCells(n *node) bool {
	t := &r.table
	if t.element == 0 || t.cell != 0 || t.rows == 0 {
		return false
	}
	return n.tag != tagTr && n.tag != tagTbody && n.tag != tagThead && (!isCell(n) || t.row == 0)
}

func (r *renderer) startRow(i int32, n *node) {
	t := &r.table
	if t.columns == 0 {
		r.gap = gapBlock
		r.startLine()
		if !r.isHeaderRow(i, n) {
			r.out = append(r.out, "| |"...)
			t.headerEnd, t.headerColumns = len(r.out), 1
			r.newline()
		}
	} else {
		r.newline()
	}
	r.noteMarks()
	r.out = append(r.out, '|')
	t.row, t.column = i, 0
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

func (r *renderer) startCell(i int32, n *node) {
	t := &r.table
	for t.column < maxSpan && t.coveredUntil[t.column] >= t.rows && r.spare > 0 {
		r.emptyCell()
	}
	r.reserve(4 * maxSpan)
	r.out = append(r.out, ' ')
	t.cell, r.inCell, r.textAt, r.gap = i, true, len(r.out), gapNone
	if n.a == 0 {
		return
	}
	attrs := r.attributes(n)
	if rows := number(r.bytes(attrs.label), 1); rows > 1 && r.spare > 0 {
		for c := t.column; c < min(t.column+r.colspan(n), maxSpan); c++ {
			t.coveredUntil[c] = t.rows + rows - 1
		}
	}
}

func (r *renderer) colspan(n *node) int {
	return max(1, min(number(r.bytes(r.attributes(n).value), 1), maxSpan))
}

func (r *renderer) emptyCell() {
	r.out = append(r.out, " |"...)
	r.spare -= len(" |" + " |" + " --- |") // it may widen the header too
	r.table.column++
}

// leaveTablePart ends a part of the open data table, and reports whether n is one.
func (r *renderer) leaveTablePart(i int32, n *node) bool {
	t := &r.table
	switch i {
	case t.cell:
		r.closeInline()
		if len(r.out) > r.textAt {
			r.out = append(r.out, ' ')
		}
		r.out = append(r.out, '|')
		t.cell, t.column, r.inCell, r.textAt = 0, t.column+1, false, -1
		// A span at the end of a row needs no cells, and must not widen the table.
		if n.a != 0 && n.end < r.node(t.row).end {
			for range min(r.colspan(n)-1, r.spare/10) {
				r.emptyCell()
			}
		}
	case t.row:
		if t.headerEnd == 0 {
			t.headerEnd, t.headerColumns = len(r.out), t.column
		}
		t.row, t.columns = 0, max(t.columns, t.column, 1)
	case t.element:
		// Only now is the width known, which the header row must have.
		if t.columns > 0 {
			r.insert(t.headerEnd, strings.Repeat(" |", t.columns-t.headerColumns)+"\n"+string(r.indent)+"|"+
				strings.Repeat(" --- |", t.columns))
		}
		t.element, r.gap = 0, gapBlock
	default:
		return false
	}
	return true
}
