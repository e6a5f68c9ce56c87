package host

import (
	"strings"

	"airlock/shared/abi"
	"airlock/shared/policy"
)

// WebFetchResult is the [Result.Structured] of web_fetch.
type WebFetchResult struct {
	URL        string           `json:"url"`
	StatusCode int              `json:"statusCode"`
	Body       WebFetchBody     `json:"body"`
	Truncated  bool             `json:"truncated"`
	Guarantee  policy.Guarantee `json:"guarantee"`
	Note       string           `json:"note,omitempty"`
	PageFacts
}

// WebFetchBody is a page's content. Kind is "html" for raw HTML, and otherwise "text".
type WebFetchBody struct {
	Kind    string `json:"kind"`
	Content string `json:"content"`
}

// NetFetchResult is the [Result.Structured] of net_fetch.
type NetFetchResult struct {
	OK          bool             `json:"ok"`
	Status      int              `json:"status"`
	URL         string           `json:"url"`
	ContentType string           `json:"contentType"`
	Body        string           `json:"body"`
	Truncated   bool             `json:"truncated"`
	Redirects   int              `json:"redirects"`
	Proxy       bool             `json:"proxy"`
	ElapsedMs   int              `json:"elapsedMs"`
	Guarantee   policy.Guarantee `json:"guarantee"`
	TotalChars  int              `json:"totalChars"`
	NextOffset  int              `json:"nextOffset,omitempty"`
	Note        string           `json:"note,omitempty"`
	PageFacts
	// Matches is set after a find, and lists the passages in Body. It is a pointer so that results stay comparable.
	Matches *[]Match `json:"matches,omitempty"`
	// Cached says that the page came from the copy of an earlier call.
	Cached   bool `json:"cached,omitempty"`
	Rendered bool `json:"rendered,omitempty"`
}

// PageFacts holds what a page or its server says about it. Each is empty where it is not known.
type PageFacts struct {
	Title      string `json:"title,omitempty"`
	Author     string `json:"author,omitempty"`
	Published  string `json:"published,omitempty"`
	TotalPages int    `json:"totalPages,omitempty"`
	// RetryAfter is how many seconds the server asks to be left alone.
	RetryAfter int `json:"retryAfter,omitempty"`
	// NextURL is the next page by the Link header.
	NextURL string `json:"nextUrl,omitempty"`
}

// Match is a passage of a find: its nearest heading, and the offset at which it starts.
type Match struct {
	Heading string `json:"heading"`
	Offset  int    `json:"offset"`
}

// fetched is a guest's page, with its whole text and what the host knows of where it came from.
type fetched struct {
	*abi.Page
	text             string
	cached, rendered bool
}

func newFetched(out *abi.Output, held *abi.Held) *fetched {
	parts := []string{out.Text, out.Page.Body}
	if out.Page.Note != "" {
		parts = append(parts, out.Page.Note)
	}
	return &fetched{
		Page: out.Page, text: strings.Join(parts, "\n\n"),
		cached: held != nil && held.Cached, rendered: held != nil && held.Rendered,
	}
}

func (f *fetched) facts() PageFacts {
	return PageFacts{
		Title: f.Title, Author: f.Author, Published: f.Published,
		TotalPages: f.TotalPages, RetryAfter: f.RetryAfter, NextURL: f.NextURL,
	}
}

func (f *fetched) webResult() WebFetchResult {
	return WebFetchResult{
		URL: f.URL, StatusCode: f.Status, Body: WebFetchBody{f.Kind, f.Body}, Truncated: f.Truncated,
		Guarantee: f.Guarantee, Note: f.Note, PageFacts: f.facts(),
	}
}

func (f *fetched) netResult() NetFetchResult {
	result := NetFetchResult{
		OK: f.Status/100 == 2, Status: f.Status, URL: f.URL, ContentType: f.ContentType, Body: f.Body,
		Truncated: f.Truncated,
		Redirects: f.Redirects, Proxy: f.Proxied, ElapsedMs: f.ElapsedMs, Guarantee: f.Guarantee,
		TotalChars: f.TotalChars, NextOffset: f.NextOffset, Note: f.Note,
		PageFacts: f.facts(), Cached: f.cached, Rendered: f.rendered,
	}
	if f.Found != nil {
		matches := make([]Match, len(f.Found.Matches))
		for i, match := range f.Found.Matches {
			matches[i] = Match(match)
		}
		result.Matches = &matches
	}
	return result
}
