package inspect

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"

	"airlock/host/internal/call"
	"airlock/host/internal/fetching"
	"airlock/host/internal/routing"
	"airlock/host/internal/store"
	"airlock/host/internal/tools"
	"airlock/host/settings"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// The states of a [Finding]. A warning concerns a part that fetches can do without.
const (
	StateOK      = "ok"
	StateWarning = "warning"
	StateProblem = "problem"
)

// Finding is what [Diagnose] found about one part.
type Finding struct {
	Part   string `json:"part"`
	State  string `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func finding(part, detail string, stateIfErr string, err error) Finding {
	if failure := fault.From(err); failure != nil {
		return Finding{part, stateIfErr, failure.Message, failure.Hint}
	}
	return Finding{Part: part, State: StateOK, Detail: detail}
}

// Diagnose checks the settings, the guest, the proxy, DNS, the browser, the way to ask and the data folder. It goes on
// past a problem where it can. module and modules are as package wasm gives them; settingsFile is as for
// [settings.Load].
func Diagnose(
	ctx context.Context, module func() ([]byte, error), modules map[string]func() ([]byte, error), settingsFile string,
) []Finding {
	home, err := settings.Home()
	if err != nil {
		return []Finding{finding("data", "", StateProblem, err)}
	}
	loaded, err := settings.Load(settingsFile, home)
	findings := []Finding{settingsFinding(&loaded, home, err)}
	// Wrong settings may have named a proxy or a probe, so nothing is sent without them.
	online := err == nil
	if !online {
		loaded = settings.Default()
		loaded.Proxy = settings.ProxyDirect // or the system's proxy script would be loaded
	}
	options := tools.Options{Modules: modules, Settings: &loaded, Home: home, OneCall: true}
	toolbox, err := startGuest(ctx, module, options)
	findings = append(findings,
		finding("guest", "Airlock "+tools.Version+": the module loads and starts", StateProblem, err))
	if err == nil {
		defer toolbox.Close()
	}
	if err == nil && online {
		findings = append(findings, proxyFinding(ctx, toolbox), dnsFinding(ctx, toolbox.Router, home))
	} else {
		for _, part := range []string{"proxy", "dns"} {
			findings = append(findings,
				Finding{part, StateWarning, "not checked", "Fix the problem above, then run this again."})
		}
	}
	chrome, err := browser.Find(loaded.ChromePath)
	return append(findings, finding("browser", chrome, StateWarning, err), askingFinding(&loaded, home),
		dataFinding(home))
}

func settingsFinding(loaded *settings.Settings, home string, err error) Finding {
	if _, nodeErr := settings.ReadCertificates(os.Getenv(settings.NodeCAVar)); err == nil && nodeErr != nil {
		return Finding{"settings", StateWarning, settings.NodeCAVar + " is ignored: " + nodeErr.Error(),
			"Point it at a file of PEM certificates, or unset it."}
	}
	return finding("settings",
		cmp.Or(strings.Join(loaded.Sources, ", then "), "the defaults; there is no "+settings.File(home)),
		StateProblem, err)
}

func startGuest(
	ctx context.Context, module func() ([]byte, error), options tools.Options,
) (_ *tools.Toolbox, err error) {
	options.Module, err = module()
	if err != nil {
		return nil, err
	}
	toolbox, err := tools.Open(options)
	if err != nil {
		return nil, err
	}
	offline := tools.Request{Tool: "net_proxy_status", Arguments: map[string]bool{"checkReachability": false}}
	if _, err := toolbox.Call(ctx, offline); err != nil {
		_ = toolbox.Close()
		return nil, err
	}
	return toolbox, nil
}

func proxyFinding(ctx context.Context, toolbox *tools.Toolbox) Finding {
	var status struct {
		EffectiveProxy, Note string
		Script               struct {
			Choice  []string
			Problem string
		}
		Probe struct {
			OK               bool
			URL, Error, Hint string
		}
	}
	result, err := toolbox.Call(ctx, tools.Request{Tool: "net_proxy_status"})
	if err == nil {
		err = json.Unmarshal(result.Structured.(json.RawMessage), &status)
	}
	route := cmp.Or(status.EffectiveProxy, "none (direct)")
	if err == nil && !status.Probe.OK {
		detail := route + "; the probe failed: " + status.Probe.Error
		if len(status.Script.Choice) > 0 {
			detail += ". " + status.Note
		}
		return Finding{"proxy", StateProblem, detail, status.Probe.Hint}
	}
	detail := route + "; " + status.Probe.URL + " answers. " + status.Note
	if status.EffectiveProxy != "" {
		detail += " " + toolbox.Router.SignInUsed()
	}
	if status.Script.Problem != "" {
		return Finding{"proxy", StateWarning, detail,
			"That is normal away from the script's network. To skip it, set proxy: direct."}
	}
	return finding("proxy", detail, StateProblem, err)
}

// dnsFinding looks up the probe's host, as a fetch would.
func dnsFinding(ctx context.Context, router *routing.Router, home string) Finding {
	probe, err := weburl.Parse(router.Settings.ProbeURL)
	if err != nil {
		return finding("dns", "", StateProblem, err)
	}
	c := &call.Call{Trail: tools.AuditLog(home).Trail("doctor")}
	rules := fetching.ProbeRules(router.Rules(c), probe)
	hasProxy := len(rules.Proxies.Proxies) > 0 || rules.Scripted(probe)
	if probe.Addr.IsValid() || rules.Policy.ProxyDNS == policy.DNSRemote && hasProxy {
		return finding("dns", "not checked, since the probe needs no local lookup", "", nil)
	}
	if err := c.Trail.Allow(hostfuncs.Dial, abi.FuncResolve, probe.Origin(), "lookup"); err != nil {
		return finding("dns", "", StateProblem, err)
	}
	ctx, cancel := context.WithTimeout(ctx, fetching.MaxProbeStep)
	defer cancel()
	lookup := router.Network.Lookup(ctx, &rules, probe)
	answer := probe.Host + " resolves to " + strings.Join(lookup.Addresses[:min(len(lookup.Addresses), 2)], ", ")
	switch failed := "the lookup of " + probe.Host + " failed: " + lookup.Failure; {
	case lookup.Failure != "" && hasProxy:
		return Finding{"dns", StateWarning, failed,
			"https works through the proxy without it. For plain http too, set proxyDns: remote."}
	case lookup.Failure != "":
		return Finding{"dns", StateProblem, failed,
			"Check the network's DNS. If it reaches the web only through a proxy, name that in the proxy setting."}
	case lookup.FakeIP && router.Settings.FakeIP == policy.FakeIPDeny:
		return Finding{"dns", StateProblem, answer + ", a fake IP, and fakeIp: deny refuses every such name",
			"Set fakeIp: https, or turn off the proxy's fake-IP mode."}
	case lookup.FakeIP:
		answer += ", a fake IP from a proxy's DNS; with fakeIp: " + router.Settings.FakeIP +
			", fetches go ahead as proxy-resolved"
	}
	return finding("dns", answer, "", nil)
}

func dataFinding(home string) Finding {
	if err := tools.AuditLog(home).Trail("doctor").Allow("store", "check", "", "writable"); err != nil {
		return finding("data", "", StateProblem, err)
	}
	stored := store.In(home)
	for _, dir := range []string{tools.CacheDir(home), stored.Profile()} {
		if info, err := os.Stat(dir); err == nil && runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			return Finding{"data", StateWarning, "other users can open " + dir, "Make it private with chmod 700."}
		}
	}
	sites, err := stored.Sites()
	playbooks, problems := stored.Playbooks()
	if len(problems) > 0 {
		err = cmp.Or(err, problems[0])
	}
	return finding("data", fmt.Sprintf("%s is writable; sites: %d, playbooks: %d", home, len(sites), len(playbooks)),
		StateProblem, err)
}
