package reading

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
)

const (
	// A line is shown only if it has shownShare of the best score.
	shownShare = 0.3
	// Matches are weak if none covers weakShare of what was asked.
	weakShare = 0.4
	// A line with rivalShare of a definition's score may be the definition instead.
	rivalShare = 0.8
	// minPassageChars is the least room that is worth another passage, and maxPassages bounds the work.
	minPassageChars = 200
	maxPassages     = 100
)

// find gives the best passages in wanted, each under a line with its headings and its offset.
func (r *reader) find(wanted span) {
	q := parseQuery(r.Find)
	hits, searched := r.hits(&q, wanted)
	weights, asked := q.weigh(hits, wanted.end-wanted.start)
	r.rank(&q, hits, weights)
	best, isWeak := 0.0, true
	for i := range hits {
		best = max(best, hits[i].score)
		isWeak = isWeak && !hits[i].defines && hits[i].covered < weakShare*asked
	}
	hits = slices.DeleteFunc(hits, func(h hit) bool { return h.score <= shownShare*best })
	if isWeak && r.Section == "" {
		r.part.Contents = r.contents(weakContentsBytes)
		r.room.take(r.part.Contents)
	}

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
		passage, text := r.show(h, r.passage(h, wanted, shown), isAlone, !q.isName && !h.defines)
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
	r.noteFound(&q, weights, len(hits), isWeak)
	if searched < wanted.end {
		r.note("Too many lines match, so the search stopped at offset %d.", r.chars.before(searched))
	}
}

func (r *reader) noteFound(q *query, weights []float64, notShown int, isWeak bool) {
	total := strconv.Itoa(r.part.TotalChars)
	if len(r.part.Matches) == 0 && notShown == 0 {
		where := "the text's " + total + " characters"
		if r.Section != "" || r.part.Offset > 0 {
			where = "that part of the text"
		}
		r.note("Nothing in %s matches. Try other words, in the text's own language.", where)
		return
	}
	if isWeak {
		r.note("These matches are weak: each lacks much of the query. Try other words, or a section.")
	} else {
		r.note("These are the best passages of %s characters.", total)
	}
	r.note("To read on, call %s, a passage's offset%s, without find.", r.Call, r.sameArguments())
	if notShown > 0 {
		r.note("Matching lines not shown: %d.", notShown)
	}
	var absent []string
	for i, t := range q.terms {
		isName := t.text == strings.ToLower(q.name) && isIdentifier(q.name) && !strings.ContainsFunc(q.name, isUnspaced)
		if weights[i] == 0 && (t.kind == kindWord || isName && !r.hasID(q.name)) {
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
