package layout

import (
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/pdf/internal/page"
)

// maxSquares bounds the work on drawn boxes. A page with more has a chart or a puzzle.
const maxSquares = 300

// withFields sets each field's value among the words of its line.
func withFields(words []word, fields []page.Field) []word {
	for _, field := range fields {
		w := word{Box: field.Box, text: mdtext.Clean(strings.Join(strings.Fields(field.Value), " "))}
		w.size = max32(min32(field.Box.Height(), 10), 1)
		w.base = min32(field.Box.MidY()+0.3*w.size, field.Box.Top+1.5*w.size)
		at := neighbour(words, field.Box)
		if at >= 0 {
			w.base, w.size, w.tag = words[at].base, words[at].size, words[at].tag
			if words[at].Left < w.Left {
				at++
			}
		} else {
			above := page.Box{Left: w.Left, Top: w.Top - 2.5*w.size, Right: w.Right, Bottom: w.Bottom}
			at = lastIndex(words, func(label word) bool { return above.Touches(label.Box) }) + 1
			if at == 0 && field.Name != "" { // nothing on the page says what it is
				w.text = mdtext.Line(field.Name, 80) + ": " + w.text
			}
			if at == 0 {
				at = len(words)
			}
		}
		w.Top, w.Bottom = w.base-ascent*w.size, w.base+descent*w.size
		if field.Value != page.Ticked && field.Value != page.Unticked {
			w.Right = min32(w.Right, w.Left+0.5*w.size*float32(utf8.RuneCountInString(w.text)))
		}
		if w.text != "" {
			words = slices.Insert(words, at, w)
		}
	}
	return words
}

// neighbour returns the nearest word that is level with a box, or -1.
func neighbour(words []word, box page.Box) int {
	best := -1
	for i := range words {
		w := &words[i]
		isLevel := box.Top < w.MidY() && w.MidY() < min32(box.Bottom, box.Top+2*w.size)
		if isLevel && w.turn == 0 && !w.raised && (best < 0 || overlap(w.Box, box) > overlap(words[best].Box, box)) {
			best = i
		}
	}
	return best
}

// drawnBoxes reads the squares beside words as boxes to tick. A legend has filled squares too, so one must be empty,
// or have a mark.
func drawnBoxes(p *page.Page, words []word) (boxes []page.Field) {
	if len(p.Squares) > maxSquares {
		return nil
	}
	isForm := false
	for _, square := range p.Squares {
		box := square.Box
		at, isThere := neighbour(words, box), func(f page.Field) bool { return f.Box.Touches(box) }
		if at < 0 || slices.ContainsFunc(p.Fields, isThere) || slices.ContainsFunc(boxes, isThere) {
			continue
		}
		gap, em := -overlap(words[at].Box, box), words[at].size
		if gap < -1 || gap > 2*em || box.Width() < 0.55*em || box.Width() > 1.6*em {
			continue
		}
		const highBits, light = 0x808080, 0xE0E0E0
		switch color := colorOf(box, p); {
		case slices.ContainsFunc(p.Curves, func(curve page.Box) bool { return isMarkIn(box, curve, p.Squares) }):
			boxes, isForm = append(boxes, page.Field{Box: box, Value: page.Ticked}), true
		case color&light == light:
			boxes, isForm = append(boxes, page.Field{Box: box, Value: page.Unticked}), true
		case color&highBits == 0:
			boxes = append(boxes, page.Field{Box: box, Value: page.Ticked})
		}
	}
	if !isForm {
		return nil
	}
	return boxes
}

// isMarkIn tells a tick or a cross from the round corners of its box, or of another border around it.
func isMarkIn(box, curve page.Box, squares []page.Fill) bool {
	return box.Holds(curve) && curve.Width() < 2*box.Width() && curve.Width() > 0.3*box.Width() &&
		!slices.ContainsFunc(squares, func(square page.Fill) bool { return square.Box == curve })
}

// colorOf returns the last colour other than white with which a square is filled.
func colorOf(box page.Box, p *page.Page) uint32 {
	color := uint32(page.White)
	for _, fills := range [][]page.Fill{p.Fills, p.Squares} {
		for _, fill := range fills {
			isInside := box.Holds(fill.Box) && fill.Box.Width() < 2*box.Width() && fill.Box.Height() < 2*box.Height()
			if isInside && min32(fill.Box.Width(), fill.Box.Height()) >= thin && fill.Color != page.White {
				color = fill.Color
			}
		}
	}
	return color
}
