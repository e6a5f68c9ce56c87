package host

import (
	"context"
	"slices"
	"time"

	"airlock/hostfuncs"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

const maxProbeStep = 8 * time.Second

type statusArguments struct{ CheckReachability *bool }

func (c *call) proxyStatus(ctx context.Context, arguments statusArguments) (*Result, error) {
	release, err := c.takeSlot()
	if err != nil {
		return nil, err
	}
	defer release()
	probe, err := weburl.Parse(c.settings.ProbeURL)
	if err != nil {
		return nil, err
	}
	rules := c.rules(true)
	input := abi.StatusInput{
		ProbeURL: probe.String(), Check: arguments.CheckReachability == nil || *arguments.CheckReachability,
	}
	grant := hostfuncs.Grant{Network: c.network, UserAgent: c.settings.UserAgent,
		StepTimeout: min(milliseconds(c.settings.TimeoutMs), maxProbeStep)}
	if input.Check {
		grant.Requests = 2 // a ping and the probe
		c.proxyScript.Forget()
	}
	if err := c.reportScript(ctx, &rules, probe); err != nil {
		return nil, err
	}
	grant.Rules = probeRules(rules, probe)
	input.Network = forGuest(&grant.Rules)
	return plainResult(c.runGuest(ctx, abi.ExportProxyStatus, &input, grant, 4*maxProbeStep))
}

// probeRules narrows rules to the probe's host. The user chose it, so it may be on their own network.
func probeRules(rules egress.Rules, probe *weburl.URL) egress.Rules {
	rules.Policy.AllowHosts = []string{probe.Name()}
	rules.Policy.Private = []policy.Exception{{HostPort: probe.HostPort(), ViaProxy: true}}
	return rules
}

// explainTimeout adds what a guest that was stopped could not: that a proxy script was not used. A network
// that has one usually drops direct connections in silence.
func (c *call) explainTimeout(err error, proxies proxyconf.Config) error {
	at := slices.IndexFunc(proxies.Sources, func(source proxyconf.Source) bool { return source.PAC })
	if !fault.Is(err, fault.Timeout) || at < 0 {
		return err
	}
	source, timeout, cause := &proxies.Sources[at], fault.From(err), c.proxyScript.LastFailure()
	switch {
	case source.Script == nil && len(proxies.Proxies) == 0:
		return timeout.Fix("%s", source.ScriptAdvice())
	case source.Script != nil && cause != nil:
		return timeout.Fix("The system's proxy script %s was not used: %s. %s", source.Script.Name, cause, timeout.Hint)
	}
	return err
}
