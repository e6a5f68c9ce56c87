// Package typeset lends the PDF converter's layout rules to the ocr module: [Markdown] finds the paragraphs, columns
// and tables among words that were recognised.
package typeset

import (
	"image"
	"strings"

	"airlock/guest/modules/pdf/internal/layout"
	"airlock/guest/modules/pdf/internal/page"
)

// Doubt follows a word that may have been misread. It is one character until the layout is done, so that a figure
// stays a figure.
const Doubt = "⁇"

// Recognised is the note for text that comes from OCR.
func Recognised(where string) string {
	return "The text of " + where + " was recognised by OCR, which knows English and Chinese, and may have errors. " +
		"(?) marks what is doubtful."
}

// Line is words on one baseline. All lengths are in pixels.
type Line struct {
	Words      []Word
	Base, Size float32
}

// Word is text with no space in it.
type Word struct {
	Text        string
	Left, Right int
}

// Markdown lays out a page from its lines, its drawn rules and the size of its body text. isChecked is false
// if a table is given only as lines.
func Markdown(lines []Line, rules []image.Rectangle, body float32) (markdown string, isChecked bool) {
	// The layout's own lengths are in points, and made for text of about 10.
	scale := 10 / body
	var p page.Page
	for _, l := range lines {
		base, size := scale*l.Base, scale*l.Size
		for _, w := range l.Words {
			chars := []rune(w.Text)
			advance := scale * float32(max(w.Right-w.Left, 1)) / float32(len(chars))
			for i, char := range chars {
				left := scale*float32(w.Left) + float32(i)*advance
				box := page.Box{Left: left, Top: base - size, Right: left + advance, Bottom: base}
				p.Glyphs = append(p.Glyphs,
					page.Glyph{Rune: char, Box: box, X: left, Y: base, Size: size, AfterSpace: i == 0})
				p.Box = p.Box.Union(box)
			}
		}
	}
	for _, r := range rules {
		p.Strokes = append(p.Strokes, page.Box{
			Left: scale * float32(r.Min.X), Top: scale * float32(r.Min.Y),
			Right: scale * float32(r.Max.X), Bottom: scale * float32(r.Max.Y),
		})
	}
	// Wide margins keep every line from being dropped as a page's head or foot: a screenshot has neither.
	p.Box.Top, p.Box.Bottom = -p.Box.Height(), 2*p.Box.Height()
	var text strings.Builder
	var previous layout.Kind
	isChecked = true
	for _, block := range layout.Read(&p).Blocks(layout.Context{}) {
		isChecked = isChecked && block.Kind != layout.UncheckedTable
		if block.Kind != layout.Item || previous != layout.Item {
			text.WriteString("\n")
		}
		text.WriteString(block.Markdown + "\n")
		previous = block.Kind
	}
	return strings.ReplaceAll(strings.Trim(text.String(), "\n"), Doubt, "(?)"), isChecked
}
