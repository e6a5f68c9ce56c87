package markdown

import (
	"strings"
	"testing"
)

func TestACellThatSpansRowsIsRepeated(t *testing.T) {
	const header, rule = "<table><tr><th>a<th>b<th>c", "| a | b | c |\n| --- | --- | --- |\n"
	for rows, want := range map[string]string{
		"<tr><th rowspan=2>x|y<td>1<td>2<tr><td>3<td>4":                 "| x\\|y | 1 | 2 |\n| x\\|y | 3 | 4 |",
		"<tr><td>1<td>2<td rowspan=2><b>x</b><tr><td>3<tr><td>4":        "| 1 | 2 | **x** |\n| 3 | | **x** |\n| 4 |",
		"<tr><td rowspan=2 colspan=2>x<td>1<tr><td>2":                   "| x | | 1 |\n| x | | 2 |",
		"<tr><td rowspan=2>x<td>1<tr><tr><td>y<td>2":                    "| x | 1 |\n| y | 2 |",
		"<tbody><tr><td rowspan=0>x<td>1<tr><td>2<tbody><tr><td>y<td>3": "| x | 1 |\n| x | 2 |\n| y | 3 |",
		"<tr><td>1<td colspan=9>x":                                      "| 1 | x |",
	} {
		if got := strings.TrimSpace(full(header + rows)); got != rule+want {
			t.Errorf("%s:\n%s\nwant:\n%s", rows, got, rule+want)
		}
	}
}

func TestRepeatsOfALongCellAreBoundedAndKeepTheColumns(t *testing.T) {
	source := "<table><tr><th>a<th>b<tr><td rowspan=9999>" + strings.Repeat("x", 2500) + "<td>1" +
		strings.Repeat("<tr><td>2", 5000)
	got := strings.TrimSpace(full(source))
	if len(got) > outputBound(len(source)) || !strings.HasSuffix(got, "\n| (as above) | 2 |") {
		t.Errorf("%d bytes became %d, ending in %q", len(source), len(got), got[len(got)-40:])
	}
}
