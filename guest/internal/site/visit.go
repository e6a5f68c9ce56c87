package site

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/flow"
	"airlock/guest/internal/infer"
	"airlock/guest/internal/page"
	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/view"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
)

const howToMend = "If the app has changed, do the job once with web_page and keep it under the same name, or give " +
	"web_flow the corrected steps with that name."

// visit opens one record's page for a flow, and takes its steps. It may return both what it saw and an error.
func visit(in abi.SiteInput, browser Browser, v flow.Visit) (*flow.Visited, error) {
	in.Site = v.Client.Site
	known, err := playbook.Open(abi.File{}, in.Site.Origin)
	if err != nil {
		return nil, err
	}
	p := newPass(in, browser, known, v.Steps)
	p.visit, p.allowWrite = &v, v.Writes
	if _, err := p.load(abi.Command{Name: abi.CommandVisit, Step: v.Number}); err != nil {
		return nil, err
	}
	loaded, err := p.snapshot()
	switch {
	case err != nil:
		return nil, err
	case loaded.AsksForSignIn() || p.status == 401:
		return nil, fault.New(fault.SessionExpired, "signed-out", "the page asks for a sign-in").
			Fix("Ask the user to sign in again: web_browser_login, or `airlock login %s`.", in.Site.Origin)
	case p.status >= 400:
		return nil, fault.New(fault.ProviderError, "step-failed", "%s answered %d", loaded.Documents[0].URL, p.status).
			Fix("Check that the record exists. %s", howToMend)
	}
	p.beforeStep = loaded
	err = cmp.Or(p.takeSteps(), p.gather())
	if err == nil {
		err = p.awaitSocketsAnswer()
	}
	if err != nil {
		return nil, err
	}
	p.found = infer.Endpoints(p.Pass)
	p.writes = p.reportWrites()
	v.Client.Requests += 1 + len(p.found.Sightings)
	return p.conclude(&extract.Page{Page: loaded})
}

// ownWrites are those that the steps caused.
func (p *pass) ownWrites() []abi.Exchange {
	return slices.DeleteFunc(slices.Clone(p.Capture.Exchanges), func(x abi.Exchange) bool { return !isCausedWrite(x) })
}

func isCausedWrite(x abi.Exchange) bool {
	return x.Outcome != "" && x.Step > 0 && !x.Uncaused && x.Reason != "off-site"
}

// awaitSocketsAnswer takes the last snapshot. A socket's message has no answer of its own, so the page must show one.
func (p *pass) awaitSocketsAnswer() error {
	const tries = 10
	isMessage := func(x abi.Exchange) bool { return x.Method == effect.MethodSocket && x.Outcome == abi.OutcomeSent }
	for try := 0; ; try++ {
		p.page = nil
		now, err := p.snapshot()
		if err != nil || try == tries || !slices.ContainsFunc(p.ownWrites(), isMessage) || p.hasChanged(now) {
			return err
		}
		if _, err := settle(p.browser, waiting{quiet: socketStillFor, limit: stepLimit}); err != nil {
			return err
		}
	}
}

// hasChanged reports whether the page's words differ from those before the last step.
func (p *pass) hasChanged(now *page.Page) bool {
	return !slices.Equal((&extract.Page{Page: p.beforeStep}).Lines(), (&extract.Page{Page: now}).Lines())
}

// conclude says what the steps came to. loaded is the page as it was before them.
func (p *pass) conclude(loaded *extract.Page) (*flow.Visited, error) {
	visited := &flow.Visited{Page: &extract.Page{Page: p.page}}
	if failed := failedReads(p.found.Sightings); len(failed) > 0 {
		visited.Trouble = "a request of the page failed: " + prose.List(failed, 300)
	} else if p.unfinished {
		visited.Trouble = "the page was still at work; add a wait step"
	}
	writes := p.ownWrites()
	visited.Outcome, visited.Evidence = replay.JudgePage(writes, loaded, visited.Page, p.hasChanged(p.page))
	if visited.Outcome == abi.WriteDone {
		if doubt := p.doubt(writes, loaded, visited); doubt != "" {
			visited.Outcome, visited.Evidence = abi.WriteUnknown, doubt
		}
	}
	held := slices.IndexFunc(writes, func(x abi.Exchange) bool { return x.Outcome != abi.OutcomeSent })
	switch {
	case held >= 0 && !p.allowWrite:
		return visited, fault.New(fault.ApprovalRequired, "no-write-flag",
			"page step %d sends a write, and it was held", writes[held].Step).
			Fix("Only the last step may write, and it needs allowWrite (--allow-write).\n%s", p.happenings())
	case held >= 0:
		return visited, fault.New(fault.ApprovalRequired, writes[held].Reason,
			"a write of page step %d was held: %s", writes[held].Step, whyHeld(writes[held].Reason))
	case p.stepError != nil:
		const room = 1500
		failure := *fault.From(p.stepError)
		failure.Message = "page " + failure.Message
		shown := view.Render(p.page, nil).Summary(room).Text
		return visited, failure.Fix("%s", strings.TrimSpace(fmt.Sprintf("%s\n%s\n%s%s%s\n",
			failure.Hint, howToMend, p.happenings(), p.heading(), shown)))
	}
	return visited, nil
}
