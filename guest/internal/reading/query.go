package reading

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/internal/prose"
)

const (
	maxTerms      = 24
	maxQueryBytes = 400
)

// How well a place in the text matches a term, out of exact.
const (
	insideWord = 1
	inAddress  = 2
	wordStart  = 3
	inflected  = 8
	exact      = 10
)

// stopWords say nothing of what a question is about. In other languages they weigh little because they are common.
const stopWords = " a an and are as at be by can could do does for from how i if in is it its me my of on or should " +
	"that the there this to was we were what when where which who why will with would you your " +
	"什么 怎么 如何 怎样 哪些 哪个 是否 可以 为什 么样 请问 多少 "

// query is what Find asks for.
type query struct {
	terms []term
	// name is the one identifier that the query is or holds, if any. tail is the index of its last part in terms.
	name string
	tail int
}

// term is a word, an identifier, a pair of Chinese characters, or the whole query as a phrase.
type term struct {
	// text is in lower case. Its first stem bytes must match.
	text string
	stem int
	// word says that the term is one of the query's own words, which is worth naming if the text lacks it.
	word bool
}

func parseQuery(text string) query {
	fields := strings.Fields(prose.Line(text, maxQueryBytes))
	q := query{tail: -1}
	var names []string
	for i, field := range fields {
		fields[i] = trimPunctuation(field)
		if len(fields) == 1 || isIdentifier(fields[i]) {
			names = append(names, fields[i])
		}
	}
	if len(names) == 1 {
		q.name = names[0]
		q.tail = q.add(term{text: lastPart(q.name)})
	}
	q.add(term{text: strings.Join(fields, " ")})
	for _, name := range names {
		q.add(term{text: name})
	}
	words := splitWords(strings.ToLower(strings.Join(fields, " ")))
	meaningful := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return strings.Contains(stopWords, " "+word+" ")
	})
	if len(meaningful) == 0 {
		meaningful = words
	}
	for _, word := range meaningful {
		first, _ := utf8.DecodeRuneInString(word)
		q.add(term{text: word, stem: stemLength(word), word: !isUnspaced(first)})
	}
	return q
}

// add returns the index of the term, or -1 if there is no room for it.
func (q *query) add(t term) int {
	t.text = strings.ToLower(t.text)
	if t.stem == 0 {
		t.stem = len(t.text)
	}
	at := slices.IndexFunc(q.terms, func(other term) bool { return other.text == t.text })
	switch {
	case at >= 0:
		q.terms[at] = t
		return at
	case t.text == "" || len(q.terms) == maxTerms:
		return -1
	}
	q.terms = append(q.terms, t)
	return len(q.terms) - 1
}

// trimPunctuation takes off what a sentence puts around a word. An operator stays whole.
func trimPunctuation(field string) string {
	trimmed := strings.TrimRight(strings.TrimLeft(field, "\"'`(“「"), "\"'`().,:;?!”」？。，")
	if trimmed == "" {
		return field
	}
	return trimmed
}

// isIdentifier recognises os.walk, max_size, --force, std::move and readFile.
func isIdentifier(field string) bool {
	if strings.ContainsAny(field, "._:/$<>=|&+@") || strings.HasPrefix(field, "-") {
		return true
	}
	return strings.ContainsFunc(field[1:], unicode.IsUpper) && strings.ContainsFunc(field, unicode.IsLower)
}

// lastPart is "walk" of "os.walk": a manual often leaves out the rest where it defines a name.
func lastPart(name string) string {
	if at := strings.LastIndexAny(name, ".:#"); at > 0 && at < len(name)-1 && !unicode.IsDigit(rune(name[at+1])) {
		return name[at+1:]
	}
	return name
}

// splitWords cuts text at all but letters and digits. A script without spaces gives overlapping pairs of characters.
func splitWords(text string) []string {
	var words []string
	runes := []rune(text)
	for start, end := 0, 1; start < len(runes); start, end = end, end+1 {
		inRun := isSpacedLetter
		if isUnspaced(runes[start]) {
			inRun = isUnspaced
		}
		if !inRun(runes[start]) {
			continue
		}
		for end < len(runes) && inRun(runes[end]) {
			end++
		}
		if !isUnspaced(runes[start]) || end-start == 1 {
			words = append(words, string(runes[start:end]))
			continue
		}
		for i := start; i+2 <= end; i++ {
			words = append(words, string(runes[i:i+2]))
		}
	}
	return words
}

// stemLength leaves off an English ending, so that "removing" finds "removed".
func stemLength(word string) int {
	const shortest = 3
	for ending := range strings.FieldsSeq("ations ation ively ions ing ies ied ion ed es ly e s y") {
		stem, found := strings.CutSuffix(word, ending)
		if found && len(stem) >= shortest && (len(stem) > shortest || len(ending) == 1 || ending == "ing") {
			return len(stem)
		}
	}
	return len(word)
}

// isUnspaced reports whether r is a letter of Thai, Chinese, Japanese or Korean, where spaces do not mark words.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && r <= 0x0E7F || r >= 0x3040 && r <= 0xD7FF ||
		r >= 0xF900 && r <= 0xFAFF || r >= 0x20000 && r <= 0x3FFFF
}

func isSpacedLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9'
	}
	return !isUnspaced(r) && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

func isWordAt(text string, at int) bool {
	r, _ := utf8.DecodeRuneInString(text[at:])
	return isSpacedLetter(r)
}

func isWordBefore(text string, at int) bool {
	r, _ := utf8.DecodeLastRuneInString(text[:at])
	return isSpacedLetter(r)
}

// match says how well the term matches text from at, and where the match ends.
func (t *term) match(text string, at int) (quality uint8, end int) {
	matched, end := t.compare(text, at)
	if matched < t.stem {
		return 0, 0
	}
	if isWordBefore(text, at) && isWordAt(t.text, 0) {
		if matched < len(t.text) || matched < 3 {
			return 0, 0
		}
		return insideWord, end
	}
	const longestEnding = 4
	ending := 0
	for ending <= longestEnding && isWordBefore(t.text, len(t.text)) && isWordAt(text, end+ending) {
		ending++
	}
	switch {
	case ending == 0 && matched == len(t.text):
		return exact, end
	case matched < 3:
		return 0, 0
	case ending <= longestEnding && t.word && (matched > 3 || ending <= 1 || strings.HasPrefix(text[end:], "ing")):
		return inflected, end
	case matched == len(t.text):
		return wordStart, end
	}
	return 0, 0
}

// compare counts the bytes of the term that text repeats from at, whatever its case, Markdown's marks and line breaks.
func (t *term) compare(text string, at int) (matched, end int) {
	end = at
	for i := at; matched < len(t.text) && i < len(text); {
		c, want := text[i], t.text[matched]
		if c >= 'A' && c <= 'Z' {
			c += 'a' - 'A'
		}
		switch {
		case c >= utf8.RuneSelf:
			got, size := utf8.DecodeRuneInString(text[i:])
			wanted, wantedSize := utf8.DecodeRuneInString(t.text[matched:])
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
