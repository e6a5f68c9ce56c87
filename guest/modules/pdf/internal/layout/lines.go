package layout

import (
	"math"
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// phrase is a run of words on one line with no wide gap, or else a whole table.
type phrase struct {
	page.Box
	words []word
	// base and size are those of its main text.
	base, size float32
	// order is its place in the order in which the file draws.
	order int
	table *table
}

func newPhrase(words []word, order int) *phrase {
	p := &phrase{Box: words[0].Box, words: words, order: order}
	main := &words[0]
	for i := range words {
		w := &words[i]
		p.Box = p.Union(w.Box)
		if w.size*w.Width() > main.size*main.Width() {
			main = w
		}
	}
	p.base, p.size = main.base, main.size
	return p
}

func (p *phrase) turned() bool { return p.table == nil && p.words[0].turn != 0 }

// isProse reports whether a phrase is long, and of many words.
func (p *phrase) isProse() bool {
	return p.table == nil && p.Width() >= proseWidth*p.size &&
		(len(p.words) >= 3 || isUnspaced(firstRune(p.words[0].text)))
}

// phrasesIn returns those whose middle lies in a box.
func phrasesIn(box page.Box, phrases []*phrase) []*phrase {
	return slices.DeleteFunc(slices.Clone(phrases), func(p *phrase) bool { return !box.Holds(p.Box) })
}

// wideGap is the least gap after w that is more than a space.
func wideGap(w *word) float32 {
	if w.style&page.Monospace != 0 {
		return 0.95 * w.size
	}
	return 0.8 * w.size
}

// joinWords groups the words that follow each other both in the file and on the page.
func joinWords(words []word, rules rules) []*phrase {
	const widestSpace = 3.5 // times wideGap
	var phrases []*phrase
	for len(words) > 0 {
		n, stretch := runLength(words, widestSpace, rules), float32(1)
		if isJustified(words[:n]) {
			stretch = widestSpace
		}
		for run := words[:n]; len(run) > 0; {
			length := runLength(run, stretch, rules)
			closeUpLetters(run[:length])
			phrases, run = append(phrases, newPhrase(run[:length:length], len(phrases))), run[length:]
		}
		words = words[n:]
	}
	return phrases
}

// closeUpLetters makes words again of a title whose letters are spaced out.
func closeUpLetters(words []word) {
	if len(words) < 5 || !all(words, func(w word) bool { return len(w.text) == 1 && isLetter(rune(w.text[0])) }) {
		return
	}
	spacing := 0.45 * words[0].size
	for i := 1; i < len(words); i++ {
		spacing = min32(spacing, words[i].Left-words[i-1].Right)
	}
	for i := 1; i < len(words); i++ {
		words[i].glued = words[i].Left-words[i-1].Right < spacing+0.1*words[0].size
	}
}

func runLength(words []word, stretch float32, rules rules) int {
	n := 1
	for n < len(words) && adjoin(&words[n-1], &words[n], stretch, rules) {
		n++
	}
	return n
}

func adjoin(a, b *word, stretch float32, rules rules) bool {
	if b.glued {
		return true
	}
	if a.turn != b.turn || a.leader || a.tag != b.tag {
		return false
	}
	em := max32(a.size, b.size)
	if a.turn != 0 {
		along := a.turn%2 == 0 && abs(a.Bottom-b.Bottom) < 0.5*em || a.turn%2 == 1 && overlap(a.Box, b.Box) > 0.5*em
		return along && a.Grown(0.8*em).Touches(b.Box)
	}
	gap := b.Left - a.Right
	return abs(a.base-b.base) < 0.5*em && gap > -0.5*em && gap < stretch*max32(wideGap(a), wideGap(b)) &&
		!rules.verticalBetween(a.Right-0.5, b.Left+0.5, a.MidY())
}

// isJustified reports whether the gaps in a line of prose are all spaces, which were widened alike to fill it.
func isJustified(words []word) bool {
	narrow, wide, lower := float32(math.MaxFloat32), float32(0), 0
	for i := 1; i < len(words); i++ {
		a, b := &words[i-1], &words[i]
		if b.glued {
			continue
		}
		gap := b.Left - a.Right
		narrow = min32(narrow, gap)
		if end := a.text[len(a.text)-1]; end == '.' || end == ':' || end == '?' || end == ',' || end == ';' {
			gap /= 2.5 // TeX widens these more
		}
		wide = max32(wide, gap)
		if b.text[0] >= 'a' {
			lower++
		}
	}
	return len(words) >= 4 && 5*lower >= 2*len(words) && wide < 1.2*narrow
}

// line is the phrases of a region that share a baseline, from left to right, or else a whole table.
type line struct {
	page.Box
	phrases    []*phrase
	base, size float32
	table      *table
}

// linesOf groups phrases into lines, from the top down.
func linesOf(phrases []*phrase) []*line {
	phrases = slices.Clone(phrases)
	slices.SortStableFunc(phrases, func(a, b *phrase) int { return ascending(a.base, b.base) })
	var lines []*line
	var widest float32
	for _, p := range phrases {
		if len(lines) == 0 || !last(lines).takes(p) {
			lines, widest = append(lines, &line{Box: p.Box, table: p.table}), -1
		}
		l := last(lines)
		l.phrases, l.Box = append(l.phrases, p), l.Union(p.Box)
		if weight := p.Width() * p.size; weight > widest {
			l.base, l.size, widest = p.base, p.size, weight
		}
	}
	for _, l := range lines {
		slices.SortStableFunc(l.phrases, func(a, b *phrase) int { return ascending(a.Left, b.Left) })
	}
	return lines
}

func (l *line) takes(p *phrase) bool {
	if l.table != nil || p.table != nil {
		return false
	}
	small, large := min32(l.size, p.size), max32(l.size, p.size)
	drop := p.base - l.base
	if drop < 0.35*small {
		return true
	}
	// A superscript or subscript lies further off, but beside the rest.
	return small < 0.9*large && drop < 0.5*large && drop < 0.8*small &&
		all(l.phrases, func(other *phrase) bool { return overlap(other.Box, p.Box) < small || other.size != p.size })
}

// words returns the line's words in reading order.
func (l *line) words() []word {
	if len(l.phrases) == 1 {
		return l.phrases[0].words
	}
	var words []word
	for _, p := range l.phrases {
		words = append(words, p.words...)
	}
	return words
}

func (l *line) first() *word { return &l.phrases[0].words[0] }

func (l *line) last() *word {
	words := last(l.phrases).words
	return &words[len(words)-1]
}

// has reports whether all of the line's words have a style. Marks and lone signs may differ.
func (l *line) has(style page.Style) bool {
	return l.table == nil && all(l.phrases, func(p *phrase) bool { return haveStyle(p.words, style) }) &&
		slices.ContainsFunc(l.phrases, func(p *phrase) bool { return p.words[0].style&style != 0 })
}

func haveStyle(words []word, style page.Style) bool {
	for i := range words {
		w := &words[i]
		if w.style&style == 0 && !w.raised && strings.ContainsFunc(w.text, isLetter) {
			return false
		}
		if style == page.Monospace && isUnspaced(firstRune(w.text)) {
			return false
		}
	}
	return true
}

// plainText joins words with spaces, for the rules to read. It is never output.
func plainText(words []word) string {
	if len(words) == 1 {
		return words[0].text
	}
	var text strings.Builder
	for i := range words {
		if i > 0 && !words[i].glued {
			text.WriteByte(' ')
		}
		if !words[i].raised {
			text.WriteString(words[i].text)
		}
	}
	return text.String()
}
