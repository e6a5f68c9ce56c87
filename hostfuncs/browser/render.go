package browser

import (
	"context"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/writes"
	"airlock/hostfuncs/egress"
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
}

// Render loads u in a second browser that has never been signed in, and that keeps nothing from one page
// to the next. It connects only as rules allow. The page may POST as any load may, unless rules open a
// private address, and sends no other write.
func (b *Browser) Render(ctx context.Context, u *weburl.URL, rules egress.Rules, trail audit.Trail, maxBytes int) (page Rendered, err error) {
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
	r.Relay.Open(rules, trail)
	defer r.Relay.Shut()
	r.record = &writes.Record{}
	tab, dispose, err := r.NewPrivateTab(ctx)
	defer dispose()
	if err != nil {
		return page, explain(err)
	}
	t := newPage(r, tab, grant, &credentials.Vault{})
	if t.roams = true; len(rules.Policy.Private) > 0 {
		t.moment = writes.Acting
	}
	r.watch(t.watch)
	defer t.close()

	ctx = new(Session).attend(ctx, t)
	if page.Status, err = t.load(ctx, u); err == nil {
		err = t.awaitQuiet(ctx, renderQuiet, renderLimit)
	}
	if err == nil {
		err = tab.InPage(ctx, func(w chrome.World) error { return w.Run(ctx, "source", &page, maxBytes) })
	}
	if _, notWeb := weburl.Parse(page.URL); err == nil && notWeb != nil { // Chrome's own error page
		page = Rendered{URL: u.String(), Status: page.Status}
	}
	if len(page.HTML) > maxBytes {
		page.HTML, page.Cut = page.HTML[:maxBytes], true
	}
	return page, explain(err)
}
