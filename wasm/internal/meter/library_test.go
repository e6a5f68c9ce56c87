package meter

import "testing"

func TestALibrarysLoopsAndCopiesAreMetered(t *testing.T) {
	meter := libraryMeter{tick: []byte("TICK"), charge: []byte("CHARGE"), callMoved: []byte("MOVED")}
	// The operands are all 0x03, which a misreading would take for a loop.
	const vectorConstant = "\xFD\x0C\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03\x03"
	for name, body := range map[string][2]string{
		"a loop":           {"\x03\x40\x0B", "\x03\x40TICK\x0B"},
		"a call":           {"\x10\x03", "TICK\x10\x03"},
		"the first import": {"\x10\x80\x00", "TICKMOVED"},
		"a copy":           {"\xFC\x0A\x00\x00", "CHARGE\xFC\x0A\x00\x00"},
		"vectors":          {vectorConstant + "\xFD\x00\x03\x03" + "\xFD\x15\x03" + "\xFD\x54\x03\x03\x03"},
		"exceptions":       {"\x1F\x40\x02\x00\x03\x03\x02\x03" + "\x08\x03\x0B"},
	} {
		if body[1] == "" {
			body[1] = body[0]
		}
		function := &reader{data: []byte("\x00" + body[0])}
		if got := string(meter.function(function)); got != "\x00"+body[1] || function.err != nil {
			t.Errorf("%s: %q, want %q (%v)", name, got, body[1], function.err)
		}
	}
	tailCall := &reader{data: []byte("\x00\x12\x00")}
	if meter.function(tailCall); tailCall.err == nil {
		t.Error("a tail call was passed over, and could spin unmetered")
	}
}
