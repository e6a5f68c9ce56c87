package secret

import "strings"

// ScrubJSON is [Set.Scrub] for JSON, which stays JSON: a secret inside a string is masked there, and a
// number that it touches becomes a masked string.
func (s *Set) ScrubJSON(text string) string {
	spans := s.find(text)
	if len(spans) == 0 {
		return text
	}
	// hidden must be asked about rising offsets.
	hidden := func(start, end int) bool {
		for len(spans) > 0 && spans[0].end <= start {
			spans = spans[1:]
		}
		return len(spans) > 0 && spans[0].start < end
	}
	var out strings.Builder
	inString, masking := false, false
	for at := 0; at < len(text); {
		end, isSyntax := nextUnit(text, at, inString)
		wasMasking := masking
		masking = !isSyntax && hidden(at, end)
		switch {
		case !masking:
			out.WriteString(text[at:end])
		case !inString:
			out.WriteString(`"` + Mask + `"`)
		case !wasMasking:
			out.WriteString(Mask)
		}
		inString = inString != (text[at] == '"')
		at = end
	}
	return out.String()
}

// nextUnit finds the end of what cannot be masked in part: an escape, a byte of a string, or a bare value.
func nextUnit(text string, at int, inString bool) (end int, isSyntax bool) {
	const syntax = "\"{}[]:, \t\r\n"
	switch {
	case text[at] == '"' || !inString && strings.IndexByte(syntax, text[at]) >= 0:
		return at + 1, true
	case !inString:
		if length := strings.IndexAny(text[at:], syntax); length >= 0 {
			return at + length, false
		}
		return len(text), false
	case strings.HasPrefix(text[at:], `\u`):
		return min(at+6, len(text)), false
	case text[at] == '\\':
		return min(at+2, len(text)), false
	}
	return at + 1, false
}
