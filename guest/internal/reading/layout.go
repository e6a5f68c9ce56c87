package reading

import (
	"sort"
	"strings"

	"airlock/guest/internal/prose"
)

// maxLabelBytes bounds a heading or a term where it is shown outside its place.
const maxLabelBytes = 120

// layout is the structure of a text, each list in the text's order.
type layout struct {
	headings []heading
	fences   []span
	terms    []Anchor
	tables   []span
}

// heading spans its whole section.
type heading struct {
	span
	level int
	// parent is the index of the heading that it stands under, or -1.
	parent int
}

// structure scans the text at first need: most requests are for a text that fits.
func (r *reader) structure() *layout {
	if r.layout != nil {
		return r.layout
	}
	r.layout = &layout{}
	if r.Markdown {
		r.layout.scan(r.Text)
	}
	for _, anchor := range r.Anchors {
		if anchor.Term {
			r.layout.terms = append(r.layout.terms, anchor)
		}
	}
	return r.layout
}

func (l *layout) scan(text string) {
	var fence string
	wasRow := false
	for at := 0; at < len(text); {
		end := lineEnd(text, at)
		line := text[at:end]
		marks, isRow := fenceMarks(line, fence == ""), strings.HasPrefix(line, "|")
		switch {
		case fence == "" && marks != "":
			fence = marks
			l.fences = append(l.fences, span{at, len(text)})
		case fence == "":
			if level := headingLevel(line); level > 0 {
				l.addHeading(heading{span: span{at, len(text)}, level: level})
			}
			if isRow && !wasRow {
				l.tables = append(l.tables, span{at, end})
			} else if isRow {
				l.tables[len(l.tables)-1].end = end
			}
		case strings.HasPrefix(marks, fence):
			fence = ""
			l.fences[len(l.fences)-1].end = end
		}
		at, wasRow = end+1, isRow && fence == ""
	}
}

func (l *layout) addHeading(h heading) {
	h.parent = len(l.headings) - 1
	for h.parent >= 0 && l.headings[h.parent].level >= h.level {
		l.headings[h.parent].end = h.start
		h.parent = l.headings[h.parent].parent
	}
	l.headings = append(l.headings, h)
}

// fenceMarks returns the run of marks with which line opens or closes a fence. One may open in a list item.
func fenceMarks(line string, opening bool) string {
	isPrefix := func(c byte) bool { return c == ' ' || c == '>' || opening && ')' <= c && c <= '9' }
	start := 0
	for start < len(line) && isPrefix(line[start]) {
		start++
	}
	if len(line) < start+3 || line[start] != '`' && line[start] != '~' {
		return ""
	}
	info := strings.TrimLeft(line[start:], line[start:start+1])
	marks := line[start : len(line)-len(info)]
	if len(marks) < 3 || strings.Contains(info, "`") || !opening && strings.TrimSpace(info) != "" {
		return ""
	}
	return marks
}

func headingLevel(line string) int {
	level := 0
	for level < len(line) && line[level] == '#' {
		level++
	}
	if level > 6 || level+1 >= len(line) || line[level] != ' ' {
		return 0
	}
	return level
}

// headingAt is the index of the last heading that starts at or before at, or -1.
func (l *layout) headingAt(at int) int {
	return sort.Search(len(l.headings), func(i int) bool { return l.headings[i].start > at }) - 1
}

// nextHeading is where the first heading after at starts, or otherwise.
func (l *layout) nextHeading(at, otherwise int) int {
	if next := l.headingAt(at) + 1; next < len(l.headings) {
		return l.headings[next].start
	}
	return otherwise
}

// termAt is the nearest term whose definition holds at.
func (l *layout) termAt(at int) (Anchor, bool) {
	i := sort.Search(len(l.terms), func(i int) bool { return l.terms[i].At > at }) - 1
	if i < 0 || l.terms[i].End <= at {
		return Anchor{}, false
	}
	return l.terms[i], true
}

// fenceAt is the block of code that holds at.
func (l *layout) fenceAt(at int) (span, bool) {
	i := sort.Search(len(l.fences), func(i int) bool { return l.fences[i].end > at })
	if i == len(l.fences) || !l.fences[i].holds(at) {
		return span{}, false
	}
	return l.fences[i], true
}

// label is the line that starts at, as plain text.
func (r *reader) label(at int) string {
	const longest = 2000
	line := r.Text[at:lineEnd(r.Text[:runeStart(r.Text, min(len(r.Text), at+longest))], at)]
	line = WithoutAddresses(line[headingLevel(line):])
	var plain strings.Builder
	inCode := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '`':
			inCode = !inCode
		case c == '\\' && !inCode && i+1 < len(line):
			i++
			plain.WriteByte(line[i])
		case c != '*' || inCode:
			plain.WriteByte(c)
		}
	}
	return prose.Line(plain.String(), maxLabelBytes)
}
