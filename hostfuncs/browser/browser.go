// Package browser runs the guest's commands in a dedicated Chrome. [Browser.Open] gives one call a [Session] on one
// site, under a [Grant]. Start at session.go: it has the table of commands, and the one exit at which all that the
// guest gets is masked. Calls take turns at the browser (call.go), and a site's pages may outlive a call (run.go).
//
// A page session (pagesession.go) works a running app, and look.go, capture.go and picture.go read it. A click's write
// passes through these files:
//
//   - steps.go takes the caller's step, and original.go keeps the record as it was before
//   - page.go gets the request, which Chrome has paused, and puts it to the write gate with the evidence of cause.go
//   - question.go decodes the request and asks the user, if the gate says so
//   - rebase.go reads the record again after a yes, to keep what someone else has changed
//   - page.go sends the request with the gate's permit, or holds it: it is dropped, and is not sent later
//
// A replay session (replaysession.go) sends the guest's requests from an empty page on the site. approval.go checks
// each and asks the user about the writes, tokens.go finds the tokens' values, and answer.go reads the answer. An edit
// is first drafted (draft.go) from the record as the host reads it, and drafted again after a yes. jsonrecord.go does
// that for JSON. A form is sent by its own page instead:
//
//   - forms.go loads the form's page, and checks the guest's changes
//   - formpage.go runs that page, fills the form in, presses its button and keeps the request paused
//   - formdraft.go compares that request with the form as it was, for the question
//
// browse.go lets a replay session read a running page. login.go is the sign-in window, render.go runs a public page for
// a fetch, and files.go has uploads and downloads.
//
// The packages under internal/ import one way:
//
//   - gate: the write gate, one pure function that decides every request and makes its permit
//   - mask, credentials: keeping secrets from the guest; locating and filling tokens
//   - merge: laying changes over a JSON record
//   - chrome: the process and its pages, on cdp (the pipe) and relay (the loopback proxy)
package browser

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
)

const (
	idlePoll = 100 * time.Millisecond
	// idleLimit is how long an unused browser or open page keeps its memory.
	idleLimit = 10 * time.Minute
	// Of the calls that want the browser, maxAdmitted may have a guest running. The rest cost nearly nothing.
	maxAdmitted = 4
	maxQueued   = 256
	// maxSites is how many may be open at once.
	maxSites = 5
)

// Config describes the dedicated browser.
type Config struct {
	// Profile is the browser's own folder. ChromePath is as for [Find].
	Profile, ChromePath string
	Network             *egress.Network
	// ExtraRoots holds PEM certificates to trust beside the browser's own.
	ExtraRoots []byte
	// MaxResponseBytes is where a replay's answer is cut.
	MaxResponseBytes int
}

// Browser owns the profile and the process on it. It is safe for concurrent use: calls take turns.
// Close it when done.
type Browser struct {
	config  Config
	profile *chrome.Profile
	logins  chrome.Logins
	// notes maps a site's origin to its *siteNotes.
	notes sync.Map
	// turn is full while a call, or a sign-in window, has the browser.
	turn, admitted chan struct{}
	queued         atomic.Int32
	// documents counts those that guests have been shown, so that no two share a number.
	documents atomic.Int64
	// renderer is the throw-away browser. It has none itself.
	renderer *Browser

	// runs maps the origin of each site that is open to its *run.
	runs sync.Map

	mu       sync.Mutex
	chrome   *chrome.Chrome
	lastUsed time.Time
}

// New returns a Browser, and starts nothing.
func New(config Config) *Browser {
	b := newBrowser(config)
	config.Profile = filepath.Join(filepath.Dir(config.Profile), chrome.ThrowAwayPrefix+rand.Text()[:10])
	b.renderer = newBrowser(config)
	return b
}

func newBrowser(config Config) *Browser {
	return &Browser{config: config, profile: chrome.NewProfile(config.Profile), turn: make(chan struct{}, 1),
		admitted: make(chan struct{}, maxAdmitted)}
}

// Close ends the browser at once, under any call or sign-in window, and keeps the sign-ins.
// The next call starts it again.
func (b *Browser) Close() error {
	b.renderer.stop(closedOnRequest, nil)
	b.stop(closedOnRequest, nil)
	return nil
}

