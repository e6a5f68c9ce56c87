// Package reading cuts from a long text the part that a caller asks for: the best passages for some
// words, one section, the outline, or what follows an offset. Call [Read].
//
// Offsets that callers see count code points from the start of the whole text, whatever part they
// asked for. Inside the package, places are byte offsets.
package reading

import (
	"fmt"
	"strconv"

	"airlock/shared/fault"
)

const (
	// FindChars is the size of a result of Find where the caller has set none.
	FindChars = 4000
	// NoteBytes is the room that a caller should keep for [Part.Notes].
	NoteBytes = 500
)

// Document is a whole text.
type Document struct {
	// Text is valid UTF-8.
	Text string
	// Markdown says that the text has headings, fences and links.
	Markdown bool
	// Anchors are in the order of the text. They may be absent.
	Anchors []Anchor
	// Paged says that each page of a PDF starts with a line such as "<!-- page 3 -->".
	Paged bool
	// Unfinished says that the text is only the start of the document.
	Unfinished bool
	// Omitted lists the parts with which Text ends, in order.
	Omitted []Omitted
}

// Anchor is where an element with an id lies in the text, in bytes.
type Anchor struct {
	ID      string
	At, End int
	// Term says that the element is a term, and that End is the end of its definition.
	Term bool
}

// Request says which part is wanted. With none of Find, Section and Outline, it is the text from Offset on.
type Request struct {
	// Find asks for the passages that best match these words.
	Find string
	// Section narrows the request to what stands under this heading, or in the element with this id.
	Section string
	// Outline asks for the headings.
	Outline bool
	// Offset leaves out all before it.
	Offset *int
	// Fragment is an id at which a text that does not fit starts, if nothing else is asked for.
	Fragment string
	// MaxChars and MaxBytes bound the part. Zero is no limit.
	MaxChars, MaxBytes int
	// Call and Same word the note on how to go on: "call <Call>, offset 9<Same>."
	Call, Same string
}

// Part is the answer to a [Request].
type Part struct {
	// Contents is a short outline to show before the first part of a long text, or before weak matches.
	// It counts toward MaxBytes.
	Contents string
	Body     string
	// Offset is where Body starts. NextOffset is where the rest does, or zero.
	Offset, NextOffset int
	// TotalChars does not count the omitted parts.
	TotalChars int
	// FirstPage and LastPage are those of Body in a Paged text. NextPage is set where the rest starts with a page.
	FirstPage, LastPage, NextPage int
	// Truncated says that Body is not all that was asked for. After Find there is no NextOffset.
	Truncated bool
	// Matches lists the passages in Body, the best first.
	Matches []Match
	// Notes are sentences for the model.
	Notes []string
}

// Match is one passage.
type Match struct {
	// Heading is the nearest one above the passage.
	Heading string
	Offset  int
}

// span is a range of bytes.
type span struct{ start, end int }

func (s span) holds(at int) bool { return s.start <= at && at < s.end }

// reader serves one request.
type reader struct {
	Document
	Request
	part   Part
	room   room
	chars  charCounter
	layout *layout
}

// Read answers a request. Its errors are faults.
func Read(document Document, request Request) (Part, error) {
	r := &reader{Document: document, Request: request, room: newRoom(request), chars: charCounter{text: document.Text}}
	r.part.TotalChars = countChars(r.Text[:r.end()])
	wanted, err := r.wanted()
	if err != nil {
		return Part{}, err
	}
	switch {
	case r.Find != "":
		r.find(wanted)
	case r.Outline:
		r.outline(wanted)
	default:
		r.page(wanted)
	}
	return r.part, nil
}

// wanted is what Section and Offset leave of the text.
func (r *reader) wanted() (span, error) {
	from := 0
	if r.Offset != nil && *r.Offset != 0 {
		from = room{chars: max(*r.Offset, 0), bytes: len(r.Text)}.fit(r.Text)
		if *r.Offset < 0 || !r.partAt(from).holds(from) {
			return span{}, fault.New(fault.InvalidArgs, "offset-past-end",
				"offset %d is past the end: the page has %d characters", *r.Offset, r.part.TotalChars).
				Fix("Use an offset below %d, with the other arguments of the call that gave it.",
					max(r.part.TotalChars, 1))
		}
	}
	switch {
	case r.Section == "" && r.Find != "":
		return span{from, len(r.Text)}, nil
	case r.Section == "":
		return span{from, r.partAt(from).end}, nil
	}
	section, err := r.section(from)
	return span{max(from, section.start), section.end}, err
}

// page gives as much of wanted as fits, to the character, so that pages join to the whole.
func (r *reader) page(wanted span) {
	fits := r.room.fit(r.Text[wanted.start:wanted.end]) == wanted.end-wanted.start
	if r.Fragment != "" && r.Offset == nil && r.Section == "" {
		wanted.start = r.fragmentStart(fits)
	}
	if !fits && wanted.start == 0 && r.Section == "" && !r.Unfinished {
		r.part.Contents = r.contents(contentsBytes)
		r.room.bytes -= len(r.part.Contents)
	}
	end := wanted.start + r.room.fit(r.Text[wanted.start:wanted.end])
	if r.Paged {
		end = r.endAtPage(wanted, end)
	}
	r.part.Body = r.Text[wanted.start:end]
	r.part.Offset = r.chars.before(wanted.start)

	next := r.chars.before(end)
	place := fmt.Sprintf("Characters %d to %d of %s", r.part.Offset, next, r.total())
	if wanted.start > r.end() {
		place = fmt.Sprintf("Characters %d to %d, in a part that the main content leaves out", r.part.Offset, next)
	}
	switch {
	case end < wanted.end:
		r.note("%s. %s", place, r.cutAt(next))
	case r.Unfinished && end == len(r.Text): // only the caller knows how it goes on
	case r.Section != "":
		r.note("%s: the section ends here.", place)
	case wanted.start > 0:
		r.note("%s: the end.", place)
	}
}

// cutAt marks the part as cut at an offset, and says how to get the rest.
func (r *reader) cutAt(offset int) string {
	r.part.Truncated, r.part.NextOffset = true, offset
	return fmt.Sprintf("For the rest, call %s, offset %d%s.", r.Call, offset, r.sameArguments())
}

// sameArguments names what the next call must repeat.
func (r *reader) sameArguments() string {
	if r.Section != "" {
		return ", this section" + r.Same
	}
	return r.Same
}

func (r *reader) total() string {
	if r.Unfinished {
		return "more than " + strconv.Itoa(r.part.TotalChars)
	}
	return strconv.Itoa(r.part.TotalChars)
}

func (r *reader) note(format string, args ...any) {
	r.part.Notes = append(r.part.Notes, fmt.Sprintf(format, args...))
}
