package site

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// example is the arguments of web_replay that would make a call again.
func example(c *infer.Sighting, e *playbook.Endpoint, site abi.Site) string {
	const wholeBody, size = 300, 700
	byName := fmt.Sprintf("To do it again without the page: web_replay with %q, whose fields web_playbook_get shows.\n",
		e.ID)
	args := new(tree.Value).With("site", tree.Text(site.Origin)).With("endpoint", tree.Text(e.ID))
	add := func(name string, value *tree.Value) {
		if value != nil && len(value.Items) > 0 {
			args = args.With(name, value)
		}
	}
	// A person may have renamed the path's parameters.
	if names := e.PathParams(); len(names) == len(c.Params.Items) {
		add("params", &tree.Value{Kind: tree.Object, Keys: names, Items: c.Params.Items})
	}
	// Any part of a write's URL may pick the record, so none is left to a default.
	add("query", shownValues(c.Query, e, playbook.InQuery, c.Outcome != ""))
	switch {
	case e.Body == nil:
	case len(c.Files) > 0 || c.Change == nil && c.Sent != nil:
		return byName
	case c.Type == "Document":
		add("body", c.Change)
	case e.Body.IsForm():
		add("body", shownValues(c.Change, e, playbook.InForm, false))
	case c.Change != nil && len(c.Change.String()) <= wholeBody:
		add("body", c.Change)
	default:
		changed := differences(c.Change, e.Body.Default)
		// An RPC's id only numbers the call.
		if changed != nil && (e.Operation == "" || !slices.Equal(changed.Keys, []string{"id"})) {
			add("body", changed)
		}
	}
	if c.Outcome != "" {
		args = args.With("allowWrite", tree.Bool(true))
	}
	// As it is: a run of spaces is part of the text.
	if text := args.String(); len(text) <= size {
		return "To do it again without the page: web_replay " + text + "\n"
	}
	return byName
}

func shownValues(values *tree.Value, e *playbook.Endpoint, in string, withDefaults bool) *tree.Value {
	return values.Map(func(name string, value *tree.Value) *tree.Value {
		param := e.Param(in, name)
		// What picks the record is what the next caller will change, so it is shown even where it is the default.
		text := value.Scalar()
		picksRecord := text != "" && text != e.Operation && (withDefaults || infer.IsKeyName(name))
		if param == nil || param.Default != nil && param.Default.Scalar() == text && !picksRecord {
			return nil
		}
		// Ids are mostly hexadecimal, and other random text is more likely a key.
		if secret.Opaque(text) && strings.Trim(text, "0123456789abcdef-|,") != "" {
			return tree.Text(secret.Mask)
		}
		return value
	})
}

// differences returns what must be laid over base to give value.
func differences(value, base *tree.Value) *tree.Value {
	if base != nil && value.String() == base.String() {
		return nil
	}
	if !value.Is(tree.Object) {
		return value
	}
	return value.Map(func(key string, member *tree.Value) *tree.Value { return differences(member, base.Get(key)) })
}

// newEndpointLines lists what the playbook has gained. What a step caused matters more than what a page loads.
func (p *pass) newEndpointLines(size int) string {
	var caused, loaded []*playbook.Endpoint
	for _, e := range p.found.Endpoints {
		switch kept := p.Known.Lookup(e.Route()); {
		case kept == nil || !slices.Contains(p.newEndpoints, e.ID):
		case kept.Trigger != "":
			caused = append(caused, kept)
		default:
			loaded = append(loaded, kept)
		}
	}
	return prose.Section("New endpoints:", endpointLines(append(caused, loaded...), p.Capture.Site), size)
}

// lesson shows how to make the most useful call of the pass again.
func (p *pass) lesson() string {
	var best *infer.Sighting
	highest := 0
	for _, c := range p.found.Sightings {
		if worth := p.worth(c); worth > highest {
			best, highest = c, worth
		}
	}
	// A read would pass for the way to repeat a write that replay cannot make, such as a socket's message.
	wrote := func(c *infer.Sighting) bool { return c.Step > 0 && c.Outcome == abi.OutcomeSent && !c.Uncaused }
	if best == nil || !isStepsWrite(best) && slices.ContainsFunc(p.found.Sightings, wrote) {
		return ""
	}
	text := example(best, p.Known.Lookup(best.Endpoint.Route()), p.Capture.Site)
	isAnother := func(c *infer.Sighting) bool { return isStepsWrite(c) && c.Endpoint.ID != best.Endpoint.ID }
	if slices.ContainsFunc(p.found.Sightings, isAnother) {
		text += "That repeats only one of the writes. If the job needs the others too, use the page.\n"
	}
	return text
}

func isStepsWrite(c *infer.Sighting) bool {
	return c.Step > 0 && c.Outcome != "" && !c.IsNoise && !c.Uncaused
}

// worth ranks a call as an example: a step's write, then a step's new read, then any new read. Zero is unfit.
func (p *pass) worth(c *infer.Sighting) (worth int) {
	const much, most = 1 << 20, 1 << 30
	switch {
	case c.Outcome == abi.OutcomeDeclined || p.Known.Lookup(c.Endpoint.Route()) == nil:
	case isStepsWrite(c):
		worth = most
		if c.HasInput {
			worth += much
		}
		worth += c.Step // the last step saves, and an earlier one may only preview
	case slices.Contains(p.newEndpoints, c.Endpoint.ID) && c.Status/100 == 2:
		worth = min(c.Step, 1)*much + 1 + len(c.Response)
	}
	return worth
}
