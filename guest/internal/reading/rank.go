package reading

import (
	"math"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/prose"
)

// What a term counts for when it is not in the hit itself: in a title above it, or right beside it. The latter fades
// over nearbyBytes.
const (
	inTitleShare = 0.6
	nearbyShare  = 0.7
	nearbyBytes  = 800
	nearbyHits   = 4
)

const (
	// forPair is what two terms gain where they make a phrase, in multiples of the lesser's weight.
	forPair = 0.5
	// forNumber goes to a hit with a figure, where the question asks for one.
	forNumber = 0.2
	// characterShare is the weight of one Chinese character, beside that of a word.
	characterShare = 0.4
)

// What is left of a score outside the body of a text.
const inReferencesShare, inOmittedShare = 0.5, 0.8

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

// weigh says how rare each term is in the text. One that never occurs weighs nothing. asked is the weight that a
// hit would cover if it had all of the query's words, each that the text lacks counting as a rare one.
func (q *query) weigh(hits []hit, textBytes int) (weights []float64, asked float64) {
	const lineBytes = 100
	lines := float64(max(textBytes/lineBytes, len(hits)) + 1)
	weights = make([]float64, len(q.terms))
	for t, term := range q.terms {
		occurs := 0
		for i := range hits {
			occurs += int(hits[i].quality[t])
		}
		weight := math.Log(1 + lines/max(1, float64(occurs)/exact))
		if term.kind == kindCharacter {
			weight *= characterShare
		}
		if occurs > 0 {
			weights[t] = weight
		}
		if occurs > 0 || term.kind == kindWord || term.kind == kindCharacter {
			asked += weight
		}
	}
	return weights, asked
}

// rank scores each hit by the rare terms in and around it, and by signs that it defines the query's name.
func (r *reader) rank(q *query, hits []hit, weights []float64) {
	named, isAboutName := q.nameWeight(weights)
	references := r.references()
	for i := range hits {
		h := &hits[i]
		above := r.titlesAbove(h.start)
		h.covered = r.cover(hits, i, above[:], weights)
		h.score = h.covered
		for t := 1; h.paired>>t != 0; t++ {
			h.score += float64(h.paired>>t&1) * forPair * min(weights[t-1], weights[t])
		}
		// Repeats count a little, and so does being short.
		h.score *= 1 + 0.15*float64(h.count)/float64(h.count+2+(h.end-h.start)/100)
		isTitle := h.start == above[0] || h.start == above[1]
		if isTitle && q.isName {
			h.score *= 1 + forTitle
		} else if isTitle {
			h.score *= 1 + forTitle/2
		}
		line := r.Text[h.start:h.end]
		if r.Markdown && isOnlyALink(line) {
			h.score *= minorLineShare
		}
		if q.wantsNumber && hasFigure(line) {
			h.score *= 1 + forNumber
		}
		gain := r.definingGain(q, h, isTitle)
		h.score += gain * named
		h.defines = gain >= forDefining && isAboutName
		switch {
		case slices.ContainsFunc(references, func(s span) bool { return s.holds(h.start) }):
			h.score *= inReferencesShare
		case h.start > r.end() && strings.HasPrefix(line, OmittedHeading):
			h.score = 0
		case h.start > r.end():
			h.score *= inOmittedShare
		}
	}
	r.rankIDs(q, hits, named, isAboutName)
}

// nameWeight is what a definition of the query's name gains, and whether the query asks for little else.
func (q *query) nameWeight(weights []float64) (named float64, isAll bool) {
	name, whole := strings.ToLower(q.name), 0.0
	for t, weight := range weights {
		whole += weight
		if strings.Contains(name, q.terms[t].text) {
			named += weight
		}
	}
	if named > 0.7*whole {
		return whole, true
	}
	return named * named / max(whole, 1) / 4, false
}

// cover sums the weights of the terms in a hit, in its titles and beside it.
func (r *reader) cover(hits []hit, i int, titles []int, weights []float64) (covered float64) {
	var shares [maxTerms]float64
	credit := func(from *hit, share float64) {
		for t := range weights {
			shares[t] = max(shares[t], share*float64(from.quality[t])/exact)
		}
	}
	h, l := &hits[i], r.structure()
	credit(h, 1)
	for _, at := range titles {
		if j, found := hitAt(hits, at); found {
			credit(&hits[j], inTitleShare)
		}
	}
	// One row says nothing of the next.
	if r.Text[h.start] != '|' {
		section := span{titles[0], l.nextHeading(h.start, len(r.Text))}
		for j := max(i-nearbyHits, 0); j <= min(i+nearbyHits, len(hits)-1); j++ {
			gap := max(hits[j].start-h.end, h.start-hits[j].end)
			if j != i && gap < nearbyBytes && section.holds(hits[j].start) {
				credit(&hits[j], nearbyShare*(1-float64(gap)/nearbyBytes))
			}
		}
	}
	for t, weight := range weights {
		covered += weight * shares[t]
	}
	return covered
}

// references lists the sections that only cite other texts. Their titles have the words of any question on the subject.
func (r *reader) references() (found []span) {
	const names = "references bibliography citations workscited literature literaturecited furtherreading " +
		"externallinks seealso normativereferences informativereferences 参考文献 参考资料 外部链接"
	const longestLine, most = 80, 8
	for _, h := range r.structure().headings {
		line := r.Text[h.start:lineEnd(r.Text, h.start)]
		line, _, _ = strings.Cut(line, `\[`) // a wiki's link to edit the section
		if len(line) <= longestLine && len(found) < most &&
			prose.OneOf(strings.TrimLeft(prose.Fold(line), "0123456789"), names) {
			found = append(found, h.span)
		}
	}
	return found
}

// hasFigure looks for a number that starts a word, and so is no footnote's mark and hardly part of an address.
func hasFigure(line string) bool {
	for i := 1; i < len(line); i++ {
		if before := line[i-1]; line[i]-'0' < 10 && (before == ' ' || before == '$' || before >= utf8.RuneSelf) {
			return true
		}
	}
	return false
}

// titlesAbove gives the starts of the nearest heading, of the term whose definition holds at, of the heading
// above the nearest, and of the header of a row's table. Each may be -1.
func (r *reader) titlesAbove(at int) [4]int {
	l := r.structure()
	above := [4]int{-1, -1, -1, r.tableAt(at)}
	if i := l.headingAt(at); i >= 0 {
		above[0] = l.headings[i].start
		if parent := l.headings[i].parent; parent >= 0 && l.headings[parent].level > 1 {
			above[2] = l.headings[parent].start
		}
	}
	if term, found := l.termAt(at); found {
		above[1] = term.At
	}
	return above
}

func hitAt(hits []hit, at int) (int, bool) {
	if at < 0 {
		return 0, false
	}
	i := sort.Search(len(hits), func(i int) bool { return hits[i].end > at })
	return i, i < len(hits) && hits[i].holds(at)
}

// rankIDs favours the elements whose id is the name. Such an id often has the parts of it that the line leaves out.
func (r *reader) rankIDs(q *query, hits []hit, named float64, isAboutName bool) {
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
		hits[i].score += gain * named
		hits[i].defines = isAboutName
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
