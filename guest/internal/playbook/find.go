package playbook

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

// key is equal for endpoints that differ only in what their path parameters are called.
func key(id effect.ID) effect.ID {
	id.Path = FillPath(id.Path, func(string) string { return "{}" })
	return id
}

// Lookup returns the endpoint with that route, or nil.
func (p *Playbook) Lookup(route effect.ID) *Endpoint {
	want := key(route)
	for _, e := range p.Endpoints {
		if e.Method == want.Method && e.Operation == want.Operation && key(e.Route()) == want {
			return e
		}
	}
	return nil
}

// Find returns the endpoint that the caller means by id, or an error that names the closest ones.
func (p *Playbook) Find(id string) (*Endpoint, error) {
	if at := slices.IndexFunc(p.Endpoints, func(e *Endpoint) bool { return e.ID == id }); at >= 0 {
		return p.Endpoints[at], nil
	}
	route, err := effect.ParseID(p.Site, id)
	if e := p.Lookup(route); err == nil && e != nil {
		return e, nil
	}
	missing := fault.New(fault.EndpointNotFound, "unknown-endpoint",
		"the playbook of %s has no endpoint %.200q", p.Site, id)
	for _, e := range p.Endpoints {
		if err == nil && e.Method == route.Method && e.Path != route.Path && e.Route().MatchesPath(route.Path) {
			return nil, missing.Fix("Use %q, and give the values in params.", e.ID)
		}
	}
	if closest := p.closest(id); len(closest) > 0 {
		return nil, missing.Fix("The closest are: %s. web_playbook_get lists them all.",
			prose.Line(strings.Join(closest, "; "), 600))
	}
	return nil, missing.Fix("List the ids with web_playbook_get, or run web_recon on the page that makes this call.")
}

// closest returns up to five ids that share the most words with text.
func (p *Playbook) closest(text string) (ids []string) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(" /?{}", r) })
	scores := map[string]int{}
	for _, e := range p.Endpoints {
		for _, word := range words {
			if !strings.EqualFold(word, e.Method) && prose.Mentions(e.ID, word) {
				scores[e.ID] += len(word)
			}
		}
		if scores[e.ID] > 0 {
			ids = append(ids, e.ID)
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return ids[:min(len(ids), 5)]
}

// Matching returns the endpoints whose ids fit a pattern in which * is any text. Case does not matter.
func (p *Playbook) Matching(pattern string) []*Endpoint {
	return slices.DeleteFunc(slices.Clone(p.Endpoints), func(e *Endpoint) bool {
		rest := strings.ToLower(e.ID)
		for part := range strings.SplitSeq(strings.ToLower(pattern), "*") {
			_, after, found := strings.Cut(rest, part)
			if !found {
				return true
			}
			rest = after
		}
		return false
	})
}

// UsesCookies reports whether any endpoint was sent with cookies.
func (p *Playbook) UsesCookies() bool {
	return slices.ContainsFunc(p.Endpoints, func(e *Endpoint) bool { return strings.HasPrefix(e.Auth, "cookie") })
}

// Flow returns the saved flow of that name, or nil.
func (p *Playbook) Flow(name string) *Flow {
	if at := slices.IndexFunc(p.Flows, func(f Flow) bool { return f.Name == name }); at >= 0 {
		return &p.Flows[at]
	}
	return nil
}
