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
			if min32(l.Top-s.box.Top, s.box.Bottom-l.Bottom) > margin {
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
	text := plainText(l.words())
	isRuled := func(y float32) bool { return r.rules.verticalBetween(l.Left, l.Right, y) }
	isInTable := isRuled(l.MidY()) && (isRuled(l.Top-1.5*l.size) || isRuled(l.Bottom+1.5*l.size))
	if isInTable || l.size > 1.6*r.em {
		return false
	}
	for distance, other := range r.Nearby {
		for _, twin := range other.edges[side] {
			drop := twin.base - l.base
			isLevel := abs(drop+r.box.Top-other.box.Top) < 3 || abs(drop+r.box.Bottom-other.box.Bottom) < 3
			if isLevel && abs(twin.size-l.size) < 1 && r.areOneHead(l, twin, side, distance) {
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

// areOneHead reports whether lines at one place on two pages are one running head. Slides repeat their titles,
// and "Invoice 7" may well follow "Invoice 6", so those stay.
func (r *reader) areOneHead(l, twin *line, side, distance int) bool {
	const bottom = 1
	text, other := plainText(l.words()), plainText(twin.words())
	isLarge := l.size > 1.25*r.em
	switch {
	case len(l.phrases) > 3: // a table's first row is repeated too, but counts no pages
		return !isLarge && differByPageNumber(text, other, distance)
	case text == other:
		return !isLarge
	case areNumbered(l, twin, distance, 4*l.size):
		return !isLarge || differByPageNumber(text, other, distance)
	case !differByPageNumber(text, other, distance):
		return false
	}
	saysPage := strings.Contains(strings.ToLower(text), "page") || strings.ContainsAny(text, "页頁/|")
	return areNumbered(l, twin, distance, 0) || !isLarge && (side == bottom || l.size < 0.97*r.em || saysPage)
}

// differByPageNumber reports whether two texts differ only in one number, which counts the pages between them.
func differByPageNumber(text, other string, distance int) bool {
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

// areNumbered reports whether both lines have their page's number at one end, in the twin a gap away from the rest.
// A long title may leave no such gap in l.
func areNumbered(l, twin *line, distance int, gap float32) bool {
	for _, here := range numbersAtEnds(l, 0) {
		if slices.Contains(numbersAtEnds(twin, gap), here+distance) {
			return true
		}
	}
	return false
}

func numbersAtEnds(l *line, gap float32) (numbers []int) {
	for _, p := range []*phrase{l.phrases[0], last(l.phrases)} {
		isNear := func(other *phrase) bool { return other != p && overlap(other.Box, p.Box) > -gap }
		if number := pageNumber(plainText(p.words)); number > 0 && p.size > 0.8*l.size &&
			!slices.ContainsFunc(l.phrases, isNear) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
