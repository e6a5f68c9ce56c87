package markdown

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// style is how a run of text is marked. Runs never nest or cross the edge of a link: where styles
// overlap the highest wins, so no pair of markers can be read as part of another.
type style uint8

const (
	plain style = iota
	italic
	bold
	struck
	code
)

var markers = [...]string{italic: "*", bold: "**", struck: "~~", code: "`"}

// inline is the state within a line.
type inline struct {
	// depth counts the open elements of each style, and wanted is the highest among them.
	depth  [code + 1]int32
	wanted style
	// run is the style of the run that starts at runAt. marked says that it got its opening marker.
	run    style
	runAt  int
	marked bool

	// destination belongs to a link that is waiting for text or, if linkOpen, has some.
	destination           []byte
	linkWaiting, linkOpen bool
}

func (w *writer) changeStyle(s style, by int32) {
	w.depth[s] += by
	w.wanted = code
	for w.wanted > plain && w.depth[w.wanted] == 0 {
		w.wanted--
	}
}

// class sorts the bytes of text.
type class uint8

const (
	ordinary class = iota
	blank
	control
	meaningful // may mean something in Markdown
	wideLead   // may start a space, a control or an invisible character
)

var classes = func() (table [256]class) {
	for c := range ' ' {
		table[c] = control
	}
	table[0x7f] = control
	for _, c := range []byte(" \t\n\r\f") {
		table[c] = blank
	}
	for _, c := range []byte("\\*_[]<`~&$") {
		table[c] = meaningful
	}
	table[0xc2], table[0xe2], table[0xef] = wideLead, wideLead, wideLead
	return table
}()

// classifyWide sorts the character that s starts with, and returns its length.
func classifyWide(s []byte) (class, int) {
	r, size := utf8.DecodeRune(s)
	switch {
	case r == 0xa0 || r >= 0x2000 && r <= 0x200a || r == 0x2028 || r == 0x2029:
		return blank, size
	case r < 0xa0 || r == 0xad || r == 0x200b || r == 0xfeff:
		return control, size
	}
	return ordinary, size
}

// text writes decoded text, with white space collapsed, controls removed and markup escaped.
func (w *writer) text(s []byte) {
	w.reserve(len(s))
	var unclosed [len(delimiters)]bool
	for i := 0; i < len(s); {
		kind, size := classes[s[i]], 1
		if kind == wideLead {
			kind, size = classifyWide(s[i:])
		}
		if kind == blank && w.gap == gapNone {
			w.gap = gapSpace
			if w.run == code && w.wanted != code {
				w.closeRun(' ')
			}
		}
		if kind == blank || kind == control {
			i += size
			continue
		}
		if kind == meaningful && (s[i] == '\\' || s[i] == '$') && w.wanted != code {
			if length := texLength(s[i:], &unclosed); length > 0 {
				w.writeCode(s[i : i+length])
				i += length
				continue
			}
		}
		if w.gap != gapNone || w.run != w.wanted || w.linkWaiting || w.marksWait {
			first, _ := utf8.DecodeRune(s[i:])
			w.prepare(first, w.wanted)
		}
		if kind == meaningful && w.needsEscape(s, i) {
			w.out = append(w.out, '\\')
		}
		end := ordinaryEnd(s, i+size)
		w.out = append(w.out, s[i:end]...)
		i = end
	}
}

// ordinaryEnd finds the end of the words, and single spaces between them, that can be copied as they are.
func ordinaryEnd(s []byte, i int) int {
	for ; i < len(s); i++ {
		if c := s[i]; classes[c] != ordinary && (c != ' ' || i+1 == len(s) || classes[s[i+1]] != ordinary) {
			break
		}
	}
	return i
}

// needsEscape says whether s[i] could be read as markup. What follows s is unknown.
func (w *writer) needsEscape(s []byte, i int) bool {
	c := s[i]
	if w.run == code || c == '$' {
		return false
	}
	if i+1 == len(s) {
		return true
	}
	switch c {
	case '_':
		return i == 0 || !isAlnum(s[i-1]) || !isAlnum(s[i+1])
	case '<':
		return s[i+1] != ' '
	case '&':
		end := i + referenceLength(s[i:])
		return end == len(s) || s[end-1] == ';' || s[end] != ' ' && classes[s[end]] != ordinary
	}
	return true
}

