package layout

import (
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// maxCellLines is the most lines that may stand between two rows of an unruled table.
const maxCellLines = 8

// takeAlignedTables replaces the lines of each table that is held together by alignment alone by one line.
func (r *reader) takeAlignedTables(lines []*line) []*line {
	cut := make([]tableLine, len(lines))
	for i, l := range lines {
		cut[i] = r.cellsOf(l)
	}
	cutAtTabs(cut)
	for i := range cut {
		cut[i].cells = joinStretched(cut, i)
	}
	cut = r.stackCells(cut)
	var kept []*line
	keep := func(lines []tableLine) {
		for _, l := range lines {
			kept = append(kept, l.source...)
		}
	}
	done := 0
	for i := 0; i < len(cut); i++ {
		if !cut[i].isRow() {
			continue
		}
		end := r.tableEnd(cut, i)
		start := done + r.tableStart(cut[done:end], i-done)
		if start == i && r.isHeadline(cut[start:end]) {
			continue
		}
		if t := r.alignedTable(cut[start:end]); t != nil {
			box := boxOf(cut[start:end])
			keep(cut[done:start])
			kept = append(kept, &line{Box: box, base: box.Top, size: r.em, table: t})
			done, i = end, end-1
		} else if end-i > 8 {
			i += (end - i) / 4 // keeps the tries few
		}
	}
	keep(cut[done:])
	return kept
}

// isRow reports whether a line has gaps that are not those after a list's marker or a footnote's number.
func (l tableLine) isRow() bool {
	if len(l.cells) < 2 || l.isLegend() {
		return false
	}
	saysSomething := func(c cell) bool { return c.isFigure() || strings.ContainsFunc(c.text, isLetter) }
	if !slices.ContainsFunc(l.cells, saysSomething) {
		return false // the corners of a frame
	}
	mark := l.cells[0]
	isMark := isMarker(mark.text) || mark.text == "o" || mark.words[0].size < 0.8*l.size
	return len(l.cells) > 2 || l.cells[1].isFigure() || !isMark
}

// isLegend reports whether a line is the caption of a table, or a note under one.
func (l tableLine) isLegend() bool {
	if len(l.cells) == 0 {
		return false
	}
	name, _, hasColon := strings.Cut(strings.ToLower(l.cells[0].text), ":")
	return isCaption(l.cells[0].text) ||
		hasColon && slices.Contains([]string{"note", "notes", "source", "sources"}, name)
}

// isCaption reports whether text starts as "Table 3" or "Figure A.1" do.
func isCaption(text string) bool {
	if rest, isChinese := strings.CutPrefix(text, "表"); isChinese {
		return isDigit(firstRune(strings.TrimSpace(rest)))
	}
	name, rest, _ := strings.Cut(text, " ")
	number, _, _ := strings.Cut(rest, " ")
	switch strings.ToLower(name) {
	case "table", "tab.", "figure", "fig.", "exhibit", "chart", "tabelle", "tableau", "tabla":
		return strings.ContainsFunc(number, isDigit) || number != "" && strings.Trim(number, "IVX.:") == ""
	}
	return false
}

func boxOf(lines []tableLine) page.Box {
	box := lines[0].Box
	for _, l := range lines[1:] {
		box = box.Union(l.Box)
	}
	return box
}

// tableEnd returns the end of the lines that keep to the columns of the row at start.
func (r *reader) tableEnd(lines []tableLine, start int) int {
	// The fullest row so far shows where the gaps are.
	model, box, end := lines[start], lines[start].Box, start+1
	for i := start + 1; i < len(lines); i++ {
		l, gap := lines[i], lines[i].Top-lines[i-1].Bottom
		em := min32(l.size, model.size)
		if l.table != nil || gap > 2.6*em && (gap > 5*em || !r.isRuledHeader(lines[start:i], l)) || l.isLegend() {
			break
		}
		if len(l.cells) == 0 {
			continue
		}
		bridged := bridgedGaps(model, l)
		if l.isRow() {
			isNewTable := gap > 1.2*l.size && count(lines[start:end], tableLine.isRow) > 3 &&
				!sharesColumns(lines[start:end], l)
			if 2*bridged > len(model.cells)-1 && 2*bridgedGaps(l, model) > len(l.cells)-1 && i > start+1 || isNewTable {
				break
			}
			if len(l.cells) >= len(model.cells) {
				model = l
			}
			box, end = box.Union(l.Box), i+1
			continue
		}
		isProse := bridged > 0 && l.Width() > 0.7*box.Width() && l.Left < box.Left+3*l.size
		if isProse && !r.isLabelOfGroup(lines[i:], model, box) || l.size > 1.25*model.size || i-end >= maxCellLines {
			break
		}
		// A cell's last lines belong to the table, but a note under it does not.
		isUnder := l.Left > model.cells[0].Right || startsLower(l.cells[0].text)
		if i == end && bridged == 0 && gap < 0.6*l.size && isUnder && !r.isRuledOff(box, lines[i-1], l) {
			end = i + 1
		}
		// A page may end with the name of a group, whose rows follow on the next.
		isLikeName := func(above tableLine) bool {
			return isGroupLabel(above, model) && startTogether(above.cells[0], l.cells[0])
		}
		if i == end && i+1 == len(lines) && isGroupLabel(l, model) && slices.ContainsFunc(lines[start:i], isLikeName) {
			end = i + 1
		}
	}
	return end
}

// isRuledHeader reports whether some lines hold only titles, and a rule parts them from a row of figures.
func (r *reader) isRuledHeader(lines []tableLine, row tableLine) bool {
	hasAmounts := func(l tableLine) bool { return slices.ContainsFunc(l.cells, cell.isAmount) }
	return len(lines) <= maxHeaderLines && hasAmounts(row) && !slices.ContainsFunc(lines[1:], hasAmounts) &&
		r.isRuledOff(row.Box, last(lines), row) && 2*len(fullestOf(lines).cells) > len(row.cells)
}

// isLabelOfGroup reports whether the first line, though long, only names the rows of figures that follow it.
func (r *reader) isLabelOfGroup(lines []tableLine, model tableLine, box page.Box) bool {
	if len(lines) < 2 || endsSentence(strings.TrimSuffix(lines[0].last().text, ":")) {
		return false
	}
	next := lines[1]
	fitsColumns := len(next.cells) == len(model.cells) && bridgedGaps(model, next) == 0
	return fitsColumns && count(next.cells, cell.isValue) >= 2 && lines[0].Right < box.Right+r.em
}

// bridgedGaps counts the gaps of model that one of l's cells bridges.
func bridgedGaps(model, l tableLine) (n int) {
	for i := 1; i < len(model.cells); i++ {
		left, right := model.cells[i-1].Right, model.cells[i].Left
		if slices.ContainsFunc(l.cells, func(c cell) bool { return c.Left < left && c.Right > right }) {
			n++
		}
	}
	return n
}

// sharesColumns reports whether most of a line's cells are aligned with one above.
func sharesColumns(above []tableLine, l tableLine) bool {
	above = above[max(0, len(above)-12):]
	return 2*count(l.cells, func(c cell) bool {
		return slices.ContainsFunc(above, func(other tableLine) bool { return other.alignsWith(c) })
	}) >= len(l.cells)
}

func (l tableLine) alignsWith(c cell) bool {
	return slices.ContainsFunc(l.cells, func(other cell) bool {
		if startsLower(c.text) { // the words of justified prose often come near by chance
			return startTogether(other, c)
		}
		return areAligned(other.Box, c.Box, l.size) ||
			c.isFigure() && other.isFigure() && overlap(c.Box, other.Box) > 0.7*min32(c.Width(), other.Width())
	})
}

// startTogether reports whether two cells are set flush left, or centred, in one column.
func startTogether(a, b cell) bool { return abs(a.Left-b.Left) < 0.5 || abs(a.MidX()-b.MidX()) < 0.5 }

// areAligned reports whether two boxes share their left edge, right edge or middle.
func areAligned(a, b page.Box, em float32) bool {
	slack := 0.3 * em
	return abs(a.Left-b.Left) < slack || abs(a.Right-b.Right) < slack || abs(a.MidX()-b.MidX()) < slack
}

// isRuledOff reports whether a rule runs across a table between two lines.
func (r *reader) isRuledOff(table page.Box, above, below tableLine) bool {
	return r.rules.ruledShare(table, above.base, below.firstBase-0.5*below.size) > 0.8
}

// tableStart returns the first line of the header that stands over the first row.
func (r *reader) tableStart(lines []tableLine, firstRow int) int {
	box, start := boxOf(lines[firstRow:]), firstRow
	for ; start > 0 && firstRow-start < 3; start-- {
		l, below := lines[start-1], lines[start]
		isApart := below.Top-l.Bottom > 1.8*l.size || l.size > 1.15*below.size
		startsAtLeft := !below.interleaved && l.Left < min32(lines[firstRow].cells[0].Right, box.Left+0.2*box.Width())
		isWider := l.Right > box.Right+2*l.size
		if startsAtLeft && r.startsLabel(lines[:start], lines[firstRow]) {
			continue
		}
		if len(l.cells) == 0 || l.isLegend() || isApart || startsAtLeft || isWider ||
			r.isRuledOff(box, l, below) && !r.isUpperTitle(l, lines[firstRow], box) {
			break
		}
	}
	return start
}

// isUpperTitle reports whether a line above a rule is in the header all the same: it is set like the titles below, and
// stands where no caption would, or has the table's top rule above it, or none under the first column.
func (r *reader) isUpperTitle(l, row tableLine, box page.Box) bool {
	if l.has(page.Bold) != row.has(page.Bold) || abs(l.size-row.size) > 0.5 || l.Left < row.cells[0].Right {
		return false
	}
	isOffCentre := l.MidX() > box.MidX()+l.size && l.Right < box.Right-2*l.size
	return isOffCentre || r.rules.ruledShare(box, l.Top-1.2*l.size, l.Top) > 0.8 ||
		r.rules.ruledShare(row.cells[0].Box, l.base, row.Top) == 0
}

// isHeadline reports whether the first of a table's lines only names it, or its unit, above the rule of its header.
func (r *reader) isHeadline(lines []tableLine) bool {
	if len(lines) < 4 || len(lines[1].cells) == 0 || slices.ContainsFunc(lines[1].cells, cell.isAmount) {
		return false
	}
	l, row := lines[0], fullestOf(lines)
	return 3*len(l.cells) <= len(row.cells) && l.Left < row.cells[1].Left && lines[1].Left > row.cells[0].Right &&
		r.rules.ruledShare(boxOf(lines), l.base, lines[1].Top) > 0.95
}

// startsLabel reports whether the last of the lines above a table's first row is the start of that row's label, or
// the name of a group of rows that goes on from the page before.
func (r *reader) startsLabel(above []tableLine, row tableLine) bool {
	l := last(above)
	isInColumn := len(l.cells) == 1 && l.Right <= row.cells[1].Left && abs(l.size-row.size) <= 0.5
	if !isInColumn || l.isLegend() || l.has(page.Monospace) {
		return false
	}
	label := row.cells[0]
	isWrapped := label.follows(l.cells[0]) && startsLower(label.text) && label.Top-l.Bottom < 0.45*l.size
	lead := boxOf(above)
	return isWrapped || len(above) <= 3 && lead.Right < row.cells[1].Left && !row.has(page.Bold) && r.followsTable(lead)
}

// alignedTable reads lines as a table, or returns nil if they are none.
func (r *reader) alignedTable(lines []tableLine) *table {
	box := boxOf(lines)
	lines = slices.DeleteFunc(slices.Clone(lines), func(l tableLine) bool { return len(l.cells) == 0 })
	isTabular := r.looksTabular(lines, box)
	isCode := lines[0].has(page.Monospace) && !r.typewritten
	if !isTabular && (len(lines) > maxCellLines || isCode || !r.followsTable(box)) {
		return nil
	}
	header := r.headerLength(lines, box)
	columns := findColumns(lines, header)
	for i := range lines {
		lines[i].cells = placeCells(lines[i].cells, columns)
	}
	findAlignment(columns, lines)
	t := &table{}
	r.addHeader(t, lines[:header], columns)
	for _, row := range r.rowsOf(lines[header:]) {
		t.addRow(row)
	}
	if header == 1 { // it may be a row of data all the same
		t.header, t.isHeaderSure = 0, true
	}
	switch {
	case !t.tidy():
		return nil
	case !isTabular || t.fullRows() < 2: // but the last row of a table may stand alone on its page
		if t.fullRows() == 0 || !r.goesOn(t) || !r.holds(t) || t.columns < len(r.Before().columns)-1 {
			return nil
		}
	case t.filled() < 0.4:
		t.isDoubtful = true
	}
	return t
}
