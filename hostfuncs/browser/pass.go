package browser

import (
	"context"
	"strings"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxEventWait = time.Second
	// eventBatch spares a busy page's guest a host call for each event.
	eventBatch = 30 * time.Millisecond
	// maxQuestions bounds how often one page can have the user asked.
	maxQuestions = 10
)

// pass is the state of a recon call: it navigates once, takes its steps in order, then looks.
type pass struct {
	navigated        bool
	traffic          *traffic
	steps, questions int
	// spots holds the places where tokens may live, from each page that the pass was on.
	spots []spot
	// seen is the page at the first look, which ends the steps.
	seen  *survey
	nodes map[int]bool
}

func (s *Session) navigate(ctx context.Context, c abi.Command) (*abi.Result, error) {
	u, err := s.grant.onSite(c.URL)
	s.aim(u)
	if err != nil {
		return nil, err
	}
	if granted, err := weburl.Parse(s.grant.URL); err != nil || granted.Href() != u.Href() || s.pass.navigated {
		return nil, hostfuncs.Violation("not-the-callers-url", "a pass navigates once, to the caller's URL")
	}
	if err := s.allow("authorized-origin"); err != nil {
		return nil, err
	}
	s.pass.navigated = true
	if s.pass.traffic, err = s.watchNewTab(ctx); err != nil {
		return nil, err
	}
	status, err := s.pass.traffic.load(ctx, u)
	return &abi.Result{Status: status}, err
}

// load navigates, and returns once the page has begun to arrive.
func (t *traffic) load(ctx context.Context, u *weburl.URL) (status int, err error) {
	egress.Doing(ctx, "loading "+u.Origin()+" in the browser")
	failure, err := t.tab.navigate(ctx, u.Href())
	if err == nil {
		err = t.checkOnSite()
	}
	if err != nil {
		return 0, err
	}
	status = 200 // where a service worker answered
	t.locked(func() {
		if t.document != nil {
			status, u = t.document.status, t.document.URL
		}
	})
	if status >= 400 || status != 0 && failure == "" {
		return status, nil
	}
	if err := t.tab.chrome.gate.Failures()[u.Origin()]; err != nil {
		return 0, err
	}
	switch {
	case strings.Contains(failure, "ERR_CERT") || strings.Contains(failure, "ERR_SSL"):
		return 0, fault.New(fault.TLSFailed, "certificate", "the browser refused the TLS connection to %s: %s", u.Origin(), failure).
			Fix("If the certificate comes from the user's own authority, they can name its PEM file in the caFile setting.")
	case failure == "net::ERR_ABORTED":
		return 0, fault.New(fault.UnsupportedType, "not-a-page", "the URL gave a download or an empty answer, not a page").Fix("Give the URL of one of the app's pages.")
	}
	return 0, fault.New(fault.ProviderError, "page-not-loaded", "the browser could not load %s: %s", u.Origin(), failure).
		Fix("Check the scheme and the port, and that the site is up.")
}

func (t *traffic) checkOnSite() (err error) {
	t.locked(func() {
		if t.strayed != "" {
			err = offSite(t.strayed, "the page went on to %s, which is not an authorised origin of this site")
		}
	})
	return err
}

func (s *Session) checkNavigated() error {
	if s.pass.traffic == nil {
		return hostfuncs.Violation("no-page", "it has not navigated yet")
	}
	return s.pass.traffic.checkOnSite()
}

// Events waits for the page to do something. It is also where the page's writes are put to the user.
func (s *Session) Events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	polling := s.action == "events" && s.allowed
	s.begin("events")
	events, err := s.events(ctx, request, polling)
	if err != nil {
		return nil, s.end(err)
	}
	return events, nil
}

func (s *Session) events(ctx context.Context, request abi.EventsRequest, polling bool) (*abi.Events, error) {
	if err := s.checkGranted(false); err != nil {
		return nil, err
	}
	if err := s.checkNavigated(); err != nil {
		return nil, err
	}
	if s.allowed = polling; !polling { // one line stands for a run of polls
		if err := s.allow("granted"); err != nil {
			return nil, err
		}
	}
	t := s.pass.traffic
	wait := time.Duration(min(max(request.WaitMs, 0), int(maxEventWait.Milliseconds()))) * time.Millisecond
	select {
	case <-t.stirred:
		time.Sleep(min(wait, eventBatch))
	case <-time.After(wait):
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	busy, err := t.tab.busy(ctx)
	if err != nil {
		return nil, err
	}
	events := &abi.Events{Busy: busy, Events: s.takeEvents()}
	if err := s.decideWrites(ctx); err != nil {
		return nil, err
	}
	events.NowMs = s.clock.ms(time.Now())
	return events, nil
}

func (s *Session) takeEvents() (events []abi.Event) {
	t := s.pass.traffic
	t.locked(func() {
		for _, e := range t.events {
			e.AtMs = s.clock.ms(e.at)
			events = append(events, e.Event)
		}
		t.events = nil
	})
	return events
}

// decideWrites asks about the writes that are waiting. After a no, they and all later ones are held
// and the pass goes on, since it has still learned them.
func (s *Session) decideWrites(ctx context.Context) error {
	t := s.pass.traffic
	var waiting []*exchange
	t.locked(func() { waiting, t.waiting = t.waiting, nil })
	if len(waiting) == 0 {
		return nil
	}
	writes := make([]Write, len(waiting))
	for i, x := range waiting {
		p := x.request
		writes[i] = Write{Method: p.Method, URL: s.secrets.scrub(p.URL.String()), ContentType: p.Headers["content-type"], Body: s.secrets.scrub(p.rawBody), Headers: map[string]string{}}
		for name, value := range p.Headers {
			if !reserved(name) && name != "content-type" {
				writes[i].Headers[name] = s.secrets.scrubHeader(name, value)
			}
		}
	}
	s.pass.questions++
	refusal := s.ask(ctx, writes)
	t.locked(func() {
		t.declined = refusal != nil || s.pass.questions == maxQuestions
		if t.declined {
			waiting, t.waiting = append(waiting, t.waiting...), nil
		}
		for i, x := range waiting {
			if refusal == nil && i < len(writes) {
				t.release(x, "approved")
			} else {
				t.hold(x, "not-approved")
			}
		}
	})
	return context.Cause(ctx)
}
