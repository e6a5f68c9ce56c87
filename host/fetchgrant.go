package host

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	"airlock/host/settings"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/hostmatch"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// fetchRules widens the settings' rules by what the proxy and allowPrivate arguments ask for, if the user agrees.
func (c *call) fetchRules(ctx context.Context, arguments fetchArguments) (egress.Rules, error) {
	namesProxy := arguments.Proxy != "" && arguments.Proxy != settings.ProxyAuto
	rules := c.rules(namesProxy)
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
	var asks []question
	if namesProxy {
		asks, err = c.useNamedProxy(ctx, &rules, target, arguments.Proxy)
		if err != nil {
			return rules, err
		}
	}
	if arguments.AllowPrivate {
		more, err := c.allowPrivate(ctx, &rules, target, namesProxy && arguments.Proxy != settings.ProxyDirect)
		if err != nil {
			return rules, err
		}
		asks = append(asks, more...)
	}
	if len(asks) == 0 {
		return rules, nil
	}
	return rules, c.approve(ctx, fetchQuestion(target, asks))
}

// fetchQuestion joins what one call asks for, so that the user answers once.
func fetchQuestion(target *weburl.URL, asks []question) question {
	var actions, whats, otherwise []string
	lines := []string{"Allow this fetch?", "GET " + escape(target.String())}
	for _, ask := range asks {
		actions, whats, otherwise, lines = append(actions, ask.action), append(whats, ask.what), append(otherwise,
			ask.otherwise), append(lines, ask.text)
	}
	return question{
		action: strings.Join(actions, "+"), target: audit.Target(target), what: strings.Join(whats, " and "),
		text: strings.Join(lines, "\n"), otherwise: strings.Join(otherwise, " "),
	}
}

func (c *call) allowPrivate(
	ctx context.Context, rules *egress.Rules, target *weburl.URL, viaProxy bool,
) ([]question, error) {
	const action = "allow-private"
	if c.settings.AllowPrivate == settings.PrivateDeny {
		return nil, c.trail.Refuse("approval", action, audit.Target(target),
			fault.New(fault.ApprovalDenied, "setting-denies", "the allowPrivate setting refuses every private address").
				Fix("The user can set allowPrivate: ask, or list the range in the allowAddresses setting."))
	}
	found, err := c.surveyHost(ctx, *rules, target, viaProxy)
	if err != nil {
		return nil, err
	}
	// The approval is for the addresses that the user is shown.
	rules.Policy.Private = []policy.Exception{
		{HostPort: target.HostPort(), Addresses: found.addresses, ViaProxy: viaProxy},
	}
	if c.settings.AllowPrivate == settings.PrivateAllow {
		return nil, c.trail.Allow("approval", action, audit.Target(target), "setting-allows")
	}
	return []question{{
		action: action, what: "private access to " + target.HostPort(),
		text: "It asks for private access to " + target.Origin() + found.String() + ", for this call only.",
		otherwise: "The user can list the range in the allowAddresses setting, set allowPrivate: allow, or run " +
			"`airlock fetch --allow-private`.",
	}}, nil
}

// useNamedProxy makes value the only proxy of rules. One that the user never set up needs their approval.
func (c *call) useNamedProxy(
	ctx context.Context, rules *egress.Rules, target *weburl.URL, value string,
) ([]question, error) {
	if err := settings.CheckProxy(value); err != nil {
		return nil, fault.New(fault.InvalidArgs, "bad-proxy-value", "the proxy argument cannot be used: %v", err).
			Fix("Give a URL such as http://127.0.0.1:7890 or socks5://127.0.0.1:1080, or direct.")
	}
	known := c.knownProxies(ctx, rules, target)
	rules.Proxies = proxyconf.Config{}
	if value == settings.ProxyDirect {
		rules.Proxies.AddExplicit(proxyconf.Argument, value)
		return c.directQuestion(), nil
	}
	proxy, err := proxyconf.Parse(value)
	if err != nil {
		return nil, err
	}
	// net_proxy_status shows a proxy without its login, so that is how a model names it.
	if at := slices.IndexFunc(known,
		func(p proxyconf.Proxy) bool {
			return p == proxy || proxy.User == "" && p.String() == proxy.String()
		}); at >= 0 {
		rules.Proxies.AddProxy(proxyconf.Argument, known[at])
		return nil, nil
	}

	return c.useUnknownProxy(ctx, rules, target, proxy)
}

// directQuestion asks before a call goes around a proxy that the user chose in the settings.
func (c *call) directQuestion() []question {
	proxy := c.settings.Proxy
	if proxy == settings.ProxyDirect || proxy == settings.ProxyAuto && c.settings.ProxyScript == "" {
		return nil
	}
	return []question{{
		action: "skip-proxy", what: "going around the proxy in the settings",
		text:      "It would connect directly, without the proxy that you have set, for this call only.",
		otherwise: "Leave the proxy argument out, or the user can run `airlock fetch --proxy direct`.",
	}}
}

func (c *call) useUnknownProxy(
	ctx context.Context, rules *egress.Rules, target *weburl.URL, proxy proxyconf.Proxy,
) ([]question, error) {
	u, err := weburl.Parse("https://" + proxy.HostPort)
	if err != nil {
		return nil, err
	}
	ask := func(where string) []question {
		return []question{{
			action: "use-proxy", what: "the proxy " + proxy.String(),
			text: "It would go through " + proxy.String() + where +
				", a proxy that you have not set up, for this call only.",
			otherwise: "The user can put that proxy in the proxy setting or in https_proxy.",
		}}
	}
	// A DNS query carries its name to whoever serves that name, so one that allowHosts does not list needs the yes
	// first.
	needsDNS := !u.Addr.IsValid() && u.Name() != "localhost"
	asksFirst := needsDNS && len(rules.Policy.AllowHosts) > 0 && !hostmatch.Listed(rules.Policy.AllowHosts, u)
	if asksFirst {
		if err := c.approve(ctx, fetchQuestion(target, ask(" (not in allowHosts, so not yet looked up)"))); err != nil {
			return nil, err
		}
	}
	direct := *rules
	direct.Policy.AllowHosts = nil // that list is of sites
	found, err := c.surveyHost(ctx, direct, u, false)
	if err != nil {
		return nil, err
	}
	// Local proxies listen on IPv4, and localhost has both kinds.
	first := max(slices.IndexFunc(found.addresses, func(a string) bool { return !strings.Contains(a, ":") }), 0)
	proxy.Pinned = net.JoinHostPort(found.addresses[first], strconv.Itoa(u.Port))
	rules.Proxies.AddProxy(proxyconf.Argument, proxy)
	if asksFirst && len(found.private) == 0 {
		return nil, nil
	}
	return ask(found.String()), nil
}
