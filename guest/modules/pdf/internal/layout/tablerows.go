package layout

import (
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/guest/modules/pdf/internal/page"
)

// rowFinder tells the lines that start a row from those that go on with its cells.
type rowFinder struct {
	*reader
	box page.Box
	// rights holds the right edge of each column's text.
	rights map[int]float32
	// ruled says that rules part the rows, and spaced is the least distance of lines in different rows, if they
	// stand further apart than those of one cell.
	ruled  bool
	spaced float32
	// isByCell says that the file draws each cell whole before the next.
	isByCell bool
	// lowerCase holds the columns whose entries start in lower case.
	lowerCase map[int]bool
}

// rowsOf groups a table's lines into rows.
func (r *reader) rowsOf(lines []tableLine) [][]tableLine {
	if len(lines) == 0 {
		return nil
	}
	return r.newRowFinder(lines).rows(lines)
}

func (f *rowFinder) rows(lines []tableLine) (rows [][]tableLine) {
	start := 0
	for i := 1; i <= len(lines); i++ {
		if i == len(lines) || !f.continues(lines[start:i], lines[i], lines[i+1:]) {
			rows, start = append(rows, lines[start:i]), i
		}
	}
	return rows
}

func (r *reader) newRowFinder(lines []tableLine) *rowFinder {
	f := &rowFinder{reader: r, box: boxOf(lines), rights: map[int]float32{}, lowerCase: map[int]bool{}}
	var pitches []float32
	rules := 0
	for i, l := range lines {
		f.isByCell = f.isByCell || len(l.source) > 1
		for _, c := range l.cells {
			if lines := c.lines(); len(lines) > 1 {
				pitches = append(pitches, lines[1][0].base-lines[0][0].base)
			}
			if right, known := f.rights[c.first]; c.first == c.last && (!known || c.Right > right) {
				f.rights[c.first] = c.Right
			}
		}
		if i == 0 {
			continue
		}
		if r.isRuledOff(f.box, lines[i-1], l) {
			rules++
		}
		if pitch := l.firstBase - lines[i-1].base; pitch > 0.85*l.size {
			pitches = append(pitches, pitch)
		}
	}
	for column := range f.rights {
		// The first cell may be the column's title.
		cells := cellsIn(lines, column)
		lower := count(cells, func(c cell) bool { return startsLower(c.text) })
		f.lowerCase[column] = startsLower(cells[0].text) && 4*lower >= 3*len(cells) || lower >= max(len(cells)-1, 2)
	}
	records := count(lines, func(l tableLine) bool {
		return len(l.cells) > 1 && l.cells[0].first == 0 && !f.looksWrapped(l.cells[0])
	})
	f.ruled = rules >= 2 && 2*(rules+1) > records
	if len(pitches) > 0 {
		loose := slices.Min(pitches) + 0.22*lines[0].size
		if n := count(pitches, func(pitch float32) bool { return pitch > loose }); n > 0 && 2*(n+1) > records {
			f.spaced = loose
		}
	}
	return f
}

// looksWrapped reports whether a cell's text reads as the rest of another's.
func (f *rowFinder) looksWrapped(c cell) bool {
	if c.isFigure() || utf8.RuneCountInString(c.text) == 1 {
		return false
	}
	return !isEnumerator(c.words[0].text) && (startsLower(c.text) && !f.lowerCase[c.first] || firstRune(c.text) == '(')
}

// isUnfinished reports whether a cell's text must go on.
func isUnfinished(c cell) bool {
	end := last(c.words).text
	return !c.isFigure() && (strings.ContainsRune(",-/&", lastRune(end)) ||
		slices.Contains([]string{"and", "or", "of", "the", "for", "in", "to", "with", "by", "on", "a"}, end))
}

// isFull reports whether the first word of next had no room after above.
func (f *rowFinder) isFull(above, next cell) bool {
	isLong := len(above.words) > 1 && above.Width() > 6*above.words[0].size || isUnspaced(lastRune(above.text))
	return isLong && above.Right+next.words[0].Width() > f.rights[above.first]-0.3*above.words[0].size
}

// isGroupLabel reports whether a line is a bold label alone, beside a row that has no bold text.
func isGroupLabel(l, row tableLine) bool {
	return len(l.cells) == 1 && l.cells[0].isBold() && !l.cells[0].isFigure() &&
		!slices.ContainsFunc(row.cells, cell.isBold)
}

func (f *rowFinder) continues(row []tableLine, l tableLine, rest []tableLine) bool {
	previous := last(row)
	pitch := l.firstBase - previous.base
	if f.isRuledOff(f.box, previous, l) {
		return false
	}
	// under counts the cells that stand under one of the row's, and wrapped those that read as its rest.
	var under, wrapped, full, figures, apart int
	for _, c := range l.cells {
		cells := cellsIn(row, c.first)
		if len(cells) == 0 {
			continue
		}
		above := last(cells)
		under++
		switch {
		case c.isFigure() && above.isFigure():
			figures++
		case last(above.words).leader, above.isFigure() && !f.looksWrapped(c),
			c.first < c.last && above.first == above.last && (c.first == 0 || !startTogether(above, c)):
			apart++
		case f.looksWrapped(c) || isUnfinished(above):
			wrapped++
		case f.isFull(above, c) && !strings.HasSuffix(above.text, ":") && above.words[0].style == c.words[0].style:
			full++
		}
	}
	hasLabel := l.cells[0].first == 0
	rowHasLabel := len(cellsIn(row, 0)) > 0
	isLabelOnly := all(row, func(l tableLine) bool { return len(l.cells) == 1 && l.cells[0].first == 0 })
	switch {
	case figures > 0, !f.ruled && pitch > 0.85*l.size && (isGroupLabel(l, previous) || isGroupLabel(previous, l)):
		return false
	case f.ruled:
		return true
	case pitch < 0.85*l.size:
		return true // cells that are centred on each other
	case f.isByCell && !l.interleaved && under > 0 && !l.cells[0].follows(last(previous.cells)):
		return false
	case f.spaced > 0 && pitch > f.spaced, pitch > 1.7*l.size, apart > wrapped:
		return false
	case under == 0:
		return !hasLabel && l.cells[0].first == l.cells[0].last || !rowHasLabel && len(l.cells) == 1
	case !hasLabel:
		return wrapped+full > 0 || f.spaced > 0 || len(l.cells) == 1 && !l.cells[0].isFigure()
	case isLabelOnly:
		return wrapped+full > 0 || f.spaced > 0 && previous.has(page.Bold) == l.has(page.Bold) && f.isByCell
	case len(l.cells) == 1:
		// It ends this row's label, unless it starts that of the next.
		startsNext := len(rest) > 0 && rest[0].cells[0].first == 0 && len(rest[0].cells) > 1 &&
			f.looksWrapped(rest[0].cells[0])
		isIndented := l.Left > cellsIn(row, 0)[0].Left+0.3*l.size
		return wrapped > 0 || !startsNext && (f.spaced > 0 || full > 0 && isIndented)
	}
	return rowHasLabel && f.looksWrapped(l.cells[0]) && 2*wrapped >= under || f.spaced > 0 && wrapped+full == under
}
