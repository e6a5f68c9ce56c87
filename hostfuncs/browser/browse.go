package browser

import (
	"cmp"
	"context"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// A browsed page is read once it has been quiet for browseQuiet, or after browseLimit.
const (
	browseQuiet = 250 * time.Millisecond
	browseLimit = 10 * time.Second
)

// browse shows the guest a running page, for what the served HTML lacks. The guest chooses the page and the moves, so
// nobody is asked and only reads pass, whatever the caller's allowWrite says.
func (s *replaySession) browse(ctx context.Context, c abi.Command) (*abi.Result, error) {
	err := s.spend()
	switch {
	case err != nil:
	case c.URL != "":
		err = s.beginBrowsing(ctx, c.URL)
	case s.browsed == nil || c.Move == nil:
		err = hostfuncs.Violation("no-page", "it has no page to browse, or no move")
	default:
		err = s.move(s.browsed.attend(ctx), *c.Move)
	}
	if err != nil {
		return nil, err
	}
	ctx, quiet := s.browsed.attend(ctx), browseQuiet
	if c.Move != nil && c.Move.Action == "wait" {
		quiet = bootQuiet
	}
	if err := s.browsed.page.awaitQuiet(ctx, quiet, browseLimit); err != nil {
		return nil, err
	}
	traffic, err := onPage((*pageSession).capture)(s.browsed, ctx, c)
	if err != nil {
		return nil, err
	}
	result, err := s.browsed.snapshot(ctx, c)
	if err != nil {
		return nil, err
	}
	for i, x := range traffic.Capture.Exchanges {
		traffic.Capture.Exchanges[i].Response = "" // the page shows it
		if !x.Pending && x.Outcome != abi.OutcomeHeld {
			s.sent++
		}
	}
	result.Capture, result.Answer = traffic.Capture, &abi.Answer{}
	s.stamp(result.Answer)
	return result, nil
}

func (s *replaySession) beginBrowsing(ctx context.Context, address string) error {
	s.endBrowsing()
	u, err := s.onSite(address)
	if err != nil {
		return err
	}
	grant := s.grant
	grant.AllowWrite = false
	rules := grant.reach()
	if err := rules.Policy.Check(u); err != nil {
		return err
	}
	if page := (&outgoing{Request: getPage(u)}); !s.effectOf(page).IsRead() {
		return s.refusal(page, s.decide(page, gate.Unanswered))
	}
	if err := s.allow("authorized-origin"); err != nil {
		return err
	}
	t, err := s.newPage(ctx, &grant)
	if err != nil {
		return err
	}
	t.locked(func() { t.moment = gate.Booting })
	s.browsed = &pageSession{call: s.call, page: t}
	_, err = t.load(s.browsed.attend(ctx), u)
	return err
}

// move works one control. What a click sends is judged with its cause, and goes on record if it is held.
func (s *replaySession) move(ctx context.Context, m abi.Move) error {
	t, presses := s.browsed.page, m.Action == "click" || m.Action == "choose"
	if !presses && m.Action != "scroll" && m.Action != "wait" {
		return hostfuncs.Violation("not-granted", "it may only click, choose, scroll and wait")
	}
	if presses && !s.grant.TurnsPages {
		return hostfuncs.Violation("not-the-callers-step", "the caller did not ask for a list's pages")
	}
	t.locked(func() { t.step, t.lastRoute = t.step+1, time.Now() }) // so that a known route's answer is awaited too
	if err := s.allow("guests-" + m.Action); err != nil || m.Action == "wait" {
		return err
	}
	w, target, err := s.browsed.resolve(ctx, m.Element)
	g := chrome.Gesture{Step: abi.Step{Action: m.Action, Value: m.Value}, Target: target}
	if err == nil {
		err = cmp.Or(s.browsed.locate(ctx), t.beginStep(ctx, w, g))
	}
	if err == nil && presses {
		t.locked(func() {
			t.moment = gate.Acting
			if effect.NamesChange(t.latest.name()) {
				err = heldWrite("the control "+quote(t.latest.name()), effect.ControlActs, gate.Unattended)
			}
		})
	}
	if err == nil {
		_, err = w.Act(ctx, g)
	}
	return asStepProblem(err)
}

func (s *replaySession) endBrowsing() {
	if s.browsed != nil {
		s.browsed.page.close()
		s.browsed = nil
	}
}
