package host

import (
	"context"
	"net/netip"
	"os"
	"slices"
	"time"

	"airlock/host/settings"
	"airlock/hostfuncs"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/addr"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// surveyTimeout bounds the lookup that tells the user where a host is.
const surveyTimeout = 10 * time.Second

// rules returns where a call may connect before any approval. With everySource it also reads,
// afresh, the proxy sources that an earlier one overrides.
func (h *Host) rules(everySource bool) egress.Rules {
	s := &h.settings
	rules := egress.Rules{Policy: policy.Policy{
		MaxURLLength: s.MaxURLLength, AllowHosts: s.AllowHosts, DenyHosts: s.DenyHosts,
		AllowAddresses: s.AllowAddresses, ProxyDNS: s.ProxyDNS, FakeIP: s.FakeIP,
	}}
	proxies := &rules.Proxies
	decided := func() bool {
		return !everySource && slices.ContainsFunc(proxies.Sources, func(source proxyconf.Source) bool {
			return source.Direct || source.For("http") != nil && source.For("https") != nil
		})
	}
	if s.Proxy != settings.ProxyAuto {
		proxies.AddExplicit(proxyconf.Setting, s.Proxy)
	}
	if !decided() {
		proxies.AddEnvironment(proxyconf.Environment, os.Getenv)
	}
	if !decided() {
		h.systemProxy.AddTo(proxies, everySource)
	}
	return rules
}

// forGuest is rules without the proxies' passwords.
func forGuest(rules *egress.Rules) abi.Network {
	return abi.Network{Policy: rules.Policy, Proxies: rules.Proxies.Sources}
}

// survey is where a host that the user is asked about lies now.
type survey struct {
	addresses []string
	// private holds those that only an approval opens.
	private []netip.Addr
}

// surveyHost looks u up as if it were approved. It refuses what no approval opens, such as a denied
// host or a metadata address, so that the user is not asked in vain.
func (c *call) surveyHost(ctx context.Context, rules egress.Rules, u *weburl.URL, viaProxy bool) (survey, error) {
	rules.Policy.Private = []policy.Exception{{HostPort: u.HostPort(), ViaProxy: viaProxy}}
	if err := rules.Policy.Check(u); err != nil {
		return survey{}, err
	}
	if !u.Addr.IsValid() {
		if err := c.trail.Allow(hostfuncs.Dial, abi.FuncResolve, u.Origin(), "for-a-question"); err != nil {
			return survey{}, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	lookup := c.network.Lookup(ctx, &rules, u)
	if _, err := rules.Plan(u, lookup); err != nil {
		return survey{}, err
	}
	found := survey{addresses: lookup.Addresses}
	for _, text := range lookup.Addresses {
		a, err := netip.ParseAddr(text)
		if err == nil && addr.Classify(a) != addr.Public && (!lookup.FakeIP || !addr.InFakeRange(a)) {
			found.private = append(found.private, a)
		}
	}
	return found, nil
}

func (s survey) String() string {
	if len(s.addresses) == 0 {
		return " (only the proxy can resolve it)"
	}
	return whereItIs(s.private)
}
