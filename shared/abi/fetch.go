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
}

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
	// Route is set where a proxy script chose the way.
	Route *Route `msgpack:"route,omitempty"`
}

// ReadRequest asks for a whole decompressed body, up to Max bytes.
type ReadRequest struct {
	Body uint32 `msgpack:"body"`
	Max  int    `msgpack:"max"`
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
}
