package view

import (
	"encoding/binary"
	"fmt"
	"strings"

	"airlock/guest/internal/prose"
)

// What is remembered of a view: so many lines, and of the first of them so many bytes, to say what has gone.
const (
	maxSeenLines = 40_000
	maxSeenTexts = 2000
	seenTextSize = 70
)

// Seen is a view as a later call needs it to say what changed. The zero value has seen nothing.
type Seen struct {
	Document int    `msgpack:"document"`
	Lines    []byte `msgpack:"lines"`
}

// Seen returns what to remember of the view.
func (v *View) Seen() Seen {
	seen := Seen{Document: v.document}
	for i, l := range v.lines[:min(len(v.lines), maxSeenLines)] {
		text := ""
		if i < maxSeenTexts {
			text = prose.Clip(l.text, seenTextSize)
		}
		seen.Lines = binary.LittleEndian.AppendUint32(seen.Lines, uint32(newHash().add(l.text)))
		seen.Lines = binary.LittleEndian.AppendUint32(seen.Lines, l.list)
		seen.Lines = append(binary.AppendVarint(seen.Lines, int64(len(text))), text...)
	}
	return seen
}

// compare returns the lines to show, and the start of each line that has gone. All is new in another document.
func (v *View) compare(seen Seen) (chosen []int, gone []string) {
	// A list that a filter has cut down to so many lines is shown, since its rows may have been folded away before.
	const shortList = 10
	if seen.Document != v.document {
		seen.Lines = nil
	}
	unmatched, sizes, sizesBefore := map[hash]int{}, map[uint32]int{}, map[uint32]int{}
	for d := (decoder{seen.Lines}); len(d.rest) > 0; d.take(d.number()) {
		unmatched[d.hash()]++
		sizesBefore[uint32(d.hash())]++
	}
	for _, l := range v.lines {
		sizes[l.list]++
	}
	replaced, hasNewRows := map[string]int{}, false
	for i, l := range v.lines {
		h := newHash().add(l.text)
		if unmatched[h] == 0 {
			chosen, hasNewRows = append(chosen, i), hasNewRows || l.item != nil
			replaced[subject(l.text, l.list != 0)]++
			continue
		}
		unmatched[h]--
		isFiltered := l.list != 0 && sizes[l.list] <= shortList && sizesBefore[l.list] > sizes[l.list]+1
		if isFiltered || hasNewRows && (l.text == undrawn || l.text == mayLoad) {
			chosen = append(chosen, i)
		}
	}
	for d := (decoder{seen.Lines}); len(d.rest) > 0; {
		h, isRow := d.hash(), d.hash() != 0
		text := string(d.take(d.number()))
		if unmatched[h] == 0 {
			continue
		}
		unmatched[h]--
		if about := subject(text, isRow); replaced[about] > 0 {
			replaced[about]--
		} else {
			gone = append(gone, text)
		}
	}
	return v.withHeaders(chosen), gone
}

// subject is equal for a line and its new state. It is a row's first ref, or else the line's first words, up to the
// end of a label or a name and without their figures.
func subject(text string, isRow bool) string {
	const size = 40
	if _, rest, hasRef := strings.Cut(text[:min(len(text), size)], "[e"); hasRef && isRow {
		number, _, _ := strings.Cut(rest, "]")
		return number
	}
	text = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, text[:min(len(text), seenTextSize-len("…"))])
	text, _, _ = strings.Cut(text[:min(len(text), size)], ": ")
	text, _, _ = strings.Cut(text, `" `)
	return strings.TrimSuffix(text, `"`)
}

// Changes says how the view differs from an earlier one of the same document. Of another, it is the summary.
func (v *View) Changes(seen Seen, maxBytes int) Part {
	const heading, goneExamples = "Changed or new:\n", 3
	if seen.Document != v.document {
		return v.Summary(maxBytes)
	}
	chosen, gone := v.compare(seen)
	foot := ""
	if len(gone) > 0 {
		foot = fmt.Sprintf("\nGone (%s): %s", prose.Count(len(gone), "line"),
			strings.Join(gone[:min(len(gone), goneExamples)], " ¦ "))
		foot = strings.ReplaceAll(foot, "[e", "[was e")
	}
	switch {
	case len(chosen)+len(gone) == 0:
		return Part{Text: "Nothing that shows has changed."}
	case len(chosen) == 0:
		return Part{Text: foot[1:]}
	}
	around := len(heading) + len(foot)
	part := v.fit(chosen, room{MaxChars - around, maxBytes - around})
	part.Text = heading + part.Text + foot
	return part
}
