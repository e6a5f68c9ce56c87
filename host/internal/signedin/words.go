package signedin

import (
	_ "embed"
	"iter"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A run is telling from three uncommon words, five Chinese characters, six digits, or twelve common words.
const (
	telling = 24
	longRun = 12

	uncommonWeight = 8
	hanWeight      = 5
	digitWeight    = 4
	signWeight     = 3 // of another script that has no spaces
	commonWeight   = 1
)

const (
	// maxWordBytes cuts a long word into several, so that a part of a key is found too.
	maxWordBytes = 20
	// unlikelyByChance is the length from which a word counts inside a longer one.
	unlikelyByChance = 4
)

// word is the fingerprint of a word, and of it joined to the one before.
type word struct {
	alone, withPrevious uint64
	weight              uint8
	// countsAlone is false for a word that counts only beside its neighbour.
	countsAlone bool
}

//go:embed common.txt
var commonList string

// commonWords are those of ordinary prose, of web apps, and of Airlock's own results.
var commonWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for text := range strings.FieldsSeq(commonList) {
		set[text] = true
	}
	return set
})

func isCommon(text string) bool {
	for _, ending := range []string{"", "s", "es", "d", "ed", "ing", "ly", "er"} {
		stem, has := strings.CutSuffix(text, ending)
		if has && (commonWords()[stem] || len(ending) > 1 && commonWords()[stem+"e"]) {
			return true
		}
	}
	return false
}

// fingerprints weighs each word of text. A word of the site's own host name is its product's name, and tells nothing.
func fingerprints(text, host string) (words []word) {
	previous := ""
	for current, next := range split(text) {
		w := word{alone: fingerprint(current), withPrevious: fingerprint(previous + current)}
		if previous == "" {
			w.withPrevious = 0
		}
		w.weight, w.countsAlone = weigh(current, next)
		if w.countsAlone && strings.Contains(host, current) {
			w.weight, w.countsAlone = commonWeight, false
		}
		if w.weight == hanWeight && previous != "" && commonWords()[previous+current] {
			w.weight, words[len(words)-1].weight = 0, 0
		}
		words, previous = append(words, w), current
	}
	return words
}

// weigh says how much a word tells. next is the character after it.
func weigh(text string, next rune) (weight uint8, countsAlone bool) {
	first, _ := utf8.DecodeRuneInString(text)
	isNumber := !strings.ContainsFunc(text, unicode.IsLetter)
	hasDigit := strings.ContainsFunc(text, unicode.IsDigit)
	isYear := isNumber && len(text) == 4 && (text[:2] == "19" || text[:2] == "20")
	switch {
	case next == '@':
		return 2 * uncommonWeight, false
	case isCommon(text) || isYear || len(text) <= 2:
		return commonWeight, false
	case unicode.Is(unicode.Han, first):
		return hanWeight, false
	case standsAlone(first):
		return signWeight, false
	case isNumber:
		return uint8(digitWeight * len(text)), len(text) > 4 //nolint:gosec // at most maxWordBytes
	case hasDigit && len(text) <= 4: // such as a ref
		return commonWeight, false
	case hasDigit:
		return uint8(2 * len(text)), true //nolint:gosec // at most maxWordBytes
	}
	return uncommonWeight, true
}

// standsAlone reports whether r is of a script that has no spaces, where each character is taken as a word.
func standsAlone(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// split gives the words of text in lower case and without accents, each with the character after it.
func split(text string) iter.Seq2[string, rune] {
	return func(yield func(string, rune) bool) {
		var current []byte
		wasAlone := false
		for _, r := range norm.NFKD.String(text) + " " {
			if unicode.IsMark(r) {
				continue
			}
			inWord, isAlone := unicode.IsLetter(r) || unicode.IsDigit(r), standsAlone(r)
			if len(current) > 0 && (!inWord || isAlone || wasAlone || len(current)+utf8.RuneLen(r) > maxWordBytes) {
				if !yield(string(current), r) {
					return
				}
				current = current[:0]
			}
			if inWord {
				current, wasAlone = utf8.AppendRune(current, unicode.ToLower(r)), isAlone
			}
		}
	}
}
