// Package policy decides where a request may go. The guest uses it to plan each hop, and the host
// runs the same checks again before it opens a socket. A hop takes [Policy.CheckURL], then a lookup
// if [Policy.NeedsLookup] says so, then [Policy.Admit].
package policy

import (
	"net/netip"
	"slices"

	"airlock/shared/addr"
	"airlock/shared/fault"
	"airlock/shared/hostmatch"
	"airlock/shared/weburl"
)

// Values of the proxyDns and fakeIp settings.
const (
	DNSCheck  = "check"
	DNSPin    = "pin"
	DNSRemote = "remote"

	FakeIPHTTPS = "https"
	FakeIPAllow = "allow"
	FakeIPDeny  = "deny"
)

// Policy is the address policy of one call. The host builds it from settings and approvals.
type Policy struct {
	MaxURLLength int `msgpack:"maxUrlLength"`
	// AllowHosts and DenyHosts are normalized by [hostmatch.Normalize].
	AllowHosts     []string `msgpack:"allowHosts,omitempty"`
	DenyHosts      []string `msgpack:"denyHosts,omitempty"`
	AllowAddresses []string `msgpack:"allowAddresses,omitempty"`
	ProxyDNS       string   `msgpack:"proxyDns"`
	FakeIP         string   `msgpack:"fakeIp"`
	// Private lists the targets that the user let be non-public.
	Private []Exception `msgpack:"private,omitempty"`
}

// Exception lets one host and port be non-public.
type Exception struct {
	HostPort string `msgpack:"hostPort"`
	// Addresses, if any, are the only non-public ones that it may have.
	Addresses []string `msgpack:"addresses,omitempty"`
	// ViaProxy is set where the user also chose the proxy for it. Otherwise it is reached directly,
	// since the proxy's private network is not the user's.
	ViaProxy bool `msgpack:"viaProxy,omitempty"`
}

// CheckURL parses raw and applies every rule that needs no lookup.
func (p *Policy) CheckURL(raw string) (*weburl.URL, error) {
	if err := p.checkLength(raw); err != nil {
		return nil, err
	}
	u, err := weburl.Parse(raw)
	if err != nil {
		return nil, err
	}
	return u, p.Check(u)
}

// Check is CheckURL for a URL that is already parsed.
func (p *Policy) Check(u *weburl.URL) error {
	if err := p.checkLength(u.String()); err != nil {
		return err
	}
	switch {
	case hostmatch.Listed(p.DenyHosts, u):
		return fault.New(fault.HostNotAllowed, "denied-host", "%s is on the denyHosts list", u.Host).
			Fix("The user can remove it from the denyHosts setting.")
	case len(p.AllowHosts) > 0 && !hostmatch.Listed(p.AllowHosts, u):
		return fault.New(fault.HostNotAllowed, "unlisted-host", "%s is not on the allowHosts list", u.Host).
			Fix("The user can add it to the allowHosts setting; *.example.com covers subdomains only.")
	case u.Addr.IsValid():
		_, err := p.checkAddress(u, u.Addr)
		return err
	case isLocalName(u) && p.exception(u) == nil && len(p.AllowAddresses) == 0:
		return localNameRefusal(u)
	case !u.WellFormed():
		return fault.New(fault.InvalidURL, "malformed-host", "%q is not a valid host name", u.Host).
			Fix("Remove the doubled dot or the punctuation from the host.")
	}
	return nil
}

func (p *Policy) checkLength(url string) error {
	if len(url) <= p.MaxURLLength {
		return nil
	}
	return fault.New(fault.InvalidURL, "url-too-long",
		"the URL is %d bytes long, over the limit of %d", len(url), p.MaxURLLength).
		Fix("Shorten it, or the user can raise the maxUrlLength setting.")
}

// admission is why an address may be reached.
type admission string

const (
	public   admission = "public"
	allowed  admission = "allowed-range"
	approved admission = "approved-private"
	fakeIP   admission = "fake-ip"
)

const privateFix = "Only public addresses are fetched. " +
	"If the user wants this one, call net_fetch with allowPrivate: true (airlock fetch --allow-private), " +
	"or they can list its range in the allowAddresses setting."

func (p *Policy) checkAddress(u *weburl.URL, a netip.Addr) (admission, error) {
	class, exception := addr.Classify(a), p.exception(u)
	switch {
	case p.InAllowedRange(a):
		return allowed, nil
	case class == addr.Public:
		return public, nil
	case exception != nil && class.Approvable() &&
		(len(exception.Addresses) == 0 || slices.Contains(exception.Addresses, a.String())):
		return approved, nil
	}
	subject := u.Host + " is"
	if !u.Addr.IsValid() {
		subject = u.Host + " resolves to an address that is"
	}
	refusal := fault.New(fault.PrivateAddress, string(class), "%s not a public address (%s)", subject, class)
	switch {
	case !u.Addr.IsValid() && a.IsUnspecified():
		return "", refusal.Fix("DNS filters answer so for a name that they block. Check the network's DNS.")
	case !class.Approvable():
		return "", refusal.Fix("Link-local and cloud metadata addresses open only if " +
			"the user lists them in the allowAddresses setting.")
	case exception != nil:
		return "", refusal.Fix("It had another address when the user approved it. Authorise it again.")
	}
	return "", refusal.Fix(privateFix)
}

// InAllowedRange reports whether the allowAddresses setting covers a.
func (p *Policy) InAllowedRange(a netip.Addr) bool {
	return slices.ContainsFunc(p.AllowAddresses, func(cidr string) bool {
		prefix, err := netip.ParsePrefix(cidr)
		return err == nil && prefix.Contains(addr.Unwrap(a))
	})
}

func (p *Policy) exception(u *weburl.URL) *Exception {
	for i := range p.Private {
		if p.Private[i].HostPort == u.HostPort() {
			return &p.Private[i]
		}
	}
	return nil
}

func isLocalName(u *weburl.URL) bool { return !u.Addr.IsValid() && addr.IsLocalName(u.Name()) }

func localNameRefusal(u *weburl.URL) error {
	return fault.New(fault.PrivateAddress, "local-name", "%s is a local name, not a public one", u.Host).Fix(privateFix)
}
