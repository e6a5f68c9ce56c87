package browser

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// maxTokens bounds a site's record.
const maxTokens = 100

// spot is a value, and the place where it lives. scripts/spots.js returns these.
type spot struct {
	abi.TokenSource
	Value string
	// Action is the path to which a hidden field's form goes.
	Action string
}

// kindTyped is the spot of a visible field. It is never a token's source, but may hold a secret.
const kindTyped = "typed"

func (p spot) isNamed() bool { return secret.Named(p.Key) || slices.ContainsFunc(p.Path, secret.Named) }

// isSecret reports whether the value is hidden even if no request was seen to carry it.
func (p spot) isSecret() bool {
	named := p.isNamed()
	switch p.Kind {
	case abi.SourceInput:
		return isTokenField(p.Key, p.Value)
	case abi.SourceMeta: // csrf-param names a field; csrf-token fills it
		return named && !strings.HasSuffix(p.Key, "param") && !strings.HasSuffix(p.Key, "header") && !strings.HasSuffix(p.Key, "name")
	case kindTyped:
		return named
	}
	return named && secret.Opaque(p.Value) && !strings.HasSuffix(strings.ToLower(strings.Join(p.Path, "")), "id")
}

// isTokenField tells a form's hidden token from its hidden record id or return address.
func isTokenField(name, value string) bool {
	return value != "" && secret.Named(name) ||
		secret.Opaque(value) && !strings.HasSuffix(strings.ToLower(name), "id") && !strings.HasPrefix(value, "/") && !strings.Contains(value, "://")
}

// readSpots lists the places in the world's page, or in html if that is not nil, and hides their secrets.
// Of localStorage it reads the given keys, or all if that is nil.
func (s *Session) readSpots(ctx context.Context, w world, html *string, page string, keys []string) ([]spot, error) {
	var spots []spot
	err := w.run(ctx, "spots", &spots, html, page, keys)
	for _, found := range spots {
		if found.isSecret() {
			s.secrets.add(found.Value)
		}
	}
	return spots, err
}

// cookieSpots lists the site's cookies, as they are stored and decoded, and hides them.
func (s *Session) cookieSpots(ctx context.Context) (spots []spot, err error) {
	cookies, err := s.chrome.cookies(ctx, s.site)
	for _, k := range cookies {
		s.secrets.addCookie(k.Name, k.Value)
		decoded, _ := url.PathUnescape(k.Value)
		spots = append(spots,
			spot{TokenSource: abi.TokenSource{Kind: abi.SourceCookie, Key: k.Name, Decode: true}, Value: strings.Trim(decoded, `"`)},
			spot{TokenSource: abi.TokenSource{Kind: abi.SourceCookie, Key: k.Name}, Value: k.Value})
	}
	return spots, err
}

// gatherSpots adds the present page's spots to the pass, the latest first.
func (s *Session) gatherSpots(ctx context.Context) error {
	var inPage []spot
	err := s.pass.traffic.tab.inPage(ctx, func(w world) (err error) {
		if inPage, err = s.readSpots(ctx, w, nil, "", nil); err != nil {
			return err
		}
		// Another site's service worker can serve its page with no request for the host to refuse.
		address, err := w.address(ctx)
		if _, elsewhere := s.grant.onSite(address); fault.Is(elsewhere, fault.OriginNotAuthorized) {
			return elsewhere
		}
		return err
	})
	if err != nil {
		return err
	}
	cookies, err := s.cookieSpots(ctx)
	s.hideTokens(inPage)
	if s.pass.seen == nil {
		s.pass.spots = slices.Concat(cookies, inPage, s.pass.spots)
	}
	return err
}

// learn adds the pass's tokens and GraphQL URLs to the site's record, and marks the forms' token fields.
func (s *Session) learn(t *traffic, seen *survey) {
	// Replay reads only the site's own storage, and only the site's pages.
	spots := slices.DeleteFunc(slices.Concat(s.pass.spots, t.evidence.handshakes), func(p spot) bool {
		page, err := s.grant.onSite(cmp.Or(p.Page, s.site.Origin))
		return err != nil || p.Kind == kindTyped || p.Kind == abi.SourceLocalStorage && page.Origin() != s.site.Origin
	})
	var tokens []abi.Token
	for _, sighted := range t.evidence.sightings {
		token := sighted.Token
		var isToken bool
		if token.Source, isToken = s.locate(sighted, spots); !isToken {
			continue
		}
		s.secrets.add(sighted.values...)
		// A signed-out page sends "Bearer null", which must not replace a good record.
		if _, onRecord := findToken(s.site.Tokens, keyOf(token)); onRecord && token.Source.Kind == abi.SourceApp && !secret.Opaque(sighted.values[0]) {
			continue
		}
		if token.Source.Kind == abi.SourceApp {
			s.chrome.known[keyOf(token)] = sighted.values[0]
		}
		tokens = append(tokens, token)
	}
	s.site.Tokens = s.merge(slices.Concat(s.formTokens(seen), tokens))
	s.site.Rules.GraphQL = slices.DeleteFunc(slices.Clone(t.rules.GraphQL), func(g effect.GraphQLURL) bool {
		return slices.ContainsFunc(slices.Concat([]string{g.URL}, g.QueryKeys, slices.Collect(maps.Keys(g.Mutations))), s.secrets.holds)
	})
}

