package host

import (
	"cmp"
	"context"
	"time"

	"airlock/host/settings"
	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// allowRender gets the user's yes to running a host's scripts. It lasts while the process runs.
func (c *call) allowRender(ctx context.Context, rules *egress.Rules, url string) error {
	const action = "render"
	target, err := rules.Policy.CheckURL(url)
	if err != nil {
		return err
	}
	if c.settings.Render == settings.RenderDeny {
		return c.trail.Refuse("approval", action, audit.Target(target),
			fault.New(fault.ApprovalDenied, "setting-denies", "the render setting refuses to run a page's scripts").
				Fix("Fetch it without render, or the user can set render: ask."))
	}
	if _, err := browser.Find(c.settings.ChromePath); err != nil {
		return err
	}
	if c.settings.Render == settings.RenderAllow {
		return c.trail.Allow("approval", action, audit.Target(target), "setting-allows")
	}
	if _, agreed := c.rendered.Load(target.Name()); agreed {
		return c.trail.Allow("approval", action, audit.Target(target), "approved-earlier")
	}
	err = c.approve(ctx, question{
		action: action, target: audit.Target(target), what: "running the scripts of " + target.Name(),
		text: "Run the scripts of " + escape(target.Href()) + ", and of the sites that it loads or goes on to?\n" +
			"They run in a throw-away browser that has none of your sign-ins. A yes covers " + target.Name() +
			" until Airlock stops.",
		otherwise: "The user can set render: allow, or run `airlock fetch --render`.",
	})
	if err == nil {
		c.rendered.Store(target.Name(), true)
	}
	return err
}

// render loads a page in the throw-away browser under the fetch's rules, and puts what its scripts leave into the
// grant.
func (c *call) render(ctx context.Context, grant *hostfuncs.Grant, url string, limit time.Duration) (*abi.Held, error) {
	ctx, clock := withDeadline(ctx, limit)
	defer clock.release()
	target, err := weburl.Parse(url)
	if err != nil {
		return nil, err
	}
	path, err := c.network.Find(ctx, &grant.Rules, target)
	if err != nil {
		return nil, c.trail.Refuse("browser", "render", audit.Target(target), cmp.Or(context.Cause(ctx), err))
	}
	c.progress("running the page's scripts")
	page, err := c.browser.Render(ctx, target, grant.Rules, c.trail, grant.Bytes)
	if err != nil {
		return nil, err
	}
	last, err := weburl.Parse(page.URL)
	if err != nil {
		return nil, err
	}
	const onlyHandle = 1
	download := &hostfuncs.Download{Target: audit.Target(last), Data: []byte(page.HTML), End: abi.EndComplete,
		Response: abi.Response{
			Status: page.Status, ContentType: "text/html; charset=utf-8", Length: -1, Body: onlyHandle,
		}}
	if page.Cut {
		download.End = abi.EndLimit
	}
	grant.Reading.Download, grant.Reading.Requested = download, []*weburl.URL{target, last}
	return &abi.Held{
		URL: last.Href(), Redirects: page.Redirects, Proxied: path.Proxied(), Guarantee: path.Guarantee(),
		Response: download.Response, Rendered: true, Notes: page.Notes,
	}, nil
}
