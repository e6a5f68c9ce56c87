// Package routing turns the settings, the environment and the system's proxy into the rules for where a call may
// connect. Most callers want [Router.Rules]. Package egress enforces them.
package routing

import (
	"cmp"
	"context"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
	"airlock/host/internal/modules"
	"airlock/host/internal/proxyscript"
	"airlock/host/internal/routing/proxylogin"
	"airlock/host/internal/sysproxy"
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
	// LookupTimeout bounds finding out about a host for a question.
	LookupTimeout = 10 * time.Second
	// maxAuditLines bounds the different lookups and connections of one call.
	maxAuditLines = 2000
)

// Router makes each call's rules. It is safe for concurrent use.
type Router struct {
	Settings *settings.Settings
	Network  *egress.Network
	Modules  *modules.Set

	system sysproxy.Reader
	script proxyscript.Runner
	// maySkip holds the locations of the scripts that the user has agreed to do without, until they load.
	maySkip sync.Map
	logins  proxylogin.Accounts
}

// SignInUsed is a sentence on how Airlock last signed in to a proxy.
func (r *Router) SignInUsed() string {
	return "Proxy sign-in: " + cmp.Or(r.logins.InUse(), "none") + "."
}

// Rules returns where a call may connect before any approval.
func (r *Router) Rules(c *call.Call) egress.Rules { return r.rules(c, false) }

// RulesWithAllSources is like Rules, but reads every source of proxies afresh, even one that an earlier one overrides.
func (r *Router) RulesWithAllSources(c *call.Call) egress.Rules { return r.rules(c, true) }

func (r *Router) rules(c *call.Call, everySource bool) egress.Rules {
	s := r.Settings
	log := &onceLog{trail: c.Trail, written: map[[4]string]bool{}}
	rules := egress.Rules{Audit: log.allow, Refused: log.refuse, Policy: policy.Policy{
		MaxURLLength: s.MaxURLLength, AllowHosts: s.AllowHosts, DenyHosts: s.DenyHosts,
		AllowAddresses: s.AllowAddresses, ProxyDNS: s.ProxyDNS, FakeIP: s.FakeIP,
	}}
	rules.SignIn = func(ctx context.Context, proxy proxyconf.Proxy, origin string, send func(egress.Leg) error) error {
		return r.logins.SignIn(ctx, log.allow, proxy, origin, send)
	}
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
		r.system.AddTo(proxies, everySource)
	}
	r.useScript(c, &rules)
	return rules
}

// onceLog writes each line once. A page opens many connections to one host, and must not flush the log.
type onceLog struct {
	trail audit.Trail

	mu      sync.Mutex
	written map[[4]string]bool
}

func (l *onceLog) allow(capability, action, target, reason string) error {
	return l.write([4]string{capability, action, target, reason}, func() error {
		return l.trail.Allow(capability, action, target, reason)
	})
}

func (l *onceLog) refuse(capability, action, target string, refusal error) {
	// A refusal stands even if it cannot be recorded.
	_ = l.write([4]string{capability, action, target, audit.Refused}, func() error {
		_ = l.trail.Refuse(capability, action, target, refusal)
		return nil
	})
}

func (l *onceLog) write(line [4]string, write func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written[line] {
		return nil
	}
	if len(l.written) >= maxAuditLines {
		return fault.New(fault.ProviderError, "audit-budget",
			"the call has looked up too many names, over %d", maxAuditLines).
			Fix("Call again, with less to do in one call.")
	}
	if err := write(); err != nil {
		return err
	}
	l.written[line] = true
	return nil
}

// Locate looks u up as if it were approved. It refuses what no approval opens, such as a denied host or a metadata
// address, so that the user is not asked in vain.
func (r *Router) Locate(
	ctx context.Context, c *call.Call, rules egress.Rules, u *weburl.URL, viaProxy bool,
) (place approvals.Place, err error) {
	rules.Policy.Private = []policy.Exception{{HostPort: u.HostPort(), ViaProxy: viaProxy}}
	if err := rules.Policy.Check(u); err != nil {
		return place, err
	}
	if !u.Addr.IsValid() {
		if err := c.Trail.Allow(hostfuncs.Dial, abi.FuncResolve, u.Origin(), "for-a-question"); err != nil {
			return place, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, LookupTimeout)
	defer cancel()
	lookup := r.Network.Lookup(ctx, &rules, u)
	if rules.Scripted(u) { // the script may name a proxy, but is not run for u until the user has agreed
		_, err = rules.Policy.Admit(u, lookup, true)
	} else {
		_, err = rules.Plan(u, lookup)
	}
	if err != nil {
		return place, err
	}
	place.Addresses = lookup.Addresses
	for _, text := range lookup.Addresses {
		a, err := netip.ParseAddr(text)
		if err == nil && addr.Classify(a) != addr.Public && (!lookup.FakeIP || !addr.InFakeRange(a)) {
			place.Private = append(place.Private, a)
		}
	}
	return place, nil
}
