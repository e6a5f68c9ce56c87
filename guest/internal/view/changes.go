package view

import (
	"encoding/binary"
	"fmt"
	"strings"

	"airlock/guest/site/prose"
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
	replaced := map[string]int{}
	for i, l := range v.lines {
		h := newHash().add(l.text)
		if unmatched[h] == 0 {
			chosen = append(chosen, i)
			replaced[subject(l.text)]++
			continue
		}
		unmatched[h]--
		if l.list != 0 && sizes[l.list] <= shortList && sizesBefore[l.list] > sizes[l.list]+1 {
			chosen = append(chosen, i)
		}
	}
	for d := (decoder{seen.Lines}); len(d.rest) > 0; {
		h := d.hash()
		d.hash()
		text := string(d.take(d.number()))
		if unmatched[h] == 0 {
			continue
		}
		if unmatched[h]--; replaced[subject(text)] > 0 {
			replaced[subject(text)]--
		} else {
			gone = append(gone, text)
		}
	}
	return v.withHeaders(chosen), gone
}

// subject is equal for a line and its new state: it is the first ref, or else the first words without their figures.
func subject(text string) string {
	const size = 40
	text = text[:min(len(text), size)]
	if _, rest, hasRef := strings.Cut(text, "[e"); hasRef {
		number, _, _ := strings.Cut(rest, "]")
		return number
	}
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, text)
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
		foot = fmt.Sprintf("\nGone (%s): %s", prose.Count(len(gone), "line"), strings.Join(gone[:min(len(gone), goneExamples)], " ¦ "))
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
