package layout

import (
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// cell is text that belongs to one place in a table.
type cell struct {
	page.Box
	words []word
	text  string
	// first and last are the columns that it covers.
	first, last int
	// bandsBelow counts the further bands of a grid that it covers.
	bandsBelow int
}

func newCell(words []word) cell {
	return cell{Box: newPhrase(words, 0).Box, words: words, text: plainText(words)}
}

func (c cell) joined(next cell) cell {
	both := newCell(slices.Concat(c.words, next.words))
	both.first, both.last, both.bandsBelow = c.first, max(c.last, next.last), max(c.bandsBelow, next.bandsBelow)
	return both
}

// lines returns its words line by line.
func (c cell) lines() (lines [][]word) {
	start := 0
	for i := 1; i <= len(c.words); i++ {
		if i == len(c.words) || startsLine(&c.words[i-1], &c.words[i]) {
			lines, start = append(lines, c.words[start:i:i]), i
		}
	}
	return lines
}

func startsLine(before, w *word) bool {
	return !w.glued && w.turn == 0 && abs(w.base-before.base) > 0.7*max32(w.size, before.size)
}

func (c cell) order() int { return int(c.words[0].order) }

func (c cell) isBold() bool { return c.words[0].style&page.Bold != 0 }

func (c cell) isFigure() bool { return isFigure(c.text) }

// isValue reports whether it is a figure that would not stand in a header.
func (c cell) isValue() bool { return c.isFigure() && !isYear(c.text) }

// isAmount reports whether it is a number that no title would be.
func (c cell) isAmount() bool {
	return c.isValue() && isNumber(c.text) && len(c.text) > 2 && !strings.ContainsAny(c.text, "<>≤≥–+")
}

// follows reports whether the file draws c right after another cell.
func (c cell) follows(before cell) bool { return last(before.words).order+1 == c.words[0].order }

// tableLine is a line of text, cut into cells, or several lines that are known to be one row.
type tableLine struct {
	*line
	cells []cell
	// source holds those lines. firstBase is the baseline of the first, and base that of the last.
	source    []*line
	firstBase float32
	// interleaved says that the file draws part of it before part of what stands above.
	interleaved bool
}

// cellsOf cuts a line at its wide gaps, and at the narrower ones between two figures.
func (r *reader) cellsOf(l *line) tableLine {
	t := tableLine{line: l, source: []*line{l}, firstBase: l.base}
	if l.table != nil {
		return t
	}
	opensAmount := leadingSigns(l)
	for _, p := range l.phrases {
		start, isCut, space := 0, false, spaceIn(p.words)
		for i := range p.words {
			if i+1 == len(p.words) || areTwoFigures(p.words, i) || areTwoCells(&p.words[i], &p.words[i+1], space) ||
				opensAmount(&p.words[i+1]) && isFigure(p.words[i].text) {
				t.cells = r.appendCell(t.cells, newCell(p.words[start:i+1:i+1]), isCut || opensAmount(&p.words[start]))
				start, isCut = i+1, true
			}
		}
	}
	return t
}

// leadingSigns returns a test for a currency sign that stands before its amount. Accounts set it at the column's left,
// where it can be nearer to the amount before. In a line such as "12 € 30%" the signs follow.
func leadingSigns(l *line) func(*word) bool {
	words := l.words()
	first := slices.IndexFunc(words, func(w word) bool { return isCurrency(w.text) })
	follows := first > 0 && isFigure(words[first-1].text) && words[first].Left-words[first-1].Right < 0.5*l.size
	lead := first >= 0 && !isCurrency(last(words).text) && (!follows || words[first].text != "€")
	return func(w *word) bool { return lead && !w.glued && isCurrency(w.text) }
}

// figureGap is the least gap, in ems, between two figures. A space that groups thousands is narrower.
const figureGap = 0.42

func areTwoFigures(words []word, i int) bool {
	a, b := &words[i], &words[i+1]
	return b.Left-a.Right > figureGap*a.size && isFigure(a.text) && isFigure(b.text) &&
		all(words[i:], func(w word) bool { return w.raised || isFigure(w.text) })
}

// spaceIn returns the narrowest gap of a phrase. One of a few words is not taken to be justified.
func spaceIn(words []word) float32 {
	space := words[0].size
	if len(words) < 4 && !slices.ContainsFunc(words[1:], func(w word) bool { return startsLower(w.text) }) {
		return 0
	}
	for i := 1; i < len(words); i++ {
		if !words[i].glued {
			space = min32(space, words[i].Left-words[i-1].Right)
		}
	}
	return space
}

// areTwoCells reports whether the gap between two words is much wider than the spaces around them.
func areTwoCells(a, b *word, space float32) bool {
	gap := b.Left - a.Right
	if b.glued || gap < 0.5*a.size || isMarker(a.text) && !isFigure(a.text) {
		return false
	}
	hasOwnSpacing := (a.style|b.style)&page.Monospace != 0 || strings.ContainsRune(".:?!,;=+", lastRune(a.text)) ||
		isOneOf("=+<>", b.text)
	return !hasOwnSpacing && gap > 1.5*space
}

// appendCell adds a cell, or joins it to the last. isCut says that the gap before it is known to be no space.
func (r *reader) appendCell(cells []cell, c cell, isCut bool) []cell {
	if isDashes(c.text) {
		return cells
	}
	if len(cells) == 0 {
		return append(cells, c)
	}
	before := last(cells)
	end := last(before.words)
	gap, areFigures := c.Left-before.Right, isFigure(end.text) && c.isFigure()
	isSpace := gap < wideGap(&end) && !areFigures && c.follows(before)
	isNear := !end.leader && end.tag == c.words[0].tag && !isCut && (gap < figureGap*end.size || isSpace)
	// Accounts set the currency at the column's left, far from its amount.
	isAmount := isCurrency(before.text) && c.isFigure()
	isNumbered := len(cells) == 1 && isEnumerator(before.text) && before.text[0] != '(' && isLetter(firstRune(c.text))
	isBulleted := isBullet(before.text) && !before.isFigure() && !isBullet(c.text)
	isItem := (isNumbered || isBulleted) && gap < 3*end.size
	if (isNear || isAmount || isItem) && !r.rules.verticalBetween(before.Right-0.5, c.Left+0.5, c.MidY()) {
		cells[len(cells)-1] = before.joined(c)
		return cells
	}
	return append(cells, c)
}
