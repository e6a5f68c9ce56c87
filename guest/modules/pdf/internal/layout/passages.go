package layout

import (
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// passage is a block while it is still lines.
type passage struct {
	kind  Kind
	lines []*line
	// level is a heading's.
	level int
	// isOpen says that its last line is full, so that it may go on in the next column.
	isOpen bool
}

func (p *passage) size() float32 { return p.lines[0].size }

// passages groups the lines of one region.
func (r *reader) passages(lines []*line) (passages []*passage) {
	pitches := usualPitches(lines)
	for i, l := range lines {
		right := rightEdge(lines, i)
		if i == 0 || !r.extends(last(passages), l, pitches, right) {
			passages = append(passages, &passage{kind: r.kindOf(l)})
		}
		p := last(passages)
		p.lines = append(p.lines, l)
		p.isOpen = l.table == nil && l.Right > right-3*l.size
	}
	return passages
}

func (r *reader) kindOf(l *line) Kind {
	switch {
	case l.table != nil:
		return Table
	case !r.typewritten && l.has(page.Monospace) && !l.leadsToPage():
		return Code
	case hasMarker(l):
		return Item
	}
	return Paragraph
}

// hasMarker reports whether a line starts with a bullet or an item's number.
func hasMarker(l *line) bool {
	mark := l.first()
	return mark != l.last() && isMarker(mark.text) && !l.words()[1].glued
}

// leadsToPage reports whether a line ends with a number that stands apart, as in a table of contents.
func (l *line) leadsToPage() bool {
	if words := l.words(); len(words) > 3 && pageNumber(last(words).text) > 0 &&
		words[len(words)-2].text == "." && words[len(words)-3].text == "." {
		return true // a long title leaves room for only a few dots
	}
	if len(l.phrases) < 2 {
		return false
	}
	title, number := l.phrases[len(l.phrases)-2], last(l.phrases)
	return last(title.words).leader || number.Left-title.Right > 3*l.size && pageNumber(plainText(number.words)) > 0
}

// usualPitches gives, for each size in points, the least distance of lines that is common in a region.
func usualPitches(lines []*line) map[int]float32 {
	type spacing struct{ size, halfPoints int }
	counts, pitches := map[spacing]int{}, map[int]float32{}
	for i := 1; i < len(lines); i++ {
		l, pitch := lines[i], lines[i].base-lines[i-1].base
		// Only a long line shows that the text was wrapped.
		if abs(l.size-lines[i-1].size) > 0.5 || pitch < 0.9*l.size || pitch > 2.5*l.size ||
			lines[i-1].table != nil || lines[i-1].Width() < proseWidth*l.size || endsSentence(lines[i-1].last().text) {
			continue
		}
		key := spacing{int(l.size + 0.5), int(2*pitch + 0.5)}
		counts[key]++
		if usual, known := pitches[key.size]; counts[key] >= 2 && (!known || pitch < usual) {
			pitches[key.size] = pitch
		}
	}
	return pitches
}

// rightEdge is how far the lines around the one at i reach.
func rightEdge(lines []*line, i int) float32 {
	right := lines[i].Right
	for _, l := range lines[max(0, i-4):min(len(lines), i+4)] {
		if l.table == nil {
			right = max32(right, l.Right)
		}
	}
	return right
}

// extends reports whether a line goes on with a passage.
func (r *reader) extends(p *passage, l *line, pitches map[int]float32, right float32) bool {
	above, kind := last(p.lines), r.kindOf(l)
	if kind == Table || p.kind == Table {
		return false
	}
	em, pitch := max32(l.size, above.size), l.base-above.base
	usual, known := pitches[int(l.size+0.5)]
	if !known {
		usual = 1.4 * em
	}
	if p.kind == Code && kind == Code {
		return pitch < 2.8*em
	}
	end := above.last()
	// The line above is full if this line's first word had no room in it.
	room := min32(l.first().Width(), 12*em)
	if isUnspaced(firstRune(l.first().text)) {
		room = 2 * em
	}
	isFull := above.Right+room+em > right
	isCentred := abs(above.MidX()-l.MidX()) < 0.3*em && abs(above.Left-l.Left) > 0.3*em
	isFootnote := l.first().size < 0.85*l.size && l.first().base < l.base-0.2*l.size &&
		p.lines[0].first().size < 0.85*l.size
	switch {
	case pitch > usual+0.17*em, abs(l.size-above.size) > 0.12*em, above.leadsToPage(), isFootnote:
		return false
	case p.kind == Code:
		// A long name or address in a paragraph can fill a line.
		if len(p.lines) == 1 && isFull && startsLower(l.first().text) {
			p.kind = Paragraph
			return true
		}
		return false
	case kind == Code:
		// A title's second line hangs, and may hold nothing but names.
		isTitle := l.size > 1.15*r.em || above.has(page.Bold) && l.has(page.Bold)
		return isFull && (isTitle || l.Left < above.Left+0.5*em) && !strings.HasSuffix(end.text, ":")
	case kind == Item && startsItem(p, l, isFull):
		return false
	case above.has(page.Bold) != l.has(page.Bold) && (!isFull || !startsLower(l.first().text)):
		return false
	case isCentred || l.size > 1.15*r.em && kind != Item:
		return true
	case !isFull:
		return startsLower(l.first().text) && !endsSentence(end.text) &&
			above.Width() > 0.7*(right-l.Left) && above.Width() > proseWidth*em
	case len(p.lines) == 1:
		// The first line may be indented, or hang.
		return p.kind != Item || l.Left > above.Left+0.5*em || !endsSentence(end.text)
	}
	return abs(l.Left-above.Left) < 0.6*em ||
		!endsSentence(end.text) && (startsLower(l.first().text) || l.Left > above.Left+4*em)
}

// startsItem tells a list's item from wrapped text that happens to start with a dash or a number.
func startsItem(p *passage, l *line, isFull bool) bool {
	above := last(p.lines)
	isSureBullet := isBullet(l.first().text) && !isFigure(l.first().text)
	isNext := p.kind == Item && l.Left < p.lines[0].Left+0.5*l.size
	isIndented := l.Left > above.Left+0.5*l.size && len(p.lines) > 1
	return !isFull || isSureBullet || isNext || isIndented || strings.HasSuffix(above.last().text, ":")
}

// appendRegion adds the passages of the next region, and joins a paragraph that goes on from the last column.
func appendRegion(passages, next []*passage) []*passage {
	if len(next) == 0 || next[0].kind != Paragraph {
		return append(passages, next...)
	}
	head := next[0]
	start := head.lines[0].first().text
	// Footnotes, or a table with its caption, may stand between.
	for i := len(passages) - 1; i >= 0; i-- {
		open := passages[i]
		if open.kind == Table || open.size() < 0.95*head.size() {
			continue
		}
		end := last(open.lines)
		goesOn := startsLower(start) || !endsSentence(end.last().text) && len(open.lines) > 1 && len(head.lines) > 1
		looksAlike := abs(open.size()-head.size()) < 0.5 && end.has(page.Bold) == head.lines[0].has(page.Bold)
		startsColumn := head.lines[0].base < end.base && !isCaption(plainText(head.lines[0].words()))
		if open.kind != Code && open.isOpen && goesOn && looksAlike && startsColumn {
			open.lines, open.isOpen = append(open.lines, head.lines...), head.isOpen
			next = next[1:]
		}
		break
	}
	return append(passages, next...)
}

// turnedPassage gathers the text that runs in another direction than the page's, such as the names of axes.
func turnedPassage(phrases []*phrase) *passage {
	p := &passage{kind: Paragraph}
	for _, turned := range phrases {
		p.lines = append(p.lines, &line{Box: turned.Box, phrases: []*phrase{turned}})
	}
	return p
}
