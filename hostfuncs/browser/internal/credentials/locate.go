package credentials

import (
	"slices"
	"strings"

	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

const (
	// maxTokens bounds a site's record, and maxRecordBytes each token in it.
	maxTokens      = 100
	maxRecordBytes = 8 << 10
	maxScheme      = 24
)

// sourceOrder has the sources that are cheapest to read first.
var sourceOrder = []string{
	abi.SourceCookie, abi.SourceLocalStorage, abi.SourceSessionStorage, abi.SourceMeta, abi.SourceInput,
	abi.SourceHandshake, abi.SourceScript,
}

// Locate returns the tokens that the page has sent, each with its source, and adds their values to the vault.
// known is the site's record.
func (l *Locator) Locate(vault *mask.Vault, known []abi.Token) (tokens []abi.Token) {
	for _, seen := range l.order {
		token := seen.Token
		var isToken bool
		token.Source, isToken = l.locate(vault, seen)
		if !isToken {
			continue
		}
		vault.Add(seen.values...)
		// A signed-out page sends "Bearer null", which must not replace a good record.
		if indexOf(known, token) < 0 || token.Source.Kind != abi.SourceApp || secret.Opaque(seen.values[0]) {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// locate says where a sighted value lives, and whether it is a token at all.
func (l *Locator) locate(vault *mask.Vault, seen *sighting) (source abi.TokenSource, isToken bool) {
	named, inHeader := secret.Named(seen.Name), seen.In == abi.InHeader
	var found []abi.TokenSource
	for _, value := range seen.values {
		for cut := range min(len(value), maxScheme+1) {
			if !isScheme(value[:cut]) {
				continue
			}
			for _, p := range l.spots[value[cut:]] {
				// Apps also store sort orders and record ids, and send those.
				isCredential := named || p.IsSecret() ||
					inHeader && (secret.Opaque(value) || p.isNamed() || vault.Holds(p.Value))
				if isCredential && (len(p.Value) >= secret.MinLength || p.IsSecret()) {
					p.Prefix = value[:cut]
					found = append(found, p.TokenSource)
				}
			}
		}
	}
	if len(found) > 0 {
		rank := func(s abi.TokenSource) int { return slices.Index(sourceOrder, s.Kind) }
		return slices.MinFunc(found, func(a, b abi.TokenSource) int { return rank(a) - rank(b) }), true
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
	return prefix == "" || strings.ContainsAny(prefix[len(prefix)-1:], " =") &&
		!strings.ContainsAny(prefix, "0123456789") && !secret.Opaque(prefix)
}

// Merge returns the site's tokens with those found on page in place of their older records. No record holds a secret.
func Merge(vault *mask.Vault, site abi.Site, page string, found []abi.Token) []abi.Token {
	tokens := slices.Clone(site.Tokens)
	for _, token := range found {
		source := &token.Source
		if inStorage(source.Kind) || source.Page == "" {
			source.Page = page
		}
		if vault.Holds(source.Page) {
			source.Page, _, _ = strings.Cut(strings.Replace(source.Page, "#", "?", 1), "?")
		}
		if vault.Holds(source.Page) {
			source.Page = site.Origin + "/"
		}
		if slices.ContainsFunc(append([]string{source.Key, source.Prefix}, source.Path...), vault.Holds) {
			*source = abi.TokenSource{Kind: abi.SourceApp, Page: source.Page}
		}
		token.Path = vault.Scrub(token.Path)
		switch at := indexOf(tokens, token); {
		case vault.Holds(token.Origin+" "+token.Name) ||
			len(token.Name+token.Path+source.Key+source.Page) > maxRecordBytes:
		case at >= 0 && !MayReload(source.Page) && MayReload(tokens[at].Source.Page):
		case at >= 0:
			tokens[at] = token
		case len(tokens) < maxTokens:
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// MayReload reports whether the host may load a page again for its token. A record's form may lock the record.
func MayReload(page string) bool {
	u, err := weburl.Parse(page)
	return err == nil && !effect.URLOpensForm(u)
}

func indexOf(tokens []abi.Token, token abi.Token) int {
	return slices.IndexFunc(tokens, func(t abi.Token) bool { return t.Name == token.Name && KeyOf(t) == KeyOf(token) })
}
