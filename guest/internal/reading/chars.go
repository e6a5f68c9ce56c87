package reading

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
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
	// A character has at least one byte, so a step of one byte for each missing character never goes too far.
	at := 0
	for missing := r.chars; missing > 0 && at < length; {
		step := min(missing, length-at)
		missing -= countChars(text[at : at+step])
		at += step
	}
	for at < length && !utf8.RuneStart(text[at]) {
		at++
	}
	return at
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

// Each iteration of a loop is costly in Wasm, and the standard library takes one for each byte. countChars and
// lineEnd read 16 bytes at a time.
const (
	stepBytes = 16
	lowBits   = 0x0101010101010101
	highBits  = 0x8080808080808080
)

func asBytes(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// countChars counts the first bytes of code points.
func countChars(text string) int {
	count, rest := len(text), asBytes(text)
	for ; len(rest) >= stepBytes; rest = rest[stepBytes:] {
		x, y := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:])
		count -= bits.OnesCount64(x&^(x<<1)&highBits | y&^(y<<1)&highBits>>1)
	}
	for _, b := range rest {
		if !utf8.RuneStart(b) {
			count--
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
	const feeds = lowBits * '\n'
	for rest := asBytes(text[at:]); len(rest) >= stepBytes; rest, at = rest[stepBytes:], at+stepBytes {
		x, y := binary.LittleEndian.Uint64(rest)^feeds, binary.LittleEndian.Uint64(rest[8:])^feeds
		if ((x-lowBits)&^x|(y-lowBits)&^y)&highBits != 0 {
			break
		}
	}
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}
