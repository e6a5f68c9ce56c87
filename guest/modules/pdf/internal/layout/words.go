package layout

import (
	"unicode/utf8"

	"airlock/guest/modules/pdf/internal/page"
)

// A line of text reaches this many ems above and below its baseline. The fonts' own figures are too often wrong.
const ascent, descent = 0.75, 0.2

// word is a run of glyphs with no space, and one size and link.
type word struct {
	page.Box
	text       string
	base, size float32
	link       string
	style      page.Style
	turn       uint8
	// glued says that it goes on from the word before with no space, and raised that it does so as a superscript.
	glued, raised bool
	// leader says that a row of dots followed it.
	leader bool
	// tag is its [page.Glyph.Cell], and order its place among the words as the file draws them.
	tag, order int32
}

// wordReader joins glyphs into words.
type wordReader struct {
	words []word
	// text holds all words, and ends says where each ends.
	text []byte
	ends []int
	// previous is the last glyph. Until the end, it and the words lie in their own direction of writing.
	previous page.Glyph
	// tracking is the last gap inside the word, or more than any while the word has one glyph.
	tracking float32
	// unmapped says that the page's fonts give only places. Such text is legible only if TeX set it.
	unmapped bool
}

// readWords returns a page's words, and their text with a space around each.
func readWords(p *page.Page) ([]word, string) {
	r := wordReader{words: make([]word, 0, len(p.Glyphs)/4), text: make([]byte, 0, len(p.Glyphs)*5/4)}
	r.unmapped = p.IsUnmapped()
	p.Glyphs = joinAccents(p.Glyphs)
	shown, links := p.Box.Grown(2), newLinkFinder(p.Links)
	for i := 0; i < len(p.Glyphs); i++ {
		g := p.Glyphs[i]
		if dots := leaderLength(p.Glyphs[i:]); dots > 0 && len(r.words) > 0 {
			r.words[len(r.words)-1].leader = true
			i += dots - 1
			continue
		}
		// What lies off the page is left out, but for the end of a line that runs over the edge.
		if !shown.Holds(g.Box) &&
			(len(r.words) == 0 || g.Y != r.previous.Y || abs(g.Box.Left-r.previous.Box.Right) > g.Size) {
			continue
		}
		link := links.at(&g)
		if turn := g.Turn; turn != 0 {
			g = unturnGlyph(g, turn)
			g.Turn = turn
		}
		// A font that is drawn from bitmaps can state any size.
		if height := g.Box.Height(); !(g.Size > height/4 && g.Size > 0.5) {
			g.Size = max(height, g.Box.Width(), 1)
		}
		r.add(&g, link)
	}
	return r.finish()
}

// leaderLength counts the dots at the start of glyphs, if they are enough to lead the eye along a line.
func leaderLength(glyphs []page.Glyph) int {
	const fewest = 5
	dot := glyphs[0].Rune
	if dot != '.' && dot != '·' && dot != '…' {
		return 0
	}
	n := 1
	for n < len(glyphs) && glyphs[n].Rune == dot && abs(glyphs[n].Y-glyphs[0].Y) < 1 &&
		glyphs[n].X-glyphs[n-1].X < 1.2*glyphs[n].Size {
		n++
	}
	if n < fewest {
		return 0
	}
	return n
}

func (r *wordReader) add(g *page.Glyph, link string) {
	char := plainRune(g.Rune, g.Style)
	if char == 0 {
		return
	}
	if len(r.words) == 0 {
		r.start(g, link)
	} else if w := &r.words[len(r.words)-1]; g.Turn != w.turn || w.leader || g.Cell != w.tag {
		r.start(g, link)
	} else {
		r.follow(w, g, link)
	}
	if char == utf8.RuneError && r.unmapped && texLigature(g.Rune) != "" {
		r.text = append(r.text, texLigature(g.Rune)...)
	} else {
		r.text = utf8.AppendRune(r.text, char)
	}
	r.ends[len(r.ends)-1] = len(r.text)
	r.previous = *g
}

// follow extends w by g, or starts the next word.
func (r *wordReader) follow(w *word, g *page.Glyph, link string) {
	em, gap, rise := w.size, g.Box.Left-w.Right, w.base-g.Y
	if g.Box == r.previous.Box { // the rest of a ligature
		gap = 0
	}
	space := 0.2 * em
	if isLetter(g.Rune) && !isUnspaced(g.Rune) && g.Style == r.previous.Style {
		space = min32(space, r.tracking+0.12*em) // tightly set lines have narrower spaces than PDFium finds
	}
	touches := gap < space && gap > -1.1*em && (!g.AfterSpace || gap < 0.12*em && abs(rise) > 0.1*em)
	isSameSize := abs(g.Size-em) < 0.1*em
	isAlike := link == w.link && (g.Style^w.style)&page.Struck == 0
	switch {
	case touches && abs(rise) < 0.15*em && isAlike && (isSameSize || g.Size < em):
		r.tracking = max32(gap, 0)
		w.Left, w.Right = min32(w.Left, g.Box.Left), max32(w.Right, g.Box.Right)
		if isLetter(g.Rune) {
			w.style &= g.Style
		}
	case em > 1.8*g.Size && rise > 0.8*g.Size && rise < em && gap > -g.Size && gap < g.Size &&
		isLetter(r.previous.Rune) && w.Width() < 1.2*em:
		// A drop capital starts the first of the lines beside it.
		w.base, w.size, w.Right = g.Y, g.Size, g.Box.Right
	default:
		glued := touches && abs(rise) < 0.7*max32(em, g.Size)
		raised := glued && g.Size < 0.9*em && rise > 0.2*em && !w.raised && !(gap < -0.2*em && isLetter(g.Rune))
		// A footnote's number is no part of its first word.
		glued = glued && (w.glued || em > 0.9*g.Size || rise > -0.2*g.Size)
		r.start(g, link)
		next := &r.words[len(r.words)-1]
		next.glued, next.raised = glued, raised
	}
}

func (r *wordReader) start(g *page.Glyph, link string) {
	r.text, r.tracking = append(r.text, ' '), g.Size
	r.ends = append(r.ends, len(r.text))
	r.words = append(r.words, word{
		Box: g.Box, base: g.Y, size: g.Size, link: link, style: g.Style, turn: g.Turn, tag: g.Cell,
	})
}

func (r *wordReader) finish() ([]word, string) {
	text, start := string(append(r.text, ' ')), 0
	for i := range r.words {
		w := &r.words[i]
		w.text, start = text[start+1:r.ends[i]], r.ends[i]
		w.Top, w.Bottom = w.base-ascent*w.size, w.base+descent*w.size
		if w.turn != 0 {
			w.Box = unturn(w.Box, 4-w.turn)
			w.base = w.Bottom
		}
	}
	return r.words, text
}
