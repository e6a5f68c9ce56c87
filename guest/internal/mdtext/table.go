package mdtext

import (
	"bytes"
	"strings"
)

// MaxColumnSpan is the most columns that one cell takes.
const MaxColumnSpan = 64

// asAbove stands in for a repeated cell once repeats have used their share of the budget.
const asAbove = "(as above)"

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
	// textAt is where the open cell's text starts.
	textAt int
	// headerEnd is where the first row ends, and headerColumns how many cells it has.
	headerEnd, headerColumns int
	// spans holds, by column, the last cell that reached beyond its own place.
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
	t.row, t.column = t.row+1, 0
	return append(out, '|')
}

// SkipRow counts a row that is left out, since a span counts it too.
func (t *Table) SkipRow() { t.row++ }

// EndSpans keeps the cells so far from reaching into later rows.
func (t *Table) EndSpans() { t.spans = t.spans[:0] }

// StartCell begins a cell in the next free column. The caller then appends its text, as inline Markdown.
func (t *Table) StartCell(out []byte) []byte {
	for t.column < len(t.spans) && t.spans[t.column].lastRow >= t.row && *t.Budget > 0 {
		out = t.fill(out)
	}
	t.textAt = len(out) + 1
	return append(out, ' ')
}

// EndCell ends a cell that spans so many columns and rows, and escapes each "|" in it.
func (t *Table) EndCell(out []byte, columns, rows int) []byte {
	if text := out[t.textAt:]; bytes.IndexByte(text, '|') >= 0 {
		out = append(out[:t.textAt], bytes.ReplaceAll(text, []byte("|"), []byte(`\|`))...)
	}
	if (columns > 1 || rows > 1) && *t.Budget > 0 {
		t.noteSpan(string(out[t.textAt:]), min(max(columns, 1), MaxColumnSpan), max(rows, 1))
	}
	if len(out) > t.textAt {
		out = append(out, ' ')
	}
	t.column++
	return append(out, '|')
}

func (t *Table) noteSpan(text string, columns, rows int) {
	end := t.column + columns
	t.spans = append(t.spans, make([]span, max(end-len(t.spans), 0))...)
	for column := t.column; column < end; column++ {
		t.spans[column] = span{lastRow: t.row + rows - 1}
	}
	t.spans[t.column].text = text
}

// EndRow ends a row. Empty cells at its end are left out, so that a span there does not widen the table.
func (t *Table) EndRow(out []byte) []byte {
	isSpent := func(s span) bool { return s.lastRow < t.row || s.lastRow == t.row && s.text == "" }
	for last := len(t.spans) - 1; last >= 0 && isSpent(t.spans[last]); last-- {
		t.spans = t.spans[:last]
	}
	end, columns := len(out), t.column
	for t.column < len(t.spans) && *t.Budget > 0 {
		before := len(out)
		out = t.fill(out)
		if len(out) > before+len(" |") {
			end, columns = len(out), t.column
		}
	}
	if t.headerEnd == 0 {
		t.headerEnd, t.headerColumns = end, columns
	}
	t.columns = max(t.columns, columns, 1)
	return out[:end]
}

// fill writes the next column, in which the row has no cell of its own.
func (t *Table) fill(out []byte) []byte {
	above := t.spans[t.column]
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
