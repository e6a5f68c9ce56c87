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
	// addressBit stands for "](" beside the bits of the forms.
	addressBit = 1 << maxForms
)

// hit is a line, or a sentence or piece of a long one, in which terms occur.
type hit struct {
	span
	// first is where the first term starts.
	first   int
	quality [maxTerms]uint8
	count   int
	// name is where the last part of the query's name first stands as a whole word.
	name span
	// paired has a bit for each term that stands beside the query's previous one, as it does in a phrase.
	paired uint32
	// last is the term that was found last, and lastEnd where it ends.
	last, lastEnd int
	// covered is the weight of the terms in and around it, of which score is made.
	covered, score float64
	// defines says that the line is where the name is defined.
	defines bool
}

// formStarts says, by bit, which forms can start with a first and a second byte. Most bytes cost only these lookups.
type formStarts struct{ first, second [256]uint64 }

func newFormStarts(forms []form) *formStarts {
	s := &formStarts{}
	s.first[']'], s.second['('] = addressBit, addressBit
	for i, f := range forms {
		bit := uint64(1) << i
		for _, spelling := range [...]string{f.text, strings.Map(unicode.ToUpper, f.text)} {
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

// next finds the first place from at where a form may start.
func (s *formStarts) next(text string, at int) (place int, candidates uint64) {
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
	starts := newFormStarts(q.forms)
	addressUntil := 0
	for at, candidates := starts.next(text, wanted.start); at < len(text); at, candidates = starts.next(text, at+1) {
		if candidates&addressBit != 0 && r.Markdown && at >= addressUntil {
			addressUntil = addressEnd(text, at)
		}
		for candidates &^= addressBit; candidates != 0; candidates &= candidates - 1 {
			f := &q.forms[bits.TrailingZeros64(candidates)]
			if len(hits) > 0 && hits[len(hits)-1].hasEnough(f.term, at) {
				continue
			}
			quality, end := f.match(text, at)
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
				around := lineAround(text, from, at)
				if !q.isName {
					around = sentenceAround(text, around, at)
				}
				hits = append(hits, hit{span: around, first: at, last: -2})
			}
			hits[len(hits)-1].record(q, f.term, min(quality, f.best), span{at, end})
		}
	}
	return hits, wanted.end
}

// hasEnough reports that one more match of a term at this place would hardly change the line's score.
func (h *hit) hasEnough(term, at int) bool {
	const repeats = 4
	return at < h.end && h.quality[term] == exact && h.count >= repeats
}

func (h *hit) record(q *query, term int, quality uint8, place span) {
	const beside = len("ed of the ")
	h.quality[term] = max(h.quality[term], quality)
	if term == q.tail && quality == exact && h.name.end == 0 {
		h.name = place
	}
	kind := q.terms[term].kind
	if quality < synonym || kind == kindCharacter {
		return
	}
	h.count++
	if kind == kindPhrase {
		return
	}
	if (term == h.last+1 || term == h.last-1) && place.start-h.lastEnd <= beside {
		h.paired |= 1 << max(term, h.last)
	}
	h.last, h.lastEnd = term, place.end
}

// lineAround is the line that holds at, or of a long one a piece, not starting before from.
func lineAround(text string, from, at int) span {
	earliest := runeStart(text, max(from, at-maxLineBytes/2))
	start := earliest + strings.LastIndexByte(text[earliest:at], '\n') + 1
	latest := runeStart(text, min(len(text), max(start+maxLineBytes, at+utf8.UTFMax)))
	return span{start, lineEnd(text[:latest], at)}
}

// sentenceAround narrows a long line to the sentence that holds at. A table's row stays whole.
func sentenceAround(text string, line span, at int) span {
	const short = 200
	if line.end-line.start <= short || text[line.start] == '|' {
		return line
	}
	for i := at; i > line.start; i-- {
		if startsSentence(text, i) {
			line.start = i
			break
		}
	}
	for i := at + 1; i < line.end; i++ {
		if startsSentence(text, i) {
			return span{line.start, i}
		}
	}
	return line
}

// startsSentence says whether a sentence ends before at. A footnote's mark may follow its full stop.
func startsSentence(text string, at int) bool {
	if at < len("。") || at >= len(text) {
		return false
	}
	switch text[at-1] {
	case ' ':
		next := text[at]
		return (next-'A' < 26 || next == '[' && text[at-2] == '.') && strings.IndexByte(".?!]", text[at-2]) >= 0
	case "。"[2]:
		return text[at-len("。"):at] == "。"
	}
	return false
}
