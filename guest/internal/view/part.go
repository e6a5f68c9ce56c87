package view

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/reading"
)

// MaxChars bounds every part of a view.
const MaxChars = 4000

// Part is what one result shows of a view. Offsets count the characters of the whole view.
type Part struct {
	Text string
	// Truncated says that something was left out. NextOffset is then where the first such place is, except after find.
	Truncated  bool
	NextOffset int
}

// room is what a text may still take. A client's limit is in bytes, and ours in characters.
type room struct{ chars, bytes int }

func (r *room) take(text string) bool {
	if len(text) >= r.bytes {
		return false
	}
	chars := utf8.RuneCountInString(text)
	if chars >= r.chars {
		return false
	}
	r.chars, r.bytes = r.chars-chars-1, r.bytes-len(text)-1
	return true
}

// folding says how many of a list's rows are shown, and how many bytes of a line.
type folding struct{ rows, lineBytes int }

// hides returns the outermost row around a line that is folded away, or nil.
func (f folding) hides(l line) (hidden *item) {
	for i := l.item; i != nil; i = i.outer {
		if rows := max(f.rows, i.least); i.index >= rows && i.count > rows+2 {
			hidden = i
		}
	}
	return hidden
}

// Summary is the whole view, or if that is too long, the view with its lists folded as little as will make it fit.
func (v *View) Summary(maxBytes int) Part {
	all := make([]int, len(v.lines))
	for i := range all {
		all[i] = i
	}
	return v.fit(all, room{MaxChars, maxBytes})
}

// Gist is the start of a summary, without the lines that hold only controls.
func (v *View) Gist(since Seen, maxBytes int) []string {
	const rows, lineBytes = 2, 160
	chosen, _ := v.compare(since)
	var lines []string
	for _, i := range chosen {
		if l := v.lines[i]; l.hasText && (folding{rows: rows}).hides(l) == nil && maxBytes > 0 {
			lines = append(lines, prose.Clip(l.text, lineBytes))
			maxBytes -= min(len(l.text), lineBytes) + len("\n  ")
		}
	}
	return lines
}

func (v *View) fit(chosen []int, space room) (part Part) {
	offsets := make([]int, len(v.lines)+1)
	for i, l := range v.lines {
		offsets[i+1] = offsets[i] + utf8.RuneCountInString(l.text) + 1
	}
	const whole = math.MaxInt / 2
	for _, f := range []folding{{whole, whole}, {10, 1000}, {5, 400}, {3, 240}} {
		var fits bool
		part, fits = v.fold(chosen, offsets, f, space)
		if fits {
			return part
		}
	}
	// The page is long for other reasons than its lists, so its start is best shown as it is.
	part, _ = v.fold(chosen, offsets, folding{5, 600}, space)
	return part
}

func (v *View) fold(chosen, offsets []int, f folding, space room) (part Part, fits bool) {
	const lastLineSize = 90
	space.chars, space.bytes = space.chars-lastLineSize, space.bytes-lastLineSize
	var lines []string
	leaveOut := func(offset int) {
		if !part.Truncated {
			part.Truncated, part.NextOffset = true, offset
		}
	}
	for at := 0; at < len(chosen); at++ {
		l, offset, start := v.lines[chosen[at]], offsets[chosen[at]], at
		text, omitted := l.text, -1
		if row := f.hides(l); row != nil {
			rows := 1
			for ; at+1 < len(chosen) && f.hides(v.lines[chosen[at+1]]) != nil; at++ {
				if next := f.hides(v.lines[chosen[at+1]]); next != row {
					row, rows = next, rows+1
				}
			}
			text, omitted = fmt.Sprintf("… %d more like these: use find, or offset %d", rows, offset), offset
		} else if len(text) > f.lineBytes {
			text, omitted = shorten(text, f.lineBytes)
			omitted += offset
			text += fmt.Sprintf(" (offset %d)", omitted)
		}
		if !space.take(text) {
			leaveOut(offset)
			lines = append(lines, fmt.Sprintf("… %s more: use find, or offset %d",
				prose.Count(len(chosen)-start, "line"), offset))
			part.Text = strings.Join(lines, "\n")
			return part, false
		}
		lines = append(lines, text)
		if omitted >= 0 {
			leaveOut(omitted)
		}
	}
	part.Text = strings.Join(lines, "\n")
	return part, true
}

