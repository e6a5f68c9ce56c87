package linkheader

import "testing"

func TestNext(t *testing.T) {
	for header, want := range map[string]string{
		`</1>; rel="prev", </3?a=b,c;d>; rel="next"`: "/3?a=b,c;d",
		`</2>;REL=Next`:                            "/2",
		`</2>; rel="last next"; title="x"`:         "/2",
		`</2>; title="a; rel=next, <b>"; rel=prev`: "",
		`</2; rel=next`:                            "",
		``:                                         "",
	} {
		if got := Next(header); got != want {
			t.Errorf("%s: %q, want %q", header, got, want)
		}
	}
}
