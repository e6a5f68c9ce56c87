package layout

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"airlock/guest/internal/symbolfont"
	"airlock/guest/modules/pdf/internal/page"
)

// plainRune returns the character that a reader sees in a glyph, or zero for none.
func plainRune(r rune, style page.Style) rune {
	switch {
	case style&page.Wingdings != 0 && (r <= 0xFF || r>>8 == 0xF0):
		return cmp.Or(symbolfont.Wingdings(byte(r)), 0xF000|r)
	case r > ' ' && r < 0x7F:
		return r
	case r < ' ':
		return utf8.RuneError
	case r == 0xAD: // a soft hyphen that is drawn
		return '-'
	case r >= 0x2F00 && r <= 0x2FD5: // fonts often map an ideograph to the radical that looks the same
		same, _ := utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		return same
	case r>>8 == 0xF0:
		return privateSymbol(r)
	case r == 0x200C || r == 0x200D:
		return r
	case !utf8.ValidRune(r) || r == 0xFFFE || r == 0xFFFF,
		unicode.IsControl(r), unicode.IsSpace(r), r > 0x2000 && unicode.Is(unicode.Cf, r):
		return 0
	}
	return r
}

// texLigature gives the letters that TeX's text fonts have at a place below the space.
func texLigature(code rune) string {
	if place := code &^ 0x10; code < ' ' && place >= 0x0B && place <= 0x0F {
		return []string{"ff", "fi", "fl", "ffi", "ffl"}[place-0x0B]
	}
	return ""
}

// privateSymbol reads a sign that Word has left in Unicode's private area. The font is most often Symbol, but other
// fonts have bullets where it has Greek letters, so only the commonest of those are taken.
func privateSymbol(r rune) rune {
	sign := symbolfont.Symbol(byte(r))
	if sign == 0 || unicode.IsLetter(sign) && !strings.ContainsRune("αβμ", sign) {
		return r
	}
	return sign
}

func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= 0x80 && unicode.IsLetter(r) }

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func isRightToLeft(r rune) bool {
	return r >= 0x590 && r <= 0x8FF || r >= 0xFB1D && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC
}

// isUnspaced reports whether r belongs to Chinese or Japanese, which put no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0x2E80 && r <= 0x9FFF || r >= 0xF900 && r <= 0xFAFF || r >= 0xFF00 && r <= 0xFF9F ||
		r >= 0x20000 && r <= 0x3FFFF
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

func startsLower(text string) bool { return unicode.IsLower(firstRune(text)) }

// endsSentence reports whether text ends with a stop, closing quotes and brackets aside.
func endsSentence(text string) bool {
	return strings.ContainsRune(".!?:。！？：", lastRune(strings.TrimRight(text, `)]"'”’）`)))
}
