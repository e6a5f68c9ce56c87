package markdown

import (
	"html"
	"unicode/utf8"
)

// appendDecoded appends s with its character references decoded.
func appendDecoded(out, s []byte, inAttribute bool) []byte {
	for {
		at := find(s, 0, '&')
		out = append(out, s[:at]...)
		if at == len(s) {
			return out
		}
		length := referenceLength(s[at:])
		reference := s[at : at+length]
		s = s[at+length:]
		switch string(reference) {
		case "&", "&amp;":
			out = append(out, '&')
		case "&lt;":
			out = append(out, '<')
		case "&gt;":
			out = append(out, '>')
		case "&quot;":
			out = append(out, '"')
		case "&#39;", "&#x27;":
			out = append(out, '\'')
		case "&nbsp;", "&#160;":
			out = append(out, "\u00a0"...)
		default:
			decoded := html.UnescapeString(string(reference))
			if inAttribute && isQueryKey(reference, decoded, s) {
				out = append(out, reference...)
			} else {
				out = append(out, decoded...)
			}
		}
	}
}

// referenceLength measures what may be a reference at the start of s, with its semicolon if it has one.
func referenceLength(s []byte) int {
	const longestName = 32
	i := 1
	if i < len(s) && s[i] == '#' {
		i++
	}
	for i < len(s) && i <= longestName && isAlnum(s[i]) {
		i++
	}
	if i > 1 && i < len(s) && s[i] == ';' {
		i++
	}
	return i
}

// isQueryKey recognises the likes of "&copy=1" and "&region", which stay as they are in an attribute.
func isQueryKey(reference []byte, decoded string, rest []byte) bool {
	if reference[1] == '#' {
		return false
	}
	if reference[len(reference)-1] == ';' {
		return utf8.RuneCountInString(decoded) > 2
	}
	return utf8.RuneCountInString(decoded) > 1 || len(rest) > 0 && rest[0] == '='
}

// decoder decodes into a buffer that it reuses.
type decoder struct{ buffer []byte }

// decode returns s decoded. The result is valid until the next call.
func (d *decoder) decode(s []byte, inAttribute bool) []byte {
	if find(s, 0, '&') == len(s) {
		return s
	}
	d.buffer = appendDecoded(d.buffer[:0], s, inAttribute)
	return d.buffer
}
