package hostfuncs

import (
	"context"

	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// path returns the way for a GET. The guest's choice of route must be the one that the settings make.
func (u *use) path(ctx context.Context, url *weburl.URL, request abi.GetRequest) (egress.Path, error) {
	rules := &u.grant.Rules
	if rules.Scripted(url) {
		return u.scriptedPath(ctx, url, request)
	}
	answers := u.resolved[request.Lookup]
	delete(u.resolved, request.Lookup)
	if answers.origin != url.Origin() && (request.Lookup != 0 || rules.NeedsLookup(url)) {
		return egress.Path{}, Violation("bad-handle", "it holds no unused lookup of "+url.Origin())
	}
	path, err := rules.Plan(url, answers.lookup)
	if err != nil {
		return egress.Path{}, err
	}
	if request.Proxy != path.ProxyNumber || (u.function.Capability == Proxy) != (path.ProxyNumber != 0) {
		return egress.Path{}, wrongRoute(url)
	}
	return path, nil
}

// scriptedPath leaves the guest no choice: only the host can ask a proxy script.
func (u *use) scriptedPath(ctx context.Context, url *weburl.URL, request abi.GetRequest) (egress.Path, error) {
	if u.function.Capability != Proxy || request.Proxy != abi.ByScript || request.Lookup != 0 {
		return egress.Path{}, wrongRoute(url)
	}
	ctx, done := u.step(ctx)
	defer done()
	path, err := u.grant.Network.Find(ctx, &u.grant.Rules, url)
	if err == nil && path.ProxyNumber == 0 {
		u.function.Capability = Dial // for the audit log
	}
	return path, err
}

func wrongRoute(url *weburl.URL) error {
	return Violation("wrong-route", "the proxy settings choose another route to "+url.Origin())
}
