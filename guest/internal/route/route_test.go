package route_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/route"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

// machine is a fake host: its settings, what its network does, and the calls that it got.
type machine struct {
	setting, variables, proxyDNS string
	windows                      proxyconf.InternetSettings
	// answers are the DNS answers, "none", or empty for a public address.
	answers                     string
	status                      int
	resolveErr, pingErr, getErr error

	calls []string
}

var (
	script   = proxyconf.InternetSettings{AutoConfigURL: "http://wpad/proxy.pac"}
	manual   = proxyconf.InternetSettings{ProxyEnable: 1, ProxyServer: "system:1"}
	down     = fault.New(fault.ProxyFailed, "proxy-not-listening", "nothing listens").Fix("Start it.")
	login    = fault.New(fault.ProxyFailed, "proxy-407", "it wants a password").Fix("Add one.")
	timedOut = fault.New(fault.Timeout, "time-out", "no answer").Fix("Try again.")
)

const fakeIP = "198.18.1.110"

func (m *machine) network() abi.Network {
	var c proxyconf.Config
	if m.setting != "" {
		c.AddExplicit(proxyconf.Setting, m.setting)
	}
	c.AddEnvironment(proxyconf.Environment, func(name string) string {
		_, rest, _ := strings.Cut(" "+m.variables, " "+name+"=")
		value, _, _ := strings.Cut(rest, " ")
		return value
	})
	c.AddWindows(m.windows)
	return abi.Network{Proxies: c.Sources, Policy: policy.Policy{MaxURLLength: 2048, ProxyDNS: cmp.Or(m.proxyDNS, policy.DNSCheck), FakeIP: policy.FakeIPHTTPS}}
}

func (m *machine) Resolve(string) (*abi.Resolved, error) {
	m.calls = append(m.calls, "resolve")
	lookup := policy.Lookup{Addresses: []string{cmp.Or(m.answers, "93.184.216.34")}, FakeIP: m.answers == fakeIP}
	if m.answers == "none" {
		lookup = policy.Lookup{Failure: "no such host"}
	}
	return &abi.Resolved{Handle: 7, Lookup: lookup}, m.resolveErr
}

func (m *machine) Get(request abi.GetRequest) (*abi.Response, error) {
	m.calls = append(m.calls, fmt.Sprintf("get(lookup %d, proxy %d)", request.Lookup, request.Proxy))
	return &abi.Response{Status: cmp.Or(m.status, 204)}, m.getErr
}

func (m *machine) Ping(proxy int) error {
	m.calls = append(m.calls, fmt.Sprintf("ping(%d)", proxy))
	return m.pingErr
}

func TestGet(t *testing.T) {
	for _, row := range []struct {
		machine           machine
		url, calls, gives string
	}{
		{machine{}, "https://a.test", "resolve get(lookup 7, proxy 0)", "pinned"},
		{machine{}, "https://93.184.216.34", "get(lookup 0, proxy 0)", "pinned"},
		{machine{variables: "https_proxy=s:1 http_proxy=p:1"}, "http://a.test", "resolve get(lookup 7, proxy 2)", "pinned"},
		{machine{setting: "p:1"}, "https://a.test", "resolve get(lookup 7, proxy 1)", "checked"},
		{machine{setting: "p:1", proxyDNS: "remote"}, "http://a.test", "get(lookup 0, proxy 1)", "proxy-resolved"},
		{machine{setting: "p:1", answers: "none"}, "https://a.test", "resolve get(lookup 7, proxy 1)", "proxy-resolved"},
		{machine{setting: "p:1", answers: "none"}, "http://a.test", "resolve", "proxyDns: remote"},
		{machine{setting: "p:1", answers: "10.0.0.1"}, "https://a.test", "resolve", "WEB_PRIVATE_ADDRESS_BLOCKED"},
		{machine{answers: fakeIP}, "https://a.test", "resolve get(lookup 7, proxy 0)", "proxy-resolved"},
		{machine{variables: "all_proxy=p:1 no_proxy=a.test", proxyDNS: "remote"}, "https://a.test", "resolve get(lookup 7, proxy 0)", "pinned"},
		{machine{variables: "all_proxy=p:1 no_proxy=*", answers: "10.0.0.1"}, "https://a.test", "resolve", "WEB_PRIVATE_ADDRESS_BLOCKED"},
		{machine{variables: "ALL_PROXY=socks4://p:1"}, "https://a.test", "", "ALL_PROXY (environment) cannot be used"},
		{machine{variables: "HTTPS_PROXY=p:1", getErr: down}, "https://a.test", "resolve get(lookup 7, proxy 1)", "Start it. The proxy comes from HTTPS_PROXY (environment)."},
		{machine{windows: script, answers: "none"}, "https://a.test", "resolve", "(PAC), which Airlock does not evaluate"},
		{machine{windows: script, getErr: timedOut}, "https://a.test", "resolve get(lookup 7, proxy 0)", "in the proxy setting or in https_proxy"},
	} {
		u, err := weburl.Parse(row.url)
		if err != nil {
			t.Fatal(err)
		}
		hop, err := route.Get(new(row.machine.network()), u, &row.machine)
		got := string(hop.Way.Guarantee)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, row.gives) || strings.Join(row.machine.calls, " ") != row.calls {
			t.Errorf("%s on %+v: %q, want %q after %q", row.url, row.machine, got, row.gives, row.calls)
		}
	}
}

