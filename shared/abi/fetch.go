package abi

import (
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
)

// Values of the redirects and format settings.
const (
	RedirectsSameOrigin = "same-origin"
	RedirectsSameSite   = "same-site"
	RedirectsAny        = "any"

	FormatMain = "main"
	FormatFull = "full"
	FormatRaw  = "raw"
	FormatText = "text"
	// FormatOutline is for a call alone, and no value of the setting.
	FormatOutline = "outline"
)

// Network is what the guest needs to plan a hop.
type Network struct {
	Policy  policy.Policy      `msgpack:"policy"`
	Proxies []proxyconf.Source `msgpack:"proxies,omitempty"`
}

// FetchInput is the input of the fetch export.
type FetchInput struct {
	URL          string  `msgpack:"url"`
	Network      Network `msgpack:"network"`
	Redirects    string  `msgpack:"redirects"`
	MaxRedirects int     `msgpack:"maxRedirects"`
	MaxBytes     int     `msgpack:"maxBytes"`
	Format       string  `msgpack:"format"`
	// Offset is where the result starts, in code points. Without it, a #fragment may choose.
	Offset   *int `msgpack:"offset,omitempty"`
	MaxChars int  `msgpack:"maxChars"`
	// MaxTextBytes, if set, bounds the first line, the body and the note together.
	MaxTextBytes int `msgpack:"maxTextBytes,omitempty"`
	// MaxTextChars, if set, does the same in code points.
	MaxTextChars int `msgpack:"maxTextChars,omitempty"`

	// These are net_fetch's arguments of the same names. Outline stands for that format, whose offsets are Format's.
	Outline bool   `msgpack:"outline,omitempty"`
	Find    string `msgpack:"find,omitempty"`
	Section string `msgpack:"section,omitempty"`
	Select  string `msgpack:"select,omitempty"`
	Pages   string `msgpack:"pages,omitempty"`
	Charset string `msgpack:"charset,omitempty"`

	// MaxDocumentBytes takes the place of MaxBytes for a body that the host converts.
	MaxDocumentBytes int `msgpack:"maxDocumentBytes,omitempty"`
	// Refresh says that a request may follow a body that was read, as a page's meta refresh needs.
	Refresh bool `msgpack:"refresh,omitempty"`
	// CanRender says that the host's net_fetch takes render.
	CanRender bool `msgpack:"canRender,omitempty"`
	// Keep asks for a rendition on standard output: one copy, where Extism's memory takes a call for every eight bytes.
	Keep bool `msgpack:"keep,omitempty"`
	// Held, if set, is the answer to URL, so that no request is made.
	Held *Held `msgpack:"held,omitempty"`
}

// Held is a response that the host has in memory: the copy of an earlier call's, or a rendered page.
type Held struct {
	// URL is that of the last hop. The next three fields are as in [Page].
	URL       string           `msgpack:"url"`
	Redirects int              `msgpack:"redirects"`
	Proxied   bool             `msgpack:"proxied"`
	Guarantee policy.Guarantee `msgpack:"guarantee"`
	Response  Response         `msgpack:"response"`
	Rendered  bool             `msgpack:"rendered,omitempty"`
	// Notes says why a rendered page may not be whole.
	Notes []string `msgpack:"notes,omitempty"`
	// Cached says that an earlier call got it, AgeSeconds ago.
	Cached     bool `msgpack:"cached,omitempty"`
	AgeSeconds int  `msgpack:"ageSeconds,omitempty"`
	// Renditions lists the keys of those that earlier calls left.
	Renditions []string `msgpack:"renditions,omitempty"`
}

// A rendition is a converted body, which a host may keep beside that body under a key. Only the guest reads it.
const (
	MaxRenditionKeyBytes = 1000
	MaxRenditionBytes    = MaxConvertedBytes + 1<<20
)

