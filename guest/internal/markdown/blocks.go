package markdown

import (
	"slices"
	"strconv"
)

// gap is what separates the text written so far from the next. A wider gap replaces a narrower.
type gap uint8

const (
	gapNone gap = iota
	gapSpace
	gapLine
	gapBlock
)

// maxNesting bounds how deep lists and quotations are indented. Deeper ones carry on at that depth.
const maxNesting = 12

// container is an open quotation or list item.
type container struct {
	// number is an ordered item's number, or bullet or quotation.
	number int
	// list tells an item's list from its neighbours, and is zero for a quotation.
	list int32
	// otherMarker gives an item "*" or ")", since only a change of marker parts two lists of one kind.
	otherMarker bool
	// tight lets an item start on the line after the last text.
	tight bool
	// indentEnd is the length of the writer's indent inside the container.
	indentEnd int
}

const (
	bullet    = -1
	quotation = -2
)

// writer writes Markdown. Markers, indents and gaps wait for the text that they belong to, so an empty
// element leaves nothing behind.
type writer struct {
	out []byte
	// spare is how many more bytes may be written that no input accounts for: indents, empty cells,
	// and the base of relative links. It keeps the output in proportion to the input.
	spare int

	gap        gap
	containers []container
	// started counts the containers whose marker is written, and indent continues them.
	started int
	indent  []byte
	// ended is the outermost container that the open line was in and the next will not be.
	ended container
	// rule and headingLevel are waiting for the next line.
	rule         bool
	headingLevel int
	// oneLine turns the edges of blocks into spaces, and inCell into <br>.
	oneLine, inCell bool

	// lineAt is where the open line starts, and textAt where its text does. textAt is -1 between lines.
	lineAt, textAt int
	// lineLevel is the level of the heading that the open line is, or zero.
	lineLevel int

	marks
	inline
}

func (w *writer) separate(g gap) {
	if w.oneLine {
		g = gapSpace
	}
	w.gap = max(w.gap, g)
}

func (w *writer) lineBreak() {
	if w.gap == gapLine {
		w.separate(gapBlock)
	} else {
		w.separate(gapLine)
	}
}

// push opens a container, and reports whether it did.
func (w *writer) push(c container) bool {
	w.separate(gapBlock)
	if w.oneLine || w.inCell || len(w.containers) == maxNesting {
		return false
	}
	w.containers = append(w.containers, c)
	return true
}

func (w *writer) pop() {
	w.separate(gapBlock)
	last := w.containers[len(w.containers)-1]
	w.containers = w.containers[:len(w.containers)-1]
	if w.started > len(w.containers) {
		w.started, w.indent, w.ended = len(w.containers), w.indent[:0], last
		if w.started > 0 {
			w.indent = w.indent[:w.containers[w.started-1].indentEnd]
		}
	}
}

// reserve makes room for size more bytes. Doubling leaves less garbage than append's growth.
func (w *writer) reserve(size int) {
	if cap(w.out)-len(w.out) < size {
		w.out = slices.Grow(w.out, max(size, len(w.out)))
	}
}

// newline starts another line of the open block.
func (w *writer) newline() {
	w.out = append(w.out, '\n')
	w.lineAt = len(w.out)
	if w.spare > 0 && len(w.indent) > 0 {
		w.spare -= len(w.indent)
		w.out = append(w.out, w.indent...)
	}
}

// blankLine ends a line and leaves one empty.
func (w *writer) blankLine() {
	w.newline()
	for len(w.out) > w.lineAt && w.out[len(w.out)-1] == ' ' {
		w.out = w.out[:len(w.out)-1]
	}
}

