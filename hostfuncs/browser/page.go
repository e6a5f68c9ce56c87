package browser

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/writes"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxEventWait = time.Second
	// eventBatch spares a busy page's guest a host call for each event.
	eventBatch = 30 * time.Millisecond
	busyAfter  = 100 * time.Millisecond
	// maxQuestions bounds how often a page can have the user asked in one call.
	maxQuestions = 10
	// A script is stopped when it has kept a command waiting for spinLimit; for loadSpinLimit while the app
	// starts, which a slow machine makes long; or for syncLimit if it may be waiting for a synchronous request.
	spinLimit     = 6 * time.Second
	loadSpinLimit = 15 * time.Second
	syncLimit     = 25 * time.Second
)

// visit is one call's use of a page.
type visit struct {
	page                    *page
	began                   bool
	steps, questions, stops int
}

func (s *Session) navigate(ctx context.Context, c abi.Command) (*abi.Result, error) {
	u, err := s.grant.onSite(c.URL)
	s.aim(u)
	if err != nil {
		return nil, err
	}
	if granted, err := weburl.Parse(s.grant.URL); err != nil || granted.Href() != u.Href() || s.visit.began {
		return nil, hostfuncs.Violation("not-the-callers-url", "a call navigates once, to the caller's URL")
	}
	if err := s.allow("authorized-origin"); err != nil {
		return nil, err
	}
	s.visit.began = true
	if s.grant.KeepOpen {
		s.run.closeOpenPage()
	}
	t, err := s.newPage(ctx, &s.grant)
	if err != nil {
		return nil, err
	}
	s.visit.page, t.uploads = t, s.uploads
	status, err := t.load(s.attend(ctx, t), u)
	if err == nil && s.grant.KeepOpen {
		s.run.open = t
	}
	return &abi.Result{Status: status, Memory: s.notes.recall()}, err
}

func (s *Session) resume(context.Context, abi.Command) (*abi.Result, error) {
	if !s.grant.KeepOpen || s.grant.URL != "" || s.visit.began {
		return nil, hostfuncs.Violation("not-granted", "the caller did not ask to go on with the open page")
	}
	t := s.run.open
	if t == nil || t.tab.Gone() || t.vault.Check() != nil {
		s.run.closeOpenPage()
		return nil, fault.New(fault.InvalidArgs, "no-open-page", "%s has no open page", s.site.Origin).
			Fix("Give url to open one. A page closes after 10 idle minutes, and when the browser goes to another site or process.")
	}
	if err := s.allow("open-page"); err != nil {
		return nil, err
	}
	s.visit.page, s.visit.began, s.vault, s.uploads = t, true, t.vault, t.uploads
	s.run.storedIsCurrent.Store(false)
	s.run.AllowDownloads(s.grant.Files.MaxBytes)
	t.wake(&s.grant)
	return &abi.Result{Memory: s.notes.recall()}, nil
}

func (s *Session) remember(_ context.Context, c abi.Command) (*abi.Result, error) {
	if !s.grant.KeepOpen || len(c.Data) > abi.MaxMemoryBytes {
		return nil, hostfuncs.Violation("not-granted", "only a call on the open page may keep something, and not so much")
	}
	s.notes.locked(func() { s.notes.memory = bytes.Clone(c.Data) })
	return &abi.Result{}, s.allow("granted")
}

// newPage opens an empty page that has the site's sessionStorage, and makes it the watcher.
func (s *Session) newPage(ctx context.Context, grant *Grant) (*page, error) {
	tab, err := s.run.NewTab(ctx)
	if err != nil {
		return nil, err
	}
	if items := s.notes.sessionItems(); len(items) > 0 {
		blank := chrome.NewBlank(tab)
		s.run.watch(func(p *chrome.Paused) {
			if !blank.Take(p) {
				p.Fail()
			}
		})
		if err := blank.Open(ctx, s.site.Origin, items); err != nil {
			return nil, err
		}
	}
	t := newPage(s.run, tab, grant, s.vault)
	s.run.watch(t.watch)
	return t, nil
}

