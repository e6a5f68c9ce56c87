package fetch_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/pdfkit"
)

const logbookPages = 40

// logbook has one bookmark for every tenth page, and on each page words of its own.
func logbook() string {
	document := pdfkit.Document{Title: "Logbook"}
	for number := 1; number <= logbookPages; number++ {
		var page pdfkit.Page
		if number%10 == 1 {
			title := "Voyage " + string(rune('A'+number/10))
			page.Text(pdfkit.Regular, 18, 72, 150, title)
			document.Bookmarks = append(document.Bookmarks, pdfkit.Bookmark{Title: title, Page: number})
		}
		page.Lines(72, 200+float64(number), sentence, sentence, sentence, fmt.Sprintf("They sighted buoy%dx at noon.", number))
		document.Pages = append(document.Pages, page)
	}
	return string(document.Bytes())
}

func TestALongPDFIsReadInParts(t *testing.T) {
	var requests atomic.Int32
	pdf := logbook()
	lab.NewSite(t, "a.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		lab.Page("text/plain", pdf)(w, r)
	}))
	session := serve(t, nil)
	const url = "https://a.test/log"

	first := read(t, session, url, lab.Object{"maxChars": 1000})
	lab.Equal(t, "the first part", [3]any{first.Title, first.TotalPages, first.Truncated}, [3]any{"Logbook", logbookPages, true})
	lab.Contains(t, first.Note, "pages 1 to 3 of 40", `pages "4-"`, "of more than")
	if first.TotalChars > 2000 {
		t.Errorf("%d characters were converted to fill 1,000", first.TotalChars)
	}
	joined := first.Body
	for page := first; page.Truncated; joined += page.Body {
		page = read(t, session, url, lab.Object{"maxChars": 1000, "offset": page.NextOffset})
	}
	lab.Equal(t, "the joined parts", joined, read(t, session, url, lab.Object{"pages": "1-"}).Body)

	lab.Contains(t, read(t, session, url, lab.Object{"pages": 7}).Note, "page 7 of 40")

	for _, row := range []struct {
		args       lab.Object
		has, lacks string
	}{
		{lab.Object{"pages": "4-5"}, "buoy5x", "buoy6x"},
		{lab.Object{"pages": 7}, "buoy7x", "buoy6x"},
		{lab.Object{"find": "buoy33x"}, "page 33] Voyage D", "buoy3x"},
		{lab.Object{"section": "Voyage C"}, "buoy30x", "buoy31x"},
		{lab.Object{"format": "outline"}, "# Voyage D (page 31)", "buoy"},
	} {
		page := read(t, session, url, row.args)
		lab.Contains(t, page.Body, row.has)
		lab.Lacks(t, page.Body, row.lacks)
		lab.Equal(t, fmt.Sprint("truncated for ", row.args), page.Truncated, false)
	}
	session.NetFetch(t, url, lab.Object{"pages": "41"}).Fails(t, "INVALID_ARGS", "40")
	session.NetFetch(t, url, lab.Object{"pages": "5-2"}).Fails(t, "INVALID_ARGS", "10-14")
	lab.Equal(t, "requests", requests.Load(), 1)

	if body := session.WebFetch(t, url+"#page=39").WebContent(t); !strings.HasPrefix(body, "<!-- page 39 -->") {
		t.Errorf("the fragment's page starts %.100q", body)
	}
}

func TestADocumentHasALimitOfItsOwn(t *testing.T) {
	padded := strings.Replace(logbook(), "startxref", "%"+strings.Repeat("x", 6_000_000)+"\nstartxref", 1)
	lab.NewSite(t, "a.test", encoded("gzip", lab.Page("application/pdf", compress(t, "gzip", padded))))
	session := serve(t, nil)
	lab.Contains(t, session.WebFetch(t, "https://a.test").WebContent(t), "buoy40x")
	session.NetFetch(t, "https://a.test", lab.Object{"maxBytes": 5000}).Fails(t, "WEB_FETCH_TOO_LARGE", "5000")
	serve(t, lab.Object{"maxDocumentBytes": 5000}).WebFetch(t, "https://a.test").Fails(t, "WEB_FETCH_TOO_LARGE", "maxDocumentBytes")
}

func TestAFeedIsConvertedUnlessItsSourceIsWanted(t *testing.T) {
	const feed = `<?xml version="1.0"?><rss version="2.0"><channel><title>Tides</title>` +
		`<item><title>High water</title><link>https://a.test/1</link></item></channel></rss>`
	lab.NewSite(t, "a.test", lab.Page("text/xml", feed))
	session := serve(t, nil)
	body := session.WebFetch(t, "https://a.test").WebContent(t)
	lab.Contains(t, body, "High water")
	lab.Lacks(t, body, "<item>")
	lab.Equal(t, "raw", read(t, session, "https://a.test", lab.Object{"format": "raw"}).Body, feed)
}
