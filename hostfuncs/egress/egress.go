// Package egress opens every outgoing socket, for fetches and for the browser. A connection needs a
// [Path], and only [Rules.Plan], which applies the address policy, makes one. A fetch then
// leaves by [Network.RoundTrip], and the browser's traffic by [Network.Connect].
package egress

import (
	"context"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"airlock/shared/abi"
	"airlock/shared/addr"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

const (
	// skippableLookupTimeout bounds a lookup that the request can do without.
	skippableLookupTimeout = 1500 * time.Millisecond
	fakeIPCanary           = "example.com"
	fakeIPMemory           = 30 * time.Second
)

// Rules is where one call may connect, and through what.
type Rules struct {
	Policy  policy.Policy
	Proxies proxyconf.Config
	// Script runs the proxy script of a source in Proxies that has one.
	Script Script
	// Audit, if set, records each lookup by [Network.Find], and each move to the next way of a script's list.
	Audit Audit
	// Refused, if set, records an act of this package's own that the rules do not allow.
	Refused func(capability, action, target string, refusal error)
	// SignIn, if set, meets a proxy's demand for a sign-in. Without it, no proxy is sent credentials.
	SignIn SignIn
}

// Audit records an act before it happens. If that fails, the act does not happen.
type Audit func(capability, action, target, reason string) error

func (r *Rules) audit(capability, action, target, reason string) error {
	if r.Audit == nil {
		return nil
	}
	return r.Audit(capability, action, target, reason)
}

// Scripted reports whether a proxy script chooses the way to u, so that only [Network.Find] can plan it.
func (r *Rules) Scripted(u *weburl.URL) bool { return proxyconf.Scripted(r.Proxies.Sources, u) != nil }

// Path is a way to one origin that the policy has admitted.
type Path struct {
	url    *weburl.URL
	rules  *Rules
	lookup policy.Lookup
	way    policy.Way
	proxy  proxyconf.Proxy
	list   wayList
	// ProxyNumber is zero for a direct path.
	ProxyNumber int
}

// Reason names why the path was admitted.
func (p Path) Reason() string { return p.way.Reason }

// Guarantee says how far the checked address is the one that is reached.
func (p Path) Guarantee() policy.Guarantee { return p.way.Guarantee }

// Proxied reports whether the path goes through a proxy.
func (p Path) Proxied() bool { return p.way.Proxied }

// Plan checks u and its DNS answers, and returns the one way by which it may be reached.
func (r *Rules) Plan(u *weburl.URL, lookup policy.Lookup) (Path, error) {
	if err := r.Policy.Check(u); err != nil {
		return Path{}, err
	}
	if r.Scripted(u) {
		return Path{}, fault.New(fault.ProxyFailed, "script-not-run",
			"a proxy script chooses the way to %s, and was not asked", u.Origin()).
			Fix("Please report this, with the call that caused it.")
	}
	choice, err := proxyconf.Choose(r.Proxies.Sources, u)
	if err != nil {
		return Path{}, err
	}
	way, err := r.Policy.Admit(u, lookup, choice.Entry != nil)
	if err != nil {
		return Path{}, err
	}
	path := Path{url: u, rules: r, lookup: lookup, way: way}
	if way.Proxied {
		path.ProxyNumber, path.proxy = choice.Entry.Number, r.Proxies.Proxies[choice.Entry.Number-1]
	}
	return path, nil
}

// NeedsLookup reports whether [Rules.Plan] needs local DNS answers for u.
func (r *Rules) NeedsLookup(u *weburl.URL) bool {
	return !r.Scripted(u) && r.Policy.NeedsLookup(u, r.proxied(u))
}

func (r *Rules) proxied(u *weburl.URL) bool {
	choice, err := proxyconf.Choose(r.Proxies.Sources, u)
	return err != nil || choice.Entry != nil || r.Scripted(u)
}

// Network makes connections and keeps them for reuse. It is safe for concurrent use. Close it when done.
type Network struct {
	// Resolve and Dial are the machine's own unless a test replaces them.
	Resolve func(ctx context.Context, name string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, hostPort string) (net.Conn, error)

	roots func() *x509.CertPool

	mu         sync.Mutex
	transports []pooled
	fakeIPSeen time.Time
	// silent holds when a proxy last kept a connection waiting in vain.
	silent map[string]time.Time
	// issuers are the fetched certificates that have completed a chain.
	issuers []*x509.Certificate
}

// New returns a Network that trusts the given certificates beside the system's.
func New(extraRoots []*x509.Certificate) *Network {
	return &Network{
		silent: map[string]time.Time{},
		Resolve: func(ctx context.Context, name string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		},
		Dial: func(ctx context.Context, hostPort string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", hostPort)
		},
		roots: sync.OnceValue(func() *x509.CertPool {
			pool, err := x509.SystemCertPool()
			if err != nil {
				pool = x509.NewCertPool()
			}
			for _, root := range extraRoots {
				pool.AddCert(root)
			}
			return pool
		}),
	}
}

// Warm loads the system's certificates ahead of need.
func (n *Network) Warm() { n.roots() }

// Find asks the proxy script and looks u up, if the rules need that, and plans its path.
func (n *Network) Find(ctx context.Context, rules *Rules, u *weburl.URL) (Path, error) {
	if err := rules.Policy.Check(u); err != nil {
		return Path{}, err
	}
	if rules.Script != nil && rules.Scripted(u) {
		return n.findByScript(ctx, rules, u)
	}
	var lookup policy.Lookup
	if rules.NeedsLookup(u) {
		if err := rules.audit("dial", abi.FuncResolve, u.Origin(), "lookup"); err != nil {
			return Path{}, err
		}
		lookup = n.Lookup(ctx, rules, u)
	}
	return rules.Plan(u, lookup)
}

// Lookup asks local DNS about u's host.
func (n *Network) Lookup(ctx context.Context, rules *Rules, u *weburl.URL) policy.Lookup {
	switch name := u.Name(); {
	case u.Addr.IsValid():
		return policy.Lookup{Addresses: []string{u.Addr.String()}}
	case name == "localhost" || strings.HasSuffix(name, ".localhost"): // RFC 6761
		return policy.Lookup{Addresses: localhost(&rules.Policy)}
	}
	if rules.Policy.CanSkipLookup(u, rules.proxied(u)) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, skippableLookupTimeout)
		defer cancel()
	}
	Doing(ctx, "looking up "+u.Host+" in DNS")
	addrs, err := n.Resolve(ctx, u.Host)
	if dnsError, ok := errors.AsType[*net.DNSError](err); ok {
		return policy.Lookup{Failure: dnsReason(dnsError)}
	}
	if err != nil || len(addrs) == 0 {
		return policy.Lookup{Failure: "no answer"}
	}
	lookup := policy.Lookup{FakeIP: slices.ContainsFunc(addrs, addr.InFakeRange) && n.usesFakeIP(ctx)}
	for _, a := range addrs {
		lookup.Addresses = append(lookup.Addresses, a.Unmap().String())
	}
	return lookup
}

// localhost leaves out the loopback address that allowAddresses does not list, if it lists only one:
// a user who lists 127.0.0.0/8 means localhost too.
func localhost(p *policy.Policy) []string {
	both := []string{"127.0.0.1", "::1"}
	listed := slices.DeleteFunc(slices.Clone(both), func(text string) bool {
		return !p.InAllowedRange(netip.MustParseAddr(text))
	})
	if len(listed) > 0 {
		return listed
	}
	return both
}

// usesFakeIP reports whether DNS answers even a well-known public name from the fake-IP ranges.
func (n *Network) usesFakeIP(ctx context.Context) bool {
	n.mu.Lock()
	recent := time.Since(n.fakeIPSeen) < fakeIPMemory
	n.mu.Unlock()
	if recent {
		return true
	}
	if addrs, _ := n.Resolve(ctx, fakeIPCanary); !slices.ContainsFunc(addrs, addr.InFakeRange) {
		return false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.fakeIPSeen = time.Now()
	return true
}
