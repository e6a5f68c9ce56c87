//go:build soak

package soak_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/shared/fault"
)

var fetches = flag.Int("fetches", 10_000, "how many fetches to make")

const (
	atOnce    = 16
	maxPeakMB = 500
)

var origins = []string{"https://a.test", "http://a.test", "https://b.test"}

func marker(n int) string { return fmt.Sprintf("page%dmarker", n) }

// page is an article of 3 to 200 KB that names its number at both ends.
func page(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(r.PathValue("n"))
	const paragraph = `<div class="row"><p>The harbour opened at dawn, and <a href="/boats">the boats</a> went out to sea, one by one.</p></div>`
	paragraphs := []int{25, 25, 100, 100, 400, 400, 1700}[n%7]
	lab.Page("text/html", "<article><p>It starts with "+marker(n)+".</p>"+strings.Repeat(paragraph, paragraphs)+"<p>It ends with "+marker(n)+".</p></article>")(w, r)
}

func serveSites(t *testing.T) {
	private := lab.PrivateIP()
	lab.Tripwire(t, private, 80)
	mux := http.NewServeMux()
	mux.HandleFunc("/page/{n}", page)
	mux.Handle("/loop/{n}", lab.Redirect("again"))
	mux.Handle("/private/{n}", lab.Redirect("http://"+private.String()))
	mux.Handle("/image/{n}", lab.Page("image/png", strings.Repeat("x", 100_000)))
	mux.HandleFunc("/stall/{n}", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/drop/{n}", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	mux.HandleFunc("/garbled/{n}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, "this is not gzip")
	})
	lab.NewSite(t, "a.test", mux)
	lab.NewSite(t, "b.test", mux)
}

// trouble is one way for a fetch to go wrong.
type trouble struct {
	path      string
	code      fault.Code
	timeoutMs int
	cancel    bool
	// brokenLine is sent just before the call, which must not notice.
	brokenLine string
}

var troubles = []trouble{
	{path: "stall", code: fault.Aborted, cancel: true},
	{path: "page", code: fault.Aborted, cancel: true}, // It may also finish first.
	{path: "stall", code: fault.Timeout, timeoutMs: 300},
	{path: "loop", code: fault.RedirectBlocked},
	{path: "private", code: fault.PrivateAddress},
	{path: "image", code: fault.UnsupportedType},
	{path: "drop", code: fault.ProviderError},
	{path: "garbled", code: fault.ProviderError},
	{path: "page", brokenLine: "this is not JSON"},
	{path: "page", brokenLine: `{"jsonrpc":"2.0","method":"tools/call","params":{"na`},
	{path: "page", brokenLine: `[{"jsonrpc":"2.0","id":"in-a-batch","method":"ping"}]`},
}

// fetchOne makes fetch number n, of which every tenth is in trouble, and says what is wrong with its result.
func fetchOne(ctx context.Context, s *server, n int) error {
	plan := trouble{path: "page"}
	if n%10 == 9 {
		plan = troubles[n/10%len(troubles)]
	}
	url := fmt.Sprintf("%s/%s/%d", origins[n%len(origins)], plan.path, n)
	args := lab.Object{"url": url, "maxChars": 100_000}
	if plan.timeoutMs > 0 {
		args["timeoutMs"] = plan.timeoutMs
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if plan.cancel {
		// The delays differ, so that cancellation meets every step of a call.
		defer time.AfterFunc(time.Duration(n%397)*time.Millisecond, cancel).Stop()
	}
	if plan.brokenLine != "" {
		if err := s.sendBroken(plan.brokenLine); err != nil {
			return err
		}
	}
	var got lab.Fetched
	err := s.call(ctx, "net_fetch", args, &got)
	markers := 2
	if got.Truncated {
		markers = 1
	}
	switch {
	case fault.Is(err, plan.code):
		return nil
	case err != nil:
		return fmt.Errorf("%s: %w", url, err)
	case plan.path != "page" || got.URL != url || strings.Count(got.Body, marker(n)) != markers || strings.Count(got.Body, "marker") != markers:
		return fmt.Errorf("%s gave %s: %.100q", url, got.URL, got.Body)
	}
	return nil
}

func fetchRange(t *testing.T, s *server, from, to int) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range atOnce {
		workers.Go(func() {
			for !t.Failed() {
				n := from + int(taken.Add(1)) - 1
				if n >= to {
					return
				}
				if err := fetchOne(t.Context(), s, n); err != nil {
					t.Error(err)
				}
			}
		})
	}
	workers.Wait()
}

func TestFetches(t *testing.T) {
	serveSites(t)
	s := startServer(t)
	began := time.Now()
	fetchRange(t, s, 0, *fetches/10)
	early := s.atRest(t)
	fetchRange(t, s, *fetches/10, *fetches)
	t.Logf("%d fetches, %d at a time, took %v", *fetches, atOnce, time.Since(began).Round(time.Second))
	wantFlat(t, early, s.atRest(t), atOnce)

	peak := lab.PeakMB(t, s.Process.Pid)
	t.Logf("peak: %.0f MB resident", peak)
	if peak > maxPeakMB {
		t.Errorf("the peak is over %d MB", maxPeakMB)
	}
	lab.Equal(t, "answers to broken lines", s.refusals.Load(), s.broken.Load())
	t.Logf("%d broken lines", s.broken.Load())
	s.wantFewGoroutines(t, atOnce)
}
