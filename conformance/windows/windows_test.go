package windows_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

const edge = "Program Files (x86)/Microsoft/Edge/Application/"

// TestUnderWine is one test, so that its parts share a machine. They take turns, since they share its registry too.
func TestUnderWine(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"a.test", "b.test", "www.bypassed.test"} {
		lab.NewSite(t, name, lab.Page("text/html; charset=utf-8", "<h1>你好</h1><p>hello</p>"))
	}
	goForWindows(t, "build", "-o", m.path(edge+"msedge.exe"), "./standin")

	t.Run("fetch", m.fetch)
	t.Run("the registry's proxy", m.registryProxy)
	t.Run("proxy scripts", m.proxyScripts)
	t.Run("proxy sign-in", m.proxySignIn)
	t.Run("doctor", m.doctor)
	t.Run("approvals", m.approvals)
	t.Run("stored files under concurrent use", m.concurrentUse)
	t.Run("package tests", m.packageTests)
	t.Run("a stand-in browser", m.standInBrowser)
}

// proxied fetches a page, and reports whether that went through a proxy.
func proxied(t *testing.T, session *lab.Session, url string) bool {
	t.Helper()
	page := session.NetFetch(t, url).Fetched(t)
	lab.Contains(t, page.Body, "# 你好")
	return page.Proxy
}

func privateSite(t *testing.T, name string) {
	t.Helper()
	lab.NewSiteAt(t, name, lab.PrivateIP(), lab.Page("text/plain", "inside"))
}

func (m *machine) fetch(t *testing.T) {
	home := m.newHome(t, nil)
	lab.Contains(t, home.Run(t, "fetch", "https://a.test/").Want(t, 0).Stdout, "(direct)", "# 你好")

	ip := lab.PrivateIP()
	lab.Resolve(t, "private.test", ip)
	lab.Tripwire(t, ip, 80)
	stranger := lab.Serve(t, lab.PublicIP(), lab.NewCA(t, "Unknown Root").TLS(t, "stranger.test"), http.NotFoundHandler())
	lab.Resolve(t, "stranger.test", stranger.IP)
	session := home.Serve(t, nil)
	session.NetFetch(t, "http://private.test").Fails(t, "WEB_PRIVATE_ADDRESS_BLOCKED")
	session.NetFetch(t, "https://unknown.test").Fails(t, "WEB_DNS_RESOLUTION_FAILED", "no such host")
	session.NetFetch(t, "https://stranger.test").Fails(t, "WEB_TLS_FAILED", "Unknown Root")
	session.NetFetch(t, "https://a.test:444").Fails(t, "WEB_PROVIDER_ERROR", "cannot connect")
	lab.Contains(t, home.Run(t, "audit").Want(t, 0).Stdout, "https://a.test/", "refused")
}

func (m *machine) registryProxy(t *testing.T) {
	first, second, socks := lab.Tinyproxy(t, nil), lab.Tinyproxy(t, nil), lab.Microsocks(t, nil)
	session := m.newHome(t, nil).Serve(t, nil)
	becomes := func(proxy *lab.Proxy) {
		t.Helper()
		lab.Eventually(t, proxy.URL+" to be used", func() bool {
			return proxied(t, session, "https://a.test") && strings.Contains(proxy.Log(t), "a.test:443")
		})
	}
	m.set(t, internetSettings, "ProxyServer", "REG_SZ", first.HostPort)
	m.set(t, internetSettings, "ProxyOverride", "REG_SZ", "*.bypassed.test;<local>")
	lab.Equal(t, "proxied before it is enabled", proxied(t, session, "https://a.test"), false)

	m.set(t, internetSettings, "ProxyEnable", "REG_DWORD", "1")
	becomes(first)
	lab.Equal(t, "a bypassed host is proxied", proxied(t, session, "https://www.bypassed.test"), false)
	status := session.Call(t, "net_proxy_status", lab.Object{"checkReachability": false}).OK(t)
	lab.Contains(t, status.Text, "Proxy: "+first.URL, "Windows Internet Settings", "*.bypassed.test")

	m.set(t, internetSettings, "ProxyServer", "REG_SZ", "http="+first.HostPort+";https="+second.HostPort)
	becomes(second)
	m.set(t, `HKCU\Environment`, "HTTPS_PROXY", "REG_SZ", socks.URL) // as setx does
	becomes(socks)
}

func (m *machine) proxyScripts(t *testing.T) {
	scripted, manual := lab.Tinyproxy(t, nil), lab.Tinyproxy(t, nil)
	dead := lab.PrivateIP()
	lab.Own(t, dead)
	lab.Own(t, netip.MustParseAddr("192.0.2.1")) // myIpAddress asks for the route to it
	script := fmt.Sprintf("function FindProxyForURL(url, host) {\r\n"+
		"return host == 'a.test' && isResolvable(host) && myIpAddress() != '127.0.0.1' ? 'PROXY %s:1; PROXY %s' : 'DIRECT' }",
		dead, scripted.HostPort)
	lab.NewSiteAt(t, "pac.test", lab.PrivateIP(), lab.Page("application/x-ns-proxy-autoconfig", script))
	m.set(t, internetSettings, "ProxyEnable", "REG_DWORD", "1")
	m.set(t, internetSettings, "ProxyServer", "REG_SZ", manual.HostPort)
	m.set(t, internetSettings, "AutoConfigURL", "REG_SZ", "http://pac.test/proxy.pac")

	session := m.newHome(t, nil).Serve(t, nil)
	lab.Equal(t, "a.test is proxied", proxied(t, session, "https://a.test"), true)
	lab.Equal(t, "b.test is proxied", proxied(t, session, "https://b.test"), false)
	lab.Contains(t, scripted.Log(t), "CONNECT a.test:443")
	lab.Lacks(t, manual.Log(t), ".test")

	m.set(t, internetSettings, "AutoConfigURL", "REG_SZ", "http://office.test/proxy.pac")
	lab.Eventually(t, "the manual proxy to take over", func() bool { return proxied(t, session, "https://b.test") })
	lab.Contains(t, session.NetFetch(t, "https://b.test").OK(t).Text, "http://office.test/proxy.pac was not used")

	lab.Check(t, os.WriteFile(m.path("代理 script.pac"), []byte(script), 0o600))
	fromFile := m.newHome(t, lab.Object{"proxyScript": `C:\代理 script.pac`})
	lab.Contains(t, fromFile.Run(t, "fetch", "https://b.test").Want(t, 0).Stdout, "(direct)")
}

