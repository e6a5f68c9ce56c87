// Package mdtext writes a document's text as Markdown: [Inline] and [Start] escape it so that it stays text, and
// [Link], [Fence] and [Table] give it structure.
package mdtext

import (
	"fmt"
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

// Inline escapes what could be read as markup in the middle of a line, and no more: "[1]" and "2 * 3" stay as they
// are. A line break becomes <br>.
func Inline(text string) string { return escape(text, false) }

func escape(text string, allBrackets bool) string {
	if isPlain(text) {
		return text
	}
	text = Clean(text)
	var out strings.Builder
	out.Grow(len(text))
	for i := range len(text) {
		switch c := text[i]; {
		case c >= 'a' && c != '~':
			out.WriteByte(c)
		case c == '\n':
			out.WriteString("<br>")
		case c == '\t':
			out.WriteByte(' ')
		case allBrackets && (c == '[' || c == ']'), isMarkup(text[:i], c, text[i+1:]):
			out.WriteByte('\\')
			fallthrough
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}

// isPlain is a shortcut for most cells and lines, which have only letters, digits, spaces and ",-./".
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; (c|0x20 < 'a' || c|0x20 > 'z') && c != ' ' && (c < ',' || c > '9') {
			return false
		}
	}
	return true
}

// isMarkup reports whether Markdown could give c a meaning between these two texts.
func isMarkup(before string, c byte, after string) bool {
	const longestEntity, longestMailbox = 33, 65
	switch c {
	case '`', '~':
		return true
	case '\\':
		return !unicode.IsLetter(firstRune(after))
	case '*':
		return !strings.HasSuffix(before, " ") || !strings.HasPrefix(after, " ")
	case '_':
		previous, _ := utf8.DecodeLastRuneInString(before)
		return !isAlphanumeric(previous) || !isAlphanumeric(firstRune(after))
	case '<':
		next := firstRune(after)
		isEmail := next != ' ' && strings.Contains(after[:min(len(after), longestMailbox)], "@")
		return after == "" || unicode.IsLetter(next) || strings.ContainsRune("/!?", next) || isEmail
	case ']':
		return strings.HasPrefix(after, "(") || strings.HasPrefix(after, ":")
	case '&':
		name, _, isEntity := strings.Cut(after[:min(len(after), longestEntity)], ";")
		return isEntity && name != "" && !strings.Contains(name, " ")
	}
	return false
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Start keeps the result of [Inline] from opening a heading, list, quotation or table at the start of a line.
func Start(inline string) string {
	digits := len(inline) - len(strings.TrimLeft(inline, "0123456789"))
	rest := inline[digits:] + " "
	numbered := digits > 0 && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
	if numbered || digits == 0 && strings.IndexByte("#>|+-=", rest[0]) >= 0 {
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

// Link escapes text, and links it to the result of [Address] unless that is empty.
func Link(text, address string) string {
	label := escape(text, true)
	if address == "" {
		return label
	}
	var escaped []byte
	for _, c := range []byte(address) {
		if c <= ' ' || c >= 0x7F || strings.IndexByte("()<>|\\`\"", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return "[" + label + "](" + string(escaped) + ")"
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
