package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

const maxHeaderLines = 10

// headerLength counts the lines of an unruled table's header, or gives zero if nothing sets one apart.
func (r *reader) headerLength(lines []tableLine, box page.Box) int {
	startsAtLeft := func(l tableLine) bool { return l.Left < box.Left+0.25*box.Width() }
	hasValues := func(l tableLine) bool {
		values := count(l.cells[1:], cell.isValue)
		return values > 0 && 2*values >= len(l.cells)-1 && startsAtLeft(l) ||
			!l.has(page.Bold) && slices.ContainsFunc(l.cells[1:], cell.isAmount)
	}
	firstValues := slices.IndexFunc(lines, hasValues)
	limit := min(len(lines)-1, maxHeaderLines)
	isNumeric := firstValues >= 0 && firstValues <= limit && 4*count(lines, hasValues) >= len(lines)-firstValues
	isRuledAbove := func(i int) bool { return r.isRuledOff(box, lines[i-1], lines[i]) }
	// A header may have rules of its own, so over figures it ends at the last.
	for i := firstValues; isNumeric && i > 0; i-- {
		if isRuledAbove(i) && (len(lines[i-1].cells) > 1 || !startsAtLeft(lines[i-1]) || lines[i-1].interleaved) {
			return withoutLabels(lines, i)
		}
	}
	for i := 1; i <= limit && count(lines[:i], hasValues) < 2; i++ {
		if isRuledAbove(i) && coverColumns(lines[:i], lines[i:]) {
			return i
		}
	}
	end := slices.IndexFunc(lines, func(l tableLine) bool { return !l.has(page.Bold) })
	isBold := end > 0 && end <= limit
	switch {
	case isNumeric:
		if !isBold || end >= firstValues || !coverColumns(lines[:end], lines[end:]) || !startsAtLeft(lines[end]) {
			end = firstValues
		}
	case !isBold:
		end = 1
		for end <= limit && (lines[end].interleaved || !coverColumns(lines[:end], lines[end:])) {
			end++
		}
		// Only titles over other titles show that there is a header.
		if end == 1 || end > limit || startsAtLeft(lines[0]) && !lines[1].interleaved && len(lines[0].source) == 1 {
			return 0
		}
	}
	return withoutLabels(lines, end)
}

// withoutLabels takes from a header's end the labels that stand on lines of their own, and start the body.
func withoutLabels(lines []tableLine, end int) int {
	isLabel := func(l tableLine) bool {
		return len(l.cells) == 1 && !l.interleaved && l.Left < lines[end].cells[0].Right &&
			!slices.ContainsFunc(lines[end:], func(row tableLine) bool {
				return len(row.cells) > 1 && row.cells[1].Left <= l.Left
			})
	}
	for end > 1 && isLabel(lines[end-1]) {
		end--
	}
	return end
}

// coverColumns reports whether a header has a title for each column of the body, labels aside.
func coverColumns(header, body []tableLine) bool {
	row, titles := fullestOf(body).cells, findColumns(header, 0)
	hasCorner := titles[0].Left < row[0].Right
	return len(titles) >= len(row) || !hasCorner && len(titles) == len(row)-1
}

func fullestOf(lines []tableLine) tableLine {
	return slices.MaxFunc(lines, func(a, b tableLine) int { return len(a.cells) - len(b.cells) })
}

// title is a cell of a header, with all its lines.
type title struct {
	cell
	// top is its first line.
	top cell
	// height is the number of titles below it.
	height int
}

// addHeader adds a header's rows. The lines of one column's title make one cell. A title over several columns stands
// in a row above theirs.
func (r *reader) addHeader(t *table, lines []tableLine, columns []column) {
	var titles []*title
	below := make([]*title, len(columns))
	isByCell := slices.ContainsFunc(lines, func(l tableLine) bool { return l.interleaved || len(l.source) > 1 })
	for _, l := range slices.Backward(lines) {
		var fresh []*title
		for _, c := range l.cells {
			if at := slices.IndexFunc(titles, func(under *title) bool {
				return below[under.first] == under && r.isTopOf(c, under, isByCell)
			}); at >= 0 {
				under := titles[at]
				first, last := under.first, under.last
				under.cell, under.top = c.joined(under.cell), c
				under.first, under.last = first, last
			} else {
				fresh = append(fresh, &title{cell: c, top: c})
			}
		}
		for j, next := range fresh {
			isSure := r.widen(next, fresh[:j], fresh[j+1:], below, columns)
			t.isDoubtful = t.isDoubtful || !isSure
		}
		for _, next := range fresh {
			for column := next.first; column <= next.last; column++ {
				if below[column] != nil {
					next.height = max(next.height, below[column].height+1)
				}
			}
			for column := next.first; column <= next.last; column++ {
				below[column] = next
			}
			titles, t.rows = append(titles, next), max(t.rows, next.height+1)
		}
	}
	t.header = t.rows
	for _, title := range titles {
		row := t.rows - 1 - title.height
		t.entries = append(t.entries, &entry{title.cell, row, row})
	}
}