// load navigates, and returns once the page has begun to arrive.
func (t *page) load(ctx context.Context, u *weburl.URL) (status int, err error) {
	egress.Doing(ctx, "loading "+u.Origin()+" in the browser")
	t.url = u.Href()
	failure, err := t.tab.Navigate(ctx, t.url)
	if err = cmp.Or(err, t.checkOnSite()); err != nil {
		return 0, err
	}
	status = 200 // where a service worker answered
	t.locked(func() {
		if t.document.Paused != nil {
			status, u = t.document.Status, t.document.URL
		}
	})
	if status >= 400 || status != 0 && failure == "" {
		return status, nil
	}
	return 0, cmp.Or(t.run.Relay.Failures()[u.Origin()], loadFailure(u, failure))
}

// loadFailure words Chrome's name for why a request got no answer.
func loadFailure(u *weburl.URL, failure string) error {
	switch {
	case strings.Contains(failure, "ERR_CERT"):
		return fault.New(fault.TLSFailed, "certificate", "the browser refused the certificate of %s: %s", u.Origin(), failure).
			Fix("%s", certificateAdvice(failure))
	case strings.Contains(failure, "ERR_SSL"):
		return fault.New(fault.TLSFailed, "handshake", "the browser's TLS handshake with %s failed: %s", u.Origin(), failure).
			Fix("Check the scheme and the port.")
	case failure == "net::ERR_ABORTED":
		return fault.New(fault.UnsupportedType, "not-a-page", "the URL gave a download or an empty answer, not a page").
			Fix("Give the URL of one of the app's pages. For a file, call web_replay with url and save: true.")
	}
	return fault.New(fault.ProviderError, "page-not-loaded", "the browser could not load %s: %s", u.Origin(), failure).
		Fix("Check the scheme and the port, and that the site is up.")
}

func certificateAdvice(failure string) string {
	advice := "Call web_site_authorize with trustCertificate: true (--trust-certificate), and the user is asked to trust that one certificate."
	if strings.Contains(failure, "AUTHORITY_INVALID") {
		advice += " If a company's own authority issued it, for this name, the user can instead give that authority in the caFile setting."
	}
	return advice
}

func (t *page) checkOnSite() (err error) {
	t.locked(func() {
		if t.strayed != "" {
			err = offSite(t.strayed, "the page went on to %s, which is not an authorised origin of this site")
		}
	})
	return err
}

// attend has the page's writes put to the user, and its scripts stopped if they spin, while a call to it waits.
func (s *Session) attend(ctx context.Context, t *page) context.Context {
	stuck := func(waited time.Duration) (stop, forGood bool) {
		t.locked(func() {
			limit := spinLimit
			if t.moment == writes.Loading {
				limit = loadSpinLimit
			}
			if stop = waited > syncLimit || waited > limit && !t.awaits(waited+time.Second, "XHR"); stop {
				s.visit.stops++
				t.say("A script of the page kept running, and was stopped. Open the page again if it no longer responds.")
			}
		})
		return stop, stop && s.visit.stops > 1
	}
	return chrome.WithAttendant(ctx, chrome.Attendant{Wake: t.asks, Serve: func() { s.askAboutWrites(ctx, t) }, Stuck: stuck})
}

// pulse reports whether the page's main thread is slow to answer, and when its document last changed.
func (t *page) pulse(ctx context.Context) (busy bool, changed time.Time, err error) {
	ping, cancel := context.WithTimeout(ctx, busyAfter)
	defer cancel()
	var got struct {
		StillMs int
		Charset string
	}
	err = t.tab.InPage(ping, func(w chrome.World) error { return w.Run(ping, "pulse", &got) })
	if err != nil && ctx.Err() == nil && (ping.Err() != nil || chrome.IsRefusal(err)) {
		return true, time.Now(), nil
	}
	t.locked(func() { t.charset, busy = got.Charset, t.provider != "" })
	return busy || t.run.Downloading(), time.Now().Add(-time.Duration(got.StillMs) * time.Millisecond), err
}

