package reading

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxLineBytes cuts a long line, such as minified JSON, into pieces that are ranked apart.
	maxLineBytes = 1000
	// maxHits bounds memory.
	maxHits = 200_000
	// addressBit stands for "](" beside the bits of the terms.
	addressBit = 1 << maxTerms
)

// hit is a line, or a piece of a long one, in which terms occur.
type hit struct {
	span
	// first is where the first term starts.
	first   int
	quality [maxTerms]uint8
	count   int
	// name is where the last part of the query's name first stands as a whole word.
	name  span
	score float64
	// defines says that the line is where the name is defined.
	defines bool
}

// termStarts says, by bit, which terms can start with a first and a second byte. Most bytes cost only these lookups.
type termStarts struct{ first, second [256]uint32 }

func newTermStarts(terms []term) *termStarts {
	s := &termStarts{}
	s.first[']'], s.second['('] = addressBit, addressBit
	for i, t := range terms {
		bit := uint32(1) << i
		for _, spelling := range [...]string{t.text, strings.Map(unicode.ToUpper, t.text)} {
			s.first[spelling[0]] |= bit
			for b := range s.second {
				if len(spelling) == 1 || byte(b) == spelling[1] || strings.IndexByte("\\*`\n", byte(b)) >= 0 {
					s.second[b] |= bit
				}
			}
		}
	}
	return s
}

// next finds the first place from at where a term may start.
func (s *termStarts) next(text string, at int) (place int, candidates uint32) {
	first, second := &s.first, &s.second
	for rest := asBytes(text); at+9 <= len(rest); at += 8 { // unrolled, since iterations are costly in Wasm
		b := (*[9]byte)(rest[at:])
		if first[b[0]]&second[b[1]]|first[b[1]]&second[b[2]]|first[b[2]]&second[b[3]]|first[b[3]]&second[b[4]]|
			first[b[4]]&second[b[5]]|first[b[5]]&second[b[6]]|first[b[6]]&second[b[7]]|first[b[7]]&second[b[8]] != 0 {
			break
		}
	}
	for ; at < len(text)-1; at++ {
		candidates = first[text[at]] & second[text[at+1]]
		if candidates != 0 {
			return at, candidates
		}
	}
	if at == len(text)-1 {
		return at, s.first[text[at]] &^ addressBit
	}
	return len(text), 0
}

// hits scans wanted once. searched is where it stopped, which is before the end only at maxHits.
func (r *reader) hits(q *query, wanted span) (hits []hit, searched int) {
	text := r.Text[:wanted.end]
	starts := newTermStarts(q.terms)
	addressUntil := 0
	for at, candidates := starts.next(text, wanted.start); at < len(text); at, candidates = starts.next(text, at+1) {
		if candidates&addressBit != 0 && r.Markdown && at >= addressUntil {
			addressUntil = addressEnd(text, at)
		}
		for candidates &^= addressBit; candidates != 0; candidates &= candidates - 1 {
			i := bits.TrailingZeros32(candidates)
			if len(hits) > 0 && hits[len(hits)-1].hasEnough(i, at) {
				continue
			}
			quality, end := q.terms[i].match(text, at)
			if quality == 0 {
				continue
			}
			if at < addressUntil {
				quality = min(quality, inAddress)
			}
			from := wanted.start
			if len(hits) > 0 {
				from = hits[len(hits)-1].end
			}
			if len(hits) == 0 || at >= from {
				if len(hits) == maxHits {
					return hits, at
				}
				hits = append(hits, hit{span: lineAround(text, from, at), first: at})
			}
			hits[len(hits)-1].record(i, quality, i == q.tail, span{at, end})
		}
	}
	return hits, wanted.end
}

// hasEnough reports that one more match of a term at this place would hardly change the line's score.
func (h *hit) hasEnough(term, at int) bool {
	const repeats = 4
	return at < h.end && h.quality[term] == exact && h.count >= repeats
}

func (h *hit) record(term int, quality uint8, isName bool, place span) {
	h.quality[term] = max(h.quality[term], quality)
	if quality >= inflected {
		h.count++
	}
	if isName && quality == exact && h.name.end == 0 {
		h.name = place
	}
}

// lineAround is the line that holds at, or of a long one a piece, not starting before from.
func lineAround(text string, from, at int) span {
	earliest := runeStart(text, max(from, at-maxLineBytes/2))
	start := earliest + strings.LastIndexByte(text[earliest:at], '\n') + 1
	latest := runeStart(text, min(len(text), max(start+maxLineBytes, at+utf8.UTFMax)))
	return span{start, lineEnd(text[:latest], at)}
}
