package reading

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// room is how much may still be written.
type room struct{ chars, bytes int }

func newRoom(request Request) room {
	r := room{math.MaxInt32, math.MaxInt32}
	if request.MaxChars > 0 {
		r.chars = min(r.chars, request.MaxChars)
	}
	if request.MaxBytes > 0 {
		r.bytes = min(r.bytes, max(request.MaxBytes, utf8.UTFMax)) // a page must hold a character, or paging never ends
	}
	return r
}

// fit measures the longest start of text that fits and ends between code points.
func (r room) fit(text string) int {
	length := runeStart(text, max(0, min(len(text), r.bytes)))
	if length <= r.chars {
		return length
	}
	from := max(r.chars, 0)
	chars := countChars(text[:from])
	for i := from; i < length; i++ {
		if text[i]&0xC0 != 0x80 {
			if chars == from {
				return i
			}
			chars++
		}
	}
	return length
}

// take uses up room for text, if all of it fits.
func (r *room) take(text string) bool {
	if r.fit(text) < len(text) {
		return false
	}
	r.chars -= countChars(text)
	r.bytes -= len(text)
	return true
}

// runeStart moves at back to the start of a code point.
func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// countChars counts the first bytes of code points. In Wasm, utf8.RuneCountInString is several times slower.
func countChars(text string) int {
	count := 0
	for i := range len(text) {
		if text[i]&0xC0 != 0x80 {
			count++
		}
	}
	return count
}

// charCounter turns byte offsets into code points, counting from the last one that it was asked for.
type charCounter struct {
	text      string
	at, chars int
}

func (c *charCounter) before(at int) int {
	if at >= c.at {
		c.chars += countChars(c.text[c.at:at])
	} else {
		c.chars -= countChars(c.text[at:c.at])
	}
	c.at = at
	return c.chars
}

// lineEnd is the offset of the line feed that ends the line at, or the end of the text.
func lineEnd(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

// clip makes text one line of at most size bytes and an ellipsis.
func clip(text string, size int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) <= size {
		return text
	}
	return text[:runeStart(text, size)] + "…"
}

// lettersOf keeps the letters and digits of text, in lower case, so that a heading equals its slug.
func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
