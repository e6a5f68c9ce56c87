package reading

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

const (
	// The best passage has about firstBytes and a later one laterBytes. Each starts at most leadBytes before its hit.
	firstBytes = 700
	laterBytes = 350
	leadBytes  = 250
)

// passage is what would best be shown of a hit: a whole definition, or its paragraph and a little more.
func (r *reader) passage(h hit, within span, shown []span) span {
	l := r.structure()
	within.end = min(within.end, l.nextHeading(h.start, len(r.Text)))
	if i := l.headingAt(h.start); i >= 0 {
		within.start = max(within.start, l.headings[i].start)
	}
	for _, other := range shown {
		if other.start > h.first {
			within.end = min(within.end, other.start)
		} else {
			within.start = max(within.start, min(other.end, h.first))
		}
	}
	size := firstBytes
	if len(shown) > 0 {
		size = laterBytes
	}
	passage := span{r.paragraphStart(h), r.paragraphEnd(h, size)}
	term, inTerm := l.termAt(h.start)
	if inTerm && h.start-term.At <= leadBytes {
		passage.start = term.At
	}
	switch {
	case inTerm && h.defines && term.At == h.start:
		passage.end = max(term.End, h.end)
	case inTerm:
		passage.end = max(min(passage.end, term.End), h.end)
	case h.defines:
		passage.end = within.end
	}
	return span{max(passage.start, within.start), min(passage.end, within.end)}
}

// paragraphStart is the start of a hit's paragraph or line, if that is near. A row stands alone.
func (r *reader) paragraphStart(h hit) int {
	if h.defines || r.tableAt(h.start) >= 0 {
		return h.start
	}
	earliest := max(0, h.start-leadBytes)
	for _, gap := range [...]string{"\n\n", "\n"} {
		if at := strings.LastIndex(r.Text[earliest:h.start], gap); at >= 0 {
			return earliest + at + len(gap)
		}
	}
	if earliest == 0 {
		return 0
	}
	return h.start
}

// paragraphEnd is the last break of a paragraph, or else of a line or a sentence, within about size bytes of a
// hit's start. A title brings at least the start of what it stands over, and a row is never cut.
func (r *reader) paragraphEnd(h hit, size int) int {
	const leastAfterTitle = 100
	latest := max(h.end, r.skipText(h.start, size))
	if latest >= len(r.Text) {
		return len(r.Text)
	}
	from := min(latest, max(h.end, h.start+leastAfterTitle))
	line := r.Text[from:min(latest+len("\n\n"), len(r.Text))]
	if at := strings.LastIndex(line, "\n\n"); at >= 0 {
		return from + at
	}
	isRow := r.tableAt(latest) >= 0
	for at := latest; at >= from; at-- {
		if r.Text[at] == '\n' || !isRow && startsSentence(r.Text, at) {
			return at
		}
	}
	if isRow {
		return lineEnd(r.Text, latest)
	}
	return runeStart(r.Text, latest)
}

// skipText is the place after size bytes from at, where the addresses of links do not count.
func (r *reader) skipText(at, size int) int {
	for ; size > 0 && at < len(r.Text); at, size = at+1, size-1 {
		if r.Text[at] == ']' && r.Markdown {
			at = max(at, addressEnd(r.Text, at)-1)
		}
	}
	return at
}

