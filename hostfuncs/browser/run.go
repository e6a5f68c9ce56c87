package browser

import (
	"sync/atomic"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
)

// run is one launch of the browser, on one site.
type run struct {
	*chrome.Chrome
	site    string
	record  *gate.Record
	stopped chan struct{}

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
	r.ClosePages(r.lasting()...)
	if r.open == nil {
		r.watcher.Store(nil)
		return
	}
	r.watch(r.open.watch)
}

// closeOpenPage ends the open page, if there is one.
func (r *run) closeOpenPage() {
	if open := r.open; open != nil {
		r.open = nil
		r.watch(open.watch)
		open.close()
	}
}
