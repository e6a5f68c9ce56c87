package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// turnUpright turns the page so that the commonest direction of writing runs from left to right.
func turnUpright(p *page.Page) {
	markVerticalWriting(p.Glyphs)
	var counts [4]int
	for i := range p.Glyphs {
		counts[p.Glyphs[i].Turn]++
	}
	turn := uint8(slices.Index(counts[:], slices.Max(counts[:])))
	if turn == 0 {
		return
	}
	p.Move(func(b page.Box) page.Box { return unturn(b, turn) })
	for i := range p.Glyphs {
		p.Glyphs[i].Turn = (p.Glyphs[i].Turn - turn) % 4
	}
}

// unturn turns a box anticlockwise about the origin.
func unturn(b page.Box, quarters uint8) page.Box {
	for range quarters % 4 {
		b = page.Box{Left: b.Top, Top: -b.Right, Right: b.Bottom, Bottom: -b.Left}
	}
	return b
}

func unturnGlyph(g page.Glyph, quarters uint8) page.Glyph {
	origin := unturn(page.Box{Left: g.X, Top: g.Y, Right: g.X, Bottom: g.Y}, quarters)
	g.Box, g.X, g.Y, g.Turn = unturn(g.Box, quarters), origin.Left, origin.Top, (g.Turn-quarters)%4
	return g
}

// markVerticalWriting finds Chinese or Japanese that is written in columns, whose glyphs stand upright all the same.
func markVerticalWriting(glyphs []page.Glyph) {
	below := 0
	for i := 1; i < len(glyphs); i++ {
		g, before := &glyphs[i], &glyphs[i-1]
		if isUnspaced(g.Rune) && g.Turn == 0 && abs(g.X-before.X) < 0.3*g.Size &&
			abs(g.Y-before.Y-g.Size) < 0.3*g.Size {
			below++
		}
	}
	if 2*below <= len(glyphs) {
		return
	}
	for i := range glyphs {
		if g := &glyphs[i]; g.Turn == 0 {
			g.Turn, g.Box = 1, page.Box{Left: g.X, Top: g.Y, Right: g.X + g.Size, Bottom: g.Y + g.Size}
		}
	}
}
