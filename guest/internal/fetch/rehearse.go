package fetch

import (
	"airlock/shared/abi"
	"airlock/shared/policy"
)

// Rehearse warms up an instance: it fetches a built-in page without the host, so that lazily built lookup tables
// are ready for the real call.
func Rehearse() (abi.Output, error) {
	return Fetch(abi.FetchInput{
		URL: "https://example.com/", Format: abi.FormatMain, MaxBytes: 1000, MaxChars: 1000, Keep: true,
		Network: abi.Network{Policy: policy.Policy{MaxURLLength: 100}},
	}, rehearsal{})
}

type rehearsal struct{}

func (rehearsal) Resolve(string) (*abi.Resolved, error) {
	return &abi.Resolved{Lookup: policy.Lookup{Addresses: []string{"192.0.0.9"}}}, nil
}

func (rehearsal) Get(abi.GetRequest) (*abi.Response, error) {
	return &abi.Response{Status: 200, ContentType: "text/html", Length: -1}, nil
}

func (rehearsal) Read(abi.ReadRequest) (*abi.Body, error) {
	const page = `<meta charset="utf-8"><title>a</title><h1>b</h1><p>c &eacute; <a href="/d">e</a><aside>f`
	return &abi.Body{Data: []byte(page), End: abi.EndComplete}, nil
}

func (rehearsal) Keep(...string) error { return nil }
