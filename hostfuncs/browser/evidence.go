package browser

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

const (
	maxSightings  = 500
	maxTokenBytes = 16 << 10
	// maxValues is how many of a place's latest values are kept.
	maxValues = 4
)

// tokenKey is what makes two tokens the same.
type tokenKey struct{ origin, in, name, pathShape string }

func keyOf(t abi.Token) tokenKey { return tokenKey{t.Origin, t.In, t.Name, pathShape(t.Path)} }

// placeIn is the token that a request to u would have in this place, without its source.
func placeIn(u *weburl.URL, use abi.TokenUse) abi.Token {
	token := abi.Token{Origin: u.Origin(), In: use.In, Name: use.Name}
	if use.In == abi.InForm {
		token.Path = u.Path
	}
	return token
}

// tokenFor finds the record for a place in a request to u: that of its own form, or else of another on the origin.
func tokenFor(tokens []abi.Token, u *weburl.URL, use abi.TokenUse) (found abi.Token, ok bool) {
	for _, token := range tokens {
		if token.Origin != u.Origin() || token.In != use.In || token.Name != use.Name {
			continue
		}
		if pathShape(token.Path) == pathShape(u.Path) {
			return token, true
		}
		found, ok = token, true
	}
	return found, ok
}

// placed is a value that a page put into a request.
type placed struct {
	abi.TokenUse
	value string
}

// values lists the request's own headers, its query and its form fields, in a fixed order.
func (p *paused) values() (all []placed) {
	add := func(in string, values url.Values) {
		for name := range values {
			all = append(all, placed{abi.TokenUse{In: in, Name: name}, strings.Clone(values.Get(name))})
		}
	}
	for name, value := range p.Headers {
		if !reserved(name) {
			all = append(all, placed{abi.TokenUse{In: abi.InHeader, Name: name}, value})
		}
	}
	add(abi.InQuery, pairs(p.URL.Query))
	if p.MediaType() == formType || p.MediaType() == multipartType {
		add(abi.InForm, pairs(p.Body))
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Name, b.Name)) })
	return all
}

func pairs(encoded string) url.Values {
	values, _ := url.ParseQuery(encoded) // it keeps the pairs that it can read
	return values
}

// evidence is what a page's traffic shows of its tokens.
type evidence struct {
	sightings []*sighting
	// handshakes holds the response headers that a GET would bring again.
	handshakes []spot
}

// sighting is a place in the page's requests that could carry a token.
type sighting struct {
	abi.Token
	// values has the latest first.
	values []string
	count  int
}

func (e *evidence) request(p *paused) {
	for _, v := range p.values() {
		if !v.mayBeToken() {
			continue
		}
		token := placeIn(p.URL, v.TokenUse)
		seen := e.sighting(keyOf(token))
		if seen == nil && (len(e.sightings) == maxSightings || len(e.sightings) >= maxSightings/2 && !v.looksSecret()) {
			continue
		}
		if seen == nil {
			seen = &sighting{Token: token}
			e.sightings = append(e.sightings, seen)
		}
		seen.count++
		others := slices.DeleteFunc(seen.values, func(value string) bool { return value == v.value })
		seen.values = append([]string{v.value}, others[:min(len(others), maxValues-1)]...)
	}
}

func (e *evidence) sighting(key tokenKey) *sighting {
	for _, seen := range e.sightings {
		if seen.Name == key.name && keyOf(seen.Token) == key {
			return seen
		}
	}
	return nil
}

func (v placed) looksSecret() bool { return secret.Named(v.Name) || secret.Opaque(v.value) }

func (v placed) mayBeToken() bool {
	switch {
	case v.In == abi.InHeader && secret.Named(v.Name):
		return v.value != "" && len(v.value) <= maxTokenBytes
	case len(v.value) < secret.MinLength || len(v.value) > maxTokenBytes:
		return false
	case v.In != abi.InHeader:
		return true
	}
	// These are opaque by design, and open nothing.
	for _, part := range []string{"trace", "baggage", "request-id", "requestid", "correlation", "idempotency", "if-", "content-", "accept", "version"} {
		if strings.Contains(v.Name, part) {
			return false
		}
	}
	return true
}

func (e *evidence) response(p *paused) {
	if p.Method != http.MethodGet && p.Method != http.MethodHead && p.status < 400 {
		return
	}
	for name, value := range p.response {
		v := placed{abi.TokenUse{In: abi.InHeader, Name: name}, value}
		if name != "set-cookie" && name != "etag" && len(e.handshakes) < maxSightings && v.mayBeToken() && v.looksSecret() {
			source := abi.TokenSource{Kind: abi.SourceHandshake, Key: name, Page: p.URL.Origin() + p.URL.Path}
			e.handshakes = append(e.handshakes, spot{TokenSource: source, Value: value})
		}
	}
}