// prepare writes all that must precede text in style s that starts with first.
func (w *writer) prepare(first rune, s style) {
	switch {
	case w.inCell && w.gap != gapNone && len(w.out) == w.textAt:
	case w.inCell && w.gap >= gapLine:
		w.closeInline()
		w.out = append(w.out, "<br>"...)
	case w.gap >= gapLine:
		w.startLine()
	case w.gap == gapSpace:
		if w.run != s || w.linkWaiting {
			w.closeRun(' ')
		}
		w.out = append(w.out, ' ')
	}
	w.gap = gapNone
	w.noteMarks()
	if w.linkWaiting {
		w.closeRun('[')
		if last := len(w.out) - 1; last >= w.textAt && w.out[last] == '!' {
			w.insert(last, `\`)
		}
		w.out = append(w.out, '[')
		w.linkWaiting, w.linkOpen = false, true
	}
	if w.run != s {
		if s == code {
			first = '`'
		}
		w.closeRun(first)
		w.openRun(s, first)
	}
}

// flanks says whether Markdown honours a marker between these characters, inside and outside its run.
func flanks(inside, outside rune) bool {
	if inside < utf8.RuneSelf && isAlnum(byte(inside)) || unicode.IsLetter(inside) {
		return true
	}
	if unicode.IsSpace(inside) {
		return false
	}
	return outside < utf8.RuneSelf && !isAlnum(byte(outside)) || unicode.IsPunct(outside)
}

func (w *writer) openRun(s style, first rune) {
	w.run, w.marked = s, s != plain
	if s != plain && s != code && len(w.out) > w.textAt {
		before, _ := utf8.DecodeLastRune(w.out)
		w.marked = before != '*' && before != '~' && flanks(first, before)
		if !w.marked && s == struck {
			// Struck text says the opposite without its marker, which is worth a space.
			w.out, w.marked = append(w.out, ' '), true
		}
	}
	if s == code && len(w.out) > w.textAt && w.out[len(w.out)-1] == '`' {
		w.out = append(w.out, ' ')
	}
	w.marked = w.marked && (s == code || !unicode.IsSpace(first))
	if w.marked {
		w.out = append(w.out, markers[s]...)
	}
	w.runAt = len(w.out)
}

// closeRun ends the open run before next, or takes its opening marker back if Markdown would show it.
func (w *writer) closeRun(next rune) {
	s, marked := w.run, w.marked
	w.run, w.marked = plain, false
	if !marked {
		return
	}
	if s == code {
		w.closeCode()
		return
	}
	last, _ := utf8.DecodeLastRune(w.out)
	switch {
	case s == struck && last == '~': // three tildes are no marker
		w.out = append(w.out[:len(w.out)-len(`\~`)], "&#126;"...)
		w.run, w.marked = s, true
		w.closeRun(next)
	case flanks(last, next):
		w.out = append(w.out, markers[s]...)
	case s == struck && !unicode.IsSpace(last):
		w.out = append(w.out, "~~ "...)
	default:
		w.out = slices.Delete(w.out, w.runAt-len(markers[s]), w.runAt)
	}
}

func (w *writer) closeCode() {
	if ticks := longestRun(w.out[w.runAt:], '`'); ticks > 0 {
		more := strings.Repeat("`", ticks)
		w.insert(w.runAt, more+" ")
		w.out = append(append(w.out, ' '), more...)
	}
	w.out = append(w.out, '`')
}

// closeInline closes the open run and link. A link around several blocks covers only the first.
func (w *writer) closeInline() {
	w.closeRun(' ')
	if w.linkOpen {
		w.out = append(append(append(w.out, "]("...), w.destination...), ')')
		w.linkOpen = false
	}
}

func (w *writer) endLink() {
	if w.linkOpen {
		w.closeInline()
	}
	w.linkWaiting = false
}

// image writes an image with its description.
func (w *writer) image(description, destination []byte) {
	w.prepare('!', plain)
	w.out = append(w.out, "!["...)
	wanted := w.wanted
	w.wanted = plain
	w.text(description)
	w.wanted, w.gap = wanted, gapNone
	w.out = append(append(append(w.out, "]("...), destination...), ')')
}
