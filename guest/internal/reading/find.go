package reading

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
)

const (
	// A line is shown only if it has weakShare of the best score.
	weakShare = 0.3
	// A line with rivalShare of a definition's score may be the definition instead.
	rivalShare = 0.8
	// passageBytes is the usual length of a passage, and leadBytes how far before its line it may start.
	passageBytes = 700
	leadBytes    = 300
	// minPassageChars is the least room that is worth another passage, and maxPassages bounds the work.
	minPassageChars = 200
	maxPassages     = 100
)

// find gives the best passages in wanted, each under a line with its headings and its offset.
func (r *reader) find(wanted span) {
	q := parseQuery(r.Find)
	hits, searched := r.hits(&q, wanted)
	weights := weights(hits, len(q.terms), wanted.end-wanted.start)
	r.rank(&q, hits, weights)
	best := 0.0
	for i := range hits {
		best = max(best, hits[i].score)
	}
	hits = slices.DeleteFunc(hits, func(h hit) bool { return h.score < weakShare*best })

	var body strings.Builder
	var shown []span
	hasRoom := func() bool { return len(shown) < maxPassages && min(r.room.chars, r.room.bytes) >= minPassageChars }
	for len(hits) > 0 && (len(shown) == 0 || hasRoom()) {
		h := slices.MaxFunc(hits, func(a, b hit) int { return cmp.Compare(a.score, b.score) })
		// A definition that stands far above the rest is the answer, and the rest gets what it leaves.
		isAlone := !slices.ContainsFunc(hits, func(other hit) bool {
			return other.first != h.first && (!h.defines || other.score > rivalShare*h.score)
		})
		h.defines = h.defines && h.score > rivalShare*best
		passage, text := r.show(h, r.passage(h, wanted, shown), isAlone)
		if text == "" {
			break
		}
		body.WriteString(text)
		shown = append(shown, passage)
		hits = slices.DeleteFunc(hits, func(other hit) bool {
			return other.first == h.first || passage.holds(other.first)
		})
	}
	r.part.Body = strings.TrimRight(body.String(), "\n")
	r.part.Offset = r.chars.before(wanted.start)
	r.part.Truncated = r.part.Truncated || len(hits) > 0 || searched < wanted.end
	r.noteFound(&q, weights, len(hits))
	if searched < wanted.end {
		r.note("Too many lines match, so the search stopped at offset %d.", r.chars.before(searched))
	}
}

func (r *reader) noteFound(q *query, weights []float64, notShown int) {
	total := strconv.Itoa(r.part.TotalChars)
	if len(r.part.Matches) == 0 && notShown == 0 {
		where := "the text's " + total + " characters"
		if r.Section != "" || r.part.Offset > 0 {
			where = "that part of the text"
		}
		r.note("Nothing in %s matches. Try other words, in the text's own language.", where)
		return
	}
	r.note("These are the best passages of %s characters. To read on, call %s, a passage's offset%s, without find.",
		total, r.Call, r.sameArguments())
	if notShown > 0 {
		r.note("Matching lines not shown: %d.", notShown)
	}
	var absent []string
	for i, t := range q.terms {
		isName := t.text == strings.ToLower(q.name) && isIdentifier(q.name)
		if weights[i] == 0 && (t.word || isName && !r.hasID(q.name)) {
			absent = append(absent, t.text)
		}
	}
	if len(absent) > 0 {
		r.note("Not found: %s.", prose.Line(strings.Join(absent, ", "), 100))
	}
}

func (r *reader) hasID(name string) bool {
	return slices.ContainsFunc(r.Anchors, func(a Anchor) bool { return endsWithName(a.ID, name) })
}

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
	passage := span{r.paragraphStart(h), r.paragraphEnd(h)}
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

func (r *reader) paragraphStart(h hit) int {
	earliest := max(0, h.start-leadBytes)
	if gap := strings.LastIndex(r.Text[earliest:h.start], "\n\n"); gap >= 0 && !h.defines {
		return earliest + gap + len("\n\n")
	}
	return h.start
}

// paragraphEnd is the last break of a paragraph, or else of a line, within a passage's usual length.
func (r *reader) paragraphEnd(h hit) int {
	latest := max(h.end, h.start+passageBytes)
	if latest >= len(r.Text) {
		return len(r.Text)
	}
	const leastAfterTitle = 100
	from := min(latest, max(h.end, h.start+leastAfterTitle))
	for _, gap := range [...]string{"\n\n", "\n"} {
		if at := strings.LastIndex(r.Text[from:latest], gap); at >= 0 {
			return from + at
		}
	}
	return runeStart(r.Text, latest)
}

// show writes as much of a passage as its share of the room holds, and returns that much of it.
func (r *reader) show(h hit, passage span, isAlone bool) (span, string) {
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
	isCut := length < len(text)
	if gap := strings.LastIndexByte(text[:length], '\n'); isCut && passage.start+gap >= h.end && gap > length/2 {
		length = gap
	}
	passage.end = passage.start + length
	text = top + strings.TrimRight(text[:length], "\n")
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
		if len(labels) == 0 || l.headings[i].level > 1 { // every passage stands under the title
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

// tableHeader is the first two lines of the table that has a later row at at.
func (r *reader) tableHeader(at int) string {
	tables := r.structure().tables
	table := sort.SearchInts(tables, at+1) - 1
	if table < 0 || !strings.HasPrefix(r.Text[at:], "|") {
		return ""
	}
	lines := strings.SplitAfterN(r.Text[tables[table]:at], "\n", 3)
	if len(lines) < 3 || len(lines[0])+len(lines[1]) > passageBytes {
		return ""
	}
	return lines[0] + lines[1]
}
