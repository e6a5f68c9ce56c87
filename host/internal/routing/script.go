package routing

import (
	"context"
	"errors"
	"os"
	"slices"

	"airlock/host/internal/approvals"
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
	otherwise := rules.Proxies.WithoutScripts()
	rules.Script = func(ctx context.Context, u *weburl.URL) ([]proxyconf.Config, string, error) {
		ways, note, err := r.askScript(ctx, script, u)
		if cause, scriptFailed := errors.AsType[proxyscript.Failure](err); scriptFailed {
			return r.withoutScript(script, otherwise, u, cause)
		}
		return ways, note, err
	}
}

// withoutScript gives the way to u where the script has failed, if there is one.
func (r *Router) withoutScript(
	script *proxyscript.Call, otherwise proxyconf.Config, u *weburl.URL, cause proxyscript.Failure,
) ([]proxyconf.Config, string, error) {
	named := "proxy script " + proxyscript.Name(script.Location)
	failure := fault.New(fault.ProxyFailed, "proxy-script", "the %s failed: %s", named, cause)
	if !script.OfSystem {
		return nil, "", failure.Fix("The user can correct the script or the proxyScript setting. " +
			"Airlock never falls back to a direct connection.")
	}
	if !r.canSkip(script, otherwise, u) {
		return nil, "", failure.Fix("It is the system's, and Airlock never falls back to a direct connection. " +
			`Away from its network, call net_fetch with proxy: "direct" (airlock fetch --proxy direct), ` +
			"or the user can set proxy: direct.")
	}
	if err := script.Audit("proxy", "skip-script", u.Origin(), "proxy-script"); err != nil {
		return nil, "", err
	}
	return []proxyconf.Config{otherwise}, "The system's " + named + " was not used: " + string(cause) + ".", nil
}

// canSkip reports whether a failed script can be done without: only the system's, and only where the system has a
// manual proxy for u or the user has said yes while it could not be loaded.
func (r *Router) canSkip(script *proxyscript.Call, proxies proxyconf.Config, u *weburl.URL) bool {
	manual, _ := proxyconf.Choose(proxies.Sources, u) // an unusable value gives no entry
	_, agreed := r.maySkip.Load(script.Location)
	return script.OfSystem && (manual.Entry != nil || agreed && !r.script.HasLoaded(script))
}

// AskIfScriptIsLost asks the user whether to connect directly, if the way to the call's target rests on a script of the
// system's that has never loaded. Call it before connecting: the browser's connections cannot wait for an answer.
func (r *Router) AskIfScriptIsLost(ctx context.Context, c *call.Call, rules egress.Rules) error {
	u, err := weburl.Parse(c.Target)
	if err != nil || !rules.Scripted(u) || fault.Is(rules.Policy.Check(u), fault.HostNotAllowed) {
		return nil //nolint:nilerr // the call refuses such a target by itself
	}
	_, script := r.findScript(c, &rules)
	if !script.OfSystem || r.canSkip(script, rules.Proxies, u) {
		return nil
	}
	cause, scriptFailed := errors.AsType[proxyscript.Failure](r.script.Check(ctx, script))
	if !scriptFailed {
		return nil // any other failure comes again, within the call's time limit
	}
	err = approvals.Ask(ctx, c, approvals.SkipScript(proxyscript.Name(script.Location), string(cause)))
	if err == nil {
		r.maySkip.Store(script.Location, true)
	}
	return err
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
			script.Location, script.OfSystem = proxies.ScriptURL, true
			return source, script
		}
	}
	return nil, nil
}

func (r *Router) askScript(
	ctx context.Context, script *proxyscript.Call, u *weburl.URL,
) (ways []proxyconf.Config, note string, err error) {
	choice, stale, err := r.script.Choose(ctx, script, u)
	if err != nil {
		return nil, "", err
	}
	if stale != "" {
		note = "The last good copy of the system's proxy script was used, since " + string(stale) + "."
	}
	var logins proxyconf.Config
	logins.AddEnvironment(proxyconf.Environment, os.Getenv)
	ways = proxyconf.ParseChoice(choice, logins.Proxies)
	ways = ways[:min(len(ways), maxScriptWays)]
	usable := func(way proxyconf.Config) bool { return describeWay(way) != proxyconf.WayUnusable }
	if !slices.ContainsFunc(ways, usable) {
		const example = `"PROXY host:8080; DIRECT"`
		return nil, "", proxyscript.Failure("its answer for " + u.Host + " is not a list such as " + example)
	}
	return ways, note, nil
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
	ways, _, err := r.askScript(ctx, script, u)
	if cause, scriptFailed := errors.AsType[proxyscript.Failure](err); scriptFailed {
		source.Script.Problem = string(cause)
		source.Script.Skipped = r.canSkip(script, rules.Proxies, u)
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

// ExplainTimeout adds to a timeout that a proxy script is not run, which a stopped guest cannot say. A network
// that has one usually drops direct connections in silence.
func (r *Router) ExplainTimeout(err error, proxies proxyconf.Config) error {
	at := slices.IndexFunc(proxies.Sources, func(source proxyconf.Source) bool { return source.PAC })
	if !fault.Is(err, fault.Timeout) || at < 0 {
		return err
	}
	if source := &proxies.Sources[at]; source.Script == nil && len(proxies.Proxies) == 0 {
		return fault.From(err).Fix("%s", source.ScriptAdvice())
	}
	return err
}
