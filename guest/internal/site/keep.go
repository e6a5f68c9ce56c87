package site

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/flow"
	"airlock/guest/internal/infer"
	"airlock/guest/internal/keep"
	"airlock/guest/internal/page"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// keptFlow is what web_page says of the flow that it has saved.
type keptFlow struct {
	Name  string      `json:"name"`
	Args  []string    `json:"args"`
	Steps *tree.Value `json:"steps"`
}

// describeStep is the step with that index as a flow would take it.
func (p *pass) describeStep(now *page.Page, target *page.Node, i int) keep.Taken {
	step := p.Steps[i]
	if refPattern.MatchString(step.To) {
		if goal, _ := p.refs.Resolve(now, step.To); goal != nil {
			step.To = goal.Name()
		}
	}
	return p.trail.Describe(now, target, step)
}

// noteWrites tells the trail what the steps of this call have caused.
func (p *pass) noteWrites() {
	first := len(p.trail.Steps) - p.taken
	for _, x := range p.ownWrites() {
		if at := first + x.Step - 1; first >= 0 && at < len(p.trail.Steps) {
			outcome, _ := replay.JudgeExchange(x)
			write := keep.Write{IsSent: x.Outcome == abi.OutcomeSent && outcome != replay.Failed}
			isSeen := func(c *infer.Sighting) bool { return c.ID == x.ID }
			if seen := slices.IndexFunc(p.found.Sightings, isSeen); seen >= 0 && outcome == replay.Done {
				p.notePlainRequest(&write, p.found.Sightings[seen])
			}
			p.trail.Steps[at].Writes = append(p.trail.Steps[at].Writes, write)
		}
	}
}

// notePlainRequest fills in a write that has nothing but its path and its JSON: no query, and no header that a script
// may have worked out.
func (p *pass) notePlainRequest(write *keep.Write, c *infer.Sighting) {
	const longest = 2000
	e := p.Known.Lookup(c.Endpoint.Route())
	for name := range c.Headers {
		if !prose.OneOf(name, "accept content-type x-requested-with") {
			return
		}
	}
	if e == nil || !e.Body.Is(playbook.BodyJSON) || e.Operation != "" || strings.Contains(c.URL, "?") ||
		len(c.Sent.String()) > longest || len(e.PathParams()) != len(c.Params.Items) {
		return
	}
	params := &tree.Value{Kind: tree.Object, Keys: e.PathParams(), Items: c.Params.Items}
	write.Endpoint, write.Params, write.Body = e.ID, params.String(), c.Sent.String()
}

// keep saves the steps since the page was opened as a flow, and returns the lines that tell of it. A failure is only
// told there, since an error would invite sending the call's writes again.
func (p *pass) keep(args pageArgs, learned abi.Output) (out abi.Output, kept *keptFlow, text string) {
	var plan *flow.Plan
	made, err := p.trail.Flow(&extract.Page{Page: p.page}, p.in.Site.Origin)
	if err == nil {
		plan, err = flow.Compile(p.Known, made.Steps.Raw())
	}
	if err == nil && plan.HoldsSecret() {
		err = invalid("secret-in-flow", "the page's address or a control's name holds what looks like a secret").
			Fix("Start from another page, or write the step for web_flow with {{args.NAME}} in its place.")
	}
	if err == nil {
		p.update.Flow = &playbook.Flow{Name: args.Keep, Purpose: args.Purpose, Steps: made.Steps.Raw()}
		out, err = store(p.in, p.Known, p.update)
	}
	if err != nil {
		return learned, nil, "NOT kept: " + fault.From(err).Message + ". " + fault.From(err).Hint + "\n"
	}
	call := new(tree.Value).With("site", tree.Text(p.in.Site.Origin)).With("name", tree.Text(args.Keep))
	if len(made.Args.Items) > 0 {
		example := made.Args.Map(func(string, *tree.Value) *tree.Value { return tree.Text("…") })
		call = call.With("args", new(tree.Value).With("rows", tree.List([]*tree.Value{example})))
	}
	if made.Writes {
		call = call.With("allowWrite", tree.Bool(true))
	}
	text = fmt.Sprintf("Kept as %s\nTo run it: web_flow %s\n", prose.Line(args.Keep+plan.Describe(), 700), call)
	if len(made.Args.Items) > 0 {
		text += "Give a row for each record, or in place of args an input file with those columns.\n"
	}
	return out, &keptFlow{args.Keep, made.Args.Keys, made.Steps}, text
}

// flowAdvice names the site's saved flows as a page opens, and offers keep once a step has written.
func (p *pass) flowAdvice() string {
	isSent := func(x abi.Exchange) bool { return x.Outcome == abi.OutcomeSent }
	switch {
	case slices.ContainsFunc(p.ownWrites(), isSent):
		return `To repeat this whole job for any records, save it now: web_page with site and keep: "a name".` + "\n"
	case p.hasOpened && len(p.Steps) == 0:
		return prose.Section("Saved flows, which web_flow runs by name:", flowLines(p.Known), 600)
	}
	return ""
}
