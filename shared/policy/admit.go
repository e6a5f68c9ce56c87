package policy

import (
	"net/netip"
	"slices"

	"airlock/shared/addr"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// Guarantee says how sure it is that a connection went to a public address.
type Guarantee string

// The guarantees, strongest first.
const (
	Pinned        Guarantee = "pinned"         // the connection went to an address that was checked
	Checked       Guarantee = "checked"        // local DNS was checked, but the proxy looked the name up again
	ProxyResolved Guarantee = "proxy-resolved" // only the proxy knows the address
)

// Weaker returns the weaker of g and other.
func (g Guarantee) Weaker(other Guarantee) Guarantee {
	if other == ProxyResolved || g == Pinned {
		return other
	}
	return g
}

// Lookup is what local DNS said of a name.
type Lookup struct {
	Addresses []string `msgpack:"addresses,omitempty"`
	// Failure says why there are no addresses.
	Failure string `msgpack:"failure,omitempty"`
	// FakeIP is set when example.com resolves into the fake-IP ranges too.
	FakeIP bool `msgpack:"fakeIp,omitempty"`
}

// Way is how an admitted request travels.
type Way struct {
	Proxied bool
	// Addrs are the checked addresses to connect to. With none, the name goes to the proxy.
	Addrs     []netip.Addr
	Guarantee Guarantee
	// Reason names why the request was admitted.
	Reason string
}

// NeedsLookup reports whether Admit needs local DNS answers for u.
func (p *Policy) NeedsLookup(u *weburl.URL, proxied bool) bool {
	if u.Addr.IsValid() {
		return false
	}
	return !proxied || p.ProxyDNS != DNSRemote || isLocalName(u) || p.exception(u) != nil
}

// CanSkipLookup reports whether u may go ahead when its lookup fails, so that a slow one need not be awaited.
func (p *Policy) CanSkipLookup(u *weburl.URL, proxied bool) bool {
	if !proxied {
		return false
	}
	if isLocalName(u) {
		exception := p.exception(u)
		return exception != nil && exception.ViaProxy && p.ProxyDNS != DNSPin
	}
	return p.ProxyDNS == DNSRemote || p.ProxyDNS == DNSCheck && u.Scheme == "https"
}

// Admit decides how a URL that passed [Policy.Check] may be reached. proxied says that the proxy
// settings choose a proxy for it.
func (p *Policy) Admit(u *weburl.URL, lookup Lookup, proxied bool) (Way, error) {
	if u.Addr.IsValid() {
		lookup = Lookup{Addresses: []string{u.Addr.String()}}
	}
	if len(lookup.Addresses) == 0 {
		return p.admitUnresolved(u, lookup.Failure, proxied)
	}
	addrs, why, err := p.checkAnswers(u, lookup)
	if err != nil {
		return Way{}, p.suggestRemoteDNS(u, proxied, err)
	}
	way := Way{Proxied: proxied, Addrs: addrs, Guarantee: Pinned, Reason: string(why)}
	if why == approved || isLocalName(u) {
		exception := p.exception(u)
		way.Proxied = proxied && exception != nil && exception.ViaProxy
	}
	if why == fakeIP || why == approved && lookup.FakeIP && slices.ContainsFunc(addrs, addr.InFakeRange) {
		way.Guarantee = ProxyResolved
	}
	switch {
	case !way.Proxied || u.Addr.IsValid() || p.ProxyDNS == DNSPin:
	case why == fakeIP || p.ProxyDNS == DNSRemote:
		way.Addrs, way.Guarantee = nil, ProxyResolved
	case u.Scheme == "https":
		// Rule-based proxies route by name, and the certificate binds the peer to it.
		way.Addrs, way.Guarantee = nil, Checked
	}
	return way, nil
}

// suggestRemoteDNS adds a hint where a public name is refused for its DNS answers, and a proxy could resolve it.
func (p *Policy) suggestRemoteDNS(u *weburl.URL, proxied bool, err error) error {
	refusal := fault.From(err)
	if !proxied || u.Addr.IsValid() || isLocalName(u) || p.exception(u) != nil || refusal.Reason == string(fakeIP) {
		return err
	}
	return refusal.Fix("If this is a public site, local DNS may be filtered or poisoned: "+
		"the user can set proxyDns: remote to let the proxy resolve names. %s", refusal.Hint)
}

// checkAnswers refuses the whole name if one answer is refused.
func (p *Policy) checkAnswers(u *weburl.URL, lookup Lookup) (addrs []netip.Addr, why admission, err error) {
	why = public
	for _, text := range lookup.Addresses {
		a, err := netip.ParseAddr(text)
		if err != nil {
			return nil, "", fault.New(fault.DNSFailed, "bad-answer",
				"DNS gave %q for %s, which is no address", text, u.Host).
				Fix("Check the machine's DNS with `airlock doctor`.")
		}
		s, err := p.checkAddress(u, a)
		if lookup.FakeIP && addr.InFakeRange(a) && s != allowed && !isLocalName(u) {
			s, err = fakeIP, p.checkFakeIP(u, s == approved)
		}
		if err != nil {
			return nil, "", err
		}
		if s == public && isLocalName(u) && p.exception(u) == nil {
			return nil, "", localNameRefusal(u)
		}
		// Whatever the order of the answers, an approved private one decides, then a fake one.
		if s == approved || s == fakeIP && why != approved || why == public {
			why = s
		}
		addrs = append(addrs, a)
	}
	return addrs, why, nil
}

func (p *Policy) checkFakeIP(u *weburl.URL, isApproved bool) error {
	if isApproved || p.FakeIP == FakeIPAllow || p.FakeIP == FakeIPHTTPS && u.Scheme == "https" {
		return nil
	}
	refusal := fault.New(fault.PrivateAddress, "fake-ip",
		"%s resolves to a fake IP from a proxy's DNS, so its real address cannot be checked", u.Host)
	if p.FakeIP == FakeIPDeny {
		return refusal.Fix("The user can set fakeIp: https, or turn off the proxy's fake-IP mode.")
	}
	return refusal.Fix("Use https, or the user can set fakeIp: allow to trust the proxy with plain http.")
}

func (p *Policy) admitUnresolved(u *weburl.URL, failure string, proxied bool) (Way, error) {
	if p.CanSkipLookup(u, proxied) {
		return Way{Proxied: true, Guarantee: ProxyResolved, Reason: string(ProxyResolved)}, nil
	}
	if isLocalName(u) && p.exception(u) == nil {
		return Way{}, localNameRefusal(u)
	}
	hint := "Use https, or the user can set proxyDns: remote to let the proxy resolve names for plain http."
	switch {
	case !proxied || isLocalName(u):
		hint = "Check the spelling. " +
			"If this network reaches the web only through a proxy, see net_proxy_status (airlock proxy)."
	case p.ProxyDNS == DNSPin:
		hint = "proxyDns: pin needs working local DNS. The user can set proxyDns: check, or proxyDns: remote."
	}
	return Way{}, fault.New(fault.DNSFailed, "dns", "DNS lookup of %s failed: %s", u.Host, failure).Fix("%s", hint)
}
