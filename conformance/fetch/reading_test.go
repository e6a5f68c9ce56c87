package fetch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"airlock/conformance/lab"
)

const manualURL = "https://a.test/manual"

// manual is too long for one result, and mentions its one function before it defines it.
func manual() string {
	return `<title>Harbour manual</title><meta name=author content="Harbour Office">` +
		`<meta property="article:published_time" content="2024-03-05T10:00:00Z"><main><h1>Harbour manual</h1>` +
		`<p>Call <code>boat.moor()</code> last, as the <a href="/rules">harbour rules</a> say.</p>` + paragraphs(200) +
		`<h2 id=tides>Tides</h2><p>The tide turns twice a day.</p><h3>Spring tides</h3><p>大潮的时候，船只不得离开港口。</p>` +
		`<h2>Functions</h2>` + paragraphs(200) +
		`<dl><dt id="boat.moor">boat.moor(rope)</dt><dd><p>Ties the boat to the quay.</p></dd>` +
		`<dt id="boat.sail">boat.sail()</dt><dd><p>Leaves the harbour.</p></dd></dl></main>`
}

type pageFacts struct{ Title, Author, Published string }

type netFetchResult struct {
	pageFacts
	URL, ContentType, Body, Note, NextURL                             string
	Status, Redirects, TotalChars, NextOffset, TotalPages, RetryAfter int
	OK, Truncated, Cached, Rendered                                   bool
	Matches                                                           []struct {
		Heading string
		Offset  int
	}
}

// read returns the structured result of net_fetch.
func read(t *testing.T, session *lab.Session, url string, args lab.Object) (page netFetchResult) {
	t.Helper()
	session.NetFetch(t, url, args).Decode(t, &page)
	return page
}

func TestOnePartOfALongPage(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/html", manual()))
	session := serve(t, nil)

	first := session.NetFetch(t, manualURL).OK(t)
	lab.Contains(t, first.Text, "ms\nHarbour manual | Harbour Office | 2024-03-05\n", "\n## Tides (offset ", `format "outline"`)
	lab.Equal(t, "the facts", read(t, session, manualURL, nil).pageFacts,
		pageFacts{Title: "Harbour manual", Author: "Harbour Office", Published: "2024-03-05"})

	for query, want := range map[string][2]string{
		"boat.moor":                {"Functions", "boat.moor(rope)\n\nTies the boat"},
		"when does the tide turn?": {"Tides", "The tide turns twice"},
		"大潮时能离开港口吗":                {"Spring tides", "船只不得离开港口"},
		"harbour boats":            {"", "The harbour opened"},
	} {
		result := session.NetFetch(t, manualURL, lab.Object{"find": query})
		var page netFetchResult
		result.Decode(t, &page)
		best := page.Matches[0]
		if !strings.Contains(best.Heading, want[0]) || utf8.RuneCountInString(result.Text) > 4000 {
			t.Errorf("%s: %+v, in %d characters", query, best, utf8.RuneCountInString(result.Text))
		}
		lab.Contains(t, page.Body, want[1])
		lab.Contains(t, read(t, session, manualURL, lab.Object{"offset": best.Offset, "maxChars": 400}).Body, want[1])
	}
	lab.Equal(t, "matches", fmt.Sprint(session.NetFetch(t, manualURL, lab.Object{"find": "zeppelin"}).OK(t).Structured["matches"]), "[]")

	tides := "## Tides\n\nThe tide turns twice a day.\n\n### Spring tides\n\n大潮的时候，船只不得离开港口。"
	for name, want := range map[string]string{"Tides": tides, "#tides": tides, "boat.moor": "boat.moor(rope)\n\nTies the boat to the quay."} {
		page := read(t, session, manualURL, lab.Object{"section": name})
		lab.Equal(t, name, strings.TrimSpace(page.Body), want)
		lab.Equal(t, "truncated", page.Truncated, false)
	}
	session.NetFetch(t, manualURL, lab.Object{"section": "Storms"}).Fails(t, "INVALID_ARGS", "Storms", "Tides | Spring tides")

	var offset int
	outline := strings.Split(read(t, session, manualURL, lab.Object{"format": "outline"}).Body, "\n")
	_, err := fmt.Sscanf(outline[2], "### Spring tides (offset %d)", &offset)
	lab.Check(t, err)
	lab.Equal(t, "at the offset", read(t, session, manualURL, lab.Object{"offset": offset, "maxChars": 16}).Body, "### Spring tides")

	lab.Contains(t, read(t, session, manualURL, lab.Object{"format": "text"}).Body, "as the harbour rules say")
	lab.Contains(t, session.WebFetch(t, manualURL+"#storms").OK(t).Text, "no #storms")
	lab.Contains(t, lab.NewHome(t, nil).Run(t, "fetch", manualURL, "--section", "Functions", "--find", "quay").Want(t, 0).Stdout, "Ties")
}

