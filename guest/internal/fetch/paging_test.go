package fetch_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/guest/internal/fetch"
	"airlock/shared/abi"
)

func TestPagesJoinToTheWhole(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		whole := rapid.StringOfN(rapid.RuneFrom([]rune("a \r\né日😀")), 1, 300, -1).Draw(t, "text")
		in := input(home)
		in.MaxChars = rapid.IntRange(1, 120).Draw(t, "maxChars")
		in.MaxTextBytes = rapid.OneOf(rapid.Just(0), rapid.IntRange(840, 1000)).Draw(t, "maxTextBytes")
		var joined string
		for more := true; more; {
			out, err := fetch.Fetch(in, serving(ok("text/plain", whole)))
			if err != nil {
				t.Fatal(err)
			}
			page, chars := out.Page, utf8.RuneCountInString(out.Page.Body)
			isFull := chars == in.MaxChars || in.MaxTextBytes > 0 || !page.Truncated
			if !utf8.ValidString(page.Body) || chars == 0 || chars > in.MaxChars || !isFull || page.Offset != utf8.RuneCountInString(joined) ||
				page.TotalChars != utf8.RuneCountInString(whole) || page.Truncated != (page.NextOffset > 0) {
				t.Fatalf("after %q: %+v", joined, page)
			}
			joined, more, in.Offset = joined+page.Body, page.Truncated, &page.NextOffset
		}
		if joined != whole {
			t.Fatalf("the pages join to %q", joined)
		}
	})
}

func TestOffsets(t *testing.T) {
	for _, row := range []struct {
		text             string
		offset, maxChars int
		want             string
	}{
		{"一二三四五六七八九", 0, 3, "[200]…\n一二三\n…0 to 3 of 9…net_fetch…offset 3"},
		{"一二三四五六七八九", 6, 3, "[200]…\n七八九\n…6 to 9 of 9: the end"},
		{"一二三四五六七八九", 9, 3, "INVALID_ARGS:…past the end…9 characters…below 9"},
		{"", 0, 3, "[200]"},
		{"abc", -1, 3, "INVALID_ARGS:…offset"},
		{"abc", 0, 0, "INVALID_ARGS:…maxChars"},
	} {
		in := input(home)
		in.Offset, in.MaxChars = &row.offset, row.maxChars
		if got := outcome(in, serving(ok("text/plain", row.text))); !matches(got, row.want) {
			t.Errorf("%+v: %q", row, got)
		}
	}
}

func TestTheTextStaysUnderItsByteLimit(t *testing.T) {
	url := home + strings.Repeat("x", 2000)
	in := input(url + "#end")
	in.MaxTextBytes, in.MaxBytes = 48_000, 200_000
	source := "<nav><a href=/>Home</a></nav><main><p>Start<h2 id=end>End</h2><p>" + strings.Repeat("😀", 60_000)
	got := outcome(in, &web{answers: map[string]answer{url: ok("text/html", source)}})
	if len(got) >= 48_000 || len(got) < 47_000 || !matches(got, "[200]…#fragment…For the rest…cut at the limit") {
		t.Errorf("%d bytes, ending %q", len(got), got[max(0, len(got)-500):])
	}
}

func TestAFragmentStartsALongPageAtItsSection(t *testing.T) {
	source := "<h1>Top</h1><p>" + strings.Repeat("日本語 ", 100) + `<h2 id="節 2">Second</h2><p>Its text.`
	for _, row := range []struct {
		fragment string
		offset   *int
		maxChars int
		start    string
	}{
		{"節 2", nil, 100, "## Second"},
		{"節 2", nil, 1000, "# Top"},
		{"節 2", new(0), 100, "# Top"},
		{"missing", nil, 100, "# Top"},
	} {
		in := input(home + "#" + row.fragment)
		in.Format, in.Offset, in.MaxChars = abi.FormatFull, row.offset, row.maxChars
		out, err := fetch.Fetch(in, serving(ok("text/html", source)))
		if err != nil || !strings.HasPrefix(out.Page.Body, row.start) {
			t.Fatalf("%+v: %+v, %v", row, out.Page, err)
		}
		in.Offset = &out.Page.Offset
		if again, err := fetch.Fetch(in, serving(ok("text/html", source))); err != nil || again.Page.Body != out.Page.Body {
			t.Errorf("%+v: offset %d names another place", row, out.Page.Offset)
		}
	}
}
