package proxy_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

var unavailable = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusServiceUnavailable)
})

// systemScript makes a home whose system has its script at http://pac.test, which answer serves until it is changed.
func systemScript(t *testing.T, answer http.HandlerFunc) (home *lab.Home, change func(http.HandlerFunc)) {
	t.Helper()
	var current atomic.Value
	current.Store(answer)
	lab.NewSiteAt(t, "pac.test", lab.PrivateIP(), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current.Load().(http.HandlerFunc)(w, r)
	}))
	lab.NewSite(t, "probe.test", noContent)
	environment, set := desktop(t)
	set(" mode 'auto'", " autoconfig-url 'http://pac.test/proxy.pac'")
	home = rig.NewHome(t, lab.Object{"probeUrl": probeURL})
	home.Env = append(home.Env, environment...)
	return home, func(next http.HandlerFunc) { current.Store(next) }
}

func TestTheSystemsLastGoodScriptServes(t *testing.T) {
	sites(t, "a", "b")
	untouchable(t, "throws.test", lab.PublicIP())
	proxy := lab.Tinyproxy(t, nil)
	good := lab.Page(scriptType, script(`
		if (host == "throws.test") throw "no route today"
		return "PROXY `+proxy.HostPort+`"`))
	home, change := systemScript(t, func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(3 * time.Second) // a slow server is no failure
		good(w, r)
	})
	home.Env = append(home.Env, "no_proxy=b.test")
	session := home.Serve(t, nil)
	wantWay(t, session.NetFetch(t, "https://a.test"), true, "checked")
	wantWay(t, session.NetFetch(t, "https://b.test"), false, "pinned")
	session.NetFetch(t, "https://throws.test").Fails(t, proxyFailed, "no route today", `proxy: "direct"`)

	for cause, answer := range map[string]http.HandlerFunc{
		"status 503": unavailable, "a web page": lab.Page("text/html", "<title>Wi-Fi</title>"),
		"is slow": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		change(answer)
		// A probe has the script read again, as five minutes do.
		lab.Contains(t, session.Call(t, "net_proxy_status", nil).OK(t).Text, "Proxy: "+proxy.URL, "last good copy")
		result := session.NetFetch(t, "https://a.test")
		wantWay(t, result, true, "checked")
		lab.Contains(t, result.Text, "last good copy", cause)
	}
	change(lab.Page(scriptType, script(`return "DIRECT"`)))
	lab.Eventually(t, "the new script", func() bool {
		session.Call(t, "net_proxy_status", nil)
		return !session.NetFetch(t, "https://a.test").Fetched(t).Proxy
	})
}

func TestWithNoScriptNothingGoesDirectWithoutAYes(t *testing.T) {
	site := lab.NewSite(t, "a.test", lab.Page("text/html", "hello"))
	home, change := systemScript(t, unavailable)
	page := lab.Object{"url": "http://a.test/"}

	nobody := home.Serve(t, nil)
	nobody.Call(t, "net_fetch", page).Fails(t, "APPROVAL_REQUIRED", "status 503", "proxy: direct")
	nobody.NetFetch(t, "http://a.test", lab.Object{"proxy": "direct"}).Fails(t, "APPROVAL_REQUIRED")
	lab.Contains(t, home.Run(t, "fetch", "http://a.test").Want(t, 1).Stderr, proxyFailed, "status 503", "--proxy direct")
	lab.Contains(t, home.Run(t, "doctor").Want(t, 1).Stdout, "status 503", "proxy: direct")
	agent := rig.NewAgent(t, home)
	agent.Authorize(t, "http://a.test")
	for _, tool := range []string{"web_fetch", "web_page", "web_browser_login"} {
		agent.Refuse(t, tool, page).Fails(t, "APPROVAL_DENIED", "proxy script")
	}
	lab.Equal(t, "connections", site.Connections(), 0)

	result, question := agent.Approve(t, "web_page", page)
	lab.Contains(t, result.OK(t).Text, "hello")
	lab.Contains(t, question, "Connect directly", "http://pac.test/proxy.pac")
	lab.Contains(t, agent.Call(t, "net_fetch", page).OK(t).Text, "(direct)", "was not used")
	lab.Contains(t, agent.Call(t, "net_proxy_status", nil).OK(t).Text, "go on without the proxy script")
	home.Run(t, "fetch", "--proxy", "direct", "http://a.test").Want(t, 0)

	change(lab.Page(scriptType, script(`throw "no route today"`)))
	agent.Call(t, "net_proxy_status", nil)
	for _, tool := range []string{"net_fetch", "web_page"} { // the yes has ended
		agent.Call(t, tool, page).Fails(t, proxyFailed, "no route today")
	}
}