func TestPagingUnderAClientsLimitSkipsNothing(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/html", manual()))
	url := manualURL + "?" + strings.Repeat("x", 1900)
	whole := read(t, serve(t, nil), url, lab.Object{"section": "Tides"}).TotalChars
	session := serve(t, lab.Object{"maxResultBytes": 6000})
	chars := 0
	for more := true; more; {
		result := session.NetFetch(t, url, lab.Object{"offset": chars, "maxChars": 50_000})
		page := result.Fetched(t)
		if len(result.Text) > 6000 || !strings.Contains(result.Text, page.Body) || len(page.Body) == 0 {
			t.Fatalf("at %d: %d bytes of text, %d of body", chars, len(result.Text), len(page.Body))
		}
		chars, more = chars+utf8.RuneCountInString(page.Body), page.Truncated
	}
	lab.Equal(t, "characters", chars, whole)
}

func TestSelect(t *testing.T) {
	points := `{"name":"tide","points":[` + strings.Repeat("[1,2],", 5000) + `[3,725600000000000123]]}`
	lab.NewSite(t, "a.test", routes{"/": lab.Page("application/json", points), "/page": lab.Page("text/html", "<p>words")})
	session := serve(t, nil)
	lab.Equal(t, "the last", read(t, session, "https://a.test", lab.Object{"select": "points[-1]"}).Body, "[3,725600000000000123]")
	session.NetFetch(t, "https://a.test", lab.Object{"select": "nam"}).Fails(t, "INVALID_ARGS", "name, points")
	session.NetFetch(t, "https://a.test/page", lab.Object{"select": "p"}).Fails(t, "INVALID_ARGS", "JSON")

	cut := lab.Object{"maxBytes": 10_000}
	for _, path := range []string{"points[-1]", "points", "points[]", "later"} {
		session.NetFetch(t, "https://a.test", cut, lab.Object{"select": path}).Fails(t, "WEB_FETCH_TOO_LARGE", "maxBytes")
	}
	early := session.NetFetch(t, "https://a.test", cut, lab.Object{"select": "points[0:2]"}).Fetched(t)
	lab.Equal(t, "an early part", early.Body, "[[1,2],[1,2]]")
}

func TestAnUndeclaredCharsetIsNamedAndNotGuessed(t *testing.T) {
	const gbk = "\xD6\xD0\xCE\xC4"
	lab.NewSite(t, "a.test", routes{
		"/none": lab.Page("text/html", "<p>"+gbk), "/wrong": lab.Page("text/html; charset=utf-8", "<meta charset=big5><p>"+gbk),
		"/sound": lab.Page("text/plain", "a real \uFFFD"),
	})
	session := serve(t, nil)
	for _, url := range []string{"https://a.test/none", "https://a.test/wrong"} {
		lab.Contains(t, session.WebFetch(t, url).OK(t).Text, "\uFFFD", "net_fetch with its charset")
		page := read(t, session, url, lab.Object{"charset": "GBK"})
		lab.Equal(t, "the text", strings.TrimSpace(page.Body)+page.Note, "中文")
	}
	lab.Lacks(t, session.NetFetch(t, "https://a.test/sound").OK(t).Text, "charset")
	session.NetFetch(t, "https://a.test/none", lab.Object{"charset": "chinese-ish"}).Fails(t, "INVALID_ARGS", "gbk")
}

