package mcpserver

import (
	"io"
	"strings"
	"testing"
)

const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`

func through(t *testing.T, takesBatches bool, input string) (passed, answered string) {
	t.Helper()
	var out strings.Builder
	w := newWire(io.NopCloser(strings.NewReader(input)), &out)
	w.takesBatches.Store(takesBatches)
	all, err := io.ReadAll(w)
	if err != nil {
		t.Fatal(err)
	}
	return string(all), out.String()
}

func TestALineThatCannotBeUsedIsAnsweredAndTheNextPasses(t *testing.T) {
	huge := strings.Repeat("x", 20<<20)
	for name, row := range map[string]struct{ line, code, id string }{
		"not JSON":           {"hello", "-32700", "null"},
		"cut short":          {`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"na`, "-32700", "7"},
		"two on a line":      {"{}{}", "-32700", "null"},
		"null":               {"null", "-32600", "null"},
		"no version":         {`{"id":"a-1","method":"ping"}`, "-32600", `"a-1"`},
		"a broken answer":    {`{"id":3,"result":{}}`, "-32600", "null"},
		"a batch":            {"[" + ping + "]", "-32600", "null"},
		"too long":           {`{"jsonrpc":"2.0","id":8,"method":"m","params":{"id":5,"a":"` + huge + `"}}`, "-32600", "8"},
		"too long, id last":  {`{"method":"m","params":{"id":5,"a":"` + huge + `"},"jsonrpc":"2.0","id":9}`, "-32600", "9"},
		"too long, inner id": {`{"method":"m","params":{"a":"` + huge + `","id":5}}`, "-32600", "null"},
	} {
		passed, answered := through(t, false, row.line+"\n"+ping+"\n")
		if passed != ping+"\n" || strings.Count(answered, "\n") != 1 ||
			!strings.Contains(answered, `"code":`+row.code) || !strings.Contains(answered, `"id":`+row.id+",") {
			t.Errorf("%s: passed %.100q, answered %.300q", name, passed, answered)
		}
	}
}

func TestLinesAsShellsWriteThemPass(t *testing.T) {
	passed, answered := through(t, false, "\uFEFF"+ping+" \r\n\r\n"+ping)
	if passed != ping+"\n"+ping+"\n" || answered != "" {
		t.Errorf("passed %q, answered %q", passed, answered)
	}
}

func TestAnOlderProtocolKeepsItsBatches(t *testing.T) {
	const note = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	passed, answered := through(t, true, "["+ping+","+note+","+ping+",5]\n[]\n")
	if passed != note+"\n["+ping+"]\n" || strings.Count(answered, "-32600") != 3 {
		t.Errorf("passed %q, answered %q", passed, answered)
	}
}
