package host

import (
	"context"
	"errors"
	"os"
	"slices"

	"airlock/host/internal/proxyscript"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// maxScriptWays is how much of a script's list is tried.
const maxScriptWays = 16

// useScript lets the proxyScript setting, or else the system's script, choose the ways of rules.
func (c *call) useScript(rules *egress.Rules) {
	source, script := c.findScript(&rules.Proxies)
	if source == nil {
		return
	}
	script.Audit = rules.Audit
	source.Script = &proxyconf.Script{Name: proxyscript.Name(script.Location)}
	named := "proxy script " + source.Script.Name
	otherwise := rules.Proxies.WithoutScripts()

	rules.Script = func(ctx context.Context, u *weburl.URL) ([]proxyconf.Config, string, error) {
		ways, err := c.askScript(ctx, script, u)
		cause, isScripts := errors.AsType[proxyscript.Failure](err)
		switch {
		case !isScripts:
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
func (c *call) findScript(proxies *proxyconf.Config) (*proxyconf.Source, *proxyscript.Call) {
	script := &proxyscript.Call{
		Modules: c.modules, Network: c.network, UserAgent: c.settings.UserAgent, Progress: c.Progress,
		PauseClock: pauseClock,
	}
	for i := range proxies.Sources {
		switch source := &proxies.Sources[i]; {
		case source.Name == proxyconf.ScriptSetting:
			script.Location = c.settings.ProxyScript
			return source, script
		case source.PAC && proxies.ScriptURL != "" && c.modules.Has(abi.ModuleProxyScript):
			script.Location, script.Optional = proxies.ScriptURL, true
			return source, script
		}
	}
	return nil, nil
}

func (c *call) askScript(ctx context.Context, script *proxyscript.Call, u *weburl.URL) ([]proxyconf.Config, error) {
	choice, err := c.proxyScript.Choose(ctx, script, u)
	if err != nil {
		return nil, err
	}
	var logins proxyconf.Config
	logins.AddEnvironment(proxyconf.Environment, os.Getenv)
	ways := proxyconf.ParseChoice(choice, logins.Proxies)
	ways = ways[:min(len(ways), maxScriptWays)]
	if !slices.ContainsFunc(ways, func(way proxyconf.Config) bool {
		return describeWay(way) != proxyconf.WayUnusable
	}) {
		return nil, proxyscript.Failure("its answer for " + u.Host +
			" is not a list such as \"PROXY host:8080; DIRECT\"")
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

// reportScript puts into the source of rules what its script says of u.
func (c *call) reportScript(ctx context.Context, rules *egress.Rules, u *weburl.URL) error {
	source, script := c.findScript(&rules.Proxies)
	if !rules.Scripted(u) {
		return nil
	}
	script.Audit = rules.Audit
	ways, err := c.askScript(ctx, script, u)
	if cause, isScripts := errors.AsType[proxyscript.Failure](err); isScripts {
		source.Script.Problem = string(cause)
		return nil
	}
	for _, way := range ways {
		source.Script.Choice = append(source.Script.Choice, describeWay(way))
	}
	return err
}

// knownProxies returns the proxies that the user has set up, with those that their script names for target.
func (c *call) knownProxies(ctx context.Context, rules *egress.Rules, target *weburl.URL) []proxyconf.Proxy {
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
