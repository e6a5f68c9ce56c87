package fetching

import (
	"cmp"
	"context"
	"time"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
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
func (f *Fetcher) allowRender(ctx context.Context, c *call.Call, rules *egress.Rules, url string) error {
	const action = approvals.ActionRender
	target, err := rules.Policy.CheckURL(url)
	if err != nil {
		return err
	}
	if f.settings.Render == settings.RenderDeny {
		return c.Trail.Refuse("approval", action, audit.Target(target),
			fault.New(fault.ApprovalDenied, "setting-denies", "the render setting refuses to run a page's scripts").
				Fix("Fetch it without render, or the user can set render: ask."))
	}
	if _, err := browser.Find(f.settings.ChromePath); err != nil {
		return err
	}
	if f.settings.Render == settings.RenderAllow {
		return c.Trail.Allow("approval", action, audit.Target(target), "setting-allows")
	}
	if _, agreed := f.mayRender.Load(target.Name()); agreed {
		return c.Trail.Allow("approval", action, audit.Target(target), "approved-earlier")
	}
	err = approvals.Ask(ctx, c, approvals.Render(target))
	if err == nil {
		f.mayRender.Store(target.Name(), true)
	}
	return err
}

// render loads a page in the throw-away browser, under the fetch's rules, and puts the resulting HTML into the grant.
func (f *Fetcher) render(
	ctx context.Context, c *call.Call, grant *hostfuncs.Grant, url string, limit time.Duration,
) (*abi.Held, error) {
	ctx, cancel := c.WithTimeout(ctx, limit)
	defer cancel()
	target, err := weburl.Parse(url)
	if err != nil {
		return nil, err
	}
	path, err := f.router.Network.Find(ctx, &grant.Rules, target)
	if err != nil {
		return nil, c.Trail.Refuse("browser", "render", audit.Target(target), cmp.Or(context.Cause(ctx), err))
	}
	c.Progress("running the page's scripts")
	page, err := f.browser.Render(ctx, target, grant.Rules, c.Trail, grant.Bytes)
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
