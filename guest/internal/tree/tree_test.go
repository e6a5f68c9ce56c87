package tree_test

import (
	"strings"
	"testing"

	"airlock/guest/internal/tree"
)

func TestPaths(t *testing.T) {
	value, _ := tree.Parse(`{"a":[{"b":[1,2]},{"b":[3]},{}],"x.y":{"*":1e3},"none":[]}`)
	for path, want := range map[string]string{
		"$.a[0].b[1]": "2", "a.1.b": "[3]", "a[-1]": "{}", "a[].b": "[[1,2],[3]]", "a[*].b[]": "[1,2,3]", "a[1:].b[0]": "[3]", "a[7:2]": "[]",
		`["x.y"].*`: "[1e3]", tree.Join(tree.Join("", "x.y"), "*"): "1e3", "none[].b": "[]",
		"a[3]": "", "a.b": "", "a[].c": "", "a[x]": "", "a[": "", "a..b": "",
	} {
		if got := value.At(path).String(); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func TestJSONThatBreaksOffKeepsItsWholeRecords(t *testing.T) {
	for text, want := range map[string]string{
		`{"l":[{"a":1,"b":2},{"a":1,"b`: `{"l":[{"a":1,"b":2}]}`, `[{"a":"x","b":"y`: `[{"a":"x"}]`, `<html>`: "", `{} {}`: "", `[link](x)`: "",
		strings.Repeat("[", 100_000): strings.Repeat("[", 201) + strings.Repeat("]", 201),
	} {
		if got, whole := tree.Parse(text); whole || got.String() != want {
			t.Errorf("%.40s gives %s (whole: %t), want %s", text, got, whole, want)
		}
	}
}

func FuzzExcerpt(f *testing.F) {
	f.Add(`{"a":["一二三四五六七八九十",2,{"b":null}],"c":"\ud800"}`, uint8(20))
	f.Fuzz(func(t *testing.T, text string, budget uint8) {
		value, _ := tree.Parse(text)
		if value == nil || budget < 5 {
			return
		}
		excerpt, shortened := value.Excerpt(int(budget))
		if _, whole := tree.Parse(excerpt); !whole || len(excerpt) > int(budget) || !shortened && excerpt != value.String() {
			t.Errorf("%q in %d bytes is %q", text, budget, excerpt)
		}
	})
}
