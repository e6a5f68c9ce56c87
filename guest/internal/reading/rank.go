package reading

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// What a term counts for when it is not in the line itself.
const (
	inHeadingShare = 0.6
	nearbyShare    = 0.45
	nearbyBytes    = 400
	nearbyHits     = 3
)

// What a line gains, in multiples of the score of one that holds every term.
const (
	forExactID  = 3
	forIDEnding = 2
	// forDefining goes to a line that starts with the name, and forTitle to a heading or a term that holds the words.
	forDefining = 1
	forTitle    = 0.4
	forSameCase = 0.3
	// minorLineShare is what is left of a gain where the line is a link, code, or a row that may only sum up.
	minorLineShare = 0.4
)

// weights says how rare each term is in the text. One that never occurs weighs nothing.
func weights(hits []hit, terms, textBytes int) []float64 {
	const lineBytes = 100
	lines := float64(max(textBytes/lineBytes, len(hits)) + 1)
	weights := make([]float64, terms)
	for t := range weights {
		occurs := 0
		for i := range hits {
			occurs += int(hits[i].quality[t])
		}
		if occurs > 0 {
			weights[t] = math.Log(1 + lines/max(1, float64(occurs)/exact))
		}
	}
	return weights
}

// rank scores each hit by the rare terms in and around it, and by signs that it defines the query's name.
func (r *reader) rank(q *query, hits []hit, weights []float64) {
	whole := 0.0
	for _, weight := range weights {
		whole += weight
	}
	l := r.structure()
	for i := range hits {
		h := &hits[i]
		above := r.titlesAbove(h.start)
		var shares [maxTerms]float64
		credit := func(from *hit, share float64) {
			for t := range weights {
				shares[t] = max(shares[t], share*float64(from.quality[t])/exact)
			}
		}
		credit(h, 1)
		for _, at := range above {
			if j, found := hitAt(hits, at); found {
				credit(&hits[j], inHeadingShare)
			}
		}
		until := min(h.end+nearbyBytes, l.nextHeading(h.start, len(r.Text)))
		for j := i + 1; j < min(len(hits), i+1+nearbyHits) && hits[j].first < until; j++ {
			credit(&hits[j], nearbyShare)
		}
		for t, weight := range weights {
			h.score += weight * shares[t]
		}
		// Repeats count a little, and so does being short.
		h.score *= 1 + 0.15*float64(h.count)/float64(h.count+2+(h.end-h.start)/100)
		isTitle := slices.Contains(above[:], h.start)
		if isTitle {
			h.score *= 1 + forTitle
		}
		if r.Markdown && isOnlyALink(r.Text[h.start:h.end]) {
			h.score *= minorLineShare
		}
		gain := r.definingGain(q, h, isTitle)
		h.score += gain * whole
		h.defines = gain >= forDefining
	}
	r.rankIDs(q, hits, whole)
}

// titlesAbove gives the starts of the nearest heading and of the term whose definition holds at, each or -1.
func (r *reader) titlesAbove(at int) [2]int {
	l := r.structure()
	above := [2]int{-1, -1}
	if i := l.headingAt(at); i >= 0 {
		above[0] = l.headings[i].start
	}
	if term, found := l.termAt(at); found {
		above[1] = term.At
	}
	return above
}

func hitAt(hits []hit, at int) (int, bool) {
	i := sort.Search(len(hits), func(i int) bool { return hits[i].end > at })
	return i, i < len(hits) && hits[i].holds(at)
}

// rankIDs favours the elements whose id is the name. Such an id often has the parts of it that the line leaves out.
func (r *reader) rankIDs(q *query, hits []hit, whole float64) {
	for _, anchor := range r.Anchors {
		if !endsWithName(anchor.ID, q.name) {
			continue
		}
		i, found := hitAt(hits, anchor.At)
		if !found {
			continue
		}
		gain := float64(forIDEnding)
		if anchor.ID == q.name {
			gain = forExactID
		}
		hits[i].score += gain * whole
		hits[i].defines = true
	}
}

// definingGain recognises a line such as "class Path(*parts)", "## readFile" or "int open(char *path)".
func (r *reader) definingGain(q *query, h *hit, isTitle bool) float64 {
	const longestLead, mostLeadWords = 80, 3
	if h.name.end == 0 || h.name.start-h.start > longestLead || h.start > 0 && r.Text[h.start-1] != '\n' {
		return 0
	}
	lead, rest := r.Text[h.start:h.name.start], strings.TrimLeft(r.Text[h.name.end:h.end], "`*\\")
	isLink := strings.Contains(lead, "[") && addressEnd(rest, 0) > 0
	if isLink {
		rest = rest[addressEnd(rest, 0):]
	}
	words := strings.Fields(strings.TrimLeft(lead, "#>-+*|`[ .0123456789"))
	if len(words) > mostLeadWords || strings.HasSuffix(lead, "_") ||
		strings.ContainsAny(lead, "(=,") || !endsName(rest) {
		return 0
	}
	gain := float64(forDefining)
	if r.Text[h.name.start:h.name.end] == lastPart(q.name) {
		gain += forSameCase
	}
	if isTitle {
		return gain + forTitle
	}
	_, isCode := r.structure().fenceAt(h.start)
	isSentence := strings.HasSuffix(rest, ".") || strings.HasSuffix(rest, ":")
	isLink = isLink || strings.Contains(lead, "[") && strings.Contains(rest, "](")
	if isLink || isCode || isSentence || strings.HasPrefix(lead, "|") {
		gain *= minorLineShare
	}
	return gain
}

// endsName reports whether what follows a name is nothing, its parameters, its type, its value or its description.
func endsName(rest string) bool {
	after := strings.TrimLeft(rest, " \r")
	next, _ := utf8.DecodeRuneInString(after)
	return after == "" || strings.ContainsRune("([<:=|", next) || after != rest && strings.ContainsRune("-–—→", next)
}

// isOnlyALink recognises an entry of a table of contents, which repeats a heading and says nothing more.
func isOnlyALink(line string) bool {
	line = strings.TrimLeft(line, " -*")
	return strings.HasPrefix(line, "[") && strings.HasSuffix(line, ")") && strings.Count(line, "](") == 1
}
