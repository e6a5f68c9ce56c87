package meter

import (
	"strings"
	"testing"
)

func TestOnlyForwardJumpsBecomeDirect(t *testing.T) {
	const (
		// No locals; a loop around two blocks and a table: entry 0 leaves the inner, entry 1 the outer.
		head = "\x00" + "\x03\x40" + "TICK" + "\x02\x40\x02\x40" + "\x20\x00\x0E\x02\x00\x01\x01" + "\x0B"
		tail = "\x0B\x0B"
	)
	jump := func(entry, label string) string { return "\x41" + entry + "\x21\x00\x0C" + label }
	for name, body := range map[string][2]string{
		"forward":                  {jump("\x01", "\x01") + "\x0B", jump("\x01", "\x00") + "\x0B"},
		"forward, out of an if":    {"\x04\x40" + jump("\x01", "\x02") + "\x0B\x0B", "\x04\x40" + jump("\x01", "\x01") + "\x0B\x0B"},
		"backward":                 {jump("\x00", "\x01") + "\x0B"},
		"backward, from a new if":  {"\x0B\x04\x40" + jump("\x01", "\x01") + "\x0B"},
		"past the table":           {jump("\x02", "\x01") + "\x0B"},
		"to an unknown entry":      {"\x20\x01\x21\x00\x0C\x01\x0B"},
		"to another than the loop": {"\x04\x40" + jump("\x01", "\x00") + "\x0B\x0B"},
	} {
		if body[1] == "" {
			body[1] = body[0]
		}
		function := &reader{data: []byte(strings.Replace(head, "TICK", "", 1) + body[0] + tail)}
		if got, want := string(meterFunction(function, []byte("TICK"))), head+body[1]+tail; got != want || function.err != nil {
			t.Errorf("%s: % x, want % x (%v)", name, got, want, function.err)
		}
	}
}

func TestAnUnknownInstructionIsAnError(t *testing.T) {
	function := &reader{data: []byte("\x00\xFD\x0C\x0B")}
	if meterFunction(function, nil); function.err == nil {
		t.Error("it was passed over, and a loop behind it could go unmetered")
	}
}

func TestNearDataSegmentsAreJoined(t *testing.T) {
	const far = "\x00\x41\x80\x08\x0B\x01c"
	section := &reader{data: []byte("\x03" + "\x00\x41\x01\x0B\x01a" + "\x00\x41\x04\x0B\x01b" + far)}
	if got, want := string(joinData(section)), "\x02"+"\x00\x41\x01\x0B\x04a\x00\x00b"+far; got != want || section.err != nil {
		t.Errorf("% x, want % x (%v)", got, want, section.err)
	}
}
