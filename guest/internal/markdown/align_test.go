//go:build bench

package markdown

import (
	"math"
	"strings"
	"unicode"
)

// answer is how a page's passages relate to its reference text.
type answer struct {
	// want is the share of each passage's words that the reference has, and weight about how much the page's
	// score depends on the passage.
	want, weight []float32
	words        [][]string
	reference    []string
}

// wordsOf splits text as the benchmark does.
func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_'
	})
}

func (l *layout) plainText(p *passage) string {
	var text []byte
	for i := p.from; i < p.to; i++ {
		if n := l.node(i); n.tag == tagText {
			text = appendDecoded(text, l.textOf(n), false)
		} else if n.tag.is(block|spaced) || n.tag == tagBr {
			text = append(text, ' ')
		}
	}
	return string(text)
}

// align matches runs of the page's words with runs of the reference, the longest first and each word once.
func align(l *layout, reference string) *answer {
	a := &answer{reference: wordsOf(reference)}
	var page []string
	for i := range l.passages {
		a.words = append(a.words, wordsOf(l.plainText(&l.passages[i])))
		page = append(page, a.words[i]...)
	}
	m := matching{page, a.reference, make([]bool, len(page)), make([]bool, len(a.reference))}
	for _, length := range []int{24, 8, 4} {
		m.matchRuns(length)
	}
	m.matchShort(a.words)
	matched := m.inPage
	for _, words := range a.words {
		found := 0
		for _, is := range matched[:len(words)] {
			found += int(bit(is))
		}
		matched = matched[len(words):]
		a.want = append(a.want, float32(found)/float32(max(len(words), 1)))
		a.weight = append(a.weight, float32(len(words))/float32(len(a.reference)+len(page)/8+30))
	}
	flatten(a.weight)
	return a
}

const flatness = 0.8

// flatten evens the weights out, within a page and between pages, since one long passage teaches less than many
// short ones.
func flatten(weights []float32) {
	var before, after float32
	for i, weight := range weights {
		weights[i] = float32(math.Pow(float64(weight), flatness))
		before, after = before+weight, after+weights[i]
	}
	for i := range weights {
		weights[i] *= float32(math.Sqrt(float64(before))) / max(after, math.SmallestNonzeroFloat32)
	}
}

type matching struct {
	page, reference     []string
	inPage, inReference []bool
}

// freeRuns lists the places of the reference's runs that are not matched yet.
func (m *matching) freeRuns(length int) map[string][]int {
	runs, free := map[string][]int{}, 0
	for end, taken := range m.inReference {
		if free++; taken {
			free = 0
		}
		if from := end + 1 - length; free >= length {
			run := strings.Join(m.reference[from:end+1], " ")
			runs[run] = append(runs[run], from)
		}
	}
	return runs
}

// match takes the words from i and j on, as far as they agree, if those are at least length.
func (m *matching) match(i, j, length, most int) bool {
	n := 0
	for n < most && i+n < len(m.page) && j+n < len(m.reference) &&
		!m.inPage[i+n] && !m.inReference[j+n] && m.page[i+n] == m.reference[j+n] {
		n++
	}
	for k := 0; n >= length && k < n; k++ {
		m.inPage[i+k], m.inReference[j+k] = true, true
	}
	return n >= length
}

func (m *matching) matchRuns(length int) {
	runs := m.freeRuns(length)
	for i := 0; i+length <= len(m.page); i++ {
		if m.inPage[i] {
			continue
		}
		for _, j := range runs[strings.Join(m.page[i:i+length], " ")] {
			if m.match(i, j, length, len(m.page)) {
				break
			}
		}
	}
}

// matchShort matches whole passages of a few words, where they are near matched text.
func (m *matching) matchShort(passages [][]string) {
	const longest, near = 3, 12
	var runs [longest + 1]map[string][]int
	for length := 1; length <= longest; length++ {
		runs[length] = m.freeRuns(length)
	}
	i := 0
	for _, words := range passages {
		isNear := false
		for _, is := range m.inPage[max(i-near, 0):min(i+len(words)+near, len(m.page))] {
			isNear = isNear || is
		}
		if isNear && len(words) <= longest {
			for _, j := range runs[len(words)][strings.Join(words, " ")] {
				if m.match(i, j, len(words), len(words)) {
					break
				}
			}
		}
		i += len(words)
	}
}