// shorten cuts a line's lists of options before its end, where other controls may stand. first counts the characters
// before the first cut.
func shorten(line string, size int) (text string, first int) {
	const optionBytes = 60
	parts := strings.SplitAfter(line, " [e")
	for i, part := range parts[:len(parts)-1] {
		if start, options, _ := strings.Cut(part, ` (or "`); len(options) > 2*optionBytes {
			parts[i] = start + ` (or "` + prose.Clip(options, optionBytes) + ") [e"
		}
	}
	text = prose.Clip(strings.Join(parts, ""), size)
	same := 0
	for same < min(len(text), len(line)) && text[same] == line[same] {
		same++
	}
	return text, utf8.RuneCountInString(strings.ToValidUTF8(line[:same], ""))
}

// Read gives the unfolded view from an offset on, or what matches find there.
func (v *View) Read(find string, offset, maxBytes int) (Part, error) {
	const notThere, nearMisses = "No line has that very phrase.\n", 1500
	space, head := room{MaxChars, maxBytes}, ""
	phrase := strings.ToLower(strings.TrimSpace(find))
	holds := func(l line) bool { return strings.Contains(strings.ToLower(l.text), phrase) }
	if phrase != "" && !slices.ContainsFunc(v.lines, holds) {
		space.chars, head = nearMisses, notThere
	}
	if phrase != "" && v.isPartial || head != "" && v.mayGrow {
		head += v.Warning() + "\n"
	}
	part, err := v.read(find, offset, room{space.chars - len(head), space.bytes - len(head)})
	part.Text = head + part.Text
	return part, err
}

// Warning says that the page has rows which no view can show, or may have, or nothing.
func (v *View) Warning() string {
	if v.isPartial {
		return undrawn
	} else if v.mayGrow {
		return mayLoad
	}
	return ""
}

func (v *View) read(find string, offset int, space room) (Part, error) {
	if matching := v.holding(find); len(matching) > 0 && offset == 0 {
		return v.matches(matching, space), nil
	}
	var whole strings.Builder
	for _, l := range v.lines {
		whole.WriteString(l.text)
		whole.WriteByte('\n')
	}
	read, err := reading.Read(reading.Document{Text: whole.String()}, reading.Request{
		Find: find, Offset: &offset, Call: "web_page with site",
		MaxChars: space.chars - reading.NoteBytes, MaxBytes: max(space.bytes-reading.NoteBytes, 1),
	})
	text := strings.TrimLeft(read.Body+"\n("+strings.Join(read.Notes, " ")+")", "\n")
	return Part{Text: strings.TrimSuffix(text, "\n()"), Truncated: read.Truncated, NextOffset: read.NextOffset}, err
}

// holding returns the lines that have the very phrase. The ranked search is for words that are only like it.
func (v *View) holding(phrase string) (matching []int) {
	const maxLine, context = 600, 2
	phrase = strings.ToLower(strings.TrimSpace(phrase))
	if phrase == "" {
		return nil
	}
	for i, l := range v.lines {
		if !strings.Contains(strings.ToLower(l.text), phrase) {
			continue
		}
		if len(l.text) > maxLine {
			return nil
		}
		// A row stands alone. Other lines, such as a heading or a label, lead up to something.
		last := i
		if l.list == 0 {
			last = min(i+context, len(v.lines)-1)
		}
		for ; i <= last; i++ {
			matching = append(matching, i)
		}
	}
	slices.Sort(matching)
	return slices.Compact(matching)
}

// matches writes each run of lines under its offset.
func (v *View) matches(matching []int, space room) (part Part) {
	const lastLineSize = 90
	space.chars, space.bytes = space.chars-lastLineSize, space.bytes-lastLineSize
	chosen := v.withHeaders(matching)
	var lines []string
	offset, counted := 0, 0
	for at, i := range chosen {
		for ; counted < i; counted++ {
			offset += utf8.RuneCountInString(v.lines[counted].text) + 1
		}
		text := v.lines[i].text
		if at == 0 || chosen[at-1] != i-1 {
			text = fmt.Sprintf("[offset %d]\n%s", offset, text)
		}
		if !space.take(text) {
			part.Truncated = true
			lines = append(lines, fmt.Sprintf("… %s more: narrow find, or add offset %d",
				prose.Count(len(chosen)-at, "line"), offset))
			break
		}
		lines = append(lines, text)
	}
	part.Text = strings.Join(lines, "\n")
	return part
}

func (v *View) withHeaders(chosen []int) []int {
	all, added := slices.Clone(chosen), map[int]bool{}
	for _, i := range chosen {
		for header := v.lines[i].header; header > 0 && !added[header]; header = v.lines[header-1].header {
			added[header] = true
			all = append(all, header-1)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
