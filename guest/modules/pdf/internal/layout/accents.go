package layout

import (
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"airlock/guest/modules/pdf/internal/page"
)

// isAccentOn reports whether one glyph is an accent that is drawn over or under a letter, as TeX does.
func isAccentOn(accent, letter *page.Glyph) bool {
	if combining(accent.Rune) == 0 || !isLetter(letter.Rune) || combining(letter.Rune) != 0 {
		return false
	}
	a, l := unturnGlyph(*accent, accent.Turn), unturnGlyph(*letter, accent.Turn)
	return l.Box.Left <= a.Box.MidX() && a.Box.MidX() <= l.Box.Right && abs(a.Y-l.Y) < 0.5*l.Size
}

// joinAccents joins each letter and its accent, which may be drawn first or second.
func joinAccents(glyphs []page.Glyph) []page.Glyph {
	kept := 0
	for i := 0; i < len(glyphs); i++ {
		g := &glyphs[i]
		if mark := combining(g.Rune); mark != 0 {
			if i+1 < len(glyphs) && isAccentOn(g, &glyphs[i+1]) {
				glyphs[i], glyphs[i+1] = glyphs[i+1], glyphs[i]
				g.AfterSpace = false // the gap decides
			} else if kept > 0 && isAccentOn(g, &glyphs[kept-1]) {
				if compose(&glyphs[kept-1].Rune, mark) {
					continue
				}
				*g = glyphs[kept-1]
				g.Rune, g.AfterSpace, g.Box.Left = mark, false, g.Box.Right
			}
		}
		if kept != i {
			glyphs[kept] = *g
		}
		kept++
	}
	return glyphs[:kept]
}

const enclosingCircle = 0x20DD

// combiningForms gives each accent as a combining mark. TeX's font of symbols has the ring of © and ® at '\r'.
var combiningForms = [...]rune{
	'\r': enclosingCircle, '`': 0x300, '´': 0x301, 'ˆ': 0x302, '˜': 0x303, '¯': 0x304, '˘': 0x306,
	'˙': 0x307, '¨': 0x308, '˚': 0x30A, '˝': 0x30B, 'ˇ': 0x30C, '¸': 0x327,
}

// combining returns the combining form of an accent, or zero.
func combining(accent rune) rune {
	if accent < 0 || int(accent) >= len(combiningForms) {
		return 0
	}
	return combiningForms[accent]
}

// compose puts a mark on a letter, if Unicode has one character for both.
func compose(letter *rune, mark rune) bool {
	both := string([]rune{*letter, mark})
	switch {
	case mark == enclosingCircle && *letter == 'c':
		both = "©"
	case mark == enclosingCircle && *letter == 'R':
		both = "®"
	case *letter == 'ı':
		both = "i" + string(mark)
	}
	both = norm.NFC.String(both)
	if utf8.RuneCountInString(both) != 1 {
		return false
	}
	*letter = firstRune(both)
	return true
}
