package hostfuncs_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"path/filepath"
	"testing"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

func TestGuestCannotDodgeAProxyScript(t *testing.T) {
	const url = "https://a.test/"
	var reached string
	network := egress.New(nil)
	network.Resolve = func(_ context.Context, name string) ([]netip.Addr, error) {
		reached += name
		return nil, errors.New("no DNS")
	}
	network.Dial = func(_ context.Context, hostPort string) (net.Conn, error) {
		reached += hostPort
		return nil, errors.New("no network")
	}
	rules := egress.Rules{Policy: policy.Policy{MaxURLLength: 100, ProxyDNS: policy.DNSRemote}}
	rules.Proxies.AddWindows(proxyconf.InternetSettings{ProxyEnable: 1, ProxyServer: "manual:1"})
	rules.Proxies.Sources[0].Script = &proxyconf.Script{}
	rules.Script = func(context.Context, *weburl.URL) ([]proxyconf.Config, string, error) {
		return proxyconf.ParseChoice("PROXY chosen:1", nil), "", nil
	}
	trail := audit.Open(filepath.Join(t.TempDir(), "audit.jsonl")).Trail("test")

	for _, row := range []struct {
		function        string
		request         any
		reason, reached string
	}{
		{abi.FuncResolve, abi.ResolveRequest{URL: url}, "needless-lookup", ""},
		{abi.FuncPinnedGet, abi.GetRequest{URL: url}, "wrong-route", ""},
		{abi.FuncPinnedGet, abi.GetRequest{URL: url, Proxy: abi.ByScript}, "wrong-route", ""},
		{abi.FuncProxyGet, abi.GetRequest{URL: url, Proxy: 1}, "wrong-route", ""},
		{abi.FuncProxyGet, abi.GetRequest{URL: "http://10.0.0.1/", Proxy: abi.ByScript}, "private-network", ""},
		{abi.FuncProxyGet, abi.GetRequest{URL: url, Proxy: abi.ByScript}, "proxy-not-listening", "chosen:1"},
	} {
		reached = ""
		call := hostfuncs.NewCall(hostfuncs.Grant{Functions: []string{row.function}, Network: network, Rules: rules, Requests: 1}, trail)
		encoded, err := call.Invoke(t.Context(), row.function, abi.Encode(row.request))
		call.Close()
		var reply abi.Reply[abi.Response]
		err = errors.Join(err, abi.Decode(encoded, &reply))
		if err != nil || reply.Error == nil || reply.Error.Reason != row.reason || reached != row.reached {
			t.Errorf("%s %+v: %v, %+v, and it reached %q", row.function, row.request, err, reply.Error, reached)
		}
	}
}
