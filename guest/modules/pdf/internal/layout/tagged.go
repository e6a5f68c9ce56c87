package layout

import (
	"math"
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// maxTaggedColumns bounds the columns that spans can claim.
const maxTaggedColumns = 256

// takeTaggedTables replaces the phrases of each table that the file's tags describe by one that stands for the table.
// Tags can be wrong, or only place things on the page, so those that the page does not bear out are passed over.
func (r *reader) takeTaggedTables(phrases []*phrase) []*phrase {
	if len(r.tags) == 0 {
		return phrases
	}
	contents, tables := make([][]*phrase, len(r.tags)+1), map[int][]int{}
	for _, p := range phrases {
		contents[p.words[0].tag] = append(contents[p.words[0].tag], p)
	}
	var numbers []int
	for i, tag := range r.tags {
		if tables[tag.Table] == nil {
			numbers = append(numbers, tag.Table)
		}
		tables[tag.Table] = append(tables[tag.Table], i)
	}
	for _, number := range numbers {
		// Some files have no tag for an empty cell. So the full rows are placed first, and show where the columns are.
		t, fullRows := r.taggedTable(tables[number], contents[1:], nil)
		if fullRows.rows < t.rows {
			t, _ = r.taggedTable(tables[number], contents[1:], fullRows.columnBoxes(0))
		}
		if !t.tidy() || t.columns < 2 || t.rows < 2 && !r.goesOn(t) || t.isFrame() || t.isList() {
			continue
		}
		isOwn := func(p *phrase) bool {
			return p.table == nil && p.words[0].tag > 0 && r.tags[p.words[0].tag-1].Table == number
		}
		outside := slices.DeleteFunc(slices.Clone(phrases), isOwn)
		r.findHeader(t)
		if len(phrasesIn(t.Box, outside)) == 0 && r.holds(t) {
			whole := r.asPhrase(t, t.Box, phrases[slices.IndexFunc(phrases, isOwn)].order)
			phrases = slices.Concat(outside, []*phrase{whole})
		}
	}
	return phrases
}

// taggedTable places cells as a browser does: each in the next column that no span from above has taken, or in a later
// one if columns shows it there. It also returns the rows that reach the last column, as a table of their own.
func (r *reader) taggedTable(cells []int, contents [][]*phrase, columns []page.Box) (t, fullRows *table) {
	t = &table{}
	var takenUntil [maxTaggedColumns]int
	var widths []int
	inHeader := true
	for ; len(cells) > 0; t.rows++ {
		n, column, left := 0, 0, 0
		for ; n < len(cells) && r.tags[cells[n]].Row == r.tags[cells[0]].Row; n++ {
			left += max(r.tags[cells[n]].Columns, 1)
		}
		for _, index := range cells[:n] {
			tag := r.tags[index]
			span, bottom := max(tag.Columns, 1), t.rows+max(tag.Rows, 1)
			for column < maxTaggedColumns && takenUntil[column] > t.rows {
				column++
			}
			if words := slices.Concat(wordsOf(linesOf(contents[index]))...); len(words) > 0 {
				c := newCell(words)
				column = nearestColumn(c.Box, columns, column, len(columns)-left, span)
				c.first, c.last = column, column+span-1
				t.entries = append(t.entries, &entry{c, t.rows, bottom - 1})
				inHeader = inHeader && (tag.IsHeader || column == 0) // the corner is often a plain cell
				if inHeader && column > 0 {
					t.header = t.rows + 1
				}
			}
			if column+span > maxTaggedColumns {
				return &table{}, &table{}
			}
			for range span {
				takenUntil[column], column, left = bottom, column+1, left-1
			}
		}
		if !inHeader {
			t.header = min(t.header, t.rows)
		}
		widths = append(widths, count(takenUntil[:], func(until int) bool { return until > t.rows }))
		cells, t.columns = cells[n:], max(t.columns, column, last(widths))
	}
	if t.header == t.rows {
		t.header = 0
	}
	t.isHeaderSure = t.header > 0
	fullRows = &table{rows: count(widths, func(width int) bool { return width == t.columns }), columns: t.columns}
	isInShortRow := func(e *entry) bool { return widths[e.top] < t.columns }
	fullRows.entries = slices.DeleteFunc(slices.Clone(t.entries), isInShortRow)
	return t, fullRows
}

// nearestColumn returns the column, from first to last, at which a cell of some span is best aligned.
func nearestColumn(box page.Box, columns []page.Box, first, last, span int) int {
	best, least := first, float32(math.MaxFloat32)
	for i := first; i <= last; i++ {
		room := columns[i].Union(columns[i+span-1])
		if (columns[i] == page.Box{} || columns[i+span-1] == page.Box{}) {
			continue
		}
		off := min(abs(room.Left-box.Left), abs(room.MidX()-box.MidX()), abs(room.Right-box.Right))
		if off < least {
			best, least = i, off
		}
	}
	return best
}

// isList reports whether a table only sets a list's bullets before their items.
func (t *table) isList() bool {
	return t.columns == 2 && all(t.entries, func(e *entry) bool { return e.first > 0 || isBullet(e.text) })
}
