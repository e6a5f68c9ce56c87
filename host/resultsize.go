package host

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"airlock/shared/fault"
)

// narrowingArguments are those by which a call asks for less, in the tools that have them.
var narrowingArguments = []string{"find", "section", "select", "pages", "maxChars", "endpoint", "save"}

// maxResultBytes is the most text that the call's result may hold. With no limit it is math.MaxInt32.
// A tool that pages passes it to its guest, so that the next part starts where the model's view ended.
func (c *call) maxResultBytes() int {
	if c.tool.CommandOnly {
		return math.MaxInt32
	}
	return cmp.Or(c.settings.MaxResultBytes, max(c.MaxResultBytes, 0), math.MaxInt32)
}

// fit is the last resort for a text that its tool did not keep within the limit. A client would drop
// the middle or the whole, so the host drops the end, and with it any offset that would skip text.
func (c *call) fit(text string) string {
	limit := c.maxResultBytes()
	if len(text) <= limit {
		return text
	}
	note := fmt.Sprintf("\n\n[CUT: this is only the start of a result of %d bytes, and the limit here is %d. %s]",
		len(text), limit, c.wayToTheRest())
	return cutText(text, limit-len(note)) + note
}

// fitFailure keeps the fix, which comes last, in a failure that is over the limit.
func (c *call) fitFailure(failure *fault.Error) *fault.Error {
	const mark = " [CUT: the rest is over the limit of a result]"
	excess := len(failure.Error()) - c.maxResultBytes()
	if excess <= 0 {
		return failure
	}
	shorter := *failure
	shorter.Message = cutText(failure.Message, len(failure.Message)-excess-len(mark)) + mark
	return &shorter
}

func (c *call) wayToTheRest() string {
	var names []string
	for _, name := range narrowingArguments {
		if c.tool.arguments.Takes(name) {
			names = append(names, name)
		}
	}
	way := "For the rest, the user can raise the maxResultBytes setting, or use the airlock command."
	if len(names) > 0 {
		way = "For the rest, narrow the call with " + strings.Join(names, " or ") +
			"; or the user can raise the maxResultBytes setting."
	}
	if !c.tool.ReadOnly {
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
