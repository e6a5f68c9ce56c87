package sheet

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
)

// grid reads rows between ";" and cells between ",". A row that starts with "*" is bold, with "[" heads a declared
// table and with "]" ends one. A cell ">" is merged with the one before.
func grid(text string) (rows []Row) {
	for i, line := range strings.Split(text, ";") {
		row := Row{Number: i + 1, StartsTable: strings.HasPrefix(line, "["), EndsTable: strings.HasPrefix(line, "]")}
		for j, value := range strings.Split(strings.TrimLeft(line, "*[]"), ",") {
			cell := Cell{Text: value, Column: int32(j + 1), LastColumn: int32(j + 1), Bold: strings.HasPrefix(line, "*")}
			if _, err := strconv.Atoi(value); err == nil && len(value) == 4 {
				cell.Kind = Period
			} else if err == nil {
				cell.Kind = Number
			}
			if value == ">" {
				row.Cells[len(row.Cells)-1].LastColumn++
			} else if value != "" {
				row.Cells = append(row.Cells, cell)
			}
		}
		if len(row.Cells) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

func TestTheMainTableIsFound(t *testing.T) {
	for name, c := range map[string][2]string{
		"plain":                      {"a,b;x,1;y,2", "a,b;x,1;y,2"},
		"a title":                    {"Title;a,b;x,1", "a,b;x,1"},
		"a merged title":             {"*Title,>;a,b;x,1", "a,b;x,1"},
		"a centred title":            {",Title;a,b,c,d;x,1,2,3", "a,b,c,d;x,1,2,3"},
		"labels above":               {"From:,me;To:,you;;a,b;x,1", "a,b;x,1"},
		"a pair above":               {"Printed,2025;a,b,c;x,1,2", "a,b,c;x,1,2"},
		"a pair and a gap above":     {"Owner,me;;a,b,c;x,y,z", "a,b,c;x,y,z"},
		"empty rows and columns":     {";;,a,,b;;,x,,1;;;,y,,2", "a,b;x,1;y,2"},
		"text after an empty row":    {"a,b;x,1;;y,n/a;z,2", "a,b;x,1;y,n/a;z,2"},
		"a section's label":          {"a,b;x,1;;South;y,2;z,3", "a,b;x,1;South,;y,2;z,3"},
		"a total":                    {"*a,b;x,1;y,2;;*Total,3", "a,b;x,1;y,2;Total,3"},
		"a remark below":             {"a,b;x,1;;Source", "a,b;x,1"},
		"a last row with one cell":   {"a,b;x,1;y", "a,b;x,1;y,"},
		"sparse rows":                {"a,b,c,d,e;x,,1;y,,,2", "a,b,c,d,e;x,,1,,;y,,,2,"},
		"a column without a name":    {"a,b,c;x,1,2,note;y,3,4", "a,b,c,D;x,1,2,note;y,3,4,"},
		"no corner":                  {",b;x,1;y,2", "A,b;x,1;y,2"},
		"years as names":             {"Land,2024,2025;x,1,2", "Land,2024,2025;x,1,2"},
		"no header":                  {"x,1;y,2", "A,B;x,1;y,2"},
		"two levels":                 {"a,In,>,Out,>;,x,y,x,y;r,1,2,3,4", "a,In x,In y,Out x,Out y;r,1,2,3,4"},
		"one group":                  {",In,>;a,x,y;r,1,2", "a,In x,In y;r,1,2"},
		"a merged name":              {"Name,>,City;A,B,C;D,E,F", "Name,Name,City;A,B,C;D,E,F"},
		"one column":                 {"Title;;Name;x;y", "Name;x;y"},
		"only a header":              {"a,b", "a,b"},
		"the larger of two":          {"a,b;x,1;;c,d,e;x,1,2;y,3,4", "c,d,e;x,1,2;y,3,4"},
		"two of one width":           {"a,b;x,1;;c,d;y,2;z,3", "c,d;y,2;z,3"},
		"a second after a total":     {"*a,b;x,1;*Total,1;;*c,d;p,q;r,s;t,u", "c,d;p,q;r,s;t,u"},
		"a narrower one of text":     {"a,b,c;x,y,z;u,v,w;;;d,e;p,q", "a,b,c;x,y,z;u,v,w"},
		"ids under an empty row":     {"Id;;1;2;3;4", "Id;1;2;3;4"},
		"a repeated header":          {"*a,b;x,1;;*a,b;y,2", "a,b;x,1;y,2"},
		"a declared table":           {"so,many,words;and,some,more;[a,b,c;x,1,2;]y,3,4;the,end", "a,b,c;x,1,2;y,3,4"},
		"rows past a declared table": {"[a,b;]x,1;y,2", "a,b;x,1;y,2"},
	} {
		table, _ := Main(Layout(grid(c[0])))
		w := Writer{Limit: 1000}
		w.CSV(table)
		if got := strings.ReplaceAll(strings.TrimSpace(w.String()), "\n", ";"); got != c[1] {
			t.Errorf("%s: %s, want %s", name, got, c[1])
		}
	}
}

func TestNoLayoutLosesACell(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		for range 20 {
			var text strings.Builder
			var values []string
			for range rapid.IntRange(1, 8).Draw(t, "rows") {
				text.WriteString(rapid.SampledFrom([]string{"", "", "", "*", "[", "]", ";"}).Draw(t, "mark"))
				for range rapid.IntRange(0, 4).Draw(t, "cells") {
					number := strconv.Itoa(100 + len(values))
					value := rapid.SampledFrom([]string{"", number, "2" + number, "t" + number, "t" + number + ":"}).Draw(t, "cell")
					values = append(values, value)
					text.WriteString(value + ",")
					if value != "" && rapid.IntRange(0, 3).Draw(t, "merged") == 0 {
						text.WriteString(">,")
					}
				}
				text.WriteString(";")
			}
			w := Writer{Limit: 1 << 20}
			for _, table := range Layout(grid(text.String())) {
				w.Markdown(table)
			}
			for _, value := range values {
				if !strings.Contains(w.String(), value) {
					t.Fatalf("%s lost %s:\n%s", &text, value, w.String())
				}
			}
		}
	})
}
