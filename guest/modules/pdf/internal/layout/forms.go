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

// drawnBoxes reads the squares beside words as boxes to tick. A legend has filled squares too, so one must be empty.
func drawnBoxes(p *page.Page, words []word) (boxes []page.Field) {
	if len(p.Squares) > maxSquares {
		return nil
	}
	hasEmpty := false
	for i, square := range p.Squares {
		at := neighbour(words, square)
		isTaken := slices.ContainsFunc(p.Fields, func(f page.Field) bool { return f.Box.Touches(square) }) ||
			slices.ContainsFunc(p.Squares[:i], square.Holds)
		if at < 0 || isTaken {
			continue
		}
		label := &words[at]
		gap := -overlap(label.Box, square)
		if gap < -1 || gap > 2*label.size || square.Width() < 0.55*label.size || square.Width() > 1.6*label.size {
			continue
		}
		value, isBox := stateOf(square, p)
		if isBox {
			boxes, hasEmpty = append(boxes, page.Field{Box: square, Value: value}), hasEmpty || value == page.Unticked
		}
	}
	if !hasEmpty {
		return nil
	}
	return boxes
}

// stateOf reads a square as ticked if it is dark, or has a mark drawn in it. One of another colour is no box.
func stateOf(square page.Box, p *page.Page) (value string, isBox bool) {
	isMark := func(b page.Box) bool { return square.Holds(b) && b.Width() < 2*square.Width() && b.Width() > 1 }
	if slices.ContainsFunc(p.Curves, isMark) {
		return page.Ticked, true
	}
	value = page.Unticked
	for _, fill := range p.Fills {
		const highBits, light = 0x808080, 0xE0E0E0
		switch {
		case !isMark(fill.Box) || fill.Box.Height() < thin || fill.Color&light == light:
		case fill.Color&highBits == 0:
			value = page.Ticked
		default:
			return "", false
		}
	}
	return value, true
}
