package egress

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

const (
	// shortDialTimeout bounds a connection attempt while a script's list has another way to try.
	shortDialTimeout = 3 * time.Second
	// A proxy that took slowFailure to fail is passed over for silenceMemory, unless it is the last way.
	slowFailure   = time.Second
	silenceMemory = time.Minute
)

// Script gives the ways to reach u that a proxy script (PAC) lists, each a proxy or a direct connection. There is at
// least one, and each is given as settings with no script. The note is for the result.
type Script func(ctx context.Context, u *weburl.URL) (ways []proxyconf.Config, note string, err error)

// wayList is what is left of a script's list. Each way goes through [Rules.Plan] in its turn.
type wayList struct {
	rules *Rules
	left  []proxyconf.Config
	note  string
	taken *atomic.Pointer[abi.Route]
}

// shortDial marks a context in which a dial gets only shortDialTimeout.
type shortDial struct{}

// Route says which way of a script's list the path has come to, also after a fall-over. It is nil without a script.
func (p Path) Route() *abi.Route {
	if p.list.taken == nil {
		return nil
	}
	return p.list.taken.Load()
}

func (n *Network) findByScript(ctx context.Context, rules *Rules, u *weburl.URL) (Path, error) {
	ways, note, err := rules.Script(ctx, u)
	if err != nil {
		return Path{}, err
	}
	return n.nextWay(ctx, u, wayList{rules: rules, left: ways, note: note, taken: new(atomic.Pointer[abi.Route])})
}

// nextWay plans the first way of the list that can be tried.
func (n *Network) nextWay(ctx context.Context, u *weburl.URL, list wayList) (Path, error) {
	for {
		oneWay := *list.rules
		oneWay.Proxies, list.left = list.left[0], list.left[1:]
		path, err := n.Find(ctx, &oneWay, u)
		if err == nil && len(list.left) > 0 {
			err = n.recentSilence(path)
		}
		if err == nil {
			path.rules, path.list = list.rules, list
			list.taken.Store(path.describe())
			return path, nil
		}
		if err := list.passOver(ctx, err); err != nil {
			return Path{}, err
		}
	}
}

func (p Path) describe() *abi.Route {
	route := &abi.Route{Guarantee: p.way.Guarantee, Note: p.list.note}
	if p.way.Proxied {
		route.Proxy = p.proxy.String()
	}
	if len(p.lookup.Addresses) > 0 {
		route.FakeIP = &p.lookup.FakeIP
	}
	return route
}

// passOver notes a way's failure, or returns it if the list ends here. Only a way that could not be opened is
// passed over, so nothing is sent twice, and a refusal, be it the policy's or a proxy's, is never got around.
func (l *wayList) passOver(ctx context.Context, err error) error {
	failure := fault.From(err)
	unopened := []string{
		"bad-proxy-value", "dns", "connect", "proxy-not-listening", "proxy-protocol", "proxy-tls-handshake",
	}
	if len(l.left) == 0 || ctx.Err() != nil || !slices.Contains(unopened, failure.Reason) {
		return failure.AddFix(l.note)
	}
	l.note = strings.TrimSpace(l.note + " The proxy script's next choice was tried, since " + failure.Message + ".")
	return nil
}

// fallOver tries path, and then each further way of its list.
func fallOver[T any](
	ctx context.Context, n *Network, path Path, try func(context.Context, Path) (T, error),
) (T, error) {
	for {
		list := path.list
		if list.taken == nil {
			return try(ctx, path)
		}
		started := time.Now()
		result, err := try(context.WithValue(ctx, shortDial{}, len(list.left) > 0), path)
		if err == nil {
			return result, nil
		}
		failure := fault.From(err)
		if failure.Reason == "proxy-not-listening" && ctx.Err() == nil && time.Since(started) > slowFailure {
			n.noteSilence(path.proxy)
		}
		if err := list.passOver(ctx, err); err != nil {
			return result, err
		}
		path, err = n.nextWay(ctx, path.url, list)
		if err != nil {
			return result, err
		}
		if err := list.rules.audit(path.capability(), "fall-over", path.url.Origin(), failure.Reason); err != nil {
			return result, err
		}
	}
}

func (p Path) capability() string {
	if p.way.Proxied {
		return "proxy"
	}
	return "dial"
}

func (n *Network) noteSilence(proxy proxyconf.Proxy) {
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.silent, func(_ string, since time.Time) bool { return time.Since(since) > silenceMemory })
	n.silent[proxy.HostPort] = time.Now()
}

func (n *Network) recentSilence(path Path) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if time.Since(n.silent[path.proxy.HostPort]) > silenceMemory {
		return nil
	}
	return fault.New(fault.ProxyFailed, "proxy-not-listening", "the proxy %s did not answer a moment ago", path.proxy)
}
