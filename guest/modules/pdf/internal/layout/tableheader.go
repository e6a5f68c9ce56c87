package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

const maxHeaderLines = 10

// headerLength counts the lines of an unruled table's header.
func (r *reader) headerLength(lines []tableLine, box page.Box) int {
	hasValues := func(l tableLine) bool {
		values := count(l.cells[1:], cell.isValue)
		return values > 0 && 2*values >= len(l.cells)-1 && l.Left < box.Left+0.25*box.Width()
	}
	firstValues := slices.IndexFunc(lines, hasValues)
	limit := min(len(lines)-1, maxHeaderLines)
	isNumeric := firstValues >= 0 && firstValues <= limit && 3*count(lines, hasValues) >= len(lines)-firstValues
	isRuledAbove := func(i int) bool { return r.isRuledOff(box, lines[i-1], lines[i]) }
	// A header may have rules of its own, so over figures it ends at the last.
	for i := firstValues; isNumeric && i > 0; i-- {
		if isRuledAbove(i) && len(lines[i-1].cells) > 1 {
			return i
		}
	}
	for i := 1; i <= limit && count(lines[:i], hasValues) < 2; i++ {
		if isRuledAbove(i) && lines[i].Left < box.Left+0.25*box.Width() {
			return i
		}
	}
	if isNumeric {
		// A label on a line of its own starts the body.
		for firstValues > 1 && len(lines[firstValues-1].cells) == 1 &&
			lines[firstValues-1].Left < lines[firstValues].cells[0].Right {
			firstValues--
		}
		return firstValues
	}
	bold := slices.IndexFunc(lines, func(l tableLine) bool { return !l.has(page.Bold) })
	if bold > 0 && bold <= limit {
		return bold
	}
	return 0
}

// addHeader adds a header's rows. The lines of one column's title make one cell, in the last row. A title
// over several columns stands in a row above theirs.
func (r *reader) addHeader(t *table, lines []tableLine, columns []column) {
	type title struct {
		cell
		entry entry
		// height is the number of rows below it.
		height int
	}
	var titles []*title
	below := make([]*title, len(columns))
	rows := 0
	for i, l := range slices.Backward(lines) {
		for _, c := range l.cells {
			isUnderlined := false
			if i+1 < len(lines) {
				c, isUnderlined = r.widenToRule(c, l, lines[i+1], columns)
			}
			if under := below[c.first]; under != nil && !isUnderlined &&
				(c.first < c.last || !areAligned(c.Box, under.Box, l.size)) {
				c = widenToCentre(c, l, columns)
			}
			under := below[c.first]
			if under != nil && under.first == c.first && under.last == c.last && !isUnderlined {
				under.entry = append(entry{c.words}, under.entry...)
				continue
			}
			next := &title{cell: c, entry: entry{c.words}}
			for column := c.first; column <= c.last; column++ {
				if below[column] != nil {
					next.height = max(next.height, below[column].height+1)
				}
			}
			for column := c.first; column <= c.last; column++ {
				below[column] = next
			}
			titles, rows = append(titles, next), max(rows, next.height+1)
		}
	}
	for range rows {
		t.addRow(nil, len(columns))
	}
	for _, title := range titles {
		t.rows[rows-1-title.height][title.first] = title.entry
	}
}

// widenToCentre gives a title the columns that it is centred over, short of those under its neighbours.
func widenToCentre(c cell, l tableLine, columns []column) cell {
	low, high := min(1, c.first), len(columns)-1
	for _, other := range l.cells {
		if other.Right <= c.Left {
			low = min(max(low, other.last+1), c.first)
		} else if other.Left >= c.Right {
			high = max(min(high, other.first-1), c.last)
		}
	}
	widened, nearest := c, 1.5*l.size
	for first := c.first; first >= low; first-- {
		for last := c.last; last <= high; last++ {
			if off := abs(columns[first].Union(columns[last].Box).MidX() - c.MidX()); off < nearest-0.3*l.size {
				widened.first, widened.last, nearest = first, last, off
			}
		}
	}
	return widened
}

// widenToRule gives a title the columns of the short rule under it.
func (r *reader) widenToRule(c cell, l, next tableLine, columns []column) (_ cell, isUnderlined bool) {
	for _, rule := range between(r.rules.horizontal, l.base, next.base-0.5*next.size) {
		under := page.Box{Left: rule.from + 2, Right: rule.to - 2}
		shares := func(other cell) bool { return overlap(other.Box, under) > 0 }
		first, last := overlapped(columns, under)
		if shares(c) && first < last && first > 0 && count(l.cells, shares) == 1 {
			c.first, c.last = first, last
			return c, true
		}
	}
	return c, false
}
