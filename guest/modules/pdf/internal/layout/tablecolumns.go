package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// column is the stretch that the cells of one column of an unruled table cover.
type column struct {
	page.Box
	// lines are those that have a cell in it.
	lines []int
	// flushLeft and flushRight say that cells of different widths start, or end, at one place.
	flushLeft, flushRight bool
}

// findColumns returns the columns, from left to right. The fullest lines of the body are asked first, so that
// a cell which spans several is known as such.
func findColumns(lines []tableLine, header int) []column {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = len(lines) - 1 - i
	}
	slices.SortStableFunc(order[:len(lines)-header], func(a, b int) int {
		return len(lines[b].cells) - len(lines[a].cells)
	})
	var columns []column
	for _, i := range order {
		for _, c := range lines[i].cells {
			switch first, last := overlapped(columns, c.Box); {
			case first > last && (i >= header-1 || len(columns) == 0):
				columns = slices.Insert(columns, first, column{Box: c.Box, lines: []int{i}})
			case first == last:
				columns[first].lines = append(columns[first].lines, i)
				if i >= header && len(lines[i].cells) > 1 {
					columns[first].Box = columns[first].Union(c.Box)
				}
			}
		}
	}
	return joinColumns(columns)
}

// findAlignment notes how each column's cells are set. They have been placed.
func findAlignment(columns []column, lines []tableLine) {
	for i := range columns {
		cells := slices.DeleteFunc(cellsIn(lines, i), func(c cell) bool { return c.last > i })
		lefts := count(cells, func(c cell) bool { return abs(c.Left-columns[i].Left) < 1 })
		rights := count(cells, func(c cell) bool { return abs(c.Right-columns[i].Right) < 1 })
		isSigned := slices.ContainsFunc(cells, func(c cell) bool { return isCurrency(c.words[0].text) })
		columns[i].flushLeft = lefts >= len(cells)-1 && lefts > rights || isSigned && len(cells) > 0
		columns[i].flushRight = rights >= len(cells)-1 && (rights > lefts || isSigned)
	}
}

// overlapped returns the first and last column that a box overlaps. If none, first is the next one, and last is less.
func overlapped(columns []column, box page.Box) (first, last int) {
	for first < len(columns) && columns[first].Right <= box.Left {
		first++
	}
	last = first - 1
	for last+1 < len(columns) && columns[last+1].Left < box.Right {
		last++
	}
	return first, last
}

// joinColumns joins neighbours that no line has a cell in both of, the closest first. They are one column whose
// cells are aligned in different ways.
func joinColumns(columns []column) []column {
	for {
		best := 0
		gap := func(i int) float32 { return columns[i].Left - columns[i-1].Right }
		for i := 1; i < len(columns); i++ {
			share := slices.ContainsFunc(columns[i].lines, func(line int) bool {
				return slices.Contains(columns[i-1].lines, line)
			})
			if !share && (best == 0 || gap(i) < gap(best)) {
				best = i
			}
		}
		if best == 0 {
			return columns
		}
		left, right := columns[best-1], columns[best]
		columns = slices.Replace(columns, best-1, best+1,
			column{Box: left.Union(right.Box), lines: slices.Concat(left.lines, right.lines)})
	}
}

// placeCells gives each cell its columns. It cuts those that only a narrow gap had joined.
func placeCells(cells []cell, columns []column) (placed []cell) {
	for _, whole := range cells {
		for _, c := range cutAtColumns(whole, columns, len(cells) > 1) {
			c.first, c.last = overlapped(columns, c.Box)
			if c.first > c.last { // between two columns, or outside them
				c.first, c.last = max(c.last, 0), min(c.first, len(columns)-1)
			}
			if len(placed) > 0 && last(placed).last >= c.first && c.last > last(placed).last {
				c.first = last(placed).last + 1
			}
			if len(placed) > 0 && last(placed).first == c.first {
				placed[len(placed)-1] = last(placed).joined(c)
			} else {
				placed = append(placed, c)
			}
		}
	}
	return placed
}

func cutAtColumns(c cell, columns []column, isInRow bool) (parts []cell) {
	if first, last := overlapped(columns, c.Box); first >= last || len(c.lines()) > 1 {
		return []cell{c}
	}
	start := 0
	for i := 1; i < len(c.words); i++ {
		a, b := &c.words[i-1], &c.words[i]
		left := newPhrase(c.words[start:i], 0).Box
		_, before := overlapped(columns, left)
		after, end := overlapped(columns, page.Box{Left: b.Left, Right: c.Right})
		if b.glued || after <= before || after > end || before < 0 {
			continue
		}
		isWide := b.Left-a.Right > 0.45*a.size && a.style&page.Monospace == 0
		startsColumn := abs(b.Left-columns[after].Left) < 0.03*b.size ||
			isFigure(b.text) && abs(b.Right-columns[after].Right) < 0.3*b.size
		if isWide || isInRow && startsColumn {
			parts, start = append(parts, newCell(c.words[start:i:i])), i
		}
	}
	return append(parts, newCell(c.words[start:]))
}
