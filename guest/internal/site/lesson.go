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
func example(c infer.Call, e *playbook.Endpoint, site abi.Site) string {
	const wholeBody, size = 300, 700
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
	case c.Type == "Document":
		add("body", c.Sent.Map(func(name string, value *tree.Value) *tree.Value {
			if param := e.Param(playbook.InForm, name); param == nil || !param.Typed {
				return nil
			}
			return value
		}))
	case e.Body.Kind == playbook.BodyForm || e.Body.Kind == playbook.BodyMultipart:
		add("body", shownValues(c.Sent, e, playbook.InForm, false))
	case c.Sent != nil && len(c.Sent.String()) <= wholeBody:
		add("body", c.Sent)
	default:
		changed := differences(c.Sent, e.Body.Default)
		// An RPC's id only numbers the call.
		if changed != nil && e.Operation != "" && slices.Equal(changed.Keys, []string{"id"}) {
			changed = nil
		}
		add("body", changed)
	}
	if c.Outcome != "" {
		args = args.With("allowWrite", &tree.Value{Kind: tree.Boolean, Text: "true"})
	}
	if text := args.String(); len(text) <= size {
		return "To do it again without the page: web_replay " + prose.Line(text, size) + "\n"
	}
	return fmt.Sprintf("To do it again without the page: web_replay with %q, whose fields web_playbook_get shows.\n",
		e.ID)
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

// lesson names the new endpoints, and shows how to make the most useful call of the pass again.
func (l learned) lesson(stored *playbook.Playbook, site abi.Site, size int) string {
	var added []*playbook.Endpoint
	for _, e := range l.Endpoints {
		if kept := stored.Lookup(e.Route()); kept != nil && slices.Contains(l.newEndpoints, e.ID) {
			added = append(added, kept)
		}
	}
	worth := func(c infer.Call) int {
		isNew := slices.Contains(l.newEndpoints, c.Endpoint.ID)
		switch {
		case c.Outcome == abi.OutcomeDeclined || stored.Lookup(c.Endpoint.Route()) == nil:
			return 0
		case isStepsWrite(c):
			return 1<<30 + worthOfWrite(c)
		case isNew && c.Status/100 == 2 && c.Step > 0:
			return 1<<20 + len(c.Response)
		case isNew && c.Status/100 == 2:
			return 1 + len(c.Response)
		}
		return 0
	}
	// What a step caused matters more than what a page loads.
	slices.SortStableFunc(added, func(a, b *playbook.Endpoint) int {
		return min(len(b.Trigger), 1) - min(len(a.Trigger), 1)
	})
	text := prose.Section("New endpoints:", endpointLines(added, site), size)
	if len(l.Calls) > 0 {
		if best := slices.MaxFunc(l.Calls, func(a, b infer.Call) int { return worth(a) - worth(b) }); worth(best) > 0 {
			text += example(best, stored.Lookup(best.Endpoint.Route()), site)
			isAnother := func(c infer.Call) bool { return isStepsWrite(c) && c.Endpoint.ID != best.Endpoint.ID }
			if slices.ContainsFunc(l.Calls, isAnother) {
				text += "That repeats only one of the writes. If the job needs the others too, use the page.\n"
			}
		}
	}
	return text
}

func isStepsWrite(c infer.Call) bool { return c.Step > 0 && c.Outcome != "" && !c.IsNoise }

// worthOfWrite prefers one that carries the caller's text, and then the last form, and not what previews it.
func worthOfWrite(c infer.Call) (worth int) {
	if c.HasInput {
		worth = 1 << 20
	}
	if c.Type == "Document" {
		worth += c.Step
	}
	return worth
}
