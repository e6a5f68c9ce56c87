package layout

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/pdf/internal/page"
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
			if i+1 == len(lines) || l.has(page.Artifact) || abs(lines[i+1].base-l.base) > 1.7*l.size {
				apart = i + 1
			}
		}
		edges[side] = lines[:apart]
	}
	return edges
}

// withoutRunningHeads returns the page's phrases less its heads and feet, and blocks that name those.
func (r *reader) withoutRunningHeads() (kept []*phrase, omitted []Block) {
	heads := map[*phrase]bool{}
	for side, lines := range r.edges {
		for _, l := range lines {
			text := plainText(l.words())
			isRunning := r.isRunningHead(l, side)
			isNumberedHead := side == 0 && len(l.phrases) < 3 && len(numbersAtEnds(l, 4*l.size)) > 0
			countsPages := isRunning && isNumberedHead || isPageMark(text)
			if !isRunning && !r.looksLikeHead(l, side) || !countsPages && r.isTableRow(l, side) {
				break
			}
			for _, p := range l.phrases {
				heads[p] = true
			}
			block := Block{Kind: Omitted, Label: "running heads and feet", Chars: utf8.RuneCountInString(text)}
			if !isRunning { // no other page bears it out, so its words are kept in sight
				block.Label = [...]string{"page head", "page foot"}[side] + " “" + mdtext.Line(text, 70) + "”"
			}
			if !isPageMark(text) {
				omitted = append(omitted, block)
			}
		}
	}
	kept = slices.Clone(r.phrases)
	if len(heads) == 0 || len(heads) == len(kept) {
		return kept, nil // a page's only text is no running head
	}
	return slices.DeleteFunc(kept, func(p *phrase) bool { return heads[p] }), omitted
}

// isTableRow reports whether a line is tagged as a row, or rows of cells of its size follow it closely. A table repeats
// its header on each page, as a running head does.
func (r *reader) isTableRow(l *line, side int) bool {
	if l.first().tag > 0 && len(l.phrases) > 1 {
		return true
	}
	near := page.Box{Left: r.box.Left, Top: l.Top - 9*l.size, Right: r.box.Right, Bottom: l.Bottom + 9*l.size}
	lines := linesOf(phrasesIn(near, r.phrases))
	if side == 1 {
		slices.Reverse(lines)
	}
	rows, before := 0, l
	for _, next := range lines[slices.IndexFunc(lines, func(other *line) bool { return other.Touches(l.Box) })+1:] {
		if abs(next.base-before.base) > 3*l.size || abs(next.size-l.size) > 0.5 {
			break
		}
		before = next
		if len(next.phrases) > 1 && !all(next.phrases, (*phrase).isProse) {
			rows++
		}
	}
	return rows >= 2
}

// looksLikeHead reports whether a line is a head or a foot by its own look, in a file of one page.
func (r *reader) looksLikeHead(l *line, side int) bool {
	const outerShare, longest, mostWords = 0.09, 160, 12
	text := plainText(l.words())
	if len(r.Nearby) > 0 || len(text) > longest || l.size > 1.4*r.em || r.isInFrame(l) {
		return false
	}
	if l.has(page.Artifact) {
		return true
	}
	outward := [...]float32{l.Top - r.box.Top, r.box.Bottom - l.Bottom}[side]
	startsFootnotes := func(line rule) bool {
		return abs(line.from-r.box.Left) < r.box.Width()/4 && line.to-line.from < r.box.Width()/3
	}
	if side == 1 && slices.ContainsFunc(between(r.rules.horizontal, l.Top-3*l.size, l.Top), startsFootnotes) {
		return false
	}
	isNote := l.first().size < 0.85*l.size || isMarker(l.first().text) ||
		strings.ContainsRune("*†‡", firstRune(text)) || r.cellsOf(l).isLegend()
	lower := strings.ToLower(text)
	isImprint := slices.ContainsFunc([]string{"©", "copyright", "www.", "http", "doi:", "vol.", "issn"},
		func(sign string) bool { return strings.Contains(lower, sign) })
	isNumbered := slices.ContainsFunc([]*phrase{l.phrases[0], last(l.phrases)}, func(p *phrase) bool {
		return isPageMark(plainText(p.words))
	})
	isSmall := l.size < 0.93*r.em && !endsSentence(text) && len(l.words()) <= mostWords
	return !isNote && (isNumbered || outward < outerShare*r.box.Height() && l.size < 1.1*r.em && (isImprint || isSmall))
}

// isInFrame reports whether a line stands between the upright rules of a table.
func (r *reader) isInFrame(l *line) bool {
	isRuled := func(y float32) bool { return r.rules.verticalBetween(l.Left, l.Right, y) }
	return isRuled(l.MidY()) && (isRuled(l.Top-1.5*l.size) || isRuled(l.Bottom+1.5*l.size))
}

// isPageMark reports whether text only numbers a page: "12", "Page 3 of 9", "第 3 页".
func isPageMark(text string) bool {
	text = strings.ToLower(text)
	for _, name := range []string{"page", "seite", "página", "pagina", "第"} {
		if rest, found := strings.CutPrefix(text, name); found {
			return isDigit(firstRune(strings.TrimSpace(rest))) && strings.Trim(rest, "0123456789 /,ofvnde页頁共，") == ""
		}
	}
	return pageNumber(text) > 0 && pageNumber(text) < 1000
}

func (r *reader) isRunningHead(l *line, side int) bool {
	text := plainText(l.words())
	if r.isInFrame(l) || l.size > 1.6*r.em {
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
	return isLone && l == r.edges[side][0] && isPageMark(text)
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