// startLine ends the open line, writes the gap, and starts a line with the markers that are waiting.
func (w *writer) startLine() {
	hardBreak := w.gap == gapLine && w.textAt >= 0 && w.lineLevel == 0
	w.endLine()
	w.reserve(256)
	if len(w.out) > 0 {
		switch {
		case hardBreak:
			w.out = append(w.out, "  "...)
		case w.rule && w.started == 0:
			w.out = append(w.out, "\n\n---\n"...)
		case w.started == len(w.containers) || !w.containers[w.started].tight:
			w.blankLine()
		}
		w.newline()
	}
	for ; w.started < len(w.containers); w.started++ {
		w.writeMarker(&w.containers[w.started])
		w.ended.list = 0
	}
	w.ended.list = 0
	w.lineLevel = w.headingLevel
	if w.lineLevel > 0 {
		w.out = append(w.out, "###### "[6-w.headingLevel:]...)
	}
	w.gap, w.rule, w.headingLevel, w.textAt = gapNone, false, 0, len(w.out)
}

func (w *writer) writeMarker(c *container) {
	from, marks := len(w.out), "-."
	if before := &w.ended; before.list != 0 && (before.number == bullet) == (c.number == bullet) {
		// A list that carries on the numbers of the one before it is better joined to it.
		joins := before.list == c.list || c.number > 0 && c.number == before.number+1
		c.otherMarker = before.otherMarker == joins
		if c.otherMarker {
			marks = "*)"
		}
	}
	switch c.number {
	case quotation:
		w.out, w.indent = append(w.out, "> "...), append(w.indent, "> "...)
	case bullet:
		w.out, w.indent = append(w.out, marks[0], ' '), append(w.indent, "  "...)
	default:
		w.out = append(strconv.AppendInt(w.out, int64(c.number), 10), marks[1], ' ')
		w.indent = append(w.indent, "            "[:len(w.out)-from]...)
	}
	c.indentEnd = len(w.indent)
}

// endLine closes what is open in the line, and escapes what would make its text a block of another kind.
func (w *writer) endLine() {
	if w.textAt < 0 {
		return
	}
	if w.run != plain || w.linkOpen {
		w.closeInline()
	}
	text := w.out[w.textAt:]
	at := blockMarkerAt(text)
	if w.lineLevel > 0 {
		at = closingHashesAt(text)
	}
	if at >= 0 {
		w.insert(w.textAt+at, `\`)
	} else if at = definitionColonAt(text); at >= 0 {
		w.insert(w.textAt+at, " ") // it is in code, where nothing can be escaped
	}
	w.textAt = -1
}

// blockMarkerAt finds the character that makes a line a heading, quotation, list item, rule or table.
func blockMarkerAt(text []byte) int {
	if len(text) == 0 {
		return -1
	}
	switch text[0] {
	case '>', '|':
		return 0
	case '#', '-', '+', '=', ':':
		if len(text) == 1 || !isAlnum(text[1]) {
			return 0
		}
		return -1
	}
	at := 0
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	if at > 0 && at < len(text) && (text[at] == '.' || text[at] == ')') && (at+1 == len(text) || text[at+1] == ' ') {
		return at
	}
	return -1
}

// definitionColonAt finds the colon in "[`a]:`](b)", which would make a line a link definition and hide it.
func definitionColonAt(text []byte) int {
	if len(text) == 0 || text[0] != '[' {
		return -1
	}
	for at := 1; at+1 < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == ']' && text[at+1] == ':':
			return at + 1
		case text[at] == ']':
			return -1
		}
	}
	return -1
}

// closingHashesAt finds the hashes that Markdown would strip from the end of a heading.
func closingHashesAt(text []byte) int {
	at := len(text)
	for at > 0 && text[at-1] == '#' {
		at--
	}
	if at < len(text) && (at == 0 || text[at-1] == ' ') {
		return at
	}
	return -1
}

func (w *writer) insert(at int, s string) {
	w.out = append(w.out, s...)
	copy(w.out[at+len(s):], w.out[at:])
	copy(w.out[at:], s)
	w.moveMarks(at, len(s))
}

func (w *writer) noteMarks() {
	if w.marksWait {
		w.placeMarks(w.lineAt)
	}
}
