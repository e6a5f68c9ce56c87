package notebook

import (
	"strings"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

func convert(t *testing.T, cells string) *abi.Converted {
	t.Helper()
	source := "\ufeff" + `{"metadata": {"language_info": {"name": "python"}}, "nbformat": 4, "cells": [` + strings.ReplaceAll(cells, "'", "`") + `]}`
	out, err := Convert(abi.ConvertInput{MaxBytes: 1 << 20}, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestANotebookHasNoBase64(t *testing.T) {
	encoded, gene := strings.Repeat("iVBORw0KGgo+", 30), strings.Repeat("GATTACA", 40)
	out := convert(t, `
		{"cell_type": "markdown", "source": ["# Tides\n", "![plot](data:image/png;base64,`+encoded[:72]+`\n`+encoded[:20]+`) ![b](attachment:b.png)"],
			"attachments": {"b.png": {"image/png": "`+encoded+`"}}},
		{"cell_type": "markdown", "source": "'''sh\nleft open"},
		{"cell_type": "code", "source": "", "outputs": []},
		{"cell_type": "code", "source": ["s = \"'''\"\n", "key = \"`+encoded+`\""], "outputs": [
			{"output_type": "stream", "text": ["10%\r"]}, {"output_type": "stream", "text": ["100%\n", "`+gene+`"]},
			{"output_type": "display_data", "data": {"image/png": "`+encoded+`", "text/plain": ["<Figure size 640x480>"]}},
			{"output_type": "execute_result", "data": {"text/html": "<table>", "text/plain": ["   a\n", "0  1"]}},
			{"output_type": "display_data", "data": {"text/html": "<b>Done</b>", "text/plain": "<IPython.core.display.HTML object>"}},
			{"output_type": "display_data", "data": {"application/json": {"a": 1}}},
			{"output_type": "error", "ename": "KeyError", "evalue": "1", "traceback": ["\u001b[0;31mKeyError\u001b[0m: 1"]}]}`)
	want := strings.ReplaceAll(`# Tides
![plot](data:image/png;base64,…) ![b](attachment:b.png)

'''sh
left open
'''

''''''python
s = "'''"
key = "…"
''''''

'''output
100%
`+gene+`
'''

(Output left out: image/png)

'''output
   a
0  1
'''

'''output
**Done**
'''

'''output
{"a": 1}
'''

'''output
KeyError: 1
'''`, "'", "`")
	if out.Text != want || out.Title != "Tides" || len(out.Notes) != 1 {
		t.Errorf("%s\n%q %q", out.Text, out.Title, out.Notes)
	}
}

func TestALongOutputKeepsItsEndsAndSaysSo(t *testing.T) {
	out := convert(t, `{"cell_type": "code", "outputs": [{"output_type": "stream", "text": "first\n`+strings.Repeat(`训练 step\n`, 5000)+`last"}]}`)
	for _, want := range []string{"first\n", "step\n(56", " bytes left out)\n训练", "last\n"} {
		if !strings.Contains(out.Text, want) || len(out.Text) > longestOutput+100 || len(out.Notes) != 1 {
			t.Errorf("%q is not in %d bytes with the notes %q", want, len(out.Text), out.Notes)
		}
	}
}

func TestWhatIsNoNotebookIsNamed(t *testing.T) {
	for source, reason := range map[string]string{`{"cells": [`: abi.ReasonDamaged, `{"worksheets": []}`: abi.ReasonOtherType} {
		if _, err := Convert(abi.ConvertInput{MaxBytes: 100}, []byte(source)); err == nil || fault.From(err).Reason != reason {
			t.Errorf("%s: %v", source, err)
		}
	}
}
