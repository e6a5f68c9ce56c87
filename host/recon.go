package host

import (
	"cmp"
	"context"
	"time"

	"airlock/host/internal/store"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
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
	AllowWrite bool
}

// browserLimit bounds the wait for the browser, and a call that makes many requests in it.
func (h *Host) browserLimit() time.Duration {
	return max(longCallFactor*milliseconds(h.settings.TimeoutMs), minBrowserLimit)
}

// browserGrant opens a site to the browser, and allows nothing in it yet.
func (c *call) browserGrant(site *store.Site) browser.Grant {
	return browser.Grant{
		Site:  browser.Site{Site: site.Record(), Private: site.Private, Certificates: site.Certificates},
		Rules: c.rules(false), Trail: c.trail,
		Check: func() error {
			current, err := c.store.Site(site.Origin)
			if err == nil && !current.Active() {
				return browser.Revoked(site.Origin)
			}
			return err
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
		Text: "A browser window is open on " + site.Origin +
			". The user signs in there and then closes it; recon and replay wait for that.",
		Structured: map[string]any{"site": site.Origin, "opened": true}, Closed: closed,
	}, nil
}

func (c *call) closeBrowser(context.Context) (*Result, error) {
	if err := c.browser.Close(); err != nil {
		return nil, err
	}
	return &Result{
		Text: "The browser is shut down, and its sign-ins are kept.", Structured: map[string]any{"closed": true},
	}, nil
}

func (c *call) recon(ctx context.Context, arguments browseArguments) (*Result, error) {
	return c.visit(ctx, arguments, "interact", false)
}

func (c *call) page(ctx context.Context, arguments browseArguments) (*Result, error) {
	if arguments.URL+arguments.Site == "" {
		return nil, fault.New(fault.InvalidArgs, "bad-arguments", "url or site is needed").
			Fix("Give url to open a page, or site to go on with its open page.")
	}
	return c.visit(ctx, arguments, "steps", true)
}

// visit grants the caller's URL, or the site's open page, and the caller's steps.
func (c *call) visit(
	ctx context.Context, arguments browseArguments, stepsArgument string, keepOpen bool,
) (*Result, error) {
	steps, err := c.parseSteps(stepsArgument)
	if err != nil {
		return nil, err
	}
	u, site, err := c.activeSite(cmp.Or(arguments.URL, arguments.Site))
	if err != nil {
		return nil, err
	}
	grant := c.browserGrant(site)
	grant.Steps, grant.KeepOpen, grant.AllowWrite, grant.Files = steps, keepOpen, arguments.AllowWrite,
		c.pageFiles(steps)
	if arguments.URL != "" {
		grant.URL = u.Href()
	}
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
		grant.Replays, grant.AllowWrite, grant.Files = budget, arguments.AllowWrite, c.replayFiles()
		if budget <= abi.MaxReplayRequests && !grant.Files.SaveAnswer && len(grant.Files.Uploads) == 0 {
			limit = milliseconds(c.settings.TimeoutMs)
		}
		return c.browse(ctx, u, grant, limit)
	}
}

// browse runs the tool's export with the CDP socket, and stores what it learned, even if it then failed.
func (c *call) browse(ctx context.Context, u *weburl.URL, grant browser.Grant, limit time.Duration) (*Result, error) {
	socket := &socket{call: c, grant: grant}
	defer socket.close()
	if err := socket.queue(ctx); err != nil {
		return nil, err
	}
	playbook, err := c.store.Playbook(u)
	if err != nil {
		return nil, err
	}
	input := c.siteInput(grant.Site.Site, playbook)
	earlier := socket.takeUnreported()
	input.MaxResultBytes -= len(earlier)
	out, err := c.runGuest(ctx, c.tool.export, input, hostfuncs.Grant{Browser: socket}, limit)
	if earlier != "" && err != nil {
		c.unreported.Store(grant.Site.Origin, earlier)
	}
	out.Text = earlier + out.Text
	return c.keep(ctx, u, playbook, out, cmp.Or(socket.explain(ctx, err), socket.saveLearned()))
}
