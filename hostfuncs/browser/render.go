package browser

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/gate"
	"airlock/hostfuncs/browser/internal/mask"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

const (
	renderQuiet       = 400 * time.Millisecond
	renderLimit       = 10 * time.Second
	rendererIdleLimit = time.Minute
)

// Rendered is a page after its scripts have run.
type Rendered struct {
	URL    string
	Status int
	HTML   string
	// Cut says that the document was longer than the limit.
	Cut bool
	// Redirects counts the documents before this one. Notes says why it may not be whole.
	Redirects int
	Notes     []string
}

// Render loads u in a second browser that has never been signed in, and that keeps nothing from one page
// to the next. It connects only as rules allow. The page may POST as any load may, unless rules open a
// private address, and sends no other write.
func (b *Browser) Render(
	ctx context.Context, u *weburl.URL, rules egress.Rules, trail audit.Trail, maxBytes int,
) (page Rendered, err error) {
	b = b.renderer
	if err := rules.Policy.Check(u); err != nil {
		return page, trail.Refuse("browser", "render", audit.Target(u), err)
	}
	if err := trail.Allow("browser", "render", audit.Target(u), "throw-away-profile"); err != nil {
		return page, err
	}
	rules.Policy.MaxURLLength = maxBrowserURL
	grant := &Grant{Rules: rules, Trail: trail}
	r, err := b.take(ctx, grant, false)
	if err != nil {
		return page, err
	}
	defer b.giveBack()
	r.Relay.Open(r.site, nil, rules, trail)
	defer r.Relay.Shut()
	r.record = &gate.Record{}
	tab, dispose, err := r.NewPrivateTab(ctx)
	defer dispose()
	if err != nil {
		return page, explain(err)
	}
	t := newPage(r, tab, grant, &mask.Vault{})
	t.roams = true
	if len(rules.Policy.Private) > 0 {
		t.moment = gate.Acting
	}
	r.watch(t.watch)
	defer t.close()

	ctx = t.attend(ctx, nil)
	page.Status, err = t.load(ctx, u)
	if err != nil {
		return page, forRender(err)
	}
	began := time.Now()
	if err := t.awaitQuiet(ctx, renderQuiet, renderLimit); err != nil {
		return page, explain(err)
	}
	isBusy := time.Since(began) >= renderLimit
	if err := tab.InPage(ctx, func(w chrome.World) error { return w.Run(ctx, "source", &page, maxBytes) }); err != nil {
		return page, explain(err)
	}
	if len(page.HTML) > maxBytes {
		page.HTML, page.Cut = page.HTML[:maxBytes], true
	}
	t.locked(func() {
		if t.document.Paused != nil {
			page.Status, u = t.document.Status, t.document.URL
		}
		page.Redirects, page.Notes = max(t.arrivals-1, 0), t.shortfalls(isBusy)
	})
	if _, notWeb := weburl.Parse(page.URL); notWeb != nil { // Chrome's own error page
		page.URL, page.HTML, page.Cut = u.String(), "", false
	}
	if page.Status == 0 { // a script has sent it on, to where no answer came
		return page, forRender(cmp.Or(r.Relay.Failures()[u.Origin()], loadFailure(u, "no answer")))
	}
	return page, nil
}

// shortfalls says why a rendered page may lack something. It needs the page's lock.
func (t *page) shortfalls(isBusy bool) (notes []string) {
	if isBusy {
		notes = append(notes, "The page was still loading after "+renderLimit.String()+", so it may be incomplete.")
	}
	if failed := len(t.run.Relay.Failures()); failed > 0 {
		notes = append(notes,
			fmt.Sprintf("%d of the origins that it uses were refused or did not answer, so it may be incomplete.",
				failed))
	}
	if t.held > 0 {
		notes = append(notes,
			fmt.Sprintf("%d of its requests could have changed something, and were held back.", t.held))
	}
	return append(notes, t.notes...)
}

// forRender replaces the advice that is for an authorised site.
func forRender(err error) error {
	switch failure := fault.From(explain(err)); failure.Reason {
	case "not-a-page":
		return failure.Fix("Fetch it without render.")
	case "certificate":
		return failure.Fix("Fetch it without render, which names the cause.")
	}
	return explain(err)
}
