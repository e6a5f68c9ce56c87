package rig

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// Request is one that reached a server.
type Request struct {
	// Route is the method and the path: "GET /api/items".
	Route  string
	Query  url.Values
	Header http.Header
	Body   string
	At     time.Time
}

// Traffic records what a server receives. It is safe for concurrent use.
type Traffic struct {
	mu       sync.Mutex
	requests []Request
}

// Record notes each request before next sees it.
func (tr *Traffic) Record(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A request that breaks off has still arrived.
		r.Body = io.NopCloser(bytes.NewReader(body))
		tr.mu.Lock()
		tr.requests = append(tr.requests,
			Request{r.Method + " " + r.URL.Path, r.URL.Query(), r.Header.Clone(), string(body), time.Now()})
		tr.mu.Unlock()
		next.ServeHTTP(w, r)
	})
}

// Requests returns all so far, oldest first.
func (tr *Traffic) Requests() []Request {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return slices.Clone(tr.requests)
}

// To returns the requests for one route.
func (tr *Traffic) To(route string) []Request {
	return slices.DeleteFunc(tr.Requests(), func(r Request) bool { return r.Route != route })
}

// Saw fails the test unless route was requested exactly that often.
func (tr *Traffic) Saw(t testing.TB, route string, times int) {
	t.Helper()
	if got := len(tr.To(route)); got != times {
		t.Errorf("the server saw %s %d times, want %d", route, got, times)
	}
}

// Last returns the latest request for route.
func (tr *Traffic) Last(t testing.TB, route string) Request {
	t.Helper()
	requests := tr.To(route)
	if len(requests) == 0 {
		t.Fatalf("the server never saw %s", route)
	}
	return requests[len(requests)-1]
}

// Await waits until route has been requested.
func (tr *Traffic) Await(t testing.TB, route string) {
	t.Helper()
	lab.Eventually(t, route, func() bool { return len(tr.To(route)) > 0 })
}
