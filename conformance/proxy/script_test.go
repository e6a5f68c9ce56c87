package proxy_test

import (
	"encoding/json"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const scriptType = "application/x-ns-proxy-autoconfig"

// script returns a proxy script whose function has this body.
func script(body string) string { return "function FindProxyForURL(url, host) {\n" + body + "\n}\n" }

// byHost returns a proxy script that looks its answer up by the host's first label.
func byHost(t *testing.T, answers map[string]string) string {
	t.Helper()
	table, err := json.Marshal(answers)
	lab.Check(t, err)
	return script("return " + string(table) + "[host.split('.')[0]]")
}

func scriptFile(t *testing.T, text string) lab.Object {
	t.Helper()
	return lab.Object{"proxyScript": lab.WriteFile(t, "proxy.pac", text)}
}

// sites serves hello at each NAME.test.
func sites(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		lab.NewSite(t, name+".test", hello)
	}
}

// audited lists a home's audit lines as "capability action target verdict reason".
func audited(t *testing.T, home *lab.Home) string {
	t.Helper()
	var lines []string
	for line := range strings.Lines(home.Read(t, "airlock/audit.jsonl")) {
		var entry struct{ Capability, Action, Target, Verdict, Reason string }
		lab.Check(t, json.Unmarshal([]byte(line), &entry))
		lines = append(lines, strings.Join([]string{entry.Capability, entry.Action, entry.Target, entry.Verdict, entry.Reason}, " "))
	}
	return strings.Join(lines, "\n")
}

func TestAScriptChoosesTheWayOfEachHop(t *testing.T) {
	sites(t, "web", "socks", "direct", "locked")
	lab.NewSite(t, "hop.test", redirector)
	private := untouchable(t, "private.test", lab.PrivateIP())
	web, socks := lab.Tinyproxy(t, nil), lab.Microsocks(t, nil)
	locked := lab.Tinyproxy(t, url.UserPassword("staff", "marker"))
	text := byHost(t, map[string]string{
		"web": "PROXY " + web.HostPort, "socks": "SOCKS5 " + socks.HostPort, "direct": "DIRECT", "hop": "DIRECT",
		"locked": "PROXY " + locked.HostPort, "private": "PROXY " + web.HostPort + "; DIRECT",
	})
	var downloads atomic.Int32
	lab.NewSiteAt(t, "config.internal", lab.PrivateIP(), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved.pac" {
			downloads.Add(1)
			lab.Page(scriptType, text)(w, r)
			return
		}
		lab.Redirect("/moved.pac")(w, r)
	}))
	home := lab.NewHome(t, lab.Object{"proxyScript": "http://config.internal/proxy.pac?secret=marker"})
	home.Env = []string{"https_proxy=" + locked.URL}
	session := home.Serve(t, nil)

	wantWay(t, session.NetFetch(t, "https://web.test"), true, "checked")
	wantWay(t, session.NetFetch(t, "https://direct.test"), false, "pinned")
	wantWay(t, session.NetFetch(t, "http://socks.test"), true, "pinned")
	wantWay(t, session.NetFetch(t, "https://locked.test"), true, "checked")
	wantWay(t, session.NetFetch(t, "https://hop.test/?https://web.test/"), true, "checked")
	lab.Contains(t, session.WebFetch(t, "https://socks.test").OK(t).Text, "(via proxy)", "hello")
	lab.Equal(t, "the HTTP proxy's requests", requests(t, web), "CONNECT web.test:443")
	lab.Contains(t, socks.Log(t), "socks.test:443")
	lab.Equal(t, "downloads of the script", downloads.Load(), 1)

	t.Run("the address checks apply", func(t *testing.T) {
		for _, target := range []string{"https://private.test", "http://" + private, "http://config.internal/proxy.pac"} {
			session.NetFetch(t, target).Fails(t, blocked)
		}
		lab.Lacks(t, web.Log(t), "private.test", private)
	})
	t.Run("its proxies count as the user's", func(t *testing.T) {
		wantWay(t, session.NetFetch(t, "https://web.test", lab.Object{"proxy": web.URL}), true, "checked")
		session.NetFetch(t, "https://web.test", lab.Object{"proxy": deadProxy(t)}).Fails(t, "APPROVAL_REQUIRED")
	})
	log := audited(t, home)
	lab.Contains(t, log, "proxy load-script http://config.internal allowed", "dial dns_resolve https://web.test allowed",
		"proxy proxy_get https://web.test/ allowed", "dial proxy_get https://direct.test/ allowed")
	lab.Lacks(t, log+session.Call(t, "net_proxy_status", noCheck).OK(t).Text, "marker")
}

