package browser

import (
	"context"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/hostfuncs/browser/internal/credentials"
	"airlock/hostfuncs/browser/internal/mask"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// call is what page sessions and replay sessions have in common: the turn, the grant, the secrets and the log.
type call struct {
	browser *Browser
	// run is nil while the call does not have the turn.
	run     *run
	grant   Grant
	site    abi.Site
	notes   *siteNotes
	vault   *mask.Vault
	uploads *uploads
	// copies holds the uploads that this call has read, by the caller's path.
	copies map[string]upload
	clock  clock
	// action and target say what the running command is logged as; allowed, that it got past the checks.
	action, target string
	allowed        bool
}

func (b *Browser) newCall(ctx context.Context, grant Grant) (*call, error) {
	c := &call{
		browser: b, grant: grant, site: grant.Site.Site, notes: b.notesOf(grant.Site.Origin), vault: &mask.Vault{},
		uploads: &uploads{profile: b.profile}, copies: map[string]upload{},
	}
	err := c.enter(ctx)
	c.clock.began = time.Now()
	for _, origin := range grant.Site.origins() {
		header, _, password := b.logins.Get(origin)
		c.vault.Add(header, password)
	}
	return c, err
}

// enter takes the turn.
func (c *call) enter(ctx context.Context) (err error) {
	c.run, err = c.browser.take(ctx, &c.grant, false)
	if err == nil {
		c.run.Relay.Open(c.run.site, c.grant.Site.Certificates, c.grant.reach(), c.grant.Trail)
	}
	return err
}

// leave gives the turn up. If there is something to do first, that happens in the background.
func (c *call) leave(first func(*run)) {
	r := c.run
	if r == nil {
		return
	}
	c.run = nil
	r.AllowDownloads(0)
	finish := func() {
		r.Relay.Shut()
		r.tidy()
		c.browser.giveBack()
	}
	if first == nil {
		finish()
		return
	}
	go func() {
		defer finish()
		first(r)
	}()
}

func (c *call) begin(action string) { c.action, c.target, c.allowed = action, c.site.Origin, false }

// onSite parses a URL that must be the site's, and makes it the target of the command's line in the log.
func (c *call) onSite(address string) (*weburl.URL, error) {
	u, err := c.grant.onSite(address)
	if u != nil {
		c.target = c.vault.Target(u)
	}
	return u, err
}

func (c *call) allow(reason string) error {
	c.allowed = true
	return c.grant.Trail.Allow(hostfuncs.CDP, c.action, c.target, reason)
}

func (c *call) logFailure(err error) error {
	if c.allowed {
		return c.grant.Trail.Fail(hostfuncs.CDP, c.action, c.target, err)
	}
	return c.grant.Trail.Refuse(hostfuncs.CDP, c.action, c.target, err)
}

// ask puts writes to the user, and keeps the wait off the guest's clock.
func (c *call) ask(ctx context.Context, writes []Write) error {
	if c.grant.Approve == nil {
		return fault.New(fault.ApprovalRequired, "nobody-to-ask", "nobody can be asked to approve a write")
	}
	defer c.clock.rewind(c.clock.now())
	if c.run != nil {
		defer c.browser.profile.MarkQuestion(ctx)()
	}
	if err := c.grant.Approve(ctx, writes); err != nil {
		return err
	}
	return c.grant.checkAuthorized()
}

// readCookies lists the site's cookies, and has them masked.
func (c *call) readCookies(ctx context.Context) (spots []credentials.Spot, err error) {
	began := time.Now()
	cookies, err := c.run.Cookies(ctx, hostsOf(c.grant.Site.origins()))
	for _, k := range cookies {
		spots = append(spots, credentials.CookieSpots(k.Name, k.Value)...)
	}
	credentials.Hide(c.vault, spots, c.site.Tokens)
	if err == nil {
		c.run.cookies, c.run.cookiesReadAt = spots, began
	}
	return spots, err
}

// newPage opens an empty page, and gives it the browser's requests.
func (c *call) newPage(ctx context.Context, grant *Grant) (*page, error) {
	tab, err := c.newTab(ctx)
	if err != nil {
		return nil, err
	}
	t := newPage(c.run, tab, grant, c.vault)
	c.run.watch(t.watch)
	return t, nil
}

// newTab opens an empty tab that has the site's sessionStorage.
func (c *call) newTab(ctx context.Context) (*chrome.Tab, error) {
	tab, err := c.run.NewTab(ctx)
	if err != nil {
		return nil, err
	}
	if items := c.notes.sessionItems(); len(items) > 0 {
		blank := chrome.NewBlank(tab)
		c.run.watch(func(p *chrome.Paused) {
			if !blank.Take(p) {
				p.Fail()
			}
		})
		if err := blank.Open(ctx, c.site.Origin, items); err != nil {
			return nil, err
		}
	}
	return tab, nil
}

// clock is the time since the call began, less any wait for the user.
type clock struct {
	began  time.Time
	paused time.Duration
}

func (c *clock) now() time.Duration { return time.Since(c.began) - c.paused }

func (c *clock) rewind(to time.Duration) { c.paused += c.now() - to }

func (c *clock) ms(at time.Time) int {
	return int(max(0, min(at.Sub(c.began)-c.paused, c.now())).Milliseconds())
}
