package layout

import (
	"slices"
	"unicode"

	"airlock/guest/modules/pdf/internal/page"
)

// cluster is a glyph with the characters that share its place: the rest of a ligature, and its marks.
type cluster struct {
	page.Glyph
	more []rune
}

// readLeftToRight moves the glyphs of Arabic and Hebrew so that all text reads from left to right, and mirrors a page
// that is mostly such. The other rules then need to know of one direction only.
func readLeftToRight(p *page.Page) {
	backward := count(p.Glyphs, func(g page.Glyph) bool { return readsBackward(g.Rune) })
	if backward == 0 {
		return
	}
	isMirrored := 2*backward > count(p.Glyphs, func(g page.Glyph) bool { return isLetter(g.Rune) })
	if isMirrored {
		p.Move(func(b page.Box) page.Box { return mirror(b, 0) })
	}
	reversesLigatures := !hasLamAlef(p.Glyphs)
	ordered := make([]page.Glyph, 0, len(p.Glyphs))
	for rest := p.Glyphs; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Turn == rest[0].Turn &&
			(abs(rest[n].Y-rest[0].Y) < 0.5*rest[0].Size || unicode.Is(unicode.Mn, rest[n].Rune)) {
			n++
		}
		line := rest[:n]
		rest = rest[n:]
		if line[0].Turn != 0 ||
			!isMirrored && !slices.ContainsFunc(line, func(g page.Glyph) bool { return readsBackward(g.Rune) }) {
			ordered = append(ordered, line...)
			continue
		}
		ordered = appendInOrder(ordered, clustersOf(line, reversesLigatures), isMirrored)
	}
	p.Glyphs = ordered
}

func readsBackward(r rune) bool { return r >= 0x590 && isRightToLeft(r) && unicode.IsLetter(r) }

// hasLamAlef reports whether the commonest ligature has its letters in order. PDFium reverses those of most files.
func hasLamAlef(glyphs []page.Glyph) bool {
	for i := 1; i < len(glyphs); i++ {
		if glyphs[i-1].Rune == 'ل' && glyphs[i].Rune == 'ا' && glyphs[i-1].Box == glyphs[i].Box {
			return true
		}
	}
	return false
}

// clustersOf returns the clusters of a line from left to right.
func clustersOf(line []page.Glyph, reversesLigatures bool) (clusters []cluster) {
	var marks []page.Glyph
	for _, g := range line {
		switch n := len(clusters); {
		case unicode.Is(unicode.Mn, g.Rune):
			marks = append(marks, g)
		case n == 0 || g.Box != clusters[n-1].Box:
			clusters = append(clusters, cluster{Glyph: g})
		case reversesLigatures && readsBackward(g.Rune):
			c := &clusters[n-1]
			c.Rune, c.more = g.Rune, slices.Insert(c.more, 0, c.Rune)
		default:
			clusters[n-1].more = append(clusters[n-1].more, g.Rune)
		}
	}
	slices.SortStableFunc(clusters, func(a, b cluster) int { return ascending(a.Box.MidX(), b.Box.MidX()) })
	for _, mark := range marks {
		at, _ := slices.BinarySearchFunc(clusters, mark.Box.MidX(), func(c cluster, x float32) int {
			return ascending(c.Box.Right, x)
		})
		if at = min(at, len(clusters)-1); at >= 0 {
			clusters[at].more = append(clusters[at].more, mark.Rune)
		}
	}
	return clusters
}

// appendInOrder orders each phrase of a line by itself, so that the cells of a row keep their places.
func appendInOrder(glyphs []page.Glyph, line []cluster, isMirrored bool) []page.Glyph {
	for len(line) > 0 {
		n := 1
		for n < len(line) && line[n].Box.Left-line[n-1].Box.Right < 0.8*line[n].Size && line[n].Cell == line[0].Cell {
			n++
		}
		orderPhrase(line[:n], isMirrored)
		for i, c := range line[:n] {
			c.AfterSpace = i == 0 || areSpaced(line[i-1], c)
			if !c.AfterSpace {
				c.Box.Left = min32(c.Box.Left, line[i-1].Box.Right)
			}
			c.X = c.Box.Left
			glyphs = append(glyphs, c.Glyph)
			for _, c.Rune = range c.more {
				c.AfterSpace, c.Box.Left = false, c.Box.Right
				glyphs = append(glyphs, c.Glyph)
			}
		}
		line = line[n:]
	}
	return glyphs
}

