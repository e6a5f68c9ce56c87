package layout

import (
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// maxHeaderRows is the most levels that a header has.
const maxHeaderRows = 4

// OpenTable is a table at the end of a page, which may go on at the top of the next.
type OpenTable struct {
	// columns are measured from the page's left edge.
	columns []page.Box
	// titles holds the rows of its header.
	titles [][]string
	// isGuess keeps a header that may be a row of data from the next page.
	isGuess bool
}

// findHeader decides how many rows the header has, unless the table's finder has.
func (r *reader) findHeader(t *table) {
	rows := t.byRow()
	if t.header == 0 && len(rows) > 1 && t.isTitleRow(rows, 0) &&
		(t.standsOut(rows, 0) || !r.goesOn(t) || r.repeatsHeader(rows[0])) {
		t.header = 1
	}
	for t.header > 0 && t.header < min(maxHeaderRows, t.rows-1) && t.isTitleRow(rows, t.header) &&
		leadsTo(rows[t.header-1], rows[t.header]) {
		t.header++
	}
}

// isHeaderGuessed reports whether only its place makes the first row a header.
func (t *table) isHeaderGuessed() bool {
	return t.header == 1 && !t.isHeaderSure && !t.standsOut(t.byRow(), 0)
}

// repeatsHeader reports whether a row is the header of the table on the page before.
func (r *reader) repeatsHeader(row []*entry) bool {
	titles := slices.Concat(r.Before().titles...)
	return all(row, func(e *entry) bool { return slices.Contains(titles, r.entryText(e)) })
}

// leadsTo reports whether a row of titles needs the next: one of them reaches down, or stands over several.
func leadsTo(row, next []*entry) bool {
	return slices.ContainsFunc(row, func(e *entry) bool {
		isUnder := func(under *entry) bool { return e.first <= under.first && under.last <= e.last }
		return e.bottom > e.top && len(next) > 1 || count(next, isUnder) > 1
	})
}

// isTitleRow reports whether a row can be a header's. A row of data must never stand as one.
func (t *table) isTitleRow(rows [][]*entry, at int) bool {
	row := rows[at]
	values := count(row, func(e *entry) bool { return e.first > 0 && e.isValue() && isNumber(e.text) })
	if t.standsOut(rows, at) {
		// A row of totals is bold too, but has a label, and figures like those below.
		return 2*values < len(row) || row[0].first > 0 || !slices.ContainsFunc(row, (*entry).isAmount)
	}
	isLabelled := all(rows, func(row []*entry) bool { return row[0].isBold() && !last(row).isBold() }) ||
		row[0].first == 0 && strings.ContainsRune(":：", lastRune(row[0].text))
	isText := slices.ContainsFunc(row, func(e *entry) bool {
		const mostWords = 12
		return len(e.words) > mostWords || len(e.words) > 3 && lastRune(e.text) == '.' ||
			e.words[0].style&page.Monospace != 0 && last(row).words[0].style&page.Monospace == 0
	})
	return !isText && (values == 0 || row[0].first > 0 && at == 0 && rows[1][0].first == 0) && !isLabelled &&
		(len(row) > 1 || row[0].last > 0 && !namesGroup(rows, at))
}

// namesGroup reports whether a row of one entry stands over data, and not over titles.
func namesGroup(rows [][]*entry, at int) bool {
	return rows[at][0].first == 0 && (at+1 == len(rows) || slices.ContainsFunc(rows[at+1], (*entry).isAmount))
}

// standsOut reports whether a row is bold where the body is not, or has words where the body has figures.
func (t *table) standsOut(rows [][]*entry, at int) bool {
	row, body := rows[at], slices.Concat(rows[at+1:]...)
	if len(row) == 1 && namesGroup(rows, at) {
		return false
	}
	if all(row, (*entry).isBold) && 2*count(body, (*entry).isBold) < len(body) {
		return true
	}
	return !slices.ContainsFunc(row, (*entry).isAmount) && slices.ContainsFunc(row, func(title *entry) bool {
		under := count(body, func(e *entry) bool { return e.first == title.first })
		values := count(body, func(e *entry) bool { return e.first == title.first && e.isValue() })
		return !title.isValue() && values > 0 && 4*values >= 3*under
	})
}

func (e *entry) isAmount() bool { return e.first > 0 && e.cell.isAmount() }

// goesOn reports whether a table starts the page, in the columns of the one that ended the page before.
func (r *reader) goesOn(t *table) bool {
	above := page.Box{Left: t.Left, Top: r.box.Top, Right: t.Right, Bottom: t.Top}
	linesAbove := 0
	if slices.ContainsFunc(t.byRow()[0], (*entry).isAmount) {
		linesAbove = 2 // such as "Table 3, continued"
	}
	if r.Before == nil || len(linesOf(phrasesIn(above, r.body))) > linesAbove {
		return false
	}
	return r.columnsBefore(t) != nil
}

// followsTable reports whether a box starts the page, and a table ended the page before.
func (r *reader) followsTable(box page.Box) bool {
	isAbove := func(p *phrase) bool { return p.Bottom < box.Top }
	return r.Before != nil && !slices.ContainsFunc(r.body, isAbove) && r.Before() != nil
}

// columnsBefore returns, for each of a table's columns, its place in the table that ended the page before, or nil.
func (r *reader) columnsBefore(t *table) (places []int) {
	open := r.Before()
	if open == nil || t.columns > len(open.columns) || 2*t.columns <= len(open.columns) {
		return nil
	}
	for _, box := range r.fromLeftEdge(t.columnBoxes(0)) {
		best := 0
		for i, other := range open.columns {
			if overlap(other, box) > overlap(open.columns[best], box) {
				best = i
			}
		}
		if overlap(open.columns[best], box) < -r.em || len(places) > 0 && best <= last(places) {
			return nil
		}
		places = append(places, best)
	}
	return places
}

func (r *reader) fromLeftEdge(boxes []page.Box) []page.Box {
	for i := range boxes {
		boxes[i].Left, boxes[i].Right = boxes[i].Left-r.box.Left, boxes[i].Right-r.box.Left
	}
	return boxes
}

// titlesOf returns the rows of the header, at least one. A title stands over each column that it spans, in the first
// row that is free there.
func (r *reader) titlesOf(t *table, fromRow int) [][]string {
	titles, used := [][]string{make([]string, t.columns)}, make([]int, t.columns)
	for _, e := range t.entries {
		if e.top < fromRow || e.top >= t.header {
			continue
		}
		text, row := r.entryText(e), slices.Max(used[e.first:e.last+1])
		if row == len(titles) {
			titles = append(titles, make([]string, t.columns))
		}
		for column := e.first; column <= e.last; column++ {
			titles[row][column], used[column], text = text, row+1, repeated(text)
		}
	}
	return titles
}
