package site

import (
	"cmp"
	"fmt"
	"strings"

	"airlock/guest/site/flow"
	"airlock/guest/site/playbook"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/replay"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// itemsSize bounds the items of a flow's result, in bytes.
const itemsSize = 40_000

type flowArgs struct {
	Steps      *tree.Value `json:"steps"`
	Name       string      `json:"name"`
	Args       *tree.Value `json:"args"`
	AllowWrite bool        `json:"allowWrite"`
}

type flowResult struct {
	Site      string        `json:"site"`
	Saved     string        `json:"saved,omitempty"`
	Items     []*tree.Value `json:"items"`
	Count     int           `json:"count"`
	Requests  int           `json:"requests"`
	Truncated bool          `json:"truncated"`
	Warnings  []string      `json:"warnings,omitempty"`
	Writes    *flow.Writes  `json:"writes,omitzero"`
}

// Flow runs several replays in one call. Steps with a name are saved too; a name alone runs the saved steps.
func Flow(in abi.SiteInput, browser Browser) (abi.Output, error) {
	var args flowArgs
	p, err := openExisting(in, &args)
	if err != nil {
		return abi.Output{}, err
	}
	steps, toSave, err := args.resolve(p)
	if err != nil {
		return abi.Output{}, err
	}
	plan, err := flow.Compile(p, steps)
	if err != nil {
		return abi.Output{}, err
	}
	session := &replay.Session{Browser: browser, Site: in.Site, AllowWrite: args.AllowWrite}
	outcome, err := plan.Run(session, args.Args)

	var out abi.Output
	result := flowResult{Site: p.Site, Requests: session.Requests}
	// Steps that are at fault must not replace a saved flow that works.
	if toSave == nil || fault.Is(err, fault.InvalidArgs) && p.Flow(toSave.Name) != nil {
		out = storeOutcomes(in, p, session.Outcomes)
	} else if stored, storeErr := store(in, p, playbook.Update{Outcomes: session.Outcomes, Flow: toSave}); storeErr != nil {
		result.Warnings = []string{"The flow was not saved: " + fault.From(storeErr).Message}
	} else {
		out, result.Saved = stored, toSave.Name
	}
	if err != nil {
		return out, err
	}
	text := result.fill(outcome)
	return answer(out, text, result)
}

func (a flowArgs) resolve(p *playbook.Playbook) (steps *tree.Value, toSave *playbook.Flow, err error) {
	switch saved := p.Flow(a.Name); {
	case a.Steps == nil && saved != nil:
		return tree.From(saved.Steps), nil, nil
	case a.Steps == nil:
		return nil, nil, fault.New(fault.InvalidArgs, "unknown-flow", "no steps are given, and no flow is saved as %.100q", a.Name).
			Fix("Give steps, or one of the saved names: %s.", prose.Line(cmp.Or(strings.Join(flowNames(p), ", "), "none"), 600))
	case a.Name == "":
		return a.Steps, nil, nil
	case prose.Line(a.Name, 64) != a.Name:
		return nil, nil, fault.New(fault.InvalidArgs, "bad-flow-name", "%.100q cannot name a flow", a.Name).Fix("Use one line of at most 64 bytes.")
	case holdsSecret(a.Steps):
		return nil, nil, fault.New(fault.InvalidArgs, "secret-in-flow", "the steps hold what looks like a secret, and a playbook keeps none").
			Fix("Write {{args.NAME}} in its place, and give the value in args.")
	}
	return a.Steps, &playbook.Flow{Name: a.Name, Steps: a.Steps.Raw()}, nil
}

func holdsSecret(steps *tree.Value) bool {
	literal := withoutPlaceholders(steps)
	return redact.Value(literal).String() != literal.String()
}

func withoutPlaceholders(v *tree.Value) *tree.Value {
	if strings.Contains(v.Scalar(), "{{") {
		return nil
	}
	return v.Map(func(_ string, item *tree.Value) *tree.Value { return withoutPlaceholders(item) })
}

// fill keeps as many whole items as fit, and returns the text.
func (r *flowResult) fill(outcome *flow.Outcome) string {
	r.Count, r.Writes, r.Warnings, r.Truncated = len(outcome.Items), outcome.Writes, append(r.Warnings, outcome.Warnings...), outcome.Incomplete
	var lines strings.Builder
	for _, item := range outcome.Items {
		line, shortened := item.Excerpt(excerptSize)
		if lines.Len()+len(line) > itemsSize {
			r.Truncated = true
			r.Warnings = append(r.Warnings, fmt.Sprintf("Only the first %d items fit. Narrow them with fields or where.", len(r.Items)))
			break
		}
		if shortened {
			item, _ = tree.Parse(line)
			r.Truncated = true
		}
		r.Items = append(r.Items, item)
		lines.WriteString(line + "\n")
	}
	head := prose.Count(r.Count, "item") + " from " + prose.Count(r.Requests, "request")
	if r.Writes != nil {
		head += "; " + prose.Count(len(r.Writes.Done), "write") + " done"
	}
	if r.Saved != "" {
		head += fmt.Sprintf("; saved as %q", r.Saved)
	}
	return head + "\n" + prose.Section("Note:", r.Warnings, 2000) + lines.String()
}
