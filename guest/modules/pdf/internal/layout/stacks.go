package layout

import (
	"math"
	"slices"
)

// maxStackLines is the most lines of one row that the order of drawing is trusted to show.
const maxStackLines = 40

// stackCells makes one line of the lines of each row that the file draws cell by cell, as browsers and word processors
// do: down one cell, and then up again to the next. That shows a wrapped cell, however it is aligned.
func (r *reader) stackCells(lines []tableLine) (stacked []tableLine) {
	firstBelow := make([]int, len(lines)+1)
	firstBelow[len(lines)] = math.MaxInt
	for i, l := range slices.Backward(lines) {
		firstBelow[i] = firstBelow[i+1]
		for _, c := range l.cells {
			firstBelow[i] = min(firstBelow[i], c.order())
		}
	}
	start, lastAbove := 0, 0
	for i, l := range lines {
		for _, c := range l.cells {
			lastAbove = max(lastAbove, c.order())
		}
		if lastAbove > firstBelow[i+1] {
			continue
		}
		if row, isRow := r.stackRow(lines[start : i+1]); isRow {
			stacked = append(stacked, row)
		} else {
			for j := start; j <= i; j++ {
				lines[j].interleaved = j > start
			}
			stacked = append(stacked, lines[start:i+1]...)
		}
		start = i + 1
	}
	return stacked
}

// stackRow reads lines as one row, if their order is that of cells from left to right.
func (r *reader) stackRow(lines []tableLine) (_ tableLine, isRow bool) {
	if len(lines) < 2 || len(lines) > maxStackLines {
		return tableLine{}, false
	}
	whole := &line{Box: boxOf(lines), base: last(lines).base, size: lines[0].size}
	row := tableLine{line: whole, firstBase: lines[0].base}
	var cells []cell
	for _, l := range lines {
		if len(l.cells) == 0 {
			return tableLine{}, false
		}
		cells, whole.phrases = append(cells, l.cells...), append(whole.phrases, l.phrases...)
		row.source = append(row.source, l.source...)
	}
	slices.SortFunc(cells, func(a, b cell) int { return a.order() - b.order() })
	row.cells = cells[:1:1]
	for i, c := range cells[1:] {
		stack := &row.cells[len(row.cells)-1]
		switch {
		case c.Left > stack.Right:
			row.cells = append(row.cells, c)
		case r.goesOnBelow(cells[i], c) && (len(row.cells) == 1 || c.Left > row.cells[len(row.cells)-2].Right):
			*stack = stack.joined(c)
		default:
			return tableLine{}, false
		}
	}
	return row, len(row.cells) > 1
}

// goesOnBelow reports whether c can be the next line of the cell above.
func (r *reader) goesOnBelow(above, c cell) bool {
	top, w := last(above.words), c.words[0]
	pitch := w.base - top.base
	return pitch > 0.8*w.size && pitch < 1.75*w.size && overlap(above.Box, c.Box) > 0 && above.first == c.first &&
		!areTwoValues(above, c) && r.rules.ruledShare(c.Box, top.base+descent*top.size, w.Top) < 0.9
}

// areTwoValues reports whether two figures, one above the other, belong to two rows. One in brackets may qualify the
// other.
func areTwoValues(above, below cell) bool {
	return above.isFigure() && below.isFigure() && lastRune(above.text) != '-' && lastRune(above.text) != '–'
}
