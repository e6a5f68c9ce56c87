package tools

import (
	"fmt"
	"strings"

	"airlock/shared/fault"
)

// narrowingArguments are those by which a call asks for less, in the tools that have them.
var narrowingArguments = []string{"find", "section", "select", "pages", "maxChars", "endpoint", "save"}

// fit cuts a text that its tool did not keep within the limit. A client would drop the middle or the whole, so the
// host drops the end, and with it any offset that would skip text.
func (t *Tool) fit(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	note := fmt.Sprintf("\n\n[CUT: this is only the start of a result of %d bytes, and the limit here is %d. %s]",
		len(text), limit, t.wayToTheRest())
	return cutText(text, limit-len(note)) + note
}

// fitFailure keeps the fix, which comes last, in a failure that is over the limit.
func fitFailure(failure *fault.Error, limit int) *fault.Error {
	const mark = " [CUT: the rest is over the limit of a result]"
	excess := len(failure.Error()) - limit
	if excess <= 0 {
		return failure
	}
	shorter := *failure
	shorter.Message = cutText(failure.Message, len(failure.Message)-excess-len(mark)) + mark
	return &shorter
}

func (t *Tool) wayToTheRest() string {
	var names []string
	for _, name := range narrowingArguments {
		if t.Arguments.Takes(name) {
			names = append(names, name)
		}
	}
	way := "For the rest, the user can raise the maxResultBytes setting, or use the airlock command."
	if len(names) > 0 {
		way = "For the rest, narrow the call with " + strings.Join(names, " or ") +
			"; or the user can raise the maxResultBytes setting."
	}
	if !t.ReadOnly {
		way = "The call itself ran to its end: do not repeat a write. " + way
	}
	return way
}

// cutText returns at most size bytes of text, in whole lines unless that would lose over half of them.
func cutText(text string, size int) string {
	start := text[:min(max(size, 0), len(text))]
	if end := strings.LastIndexByte(start, '\n'); end > size/2 {
		return start[:end]
	}
	return strings.ToValidUTF8(start, "")
}