// isTopOf reports whether c is the line before a title's first, and no title of its own.
func (r *reader) isTopOf(c cell, under *title, isByCell bool) bool {
	end, start := last(c.words), under.top.words[0]
	pitch := start.base - end.base
	if overlap(c.Box, under.top.Box) <= 0 || r.rules.ruledShare(c.Box, end.base, start.Top) > 0.9 {
		return false
	}
	isAligned := areAligned(c.Box, under.top.Box, end.size)
	if under.top.follows(c) && isAligned {
		return true
	}
	isLower := startsLower(under.top.text) && isAligned || firstRune(under.top.text) == '(' && c.first == c.last
	isTight := pitch < 1.4*end.size
	return isLower && isTight || !isByCell && (isLower || isAligned && isTight)
}

// widen gives a title the columns of the titles that it stands over. Those before and after it in its line bound it.
func (r *reader) widen(t *title, before, after, below []*title, columns []column) (isSure bool) {
	isOver := func(column int) bool {
		return column > 0 && below[column] != nil && below[column].Top > t.Bottom-0.3*t.words[0].size
	}
	low, high := t.first, t.last
	if !isOver(low) && !isOver(high) {
		return true
	}
	for low > 0 && isOver(low-1) && (len(before) == 0 || last(before).last < low-1) {
		low--
	}
	for high+1 < len(columns) && isOver(high+1) && (len(after) == 0 || after[0].first > high+1 ||
		after[0].first < after[0].last && after[0].first == high+1) {
		high++
	}
	// Each later title stands over at least two columns.
	end := high
	for end+1 < len(columns) && isOver(end+1) {
		end++
	}
	reserved := 2 * count(after, func(other *title) bool { return other.first <= end })
	high = min(high, max(end-reserved, t.last))
	for _, rule := range between(r.rules.horizontal, t.Bottom-descent*t.words[0].size, t.Bottom+t.words[0].size) {
		under := page.Box{Left: rule.from + 2, Right: rule.to - 2}
		shares := func(other *title) bool { return overlap(other.Box, under) > 0 }
		first, last := overlapped(columns, under)
		if shares(t) && first <= last && first > 0 && count(before, shares)+count(after, shares) == 0 {
			t.first, t.last = first, last
			return true
		}
	}
	if len(before) > 0 && last(before).last >= t.first {
		low = min(last(before).last+1, high)
	}
	t.first, t.last = bestSpan(t.Box, t.words[0].size, low, high, columns, below)
	// A group that passes over columns to its left may as well have been set over those.
	return t.first == low || t.first == t.last
}

// bestSpan returns the columns, from low to high, over which a title is centred. One that starts with its column, and
// is centred over none, reaches as far as it can.
func bestSpan(box page.Box, em float32, low, high int, columns []column, below []*title) (first, last int) {
	extent := func(i int) page.Box {
		if below[i] != nil && below[i].first == below[i].last {
			return columns[i].Union(below[i].Box)
		}
		return columns[i].Box
	}
	// edge is the stretch in which the edge before a column lies. Text that is set flush shows where.
	edge := func(i int) (from, to float32) {
		switch {
		case i == len(columns) && columns[i-1].flushRight:
			return extent(i - 1).Right, extent(i-1).Right + em
		case i == len(columns):
			return extent(i - 1).Right, extent(i-1).Right + extent(i-1).Width() + 2*em
		case i == 0:
			return extent(0).Left - em, extent(0).Left
		}
		from, to = extent(i-1).Right, extent(i).Left
		if columns[i].flushLeft {
			from = max32(from, to-em)
		} else if columns[i-1].flushRight {
			to = min32(to, from+em)
		}
		return from, to
	}
	least := float32(1e9)
	for a := low; a <= high; a++ {
		for b := a; b <= high; b++ {
			leftFrom, leftTo := edge(a)
			rightFrom, rightTo := edge(b + 1)
			off := max((leftFrom+rightFrom)/2-box.MidX(), box.MidX()-(leftTo+rightTo)/2, 0)
			// Of spans that fit, take the one that leaves no column without a title above.
			cost := off + 0.5*em*float32(a-low) + 0.2*em*float32(high-b)
			if cost < least && leftFrom < box.Left+em && box.Right < rightTo+em {
				first, last, least = a, b, cost
			}
		}
	}
	for a := low; a <= high && least > 0.1*em; a++ {
		if abs(extent(a).Left-box.Left) < 0.05*em {
			return a, high
		}
	}
	if last == 0 {
		return low, high
	}
	return first, last
}
