package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"airlock/guest/site/infer"
	"airlock/guest/site/playbook"
	"airlock/guest/site/prose"
	"airlock/guest/site/redact"
	"airlock/guest/site/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

type reconResult struct {
	Site              string             `json:"site"`
	Endpoints         []brief            `json:"endpoints"`
	Controls          []playbook.Control `json:"controls"`
	APIHosts          []string           `json:"apiHosts"`
	UnauthorizedHosts []string           `json:"unauthorizedHosts"`
	RefusedHosts      []string           `json:"refusedHosts,omitempty"`
	AXNodes           int                `json:"axNodes"`
	NewEndpoints      []string           `json:"newEndpoints"`
	HeldWrites        []string           `json:"heldWrites"`
	SignedOut         bool               `json:"signedOut,omitzero"`
	Unfinished        bool               `json:"unfinished,omitzero"`
}

// Recon makes one pass over a page, and merges what it shows into the playbook.
func Recon(in abi.SiteInput, browser Browser) (abi.Output, error) {
	var args struct {
		URL      string      `json:"url"`
		Interact *tree.Value `json:"interact"`
	}
	p, err := open(in, &args)
	if err != nil {
		return abi.Output{}, err
	}
	visit := pass{Pass: infer.Pass{Now: in.Now}}
	if visit.Steps, err = readSteps(args.Interact); err != nil {
		return abi.Output{}, err
	}
	visit.Known = p.Endpoints
	for i, step := range visit.Steps {
		if step.Action == "type" || step.Action == "choose" {
			visit.Inputs = append(visit.Inputs, infer.Input{Text: step.Value, Label: step.Name, Chosen: step.Action == "choose", Step: i + 1})
		}
	}
	if err := visit.run(browser, args.URL); err != nil {
		return abi.Output{}, err
	}
	if visit.Capture.Site.Origin == "" {
		visit.Capture.Site = in.Site
	}
	site, found := visit.Capture.Site, infer.Endpoints(visit.Pass)
	result := reconResult{
		Site: p.Site, Controls: visit.controls, AXNodes: visit.axNodes,
		SignedOut: found.SignedOut || visit.showsSignIn, Unfinished: visit.unfinished, RefusedHosts: visit.Capture.Refused,
	}
	for _, c := range found.Calls {
		if c.Held && !slices.Contains(result.HeldWrites, c.Endpoint.ID) {
			result.HeldWrites = append(result.HeldWrites, c.Endpoint.ID)
		}
	}
	for _, e := range found.Endpoints {
		if p.Lookup(e.Route()) == nil {
			result.NewEndpoints = append(result.NewEndpoints, e.ID)
		}
	}
	out, err := store(in, p, playbook.Update{Tokens: site.Tokens, Endpoints: found.Endpoints, Controls: visit.controls})
	if err != nil {
		return out, err
	}
	if visit.stepError != nil {
		failure := fault.From(visit.stepError)
		return out, failure.Fix("%s", strings.TrimSpace(failure.Hint+"\n"+prose.Section("The page has:", controlLines(visit.controls), 1200)))
	}
	result.Endpoints = briefs(p.Endpoints)
	result.APIHosts, result.UnauthorizedHosts = apiHosts(p, site)
	return answer(out, result.text(p, site, &visit), result)
}

func readSteps(interact *tree.Value) (steps []abi.Step, err error) {
	if interact.Is(tree.Array) {
		err = json.Unmarshal(interact.Raw(), &steps)
	} else if selector := interact.Scalar(); selector != "" {
		steps = []abi.Step{{Action: "click", Selector: selector}}
	}
	if err != nil || len(steps) > abi.MaxSteps || interact.Is(tree.Object) {
		return nil, fault.New(fault.InvalidArgs, "bad-interact", "interact is neither a CSS selector nor a list of at most %d steps", abi.MaxSteps).
			Fix(`A step looks like {"action": "click", "role": "button", "name": "Save"}.`)
	}
	return steps, nil
}

func apiHosts(p *playbook.Playbook, site abi.Site) (all, unauthorized []string) {
	for _, e := range p.Endpoints {
		if slices.Contains(all, e.Origin) {
			continue
		}
		if all = append(all, e.Origin); e.Origin != site.Origin && !slices.Contains(site.APIOrigins, e.Origin) {
			unauthorized = append(unauthorized, e.Origin)
		}
	}
	return all, unauthorized
}

func (r reconResult) text(p *playbook.Playbook, site abi.Site, visit *pass) string {
	head := fmt.Sprintf("%s %q: %s (%d new), %s\n", prose.Line(r.Site, 200), prose.Line(redact.Text(visit.Capture.Title), 60),
		prose.Count(len(r.Endpoints), "endpoint"), len(r.NewEndpoints), prose.Count(len(r.Controls), "control"))
	if r.SignedOut || visit.status == 401 {
		head += "The page seems to be signed out. Call web_browser_login, then run web_recon again.\n"
	} else if visit.status >= 400 {
		head += fmt.Sprintf("The page itself answered %d.\n", visit.status)
	}
	if r.Unfinished {
		head += `The page was still loading when the pass ended. For more, run it again with interact [{"action": "wait", "ms": 10000}].` + "\n"
	}
	head += listLine("Learned but not sent", r.HeldWrites) + listLine("Refused, as private or denied", r.RefusedHosts)

	// What this pass added matters most, should the list be cut.
	endpoints := slices.Clone(p.Endpoints)
	age := func(e *playbook.Endpoint) int {
		if slices.Contains(r.NewEndpoints, e.ID) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(endpoints, func(a, b *playbook.Endpoint) int { return cmp.Compare(age(a), age(b)) })
	return summary(head, p, site, endpoints, r.Controls)
}
