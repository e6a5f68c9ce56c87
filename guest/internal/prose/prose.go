// Package prose fits text from pages into the lines of a result, and compares names.
package prose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Clip cuts text to at most size bytes, between characters, and marks the cut.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := max(size-len(ellipsis), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}

// Line makes text one clipped line, with nothing that could steer a terminal or pass for a line of ours.
func Line(text string, size int) string {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	})
	return Clip(strings.Join(words, " "), size)
}

// Count writes "1 item" or "2 items".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Section lists lines under a heading in at most size bytes, and says how many did not fit.
// It is empty where there are no lines.
func Section(heading string, lines []string, size int) string {
	const lastLineRoom, lineSize = 24, 400
	if len(lines) == 0 {
		return ""
	}
	var out strings.Builder
	out.WriteString(heading + "\n")
	for i, line := range lines {
		line = "  " + Line(line, lineSize) + "\n"
		if out.Len()+len(line)+lastLineRoom > size {
			fmt.Fprintf(&out, "  … %d more\n", len(lines)-i)
			break
		}
		out.WriteString(line)
	}
	return out.String()
}

// List joins names with commas in one clipped line, or says "none".
func List(names []string, size int) string {
	return Line(cmp.Or(strings.Join(names, ", "), "none"), size)
}

// AppendNew appends those of the items that the list does not have yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Fold makes the spellings of a name equal: per_page, perPage and Per-Page all give "perpage".
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// OneOf reports whether word is among the space-separated words.
func OneOf(word, words string) bool {
	for candidate := range strings.SplitSeq(words, " ") {
		if candidate == word {
			return true
		}
	}
	return false
}

// Mentions reports whether text holds one of the lower-case phrases, in any case.
func Mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// IsDigits reports whether text is one or more ASCII digits.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