func TestAScriptsListFallsOverInItsOrder(t *testing.T) {
	sites(t, "second", "last", "odd")
	for _, name := range []string{"nowhere.test", "refused.test"} {
		untouchable(t, name, lab.PublicIP())
	}
	first, second, dead := lab.Tinyproxy(t, nil), lab.Tinyproxy(t, nil), deadProxy(t)
	rude := lab.Listen(t, lab.PrivateIP(), 3128).Handle(func(net.Conn) {}).Addr().String()
	locked := lab.Tinyproxy(t, url.UserPassword("staff", "secret"))
	home := lab.NewHome(t, scriptFile(t, byHost(t, map[string]string{
		"second":  "PROXY " + dead + "; PROXY " + rude + "; PROXY " + first.HostPort + "; PROXY " + second.HostPort + "; DIRECT",
		"last":    "PROXY " + dead + "; SOCKS " + dead + "; DIRECT",
		"odd":     " QUIC a:1;; proxy\t" + first.HostPort + ";",
		"nowhere": "PROXY " + dead + "; PROXY no-such-proxy.test:8080",
		"refused": "PROXY " + locked.HostPort + "; DIRECT",
	})))
	session := home.Serve(t, nil)

	result := session.NetFetch(t, "https://second.test")
	wantWay(t, result, true, "checked")
	lab.Contains(t, result.Text, dead+" is not listening", rude+" closed the connection")
	wantWay(t, session.NetFetch(t, "https://last.test"), false, "pinned")
	wantWay(t, session.NetFetch(t, "https://odd.test"), true, "checked")
	lab.Equal(t, "the first live proxy's requests", requests(t, first), "CONNECT second.test:443, CONNECT odd.test:443")
	lab.Equal(t, "the second's", requests(t, second), "")
	session.NetFetch(t, "https://nowhere.test").Fails(t, proxyFailed, dead, "no-such-proxy.test", "proxy.pac")
	session.NetFetch(t, "https://refused.test").Fails(t, proxyFailed, "407")
	lab.Contains(t, audited(t, home), "dial fall-over https://last.test allowed proxy-not-listening")
}

func TestWithRemoteDNSOnlyADirectWayIsLookedUp(t *testing.T) {
	sites(t, "proxied")
	untouchable(t, "private.test", lab.PrivateIP())
	settings := scriptFile(t, byHost(t, map[string]string{
		"proxied": "PROXY " + lab.Squid(t, nil).HostPort + "; DIRECT", "private": "PROXY " + deadProxy(t) + "; DIRECT",
	}))
	settings["proxyDns"] = "remote"
	home := lab.NewHome(t, settings)
	session := home.Serve(t, nil)
	wantWay(t, session.NetFetch(t, "http://proxied.test"), true, "proxy-resolved")
	session.NetFetch(t, "http://private.test").Fails(t, blocked)
	lab.Lacks(t, audited(t, home), "dns_resolve http://proxied.test")
}

func TestAScriptsLookupsAreAudited(t *testing.T) {
	sites(t, "a")
	var queries atomic.Int32
	lab.ResolveFunc(t, "intranet.corp.test", func(lab.Query) []netip.Addr {
		queries.Add(1)
		return []netip.Addr{netip.MustParseAddr("10.1.2.3")}
	})
	// myIpAddress asks for the route to this address, so it is the lab's own, and so is the answer.
	lab.Own(t, netip.MustParseAddr("192.0.2.1"))
	settings := scriptFile(t, script(`
		var inOffice = isInNet("intranet.corp.test", "10.0.0.0", "255.0.0.0") && !isResolvable("absent.corp.test")
		var isMine = myIpAddress() != "127.0.0.1"
		return inOffice && isMine && url == "https://a.test/" ? "PROXY `+lab.Tinyproxy(t, nil).HostPort+`" : "DIRECT"`))
	settings["denyHosts"] = []string{"denied.test"}

	unwritable := lab.NewHome(t, settings)
	lab.Check(t, os.Mkdir(unwritable.Path("airlock/audit.jsonl"), 0o700))
	unwritable.Serve(t, nil).NetFetch(t, "https://a.test").Fails(t, "WEB_PROVIDER_ERROR", "audit log")
	home := lab.NewHome(t, settings)
	session := home.Serve(t, nil)
	session.NetFetch(t, "https://denied.test").Fails(t, "WEB_HOST_NOT_ALLOWED")
	lab.Equal(t, "queries so far", queries.Load(), 0)

	wantWay(t, session.NetFetch(t, "https://a.test/private/path?token=1"), true, "checked")
	lab.Contains(t, audited(t, home),
		"dial dns_resolve intranet.corp.test allowed proxy-script", "dial dns_resolve absent.corp.test allowed proxy-script")
	before := queries.Load()
	wantWay(t, session.NetFetch(t, "https://a.test/again"), true, "checked")
	lab.Equal(t, "queries after a second fetch", queries.Load(), before)
}

