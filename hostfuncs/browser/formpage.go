package browser

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	// formTimers is how long a form's page is given for its timers, and formLimit for its requests.
	formTimers = 1100 * time.Millisecond
	formLimit  = 15 * time.Second
	// pressLimit is how long after its button is pressed a form may be sent.
	pressLimit = 6 * time.Second
	formPoll   = 10 * time.Millisecond
)

// formPage is one load of a page whose forms the host reads and fills in. Nobody is asked about what it sends, so the
// gate holds its writes, except a session's renewal and what mayRepeatLoad allows. The request that a pressed button
// causes is caught, and stays paused until [replaySession.send] has a permit for it.
type formPage struct {
	*page
	world  chrome.World
	seen   survey
	served content
	origin string
	// requestedAt is its URL before any redirect.
	requestedAt *weburl.URL
	// beside is the page that a web_page call is working in meanwhile.
	beside *page
	caught chan *chrome.Paused
	// paused is the request that was caught, until it is sent.
	paused *chrome.Paused

	// The page's lock covers the rest. action is set once a button has been pressed.
	isServed, isFilled bool
	action             string
}

// runForms runs a page that the host has fetched, until its scripts have done their work.
func (s *replaySession) runForms(ctx context.Context, c *transfer, served content) (*formPage, error) {
	tab, err := s.formTab(ctx)
	if err != nil {
		return nil, err
	}
	f := &formPage{
		page: newPage(s.run, tab, &s.grant, s.vault), served: served, beside: s.beside,
		origin: c.out.URL.Origin(), caught: make(chan *chrome.Paused, 1),
	}
	f.moment, f.answer, f.mayRepeatLoad = gate.Booting, gate.Unanswered, s.grant.AllowWrite
	s.formPage, ctx = f, f.attend(ctx, nil)
	s.run.watch(f.watch)
	s.run.storedIsCurrent.Store(false)
	if _, err := f.load(ctx, c.out.URL); err != nil {
		return nil, err
	}
	if err := f.settle(ctx); err != nil {
		return nil, err
	}
	var spots []credentials.Spot
	err = cmp.Or(f.world.Run(ctx, "form", &f.seen, map[string]any{"whole": true}),
		f.world.Run(ctx, "spots", &spots, map[string]any{}))
	credentials.Hide(s.vault, spots, s.site.Tokens)
	for _, form := range f.seen.Forms {
		s.markTokens(form)
	}
	f.locked(func() { s.posted = append(s.posted, f.posted...) })
	_, cookiesErr := s.readCookies(ctx)
	return f, cmp.Or(err, cookiesErr, f.checkOnSite())
}

// formTab keeps one tab for all of a call's forms, since a new one is slow to open.
func (s *replaySession) formTab(ctx context.Context) (*chrome.Tab, error) {
	last := s.formPage
	if last == nil || last.tab.Gone() {
		tab, err := s.newTab(ctx) // no page yet, whose load the requests of the one beside it could pass for
		if err != nil {
			return nil, err
		}
		tab.WatchTimers()
		return tab, nil
	}
	if last.paused != nil {
		last.paused.Fail()
	}
	last.locked(func() { last.closing, last.isServed, last.served = true, !last.isFilled, content{} })
	if !last.isFilled {
		return last.tab, nil
	}
	// What a filled page saves as it goes must not pass for the next one's load, so an empty page comes between. On
	// the same origin it needs no new process.
	ctx = last.attend(ctx, nil)
	if _, err := last.tab.Navigate(ctx, last.origin+"/"); err != nil {
		return nil, err
	}
	// Chrome holds this call until the empty page has taken over. A navigation that began sooner would wait for ever
	// for the old page's beforeunload handler.
	return last.tab, last.tab.InPage(ctx, func(chrome.World) error { return nil })
}

// stillPaused is the form's request that can be sent with no new load, if there is one.
func (s *replaySession) stillPaused() *chrome.Paused {
	if s.formPage == nil || s.formPage.tab.Gone() {
		return nil
	}
	return s.formPage.paused
}

func (f *formPage) watch(p *chrome.Paused) {
	if f.beside != nil && (p.Frame == f.beside.tab.ID || p.Method == effect.MethodSocket) {
		f.beside.watch(p)
		return
	}
	f.locked(func() {
		switch {
		case !f.isServed && p.Kind == "Document" && p.Frame == f.tab.ID && p.URL.Origin() == f.origin:
			f.isServed = true
			p.Fulfil(http.StatusOK, cmp.Or(string(f.served.raw), "<!doctype html>"), f.served.headers()...)
		case slices.Contains([]string{"Image", "Font", "Media"}, p.Kind):
			p.Fail()
		case f.action != "" && !f.closing && f.isSubmission(p):
			f.closing = true
			f.vault.AddHeaders(p.Headers)
			f.caught <- p
		default:
			p.SkipCache = !isAsset(p.Kind) && p.URL.Origin() == f.grant.Site.Origin
			f.requested(p)
		}
	})
}

