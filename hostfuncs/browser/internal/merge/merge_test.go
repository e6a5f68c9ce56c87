package merge

import "testing"

func TestOverlayKeepsWhatIsNotGiven(t *testing.T) {
	record := Parse(`{"id":12345678901234567890, "a":{"b":"\u00e9","c":[1, 2]},"d":1.0}`)
	const want = `{"id":12345678901234567890,"a":{"b":"\u00e9","c":[3]},"d":1.0,"e":null}`
	if got := Overlay(record, Parse(`{"e":null,"a":{"c":[3]}}`)).String(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestRebase(t *testing.T) {
	const base = `{"a":1,"b":{"c":1,"d":1},"e":1}`
	for _, test := range []struct{ ours, theirs, want string }{
		{`{"a":2,"b":{"c":1,"d":1},"e":1}`, `{"a":1,"b":{"c":1,"d":2},"f":1}`, `{"a":2,"b":{"c":1,"d":2},"f":1}`},
		{`{"a":2}`, `{"a":1,"e":2,"f":1}`, `{"a":2}`},
		{`{"a":2,"e":1}`, `{"a":2,"e":3}`, `{"a":2,"e":3}`},
		{`{"a":2}`, `{"a":3}`, ""},
	} {
		if got, ok := Rebase(Parse(base), Parse(test.ours), Parse(test.theirs)); got.String() != test.want || ok != (test.want != "") {
			t.Errorf("%v: got %s, %v", test, got, ok)
		}
	}
}

func FuzzMerge(f *testing.F) {
	f.Add(`{"a":{"b":[{"id":1}]}}`, `{"a":{"c":"\ud83d\ude00"}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		base, over := Parse(first), Parse(second)
		merged := Overlay(base, over)
		if merged != nil && Parse(merged.String()) == nil {
			t.Fatalf("%s is no JSON", merged)
		}
		Rebase(base, Pick(merged, over), over)
		merged.Objects()
	})
}
