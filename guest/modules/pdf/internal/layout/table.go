package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// table holds rows of equal length.
type table struct{ rows [][]entry }

// entry is the content of a table's cell, line by line.
type entry [][]word

// cell is the text of one line that belongs to one place in a table.
type cell struct {
	page.Box
	words []word
	text  string
	// first and last are the columns that it covers.
	first, last int
}

func newCell(words []word) cell {
	return cell{Box: newPhrase(words, 0).Box, words: words, text: plainText(words)}
}

func (c cell) joined(next cell) cell {
	both := newCell(slices.Concat(c.words, next.words))
	both.first, both.last = c.first, max(c.last, next.last)
	return both
}

func (c cell) isFigure() bool { return isFigure(c.text) }

// isValue reports whether it is a figure that would not stand in a header.
func (c cell) isValue() bool { return c.isFigure() && !isYear(c.text) }

// tableLine is a line of text, cut into cells.
type tableLine struct {
	*line
	cells []cell
}

// cellsOf cuts a line at its wide gaps, and at the narrower ones between two figures.
func (r *reader) cellsOf(l *line) tableLine {
	t := tableLine{line: l}
	if l.table != nil {
		return t
	}
	for _, p := range l.phrases {
		start := 0
		for i := range p.words {
			if i+1 == len(p.words) || areTwoFigures(p.words, i) {
				t.cells = r.appendCell(t.cells, newCell(p.words[start:i+1:i+1]))
				start = i + 1
			}
		}
	}
	return t
}

// figureGap is the least gap, in ems, between two figures. A space that groups thousands is narrower.
const figureGap = 0.42

func areTwoFigures(words []word, i int) bool {
	a, b := &words[i], &words[i+1]
	return b.Left-a.Right > figureGap*a.size && isFigure(a.text) && isFigure(b.text) &&
		all(words[i:], func(w word) bool { return w.raised || isFigure(w.text) })
}

func (r *reader) appendCell(cells []cell, c cell) []cell {
	if isDashes(c.text) {
		return cells
	}
	if len(cells) == 0 {
		return append(cells, c)
	}
	before := last(cells)
	end := last(before.words)
	isNear := c.Left-before.Right < wideGap(&end) && !end.leader &&
		(c.Left-before.Right < figureGap*end.size || !isFigure(end.text) || !c.isFigure())
	// Accounts set the currency at the column's left, far from its amount.
	isAmount := isCurrency(before.text) && c.isFigure()
	isItem := isBullet(before.text) && !before.isFigure() && !isBullet(c.text) && c.Left-before.Right < 3*end.size
	if (isNear || isAmount || isItem) && !r.rules.verticalBetween(before.Right-0.5, c.Left+0.5, c.MidY()) {
		cells[len(cells)-1] = before.joined(c)
		return cells
	}
	return append(cells, c)
}

// addRow adds a row that holds the cells of some lines.
func (t *table) addRow(lines []tableLine, columns int) {
	row := make([]entry, columns)
	for _, l := range lines {
		for _, c := range l.cells {
			row[c.first] = append(row[c.first], c.words)
		}
	}
	t.rows = append(t.rows, row)
}

// trim drops empty rows and columns, and returns the share of the cells that are filled.
func (t *table) trim() float32 {
	isFilled := func(e entry) bool { return len(e) > 0 }
	t.rows = slices.DeleteFunc(t.rows, func(row []entry) bool { return !slices.ContainsFunc(row, isFilled) })
	if len(t.rows) == 0 {
		return 0
	}
	filled := 0
	for column := len(t.rows[0]) - 1; column >= 0; column-- {
		n := count(t.rows, func(row []entry) bool { return isFilled(row[column]) })
		filled += n
		for i := 0; n == 0 && i < len(t.rows); i++ {
			t.rows[i] = slices.Delete(t.rows[i], column, column+1)
		}
	}
	return float32(filled) / float32(len(t.rows)*len(t.rows[0]))
}

// fullRows counts the rows that relate one cell to another.
func (t *table) fullRows() int {
	return count(t.rows, func(row []entry) bool { return count(row, func(e entry) bool { return len(e) > 0 }) >= 2 })
}

// isChart reports whether curves are drawn in an area, other than the rounded corners of a frame, or small signs.
func (r *reader) isChart(area page.Box) bool {
	inner := area.Grown(-r.em)
	return slices.ContainsFunc(r.curves, func(curve page.Box) bool {
		return inner.Holds(curve) && !curve.Covers(inner) && curve.Width() > 2*r.em && curve.Height() > 2.5*r.em
	})
}
