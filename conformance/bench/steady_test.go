//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/pdfkit"
)

// newHome follows a server from its start on a home that has no compile cache.
func newHome(t *testing.T, figures *table) {
	serveSmallPage(t)
	var page pdfkit.Page
	page.Lines(72, 700, sentence)
	lab.NewSite(t, "paper.test", lab.Page("application/pdf", string(pdfkit.Document{Pages: []pdfkit.Page{page}}.Bytes())))

	began, count := time.Now(), 0
	session := (&lab.Home{Dir: t.TempDir()}).Serve(t, nil)
	fetchPDF := func() {
		count++ // a new URL, so that no copy answers
		lab.Contains(t, session.NetFetch(t, fmt.Sprint("https://paper.test/", count)).OK(t).Text, "harbour")
	}
	time.Sleep(time.Until(began.Add(10 * time.Second)))
	firstPage := timed(fetchSmallPage(t, session))
	time.Sleep(time.Until(began.Add(30 * time.Second)))
	firstPDF := timed(fetchPDF)
	warm := inTurns(11, fetchSmallPage(t, session), fetchPDF)
	figures.atMost("New home: the first fetch, after 10 s; the target is twice a warm one", "%.1f ms", firstPage, 2*warm[0])
	figures.atMost("  the first PDF, after 30 s; likewise", "%.1f ms", firstPDF, 2*warm[1])
	figures.atMost("  peak", "%.0f MB", lab.PeakMB(t, session.Process.Pid), 400)
}

// crowd fetches sixteen of the largest pages at once, and a small one meanwhile.
func crowd(t *testing.T, figures *table) {
	serveSmallPage(t)
	mux := http.NewServeMux()
	mux.Handle("/", lab.Page("text/html; charset=utf-8", fill("<title>Tides</title><article>", articleSection, "</article>", largestPage)))
	lab.NewSite(t, "large.test", mux)
	session := lab.NewHome(t, lab.Object{"maxConcurrentRequests": 17}).Serve(t, nil)
	fetchSmallPage(t, session)()
	lab.ResetPeak(t, session.Process.Pid)
	var small float64
	all := timed(func() {
		var calls sync.WaitGroup
		for n := range 16 {
			calls.Go(func() {
				result, err := session.Try(t.Context(), "net_fetch", lab.Object{"url": fmt.Sprint("http://large.test/", n)})
				if err != nil || result.IsError {
					t.Errorf("page %d: %v %s", n, err, result.Text)
				}
			})
		}
		time.Sleep(time.Second)
		small = timed(fetchSmallPage(t, session))
		calls.Wait()
	})
	figures.note("Sixteen 5 MB articles at once", "%.0f ms", all)
	figures.atMost("  peak", "%.0f MB", lab.PeakMB(t, session.Process.Pid), 500)
	figures.note("  a 2 KB page meanwhile", "%.0f ms", small)
}
