package layout

import "strings"

// Escape keeps text from being read as inline Markdown or HTML.
func Escape(text string) string { return escape(text, true) }

func escape(text string, brackets bool) string {
	var out []byte
	done := 0
	for i := range len(text) {
		if c := text[i]; c < 'a' && isMarkup(text, i, brackets) || c == '~' {
			out, done = append(append(out, text[done:i]...), '\\'), i
		}
	}
	if out == nil {
		return text
	}
	return string(append(out, text[done:]...))
}

func isMarkup(text string, i int, brackets bool) bool {
	switch text[i] {
	case '`':
		return true
	case '\\':
		return i+1 == len(text) || !isLetter(firstRune(text[i+1:]))
	case '*':
		return !strings.HasSuffix(text[:i], " ") || !strings.HasPrefix(text[i+1:], " ")
	case '_':
		isWordy := func(r rune) bool { return isLetter(r) || isDigit(r) }
		return !isWordy(lastRune(text[:i])) || !isWordy(firstRune(text[i+1:]))
	case '<':
		next := firstRune(text[i+1:])
		return i+1 == len(text) || isLetter(next) || strings.ContainsRune("/!?", next)
	case ']':
		return brackets && (strings.HasPrefix(text[i+1:], "(") || strings.HasPrefix(text[i+1:], ":"))
	case '&':
		name, _, isEntity := strings.Cut(text[i+1:min(len(text), i+34)], ";")
		return isEntity && name != "" && !strings.Contains(name, " ")
	}
	return false
}

// EscapeStart keeps the start of a line from being read as a heading, list, quotation or table.
func EscapeStart(text string) string {
	if strings.ContainsRune("#>|+-=", firstRune(text)) {
		return `\` + text
	}
	if rest := strings.TrimLeft(text, "0123456789"); rest != text && isListStop(rest) {
		return text[:len(text)-len(rest)] + `\` + rest
	}
	return text
}

func isListStop(text string) bool {
	return text == "." || text == ")" || strings.HasPrefix(text, ". ") || strings.HasPrefix(text, ") ")
}
