package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// cutAtTabs cuts cells where words start at exactly one place in line after line. A table that is only as wide
// as its text has no wide gap after its longest entries.
func cutAtTabs(lines []tableLine) {
	for i, l := range lines {
		if !l.isRow() {
			continue
		}
		for _, w := range l.words()[1:] {
			start, end := i, i+1
			for start > 0 && i-start < maxCellLines && gapBefore(lines[start-1], w.Left) > 0 {
				start--
			}
			for end < len(lines) && end-i < maxCellLines && gapBefore(lines[end], w.Left) > 0 {
				end++
			}
			if isTab(lines[start:end], w.Left) {
				for j := start; j < end; j++ {
					lines[j].cells = cutAt(lines[j].cells, w.Left)
				}
			}
		}
	}
}

const tabSlack = 0.1

// gapBefore returns the gap before the word that starts at x. It is zero if none does, and in prose, code and
// series, where words line up by chance.
func gapBefore(l tableLine, x float32) float32 {
	const mostWords = 12
	if len(l.cells) == 1 && len(l.cells[0].words) > mostWords {
		return 0
	}
	var before *word
	for _, c := range l.cells {
		for i := range c.words {
			w := &c.words[i]
			if before != nil && !w.glued && abs(w.Left-x) < tabSlack && w.style&page.Monospace == 0 &&
				lastRune(before.text) != ',' {
				return w.Left - before.Right
			}
			before = w
		}
	}
	return 0
}

// isTab reports whether words start at x by design. With equal gaps they only follow words of equal width.
func isTab(lines []tableLine, x float32) bool {
	if len(lines) < 3 {
		return false
	}
	gaps := make([]float32, len(lines))
	for i, l := range lines {
		gaps[i] = gapBefore(l, x)
	}
	least, em := slices.Min(gaps), lines[0].size
	return least > 0.1*em && slices.Max(gaps)-least > 0.08*em
}

func cutAt(cells []cell, x float32) []cell {
	for i, c := range cells {
		at := slices.IndexFunc(c.words, func(w word) bool { return abs(w.Left-x) < tabSlack })
		if at > 0 && !isPrefix(newCell(c.words[:at]).text) {
			return slices.Replace(cells, i, i+1, newCell(c.words[:at:at]), newCell(c.words[at:]))
		}
	}
	return cells
}

// isPrefix reports whether text belongs to what follows it, however far off.
func isPrefix(text string) bool { return isMarker(text) || isCurrency(text) }

// joinStretched returns a line's cells, joining those that only a widened space parts: in a column of justified
// prose such a gap is small, and no other line has it.
func joinStretched(lines []tableLine, at int) []cell {
	l := lines[at]
	if len(l.cells) < 2 {
		return l.cells
	}
	nearby := lines[max(0, at-12):min(len(lines), at+13)]
	cells := l.cells[:1:1]
	for _, c := range l.cells[1:] {
		before := last(cells)
		sharesGap := func(other tableLine) bool {
			return other.line != l.line && slices.ContainsFunc(other.cells, func(o cell) bool {
				return startTogether(o, c) || o.isFigure() && overlap(o.Box, c.Box) > 0
			})
		}
		isProse := !c.isFigure() && (startsLower(c.text) || len(before.words) > 5)
		if isProse && c.follows(before) && c.Left-before.Right < 1.6*l.size && !slices.ContainsFunc(nearby, sharesGap) {
			cells[len(cells)-1] = before.joined(c)
		} else {
			cells = append(cells, c)
		}
	}
	return cells
}
