package browsing

import (
	"context"
	"crypto/x509"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
	"airlock/host/internal/routing"
	"airlock/host/internal/store"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// ActiveSite parses url, and returns the current authorisation of its site. Every use of the browser starts here.
func (d *Driver) ActiveSite(c *call.Call, url string) (*weburl.URL, *store.Site, error) {
	u, err := weburl.Parse(url)
	if err != nil {
		return nil, nil, err
	}
	site, err := d.Store.Site(u.Origin())
	if err == nil && !site.Active() {
		err = c.Trail.Refuse("browser", "open", u.Origin(), NotAuthorized(site))
	}
	return u, site, err
}

// NotAuthorized is the error for a site that is not active.
func NotAuthorized(site *store.Site) error {
	state := "is not authorised"
	if site.RevokedAt != "" {
		state = "was revoked at " + site.RevokedAt
	}
	return fault.New(fault.OriginNotAuthorized, "unauthorised-origin", "%s %s", site.Origin, state).
		Fix("Call web_site_authorize, or the user can run `airlock site authorize %s`.",
			approvals.ShellWord(site.Origin))
}

// Login is the web_browser_login tool.
func (d *Driver) Login(ctx context.Context, c *call.Call, arguments Arguments) (*call.Result, error) {
	u, site, err := d.ActiveSite(c, arguments.URL)
	if err != nil {
		return nil, err
	}
	grant := d.grant(c, site)
	grant.URL = u.Href()
	if err := d.Router.AskIfScriptIsLost(ctx, c, grant.Rules); err != nil {
		return nil, err
	}
	ctx, cancel := c.WithTimeout(ctx, d.longLimit())
	defer cancel()
	egress.Doing(ctx, "opening the browser")
	closed, err := d.Browser.Login(ctx, grant)
	if err != nil {
		return nil, err
	}
	return &call.Result{
		Text: "A browser window is open on " + site.Origin +
			". The user signs in there and then closes it; recon and replay wait for that.",
		Structured: map[string]any{"site": site.Origin, "opened": true}, Closed: closed,
	}, nil
}

// CloseBrowser is the web_browser_close tool.
func (d *Driver) CloseBrowser(context.Context, *call.Call, struct{}) (*call.Result, error) {
	if err := d.Browser.Close(); err != nil {
		return nil, err
	}
	return &call.Result{
		Text: "The browser is shut down, and its sign-ins are kept.", Structured: map[string]any{"closed": true},
	}, nil
}

// ClearSession removes a site's cookies and storage from the browser.
func (d *Driver) ClearSession(ctx context.Context, c *call.Call, site *store.Site) error {
	ctx, cancel := c.WithTimeout(ctx, d.longLimit())
	defer cancel()
	return d.Browser.Forget(ctx, d.grant(c, site))
}

// Certificate returns the one that a site shows now, and its fingerprint. The site need not be authorised yet.
func (d *Driver) Certificate(ctx context.Context, c *call.Call, site *store.Site) (*x509.Certificate, string, error) {
	grant := d.grant(c, site)
	grant.Check = nil
	ctx, cancel := context.WithTimeout(ctx, routing.LookupTimeout)
	defer cancel()
	return d.Browser.Certificate(ctx, grant)
}
