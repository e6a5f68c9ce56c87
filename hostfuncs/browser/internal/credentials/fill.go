package credentials

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// MaxTokenBytes bounds a token, and a header that the guest sets.
const MaxTokenBytes = 16 << 10

// Key is what makes two tokens the same.
type Key struct{ origin, in, name, pathShape string }

// KeyOf returns a token's key.
func KeyOf(t abi.Token) Key { return Key{t.Origin, t.In, t.Name, effect.PathShape(t.Path)} }

// TokenFor finds the record for a place in a request to u: that of its own form, or else of another on the origin.
func TokenFor(tokens []abi.Token, u *weburl.URL, use abi.TokenUse) (found abi.Token, ok bool) {
	for _, token := range tokens {
		if token.In != use.In || token.Name != use.Name || token.Origin != u.Origin() {
			continue
		}
		if effect.PathShape(token.Path) == effect.PathShape(u.Path) {
			return token, true
		}
		found, ok = token, true
	}
	return found, ok
}

// GuardsChange reports whether a query's token has been seen only in forms and in links that write.
func GuardsChange(tokens []abi.Token, token abi.Token) bool {
	return token.In == abi.InQuery && !slices.ContainsFunc(tokens, func(t abi.Token) bool {
		return t.Origin == token.Origin && t.In == token.In && t.Name == token.Name && t.Path == ""
	})
}

// HeaderTokens returns those that go with every request to origin.
func HeaderTokens(tokens []abi.Token, origin string) []abi.Token {
	return slices.DeleteFunc(slices.Clone(tokens), func(t abi.Token) bool {
		return t.In != abi.InHeader || t.Origin != origin
	})
}

// Fill returns r with each token's value in its place. A token that has none is left out.
func Fill(r effect.Request, tokens []abi.Token, value func(abi.Token) string) effect.Request {
	u := *r.URL
	r.URL, r.Headers = &u, maps.Clone(r.Headers)
	for _, token := range tokens {
		switch v := value(token); {
		case token.In == abi.InHeader && v == "":
			delete(r.Headers, token.Name)
		case token.In == abi.InHeader:
			r.Headers[token.Name] = v
		case token.In == abi.InQuery:
			u.Query = setPair(u.Query, token.Name, v)
		default:
			r.Body = setPair(r.Body, token.Name, v)
		}
	}
	return r
}

func setPair(encoded, name, value string) string {
	kept := slices.DeleteFunc(strings.Split(encoded, "&"), func(pair string) bool {
		return pair == "" || gate.Decode(pair)[0].Name == name
	})
	if value == "" {
		return strings.Join(kept, "&")
	}
	if value != secret.Mask {
		value = url.QueryEscape(value)
	}
	return strings.Join(append(kept, url.QueryEscape(name)+"="+value), "&")
}

// IsHeaderValue reports whether a page could send value in a header.
func IsHeaderValue(value string) bool {
	return len(value) <= MaxTokenBytes && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
}

// Reserved reports whether a header is the browser's to set, or could send a request elsewhere, or
// slice an answer so finely that a secret in it goes unrecognised.
func Reserved(name string) bool {
	switch name {
	case "accept-charset", "accept-encoding", "accept-language", "connection", "content-length",
		"content-encoding", "cookie",
		"cookie2", "date", "dnt", "expect", "forwarded", "host", "keep-alive", "origin", "priority",
		"range", "if-range",
		"referer", "set-cookie", "te", "trailer", "transfer-encoding", "upgrade",
		"upgrade-insecure-requests", "user-agent",
		"via", "x-original-url", "x-rewrite-url":
		return true
	}
	return slices.ContainsFunc([]string{"sec-", "proxy-", "x-forwarded-", "access-control-"}, func(start string) bool {
		return strings.HasPrefix(name, start)
	})
}
