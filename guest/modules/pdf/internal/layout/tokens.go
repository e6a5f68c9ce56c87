package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// isFigure reports whether text is a number as tables write it, or a sign that stands for a missing one.
func isFigure(text string) bool {
	digits, letters := 0, 0
	for _, r := range text {
		if isDigit(r) {
			digits++
		} else if isLetter(r) {
			letters++
		}
	}
	if digits > 0 {
		return letters == 0 || letters <= 2 && letters <= digits && !isLetter(firstRune(text))
	}
	switch text {
	case "-", "–", "—", "−", "--", "..", "...", "…", "*", "†", "‡", "#", "NA", "N/A", "n/a", "n.a.", "(NA)", "(X)":
		return true
	}
	return false
}

// isYear reports whether text starts with a year. A row of years is a table's header, not its data.
func isYear(text string) bool {
	isCentury := strings.HasPrefix(text, "19") || strings.HasPrefix(text, "20")
	return isCentury && len(text)-len(strings.TrimLeft(text, "0123456789")) == 4
}

// isNumber reports whether text is a figure with digits.
func isNumber(text string) bool { return strings.ContainsFunc(text, isDigit) && isFigure(text) }

// isCurrency reports whether text is a sign such as € or US$.
func isCurrency(text string) bool {
	sign, size := utf8.DecodeLastRuneInString(text)
	return len(text)-size <= 2 && unicode.Is(unicode.Sc, sign) && !strings.ContainsFunc(text, isDigit)
}

func isBullet(text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	isPrivate := size == len(text) && r >= 0xE000 && r <= 0xF8FF
	return isPrivate || isOneOf("•◦▪▫■●○◆◇♦‣⁃·∙►▶➢➤❖-–—", text)
}

// isMarker reports whether text starts an item of a list. Those that are no bullet say something, and are kept.
func isMarker(text string) bool {
	return isBullet(text) || isEnumerator(text) || isOneOf("✓✔✗☑☒☐□", text)
}

func isOneOf(signs, text string) bool {
	r, size := utf8.DecodeRuneInString(text)
	return size == len(text) && strings.ContainsRune(signs, r)
}

// isEnumerator reports whether text numbers an item of a list: 1. 1) (1) [1] a. (a) iv) 1、
func isEnumerator(text string) bool {
	closed := strings.TrimRight(text, ".)]、）")
	name := strings.TrimLeft(closed, "([（")
	if closed == text || name == "" || len(name) > 4 {
		return false
	}
	isDecimal := len(name) <= 3 && strings.Trim(name, "0123456789") == ""
	return isDecimal || len(name) == 1 && isLetter(rune(name[0])) || strings.Trim(name, "ivx") == ""
}

// isDashes reports whether text is a rule that was typed.
func isDashes(text string) bool { return len(text) >= 5 && strings.Trim(text, "-_=—–─ ") == "" }
