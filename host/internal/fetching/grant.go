package fetching

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"airlock/host/internal/approvals"
	"airlock/host/internal/call"
	"airlock/host/internal/routing"
	"airlock/host/settings"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/hostmatch"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// allowSignedInText gets the user's yes to a fetch that carries signed-in text. It must come before any lookup, since
// a DNS query shows its name to whoever serves that name.
func (f *Fetcher) allowSignedInText(ctx context.Context, c *call.Call, arguments Arguments) error {
	target, err := weburl.Parse(arguments.URL)
	if err != nil {
		return err
	}
	if !arguments.Render { // only a page's scripts see it
		target.Fragment = ""
	}
	found, carries := f.SignedIn.Find(target, arguments.Proxy)
	if !carries {
		return nil
	}
	err = approvals.Ask(ctx, c, approvals.SignedInText(target, arguments.Proxy, found.Run, found.Site))
	if err == nil {
		f.SignedIn.Allow(target)
	}
	return err
}

// fetchRules widens the settings' rules by what the proxy and allowPrivate arguments ask for, if the user agrees.
func (f *Fetcher) fetchRules(ctx context.Context, c *call.Call, arguments Arguments) (egress.Rules, error) {
	namesProxy := arguments.Proxy != "" && arguments.Proxy != settings.ProxyAuto
	makeRules := f.router.Rules
	if namesProxy {
		makeRules = f.router.RulesWithAllSources
	}
	rules := makeRules(c)
	if !namesProxy && !arguments.AllowPrivate {
		return rules, nil
	}
	target, err := weburl.Parse(arguments.URL)
	if err != nil {
		return rules, err
	}
	// Nobody is asked about a target that no approval opens.
	ifApproved := rules.Policy
	if arguments.AllowPrivate {
		ifApproved.Private = []policy.Exception{{HostPort: target.HostPort()}}
	}
	if err := ifApproved.Check(target); err != nil {
		return rules, err
	}
	var extras []approvals.Extra
	if namesProxy {
		extras, err = f.useNamedProxy(ctx, c, &rules, target, arguments.Proxy)
		if err != nil {
			return rules, err
		}
	}
	if arguments.AllowPrivate {
		viaProxy := namesProxy && arguments.Proxy != settings.ProxyDirect
		more, err := f.allowPrivate(ctx, c, &rules, target, viaProxy)
		if err != nil {
			return rules, err
		}
		extras = append(extras, more...)
	}
	if len(extras) == 0 {
		return rules, nil
	}
	return rules, approvals.Ask(ctx, c, approvals.Fetch(target, extras...))
}

func (f *Fetcher) allowPrivate(
	ctx context.Context, c *call.Call, rules *egress.Rules, target *weburl.URL, viaProxy bool,
) ([]approvals.Extra, error) {
	const action = approvals.ActionPrivate
	if f.settings.AllowPrivate == settings.PrivateDeny {
		return nil, c.Trail.Refuse("approval", action, audit.Target(target),
			fault.New(fault.ApprovalDenied, "setting-denies", "the allowPrivate setting refuses every private address").
				Fix("The user can set allowPrivate: ask, or list the range in the allowAddresses setting."))
	}
	place, err := f.router.Locate(ctx, c, *rules, target, viaProxy)
	if err != nil {
		return nil, err
	}
	// The approval is for the addresses that the user is shown.
	rules.Policy.Private = []policy.Exception{
		{HostPort: target.HostPort(), Addresses: place.Addresses, ViaProxy: viaProxy},
	}
	if f.settings.AllowPrivate == settings.PrivateAllow {
		return nil, c.Trail.Allow("approval", action, audit.Target(target), "setting-allows")
	}
	return []approvals.Extra{approvals.PrivateAccess(target, place)}, nil
}

// useNamedProxy makes value the only proxy of rules. One that the user never set up needs their approval.
func (f *Fetcher) useNamedProxy(
	ctx context.Context, c *call.Call, rules *egress.Rules, target *weburl.URL, value string,
) ([]approvals.Extra, error) {
	if err := settings.CheckProxy(value); err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-proxy-value", "the proxy argument cannot be used: %v", err).
			Fix("Give a URL such as http://127.0.0.1:7890 or socks5://127.0.0.1:1080, or direct.")
	}
	known := routing.KnownProxies(ctx, rules, target)
	scripted := rules.Scripted(target)
	rules.Proxies = proxyconf.Config{}
	if value == settings.ProxyDirect {
		rules.Proxies.AddExplicit(proxyconf.Argument, value)
		s := f.settings
		if s.Proxy == settings.ProxyDirect || s.Proxy == settings.ProxyAuto && s.ProxyScript == "" && !scripted {
			return nil, nil // the settings choose no proxy to go around
		}
		return []approvals.Extra{approvals.SkipProxy()}, nil
	}
	proxy, err := proxyconf.Parse(value)
	if err != nil {
		return nil, err
	}
	// net_proxy_status shows a proxy without its login, so that is how a model names it.
	at := slices.IndexFunc(known, func(p proxyconf.Proxy) bool {
		return p == proxy || proxy.User == "" && p.String() == proxy.String()
	})
	if at >= 0 {
		rules.Proxies.AddProxy(proxyconf.Argument, known[at])
		return nil, nil
	}

	return f.useUnknownProxy(ctx, c, rules, target, proxy)
}

func (f *Fetcher) useUnknownProxy(
	ctx context.Context, c *call.Call, rules *egress.Rules, target *weburl.URL, proxy proxyconf.Proxy,
) ([]approvals.Extra, error) {
	u, err := weburl.Parse("https://" + proxy.HostPort)
	if err != nil {
		return nil, err
	}
	// A DNS query shows its name to whoever serves that name, so the yes comes first for one outside allowHosts.
	needsDNS := !u.Addr.IsValid() && u.Name() != "localhost"
	asksFirst := needsDNS && len(rules.Policy.AllowHosts) > 0 && !hostmatch.Listed(rules.Policy.AllowHosts, u)
	if asksFirst {
		if err := approvals.Ask(ctx, c, approvals.Fetch(target, approvals.UnknownProxy(proxy, nil))); err != nil {
			return nil, err
		}
	}
	direct := *rules
	direct.Policy.AllowHosts = nil // that list is of sites
	place, err := f.router.Locate(ctx, c, direct, u, false)
	if err != nil {
		return nil, err
	}
	// Local proxies listen on IPv4, and localhost has both kinds.
	first := max(slices.IndexFunc(place.Addresses, func(a string) bool { return !strings.Contains(a, ":") }), 0)
	proxy.Pinned = net.JoinHostPort(place.Addresses[first], strconv.Itoa(u.Port))
	rules.Proxies.AddProxy(proxyconf.Argument, proxy)
	if asksFirst && len(place.Private) == 0 {
		return nil, nil
	}
	return []approvals.Extra{approvals.UnknownProxy(proxy, &place)}, nil
}
