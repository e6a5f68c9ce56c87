package sheet_test

import (
	"iter"
	"slices"
	"testing"

	"airlock/guest/internal/sheet"
	"airlock/guest/internal/tree"
)

func TestCSVOpensInASpreadsheetAsItWasRead(t *testing.T) {
	for items, want := range map[string]string{
		`[{"名":"张伟","n":-1.5},{"n":2,"more":null}]`:       "\"名\",\"n\",\"more\"\r\n\"张伟\",-1.5,\r\n,2,\r\n",
		`[{"a":{"b":"x, \"y\"\nz"},"l":[1,2],"ok":true}]`: "\"a.b\",\"l\",\"ok\"\r\n\"x, \"\"y\"\"\nz\",\"[1,2]\",\"true\"\r\n",
		`[{"=h":"=1+1"},{"=h":" @a"},{"=h":"-2+3"}]`:      "\"'=h\"\r\n\"'=1+1\"\r\n\"' @a\"\r\n\"'-2+3\"\r\n",
		`["+86 10","\t=1","a;=1",""]`:                     "\"value\"\r\n\"'+86 10\"\r\n\"'\t=1\"\r\n\"a;=1\"\r\n\"\"\r\n",
		`[725600000000000123,"007",0,0.5]`:                "\"value\"\r\n\"725600000000000123\t\"\r\n\"007\t\"\r\n0\r\n0.5\r\n",
		`["12E3","3-4","2024-01-31"]`:                     "\"value\"\r\n\"12E3\t\"\r\n\"3-4\t\"\r\n\"2024-01-31\"\r\n",
		`["555-1007","10-1007","2024-03"]`:                "\"value\"\r\n\"555-1007\"\r\n\"10-1007\"\r\n\"2024-03\t\"\r\n",
		`[{"a.b":1,"a":{"b":2}}]`:                         "\"a.b\",\"a.b 2\"\r\n1,2\r\n",
	} {
		parsed, _ := tree.Parse(items)
		if got := written(sheet.CSV(slices.Values(parsed.Items))); got != "\ufeff"+want {
			t.Errorf("%s gives %q, want %q after the byte-order mark", items, got, want)
		}
	}
}

func TestJSONLinesKeepNumbersExact(t *testing.T) {
	parsed, _ := tree.Parse(`[{"id":725600000000000123,"a":"x\ny"},2]`)
	if got := written(sheet.JSONLines(slices.Values(parsed.Items))); got != "{\"id\":725600000000000123,\"a\":\"x\\ny\"}\n2\n" {
		t.Errorf("got %q", got)
	}
}

func written(parts iter.Seq[[]byte]) string { return string(slices.Concat(slices.Collect(parts)...)) }
