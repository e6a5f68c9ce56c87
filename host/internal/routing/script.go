package routing

import (
	"context"
	"errors"
	"os"
	"slices"

	"airlock/host/internal/call"
	"airlock/host/internal/proxyscript"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// maxScriptWays is how many entries of a script's answer are tried.
const maxScriptWays = 16

// useScript lets the proxyScript setting, or else the system's script, choose the proxy for each URL.
func (r *Router) useScript(c *call.Call, rules *egress.Rules) {
	source, script := r.findScript(c, rules)
	if source == nil {
		return
	}
	source.Script = &proxyconf.Script{Name: proxyscript.Name(script.Location)}
	named := "proxy script " + source.Script.Name
	otherwise := rules.Proxies.WithoutScripts()

	rules.Script = func(ctx context.Context, u *weburl.URL) ([]proxyconf.Config, string, error) {
		ways, err := r.askScript(ctx, script, u)
		cause, scriptFailed := errors.AsType[proxyscript.Failure](err)
		switch {
		case !scriptFailed:
			return ways, "", err
		case !script.Optional:
			return nil, "", fault.New(fault.ProxyFailed, "proxy-script", "the %s failed: %s", named, cause).
				Fix("The user can correct the script or the proxyScript setting. " +
					"Airlock never falls back to a direct connection.")
		}
		if err := script.Audit("proxy", "skip-script", u.Origin(), "proxy-script"); err != nil {
			return nil, "", err
		}
		return []proxyconf.Config{otherwise}, "The system's " + named + " was not used: " + string(cause) + ".", nil
	}
}

// findScript returns the first source that has a script which this host is to run.
func (r *Router) findScript(c *call.Call, rules *egress.Rules) (*proxyconf.Source, *proxyscript.Call) {
	proxies := &rules.Proxies
	script := &proxyscript.Call{
		Modules: r.Modules, Network: r.Network, UserAgent: r.Settings.UserAgent, Progress: c.Progress,
		Audit: rules.Audit, PauseClock: call.PauseClockOf,
	}
	for i := range proxies.Sources {
		switch source := &proxies.Sources[i]; {
		case source.Name == proxyconf.ScriptSetting:
			script.Location = r.Settings.ProxyScript
			return source, script
		case source.PAC && proxies.ScriptURL != "" && r.Modules.Has(abi.ModuleProxyScript):
			script.Location, script.Optional = proxies.ScriptURL, true
			return source, script
		}
	}
	return nil, nil
}

func (r *Router) askScript(
	ctx context.Context, script *proxyscript.Call, u *weburl.URL,
) ([]proxyconf.Config, error) {
	choice, err := r.script.Choose(ctx, script, u)
	if err != nil {
		return nil, err
	}
	var logins proxyconf.Config
	logins.AddEnvironment(proxyconf.Environment, os.Getenv)
	ways := proxyconf.ParseChoice(choice, logins.Proxies)
	ways = ways[:min(len(ways), maxScriptWays)]
	usable := func(way proxyconf.Config) bool { return describeWay(way) != proxyconf.WayUnusable }
	if !slices.ContainsFunc(ways, usable) {
		const example = `"PROXY host:8080; DIRECT"`
		return nil, proxyscript.Failure("its answer for " + u.Host + " is not a list such as " + example)
	}
	return ways, nil
}

func describeWay(way proxyconf.Config) string {
	switch {
	case way.Sources[0].Direct:
		return proxyconf.WayDirect
	case len(way.Proxies) == 0:
		return proxyconf.WayUnusable
	}
	return way.Proxies[0].String()
}

// ForgetScript makes the next call read the proxy script again.
func (r *Router) ForgetScript() { r.script.Forget() }

// ReportScript notes in rules what their script says of u, for net_proxy_status to show.
func (r *Router) ReportScript(ctx context.Context, c *call.Call, rules *egress.Rules, u *weburl.URL) error {
	source, script := r.findScript(c, rules)
	if !rules.Scripted(u) {
		return nil
	}
	ways, err := r.askScript(ctx, script, u)
	if cause, scriptFailed := errors.AsType[proxyscript.Failure](err); scriptFailed {
		source.Script.Problem = string(cause)
		return nil
	}
	for _, way := range ways {
		source.Script.Choice = append(source.Script.Choice, describeWay(way))
	}
	return err
}

// KnownProxies returns the proxies that the user has set up, with those that their script names for target.
func KnownProxies(ctx context.Context, rules *egress.Rules, target *weburl.URL) []proxyconf.Proxy {
	known := slices.Clone(rules.Proxies.Proxies)
	if !rules.Scripted(target) {
		return known
	}
	ways, _, _ := rules.Script(ctx, target) // a script that fails names none
	for _, way := range ways {
		known = append(known, way.Proxies...)
	}
	return known
}

// ExplainTimeout adds to a timeout that a proxy script was not used, which a stopped guest cannot say. A network
// that has one usually drops direct connections in silence.
func (r *Router) ExplainTimeout(err error, proxies proxyconf.Config) error {
	at := slices.IndexFunc(proxies.Sources, func(source proxyconf.Source) bool { return source.PAC })
	if !fault.Is(err, fault.Timeout) || at < 0 {
		return err
	}
	source, timeout, cause := &proxies.Sources[at], fault.From(err), r.script.LastFailure()
	switch {
	case source.Script == nil && len(proxies.Proxies) == 0:
		return timeout.Fix("%s", source.ScriptAdvice())
	case source.Script != nil && cause != nil:
		return timeout.Fix("The system's proxy script %s was not used: %s. %s", source.Script.Name, cause, timeout.Hint)
	}
	return err
}
