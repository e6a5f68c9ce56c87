// Package sheet finds the tables among a sheet's cells, as a reader would: call [Layout].
package sheet

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/prose"
)

// Kind is what a cell's value is.
type Kind uint8

// The kinds of value.
const (
	Text Kind = iota
	Number
	// Period is a date, or a number that could be a year. It may head a column.
	Period
)

// Flaw is why a cell's text may not be the value that its author meant.
type Flaw uint8

// The flaws of a cell. Most have none.
const (
	Failed Flaw = iota + 1
	NoResult
	DigitsLost
	Picture
	Struck
)

// Cell is a cell that shows something.
type Cell struct {
	Text, Link string
	// Column counts from 1. LastColumn is further right if the cell is merged.
	Column, LastColumn int32
	Kind               Kind
	Flaw               Flaw
	Bold               bool
	// Repeated says that the cell is the lower part of one that is merged downwards.
	Repeated bool
}

// Marked returns a part of a cell's text so that its look, which changes its meaning, survives as plain text.
func Marked(text string, raised, struck bool) string {
	if raised && text != "" {
		text = "^" + text
	}
	if struck && text != "" {
		text = "~~" + text + "~~"
	}
	return text
}

// Row is a row that shows something.
type Row struct {
	Number int
	Cells  []Cell
	// StartsTable and EndsTable say that the workbook declares a table which starts or ends with this row.
	StartsTable, EndsTable bool
	Hidden                 bool
}

// Table is a header and its rows, with the lines of text around them. A sheet of notes has only Above.
type Table struct {
	Above, Below []Row
	Header, Body []Row
	// Columns are those in use, and Names has one for each.
	Columns []int32
	Names   []string
}

// Layout divides rows into tables. Empty rows alone never end a table: only a new header after them does.
func Layout(rows []Row) (tables []Table) {
	for len(rows) > 0 {
		end := tableEnd(rows)
		tables, rows = append(tables, newTable(rows[:end])), rows[end:]
	}
	return tables
}

// declaredStart is the first row of the first table that the workbook declares, or -1.
func declaredStart(rows []Row) int {
	return slices.IndexFunc(rows, func(r Row) bool { return r.StartsTable })
}

func followsGap(rows []Row, i int) bool { return rows[i].Number > rows[i-1].Number+1 }

// isCaption recognises a title or a remark, and a label with its value such as "Printed:" and a date.
func isCaption(r Row) bool {
	return len(r.Cells) == 1 && r.Cells[0].Kind == Text || len(r.Cells) == 2 && r.isLabelled()
}

func (r Row) isLabelled() bool {
	return strings.HasSuffix(r.Cells[0].Text, ":") || strings.HasSuffix(r.Cells[0].Text, "：")
}

func (r Row) isBold() bool {
	return !slices.ContainsFunc(r.Cells, func(c Cell) bool { return !c.Bold })
}

func (r Row) has(kind Kind) bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Kind == kind })
}

func (r Row) isText() bool { return !r.has(Number) && !r.has(Period) }

// couldBeHeader allows years and dates, except where a row of data would have its date.
func (r Row) couldBeHeader() bool { return !r.has(Number) && r.Cells[0].Kind == Text }

// tableEnd returns the first row of the second table, which may be its title.
func tableEnd(rows []Row) int {
	used := map[int32]bool{}
	wideRows, lastWide, title := 0, 0, -1
	inDeclared := false
	for i, row := range rows {
		if row.StartsTable && wideRows > 1 && (title >= 0 || followsGap(rows, i) || declaredStart(rows[:i]) >= 0) {
			return cmp.Or(max(title, 0), i)
		}
		inDeclared = row.StartsTable || inDeclared && !rows[i-1].EndsTable
		if !inDeclared && wideRows > 1 && followsGap(rows, i) && (title < 0 || isCaption(row)) {
			title = i
		}
		if isCaption(row) {
			continue
		}
		setApart := title >= 0 && (title < i || row.Number > rows[i-1].Number+2)
		if title >= 0 && i+1 < len(rows) && startsTable(row, rows[lastWide], rows[i+1], setApart, used) {
			return title
		}
		wideRows, lastWide, title = wideRows+1, i, -1
		for _, c := range row.Cells {
			for column := c.Column; column <= min(c.LastColumn, c.Column+widestGroup); column++ {
				used[column] = true
			}
		}
	}
	return len(rows)
}

// widestGroup bounds the work on a cell that is merged across the whole sheet.
const widestGroup = 256

// startsTable judges a row after a gap, by the last full row before it and by the next. setApart says that it has a
// title, or that the gap is of several rows.
func startsTable(row, before, next Row, setApart bool, used map[int32]bool) bool {
	if !row.couldBeHeader() || len(row.Cells) < 2 {
		return false
	}
	widens := slices.ContainsFunc(row.Cells, func(c Cell) bool { return !used[c.Column] })
	narrows := len(row.Cells) < len(before.Cells) && len(next.Cells) == len(row.Cells)
	standsOut := row.isBold() && !next.isBold() && (!before.isBold() || row.isText() && !before.isText())
	headsValues := row.isText() && slices.ContainsFunc(next.Cells, func(c Cell) bool {
		above := row.covering(c.Column)
		return c.Kind != Text && above != nil && (setApart || !isPlaceholder(above.Text))
	})
	return widens || standsOut || headsValues || setApart && narrows && row.isText()
}

// isPlaceholder recognises what people write in a column of values where they have none.
func isPlaceholder(text string) bool {
	return !strings.ContainsFunc(text, unicode.IsLetter) ||
		prose.OneOf(strings.ToLower(text), "n/a na n.a. none null nil tbd tba unknown pending x 无 暂无 待定")
}

