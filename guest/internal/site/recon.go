package site

import (
	"fmt"
	"slices"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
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
	Writes            []write            `json:"writes"`
	Downloads         []abi.SavedFile    `json:"downloads,omitempty"`
	SignedOut         bool               `json:"signedOut,omitzero"`
	Unfinished        bool               `json:"unfinished,omitzero"`
}

// Recon makes one pass over a page, and merges what it shows into the playbook.
func Recon(in abi.SiteInput, browser Browser) (abi.Output, error) {
	var args struct {
		URL      string      `json:"url"`
		Interact *tree.Value `json:"interact"`
	}
	known, err := open(in, &args)
	if err != nil {
		return abi.Output{}, err
	}
	steps, err := readSteps(args.Interact)
	if err != nil {
		return abi.Output{}, err
	}
	p := newPass(in, browser, known, steps)
	gist, found, err := p.reconnoitre(args.URL)
	if err != nil && p.Capture.URL == "" {
		return abi.Output{}, err
	}
	l := p.learn(known)
	l.SignedOut = l.SignedOut || found.showsSignIn
	isFirst, newControls := len(known.Endpoints)+len(known.Controls) == 0, known.NewControls(found.controls)
	tokensBefore := len(known.Tokens)
	out, storeError := p.store(in, known, l, found.controls)
	switch {
	case err != nil:
		return out, p.failure(err, l, "")
	case storeError != nil:
		return out, p.failure(storeError, l, "")
	case p.stepError != nil:
		return out, p.failure(p.stepError, l, "")
	}

	site := p.Capture.Site
	result := reconResult{
		Site: known.Site, Endpoints: briefs(known.Endpoints), Controls: found.controls, AXNodes: found.nodeCount,
		NewEndpoints: l.newEndpoints, Writes: l.writes, Downloads: p.Capture.Downloads, RefusedHosts: p.Capture.Refused,
		SignedOut: l.SignedOut, Unfinished: p.unfinished,
	}
	result.APIHosts, result.UnauthorizedHosts = apiHosts(known, site)
	for _, c := range l.Calls {
		if infer.WasHeld(c.Exchange) && !c.IsNoise && !slices.Contains(result.HeldWrites, c.Endpoint.ID) {
			result.HeldWrites = append(result.HeldWrites, c.Endpoint.ID)
		}
	}
	head := result.heading(p.Capture.Title) + p.happenings(l) + prose.Section("The page shows:", gist, gistSize)
	if isFirst || len(known.Tokens) > tokensBefore {
		head += listLine("Auth", authLines(known))
	}
	return answer(out, reconSummary(head, known, site, l, newControls), result)
}

// gistSize bounds what recon says of the page itself, in bytes.
const gistSize = 600

// reconnoitre makes the pass. The gist is what the page says or, after steps, what they changed.
func (p *pass) reconnoitre(url string) (gist []string, found survey, err error) {
	if _, err := p.open(url); err != nil {
		return nil, found, err
	}
	var loaded view.Seen
	if len(p.Steps) > 0 {
		page, err := p.snapshot()
		if err != nil {
			return nil, found, err
		}
		loaded = view.Render(page, nil).Seen()
	}
	if err := p.takeSteps(); err != nil {
		return nil, found, err
	}
	if err := p.gather(); err != nil {
		return nil, found, err
	}
	page, err := p.snapshot()
	if err != nil {
		return nil, found, err
	}
	whole := view.Render(page, nil)
	return whole.Gist(loaded, gistSize), p.surveySnapshot(whole.Controls), nil
}

func apiHosts(p *playbook.Playbook, site abi.Site) (all, unauthorized []string) {
	for _, e := range p.Endpoints {
		if slices.Contains(all, e.Origin) {
			continue
		}
		all = append(all, e.Origin)
		if e.Origin != site.Origin && !slices.Contains(site.APIOrigins, e.Origin) {
			unauthorized = append(unauthorized, e.Origin)
		}
	}
	return all, unauthorized
}

func (r reconResult) heading(title string) string {
	text := fmt.Sprintf("%s %q: %s (%d new), %s\n", prose.Line(r.Site, 200), prose.Line(title, 60),
		prose.Count(len(r.Endpoints), "endpoint"), len(r.NewEndpoints), prose.Count(len(r.Controls), "control"))
	if r.Unfinished {
		text += `The page was still loading when the pass ended. For more, run it again with interact ` +
			`[{"action": "wait", "ms": 10000}].` + "\n"
	}
	return text
}

// reconSummary adds to head only what the playbook did not have, within summarySize.
func reconSummary(head string, p *playbook.Playbook, site abi.Site, l learned, controls []playbook.Control) string {
	const foot = "web_playbook_get lists all that is known, or one endpoint in full. web_page shows the page and " +
		"works on it."
	const exampleSize = 400
	// Notes are a person's or an earlier agent's advice, which is worth repeating.
	noted := slices.DeleteFunc(slices.Clone(p.Endpoints), func(e *playbook.Endpoint) bool { return e.Notes == nil })
	head += siteLines(p, site) + prose.Section("Endpoints with notes:", endpointLines(noted, site), 500)
	text := prose.Clip(head, summarySize*2/3)
	room := summarySize - len(text) - len(foot)
	reserved := len(prose.Section("Controls:", controlLines(controls), room/4))
	lesson := l.lesson(p, site, room-reserved-exampleSize)
	if len(lesson) > room-reserved {
		l.Calls = nil
		lesson = l.lesson(p, site, room-reserved)
	}
	return text + lesson + prose.Section("Controls:", controlLines(controls), room-len(lesson)) + foot
}