func (m *machine) doctor(t *testing.T) {
	home := m.newHome(t, lab.Object{"probeUrl": "https://a.test/"})
	report := home.Run(t, "doctor").Want(t, 0).Stdout
	lab.Contains(t, report, "https://a.test/ answers", `Edge\Application\msedge.exe`, `C:\用户 home`)
	lab.Lacks(t, report, "warning")

	dead := lab.PrivateIP()
	lab.Own(t, dead)
	m.set(t, internetSettings, "ProxyEnable", "REG_DWORD", "1")
	m.set(t, internetSettings, "ProxyServer", "REG_SZ", dead.String()+":7890")
	lab.Contains(t, home.Run(t, "doctor").Want(t, 1).Stdout, "not listening", "ProxyServer (Windows Internet Settings)")
}

func (m *machine) approvals(t *testing.T) {
	privateSite(t, "wiki.test")
	var agrees atomic.Bool
	session := m.newHome(t, nil).Serve(t, func(string) bool { return agrees.Load() })
	allowPrivate := lab.Object{"allowPrivate": true}
	session.NetFetch(t, "http://wiki.test", allowPrivate).Fails(t, "APPROVAL_DENIED")
	agrees.Store(true)
	lab.Equal(t, "the page", session.NetFetch(t, "http://wiki.test", allowPrivate).Fetched(t).Body, "inside")
	lab.Equal(t, "questions", len(session.Questions()), 2)
}

// concurrentUse has two servers save sites.json while they and a third read it.
func (m *machine) concurrentUse(t *testing.T) {
	const savesEach = 60
	home := m.newHome(t, nil)
	sessions := []*lab.Session{home.Serve(t, lab.Yes), home.Serve(t, lab.Yes), home.Serve(t, nil)}
	call := func(session *lab.Session, tool string, arguments lab.Object) {
		result, err := session.Try(t.Context(), tool, arguments)
		if err != nil || result.IsError {
			t.Errorf("%s: %v %s", tool, err, result.Text)
		}
	}
	var savers, readers sync.WaitGroup
	var saved atomic.Bool
	for _, session := range sessions {
		readers.Go(func() {
			for reads := 0; reads < 10_000 && !saved.Load() && !t.Failed(); reads++ {
				call(session, "web_site_list", nil)
			}
		})
	}
	for i, session := range sessions[:2] {
		savers.Go(func() {
			for n := 0; n < savesEach && !t.Failed(); n++ {
				call(session, "web_site_authorize", lab.Object{"origin": fmt.Sprintf("http://127.0.0.1:%d", 1000*(i+2)+n)})
			}
		})
	}
	savers.Wait()
	saved.Store(true)
	readers.Wait()

	var stored struct{ Sites []any }
	lab.Check(t, json.Unmarshal([]byte(home.Read(t, "web-recon/sites.json")), &stored))
	lab.Equal(t, "stored sites", len(stored.Sites), 2*savesEach)
	for line := range strings.Lines(home.Read(t, "airlock/audit.jsonl")) {
		lab.Equal(t, line+" is JSON", json.Valid([]byte(line)), true)
	}
}

func (m *machine) packageTests(t *testing.T) {
	dir := t.TempDir()
	goForWindows(t, "test", "-c", "-vet=off", "-o", dir,
		"airlock/host/internal/files", "airlock/host/internal/proxyscript")
	lab.Contains(t, m.run(t, filepath.Join(dir, "files.test.exe"), "-test.v"),
		"PASS: TestADownloadGetsASafeName", "PASS: TestADownloadNeverOverwrites", "PASS: TestAFileIsReplacedWhileItIsRead")
	lab.Contains(t, m.run(t, filepath.Join(dir, "proxyscript.test.exe"), "-test.v"), "PASS: TestAScriptsName")
}

func (m *machine) standInBrowser(t *testing.T) {
	home := m.newHome(t, nil)
	session := home.Serve(t, lab.Yes)
	session.Call(t, "web_site_authorize", lab.Object{"origin": "https://a.test"}).OK(t)
	result := session.Call(t, "web_recon", lab.Object{"url": "https://a.test/"})
	lab.Equal(t, "the recon failed", result.IsError, true)
	lab.Contains(t, result.Text, "msedge.exe", "status 3", "the stand-in ends here")

	log, err := os.ReadFile(m.path(edge + "standin.log"))
	lab.Check(t, err)
	lab.Contains(t, string(log), `--user-data-dir=C:\`+filepath.Base(home.Dir), "--proxy-server=", "--remote-debugging-pipe",
		"--do-not-de-elevate", "--edge-skip-compat-layer-relaunch", "msImplicitSignin", "\nanswered\nheard ")
	lab.Equal(t, "a fetch afterwards is proxied", proxied(t, session, "https://a.test"), false)
}
