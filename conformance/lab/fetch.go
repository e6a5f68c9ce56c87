package lab

import (
	"maps"
	"testing"
)

// Fetched is the structured result of net_fetch.
type Fetched struct {
	OK          bool   `json:"ok"`
	Status      int    `json:"status"`
	URL         string `json:"url"`
	ContentType string `json:"contentType"`
	Body        string `json:"body"`
	Truncated   bool   `json:"truncated"`
	Redirects   int    `json:"redirects"`
	Proxy       bool   `json:"proxy"`
	Guarantee   string `json:"guarantee"`
	TotalChars  int    `json:"totalChars"`
	NextOffset  int    `json:"nextOffset"`
}

// NetFetch calls net_fetch with a URL and any further arguments.
func (s *Session) NetFetch(t testing.TB, url string, more ...Object) Result {
	t.Helper()
	args := Object{"url": url}
	for _, object := range more {
		maps.Copy(args, object)
	}
	return s.Call(t, "net_fetch", args)
}

// WebFetch calls web_fetch.
func (s *Session) WebFetch(t testing.TB, url string) Result {
	t.Helper()
	return s.Call(t, "web_fetch", Object{"url": url})
}

// Fetched reads the result of a successful net_fetch.
func (r Result) Fetched(t testing.TB) Fetched {
	t.Helper()
	var fetched Fetched
	r.Decode(t, &fetched)
	return fetched
}

// WebContent returns body.content of a successful web_fetch.
func (r Result) WebContent(t testing.TB) string {
	t.Helper()
	var result struct{ Body struct{ Content string } }
	r.Decode(t, &result)
	return result.Body.Content
}
