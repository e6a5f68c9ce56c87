package reading

import "strings"

// maxAddressBytes bounds the search for an address's end, which keeps scanning linear.
const maxAddressBytes = 4096

// WithoutAddresses returns Markdown with only the text of its links and the descriptions of its images.
func WithoutAddresses(markdown string) string {
	if !strings.Contains(markdown, "](") {
		return markdown
	}
	var l layout
	l.scan(markdown)
	out := make([]byte, 0, len(markdown))
	at := 0
	for _, fence := range l.fences {
		out = appendWithoutAddresses(out, markdown[at:fence.start])
		out = append(out, markdown[fence.start:fence.end]...)
		at = fence.end
	}
	return string(appendWithoutAddresses(out, markdown[at:]))
}

func appendWithoutAddresses(out []byte, text string) []byte {
	var opened []int // where each open bracket stands in out
	inCode := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\n':
			opened, inCode = opened[:0], false
		case c == '`':
			inCode = !inCode
		case inCode:
		case c == '\\' && i+1 < len(text):
			out = append(out, c)
			i++
			c = text[i]
		case c == '[':
			opened = append(opened, len(out))
		case c == ']' && len(opened) > 0:
			bracket := opened[len(opened)-1]
			opened = opened[:len(opened)-1]
			if end := addressEnd(text, i); end > 0 && len(out)-bracket <= maxAddressBytes {
				out, i = withoutOpening(out, bracket), end-1
				continue
			}
		}
		out = append(out, c)
	}
	return out
}

// withoutOpening removes the "[" or "![" of a link from out.
func withoutOpening(out []byte, bracket int) []byte {
	start := bracket
	if start > 0 && out[start-1] == '!' && (start == 1 || out[start-2] != '\\') {
		start--
	}
	return append(out[:start], out[bracket+1:]...)
}

// addressEnd is where the address after the "]" at bracket ends, or zero if none follows.
func addressEnd(text string, bracket int) int {
	if !strings.HasPrefix(text[bracket:], "](") {
		return 0
	}
	depth := 0
	for i := bracket + 1; i < min(len(text), bracket+maxAddressBytes); i++ {
		switch text[i] {
		case '\\':
			i++
		case '(':
			depth++
		case ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		case '\n':
			return 0
		case ']':
			if strings.HasPrefix(text[i:], "](") {
				return 0
			}
		}
	}
	return 0
}
