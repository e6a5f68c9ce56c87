package hostfuncs

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"net/http"
	"strings"
	"time"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

const (
	acceptOthers   = "application/json;q=0.9,text/*;q=0.9,application/xml;q=0.8,*/*;q=0.5"
	accept         = "text/html,application/xhtml+xml," + acceptOthers
	acceptMarkdown = "text/markdown,text/html;q=0.95,application/xhtml+xml;q=0.95," + acceptOthers
)

// resolved is what a lookup handle stands for.
type resolved struct {
	origin string
	lookup policy.Lookup
}

// newHandle is random, so that a handle of one call means nothing in another.
func newHandle() uint32 {
	var random [4]byte
	rand.Read(random[:])
	return binary.LittleEndian.Uint32(random[:]) | 1
}

// checkURL applies the rules that need no lookup, and spends one from a budget.
func (u *use) checkURL(raw string, spent *int) (*weburl.URL, error) {
	url, err := u.grant.Rules.Policy.CheckURL(raw)
	if err == nil {
		err = u.spend(spent)
	}
	if err != nil {
		return nil, u.refuse(audit.Target(url), err)
	}
	return url, nil
}

func (u *use) spend(spent *int) error {
	*spent++
	if *spent > u.grant.Requests {
		return Violation("request-budget", "it is over its budget of requests")
	}
	return nil
}

// step bounds one network operation by the grant's StepTimeout.
func (u *use) step(ctx context.Context) (context.Context, context.CancelFunc) {
	if u.grant.StepTimeout == 0 {
		return context.WithCancel(ctx)
	}
	ctx, doing := egress.Track(ctx)
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(u.grant.StepTimeout, func() {
		cancel(fault.New(fault.Timeout, "time-out",
			"timed out after %dms while %s", u.grant.StepTimeout.Milliseconds(), doing()).
			Fix("A firewall may be dropping the connection, or the proxy has no way out; " +
				"check the proxy's own connection."))
	})
	return ctx, func() { timer.Stop(); cancel(nil) }
}

// resolve serves dns_resolve. It keeps refused answers from the guest, which could otherwise map the local network.
func resolve(ctx context.Context, u *use, request abi.ResolveRequest) (any, error) {
	url, err := u.checkURL(request.URL, &u.lookups)
	if err != nil {
		return nil, err
	}
	if !u.grant.Rules.NeedsLookup(url) {
		return nil, u.refuse(url.Origin(), Violation("needless-lookup", "the policy looks nothing up for this URL"))
	}
	// The query itself carries the name out, so it is on record first.
	if err := u.allow(url.Origin(), "lookup"); err != nil {
		return nil, err
	}
	ctx, done := u.step(ctx)
	defer done()
	lookup := u.grant.Network.Lookup(ctx, &u.grant.Rules, url)
	if _, err := u.grant.Rules.Plan(url, lookup); err != nil {
		return nil, u.refuse(url.Origin(), err)
	}
	handle := newHandle()
	u.resolved[handle] = resolved{url.Origin(), lookup}
	return abi.Resolved{Handle: handle, Lookup: lookup}, nil
}

// get serves pinned_get and proxy_get: it checks the URL and the route, logs the request, and only then sends it.
func get(ctx context.Context, u *use, request abi.GetRequest) (any, error) {
	url, err := u.checkURL(request.URL, &u.requests)
	if err != nil {
		return nil, err
	}
	target := audit.Target(url)
	path, err := u.path(ctx, url, request)
	if err != nil {
		return nil, u.refuse(target, err)
	}
	if err := u.allow(target, path.Reason()); err != nil {
		return nil, err
	}

	u.dropResponse()
	ctx, done := u.step(ctx)
	header := http.Header{"User-Agent": {u.grant.UserAgent}, "Accept": {accept}, "Accept-Encoding": {acceptEncoding}}
	outgoing := (&http.Request{Method: http.MethodGet, Header: header}).WithContext(ctx)
	reading := u.grant.Reading
	if reading != nil {
		reading.prepare(url, outgoing)
	}
	head, err := u.grant.Network.RoundTrip(path, outgoing) //nolint:bodyclose // dropResponse closes it
	if err != nil {
		done()
		return nil, u.fail(target, err)
	}
	u.response = &response{Response: head, target: target, done: done, limit: u.grant.Bytes, head: abi.Response{
		Status: head.StatusCode, ContentType: strings.ToValidUTF8(head.Header.Get("Content-Type"), ""),
		Location: []byte(head.Header.Get("Location")), Length: head.ContentLength, Body: newHandle(),
		Route: path.Route(),
	}}
	if reading != nil {
		reading.describe(ctx, url, u.response)
	}
	u.response.head.ElapsedMs = u.elapsedMs()
	return u.response.head, nil
}

// ping serves proxy_ping.
func ping(ctx context.Context, u *use, request abi.PingRequest) (any, error) {
	proxies := u.grant.Rules.Proxies.Proxies
	if request.Proxy < 1 || request.Proxy > len(proxies) {
		return nil, u.refuse("", Violation("wrong-route", "the grant lists no such proxy"))
	}
	proxy := proxies[request.Proxy-1]
	if err := u.spend(&u.requests); err != nil {
		return nil, u.refuse(proxy.String(), err)
	}
	if err := u.allow(proxy.String(), "granted-proxy"); err != nil {
		return nil, err
	}
	ctx, done := u.step(ctx)
	defer done()
	conn, err := u.grant.Network.DialProxy(ctx, proxy)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return nil, u.fail(proxy.String(), err)
	}
	conn.Close()
	return abi.Empty{}, nil
}
