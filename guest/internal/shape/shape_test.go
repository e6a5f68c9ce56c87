package shape_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
)

func of(text string) *shape.Shape { return shape.Of(tree.From([]byte(text))) }

func TestNotation(t *testing.T) {
	for text, want := range map[string]string{
		`[{"a":1,"b":null},{"a":1.5,"b":"x","c":[]}]`: `[{"a":"number","b":"null|string","c?":[]}]`,
		`[null,{"a":true}]`:                           `[{"a":"boolean"}]`,
		`[1,{}]`:                                      `["mixed"]`,
		`{"17":{"a":1},"18":{"a":2}}`:                 `{"*":{"a":"integer"}}`,
		`{"ann@example.com":1,"tcp://host:1":2}`:      `{"*":"integer"}`,
		`{"@id":1,"line1":2,"sha256":3}`:              `{"@id":"integer","line1":"integer","sha256":"integer"}`,
	} {
		if got := of(text).Notation().String(); got != want {
			t.Errorf("%s has the shape %s, want %s", text, got, want)
		}
	}
}

func TestDiff(t *testing.T) {
	for _, c := range [][3]string{
		{`{"a":{"b":1}}`, `{"a":{"c":1}}`, "removed a.b; added a.c"},
		{`[{"a":1}]`, `[{"a":"1"}]`, "changed [].a from number to string"},
		{`[]`, `{}`, "changed the answer from array to object"},
		{`{"17":{"a":1}}`, `{"18":{}}`, "removed *.a"},
		{`[{"a":1,"b":1},{"a":1}]`, `[{"a":1.5}]`, ""},
		{`{"a":[{"b":1}],"c":{"d":1},"e":null}`, `{"a":[],"c":null,"e":1}`, ""},
	} {
		var got []string
		for _, change := range shape.Diff(of(c[0]), of(c[1])) {
			got = append(got, change.Text)
		}
		if strings.Join(got, "; ") != c[2] {
			t.Errorf("%s to %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func value(t *rapid.T, depth int) *tree.Value {
	v := tree.From([]byte(rapid.SampledFrom([]string{"{}", "[]", "null", "1", "1.5", `""`, "true"}).Draw(t, "value")))
	for _, key := range []string{"a", "b", "17"} {
		if depth == 0 || !rapid.Bool().Draw(t, "more") {
			break
		}
		if v.Is(tree.Object) {
			v = v.With(key, value(t, depth-1))
		} else if v.Is(tree.Array) {
			v.Items = append(v.Items, value(t, depth-1))
		}
	}
	return v
}

func TestAUnionCoversBothSides(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		a, b := shape.Of(value(t, 3)), shape.Of(value(t, 3))
		union := shape.Union(a, b)
		for _, same := range []*shape.Shape{shape.Union(b, a), shape.Union(union, a), shape.Read(union.Notation())} {
			if same.Notation().String() != union.Notation().String() {
				t.Fatalf("%s is not %s", same.Notation(), union.Notation())
			}
		}
		if changes := shape.Diff(union, b); len(changes) > 0 {
			t.Fatalf("%s differs from %s: %v", b.Notation(), union.Notation(), changes)
		}
	})
}
