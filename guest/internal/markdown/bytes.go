package markdown

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// asString is s without a copy, for a function that does not keep it.
func asString(s []byte) string { return unsafe.String(unsafe.SliceData(s), len(s)) }

// find returns the index of the first c at or after from, or len(s). It reads 16 bytes a turn:
// in Wasm, bytes.IndexByte reads one.
func find(s []byte, from int, c byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	pattern := ones * uint64(c)
	for ; from+16 <= len(s); from += 16 {
		part := (*[16]byte)(s[from:])
		x, y := binary.LittleEndian.Uint64(part[:8])^pattern, binary.LittleEndian.Uint64(part[8:])^pattern
		x, y = (x-ones)&^x&highs, (y-ones)&^y&highs
		if x|y == 0 {
			continue
		}
		if x != 0 {
			return from + bits.TrailingZeros64(x)/8
		}
		return from + 8 + bits.TrailingZeros64(y)/8
	}
	for from < len(s) && s[from] != c {
		from++
	}
	return min(from, len(s))
}

func isSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f')
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }

func isAlnum(c byte) bool { return isLetter(c) || isDigit(c) }

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// hasPrefixFold compares without regard to ASCII case. prefix is in lower case.
func hasPrefixFold(s []byte, prefix string) bool {
	if len(s) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(s[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func equalFold(s []byte, word string) bool { return len(s) == len(word) && hasPrefixFold(s, word) }

// mentions says whether a class has one of these parts, in any case. Only its start counts, since many elements
// may ask about one class.
func mentions(class []byte, parts ...string) bool {
	const longest = 200
	class = class[:min(len(class), longest)]
	for i, c := range class {
		for _, part := range parts {
			if c|0x20 == part[0] && hasPrefixFold(class[i:], part) {
				return true
			}
		}
	}
	return false
}

func trim(s []byte) []byte {
	from, to := 0, len(s)
	for from < to && s[from] <= ' ' {
		from++
	}
	for from < to && s[to-1] <= ' ' {
		to--
	}
	return s[from:to]
}

// collapse trims s and reduces each run of white space in it to one space, in place.
func collapse(s []byte) []byte {
	out := s[:0]
	for _, c := range trim(s) {
		if !isSpace(c) {
			out = append(out, c)
		} else if out[len(out)-1] != ' ' {
			out = append(out, ' ')
		}
	}
	return out
}

// number reads the digits that s starts with, up to the eight that a list marker leaves room for.
func number(s []byte, otherwise int) int {
	s = trim(s)
	value, i := 0, 0
	for ; i < len(s) && i < 8 && isDigit(s[i]); i++ {
		value = value*10 + int(s[i]-'0')
	}
	if i == 0 {
		return otherwise
	}
	return value
}

// longestRun measures the longest run of c in s.
func longestRun(s []byte, c byte) int {
	longest := 0
	for i := find(s, 0, c); i < len(s); i = find(s, i, c) {
		from := i
		for i < len(s) && s[i] == c {
			i++
		}
		longest = max(longest, i-from)
	}
	return longest
}
