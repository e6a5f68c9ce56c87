package fetch_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"airlock/conformance/lab"
)

const sentence = "The harbour opened at dawn, and the boats, one after another, went out to sea. "

func paragraphs(count int) string {
	return strings.Repeat("<p>"+strings.Repeat(sentence, 4)+"</p>", count)
}

func TestFormats(t *testing.T) {
	source := `<title>Harbour</title><nav><a href="/a">Menu entry</a> <a href="/b">Another</a></nav><main><article><h1>Harbour</h1>` +
		paragraphs(6) + `<p>See the <a href="tides">tide table</a>.</p></article></main><footer>Footer words</footer>`
	lab.NewSite(t, "a.test", routes{"/news/1": lab.Page("text/html", source), "/data": lab.Page("application/json", `{"a": "<b>*x*</b>"}`)})
	const url = "https://a.test/news/1"
	session := serve(t, nil)

	main := session.NetFetch(t, url)
	lab.Contains(t, main.Fetched(t).Body, "# Harbour", "[tide table](https://a.test/news/tides)")
	lab.Lacks(t, main.Text, "Menu entry", "Footer words", "<p>")
	lab.Lacks(t, main.Text, `"full"`) // only a menu and a footer are missing
	lab.Contains(t, session.NetFetch(t, url, lab.Object{"format": "full"}).Fetched(t).Body, "Menu entry", "# Harbour", "Footer words")
	lab.Equal(t, "raw", session.NetFetch(t, url, lab.Object{"format": "raw"}).Fetched(t).Body, source)
	lab.Equal(t, "JSON", session.NetFetch(t, "https://a.test/data").Fetched(t).Body, `{"a": "<b>*x*</b>"}`)

	lab.Contains(t, fmt.Sprint(session.WebFetch(t, url).Structured), "kind:text", "# Harbour")
	lab.Contains(t, fmt.Sprint(serve(t, lab.Object{"format": "raw"}).WebFetch(t, url).Structured), "kind:html", source)
	lab.Contains(t, lab.NewHome(t, nil).Run(t, "fetch", url, "--format", "full").Want(t, 0).Stdout, "Menu entry")
}

func TestPagesThatAreMostlyNotText(t *testing.T) {
	script := "<script>" + strings.Repeat("var hidden = 1;\n", 2200) + "</script>"
	short := strings.Repeat(sentence, 3)[:200]
	lab.NewSite(t, "a.test", routes{
		"/head":  lab.Page("text/html", "<head>"+strings.Repeat(script, 26)+"</head><article>"+paragraphs(20)+"<p>The last line.</p></article>"),
		"/one":   lab.Page("text/html", "<script>var hidden</script><style>p{color:red}</style><p>One paragraph.</p>"),
		"/shell": lab.Page("text/html", script+"<p>"+short+"</p>"),
	})
	session := serve(t, nil)
	article := session.WebFetch(t, "https://a.test/head").WebContent(t)
	lab.Contains(t, article, sentence, "The last line.")
	lab.Lacks(t, article, "hidden")
	lab.Equal(t, "the page", strings.TrimSpace(session.WebFetch(t, "https://a.test/one").WebContent(t)), "One paragraph.")
	lab.Contains(t, session.NetFetch(t, "https://a.test/shell").OK(t).Text, short, "probably needs a browser")
	lab.Contains(t, session.WebFetch(t, "https://a.test/shell").OK(t).Text, short, "probably needs a browser")
}

func TestPagesJoinToTheWhole(t *testing.T) {
	var builder strings.Builder
	for n := range 12_000 {
		fmt.Fprintf(&builder, "%d é 中 😀\r\n", n)
	}
	text := builder.String()
	total := utf8.RuneCountInString(text)
	lab.NewSite(t, "a.test", lab.Page("text/plain", text))
	session := serve(t, nil)

	for name, limit := range map[string]lab.Object{"default": nil, "maxChars": {"maxChars": 9973}} {
		t.Run(name, func(t *testing.T) {
			var joined string
			for offset := 0; len(joined) < len(text); {
				result := session.NetFetch(t, "https://a.test", limit, lab.Object{"offset": offset})
				page := result.Fetched(t)
				if page.Body == "" || len(result.Text) >= 48_000 {
					t.Fatalf("at offset %d the body has %d bytes and the text %d", offset, len(page.Body), len(result.Text))
				}
				joined, offset = joined+page.Body, offset+utf8.RuneCountInString(page.Body)
				lab.Equal(t, "totalChars", page.TotalChars, total)
				lab.Equal(t, "truncated", page.Truncated, offset < total)
				lab.Equal(t, "nextOffset", page.NextOffset, offset%total)
				if offset < total {
					lab.Contains(t, result.Text, "offset "+strconv.Itoa(offset), strconv.Itoa(total))
				}
			}
			lab.Equal(t, "the joined pages", joined, text)
		})
	}
	session.NetFetch(t, "https://a.test", lab.Object{"offset": total + 1}).Fails(t, "INVALID_ARGS", "past the end", strconv.Itoa(total))

	cut := session.WebFetch(t, "https://a.test")
	lab.Equal(t, "the content", cut.WebContent(t), string([]rune(text)[:100_000]))
	lab.Contains(t, cut.Text, "net_fetch", "offset 100000")
	lab.Equal(t, "truncated", cut.Structured["truncated"], true)

	var page lab.Fetched
	lab.NewHome(t, nil).Run(t, "fetch", "https://a.test", "--offset", "4", "--max-chars", "3", "--json").Decode(t, &page)
	lab.Equal(t, "the command's page", page.Body, "中 😀")
}

func TestAFragmentStartsALongPageAtItsSection(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/html", "<h1>Guide</h1>"+paragraphs(30)+`<h2 id="tides">Tides</h2>`+paragraphs(30)))
	session := serve(t, nil)
	for _, row := range []struct {
		fragment, start string
		args            lab.Object
	}{
		{"#tides", "## Tides", lab.Object{"maxChars": 2000}},
		{"#tides", "# Guide", lab.Object{"maxChars": 2000, "offset": 0}},
		{"#tides", "# Guide", nil},
		{"#absent", "# Guide", lab.Object{"maxChars": 2000}},
	} {
		first, _, _ := strings.Cut(session.NetFetch(t, "https://a.test/"+row.fragment, row.args).Fetched(t).Body, "\n")
		lab.Equal(t, fmt.Sprint("the first line for ", row.fragment, row.args), first, row.start)
	}
}
