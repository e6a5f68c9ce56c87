package browser

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	maxEventWaitMs = 1000
	// eventBatch spares a busy page's guest a host call for each event.
	eventBatch = 30 * time.Millisecond
	// maxQuestions bounds how often a page can have the user asked in one call. MCP's Go client gives up at the tenth.
	maxQuestions = 8
)

// pageSession is one call's work on a page: it opens the page or goes on with it, takes the caller's steps, and
// reads what there is to see.
type pageSession struct {
	*call
	// page is nil until the call has navigated or resumed, which it may try once.
	page             *page
	began            bool
	steps, questions int
	// parts lists the parts of steps, such as [abi.PartOpen], that have been done. Each may be done once.
	parts []string
}

// onPage admits a command only while the call has a page that is on the site.
func onPage[In, Out any](
	run func(*pageSession, context.Context, In) (*Out, error),
) func(*pageSession, context.Context, In) (*Out, error) {
	return func(s *pageSession, ctx context.Context, in In) (*Out, error) {
		if s.page == nil {
			return nil, hostfuncs.Violation("no-page", "it has not navigated yet")
		}
		if err := s.page.checkOnSite(); err != nil {
			return nil, err
		}
		return run(s, s.attend(ctx), in)
	}
}

func (s *pageSession) attend(ctx context.Context) context.Context {
	return s.page.attend(ctx, func() { s.askAboutWrites(ctx) })
}

// close ends the turn. A page that stays open is frozen first, which the caller need not wait for.
func (s *pageSession) close() {
	t := s.page
	s.page = nil
	if t != s.run.open {
		t.close()
		s.leave(nil)
		return
	}
	t.rest()
	s.leave(func(r *run) {
		if !t.tab.Freeze() && !t.isWaiting() { // it spins
			r.closeOpenPage(closedSpinning)
		}
	})
}

func (s *pageSession) navigate(ctx context.Context, c abi.Command) (*abi.Result, error) {
	u, err := s.onSite(c.URL)
	if err != nil {
		return nil, err
	}
	if granted, err := weburl.Parse(s.grant.URL); err != nil || granted.Href() != u.Href() || s.began {
		return nil, hostfuncs.Violation("not-the-callers-url", "a call navigates once, to the caller's URL")
	}
	if err := s.allow("authorized-origin"); err != nil {
		return nil, err
	}
	s.began = true
	if s.grant.KeepOpen {
		s.run.closeOpenPage(closedForLoad)
	}
	t, err := s.newPage(ctx, &s.grant)
	if err != nil {
		return nil, err
	}
	s.page, t.uploads = t, s.uploads
	status, err := t.load(s.attend(ctx), u)
	if err == nil && s.grant.KeepOpen {
		s.run.open = t
		s.notes.locked(func() { s.notes.hasPage = true })
	}
	return &abi.Result{Status: status, Memory: s.notes.recall()}, err
}

func (s *pageSession) resume(context.Context, abi.Command) (*abi.Result, error) {
	if !s.grant.KeepOpen || s.grant.URL != "" || s.began {
		return nil, hostfuncs.Violation("not-granted", "the caller did not ask to go on with the open page")
	}
	if t := s.run.open; t != nil && t.tab.Gone() {
		s.run.closeOpenPage(closedBroken)
	} else if t != nil && t.vault.Check() != nil {
		s.run.closeOpenPage(closedOverfull)
	}
	t := s.run.open
	if t == nil {
		var why string
		s.notes.locked(func() { why = cmp.Or(s.notes.closed, "this process has opened none") })
		return nil, fault.New(fault.InvalidArgs, "no-open-page", "%s has no open page: %s", s.site.Origin, why).
			Fix("Give url to open one.")
	}
	if err := s.allow("open-page"); err != nil {
		return nil, err
	}
	s.page, s.began, s.vault, s.uploads = t, true, t.vault, t.uploads
	s.run.storedIsCurrent.Store(false)
	s.run.AllowDownloads(s.grant.Files.MaxBytes)
	t.wake(&s.grant)
	return &abi.Result{Memory: s.notes.recall()}, nil
}

func (s *pageSession) remember(_ context.Context, c abi.Command) (*abi.Result, error) {
	if !s.grant.KeepOpen || len(c.Data) > abi.MaxMemoryBytes {
		return nil, hostfuncs.Violation("not-granted",
			"only a call on the open page may keep something, and not so much")
	}
	s.notes.locked(func() { s.notes.memory = bytes.Clone(c.Data) })
	return &abi.Result{}, s.allow("granted")
}

// events waits for the page to do something.
func (s *pageSession) events(ctx context.Context, request abi.EventsRequest) (*abi.Events, error) {
	if !s.allowed {
		if err := s.allow("granted"); err != nil {
			return nil, err
		}
	}
	t, wait := s.page, time.Duration(min(max(request.WaitMs, 0), maxEventWaitMs))*time.Millisecond
	select {
	case <-t.stirred:
		time.Sleep(min(wait, eventBatch))
	case <-time.After(wait):
	case <-ctx.Done():
	}
	s.askAboutWrites(ctx)
	busy, changed, err := t.pulse(ctx)
	events := &abi.Events{Busy: busy, ChangedMs: s.clock.ms(changed), NowMs: s.clock.ms(time.Now())}
	t.locked(func() {
		for _, e := range t.events {
			e.AtMs = s.clock.ms(e.at)
			events.Events = append(events.Events, e.Event)
		}
		t.events = nil
	})
	return events, cmp.Or(context.Cause(ctx), err)
}