// Events waits for the page to do something.
func (s *Session) Events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	polling := s.action == "events" && s.allowed
	s.begin("events")
	return guarded(ctx, s, needsPage, func(attended context.Context) (*abi.Events, error) {
		if s.allowed = polling; !polling { // one line stands for a run of polls
			if err := s.allow("granted"); err != nil {
				return nil, err
			}
		}
		t := s.visit.page
		wait := time.Duration(min(max(request.WaitMs, 0), int(maxEventWait.Milliseconds()))) * time.Millisecond
		select {
		case <-t.stirred:
			time.Sleep(min(wait, eventBatch))
		case <-time.After(wait):
		case <-ctx.Done():
		}
		s.askAboutWrites(ctx, t)
		busy, changed, err := t.pulse(attended)
		events := &abi.Events{Busy: busy, ChangedMs: s.clock.ms(changed), NowMs: s.clock.ms(time.Now())}
		t.locked(func() {
			for _, e := range t.events {
				e.AtMs = s.clock.ms(e.at)
				events.Events = append(events.Events, e.Event)
			}
			t.events = nil
		})
		return events, cmp.Or(context.Cause(ctx), err)
	})
}

// askAboutWrites puts the waiting writes to the user. After a no, they and all later ones of the call are
// held, and the call goes on, since it has still learned them.
func (s *Session) askAboutWrites(ctx context.Context, t *page) {
	var waiting []*exchange
	t.locked(func() { waiting, t.waiting = t.waiting, nil })
	if len(waiting) == 0 {
		return
	}
	cookies, refusal := s.cookieSpots(ctx)
	var shown []Write
	t.locked(func() {
		t.locator.Saw(cookies)
		shown = t.describe(s.site.Tokens, waiting...)
	})
	if s.visit.questions++; refusal == nil {
		refusal = s.ask(ctx, shown)
	}
	answer := writes.Yes
	if refusal != nil {
		answer = writes.Unanswered
	}
	if fault.Is(refusal, fault.ApprovalDenied) {
		answer = writes.No
	}
	t.locked(func() {
		if answer == writes.Unanswered {
			t.say("The user was not asked: " + fault.From(refusal).Message + ". " + fault.From(refusal).Hint)
		}
		for _, x := range waiting {
			// A new connection, since Chrome repeats a request when one that it has used breaks.
			if answer == writes.Yes && x.URL.Scheme == "https" {
				t.run.Relay.Cut(x.URL.HostPort())
			}
		}
		for _, x := range waiting {
			t.carryOut(x, t.decide(x, answer))
		}
		if answer != writes.Yes || s.visit.questions >= maxQuestions {
			t.answer = writes.Unanswered
			t.holdWaiting()
		}
	})
}

// awaitQuiet returns once the page has made no new kind of request for quiet, or after limit.
func (t *page) awaitQuiet(ctx context.Context, quiet, limit time.Duration) error {
	// A long poll is never answered, and a clock never stops changing the page.
	const answerPatience, changePatience = 2 * time.Second, 2 * time.Second
	for began, active := time.Now(), time.Now(); time.Since(active) < quiet && time.Since(began) < limit; {
		busy, changed, err := t.pulse(ctx)
		if err = cmp.Or(err, chrome.Sleep(ctx, eventBatch)); err != nil {
			return err
		}
		t.locked(func() {
			isNew := time.Since(t.lastRoute) < answerPatience
			working := t.awaits(limit, "Script", "Document") || isNew && t.awaits(answerPatience, "XHR", "Fetch")
			if busy || working || t.lastRoute.After(active) || changed.After(active) && time.Since(t.lastRoute) < changePatience {
				active = time.Now()
			}
		})
	}
	return nil
}
