// Package mdtext writes a document's words into Markdown so that they stay words.
package mdtext

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean removes control characters other than tabs and line feeds, and mends what is not UTF-8.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

// Line returns text as one line of at most limit characters, with "…" where it was longer.
func Line(text string, limit int) string {
	text = Clean(strings.Join(strings.Fields(text), " "))
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	text = string([]rune(text)[:limit-1])
	const longestWord = 20
	if space := strings.LastIndexByte(text, ' '); space > 0 && space > len(text)-longestWord {
		text = text[:space]
	}
	return text + "…"
}

// Inline escapes text for the middle of a line or for a table's cell. A line break becomes <br>.
func Inline(text string) string {
	if isPlain(text) {
		return text
	}
	text = Clean(text)
	var out strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			out.WriteString("<br>")
		case c == '\t':
			out.WriteByte(' ')
		case isMarkup(text, i):
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// isPlain is the short way for most of a sheet's cells.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; !isAlphanumeric(c) && c != ' ' && (c < ',' || c > '/') {
			return false
		}
	}
	return true
}

func isMarkup(text string, i int) bool {
	next := byte(' ')
	if i+1 < len(text) {
		next = text[i+1]
	}
	switch text[i] {
	case '\\', '`', '*', '[', ']', '|', '~':
		return true
	case '_':
		return i == 0 || !isAlphanumeric(text[i-1]) || !isAlphanumeric(next)
	case '<':
		return next != ' ' && next != '='
	case '&':
		return next != ' ' && strings.Contains(text[i:min(i+32, len(text))], ";")
	}
	return false
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// Start keeps the result of [Inline] from opening a heading, a list or a quotation at the start of a line.
func Start(inline string) string {
	digits := len(inline) - len(strings.TrimLeft(inline, "0123456789"))
	rest := inline[digits:] + " "
	numbered := digits > 0 && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
	if numbered || digits == 0 && strings.IndexByte("#>+-=", rest[0]) >= 0 {
		return inline[:digits] + `\` + inline[digits:]
	}
	return inline
}

// Address returns a link's absolute address, or "" for one that leads nowhere on the web.
func Address(base, link string) string {
	link = strings.TrimSpace(link)
	target, err := url.Parse(link)
	if err != nil || link == "" {
		return ""
	}
	if from, err := url.Parse(base); err == nil {
		target = from.ResolveReference(target)
	}
	switch target.Scheme {
	case "http", "https", "ftp", "mailto":
		return target.String()
	}
	return ""
}

// Link joins the result of [Inline] and that of [Address], which may be empty.
func Link(inline, address string) string {
	if address == "" {
		return inline
	}
	var escaped strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || strings.IndexByte("()<>|\\`", c) >= 0 {
			const hex = "0123456789ABCDEF"
			escaped.Write([]byte{'%', hex[c>>4], hex[c&15]})
		} else {
			escaped.WriteByte(c)
		}
	}
	return "[" + inline + "](" + escaped.String() + ")"
}

// Fence returns a code block that nothing in code can end.
func Fence(language, code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimRight(Clean(code), "\n") + "\n" + fence
}

// Head returns the longest start of text within limit bytes, in whole lines where it has one.
func Head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if end := strings.LastIndexByte(text[:limit], '\n'); end > 0 {
		return text[:end+1]
	}
	return strings.ToValidUTF8(text[:limit], "")
}
