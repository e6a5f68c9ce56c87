//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

const scriptHosts = 6000

// listedHosts formats each host of a long list, whose last is the one that is fetched.
func listedHosts(format string) string {
	var list strings.Builder
	for n := range scriptHosts - 1 {
		fmt.Fprintf(&list, format, fmt.Sprintf("site-%d.example", n))
	}
	return list.String() + fmt.Sprintf(format, "small.test")
}

// proxyScript compares a script with the proxy setting, through the same proxy.
func proxyScript(t *testing.T, figures *table) {
	serveSmallPage(t)
	lab.Resolve(t, "*", lab.Serve(t, lab.PublicIP(), lab.TrustedCA().TLS(t, "*.small.test"), http.NotFoundHandler()).IP)
	proxy := lab.Squid(t, nil)
	answer := fmt.Sprintf("%q", "PROXY "+proxy.HostPort+"; DIRECT")
	plain := lab.NewHome(t, lab.Object{"proxy": proxy.URL}).Serve(t, nil)
	for _, style := range []struct{ name, text string }{
		{"in a table", "var hosts = {" + listedHosts("%q: 1,\n") + `}
			function FindProxyForURL(url, host) {
				for (var at = 0; ; at = host.indexOf(".", at) + 1) {
					if (hosts.hasOwnProperty(host.substring(at))) return ` + answer + `
					if (host.indexOf(".", at) < 0) return "DIRECT"
				}
			}`},
		{"in shExpMatch lines", "function FindProxyForURL(url, host) {\n" +
			listedHosts(`if (shExpMatch(host, "*%s")) return `+answer+"\n") + `return "DIRECT" }`},
	} {
		t.Run(style.name, func(t *testing.T) {
			server := lab.NewSiteAt(t, "pac.test", lab.PrivateIP(), lab.Page("text/plain", style.text))
			home := lab.NewHome(t, lab.Object{"proxyScript": "http://pac.test/proxy.pac"})
			command := func() { lab.Contains(t, home.Run(t, "fetch", smallURL).Want(t, 0).Stdout, "(via proxy)") }
			commandMs := inTurns(3, command)[0]

			scripted := home.Serve(t, nil)
			times := inTurns(40, fetchSmallPage(t, scripted), fetchSmallPage(t, plain))
			lab.Equal(t, "downloads of the script", server.Connections(), 5)
			figures.atMost("A script with 6,000 hosts "+style.name+" adds to a warm fetch", "%.2f ms", times[0]-times[1], 5)

			hosts := 0
			newHost := func(session *lab.Session) func() {
				return func() {
					hosts++
					name := fmt.Sprintf("n%d.small.test", hosts)
					lab.Equal(t, "proxy", session.NetFetch(t, "https://"+name).Fetched(t).Proxy, true)
				}
			}
			times = inTurns(10, newHost(scripted), newHost(plain))
			figures.note("  to the first fetch of a host", "%.1f ms", times[0]-times[1])
			figures.note("  airlock fetch with it, cached", "%.0f ms", commandMs)
			figures.note("  resident, beyond a server without it", "%.0f MB", lab.ResidentMB(t, scripted.Process.Pid)-lab.ResidentMB(t, plain.Process.Pid))
		})
	}
}