func TestStatus(t *testing.T) {
	for _, row := range []struct {
		machine     machine
		facts, text string
	}{
		{machine{}, `{"effectiveProxy":null,"proxyReachable":null,"fakeIp":false,"probe":{"ok":true,"status":204}}`, "none (direct)"},
		{machine{variables: "https_proxy=u:hunter2@p:1", windows: manual}, `{"effectiveProxy":"http://p:1","processEnvProxy":"http://p:1","systemProxy":"http://system:1","proxyReachable":true}`, "comes from https_proxy (environment)"},
		{machine{setting: "direct", windows: manual}, `{"effectiveProxy":null,"systemProxy":"http://system:1"}`, "setting says direct"},
		{machine{variables: "no_proxy=*", windows: manual}, `{"effectiveProxy":null}`, `rule "*" of environment`},
		{machine{variables: "http_proxy=p:1"}, `{"effectiveProxy":"http://p:1","proxyReachable":true}`, "https goes direct"},
		{machine{variables: "all_proxy=p:1 no_proxy=probe.test"}, `{"proxyReachable":true}`, "the probe goes direct"},
		{machine{variables: "https_proxy=u:hunter2@"}, `{"effectiveProxy":null,"probe":{"ok":false,"step":"bad-proxy-value"}}`, "set, but unusable"},
		{machine{variables: "http_proxy=ftp://p"}, `{"effectiveProxy":null,"probe":{"ok":true}}`, "http_proxy (environment) cannot be used"},
		{machine{windows: script}, `{"effectiveProxy":null}`, "does not evaluate. Name the proxy"},
		{machine{setting: "p:1", pingErr: down}, `{"proxyReachable":false,"probe":{"ok":false,"status":0,"step":"proxy-not-listening"}}`, "comes from the proxy setting"},
		{machine{setting: "p:1", getErr: login}, `{"proxyReachable":true,"probe":{"ok":false,"step":"proxy-407"}}`, "Add one."},
		{machine{setting: "p:1", status: 403}, `{"probe":{"ok":false,"status":403}}`, "status 403"},
		{machine{answers: "none"}, `{"fakeIp":null,"probe":{"step":"dns"}}`, "no such host"},
		{machine{answers: fakeIP}, `{"fakeIp":true,"probe":{"ok":true}}`, "fake-IP mode"},
		{machine{resolveErr: fault.New(fault.PrivateAddress, "fake-ip", "denied")}, `{"fakeIp":true,"probe":{"ok":false}}`, "fake-IP mode"},
	} {
		out, err := route.Status(abi.StatusInput{Network: row.machine.network(), ProbeURL: "https://probe.test/", Check: true}, &row.machine)
		if err != nil || !holds(decode(t, out.JSON), decode(t, row.facts)) || !strings.Contains(out.Text, row.text) || strings.Contains(out.JSON+out.Text, "hunter2") {
			t.Errorf("%+v: %v\n%s\n%s", row.machine, err, out.JSON, out.Text)
		}
	}
}

func TestStatusWithoutACheckUsesNoNetwork(t *testing.T) {
	m := machine{setting: "p:1"}
	out, err := route.Status(abi.StatusInput{Network: m.network(), ProbeURL: "https://probe.test/"}, &m)
	if err != nil || len(m.calls) > 0 || !holds(decode(t, out.JSON), decode(t, `{"effectiveProxy":"http://p:1","probe":null,"proxyReachable":null}`)) {
		t.Errorf("%s, %v, after %v", out.JSON, err, m.calls)
	}
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

// holds reports whether got has each of the members of want. A null one may be absent.
func holds(got, want any) bool {
	members, isObject := want.(map[string]any)
	object, _ := got.(map[string]any)
	for key, member := range members {
		if !holds(object[key], member) {
			return false
		}
	}
	return isObject || got == want
}