// areSpaced reports whether a space parts two clusters. Some files give only the ink's box, which leaves small gaps
// inside a word, and the engine may have put its space on either side.
func areSpaced(before, c cluster) bool {
	gap := c.Box.Left - before.Box.Right
	return gap > 0.22*c.Size || gap > 0.12*c.Size && (before.AfterSpace || c.AfterSpace)
}

// orderPhrase undoes the usual cases of Unicode's algorithm for bidirectional text.
func orderPhrase(phrase []cluster, isMirrored bool) {
	isBackward := func(c cluster) bool { return readsBackward(c.Rune) }
	isForward := func(c cluster) bool { return isLetter(c.Rune) && !isBackward(c) }
	backward, forward := count(phrase, isBackward), count(phrase, isForward)
	runsBackward := backward > forward || backward > 0 && isMirrored
	if runsBackward != isMirrored {
		flip(phrase)
	}
	if runsBackward {
		flipForwardRuns(phrase)
		turnBrackets(phrase)
		return
	}
	for i := 0; i < len(phrase); i++ {
		if isBackward(phrase[i]) {
			run := runOf(phrase[i:], isBackward, isForward)
			flip(run)
			flipForwardRuns(run)
			i += len(run)
		}
	}
}

// flipForwardRuns turns back the numbers and the words of other scripts in text that has been flipped.
func flipForwardRuns(text []cluster) {
	isBackward := func(c cluster) bool { return readsBackward(c.Rune) }
	isDigits := func(c cluster) bool { return unicode.IsDigit(c.Rune) }
	isForward := func(c cluster) bool { return isLetter(c.Rune) && !isBackward(c) }
	for i := 0; i < len(text); i++ {
		if !isDigits(text[i]) && !isForward(text[i]) {
			continue
		}
		run := runOf(text[i:], isForward, isBackward)
		if !isForward(last(run)) {
			n := 1 // a number ends at a space
			for i+n < len(text) && !isBackward(text[i+n]) && !areSpaced(text[i+n-1], text[i+n]) {
				n++
			}
			run = runOf(text[i:i+n], isDigits, isBackward)
		}
		flip(run)
		i += len(run) - 1
	}
}

// turnBrackets swaps the brackets of a phrase that closes one before it opens it. Files differ in whether they name a
// bracket by its look or by its meaning.
func turnBrackets(phrase []cluster) {
	for _, pair := range [][2]rune{{'(', ')'}, {'[', ']'}} {
		opens := slices.IndexFunc(phrase, func(c cluster) bool { return c.Rune == pair[0] })
		closes := slices.IndexFunc(phrase, func(c cluster) bool { return c.Rune == pair[1] })
		for i := closes; closes >= 0 && closes < opens && i < len(phrase); i++ {
			if at := slices.Index(pair[:], phrase[i].Rune); at >= 0 {
				phrase[i].Rune = pair[1-at]
			}
		}
	}
}

// runOf returns the start of text, up to the last cluster that belongs before one that ends the run.
func runOf(text []cluster, belongs, ends func(cluster) bool) []cluster {
	n := 1
	for i := 1; i < len(text) && !ends(text[i]); i++ {
		if belongs(text[i]) {
			n = i + 1
		}
	}
	return text[:n]
}

// flip reverses clusters within the room that they take.
func flip(run []cluster) {
	sum := run[0].Box.Left + last(run).Box.Right
	slices.Reverse(run)
	for i := range run {
		run[i].Box = mirror(run[i].Box, sum)
	}
}

// mirror reflects a box in the upright line at half of sum.
func mirror(b page.Box, sum float32) page.Box {
	b.Left, b.Right = sum-b.Right, sum-b.Left
	return b
}