func TestABrokenScriptSettingStopsTheFetch(t *testing.T) {
	sites(t, "fine")
	causes := map[string]string{
		"throws": "no route today", "spins": "was stopped", "swells": "memory", "garbles": "is not a list",
		"empty": "is not a list", "forgets": "returned no string", "asks": "more than 16 names",
	}
	for name := range causes {
		untouchable(t, name+".test", lab.PublicIP())
	}
	settings := scriptFile(t, script(`switch (host) {
		case "throws.test": throw new Error("no route today")
		case "spins.test": for (;;) {}
		case "swells.test": return new ArrayBuffer(1e9)
		case "garbles.test": return "proxy.corp.test:8080"
		case "empty.test": return ""
		case "asks.test": for (var i = 0; ; i++) dnsResolve("n" + i + ".test")
		case "fine.test": return "DIRECT"
	}`))
	session := serve(t, settings)
	for name, cause := range causes {
		session.NetFetch(t, "https://"+name+".test").Fails(t, proxyFailed, "proxy.pac", cause)
	}
	wantWay(t, session.NetFetch(t, "https://fine.test"), false, "pinned")

	t.Run("an edit takes effect", func(t *testing.T) {
		lab.Check(t, os.WriteFile(settings["proxyScript"].(string), []byte("function FindProxyForURL( {"), 0o600))
		lab.Eventually(t, "the edit to be read", func() bool { return session.NetFetch(t, "https://fine.test").IsError })
		session.NetFetch(t, "https://throws.test").Fails(t, proxyFailed, "not valid JavaScript")
	})

	lab.NewSite(t, "gone.test", http.NotFoundHandler())
	lab.NewSite(t, "huge.test", lab.Page(scriptType, strings.Repeat(" ", 5<<20)))
	lab.NewSite(t, "downgrade.test", lab.Redirect("http://throws.test/"))
	for location, cause := range map[string]string{
		"file:///no/such%20file.pac": "/no/such file.pac failed: it cannot be read: no such file", t.TempDir(): "not a file",
		"https://gone.test/": "404", "https://huge.test/": "4 MB", "https://downgrade.test/": "less secure",
		"http://" + deadProxy(t): "refused",
	} {
		output := lab.NewHome(t, lab.Object{"proxyScript": location}).Run(t, "fetch", "https://throws.test").Want(t, 1)
		lab.Contains(t, output.Stderr, proxyFailed, cause)
	}
}

func TestStatusAndDoctorShowTheScriptAndItsChoice(t *testing.T) {
	lab.NewSite(t, "probe.test", noContent)
	proxy, dead := lab.Tinyproxy(t, nil), deadProxy(t)
	settings := scriptFile(t, script(`return "PROXY `+dead+`; PROXY `+proxy.HostPort+`; DIRECT"`))
	settings["probeUrl"] = probeURL
	home := lab.NewHome(t, settings)
	session := home.Serve(t, nil)
	shown := []string{settings["proxyScript"].(string), "chooses http://" + dead + ", then " + proxy.URL + ", then direct"}

	var unchecked, checked status
	result := session.Call(t, "net_proxy_status", noCheck)
	result.Decode(t, &unchecked)
	lab.Contains(t, result.Text, shown...)
	lab.Equal(t, "the first choice", unchecked.EffectiveProxy, "http://"+dead)
	lab.Equal(t, "requests without a check", requests(t, proxy), "")
	session.Call(t, "net_proxy_status", nil).Decode(t, &checked)
	lab.Equal(t, "the status", checked, status{
		EffectiveProxy: proxy.URL, Note: checked.Note, ProxyReachable: true, Probe: probe{URL: probeURL, Status: 204, OK: true},
	})
	lab.Contains(t, home.Run(t, "doctor").Want(t, 0).Stdout, shown...)

	lab.Check(t, os.Remove(settings["proxyScript"].(string)))
	lab.Contains(t, home.Run(t, "doctor").Want(t, 1).Stdout, "cannot be read", "proxyScript")
}

func TestTheBrowserFollowsTheScript(t *testing.T) {
	app := http.NewServeMux()
	app.Handle("/{$}", lab.Page("text/html", `<script>
		fetch("/api/items"); fetch("https://cdn.test/a", {mode: "no-cors"}).then(() => fetch("/api/after"))
	</script>`))
	app.Handle("/api/", lab.Page("application/json", `{"ok":true}`))
	lab.NewSite(t, "app.test", app)
	sites(t, "cdn")
	proxy := lab.Tinyproxy(t, nil)
	settings := scriptFile(t, script(`return host == "app.test" ? "PROXY `+deadProxy(t)+`; PROXY `+proxy.HostPort+`" : "DIRECT"`))
	settings["caFile"] = lab.TrustedCA().File
	agent := rig.NewAgent(t, rig.NewHome(t, settings))

	agent.Authorize(t, "https://app.test")
	agent.Recon(t, "https://app.test/").Has(t, "GET /api/items", "GET /api/after")
	lab.Contains(t, requests(t, proxy), "CONNECT app.test:443")
	lab.Lacks(t, proxy.Log(t), "cdn.test")
	lab.Contains(t, audited(t, agent.Home), "proxy fall-over https://app.test allowed proxy-not-listening")
}
