package layout

import (
	"slices"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/pdf/internal/page"
)

// markStruck finds the glyphs that an annotation strikes out, or that a line of their own length runs through.
func markStruck(p *page.Page, horizontal []rule) {
	if len(horizontal)+len(p.Struck) == 0 {
		return
	}
	for rest := p.Glyphs; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Y == rest[0].Y {
			n++
		}
		line, base, em := rest[:n], rest[0].Y, rest[0].Size
		rest = rest[n:]
		for _, area := range p.Struck {
			if y := base - 0.3*em; area.Top <= y && y <= area.Bottom {
				strike(glyphsWithin(line, area.Left, area.Right))
			}
		}
		for _, rule := range between(horizontal, base-0.45*em, base-0.17*em) {
			under := glyphsWithin(line, rule.from, rule.to)
			if len(under) > 1 && under[0].Turn == 0 && abs(under[0].Box.Left-rule.from) < 0.6*em &&
				abs(last(under).Box.Right-rule.to) < 0.6*em {
				strike(under)
			}
		}
	}
}

func glyphsWithin(line []page.Glyph, left, right float32) []page.Glyph {
	isWithin := func(g page.Glyph) bool { return left <= g.Box.MidX() && g.Box.MidX() <= right }
	return line[max(slices.IndexFunc(line, isWithin), 0) : lastIndex(line, isWithin)+1]
}

func strike(glyphs []page.Glyph) {
	for i := range glyphs {
		glyphs[i].Style |= page.Struck
	}
}

func (w word) isStruck() bool { return w.style&page.Struck != 0 }

// remarkBlocks writes each annotation as a quotation, with the words that it marks.
func (r *reader) remarkBlocks() (blocks []Block) {
	const longestQuote, longestName = 200, 80
	for _, remark := range r.remarks {
		var marked []word
		for _, area := range remark.Marked {
			for _, p := range r.phrases {
				if area.Touches(p.Box) {
					isOutside := func(w word) bool { return !area.Holds(w.Box) }
					marked = append(marked, slices.DeleteFunc(slices.Clone(p.words), isOutside)...)
				}
			}
		}
		text := remark.Kind
		if remark.Author != "" {
			text += " by " + mdtext.Line(remark.Author, longestName)
		}
		if len(marked) > 0 {
			text += " on “" + mdtext.Line(plainText(marked), longestQuote) + "”"
		}
		switch {
		case remark.Text != "":
			text += ": " + mdtext.Line(remark.Text, len(remark.Text))
		case len(marked) == 0:
			blocks = append(blocks, Block{Kind: Omitted, Label: "annotation without text"})
			continue
		case remark.Author == "" && all(marked, word.isStruck):
			continue
		}
		blocks = append(blocks, Block{Kind: Remark, Markdown: "> " + mdtext.Inline(text)})
	}
	return blocks
}

// pictureBlocks names the page's pictures, and its drawings that are no chart.
func (r *reader) pictureBlocks(charts []page.Box) (blocks []Block) {
	const smallest = 16 // a smaller one is a bullet, or a piece of a border
	var seen []page.Box
	for _, image := range r.images[:min(len(r.images), maxShades)] {
		// A file may cut one picture into strips.
		isNew := !slices.ContainsFunc(seen, image.Grown(0.5).Touches)
		if max32(image.Width(), image.Height()) > smallest && min32(image.Width(), image.Height()) > thin {
			seen = append(seen, image)
			if isNew {
				blocks = append(blocks, Block{Kind: Omitted, Label: "picture"})
			}
		}
	}
	isDrawing := func(curve page.Box) bool {
		framesText := slices.ContainsFunc(r.phrases, func(p *phrase) bool { return p.isProse() && curve.Covers(p.Box) })
		return !framesText && !slices.ContainsFunc(charts, curve.Touches)
	}
	large := slices.DeleteFunc(slices.Clone(r.curves[:min(len(r.curves), maxShades)]), func(curve page.Box) bool {
		return min32(curve.Width(), curve.Height()) < 2*smallest
	})
	if slices.ContainsFunc(large, isDrawing) {
		blocks = append(blocks, Block{Kind: Omitted, Label: "drawing"})
	}
	for _, text := range r.descriptions {
		text = mdtext.Inline(mdtext.Line(text, len(text)))
		blocks = append(blocks, Block{Kind: Remark, Markdown: "> Picture: " + text})
	}
	return blocks
}
