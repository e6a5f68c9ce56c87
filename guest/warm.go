//go:build wasip1

package main

import (
	"airlock/guest/fetch"
	"airlock/guest/site"
	"airlock/shared/abi"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
)

// warm rehearses a fetch without the host, so that the tables and reflection caches that a call needs
// are built before it arrives.
func warm() {
	in := roundTrip(abi.FetchInput{
		URL: "https://example.com/", Format: abi.FormatMain, MaxBytes: 1000, MaxChars: 1000, Keep: true,
		Network: abi.Network{
			Policy:  policy.Policy{MaxURLLength: 100},
			Proxies: []proxyconf.Source{{HTTP: &proxyconf.Entry{}}},
		},
	})
	if out, err := fetch.Fetch(in, rehearsal{}); err == nil {
		abi.Encode(&out)
	}
	roundTrip(abi.FetchInput{Held: &abi.Held{}})
	roundTrip(abi.SiteInput{})
	roundTrip(abi.Command{Request: &abi.Request{}})
	replied(abi.Result{Answer: &abi.Answer{}})
	site.Warm()
}

func roundTrip[T any](message T) (decoded T) {
	_ = abi.DecodeTrusted(abi.Encode(&message), &decoded) // only the side effect is wanted
	return decoded
}

func replied[T any](value T) *T { return roundTrip(abi.Reply[T]{OK: &value}).OK }

type rehearsal struct{}

func (rehearsal) Resolve(url string) (*abi.Resolved, error) {
	abi.Encode(&abi.ResolveRequest{URL: url})
	return replied(abi.Resolved{Lookup: policy.Lookup{Addresses: []string{"192.0.0.9"}}}), nil
}

func (rehearsal) Get(request abi.GetRequest) (*abi.Response, error) {
	abi.Encode(&request)
	return replied(abi.Response{Status: 200, ContentType: "text/html"}), nil
}

func (rehearsal) Read(request abi.ReadRequest) (*abi.Body, error) {
	abi.Encode(&request)
	const page = `<meta charset="utf-8"><title>a</title><h1>b</h1><p>c &eacute; <a href="/d">e</a>`
	return replied(abi.Body{Data: []byte(page), End: abi.EndComplete}), nil
}

func (rehearsal) Keep(...string) error { return nil }
