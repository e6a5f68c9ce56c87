package reading

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/internal/prose"
)

const (
	maxTerms      = 32
	maxForms      = 63
	maxQueryBytes = 400
)

// How well a place in the text matches a term, out of exact.
const (
	insideWord = 1
	inAddress  = 2
	wordStart  = 3
	synonym    = 5
	inflected  = 9
	exact      = 10
)

// query is what Find asks for.
type query struct {
	terms []term
	forms []form
	// name is the one identifier that the query is or holds, if any. tail is the index of its last part in terms.
	name string
	tail int
	// isName says that the query is one word and nothing else.
	isName bool
	// wantsNumber says that it asks for a date or an amount.
	wantsNumber bool
}

// term is something that the query asks for. Its text is in lower case.
type term struct {
	text string
	kind termKind
}

type termKind uint8

const (
	// kindPhrase is the whole query, or an identifier in it.
	kindPhrase termKind = iota
	kindWord
	// kindPair and kindCharacter are of a script without spaces.
	kindPair
	kindCharacter
)

// form is a way in which a text may spell a term.
type form struct {
	// text is in lower case. Its first stem bytes must match.
	text string
	stem int
	// inflects says that the text may have it with another ending.
	inflects bool
	// term is its index in the query's terms, and best the most that a match of the form counts for.
	term int
	best uint8
}

func parseQuery(text string) query {
	text = prose.Line(text, maxQueryBytes)
	fields := strings.Fields(text)
	q := query{tail: -1}
	q.wantsNumber = prose.Mentions(text, "when did", "when was", "when were", "what year", "which year", "what date",
		"how many", "how much", "how long", "how old", "how big", "how large", "percent", "多少", "哪年", "哪一年", "什么时候")
	var names []string
	for i, field := range fields {
		fields[i] = trimPunctuation(field)
		if len(fields) == 1 || isIdentifier(fields[i]) {
			names = append(names, fields[i])
		}
	}
	if len(names) == 1 {
		q.name, q.isName = names[0], len(fields) == 1 && !strings.ContainsFunc(names[0], isUnspaced)
		q.tail = q.add(lastPart(q.name), kindPhrase)
	}
	whole := strings.ToLower(strings.Join(fields, " "))
	q.add(whole, kindPhrase)
	for _, name := range names {
		q.add(name, kindPhrase)
	}
	q.addWords(meaningfulWords(whole))
	for i, t := range q.terms {
		q.addForm(i, t.text, exact)
	}
	if !q.isName {
		q.addRelatives(irregular, inflected)
		q.addRelatives(synonyms, synonym)
	}
	return q
}

// meaningfulWords leaves out those that only make a question of the rest, unless there are no others.
func meaningfulWords(text string) []string {
	shorter := text
	if strings.ContainsFunc(text, isUnspaced) {
		for stop := range strings.FieldsSeq(stopCharacters) {
			shorter = strings.ReplaceAll(shorter, stop, " ")
		}
	}
	words := slices.DeleteFunc(splitWords(shorter), func(word string) bool {
		return strings.Contains(stopWords, " "+word+" ")
	})
	if len(words) == 0 {
		return splitWords(text)
	}
	return words
}

// addWords adds them in order, and then each Chinese character by itself, since two words with one in common are
// often akin.
func (q *query) addWords(words []string) {
	var characters []rune
	for _, word := range words {
		runes := []rune(word)
		switch {
		case !isUnspaced(runes[0]):
			q.add(word, kindWord)
		case len(runes) > 1 || len(words) == 1:
			q.add(word, kindPair)
			fallthrough
		default:
			characters = append(characters, runes...)
		}
	}
	for _, character := range characters {
		if len(words) > 1 && (unicode.Is(unicode.Han, character) || slices.Contains(words, string(character))) {
			q.add(string(character), kindCharacter)
		}
	}
}

// add returns the index of the term, or -1 if there is no room for it.
func (q *query) add(text string, kind termKind) int {
	t := term{strings.ToLower(text), kind}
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

func (q *query) addForm(term int, text string, best uint8) {
	f := form{text: text, stem: len(text), inflects: q.terms[term].kind == kindWord, term: term, best: best}
	if f.inflects {
		f.stem = stemLength(text)
	}
	if len(q.forms) < maxForms {
		q.forms = append(q.forms, f)
	}
}

// addRelatives lets the words that a table puts beside a term stand for it.
func (q *query) addRelatives(table string, best uint8) {
	for i, t := range q.terms {
		if t.kind != kindWord && t.kind != kindPair {
			continue
		}
		for _, other := range relatives(table, t.text) {
			if !slices.ContainsFunc(q.forms, func(f form) bool { return f.text == other }) {
				q.addForm(i, other, best)
			}
		}
	}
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