// locate says where a sighted value lives, and whether it is a token at all.
func (s *Session) locate(seen *sighting, spots []spot) (source abi.TokenSource, isToken bool) {
	named, inHeader := secret.Named(seen.Name), seen.In == abi.InHeader
	for _, kind := range []string{abi.SourceCookie, abi.SourceLocalStorage, abi.SourceMeta, abi.SourceInput, abi.SourceHandshake, abi.SourceScript} {
		for _, value := range seen.values {
			for _, p := range spots {
				prefix, found := strings.CutSuffix(value, p.Value)
				if p.Kind != kind || !found || !isScheme(prefix) || len(p.Value) < secret.MinLength && !p.isSecret() {
					continue
				}
				// Apps also store sort orders and record ids, and send those.
				if named || inHeader && (secret.Opaque(value) || p.isNamed()) || s.secrets.holds(value) {
					p.Prefix = prefix
					return p.TokenSource, true
				}
			}
		}
	}
	app, opaque := abi.TokenSource{Kind: abi.SourceApp}, secret.Opaque(seen.values[0])
	if !inHeader {
		return app, named && opaque
	}
	changesEachTime := seen.count > 1 && len(seen.values) == min(seen.count, maxValues)
	return app, named || opaque && !changesEachTime
}

// isScheme reports whether prefix is empty or like "Bearer " or "Token token=", and so safe to record.
func isScheme(prefix string) bool {
	return prefix == "" || len(prefix) <= 24 && strings.ContainsAny(prefix[len(prefix)-1:], " =") && !strings.ContainsAny(prefix, "0123456789") && !secret.Opaque(prefix)
}

// formTokens blanks the hidden fields that are tokens, and returns their records.
func (s *Session) formTokens(seen *survey) (tokens []abi.Token) {
	for _, form := range seen.Forms {
		action, err := weburl.Parse(form.Action)
		in := abi.InForm
		if form.Method == http.MethodGet {
			in = abi.InQuery
		}
		for i, field := range form.Fields {
			if field.Type != "hidden" || !isTokenField(field.Name, field.Value) {
				continue
			}
			s.secrets.add(field.Value)
			form.Fields[i].Value, form.Fields[i].Token = "", true
			if err == nil && s.grant.Site.has(action) {
				source := abi.TokenSource{Kind: abi.SourceInput, Key: field.Name, Page: seen.URL}
				tokens = append(tokens, abi.Token{Origin: action.Origin(), In: in, Name: field.Name, Path: action.Path, Source: source})
			}
		}
	}
	return tokens
}

// merge returns the site's tokens with these in place of their older records. No record holds a secret.
func (s *Session) merge(found []abi.Token) []abi.Token {
	tokens := slices.Clone(s.site.Tokens)
	for _, token := range found {
		source := &token.Source
		if source.Kind == abi.SourceLocalStorage || source.Page == "" {
			source.Page = s.grant.URL
		}
		if s.secrets.holds(source.Page) {
			source.Page, _, _ = strings.Cut(strings.Replace(source.Page, "#", "?", 1), "?")
		}
		if s.secrets.holds(source.Page) {
			source.Page = s.site.Origin + "/"
		}
		if slices.ContainsFunc(append([]string{source.Key, source.Prefix}, source.Path...), s.secrets.holds) {
			*source = abi.TokenSource{Kind: abi.SourceApp, Page: source.Page}
		}
		token.Path = s.secrets.scrub(token.Path)
		switch at, onRecord := findToken(tokens, keyOf(token)); {
		case s.secrets.holds(token.Origin+" "+token.Name) || len(token.Name+token.Path+source.Key+source.Page) > maxURL:
		case onRecord:
			tokens[at] = token
		case len(tokens) < maxTokens:
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func findToken(tokens []abi.Token, key tokenKey) (at int, found bool) {
	at = slices.IndexFunc(tokens, func(t abi.Token) bool { return keyOf(t) == key })
	return at, at >= 0
}
