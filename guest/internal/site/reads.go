package site

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// maxReadEndpoints is the most that one web_site_authorize takes.
const maxReadEndpoints = 20

// adviceOnReads gives the one call that lets an app go on which reads by POST or over a socket.
func (p *pass) adviceOnReads() string {
	var held, loaded, usual []string
	site := p.Capture.Site
	for _, c := range p.found.Sightings {
		isNamed, isOwn := p.looksLikeRead(c)
		if !isNamed && !isOwn {
			continue
		}
		seen, others := familiesOf(c.Endpoint.Route(), site.Origin)
		usual = append(usual, others...)
		if c.Outcome == abi.OutcomeHeld {
			held = append(held, seen...)
		} else if isNamed {
			loaded = append(loaded, seen...)
		}
	}
	finding := "Some held requests look like reads."
	if len(held) == 0 {
		if p.refs == nil || len(loaded) == 0 || len(site.Rules.Reads) > 0 {
			return ""
		}
		finding = "This app seems to read by POST, and after its load each POST is held."
	}
	ids := slices.DeleteFunc(prose.AppendNew(nil, slices.Concat(held, loaded, usual)...), func(text string) bool {
		id, err := effect.ParseID(site.Origin, text)
		return err != nil || slices.Contains(site.Rules.Reads, id.Text(""))
	})
	call, err := playbook.Marshal(map[string]any{
		"origin": site.Origin, "readEndpoints": ids[:min(len(ids), maxReadEndpoints)],
	})
	if err != nil || len(ids) == 0 {
		return ""
	}
	return finding + " One question lets them pass: web_site_authorize " + call + ". Then take the step again.\n"
}

// looksLikeRead weighs a write against which nothing speaks but its method. It may be named like a read, or be one
// that the page sends of its own accord as it loads.
func (p *pass) looksLikeRead(c *infer.Sighting) (isNamed, isOwn bool) {
	e, site := c.Endpoint, p.Capture.Site
	isOnSite := e.Origin == site.Origin || slices.Contains(site.APIOrigins, e.Origin)
	isPlain := effect.Effect(cmp.Or(c.Effect, string(effect.UnsafeMethod))) == effect.UnsafeMethod
	isKnown := c.Method == "POST" && !c.IsNoise || c.Method == effect.MethodSocket && e.Operation != ""
	if !isOnSite || !isPlain || !isKnown || c.Outcome != abi.OutcomeHeld && c.Reason != reasonLoad ||
		e.Body.Is(playbook.BodyGraphQL) {
		return false, false
	}
	isOther := func(name string) bool { return !effect.NamesRead(name) }
	isNamed = !slices.ContainsFunc(strings.Split(e.Operation, "+"), isOther) || effect.NamesRead(e.Path)
	// Without an operation, one address may serve reads and changes alike.
	known := cmp.Or(p.Known.Lookup(e.Route()), e)
	return isNamed, e.Operation != "" && c.Reason != reasonUncaused && known.Trigger == "" && known.LastWorked != ""
}

// familiesOf returns the ids that cover a read and its like: "POST /rpc *.search" for party.search. usual are the
// families that such an API has too, so that the next page needs no second question.
func familiesOf(id effect.ID, origin string) (seen, usual []string) {
	names := strings.Split(id.Operation, "+")
	if len(names) > 1 || !effect.NamesRead(id.Operation) {
		return []string{id.Text(origin)}, nil
	}
	withPattern := func(pattern string) string {
		id.Operation = pattern
		return id.Text(origin)
	}
	at := strings.LastIndexAny(id.Operation, "./:")
	prefix, method := "", id.Operation[at+1:]
	if at >= 0 {
		prefix = "*" + id.Operation[at:at+1]
	}
	pattern := prefix + method
	// Other words also start the names of changes: check, checkout.
	for _, verb := range []string{"get", "Get", "search", "Search", "list_", "List"} {
		switch {
		case strings.HasPrefix(method, verb):
			pattern = prefix + verb + "*"
		case strings.HasSuffix(method, "_"+verb), strings.HasSuffix(method, "-"+verb):
			pattern = "*" + method[len(method)-len(verb)-1:]
		}
	}
	if prefix == "*." && method == strings.ToLower(method) {
		for _, family := range []string{"*.search*", "*.read", "*.get*", "*.list"} {
			usual = append(usual, withPattern(family))
		}
	}
	return []string{withPattern(pattern)}, usual
}
