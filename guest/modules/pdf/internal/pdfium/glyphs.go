//go:build wasip1

package pdfium

import (
	"math"
	"unicode/utf16"

	"airlock/guest/modules/pdf/internal/page"
)

// run is what the glyphs of one text object share.
type run struct {
	object   uint32
	size     float32
	turn     uint8
	style    page.Style
	unmapped bool
	cell     int32
}

// giveWidth saves a lone Chinese character whose font is not in the file. With no outline it has no width,
// and PDFium leaves such text out. The width of a stroke counts, once a matrix has it measured again.
func giveWidth(object uint32) {
	const stroke = 1
	if fontIsEmbedded(textFont(object)) != 0 || objectBounds(object, scratch, scratch+8, scratch+4, scratch+12) == 0 {
		return
	}
	if left, right := scratchFloats(0); right-left < 0.1 && objectMatrix(object, scratch) != 0 {
		setTextRenderMode(object, stroke)
		setStrokeWidth(object, 1)
		setObjectMatrix(object, scratch)
	}
}

func readGlyphs(handle uint32, p *page.Page, cells cellsByContent) bool {
	const hyphenAtLineEnd, lowSurrogate = 0x02, 0xDC00
	text := loadText(handle)
	if text == 0 {
		return false
	}
	defer closeText(text)
	styles := map[uint32]page.Style{}
	var current run
	var afterSpace bool
	for index := range charCount(text) {
		code := charCode(text, index)
		switch {
		case code < ' ' && charIsUnmapped(text, index) == 1: // no control character, but a place in the font
		case code == '\r' || code == '\n': // PDFium's guess, which a superscript misleads
			continue
		case code == ' ' || code == '\t' || code == 0xA0 || code == 0x3000:
			afterSpace = true
			continue
		case code&^0x3FF == lowSurrogate && len(p.Glyphs) > 0:
			last := &p.Glyphs[len(p.Glyphs)-1]
			last.Rune = utf16.DecodeRune(last.Rune, code)
			continue
		case code == hyphenAtLineEnd:
			code = '-'
		}
		if object := charObject(text, index); object != current.object {
			current = readRun(text, index, object, styles)
			current.cell = cells.of(object)
		}
		if current.unmapped {
			p.Unmapped++
		}
		charBox(text, index, scratch)
		charOrigin(text, index, scratch+16, scratch+24)
		p.Glyphs = append(p.Glyphs, page.Glyph{
			Rune: code, Box: scratchBox(), X: scratchDouble(16), Y: -scratchDouble(24),
			Size: current.size, Turn: current.turn, Style: current.style, Cell: current.cell, AfterSpace: afterSpace,
		})
		afterSpace = false
	}
	return true
}

func readRun(text uint32, index int32, object uint32, styles map[uint32]page.Style) run {
	const fillAndStroke = 2 // how a font without a bold face is made bold
	font := textFont(object)
	style, known := styles[font]
	if !known {
		style = page.StyleOf(scratchString(fontName(font, scratch, scratchBytes)), fontFlags(font))
		styles[font] = style
	}
	if textRenderMode(object) == fillAndStroke {
		style |= page.Bold
	}
	if isArtifact(object) {
		style |= page.Artifact
	}
	charMatrix(text, index, scratch)
	m, size := scratchMatrix(), charSize(text, index)
	if size < 0 {
		m.a, m.b, size = -m.a, -m.b, -size
	}
	return run{
		object:   object,
		size:     float32(size * math.Sqrt(float64(m.c*m.c+m.d*m.d))),
		turn:     m.turn(),
		style:    style,
		unmapped: charIsUnmapped(text, index) == 1,
	}
}
