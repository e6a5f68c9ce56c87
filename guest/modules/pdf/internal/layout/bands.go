package layout

import "slices"

// tableOfBands makes rows of the bands of a grid, which are the lines between two of its rules. A band is one row,
// unless the table does not rule each row.
func (r *reader) tableOfBands(bands [][]tableLine, allLines int) *table {
	hasRows, inLooseBands := make([]bool, len(bands)), 0
	for i, band := range bands {
		band = slices.DeleteFunc(band, func(l tableLine) bool { return len(l.cells) == 0 })
		bands[i] = r.stackCells(band)
		hasRows[i] = holdsRecords(bands[i], 2*len(band) > allLines)
		if hasRows[i] {
			inLooseBands += len(band)
		}
	}
	t, ends := &table{isHeaderSure: true}, make([]int, len(bands))
	var finder *rowFinder
	if inLooseBands > 0 {
		finder = r.newRowFinder(slices.Concat(bands[slices.Index(hasRows, true):]...))
		finder.ruled = false
	}
	isBody := false
	for i, band := range bands {
		isBody = isBody || hasRows[i]
		rows := [][]tableLine{band}
		if hasRows[i] || isBody && 3*inLooseBands > allLines {
			rows = finder.rows(band)
		}
		for _, row := range rows {
			t.addRow(row)
		}
		ends[i] = t.rows
	}
	for _, e := range t.entries {
		if band, isLastRow := slices.BinarySearch(ends, e.top+1); e.bandsBelow > 0 && isLastRow {
			e.bottom = ends[min(band+e.bandsBelow, len(ends)-1)] - 1
		}
	}
	return t
}

// holdsRecords reports whether a band has several rows. isMost says that it holds most of its table.
func holdsRecords(band []tableLine, isMost bool) bool {
	isRecord := func(l tableLine) bool {
		label := l.cells[0]
		return len(l.cells) >= 2 && label.first == 0 && (!startsLower(label.text) || isEnumerator(label.words[0].text))
	}
	withValues := count(band, func(l tableLine) bool {
		return (isRecord(l) || !l.cells[0].isFigure()) && slices.ContainsFunc(l.cells[1:], cell.isValue)
	})
	ofValues := count(band, func(l tableLine) bool { return count(l.cells, cell.isValue) >= 2 })
	return withValues >= 2 || ofValues >= 3 || count(band, isRecord) >= 3 && isMost
}

// joinRowSpans moves the text of each cell that spans rows into its first row.
func (g *grid) joinRowSpans(bands [][]tableLine) {
	for column := range len(g.xs) - 1 {
		for top := 0; top < len(bands); {
			end := top + 1
			for end < len(bands) && !g.hasTop(end, column) {
				end++
			}
			if end > top+1 && !hasEntryInEachRow(bands[top:end], column) {
				moveUp(bands[top:end], column)
			}
			top = end
		}
	}
}

func cellsIn(lines []tableLine, column int) (cells []cell) {
	for _, l := range lines {
		for _, c := range l.cells {
			if c.first == column {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

// hasEntryInEachRow reports whether a column has its own entry in several rows, though no rules part them.
func hasEntryInEachRow(bands [][]tableLine, column int) bool {
	entries, figures := 0, 0
	for _, band := range bands {
		if cells := cellsIn(band, column); len(cells) > 0 && !startsLower(cells[0].text) {
			entries++
			figures += count(cells, cell.isFigure)
		}
	}
	return figures >= 2 || entries >= 3 && 3*entries > 2*len(bands)
}

func moveUp(bands [][]tableLine, column int) {
	for i := range bands {
		for j, l := range bands[i] {
			for k := range l.cells {
				if l.cells[k].first == column {
					l.cells[k].bandsBelow = len(bands) - 1
				}
			}
			if moved := cellsIn([]tableLine{l}, column); len(moved) > 0 && i > 0 {
				bands[i][j].cells = slices.DeleteFunc(l.cells, func(c cell) bool { return c.first == column })
				l.cells = moved
				bands[0] = append(bands[0], l)
			}
		}
	}
}
