package layout

import (
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/mdtext"
)

// The marks before text that is given as it is laid out.
const (
	uncheckedMark = "<!-- a table whose cells could not be told apart: its lines as laid out -->\n"
	chartMark     = "<!-- a chart: only its labels, as laid out -->\n"
)

// repeated returns what stands for an entry in the further cells that it spans.
func repeated(text string) string {
	const longest = 300
	if len(text) > longest {
		return "(the same)"
	}
	return text
}

// tableBlock writes a table, or its lines if the page does not bear it out.
func (r *reader) tableBlock(t *table) Block {
	if t.rows == 0 {
		return Block{Kind: Chart, Label: "chart", Markdown: chartMark + laidOut(t.entries)}
	}
	r.findHeader(t)
	if !r.holds(t) {
		return Block{Kind: UncheckedTable, Markdown: uncheckedMark + laidOut(t.entries)}
	}
	var out []byte
	// A first row of one entry across the table is its caption.
	start, first := 0, t.entries[0]
	if t.header > 1 && first.first == 0 && first.last == t.columns-1 && first.bottom == 0 {
		out, start = append(out, mdtext.Start(r.entryText(first))+"\n\n"...), 1
	}
	open := &OpenTable{columns: r.fromLeftEdge(t.columnBoxes(0)), titles: r.titlesOf(t, start)}
	open.isGuess = t.isHeaderGuessed()
	if t.header == 0 && r.goesOn(t) && !r.Before().isGuess {
		places := r.columnsBefore(t)
		open = r.Before()
		for _, e := range t.entries {
			e.first, e.last = places[e.first], places[e.last]
		}
	}
	var writer mdtext.Table
	out = writer.Header(out, open.titles[0]...)
	rows := make([][]string, t.rows)
	for i := range rows {
		rows[i] = make([]string, len(open.columns))
	}
	for _, e := range t.entries {
		text := r.entryText(e)
		for row := e.top; row <= e.bottom && e.top >= t.header; row++ {
			rows[row][e.first], text = text, repeated(text)
		}
	}
	for _, row := range slices.Concat(open.titles[1:], rows[t.header:]) {
		out = writer.Row(append(out, '\n'), row...)
	}
	if r.box.Bottom-t.Bottom > r.box.Height()/3 { // it had room to go on
		open = nil
	}
	return Block{Kind: Table, Markdown: string(out), Open: open}
}

// entryText keeps a break between two figures, which a space would make one.
func (r *reader) entryText(e *entry) string {
	lines := e.lines()
	var parts []string
	start := 0
	for i := 1; i <= len(lines); i++ {
		if i == len(lines) || areTwoValues(newCell(lines[i-1]), newCell(lines[i])) {
			parts, start = append(parts, r.inline(lines[start:i])), i
		}
	}
	return strings.Join(parts, "<br>")
}

// laidOut writes entries as a block of code, with each phrase at its own place in its line.
func laidOut(entries []*entry) string {
	const widestLine = 240
	var phrases []*phrase
	for _, e := range entries {
		for _, words := range e.lines() {
			phrases = append(phrases, joinWords(words, rules{})...)
		}
	}
	lines := linesOf(phrases)
	box, advance := phrases[0].Box, 0.5*phrases[0].size
	for _, l := range lines {
		box = box.Union(l.Box)
		for i, p := range l.phrases[1:] { // narrow enough for no phrase to push the next
			before := l.phrases[i]
			advance = min32(advance, (p.Left-before.Left)/float32(utf8.RuneCountInString(codeText(before.words))+2))
		}
	}
	advance = max32(advance, max32(box.Width()/widestLine, 0.3*phrases[0].size))
	var code strings.Builder
	for _, l := range lines {
		end := -1
		for _, p := range l.phrases {
			start, text := max(int((p.Left-box.Left)/advance+0.5), end+1), codeText(p.words)
			code.WriteString(strings.Repeat(" ", start-max(end, 0)) + text)
			end = start + utf8.RuneCountInString(text)
		}
		code.WriteByte('\n')
	}
	return mdtext.Fence("", code.String())
}

// codeText joins words with nothing escaped.
func codeText(words []word) string {
	var text strings.Builder
	for i := range words {
		if i > 0 {
			text.WriteString(separator(&words[i-1], &words[i]))
		}
		text.WriteString(words[i].text)
	}
	if slices.ContainsFunc(words, word.isStruck) {
		return "~~" + text.String() + "~~"
	}
	return text.String()
}
