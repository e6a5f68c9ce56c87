package site

import (
	"cmp"
	"fmt"
	"slices"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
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
	Writes            []writeReport      `json:"writes"`
	Downloads         []abi.SavedFile    `json:"downloads,omitempty"`
	SignedOut         bool               `json:"signedOut,omitzero"`
	Unfinished        bool               `json:"unfinished,omitzero"`
}

type reconArgs struct {
	URL      string   `json:"url"`
	Interact stepList `json:"interact"`
}

// Recon makes one pass over a page, and merges what it shows into the playbook.
func Recon(in abi.SiteInput, browser Browser) (abi.Output, error) {
	args, known, err := open[reconArgs](in)
	if err != nil {
		return abi.Output{}, err
	}
	p := newPass(in, browser, known, args.Interact)
	gist, found, err := p.reconnoitre(args.URL)
	if err != nil && p.Capture.URL == "" {
		return abi.Output{}, err
	}
	isFirst, tokensBefore := len(known.Endpoints)+len(known.Controls) == 0, len(known.Tokens)
	newControls := known.NewControls(found.controls)
	out, storeError := p.learn(found.controls)
	if err := cmp.Or(err, storeError, p.stepError); err != nil {
		return out, p.failure(err, "")
	}

	result := reconResult{
		Site: known.Site, Endpoints: briefs(known.Endpoints), Controls: found.controls, AXNodes: found.nodeCount,
		NewEndpoints: p.newEndpoints, Writes: p.writes, Downloads: p.Capture.Downloads, RefusedHosts: p.Capture.Refused,
		SignedOut: p.found.SignedOut, Unfinished: p.unfinished,
	}
	result.APIHosts, result.UnauthorizedHosts = apiHosts(known, p.Capture.Site)
	for _, c := range p.found.Sightings {
		if c.WasHeld() && !c.IsNoise {
			result.HeldWrites = prose.AppendNew(result.HeldWrites, c.Endpoint.ID)
		}
	}
	head := result.heading(p.Capture.Title) + p.happenings() + prose.Section("The page shows:", gist, gistSize)
	if isFirst || len(known.Tokens) > tokensBefore {
		head += authLine(known)
	}
	return answer(out, p.reconSummary(head, newControls), result)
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

// reconSummary adds to head only what the playbook did not have, and its notes, which are worth repeating.
func (p *pass) reconSummary(head string, controls []playbook.Control) string {
	const foot = "web_playbook_get lists all that is known, or one endpoint in full. web_page shows the page and " +
		"works on it."
	site := p.Capture.Site
	lacksNotes := func(e *playbook.Endpoint) bool { return e.Notes == nil }
	noted := slices.DeleteFunc(slices.Clone(p.Known.Endpoints), lacksNotes)
	head += flowSection(p.Known) + siteLines(p.Known, site) +
		prose.Section("Endpoints with notes:", endpointLines(noted, site), 500)
	return fitSummary(head, func(room int) string {
		lesson := p.lesson()
		if text := p.newEndpointLines(room-len(lesson)) + lesson; len(text) <= room {
			return text
		}
		return p.newEndpointLines(room)
	}, controls, foot)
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
