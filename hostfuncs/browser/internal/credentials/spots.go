// Package credentials finds and fills a site's tokens. A [Locator] finds where a page keeps the tokens that it sends,
// and [ValueAt] reads them from there for a replay. It has no I/O.
package credentials

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// Spot is a place where a token may live, such as a cookie or a meta tag, with the value that it has now.
type Spot struct {
	abi.TokenSource
	Value string
	// Action is the path to which a hidden field's form goes.
	Action string
}

// kindTyped is the spot of a visible field. It is never a token's source, but may hold a secret.
const kindTyped = "typed"

// CookieSpots returns a cookie's spots: decoded, and as it is stored.
func CookieSpots(name, value string) []Spot {
	decoded, _ := url.PathUnescape(value)
	return []Spot{
		{TokenSource: abi.TokenSource{Kind: abi.SourceCookie, Key: name, Decode: true},
			Value: strings.Trim(decoded, `"`)},
		{TokenSource: abi.TokenSource{Kind: abi.SourceCookie, Key: name}, Value: value},
	}
}

func (p Spot) isNamed() bool { return secret.Named(p.Key) || slices.ContainsFunc(p.Path, secret.Named) }

// IsSecret reports whether the value is masked even if no request was seen to carry it.
func (p Spot) IsSecret() bool {
	named := p.isNamed()
	switch p.Kind {
	case abi.SourceInput:
		return IsTokenField(p.Key, p.Value, p.Page)
	case abi.SourceMeta: // csrf-param names a field; csrf-token fills it
		return named && !strings.HasSuffix(p.Key, "param") && !strings.HasSuffix(p.Key, "header") &&
			!strings.HasSuffix(p.Key, "name")
	case kindTyped:
		return named
	}
	return named && secret.Opaque(p.Value) && !strings.HasSuffix(strings.ToLower(strings.Join(p.Path, "")), "id")
}

// relativeAddress fits index.php?route=/sql.
var relativeAddress = regexp.MustCompile(`^[\w./-]+\?\w+=`)

// IsTokenField tells a form's hidden token from its record id, its return address and a checkbox's "off".
func IsTokenField(name, value, page string) bool {
	if secret.Named(name) {
		return !slices.Contains([]string{"", "0", "1", "true", "false", "on", "off", "yes", "no"},
			strings.ToLower(value))
	}
	// /tickets/HASH names a record. A session that lives in the path comes first in it.
	if u, err := url.Parse(page); err == nil && slices.Index(strings.Split(u.Path, "/"), value) > 1 {
		return false
	}
	isAddress := strings.HasPrefix(value, "/") || strings.Contains(value, "://") || relativeAddress.MatchString(value)
	return secret.Opaque(value) && !strings.HasSuffix(strings.ToLower(name), "id") && !isAddress
}

// Hide has the vault mask the cookies among spots, the values that look secret, and those of the site's tokens.
func Hide(v *mask.Vault, spots []Spot, tokens []abi.Token) {
	for _, p := range spots {
		isToken := slices.ContainsFunc(tokens, p.isSourceOf)
		switch {
		case isToken || p.IsSecret():
			v.Add(p.Value)
		case p.Kind == abi.SourceCookie:
			v.AddCookie(p.Key, p.Value)
		}
	}
}

func (p Spot) isSourceOf(token abi.Token) bool {
	return p.Kind == token.Source.Kind && p.Key == token.Source.Key && slices.Equal(p.Path, token.Source.Path)
}

// ValueAt finds a token among spots. Of several hidden fields it prefers that of the form that goes to action.
func ValueAt(spots []Spot, token abi.Token, action string) string {
	var exact, alike, first string
	for _, p := range spots {
		if !p.isSourceOf(token) || p.Decode != token.Source.Decode || p.Value == "" {
			continue
		}
		value := token.Source.Prefix + p.Value
		first = cmp.Or(first, value)
		if p.Action == action {
			exact = cmp.Or(exact, value)
		} else if effect.PathShape(p.Action) == effect.PathShape(action) {
			alike = cmp.Or(alike, value)
		}
	}
	return cmp.Or(exact, alike, first)
}

// IsStored reports whether the browser keeps the token, so that it is read without a request.
func IsStored(t abi.Token) bool { return t.Source.Kind == abi.SourceCookie || inStorage(t.Source.Kind) }

func inStorage(kind string) bool {
	return kind == abi.SourceLocalStorage || kind == abi.SourceSessionStorage
}