func (r Row) covering(column int32) *Cell {
	at, found := slices.BinarySearchFunc(r.Cells, column, func(c Cell, column int32) int {
		return int(c.Column - column)
	})
	if !found {
		at--
	}
	if at < 0 || r.Cells[at].LastColumn < column {
		return nil
	}
	return &r.Cells[at]
}

func newTable(rows []Row) Table {
	width := usualWidth(rows)
	first := declaredStart(rows)
	if first < 0 {
		first = firstWide(rows, width)
	}
	if first < 0 || len(rows) == 1 && width == 1 {
		return Table{Above: rows}
	}
	end := first + 1
	for first > 0 && !followsGap(rows, first) && continuesHeader(rows[first-1], rows[first]) {
		first--
	}
	for end < len(rows) && !followsGap(rows, end) && continuesHeader(rows[end-1], rows[end]) {
		end++
	}
	top := rows[first]
	if end == first+1 && !top.StartsTable && !top.isBold() && !top.couldBeHeader() && !hasEmptyCorner(rows, first) {
		end = first // it is data
	}
	below := len(rows)
	for i := len(rows) - 1; width > 1 && i > end && isCaption(rows[i]); i-- {
		if followsGap(rows, i) {
			below = i
		}
	}
	// Rows may have been added below a declared table without joining it, but remarks hold only text.
	last := slices.IndexFunc(rows, func(r Row) bool { return r.EndsTable })
	isData := func(r Row) bool { return !r.isText() || len(r.Cells) >= width }
	if last >= end && !slices.ContainsFunc(rows[last+1:], isData) {
		below = last + 1
	}
	t := Table{Above: rows[:first], Header: rows[first:end], Body: rows[end:below], Below: rows[below:]}
	t.nameColumns()
	return t
}

// usualWidth is the median number of cells in the rows that have several, or 1.
func usualWidth(rows []Row) int {
	var widths []int
	for _, row := range rows {
		if len(row.Cells) > 1 {
			widths = append(widths, len(row.Cells))
		}
	}
	if len(widths) == 0 {
		return 1
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

// firstWide passes over titles, and over lines such as "Printed: 1 May" above a header.
func firstWide(rows []Row, width int) int {
	const mostTitleRows = 5
	if width == 1 {
		for i := 1; i < min(len(rows)-2, mostTitleRows); i++ {
			if followsGap(rows, i) && isCaption(rows[i-1]) && (i == 1 && rows[i].isText() || rows[i].isBold()) {
				return i
			}
		}
		return 0
	}
	for i, row := range rows {
		cells := len(row.Cells)
		wide := cells*2 > width || cells+1 >= width && hasEmptyCorner(rows, i) ||
			cells > 1 && row.isBold() && row.isText()
		if wide && !isAboveHeader(rows, i, width) {
			return i
		}
	}
	return -1
}

// isAboveHeader says that a row which is wide enough for a header is more likely a line above one.
func isAboveHeader(rows []Row, i, width int) bool {
	row := rows[i]
	if row.isLabelled() && (len(row.Cells) < width || !row.isBold() || !row.isText()) {
		return true
	}
	if i+1 == len(rows) || hasEmptyCorner(rows, i) {
		return false
	}
	next := rows[i+1]
	standsOut := next.isBold() && !row.isBold() || !row.isText() || followsGap(rows, i+1)
	return len(next.Cells) > len(row.Cells) && next.isText() && standsOut
}

// hasEmptyCorner recognises the header of a cross table, which has nothing above the labels of the rows.
func hasEmptyCorner(rows []Row, i int) bool {
	return i+1 < len(rows) && !followsGap(rows, i+1) && rows[i].Cells[0].Column > rows[i+1].Cells[0].Column
}

// continuesHeader recognises two levels of a header: lower divides the merged cells of upper, and nothing else.
func continuesHeader(upper, lower Row) bool {
	if lower.has(Number) || len(upper.Cells) == 1 && upper.Cells[0].Column <= lower.Cells[0].Column {
		return false
	}
	divides := false
	for i, c := range lower.Cells {
		above := upper.covering(c.Column)
		if above == nil || c.Repeated {
			continue
		}
		if above.Column == above.LastColumn {
			return false
		}
		divides = divides || i > 0 && lower.Cells[i-1].Column >= above.Column
	}
	return divides
}

func (t *Table) nameColumns() {
	used := map[int32]bool{}
	for _, row := range t.Body {
		for _, c := range row.Cells {
			if !used[c.Column] {
				used[c.Column], t.Columns = true, append(t.Columns, c.Column)
			}
		}
	}
	for _, row := range slices.Backward(t.Header) {
		for _, c := range row.Cells {
			covers := func(column int32) bool { return c.Column <= column && column <= c.LastColumn }
			if !used[c.Column] && !slices.ContainsFunc(t.Columns, covers) {
				t.Columns = append(t.Columns, c.Column)
			}
		}
	}
	slices.Sort(t.Columns)
	for _, column := range t.Columns {
		var levels []string
		for _, row := range t.Header {
			if c := row.covering(column); c != nil && (!c.Repeated || len(levels) == 0) {
				levels = append(levels, strings.Join(strings.Fields(c.Text), " "))
			}
		}
		if len(levels) == 0 {
			levels = []string{ColumnName(column)}
		}
		t.Names = append(t.Names, strings.Join(levels, " "))
	}
}

// ColumnName returns a column's letters.
func ColumnName(column int32) (letters string) {
	for ; column > 0; column = (column - 1) / 26 {
		letters = string('A'+(column-1)%26) + letters
	}
	return letters
}
