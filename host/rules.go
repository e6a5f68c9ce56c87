package host

import (
	"context"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"airlock/host/settings"
	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/addr"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

const (
	// surveyTimeout bounds the lookup that tells the user where a host is.
	surveyTimeout   = 10 * time.Second
	maxNetworkLines = 2000
)

// rules returns where a call may connect before any approval. With everySource it also reads,
// afresh, the proxy sources that an earlier one overrides.
func (c *call) rules(everySource bool) egress.Rules {
	s := &c.settings
	rules := egress.Rules{Audit: auditOnce(c.trail), Policy: policy.Policy{
		MaxURLLength: s.MaxURLLength, AllowHosts: s.AllowHosts, DenyHosts: s.DenyHosts,
		AllowAddresses: s.AllowAddresses, ProxyDNS: s.ProxyDNS, FakeIP: s.FakeIP,
	}}
	proxies := &rules.Proxies
	decided := func() bool {
		return !everySource && slices.ContainsFunc(proxies.Sources, func(source proxyconf.Source) bool {
			return source.Direct || source.Name == proxyconf.ScriptSetting ||
				source.For("http") != nil && source.For("https") != nil
		})
	}
	if s.Proxy != settings.ProxyAuto {
		proxies.AddExplicit(proxyconf.Setting, s.Proxy)
	}
	if s.ProxyScript != "" {
		proxies.Sources = append(proxies.Sources, proxyconf.Source{Name: proxyconf.ScriptSetting})
	}
	if !decided() {
		proxies.AddEnvironment(proxyconf.Environment, os.Getenv)
	}
	if !decided() {
		c.systemProxy.AddTo(proxies, everySource)
	}
	c.useScript(&rules)
	return rules
}

// auditOnce writes each line once. A page opens many connections to one host, and must not flush the log.
func auditOnce(trail audit.Trail) egress.Audit {
	var mu sync.Mutex
	written := map[[4]string]bool{}
	return func(capability, action, target, reason string) error {
		mu.Lock()
		defer mu.Unlock()
		line := [4]string{capability, action, target, reason}
		if written[line] {
			return nil
		}
		if len(written) >= maxNetworkLines {
			return fault.New(fault.ProviderError, "audit-budget",
				"the call has looked up too many names, over %d", maxNetworkLines).
				Fix("Call again, with less to do in one call.")
		}
		if err := trail.Allow(capability, action, target, reason); err != nil {
			return err
		}
		written[line] = true
		return nil
	}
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
	var err error
	if rules.Scripted(u) { // it may name a proxy, and is not asked before the user is
		_, err = rules.Policy.Admit(u, lookup, true)
	} else {
		_, err = rules.Plan(u, lookup)
	}
	if err != nil {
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