func TestTheBytesDecideWhatIsText(t *testing.T) {
	untyped := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Type"] = nil
			_, _ = w.Write([]byte(body))
		}
	}
	const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\xfe"
	lab.NewSite(t, "a.test", routes{
		"/html": untyped("<!doctype html><p>Some <b>words</b>"), "/image": untyped(png),
		"/packed":  encoded("gzip", lab.Page("application/octet-stream", compress(t, "gzip", "a = 1"))),
		"/cars":    lab.Page("text/csv", "BMW,1916\x00"),
		"/png.txt": lab.Page("text/plain; charset=utf-8", png),
		"/wall":    lab.Page("application/pdf", "<html><p>Please sign in"),
	})
	session := serve(t, nil)
	for path, want := range map[string]string{"/html": "Some **words**", "/packed": "a = 1", "/cars": "BMW", "/wall": "Please sign in"} {
		lab.Contains(t, session.WebFetch(t, "https://a.test"+path).WebContent(t), want)
	}
	session.WebFetch(t, "https://a.test/image").Fails(t, "WEB_UNSUPPORTED_CONTENT_TYPE")
	session.WebFetch(t, "https://a.test/png.txt").Fails(t, "WEB_UNSUPPORTED_CONTENT_TYPE", "image/png")
}

func TestAPageWhoseTextIsOnlyInItsMetadata(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/html", `<script src=/app.js></script><div id=app></div>`+
		`<script type="application/ld+json">{"@type":"Article","articleBody":"`+sentence+`"}</script>`))
	lab.Contains(t, serve(t, nil).WebFetch(t, "https://a.test").OK(t).Text, strings.TrimSpace(sentence), "metadata", "needs a browser")
}

func TestMarkdownIsAskedForWhereItServes(t *testing.T) {
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("Accept"), "text/markdown") {
			lab.Page("text/markdown", "# Own\n\n## Part\n\nSee [more](/more).\n")(w, r)
		} else {
			lab.Page("text/html", "<h1>Page</h1>")(w, r)
		}
	}))
	session := serve(t, nil)
	for _, row := range []struct {
		args lab.Object
		want string
	}{
		{nil, "# Own"}, {lab.Object{"format": "text"}, "See more."}, {lab.Object{"format": "outline"}, "## Part (offset 7)"},
		{lab.Object{"format": "raw", "offset": 1}, "h1>Page"}, {lab.Object{"format": "full"}, "# Page"},
		{lab.Object{"offset": 7}, "## Part"},
	} {
		lab.Contains(t, read(t, session, "https://a.test", row.args).Body, row.want)
	}
}

func TestWhatTheHeadOfAResponseSays(t *testing.T) {
	answer := func(status int, body string, headers ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			for i := 0; i < len(headers); i += 2 {
				w.Header().Add(headers[i], headers[i+1])
			}
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}
	}
	lab.NewSite(t, "a.test", routes{
		"/seconds": answer(429, "", "Retry-After", "120"),
		"/date":    answer(503, "x", "Retry-After", "Wed, 21 Oct 2015 07:30:00 GMT", "Date", "Wed, 21 Oct 2015 07:28:00 GMT"),
		"/list":    answer(200, "x", "Link", `</a,b>; title="x, rel=next"; rel=prev`, "Link", `<list?page=2>; REL="last next"`),
		"/marked":  answer(403, "<p>x", "Cf-Mitigated", "challenge"),
		"/worded":  answer(403, "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>"),
		"/plain":   answer(403, "<p>Forbidden"),
		"/about":   answer(200, "<p>Sites ask you to verify you are human.</p>"+paragraphs(5)),
	})
	session := serve(t, nil)
	for _, path := range []string{"/seconds", "/date"} {
		page := read(t, session, "https://a.test"+path, nil)
		lab.Equal(t, "retryAfter", page.RetryAfter, 120)
		lab.Contains(t, page.Note, "Retry-After", "120 seconds")
	}
	list := read(t, session, "https://a.test/list", nil)
	lab.Equal(t, "nextUrl", list.NextURL, "https://a.test/list?page=2")
	lab.Contains(t, list.Note, list.NextURL)
	for path, want := range map[string]bool{"/marked": true, "/worded": true, "/plain": false, "/about": false} {
		lab.Equal(t, path, strings.Contains(session.WebFetch(t, "https://a.test"+path).OK(t).Text, "bot challenge"), want)
	}
}
