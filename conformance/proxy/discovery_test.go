package proxy_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestWhichSourceWins(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	live, socks, dead := lab.Tinyproxy(t, nil), lab.Microsocks(t, nil), deadProxy(t)
	expand := strings.NewReplacer("LIVE", live.HostPort, "SOCKS", socks.HostPort, "DEAD", dead).Replace
	for _, row := range []struct {
		argument, setting, environment string
		proxied                        bool
	}{
		{environment: "https_proxy=http://LIVE", proxied: true},
		{environment: "HTTPS_PROXY=LIVE", proxied: true},
		{environment: "ALL_PROXY=socks://SOCKS/", proxied: true},
		{environment: "https_proxy=LIVE HTTPS_PROXY=DEAD", proxied: true},
		{environment: "https_proxy= HTTPS_PROXY=LIVE", proxied: true},
		{environment: "HTTPS_PROXY=LIVE all_proxy=DEAD http_proxy=DEAD", proxied: true},
		{environment: "http_proxy=DEAD"},
		{setting: "http://LIVE", environment: "https_proxy=DEAD", proxied: true},
		{setting: "direct", environment: "https_proxy=DEAD"},
		{argument: "http://LIVE", setting: "http://DEAD", proxied: true},
		{argument: "direct", setting: "http://DEAD"},
	} {
		t.Run(fmt.Sprintf("%+v", row), func(t *testing.T) {
			settings, args := lab.Object{}, []string{"fetch", "https://a.test", "--json"}
			if row.setting != "" {
				settings["proxy"] = expand(row.setting)
			}
			if row.argument != "" {
				args = append(args, "--proxy", expand(row.argument))
			}
			home := lab.NewHome(t, settings)
			home.Env = strings.Fields(expand(row.environment))
			var page lab.Fetched
			home.Run(t, args...).Decode(t, &page)
			lab.Equal(t, "proxy", page.Proxy, row.proxied)
		})
	}
}

func TestNoProxy(t *testing.T) {
	listed, other := lab.NewSite(t, "www.example.com", hello), lab.NewSite(t, "a.test", hello)
	lab.NewSite(t, "b.test", hello)
	private := untouchable(t, "wiki.example.com", lab.PrivateIP())
	proxy := "all_proxy=" + lab.Tinyproxy(t, nil).URL

	session := serve(t, nil, proxy, "NO_PROXY=10.0.0.0/8, .example.com ,b.test:443 "+listed.IP.String()+"/32")
	for url, proxied := range map[string]bool{
		"http://www.example.com": false, "https://b.test": false, "http://" + listed.IP.String(): false,
		"http://a.test": true, "http://b.test": true, "http://" + other.IP.String(): true,
	} {
		wantWay(t, session.NetFetch(t, url), proxied, "pinned")
	}
	everything := serve(t, lab.Object{"proxyDns": "remote"}, proxy, "no_proxy=*")
	wantWay(t, everything.NetFetch(t, "https://a.test"), false, "pinned")
	for _, url := range []string{"http://" + private, "https://wiki.example.com"} {
		session.NetFetch(t, url).Fails(t, blocked)
		everything.NetFetch(t, url).Fails(t, blocked)
	}
}

// desktop stands in for GNOME: a gsettings that prints what set was last given.
func desktop(t *testing.T) (environment []string, set func(lines ...string)) {
	t.Helper()
	values := lab.WriteFile(t, "values", "")
	program := lab.WriteFile(t, "gsettings", "#!/bin/sh\ncat \"$LAB_GSETTINGS\"\n")
	environment = []string{"XDG_CURRENT_DESKTOP=GNOME", "LAB_GSETTINGS=" + values, "PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH")}
	return environment, func(lines ...string) {
		const schema = "org.gnome.system.proxy"
		lab.Check(t, os.WriteFile(values, []byte(schema+strings.Join(lines, "\n"+schema)+"\n"), 0o600))
	}
}

func TestTheSystemProxyChangesWithoutARestart(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	lab.NewSite(t, "b.test", hello)
	proxy := lab.Tinyproxy(t, nil)
	host, port, err := net.SplitHostPort(proxy.HostPort)
	lab.Check(t, err)
	environment, set := desktop(t)
	set(" mode 'none'")
	session := serve(t, nil, environment...)
	wantWay(t, session.NetFetch(t, "https://a.test"), false, "pinned")

	set(" mode 'manual'", " ignore-hosts ['localhost', 'b.test']", ".https host '"+host+"'", ".https port "+port)
	lab.Eventually(t, "the new proxy to be used", func() bool { return session.NetFetch(t, "https://a.test").Fetched(t).Proxy })
	wantWay(t, session.NetFetch(t, "https://b.test"), false, "pinned")
	lab.Equal(t, "systemProxy", session.Call(t, "net_proxy_status", noCheck).OK(t).Structured["systemProxy"], any(proxy.URL))

	serve(t, nil, append(environment, "https_proxy="+deadProxy(t))...).NetFetch(t, "https://a.test").Fails(t, proxyFailed, "https_proxy")
}

func TestAScriptThatTheSystemDiscoversIsExplained(t *testing.T) {
	untouchable(t, "wpad", lab.PrivateIP())
	environment, set := desktop(t)
	set(" mode 'auto'", " autoconfig-url ''")
	session := serve(t, nil, environment...)
	advice := []string{"PAC", "not evaluate", "https_proxy", "proxyScript"}
	lab.Contains(t, session.Call(t, "net_proxy_status", noCheck).OK(t).Text, advice...)
	session.NetFetch(t, "https://unknown.test").Fails(t, "WEB_DNS_RESOLUTION_FAILED", advice...)
}
