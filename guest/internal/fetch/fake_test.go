package fetch_test

import (
	"strings"

	"airlock/guest/internal/fetch"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

const home = "https://a.test/"

// answer is what the fake web says to one URL.
type answer struct {
	status                      int
	contentType, location, body string
	declared                    int64
	broken                      bool
}

func ok(contentType, body string) answer {
	return answer{status: 200, contentType: contentType, body: body}
}

func moved(location string) answer { return answer{status: 302, location: location} }

// web is a network in which every name is public, except those that say otherwise. A URL with no
// answer of its own has a page of text.
type web struct {
	answers   map[string]answer
	requested []string
	reads     int
	current   answer
	kept      string
}

func (w *web) Resolve(url string) (*abi.Resolved, error) {
	u, err := weburl.Parse(url)
	if err != nil {
		return nil, err
	}
	addresses, special := map[string][]string{"private.test": {"10.0.0.1"}, "unknown.test": nil}[u.Host]
	if !special {
		addresses = []string{"93.184.216.34"}
	}
	return &abi.Resolved{Handle: 1, Lookup: policy.Lookup{Addresses: addresses}}, nil
}

func (w *web) Get(request abi.GetRequest) (*abi.Response, error) {
	w.requested = append(w.requested, request.URL)
	if w.current = w.answers[request.URL]; w.current.status == 0 {
		w.current = ok("text/plain", "arrived")
	}
	response := &abi.Response{
		Status: w.current.status, ContentType: w.current.contentType, Location: []byte(w.current.location),
		Length: w.current.declared, Body: uint32(len(w.requested)), ElapsedMs: 200,
	}
	if response.Length == 0 && w.current.body != "" {
		response.Length = -1
	}
	return response, nil
}

func (w *web) Read(request abi.ReadRequest) (*abi.Body, error) {
	if w.reads++; request.Body != uint32(len(w.requested)) {
		return nil, fault.New(fault.GuestFailed, "bad-handle", "a stale body")
	}
	if request.Rendition != "" {
		return &abi.Body{Data: []byte(w.kept), End: abi.EndComplete}, nil
	}
	body := &abi.Body{Data: []byte(w.current.body), End: abi.EndComplete, ElapsedMs: 212}
	switch {
	case len(body.Data) > request.Max:
		body.Data, body.End = body.Data[:request.Max], abi.EndLimit
	case w.current.broken:
		body.End = abi.EndBroken
	}
	return body, nil
}

func (w *web) Keep(parts ...string) error {
	w.kept = strings.Join(parts, "")
	return nil
}

func serving(a answer) *web { return &web{answers: map[string]answer{home: a}} }

// input has the default settings of net_fetch.
func input(url string) abi.FetchInput {
	return abi.FetchInput{
		URL: url, Redirects: abi.RedirectsAny, MaxRedirects: 5, MaxBytes: 5_000_000, Format: abi.FormatMain, MaxChars: 100_000,
		Network: abi.Network{Policy: policy.Policy{MaxURLLength: 2048, ProxyDNS: policy.DNSCheck, FakeIP: policy.FakeIPHTTPS}},
	}
}

// outcome is the whole text that a model would read.
func outcome(in abi.FetchInput, w *web) string {
	out, err := fetch.Fetch(in, w)
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(out.Text + "\n" + out.Page.Body + "\n" + out.Page.Note)
}

// matches reports whether text starts with the pattern's first part and holds the others in order; "…" divides them.
func matches(text, pattern string) bool {
	parts := strings.Split(pattern, "…")
	rest, found := strings.CutPrefix(text, parts[0])
	for i := 1; found && i < len(parts); i++ {
		_, rest, found = strings.Cut(rest, parts[i])
	}
	return found
}
