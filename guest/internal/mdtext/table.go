package mdtext

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// MaxColumnSpan is the most columns that one cell takes.
	MaxColumnSpan = 64
	// maxRepeatedColumns is how far to the right a cell may span rows.
	maxRepeatedColumns = 256
	// asAbove stands in for a repeated cell once repeats have used their share of the budget.
	asAbove = "(as above)"
)

// Table appends a Markdown table to a buffer, a row or a cell at a time. The first row is the header. The caller
// writes the line break before each row, and when the rows are done inserts what [Table.Rule] gives.
//
// Markdown has no spans. A cell that spans rows is repeated in each, so that a row can be read alone. A cell that
// spans columns stands in the first, and the others are empty.
type Table struct {
	// Budget is how many more bytes spans may add, so that a hostile table cannot multiply its size. Repeats take
	// at most half. With none left, spans are ignored. It may be nil if no cell has a span.
	Budget *int

	// row counts the rows that have begun, and column the cells in the open one. columns is the widest row's count.
	row, column, columns int
	// textAt is where the open cell's text starts, and spannedTo is the column after the last cell's span.
	textAt, spannedTo int
	// headerEnd is where the first row ends, and headerColumns how many cells it has.
	headerEnd, headerColumns int
	// spans holds, by column, the last cell that spanned rows.
	spans []span
	// repeated counts the bytes of the repeats so far.
	repeated int
}

type span struct {
	text    string
	lastRow int
}

// Row appends a whole row of cells without spans. Each is inline Markdown.
func (t *Table) Row(out []byte, cells ...string) []byte {
	out = t.StartRow(out)
	for _, cell := range cells {
		out = t.EndCell(append(t.StartCell(out), cell...), 1, 1)
	}
	return t.EndRow(out)
}

// StartRow begins a row.
func (t *Table) StartRow(out []byte) []byte {
	t.row, t.column, t.spannedTo = t.row+1, 0, 0
	return append(out, '|')
}

// SkipRow counts a row that is left out, since a span counts it too.
func (t *Table) SkipRow() { t.row++ }

// EndSpans keeps the cells so far from reaching into later rows.
func (t *Table) EndSpans() { t.spans = t.spans[:0] }

// StartCell begins a cell in the next free column. The caller then appends its text, as inline Markdown.
func (t *Table) StartCell(out []byte) []byte {
	for (t.column < t.spannedTo || t.above().lastRow >= t.row) && *t.Budget > 0 {
		out = t.fill(out)
	}
	t.textAt = len(out) + 1
	return append(out, ' ')
}

// EndCell ends a cell that spans so many columns and rows, and escapes each "|" in it.
func (t *Table) EndCell(out []byte, columns, rows int) []byte {
	if text := out[t.textAt:]; slices.Contains(text, '|') {
		out = append(out[:t.textAt], bytes.ReplaceAll(text, []byte("|"), []byte(`\|`))...)
	}
	t.spannedTo = t.column + min(max(columns, 1), MaxColumnSpan)
	if rows > 1 && t.spannedTo <= maxRepeatedColumns && *t.Budget > 0 {
		t.spans = append(t.spans, make([]span, max(t.spannedTo-len(t.spans), 0))...)
		for column := t.column; column < t.spannedTo; column++ {
			t.spans[column] = span{lastRow: t.row + rows - 1}
		}
		t.spans[t.column].text = string(out[t.textAt:])
	}
	if len(out) > t.textAt {
		out = append(out, ' ')
	}
	t.column++
	return append(out, '|')
}

// EndRow ends a row. Empty cells at its end are left out, so that a span there does not widen the table.
func (t *Table) EndRow(out []byte) []byte {
	for last := len(t.spans) - 1; last >= 0 && t.spans[last].lastRow < t.row; last-- {
		t.spans = t.spans[:last]
	}
	end := len(t.spans)
	for end > t.column && (t.spans[end-1].lastRow < t.row || t.spans[end-1].text == "") && *t.Budget > 0 {
		end--
		*t.Budget-- // so that this search is bounded too
	}
	for t.column < end && *t.Budget > 0 {
		out = t.fill(out)
	}
	if t.headerEnd == 0 {
		t.headerEnd, t.headerColumns = len(out), t.column
	}
	t.columns = max(t.columns, t.column, 1)
	return out
}

// above returns the cell that spans rows in the next column, if there has been one.
func (t *Table) above() span {
	if t.column < len(t.spans) {
		return t.spans[t.column]
	}
	return span{}
}

// fill writes the next column, in which the row has no cell of its own.
func (t *Table) fill(out []byte) []byte {
	above := t.above()
	t.column++
	*t.Budget -= len(" |" + " |" + " --- |") // it may widen the header too
	if above.text == "" || above.lastRow < t.row {
		return append(out, " |"...)
	}
	if t.repeated+2*len(above.text) > *t.Budget && len(above.text) > len(asAbove) {
		above.text = asAbove
	}
	t.repeated += len(above.text)
	*t.Budget -= len(above.text)
	return append(append(append(out, ' '), above.text...), " |"...)
}

// Rule returns the line under the header, and the place in the buffer where it belongs. It also pads the header,
// which must be as wide as the widest row. indent starts each line of a table in a list or a quotation.
func (t *Table) Rule(indent string) (at int, text string) {
	padding := strings.Repeat(" |", t.columns-t.headerColumns)
	return t.headerEnd, padding + "\n" + indent + "|" + strings.Repeat(" --- |", t.columns)
}

// Header appends the first row and the line under it, for a table that has no wider row.
func (t *Table) Header(out []byte, names ...string) []byte {
	out = t.Row(out, names...)
	_, rule := t.Rule("")
	return append(out, rule...)
}
