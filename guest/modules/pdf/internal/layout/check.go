package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// holds tests a table against the page, whichever way it was found. A reader cannot see that a tidy table is wrong,
// so one that fails is given as its lines.
func (r *reader) holds(t *table) bool {
	rows := t.byRow()
	return !t.isDoubtful && areInOrder(rows) && !t.hasOverlap() && t.columnsAreApart(rows) &&
		!t.hidesColumn() && !r.leavesRowOut(t) &&
		!slices.ContainsFunc(rows[t.header:], hidesRows) && !slices.ContainsFunc(t.entries, r.isCutByRule)
}

// leavesRowOut reports whether a table's header stands above it, or another of its rows below.
func (r *reader) leavesRowOut(t *table) bool {
	em, columns := t.entries[0].words[0].size, t.columnBoxes(0)
	hasRow := func(top, bottom float32, fits func(column, text page.Box) bool) bool {
		inColumn := func(p *phrase) bool { return count(columns, func(c page.Box) bool { return fits(c, p.Box) }) == 1 }
		near := page.Box{Left: t.Left - em, Top: top, Right: t.Right + em, Bottom: bottom}
		return slices.ContainsFunc(linesOf(phrasesIn(near, r.body)), func(l *line) bool {
			return len(l.phrases) >= max(2, t.columns/2) && all(l.phrases, inColumn) && !r.cellsOf(l).isLegend()
		})
	}
	isOver := func(column, text page.Box) bool { return overlap(column, text) > 0 }
	isAligned := func(column, text page.Box) bool { return areAligned(column, text, em) }
	return (t.header == 0 || t.isHeaderGuessed()) && hasRow(t.Top-4*em, t.Top, isOver) ||
		hasRow(t.Bottom, t.Bottom+1.2*em, isAligned)
}

// areInOrder reports whether each row lies below the one before, and its entries run from left to right.
func areInOrder(rows [][]*entry) bool {
	floor := float32(-1e9)
	for _, row := range rows {
		next := floor
		for i, e := range row {
			if i > 0 && e.Left < row[i-1].Left || e.top == e.bottom && e.words[0].base < floor {
				return false
			}
			if e.top == e.bottom {
				next = max32(next, e.Bottom-0.5*e.words[0].size)
			}
		}
		floor = next
	}
	return true
}

// hasOverlap reports whether two entries claim one cell.
func (t *table) hasOverlap() bool {
	takenUntil := make([]int, t.columns)
	for _, e := range t.entries {
		for column := e.first; column <= e.last; column++ {
			if takenUntil[column] > e.top {
				return true
			}
			takenUntil[column] = e.bottom + 1
		}
	}
	return false
}

// columnsAreApart reports whether all entries left of each edge start before all that are right of it. A figure must
// also end there, but a long text may run on into empty cells, and a label across its row may stand anywhere.
func (t *table) columnsAreApart(rows [][]*entry) bool {
	starts, reaches := slices.Repeat([]float32{1e9}, t.columns), slices.Repeat([]float32{-1e9}, t.columns)
	for _, e := range t.entries {
		reach := e.Left + 1
		if e.isFigure() {
			reach = e.Right - 1
		}
		if e.first > 0 || len(rows[e.top]) > 1 {
			starts[e.first], reaches[e.last] = min32(starts[e.first], e.Left), max32(reaches[e.last], reach)
		}
	}
	for i := 1; i < t.columns; i++ {
		if slices.Max(reaches[:i]) > starts[i] {
			return false
		}
	}
	return true
}

// hidesColumn reports whether entries hold figures side by side, with a gap that no space would leave.
func (t *table) hidesColumn() bool {
	return slices.ContainsFunc(t.entries, func(e *entry) bool {
		for i := 1; i < len(e.words) && e.top >= t.header; i++ {
			a, b := &e.words[i-1], &e.words[i]
			if abs(a.base-b.base) < 1 && b.Left-a.Right > 1.2*a.size && isNumber(b.text) && !isPrefix(a.text) &&
				(isNumber(a.text) || i+1 == len(e.words)) {
				return true
			}
		}
		return false
	})
}

// hidesRows reports whether a row has figures above each other, and text beside each of them.
func hidesRows(row []*entry) bool {
	return slices.ContainsFunc(row, func(e *entry) bool {
		lines := e.lines()
		for i := 1; i < len(lines); i++ {
			above, below := newCell(lines[i-1]), newCell(lines[i])
			isBeside := func(other *entry) bool {
				return other != e && other.hasLineAt(above.words[0].base) && other.hasLineAt(below.words[0].base)
			}
			if areTwoValues(above, below) && firstRune(below.text) != '(' && slices.ContainsFunc(row, isBeside) {
				return true
			}
		}
		return false
	})
}

func (c cell) hasLineAt(base float32) bool {
	return slices.ContainsFunc(c.words, func(w word) bool { return abs(w.base-base) < 1 })
}

// isCutByRule reports whether a rule that is no underline runs between two lines of an entry.
func (r *reader) isCutByRule(e *entry) bool {
	lines := e.lines()
	wider := page.Box{Left: e.Left - 2, Right: e.Right + 2}
	for i := 1; i < len(lines); i++ {
		if r.rules.ruledShare(wider, lines[i-1][0].Bottom, lines[i][0].Top) > 0.999 {
			return true
		}
	}
	return false
}
