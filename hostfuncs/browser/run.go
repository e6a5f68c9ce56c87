package browser

import (
	"sync/atomic"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
)

// Why a site's open page was closed.
const (
	closedIdle        = "it was idle for 10 minutes"
	closedForRoom     = "the browser keeps 5 sites open, and this one was used longest ago"
	closedForNewTerms = "the site's authorisation changed"
	closedForProcess  = "another Airlock process needed the browser"
	closedForSignIn   = "a sign-in window was opened"
	closedForRevoking = "a site was revoked, which stops the browser"
	closedForLoad     = "a later call gave a URL, which did not load"
	closedOnRequest   = "the browser was shut down"
	closedBroken      = "it crashed or closed itself, or the browser stopped answering"
	closedSpinning    = "it was too busy to be frozen within 5 seconds"
	closedOverfull    = "it had more tokens than can be masked"
)

// run is one site's part of a running browser.
type run struct {
	*chrome.Chrome
	// site is its origin, and terms is the authorisation that its pages and connections were made under.
	site, terms string
	record      *gate.Record
	notes       *siteNotes

	// blank takes its own requests, and watcher all others. With neither, they fail.
	blank   atomic.Pointer[chrome.Blank]
	watcher atomic.Pointer[func(*chrome.Paused)]
	// storedIsCurrent says that no page has run since cookies and items were read.
	storedIsCurrent atomic.Bool

	// Only the holder of the turn touches the rest.
	open           *page
	cookies, items []credentials.Spot
	cookiesReadAt  time.Time
	// known holds the tokens that cost a request to find.
	known map[credentials.Key]string
}

func (r *run) dispatch(p *chrome.Paused) {
	if blank := r.blank.Load(); blank != nil && blank.Take(p) {
		return
	}
	if watcher := r.watcher.Load(); watcher != nil {
		(*watcher)(p)
		return
	}
	p.Fail()
}

func (r *run) watch(watcher func(*chrome.Paused)) { r.watcher.Store(&watcher) }

// lasting lists the pages that outlive a call: the blank one and the open one.
func (r *run) lasting() (kept []*chrome.Tab) {
	if blank := r.blank.Load(); blank != nil {
		kept = append(kept, blank.Tab)
	}
	if r.open != nil {
		kept = append(kept, r.open.tab)
	}
	return kept
}

// tidy closes every other page, and leaves the requests to those.
func (r *run) tidy() {
	r.ClosePages(r.site, r.lasting()...)
	if r.open == nil {
		r.watcher.Store(nil)
		return
	}
	r.watch(r.open.watch)
}

// pageUsed is when the open page was last used, or zero if there is none.
func (r *run) pageUsed() time.Time {
	if r.open == nil {
		return time.Time{}
	}
	return r.open.lastUsed
}

// closeOpenPage ends the open page, if there is one.
func (r *run) closeOpenPage(why string) {
	if open := r.open; open != nil {
		r.notes.pageClosed(why)
		r.open = nil
		r.watch(open.watch)
		open.close()
	}
}
