package browser

import (
	"cmp"
	"context"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// busyAfter is how long a page that is not busy takes to answer.
	busyAfter = 100 * time.Millisecond
	// A script is stopped when it has kept a command waiting for spinLimit; for loadSpinLimit while the app
	// starts, which a slow machine makes long; or for syncLimit if it may be waiting for a synchronous request.
	spinLimit     = 6 * time.Second
	loadSpinLimit = 15 * time.Second
	syncLimit     = 25 * time.Second
)

// load navigates, and returns once the page has begun to arrive.
func (t *page) load(ctx context.Context, u *weburl.URL) (status int, err error) {
	egress.Doing(ctx, "loading "+u.Origin()+" in the browser")
	t.url = u.Href()
	failure, err := t.tab.Navigate(ctx, t.url)
	err = cmp.Or(err, t.checkOnSite())
	if err != nil {
		return 0, err
	}
	status = 200 // where the cache answered
	var held *exchange
	t.locked(func() {
		held = t.heldPage
		if t.document.Paused != nil {
			status, u = t.document.Status, t.document.URL
		}
	})
	if held != nil && failure != "" {
		return 0, heldWrite(held.Method+" "+t.vault.Target(held.URL), held.effect, held.reason)
	}
	if status >= 400 || status != 0 && failure == "" {
		return status, nil
	}
	return 0, cmp.Or(t.run.Relay.Failures()[u.Origin()], loadFailure(u, failure))
}

// loadFailure words Chrome's name for why a request got no answer.
func loadFailure(u *weburl.URL, failure string) error {
	switch {
	case strings.Contains(failure, "ERR_CERT"):
		return fault.New(fault.TLSFailed, "certificate",
			"the browser refused the certificate of %s: %s", u.Origin(), failure).
			Fix("%s", certificateAdvice(failure))
	case strings.Contains(failure, "ERR_SSL"):
		return fault.New(fault.TLSFailed, "handshake",
			"the browser's TLS handshake with %s failed: %s", u.Origin(), failure).
			Fix("Check the scheme and the port.")
	case failure == "net::ERR_ABORTED":
		return fault.New(fault.UnsupportedType, "not-a-page", "the URL gave a download or an empty answer, not a page").
			Fix("Give the URL of one of the app's pages. For a file, call web_replay with url and save: true.")
	}
	return fault.New(fault.ProviderError, "page-not-loaded", "the browser could not load %s: %s", u.Origin(), failure).
		Fix("Check the scheme and the port, and that the site is up.")
}

func certificateAdvice(failure string) string {
	advice := "Call web_site_authorize with trustCertificate: true (--trust-certificate), and the user is asked to " +
		"trust that one certificate."
	if strings.Contains(failure, "AUTHORITY_INVALID") {
		advice += " If a company's own authority issued it, for this name, the user can instead give that " +
			"authority in the caFile setting."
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

// attend has the page's scripts stopped if they spin while a call to it waits, and ask called if a write waits.
func (t *page) attend(ctx context.Context, ask func()) context.Context {
	stuck := func(waited time.Duration) (stop, forGood bool) {
		t.locked(func() {
			limit := spinLimit
			if t.moment.IsLoad() {
				limit = loadSpinLimit
			}
			stop = waited > syncLimit || waited > limit && !t.awaits(waited+time.Second, "XHR")
			if stop {
				t.stops++
				t.say("A script of the page kept running, and was stopped. " +
					"Open the page again if it no longer responds.")
			}
		})
		return stop, stop && t.stops > 1
	}
	return chrome.WithAttendant(ctx, chrome.Attendant{Wake: t.asks, Serve: ask, Stuck: stuck})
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

// awaitQuiet returns once the page has made no new kind of request for quiet, or after limit.
func (t *page) awaitQuiet(ctx context.Context, quiet, limit time.Duration) error {
	// A long poll is never answered, and a clock never stops changing the page.
	const answerPatience, changePatience = 2 * time.Second, 2 * time.Second
	for began, active := time.Now(), time.Now(); time.Since(active) < quiet && time.Since(began) < limit; {
		busy, changed, err := t.pulse(ctx)
		err = cmp.Or(err, chrome.Sleep(ctx, eventBatch))
		if err != nil {
			return err
		}
		t.locked(func() {
			isNew := time.Since(t.lastRoute) < answerPatience
			working := t.awaits(limit, "Script", "Document") || isNew && t.awaits(answerPatience, "XHR", "Fetch")
			if busy || working || t.lastRoute.After(active) ||
				changed.After(active) && time.Since(t.lastRoute) < changePatience {
				active = time.Now()
			}
		})
	}
	return nil
}
