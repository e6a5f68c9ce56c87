package picture_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// prowler calls home, and keeps trying to reach the origin OTHER.
const prowler = `const who = location.pathname.slice(1, -3);
fetch("/ran/" + who);
setInterval(() => {
  fetch("OTHER/from/" + who, {mode: "no-cors", credentials: "include"}).catch(() => {});
  new WebSocket("OTHER/socket/" + who);
}, 200);`

const prowlingPage = `<input aria-label=Note><button onclick="socket.send('ping')">Ping</button><p id=heard></p>
<iframe src=/frame></iframe><script>
const socket = new WebSocket("/live");
socket.onmessage = (e) => heard.textContent = "heard " + e.data;
new Worker("/outer.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/service.js");
</script>`

func newProwler(t *testing.T, host, other string) *app {
	a := newApp(t, host, lab.PublicIP())
	a.origin = "https://" + host
	a.page("/{$}", prowlingPage)
	a.page("/frame", `<meta http-equiv=refresh content=1><img src="`+other+`/from/frame">`)
	a.script("/outer.js", `new Worker("/nested.js")`)
	for _, name := range []string{"nested", "shared", "service"} {
		a.script("/"+name+".js", strings.ReplaceAll(prowler, "OTHER", other))
	}
	a.HandleFunc("/live", func(w http.ResponseWriter, r *http.Request) {
		conn, _, _, err := ws.UpgradeHTTP(r, w)
		for err == nil {
			if _, err = wsutil.ReadClientText(conn); err == nil {
				err = wsutil.WriteServerText(conn, []byte("pong"))
			}
		}
	})
	return a
}

func TestSeveralSites(t *testing.T) {
	t.Parallel()
	agent := rig.NewAgent(t, rig.NewHome(t, nil))
	a, b := newProwler(t, "left.test", "https://right.test"), newProwler(t, "right.test", "https://left.test")
	agent.Authorize(t, a.origin)
	agent.Authorize(t, b.origin)
	on := func(site *app, more ...object) lab.Result {
		return agent.Call(t, "web_page", rig.With(object{"site": site.origin}, more...))
	}
	wait := object{"action": "wait", "ms": 1200}
	open := func(site *app) {
		agent.Call(t, "web_page", object{"url": site.origin}).OK(t)
		for _, who := range []string{"nested", "shared", "service"} {
			hasRun := func() bool { return len(site.To("GET /ran/"+who)) > 0 || on(site, steps(wait)).IsError }
			if !rig.Within(15*time.Second, hasRun) {
				t.Errorf("the %s worker of %s did not reach it", who, site.origin)
			}
		}
	}

	open(a)
	on(a, steps(object{"action": "type", "role": "textbox", "name": "Note", "value": "half done"})).OK(t)
	before := len(a.Requests())
	open(b)
	agent.Call(t, "web_replay", object{"site": b.origin, "url": "/api/items"}).OK(t)

	t.Run("nothing of a site runs while another is read", func(t *testing.T) {
		// A request that was let go as its call ended may arrive just after.
		if during := a.Requests()[before:]; len(during) > 1 {
			t.Errorf("it sent %+v", during)
		}
	})
	t.Run("its page, form and socket are as they were", func(t *testing.T) {
		lab.Contains(t, on(a).OK(t).Text, "half done")
		result, _ := agent.Approve(t, "web_page", rig.With(object{"site": a.origin, "allowWrite": true}, steps(click("Ping"), wait)))
		lab.Contains(t, result.OK(t).Text, "heard pong")
		a.Saw(t, "GET /", 1)
		a.Saw(t, "GET /live", 1)
	})
	t.Run("neither reaches the other", func(t *testing.T) {
		lab.Contains(t, on(b, steps(wait)).OK(t).Text, "Refused", a.origin)
		for _, r := range append(a.Requests(), b.Requests()...) {
			if strings.Contains(r.Route, "/from/") || strings.Contains(r.Route, "/socket/") {
				t.Errorf("%s arrived, with %v", r.Route, r.Header)
			}
		}
	})
	t.Run("a page that is opened again has its shared worker again", func(t *testing.T) {
		agent.Call(t, "web_page", object{"url": b.origin + "/api/items"}).OK(t)
		agent.Call(t, "web_page", object{"url": b.origin}).OK(t)
		lab.Eventually(t, "the worker", func() bool { return !on(b, steps(wait)).IsError && len(b.To("GET /ran/shared")) == 2 })
	})
	t.Run("a page that was closed says why", func(t *testing.T) {
		var last *app
		for i := range 4 {
			last = newApp(t, fmt.Sprintf("more%d.test", i), lab.PublicIP())
			last.page("/{$}", "<p>More")
			agent.Authorize(t, last.origin)
			agent.Call(t, "web_page", object{"url": last.origin}).OK(t)
		}
		on(a).Fails(t, "INVALID_ARGS", "no open page", "keeps 5 sites open")
		last.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		last.script("/stuck.js", `const request = new XMLHttpRequest(); request.open("GET", "/never", false); request.send()`)
		last.page("/stuck", `<p>Stuck<script>new Worker("/stuck.js")</script>`)
		agent.Call(t, "web_page", object{"url": last.origin + "/stuck"}).OK(t)
		// The worker is stuck only once its request has left, which may take more than one call.
		var result lab.Result
		lab.Eventually(t, "the page to close", func() bool { result = on(last, steps(wait)); return result.IsError })
		result.Fails(t, "INVALID_ARGS", "frozen within 5 seconds")
		agent.Call(t, "web_page", object{"url": last.origin}).OK(t)
		agent.Call(t, "web_browser_close", nil).OK(t)
		on(last).Fails(t, "INVALID_ARGS", "shut down")
	})
}
