package fetching

import (
	"context"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/guests"
	"airlock/hostfuncs"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// MaxProbeStep bounds each step of trying the probe URL.
const MaxProbeStep = 8 * time.Second

// StatusArguments are those of net_proxy_status.
type StatusArguments struct{ CheckReachability *bool }

// ProxyStatus is the net_proxy_status tool.
func (f *Fetcher) ProxyStatus(ctx context.Context, c *call.Call, arguments StatusArguments) (*call.Result, error) {
	release, err := f.takeSlot()
	if err != nil {
		return nil, err
	}
	defer release()
	probe, err := weburl.Parse(f.settings.ProbeURL)
	if err != nil {
		return nil, err
	}
	rules := f.router.RulesWithAllSources(c)
	input := abi.StatusInput{
		ProbeURL: probe.String(), Check: arguments.CheckReachability == nil || *arguments.CheckReachability,
	}
	grant := hostfuncs.Grant{Network: f.router.Network, UserAgent: f.settings.UserAgent,
		StepTimeout: min(f.settings.Timeout(), MaxProbeStep)}
	if input.Check {
		grant.Requests = 2 // a ping and the probe
		f.router.ForgetScript()
	}
	if err := f.router.ReportScript(ctx, c, &rules, probe); err != nil {
		return nil, err
	}
	grant.Rules = ProbeRules(rules, probe)
	input.Network = forGuest(&grant.Rules)
	return guests.JSONResult(f.runner.Run(ctx, c, abi.ExportProxyStatus, &input, grant, 4*MaxProbeStep))
}

// ProbeRules narrows rules to the probe's host. The user chose it, so it may be on their own network.
func ProbeRules(rules egress.Rules, probe *weburl.URL) egress.Rules {
	rules.Policy.AllowHosts = []string{probe.Name()}
	rules.Policy.Private = []policy.Exception{{HostPort: probe.HostPort(), ViaProxy: true}}
	return rules
}
