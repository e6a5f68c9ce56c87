package reading

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/internal/prose"
)

// match says how well the form matches text from at, and where the match ends.
func (f *form) match(text string, at int) (quality uint8, end int) {
	matched, end := f.compare(text, at)
	if matched < f.stem {
		return 0, 0
	}
	if isWordBefore(text, at) && isWordAt(f.text, 0) {
		if matched < len(f.text) || matched < 3 || f.best < exact {
			return 0, 0
		}
		return insideWord, end
	}
	longestEnding := 4
	if matched > 5 {
		longestEnding = 6
	}
	ending := 0
	for ending <= longestEnding && isWordBefore(f.text, len(f.text)) && isWordAt(text, end+ending) {
		ending++
	}
	switch {
	case ending == 0 && matched == len(f.text):
		return exact, end
	case matched < 3:
		return 0, 0
	case ending <= longestEnding && f.inflects && (matched > 3 || isEnding(text[end-1:end+ending])):
		return inflected, end
	case matched == len(f.text) && f.best == exact:
		return wordStart, end
	}
	return 0, 0
}

// isEnding says whether what follows a short stem's last letter is an ending, and not the rest of another word.
func isEnding(fromLast string) bool {
	last, rest := fromLast[:1], fromLast[1:]
	return prose.OneOf(strings.TrimPrefix(rest, last), " e s y es ed ing ies ied")
}

// compare counts the bytes of the form that text repeats from at, whatever its case, Markdown's marks and line breaks.
func (f *form) compare(text string, at int) (matched, end int) {
	end = at
	for i := at; matched < len(f.text) && i < len(text); {
		c, want := text[i], f.text[matched]
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		switch {
		case c >= utf8.RuneSelf:
			got, size := utf8.DecodeRuneInString(text[i:])
			wanted, wantedSize := utf8.DecodeRuneInString(f.text[matched:])
			if got != wanted && (isUnspaced(got) || unicode.ToLower(got) != wanted) {
				return matched, end
			}
			i, matched = i+size, matched+wantedSize
			end = i
		case c == want || want == ' ' && c == '\n':
			i, matched = i+1, matched+1
			end = i
		case matched > 0 && i-end < 4 && (c == '\\' || c == '*' || c == '`'):
			i++
		default:
			return matched, end
		}
	}
	return matched, end
}
