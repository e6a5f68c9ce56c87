package layout

import (
	"slices"
	"strconv"
	"strings"
)

const (
	// marginShare is the part of a page's height, at each end, in which a running head may stand.
	marginShare = 0.16
	// maxHeadLines is the most lines that a running head has.
	maxHeadLines = 3
)

// findEdges returns the lines at the top and bottom that a gap sets apart from the rest of the page.
func (s *Sheet) findEdges() (edges [2][]*line) {
	margin := marginShare * s.box.Height()
	var top, bottom []*phrase
	for _, p := range s.phrases {
		switch {
		case p.turned():
		case p.Top < s.box.Top+1.5*margin:
			top = append(top, p)
		case p.Bottom > s.box.Bottom-1.5*margin:
			bottom = append(bottom, p)
		}
	}
	edges = [2][]*line{linesOf(top), linesOf(bottom)}
	slices.Reverse(edges[1])
	for side, lines := range edges {
		apart := 0
		for i, l := range lines[:min(len(lines), maxHeadLines)] {
			if least(l.Top-s.box.Top, s.box.Bottom-l.Bottom) > margin {
				break
			}
			if i+1 == len(lines) || abs(lines[i+1].base-l.base) > 1.7*l.size {
				apart = i + 1
			}
		}
		edges[side] = lines[:apart]
	}
	return edges
}

// withoutRunningHeads returns the page's phrases, less page numbers and the lines that nearby pages repeat.
func (r *reader) withoutRunningHeads() []*phrase {
	heads := map[*phrase]bool{}
	for side, lines := range r.edges {
		for _, l := range lines {
			if !r.isRunningHead(l, side) {
				break
			}
			for _, p := range l.phrases {
				heads[p] = true
			}
		}
	}
	kept := slices.Clone(r.phrases)
	if len(heads) == 0 || len(heads) == len(kept) {
		return kept // a page's only text is no running head
	}
	return slices.DeleteFunc(kept, func(p *phrase) bool { return heads[p] })
}

func (r *reader) isRunningHead(l *line, side int) bool {
	// A table's first row is repeated too, and so is a slide's title.
	isInTable := len(l.phrases) > 3 || len(l.phrases) > 1 && r.rules.uprightBetween(l.Left, l.Right, l.MidY())
	if isInTable || l.size > 1.25*r.em {
		return false
	}
	text := plainText(l.words())
	for distance, other := range r.Nearby {
		for _, twin := range other.edges[side] {
			isLevel := abs(twin.base-other.box.Top-(l.base-r.box.Top)) < 3 || abs(twin.base-other.box.Bottom-(l.base-r.box.Bottom)) < 3
			if isLevel && abs(twin.size-l.size) < 1 && (repeats(text, plainText(twin.words()), distance) || areNumbered(l, twin, distance)) {
				return true
			}
		}
	}
	// The first page of a chapter often has its number in another place than the rest.
	isLone := len(r.edges[side]) == 1 || abs(r.edges[side][1].base-l.base) > 2*l.size
	return isLone && l == r.edges[side][0] && pageNumber(text) > 0 && pageNumber(text) < 1000
}

// pageNumber reads "12", "- 12 -" or "xii", and gives zero for anything else.
func pageNumber(text string) int {
	text = strings.Trim(text, "-–— ")
	if number, rest := leadingNumber(text); rest == "" {
		return number
	}
	units := strings.TrimLeft(text, "x")
	if i := slices.Index([]string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}, units); i >= 0 {
		return 10*(len(text)-len(units)) + i
	}
	return 0
}

// repeats reports whether two texts are the same, but for one number that counts the pages between them.
func repeats(text, other string, distance int) bool {
	if text == other {
		return true
	}
	start := 0
	for start < len(text) && start < len(other) && text[start] == other[start] {
		start++
	}
	start = len(strings.TrimRight(text[:start], "0123456789"))
	here, rest := leadingNumber(text[start:])
	there, otherRest := leadingNumber(other[start:])
	return here > 0 && there == here+distance && rest == otherRest
}

func leadingNumber(text string) (number int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	number, _ = strconv.Atoi(text[:len(text)-len(rest)]) // zero for none
	return number, rest
}

// areNumbered reports whether both lines have their page's number set apart at one end. The rest may name a section.
func areNumbered(l, twin *line, distance int) bool {
	for _, here := range numbersAtEnds(l) {
		if slices.Contains(numbersAtEnds(twin), here+distance) {
			return true
		}
	}
	return false
}

func numbersAtEnds(l *line) (numbers []int) {
	for _, p := range []*phrase{l.phrases[0], last(l.phrases)} {
		isNear := func(other *phrase) bool { return other != p && overlap(other.Box, p.Box) > -1.5*l.size }
		if number := pageNumber(plainText(p.words)); number > 0 && p.size > 0.8*l.size && !slices.ContainsFunc(l.phrases, isNear) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