// Page is the result of a fetch.
type Page struct {
	URL         string `msgpack:"url"`
	Status      int    `msgpack:"status"`
	ContentType string `msgpack:"contentType"`
	// Kind is "html" for raw HTML, otherwise "text".
	Kind       string           `msgpack:"kind"`
	Body       string           `msgpack:"body"`
	Truncated  bool             `msgpack:"truncated"`
	Redirects  int              `msgpack:"redirects"`
	Proxied    bool             `msgpack:"proxied"`
	ElapsedMs  int              `msgpack:"elapsedMs"`
	Guarantee  policy.Guarantee `msgpack:"guarantee"`
	Offset     int              `msgpack:"offset"`
	TotalChars int              `msgpack:"totalChars"`
	NextOffset int              `msgpack:"nextOffset,omitempty"`
	// Note tells the model what the body lacks and how to get it.
	Note string `msgpack:"note,omitempty"`

	Title      string `msgpack:"title,omitempty"`
	Author     string `msgpack:"author,omitempty"`
	Published  string `msgpack:"published,omitempty"`
	TotalPages int    `msgpack:"totalPages,omitempty"`
	OCR        []int  `msgpack:"ocr,omitempty"`
	// RetryAfter is in seconds.
	RetryAfter int    `msgpack:"retryAfter,omitempty"`
	NextURL    string `msgpack:"nextUrl,omitempty"`
	// Omitted names the parts that the main content or a converter leaves out.
	Omitted []Omission `msgpack:"omitted,omitempty"`
	// Found is set after a find.
	Found *Found `msgpack:"found,omitempty"`
	// Rendition is the key of the one that the guest wrote.
	Rendition string `msgpack:"rendition,omitempty"`
}

// Found lists the passages of a find, the best first.
type Found struct {
	Matches []Match `msgpack:"matches,omitempty"`
}

// Match is a passage, under its nearest heading.
type Match struct {
	Heading string `msgpack:"heading"`
	Offset  int    `msgpack:"offset"`
}

// StatusInput is the input of the proxy_status export.
type StatusInput struct {
	Network  Network `msgpack:"network"`
	ProbeURL string  `msgpack:"probeUrl"`
	Check    bool    `msgpack:"check"`
}

// ResolveRequest asks for the addresses of a URL's host.
type ResolveRequest struct {
	URL string `msgpack:"url"`
}

// Resolved holds DNS answers, or their absence. The handle serves one request to that URL's origin.
type Resolved struct {
	Handle uint32        `msgpack:"handle"`
	Lookup policy.Lookup `msgpack:"lookup"`
}

// GetRequest asks for one GET. The guest chooses nothing else of it.
type GetRequest struct {
	URL string `msgpack:"url"`
	// Lookup is a handle from dns_resolve; zero where the policy needs no lookup.
	Lookup uint32 `msgpack:"lookup,omitempty"`
	// Proxy numbers one of the grant's proxies, for proxy_get.
	Proxy int `msgpack:"proxy,omitempty"`
}

// PingRequest asks whether one of the grant's proxies accepts a connection.
type PingRequest struct {
	Proxy int `msgpack:"proxy"`
}

// Response is the head of an HTTP response.
type Response struct {
	Status      int    `msgpack:"status"`
	ContentType string `msgpack:"contentType,omitempty"`
	// Location holds the header's bytes, which need not be UTF-8.
	Location []byte `msgpack:"location,omitempty"`
	// Length is the declared length, or -1.
	Length int64 `msgpack:"length"`
	// Body is a handle for body_read. It dies at the next request.
	Body      uint32 `msgpack:"body"`
	ElapsedMs int    `msgpack:"elapsedMs"`
	// Headers holds those of [ShownHeaders] that it has.
	Headers map[string]string `msgpack:"headers,omitempty"`
	// Sniffed is the media type of the body's first bytes, by the MIME Sniffing standard.
	Sniffed string `msgpack:"sniffed,omitempty"`
	// Document names the [DocumentType] as which the host offers to convert the body.
	Document string `msgpack:"document,omitempty"`
	// Route is set where a proxy script chose the way.
	Route *Route `msgpack:"route,omitempty"`
}

// ShownHeaders names the headers that a host may pass on: when to come back, the next page, and the marks of a bot
// check.
func ShownHeaders() []string {
	return []string{"retry-after", "date", "link", "cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"}
}

// ReadRequest asks for a whole decompressed body, up to Max bytes.
type ReadRequest struct {
	Body uint32 `msgpack:"body"`
	Max  int    `msgpack:"max"`
	// Convert asks for the text of a document instead, and Rendition for the one of that key. Neither ends the handle.
	Convert   *ConvertInput `msgpack:"convert,omitempty"`
	Rendition string        `msgpack:"rendition,omitempty"`
}

// How a body ended.
const (
	EndComplete = "complete"
	EndLimit    = "limit"
	EndBroken   = "broken"
)

// Body is a response's content.
type Body struct {
	Data []byte `msgpack:"data,omitempty"`
	// Stdin, in place of Data, is the number of bytes waiting on the guest's standard input: one copy,
	// where Extism's memory takes a call for every eight bytes. No host has to use it.
	Stdin     int    `msgpack:"stdin,omitempty"`
	End       string `msgpack:"end"`
	ElapsedMs int    `msgpack:"elapsedMs"`
	// Converted answers Convert. Its text comes as the data.
	Converted *Converted `msgpack:"converted,omitempty"`
}
