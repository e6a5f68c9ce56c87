package fetch_test

import (
	"strings"
	"testing"

	"airlock/guest/internal/fetch"
	"airlock/shared/abi"
)

func TestAWholeRenditionSparesTheConversion(t *testing.T) {
	const page = "<title>Tides</title><dl><dt id=ebb>Ebb<dd>The %s goes out.<dt>Flood<dd>It comes in.</dl>"
	in, first := input(home), serving(ok("text/html", strings.Replace(page, "%s", "sea", 1)))
	in.Keep = true
	out, err := fetch.Fetch(in, first)
	if err != nil {
		t.Fatal(err)
	}
	in.Section, in.Held = "ebb", &abi.Held{
		URL: home, Response: abi.Response{Status: 200, ContentType: "text/html", Length: -1}, Renditions: []string{out.Page.Rendition},
	}
	// The source has other words, which show whether it was converted.
	for size := range len(first.kept) + 1 {
		later := &web{kept: first.kept[:size], current: ok("text/html", strings.Replace(page, "%s", "water", 1))}
		want := "[200]…Tides…Ebb…The water goes out.…the section ends"
		if size == len(first.kept) {
			want = strings.Replace(want, "water", "sea", 1)
		}
		if got := outcome(in, later); !matches(got, want) || strings.Contains(got, "Flood") || len(later.requested) > 0 {
			t.Fatalf("with %d of %d bytes: %q", size, len(first.kept), got)
		}
	}
}