// show writes as much of a passage as its share of the room holds, and returns that much of it. If the passage is
// read for its words, the addresses of many links give way to them.
func (r *reader) show(h hit, passage span, isAlone, isProse bool) (span, string) {
	share := r.room
	if !isAlone && share.chars > FindChars/2 && share.bytes > FindChars/2 {
		share = room{share.chars * 2 / 3, share.bytes * 2 / 3}
	}
	const closing = "\n```\n…\n\n"
	heading, top := r.passageTop(passage.start)
	if !share.take(top+closing) || share.fit(r.Text[passage.start:passage.end]) <= h.first-passage.start {
		// The room is so small that only the match itself fits.
		if len(r.part.Matches) > 0 {
			return passage, ""
		}
		passage.start, top, share = h.first, "", r.room
		share.take(closing)
	}
	text := r.Text[passage.start:passage.end]
	length := share.fit(text)
	plain := ""
	if isProse && r.Markdown && !slices.Contains(h.quality[:], inAddress) {
		const fewAddressBytes = 200
		_, inCode := r.structure().fenceAt(passage.start)
		words := WithoutAddresses(text)
		if !inCode && len(text)-len(words) > fewAddressBytes && share.fit(words) == len(words) {
			length, plain = len(text), words
		}
	}
	isCut := length < len(text)
	if gap := strings.LastIndexByte(text[:length], '\n'); isCut && passage.start+gap >= h.end && gap > length/2 {
		length = gap
	}
	passage.end = passage.start + length
	text = top + strings.TrimRight(cmp.Or(plain, text[:length]), "\n")
	if fence, inCode := r.structure().fenceAt(passage.end); inCode && fence.start < passage.end {
		text += "\n```"
	}
	if isCut {
		text += "\n…"
		r.part.Truncated = true
	}
	text += "\n\n"
	text = text[:r.room.fit(text)]
	r.room.take(text)
	r.part.Matches = append(r.part.Matches, Match{Heading: heading, Offset: r.chars.before(passage.start)})
	return passage, text
}

// passageTop gives the nearest heading, and what is written above a passage: its offset, its headings and
// term, and the start of the table or the code that it begins in.
func (r *reader) passageTop(at int) (nearest, top string) {
	const mostLabels = 3
	l := r.structure()
	var labels []string
	for i := l.headingAt(at); i >= 0 && len(labels) < mostLabels; i = l.headings[i].parent {
		isPageTitle := l.headings[i].level == 1 && l.headings[i].start < r.end() // every passage stands under it
		if len(labels) == 0 || !isPageTitle {
			labels = append(labels, r.label(l.headings[i].start))
		}
	}
	if len(labels) > 0 {
		nearest = labels[0]
	}
	slices.Reverse(labels)
	if term, found := l.termAt(at); found && term.At < at {
		labels = append(labels, r.label(term.At))
	}
	place := "offset " + strconv.Itoa(r.chars.before(at))
	if page, _ := r.pageAt(at); page > 0 {
		place += ", page " + strconv.Itoa(page)
	}
	top = strings.TrimSpace("["+place+"] "+strings.Join(labels, " > ")) + "\n"
	if fence, inCode := l.fenceAt(at); inCode && fence.start < at {
		return nearest, top + "```\n"
	}
	return nearest, top + r.tableHeader(at)
}

// tableAt is the start of the table that has a row at at, or -1.
func (r *reader) tableAt(at int) int {
	tables := r.structure().tables
	i := sort.Search(len(tables), func(i int) bool { return tables[i].end > at })
	if i == len(tables) || !tables[i].holds(at) {
		return -1
	}
	return tables[i].start
}

// tableHeader is the header of the table that has a later row at at. It goes on in the next row where it is blank,
// as when a page has marked none, and where a title spans several columns.
func (r *reader) tableHeader(at int) string {
	const longest, mostRows = 1500, 4
	start := r.tableAt(at)
	if start < 0 {
		return ""
	}
	lines := strings.SplitAfterN(r.Text[start:at], "\n", mostRows+2)
	lines = lines[:len(lines)-1] // the last is cut
	if len(lines) < 2 {
		return ""
	}
	header, last := lines[0]+lines[1], lines[0]
	for _, next := range lines[2:] {
		if strings.Trim(last, "| \n") != "" && !hasSpan(last) {
			break
		}
		header, last = header+next, next
	}
	if len(header) > longest {
		header = WithoutAddresses(header)
	}
	if len(header) > longest {
		return "(The table's header is at offset " + strconv.Itoa(r.chars.before(start)) + ".)\n"
	}
	return header
}

// hasSpan says whether a row has the same text in two neighbouring cells.
func hasSpan(row string) bool {
	previous := ""
	for cell := range strings.SplitSeq(row, "|") {
		cell = strings.TrimSpace(cell)
		if cell != "" && cell == previous {
			return true
		}
		previous = cell
	}
	return false
}