// headers are those of the fetched page that still apply to it, such as its content security policy.
func (c content) headers() []string {
	list := []string{"content-type", "text/html; charset=" + cmp.Or(c.charset, "utf-8")}
	for name, value := range c.head {
		if !slices.Contains([]string{"set-cookie", "transfer-encoding"}, name) &&
			(!strings.HasPrefix(name, "content-") || strings.Contains(name, "security")) {
			for line := range strings.SplitSeq(value, "\n") {
				list = append(list, name, line)
			}
		}
	}
	return list
}

func (f *formPage) isSubmission(p *chrome.Paused) bool {
	if slices.Contains([]string{"GET", "HEAD", "OPTIONS", effect.MethodSocket}, p.Method) {
		return false
	}
	return p.Kind == "Document" || p.URL.String() == f.action ||
		p.Kind != "Ping" && f.grant.Site.has(p.URL) && !p.IsBackground() &&
			!f.rules.Classify(p.Request.Request).IsRead()
}

// settle returns once the page has loaded, its short timers have run, and it waits for no answer.
func (f *formPage) settle(ctx context.Context) error {
	for began, quietAt := time.Now(), -1; ; {
		var isReady, awaits bool
		err := f.tab.InPage(ctx, func(w chrome.World) error {
			f.world = w
			return w.Run(ctx, "fill", &isReady, "ready", time.Since(began) < formTimers)
		})
		var routes int
		f.locked(func() {
			routes, awaits = len(f.routes), f.sampling > 0
			for x := range f.inFlight {
				awaits = awaits || slices.Contains([]string{"Script", "XHR", "Fetch"}, x.Kind) && !x.IsBackground() &&
					f.grant.Site.has(x.URL)
			}
		})
		switch {
		case err != nil || isReady && !awaits && routes == quietAt:
			return err
		case time.Since(began) > formLimit:
			return fault.New(fault.Timeout, "form-page-busy",
				"the form's page was still loading after %v, so nothing was sent", formLimit).Fix(useThePage)
		case isReady && !awaits:
			quietAt = routes
		default:
			quietAt = -1
		}
		if err := chrome.Sleep(ctx, formPoll); err != nil {
			return err
		}
	}
}

const useThePage = "Make the change with web_page."

// checkFed fails if the gate held a POST by which the page may have been loading its form's values.
func (f *formPage) checkFed() (err error) {
	f.locked(func() {
		for _, x := range f.exchanges {
			if x.outcome == abi.OutcomeHeld && x.effect == effect.UnsafeMethod && x.Method == http.MethodPost &&
				x.Kind != "Ping" && f.grant.Site.has(x.URL) && !x.IsBackground() {
				err = fault.New(fault.ProviderError, "form-page-held",
					"the form's page needs POST %s to load, which was held, so nothing was sent",
					f.vault.Target(x.URL)).
					Fix("Open that page once with web_page, and call again.")
			}
		}
	})
	return err
}

// fill sets the fields as a person would, and returns the form's entries as they were before.
func (f *formPage) fill(ctx context.Context, index int, changes []abi.Change, files []upload) ([]Field, error) {
	f.locked(func() { f.isFilled, f.mayRepeatLoad = true, false })
	controls := f.seen.Forms[index].Controls
	var got struct {
		Before []Field
		Unfit  int
	}
	if err := f.world.Run(ctx, "fill", &got, "fill", index, changes); err != nil {
		return nil, err
	}
	if got.Unfit > 0 {
		c := controls[got.Unfit-1]
		return nil, fault.New(fault.InvalidArgs, "bad-value",
			"the %s field %s does not take that value, so nothing was sent", c.Type, quote(c.Name)).
			Fix("Give a date as 2030-12-31, a number as 1234.5, and no line break except in a text area.")
	}
	for _, file := range files {
		var input chrome.Element
		at := slices.IndexFunc(controls, func(c abi.Control) bool { return c.Name == file.Field && c.Type == "file" })
		if err := f.world.Run(ctx, "fill", &input, "control", index, at+1); err != nil {
			return nil, err
		}
		if err := f.world.Attach(ctx, input, file.copyPath); err != nil {
			return nil, err
		}
	}
	return got.Before, f.settle(ctx)
}

// press submits the form by one of its buttons, or by none, and returns the request that the page then makes.
func (f *formPage) press(ctx context.Context, index, button int) (*chrome.Paused, error) {
	f.locked(func() { f.action = f.seen.Forms[index].Action })
	var objection string
	if err := f.world.Run(ctx, "fill", &objection, "press", index, button); err != nil {
		return nil, err
	}
	if objection != "" {
		return nil, fault.New(fault.InvalidArgs, "bad-value",
			"the browser does not send the form as it is: %s", quote(objection)).Fix("Give that field a value in body.")
	}
	select {
	case f.paused = <-f.caught:
		return f.paused, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-time.After(pressLimit):
		return nil, fault.New(fault.ProviderError, "form-not-sent",
			"the page sent nothing when the form's button was pressed. Its boxes said %q", f.tab.TakeNews().Dialogs).
			Fix("Its script may object to a value, or ask for more. " + useThePage)
	}
}
