package fetching

import (
	"strings"

	"airlock/shared/abi"
	"airlock/shared/policy"
)

// webFetchResult is the structured result of web_fetch.
type webFetchResult struct {
	URL        string           `json:"url"`
	StatusCode int              `json:"statusCode"`
	Body       webFetchBody     `json:"body"`
	Truncated  bool             `json:"truncated"`
	Guarantee  policy.Guarantee `json:"guarantee"`
	Note       string           `json:"note,omitempty"`
	pageFacts
}

// webFetchBody is a page's content. Kind is "html" for raw HTML, and otherwise "text".
type webFetchBody struct {
	Kind    string `json:"kind"`
	Content string `json:"content"`
}

// netFetchResult is the structured result of net_fetch.
type netFetchResult struct {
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
	pageFacts
	// Matches is set after a find, and lists the passages in Body.
	Matches []match `json:"matches,omitzero"`
	// Cached says that the page came from the copy of an earlier call.
	Cached   bool `json:"cached,omitempty"`
	Rendered bool `json:"rendered,omitempty"`
	// Picture is set if the call asked for one.
	Picture *pictureReport `json:"picture,omitempty"`
}

// pageFacts holds what a page or its server says about it. Each is empty where it is not known.
type pageFacts struct {
	Title      string `json:"title,omitempty"`
	Author     string `json:"author,omitempty"`
	Published  string `json:"published,omitempty"`
	TotalPages int    `json:"totalPages,omitempty"`
	// OCR lists the pages whose text was recognised from a picture.
	OCR []int `json:"ocr,omitempty"`
	// RetryAfter is how many seconds the server asks to be left alone.
	RetryAfter int `json:"retryAfter,omitempty"`
	// NextURL is the next page by the Link header.
	NextURL string `json:"nextUrl,omitempty"`
	// Omitted names the parts that the main content or a converter leaves out.
	Omitted []omission `json:"omitted,omitempty"`
}

// omission is a part that was left out. Chars is zero for one without text, such as a picture.
type omission struct {
	Label string `json:"label"`
	Chars int    `json:"chars"`
}

// match is a passage of a find: its nearest heading, and the offset at which it starts.
type match struct {
	Heading string `json:"heading"`
	Offset  int    `json:"offset"`
}

// fetched is a guest's page, with its whole text and what the host knows of where it came from.
type fetched struct {
	*abi.Page
	text             string
	cached, rendered bool
	picture          *abi.Pixels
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

func (f *fetched) facts() pageFacts {
	facts := pageFacts{
		Title: f.Title, Author: f.Author, Published: f.Published,
		TotalPages: f.TotalPages, OCR: f.OCR, RetryAfter: f.RetryAfter, NextURL: f.NextURL,
	}
	for _, part := range f.Omitted {
		facts.Omitted = append(facts.Omitted, omission(part))
	}
	return facts
}

func (f *fetched) webResult() webFetchResult {
	return webFetchResult{
		URL: f.URL, StatusCode: f.Status, Body: webFetchBody{f.Kind, f.Body}, Truncated: f.Truncated,
		Guarantee: f.Guarantee, Note: f.Note, pageFacts: f.facts(),
	}
}

func (f *fetched) netResult() netFetchResult {
	result := netFetchResult{
		OK: f.Status/100 == 2, Status: f.Status, URL: f.URL, ContentType: f.ContentType, Body: f.Body,
		Truncated: f.Truncated, Redirects: f.Redirects, Proxy: f.Proxied, ElapsedMs: f.ElapsedMs,
		Guarantee: f.Guarantee, TotalChars: f.TotalChars, NextOffset: f.NextOffset, Note: f.Note,
		pageFacts: f.facts(), Cached: f.cached, Rendered: f.rendered,
	}
	if f.Found != nil {
		result.Matches = make([]match, len(f.Found.Matches))
		for i, found := range f.Found.Matches {
			result.Matches[i] = match(found)
		}
	}
	return result
}