// Admit waits until few enough calls are using the browser or waiting for it. Call it before a guest is
// made, since that is what takes memory.
func (b *Browser) Admit(ctx context.Context) (leave func(), err error) {
	defer b.queued.Add(-1)
	if b.queued.Add(1) > maxQueued {
		return nil, fault.New(fault.ConcurrencyLimit, "browser-queue",
			"%d calls are waiting for the browser, which is the limit", maxQueued).
			Fix("Call again when some have ended. One web_flow can make many requests.")
	}
	select {
	case b.admitted <- struct{}{}:
		return func() { <-b.admitted }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// take waits for the turn and returns a browser that is on the grant's site. Follow it with giveBack.
func (b *Browser) take(ctx context.Context, grant *Grant, visible bool) (*run, error) {
	for wait := time.Millisecond; ; wait = idlePoll {
		select {
		case b.turn <- struct{}{}:
			r, err := b.ready(ctx, grant, visible)
			if err != nil {
				<-b.turn
			}
			return r, explain(err)
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		egress.Doing(ctx, "waiting for the browser, which another call is using")
		if err := b.profile.CheckFree(); err != nil {
			return nil, err
		}
	}
}

func (b *Browser) giveBack() {
	b.mu.Lock()
	b.lastUsed = time.Now()
	b.mu.Unlock()
	<-b.turn
}

// ready turns the browser to the grant's site. The pages of other sites stay frozen, and their requests their own.
func (b *Browser) ready(ctx context.Context, grant *Grant, visible bool) (*run, error) {
	site := grant.Site
	c, err := b.running(ctx, site.Origin, visible)
	if err != nil {
		return nil, err
	}
	terms := fmt.Sprint(site.origins(), site.SignInOrigins, site.Private, site.Certificates)
	runs := b.allRuns()
	switch at := slices.IndexFunc(runs, func(r *run) bool { return r.site == site.Origin }); {
	case at >= 0 && runs[at].terms == terms:
		return runs[at], nil
	case at >= 0:
		b.end(runs[at], closedForNewTerms)
	case len(runs) >= maxSites:
		b.end(slices.MinFunc(runs, func(x, y *run) int { return x.pageUsed().Compare(y.pageUsed()) }), closedForRoom)
	}
	r := &run{
		Chrome: c, site: site.Origin, terms: terms, notes: b.notesOf(site.Origin), known: map[credentials.Key]string{},
	}
	r.record, err = gate.OpenRecord(b.profile.File(heldFile, site.Origin))
	if err == nil {
		b.runs.Store(r.site, r)
	}
	return r, err
}

// running returns a browser that has entered site, and starts one if need be.
func (b *Browser) running(ctx context.Context, site string, visible bool) (*chrome.Chrome, error) {
	b.mu.Lock()
	c, why := b.chrome, closedBroken
	b.mu.Unlock()
	switch {
	case visible:
		why = closedForSignIn
	case b.profile.Wanted():
		why = closedForProcess
	case c != nil && c.Answers(ctx) && c.Enter(site):
		return c, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	b.stop(why, nil)
	path, err := Find(b.config.ChromePath)
	if err != nil {
		return nil, err
	}
	if err := b.profile.Acquire(ctx); err != nil {
		return nil, err
	}
	egress.Doing(ctx, "starting the browser")
	b.runs.Clear() // of any that was added while the last browser was being closed
	c, err = chrome.Launch(ctx, chrome.Options{
		Path: path, Profile: b.profile, Network: b.config.Network, ExtraRoots: b.config.ExtraRoots,
		Site: site, Logins: &b.logins, Visible: visible, Watch: b.dispatch,
	})
	if err != nil {
		b.release()
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.chrome, b.lastUsed = c, time.Now()
	go b.stopWhenIdle(c)
	return c, nil
}

// dispatch gives a request to its own site, whichever has the turn.
func (b *Browser) dispatch(p *chrome.Paused) {
	if r, isOpen := b.runs.Load(p.Site); isOpen {
		r.(*run).dispatch(p)
	} else {
		p.Fail()
	}
}

func (b *Browser) allRuns() (runs []*run) {
	for _, r := range b.runs.Range {
		runs = append(runs, r.(*run))
	}
	return runs
}

// end closes all the pages and connections of one site.
func (b *Browser) end(r *run, why string) {
	r.blank.Store(nil)
	r.closeOpenPage(why)
	r.tidy()
	r.Relay.CutSite(r.site)
	b.runs.Delete(r.site)
}

// stop ends the browser. If one was running, then runs before any other process can have the profile.
func (b *Browser) stop(why string, then func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.chrome == nil {
		return
	}
	b.chrome.Stop()
	for _, r := range b.allRuns() {
		r.notes.pageClosed(why)
	}
	b.runs.Clear()
	b.chrome = nil
	if then != nil {
		then()
	}
	b.release()
}

func (b *Browser) release() {
	b.profile.Release()
	if b.renderer == nil {
		_ = os.RemoveAll(b.profile.Dir) // it holds nothing of any page
	}
}

// stopWhenIdle gives the profile up between calls if another process wants it, or if c is dead or long unused.
func (b *Browser) stopWhenIdle(c *chrome.Chrome) {
	for current := true; current; {
		time.Sleep(idlePoll)
		select {
		case b.turn <- struct{}{}:
		default:
			continue
		}
		b.mu.Lock()
		unused := time.Since(b.lastUsed)
		current = b.chrome == c
		b.mu.Unlock()
		switch {
		case !current:
		case c.Gone():
			b.stop(closedBroken, nil)
		case b.profile.Wanted():
			b.stop(closedForProcess, nil)
		case unused > idleLimit || b.renderer == nil && unused > rendererIdleLimit:
			b.stop(closedIdle, nil)
		}
		for _, r := range b.allRuns() {
			if time.Since(r.pageUsed()) > idleLimit {
				r.closeOpenPage(closedIdle)
			}
		}
		<-b.turn
	}
}

// explain gives a failure of the browser itself a code and a hint.
func explain(err error) error {
	_, known := errors.AsType[*fault.Error](err)
	if known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.New(fault.ProviderError, "browser-failed", "the browser failed: %v", err).
		Fix("Try again: the next call starts it afresh. If this was a write, first check whether it arrived.")
}
