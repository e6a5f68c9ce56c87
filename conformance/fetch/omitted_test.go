package fetch_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"airlock/conformance/lab"
)

func TestWhatMainLeavesOutIsNamedAndReachedWithoutAnotherDownload(t *testing.T) {
	const hours = "## Opening hours\n\nThe chandlery opens at noon on Sundays."
	page := `<nav><a href=/>Home</a> <a href=/shop>Shop</a></nav><header><div role=alert>This notice was withdrawn in May.</div></header>` +
		`<main><h1>Harbour</h1>` + paragraphs(20) + `</main>` +
		`<aside id=hours><h2>Opening hours</h2><p>The chandlery opens at noon on Sundays.</aside>`
	var requests atomic.Int32
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		lab.Page("text/html", page)(w, r)
	}))
	session := serve(t, nil)
	const url = "https://a.test/notice"

	var first struct {
		Body       string
		TotalChars int
		Truncated  bool
		Omitted    []struct {
			Label string
			Chars int
		}
	}
	result := session.NetFetch(t, url)
	result.Decode(t, &first)
	lab.Contains(t, result.Text, "withdrawn in May", `[Left out: "Opening hours" (57 characters). To read one`)
	lab.Lacks(t, result.Text, "chandlery", "Shop")
	if len(first.Omitted) != 1 || first.Omitted[0].Chars != len(hours) || first.Truncated ||
		first.TotalChars != utf8.RuneCountInString(first.Body) {
		t.Fatalf("%+v", first)
	}

	for _, name := range []string{first.Omitted[0].Label, "#hours"} {
		lab.Contains(t, read(t, session, url, lab.Object{"section": name}).Body, hours)
	}
	found := read(t, session, url, lab.Object{"find": "When does the chandlery open?"})
	lab.Contains(t, found.Body, "Left out: Opening hours", "at noon")
	lab.Contains(t, read(t, session, url, lab.Object{"offset": found.Matches[0].Offset}).Body, "at noon")
	lab.Equal(t, "requests", requests.Load(), 1)

	lab.Contains(t, session.WebFetch(t, url).OK(t).Text, `Left out: "Opening hours"`)
	lab.Contains(t, session.WebFetch(t, url+"#hours").WebContent(t), "at noon")
	lab.Lacks(t, session.NetFetch(t, url, lab.Object{"format": "full"}).OK(t).Text, "Left out")
}
