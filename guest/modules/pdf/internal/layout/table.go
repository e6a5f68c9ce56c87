package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// table is what the three finders make, from tags, from rules or from alignment.
type table struct {
	page.Box
	// entries are sorted by row, and then by column.
	entries       []*entry
	rows, columns int
	// header counts the rows of the header.
	header int
	// isHeaderSure says that tags or rules set the first row apart.
	isHeaderSure bool
	// isDoubtful says that its finder sees rows and columns, but is not sure of its cells.
	isDoubtful bool
}

// entry is the content of a table's cell. It covers the rows from top to bottom.
type entry struct {
	cell
	top, bottom int
}

// addRow adds a row that holds the cells of some lines.
func (t *table) addRow(lines []tableLine) {
	start := len(t.entries)
	for _, l := range lines {
		for _, c := range l.cells {
			row := t.entries[start:]
			if at := slices.IndexFunc(row, func(e *entry) bool { return e.first == c.first }); at >= 0 {
				row[at].cell = row[at].joined(c)
			} else {
				t.entries = append(t.entries, &entry{c, t.rows, t.rows})
			}
		}
	}
	// A later line of a cell may run on under the next.
	row := t.entries[start:]
	slices.SortStableFunc(row, func(a, b *entry) int { return a.first - b.first })
	for i := 1; i < len(row); i++ {
		row[i-1].last = min(row[i-1].last, row[i].first-1)
	}
	t.rows++
}

// tidy drops the rows and columns that hold nothing of their own, and reports whether any entry is left.
func (t *table) tidy() bool {
	if len(t.entries) == 0 {
		return false
	}
	t.sort()
	t.joinSigns()
	t.spreadGroupLabels()
	t.Box, t.rows, t.columns = t.entries[0].Box, 0, 0
	for _, e := range t.entries {
		t.Box, t.rows, t.columns = t.Union(e.Box), max(t.rows, e.bottom+1), max(t.columns, e.last+1)
	}
	rows := t.renumber(t.rows, func(e *entry) (*int, *int) { return &e.top, &e.bottom })
	columns := t.renumber(t.columns, func(e *entry) (*int, *int) { return &e.first, &e.last })
	t.header, t.rows, t.columns = rows[min(t.header, t.rows)], last(rows), last(columns)
	t.sort()
	return true
}

func (t *table) sort() {
	slices.SortStableFunc(t.entries, func(a, b *entry) int {
		if a.top != b.top {
			return a.top - b.top
		}
		return a.first - b.first
	})
}

// renumber keeps as few rows, or columns, as give each entry one. It returns how many are kept before each.
func (t *table) renumber(size int, span func(*entry) (from, to *int)) []int {
	latestStart := make([]int, size) // from 1, among the entries that end at each
	for _, e := range t.entries {
		from, to := span(e)
		latestStart[*to] = max(latestStart[*to], *from+1)
	}
	before, lastKept := make([]int, size+1), 0
	for i, start := range latestStart {
		before[i+1] = before[i]
		if start > lastKept {
			before[i+1], lastKept = before[i]+1, i+1
		}
	}
	for _, e := range t.entries {
		from, to := span(e)
		*from, *to = before[*from], before[*to+1]-1
	}
	return before
}

// joinSigns gives each amount the signs that accounts set in cells of their own beside it.
func (t *table) joinSigns() {
	kept := t.entries[:1]
	for _, e := range t.entries[1:] {
		before := last(kept)
		isOpened := isCurrency(before.text) && e.isValue()
		isClosed := before.isValue() && (e.text == ")" || e.text == "%" || e.text == ")%")
		if before.top == e.top && before.last+1 == e.first && (isOpened || isClosed) {
			before.cell = before.joined(e.cell)
		} else {
			kept = append(kept, e)
		}
	}
	t.entries = kept
}

// spreadGroupLabels starts in the first column each bold label that has a row to itself, wherever it is set.
func (t *table) spreadGroupLabels() {
	for i := 1; i+1 < len(t.entries); i++ {
		before, e, next := t.entries[i-1], t.entries[i], t.entries[i+1]
		isAlone := before.bottom < e.top && e.bottom < next.top && e.top >= t.header
		standsOut := e.isBold() && (!before.isBold() || !next.isBold())
		if isAlone && standsOut && !e.isFigure() && next.first == 0 && e.first > 0 {
			e.first, e.last = 0, max(e.last, 1)
		}
	}
}

// byRow returns the entries that start in each row.
func (t *table) byRow() [][]*entry {
	rows := make([][]*entry, t.rows)
	for _, e := range t.entries {
		rows[e.top] = append(rows[e.top], e)
	}
	return rows
}

// filled is the share of the cells in which an entry starts.
func (t *table) filled() float32 { return float32(len(t.entries)) / float32(t.rows*t.columns) }

// fullRows counts the rows that relate one cell to another.
func (t *table) fullRows() int {
	return count(t.byRow(), func(row []*entry) bool { return len(row) >= 2 })
}

// isFrame reports whether one cell holds nearly all of the text, as in a page with a border.
func (t *table) isFrame() bool {
	lines, longest := 0, 0
	for _, e := range t.entries {
		n := len(e.lines())
		lines, longest = lines+n, max(longest, n)
	}
	return longest > 15 && 2*longest > lines
}

// columnBoxes returns, for each column, what the entries cover that lie in it alone. A column with none has no width.
func (t *table) columnBoxes(fromRow int) []page.Box {
	boxes := make([]page.Box, t.columns)
	for _, e := range t.entries {
		switch box := &boxes[e.first]; {
		case e.first != e.last || e.top < fromRow:
		case *box == page.Box{}:
			*box = e.Box
		default:
			*box = box.Union(e.Box)
		}
	}
	return boxes
}

// asPhrase returns what stands for a table among the phrases of a page.
func (r *reader) asPhrase(t *table, box page.Box, order int) *phrase {
	return &phrase{Box: box, base: box.Top + r.em, size: r.em, order: order, table: t}
}
