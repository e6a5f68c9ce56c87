package credentials

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// What a page can make a locator keep.
const (
	maxSightings = 500
	maxSpots     = 40_000
	maxSpotBytes = 16 << 20
	// maxValues is how many of a place's latest values are kept.
	maxValues = 4
)

// Locator gathers what a page sends and what it stores, and so finds where its tokens live. The zero
// value is empty. It is not safe for concurrent use.
type Locator struct {
	sightings map[Key]*sighting
	order     []*sighting
	// spots holds the site's own, by value.
	spots                map[string][]Spot
	spotCount, spotBytes int
}

// sighting is a place in the page's requests that could carry a token.
type sighting struct {
	abi.Token
	// values has the latest first.
	values []string
	count  int
}

// Placed is a value that a page put into a request.
type Placed struct {
	abi.TokenUse
	Value string
}

// Places lists the request's own headers, its query and its form fields, in a fixed order.
func Places(r gate.Request) (all []Placed) {
	add := func(in string, fields []gate.Field) {
		for _, f := range fields {
			all = append(all, Placed{abi.TokenUse{In: in, Name: f.Name}, f.Value})
		}
	}
	for name, value := range r.Headers {
		if !Reserved(name) {
			all = append(all, Placed{abi.TokenUse{In: abi.InHeader, Name: name}, value})
		}
	}
	add(abi.InQuery, r.QueryFields())
	if r.IsForm() {
		add(abi.InForm, gate.Decode(r.Body))
	}
	slices.SortStableFunc(all, func(a, b Placed) int {
		return cmp.Or(cmp.Compare(a.In, b.In), cmp.Compare(a.Name, b.Name))
	})
	return all
}

// Sent notes a request of the page. A token in the query of a GET that writes belongs to that path, as a form's does.
func (l *Locator) Sent(r gate.Request, isWrite bool) {
	if l.sightings == nil {
		l.sightings = map[Key]*sighting{}
	}
	for _, v := range Places(r) {
		if !v.mayBeToken() {
			continue
		}
		token := abi.Token{Origin: r.URL.Origin(), In: v.In, Name: strings.Clone(v.Name)}
		if v.In == abi.InForm || v.In == abi.InQuery && isWrite && r.Method == http.MethodGet {
			token.Path = r.URL.Path
		}
		seen := l.sightings[KeyOf(token)]
		if seen == nil && (len(l.order) == maxSightings || len(l.order) >= maxSightings/2 && !v.looksSecret()) {
			continue
		}
		if seen == nil {
			seen = &sighting{Token: token}
			l.sightings[KeyOf(token)], l.order = seen, append(l.order, seen)
		}
		seen.count++
		others := slices.DeleteFunc(seen.values, func(value string) bool { return value == v.Value })
		seen.values = append([]string{strings.Clone(v.Value)}, others[:min(len(others), maxValues-1)]...)
	}
}

// Latest is the value that the page last sent as this token.
func (l *Locator) Latest(token abi.Token) string {
	if seen := l.sightings[KeyOf(token)]; seen != nil {
		return seen.values[0]
	}
	return ""
}

// Received notes the headers of one of the site's responses, if a GET would bring them again.
func (l *Locator) Received(r gate.Request, status int, headers map[string]string) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead && status < 400 {
		return
	}
	for name, value := range headers {
		v := Placed{abi.TokenUse{In: abi.InHeader, Name: name}, value}
		if name != "set-cookie" && name != "etag" && v.mayBeToken() && v.looksSecret() {
			l.Saw([]Spot{
				{TokenSource: abi.TokenSource{Kind: abi.SourceHandshake, Key: name, Page: r.URL.Origin() + r.URL.Path},
					Value: value},
			})
		}
	}
}

// Saw notes spots of the site's own pages and storage.
func (l *Locator) Saw(spots []Spot) {
	if l.spots == nil || l.spotCount > maxSpots || l.spotBytes > maxSpotBytes { // the next look fills it again
		l.spots, l.spotCount, l.spotBytes = map[string][]Spot{}, 0, 0
	}
	for _, p := range spots {
		known := l.spots[p.Value]
		at := slices.IndexFunc(known, func(k Spot) bool {
			return k.isSourceOf(abi.Token{Source: p.TokenSource}) && k.Decode == p.Decode
		})
		switch {
		case at >= 0:
			known[at] = p
		case p.Kind != kindTyped && len(known) < 2*maxValues:
			l.spots[p.Value] = append(known, p)
			l.spotCount, l.spotBytes = l.spotCount+1, l.spotBytes+len(p.Value)+len(p.Page)
		}
	}
}

// Keeps reports whether value is a credential that the site's own pages or storage hold.
func (l *Locator) Keeps(value string) bool {
	return len(value) >= secret.MinLength && slices.ContainsFunc(l.spots[value], func(p Spot) bool {
		return p.isNamed()
	})
}

// IsFormToken reports whether value is the token that a page has for its forms, in a hidden field or a meta tag.
func (l *Locator) IsFormToken(value string) bool {
	return len(value) >= secret.MinLength && slices.ContainsFunc(l.spots[value], func(p Spot) bool {
		return p.Kind == abi.SourceInput && p.isNamed() || p.Kind == abi.SourceMeta && p.IsSecret()
	})
}

func (v Placed) looksSecret() bool { return secret.Named(v.Name) || secret.Opaque(v.Value) }

func (v Placed) mayBeToken() bool {
	switch {
	case v.In == abi.InHeader && secret.Named(v.Name):
		return v.Value != "" && len(v.Value) <= MaxTokenBytes
	case len(v.Value) < secret.MinLength || len(v.Value) > MaxTokenBytes:
		return false
	case v.In != abi.InHeader:
		return true
	}
	// These are opaque by design, and open nothing.
	harmless := []string{"trace", "baggage", "request-id", "requestid", "correlation", "idempotency", "if-", "content-",
		"accept", "version"}
	return !slices.ContainsFunc(harmless, func(part string) bool { return strings.Contains(v.Name, part) })
}
