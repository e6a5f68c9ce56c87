package host

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"airlock/host/internal/store"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

const (
	// longCallFactor multiplies timeoutMs for a call that makes many requests.
	longCallFactor = 4
	// minBrowserLimit outlasts a flow's own limit, so that the guest can say which writes were sent.
	minBrowserLimit = 2 * time.Minute
)

type browseArguments struct {
	URL        string
	Site       string
	Interact   json.RawMessage
	AllowWrite bool
}

// browserLimit bounds the wait for the browser, and a call that makes many requests in it.
func (h *Host) browserLimit() time.Duration {
	return max(longCallFactor*milliseconds(h.settings.TimeoutMs), minBrowserLimit)
}

// browserGrant opens a site to the browser, and allows nothing in it yet.
func (c *call) browserGrant(site *store.Site) browser.Grant {
	return browser.Grant{
		Site: browser.Site{Site: site.Record(), Private: site.Private}, Rules: c.rules(false), Trail: c.trail,
		Authorized: func() bool {
			current, err := c.store.Site(site.Origin)
			return err == nil && current.Active()
		},
		Approve: func(ctx context.Context, writes []browser.Write) error {
			return c.approve(ctx, writesQuestion(site.Origin, site.Private, writes))
		},
	}
}

func (c *call) login(ctx context.Context, arguments browseArguments) (*Result, error) {
	u, site, err := c.activeSite(arguments.URL)
	if err != nil {
		return nil, err
	}
	grant := c.browserGrant(site)
	grant.URL = u.Href()
	ctx, clock := withDeadline(ctx, c.browserLimit())
	defer clock.release()
	egress.Doing(ctx, "opening the browser")
	closed, err := c.browser.Login(ctx, grant)
	if err != nil {
		return nil, err
	}
	return &Result{
		Text:       "A browser window is open on " + site.Origin + ". The user signs in there and then closes it; recon and replay wait for that.",
		Structured: map[string]any{"site": site.Origin, "opened": true}, Closed: closed,
	}, nil
}

func (c *call) closeBrowser(context.Context) (*Result, error) {
	if err := c.browser.Close(); err != nil {
		return nil, err
	}
	return &Result{Text: "The browser is shut down, and its sign-ins are kept.", Structured: map[string]any{"closed": true}}, nil
}

func (c *call) recon(ctx context.Context, arguments browseArguments) (*Result, error) {
	steps, err := parseSteps(arguments.Interact)
	if err != nil {
		return nil, err
	}
	u, site, err := c.activeSite(arguments.URL)
	if err != nil {
		return nil, err
	}
	grant := c.browserGrant(site)
	grant.URL, grant.Steps, grant.AllowWrite = u.Href(), steps, arguments.AllowWrite
	return c.browse(ctx, u, grant, c.browserLimit())
}

// replaying returns a tool that may replay so many requests.
func replaying(budget int) func(*call, context.Context, browseArguments) (*Result, error) {
	return func(c *call, ctx context.Context, arguments browseArguments) (*Result, error) {
		u, site, err := c.activeSite(arguments.Site)
		if err != nil {
			return nil, err
		}
		grant, limit := c.browserGrant(site), c.browserLimit()
		grant.Replays, grant.AllowWrite = budget, arguments.AllowWrite
		if budget <= abi.MaxReplayRequests {
			limit = milliseconds(c.settings.TimeoutMs)
		}
		return c.browse(ctx, u, grant, limit)
	}
}

// browse runs the tool's export with the CDP socket, and stores what it learned, even if it then failed.
func (c *call) browse(ctx context.Context, u *weburl.URL, grant browser.Grant, limit time.Duration) (*Result, error) {
	playbook, err := c.store.Playbook(u)
	if err != nil {
		return nil, err
	}
	socket := &socket{call: c, grant: grant}
	defer socket.close()
	out, err := c.runGuest(ctx, c.tool.export, c.siteInput(grant.Site.Site, playbook), hostfuncs.Grant{Browser: socket}, limit)
	return c.keep(ctx, u, playbook, out, cmp.Or(socket.explain(err), socket.saveLearned()))
}
