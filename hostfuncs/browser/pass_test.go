package browser_test

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func exchanges(capture *abi.Capture, suffix string) []abi.Exchange {
	return slices.DeleteFunc(slices.Clone(capture.Exchanges), func(x abi.Exchange) bool { return !strings.HasSuffix(x.URL, suffix) })
}

func TestPassSeesFramesAndWorkersAndTakesSteps(t *testing.T) {
	widget := newApp(`<script>fetch("/from-frame")</script>`)
	lab.NewSite(t, "widget.test", widget)
	site := newApp(`<title>Shop</title><iframe src="https://widget.test/"></iframe>
		<input id=q aria-label=Search onkeydown="if (event.key == 'Enter') fetch('/search?q=' + value)">
		<select id=size name=size onchange="fetch('/size/' + value)"><option value=s>Small<option value=l>Large</select>
		<x-box></x-box><input type=password id=pw><a href="/items?page=2">Next</a>
		<form action=/find><input name=action><button disabled>Go</button></form>
		<script>
		document.querySelector("x-box").attachShadow({mode: "open"}).innerHTML = '<button id=inner onclick="fetch(\'/trusted/\' + event.isTrusted)">Inner</button>';
		new Worker("/worker.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/sw.js");
		fetch("/data").then(r => r.json()).then(() => fetch("/ready"))
		</script>`)
	for _, name := range []string{"worker", "shared", "sw"} {
		site.Handle("/"+name+".js", lab.Page("text/javascript", `fetch("/from-`+name+`")`))
	}
	site.Handle("/data", lab.Page("application/json", `{"name":"é"}`))
	lab.NewSite(t, "shop.test", site)

	c := newRig(t, "https://shop.test").visit("/",
		abi.Step{Action: "type", Role: "textbox", Name: "search", Value: "a'b"}, abi.Step{Action: "press", Value: "Enter"},
		abi.Step{Action: "choose", Selector: "select", Value: "Large"}, abi.Step{Action: "click", Selector: "x-box >>> button"},
		abi.Step{Action: "type", Selector: "#pw", Value: "guess"}, abi.Step{Action: "click", Selector: "a"})
	c.until(site.got("GET /ready", "GET /from-worker", "GET /from-shared", "GET /from-sw"))
	c.until(widget.got("GET /from-frame"))
	c.refused(step(2), "not-the-callers-step")
	for i, sent := range []string{"GET /", "GET /search?q=a%27b", "GET /size/l", "GET /trusted/true"} {
		c.do(c.stepOn(i+1, []string{"q", "q", "size", "inner"}[i]))
		c.until(site.got(sent))
	}
	c.refused(step(4), "not-the-callers-step")
	c.refused(c.stepOn(5, "pw"), "password-field")
	c.refused(step(6), "not-the-callers-step")
	c.refused(abi.Command{Name: abi.CommandNavigate, URL: "https://shop.test/"}, "not-the-callers-url")
	c.refused(abi.Command{Name: abi.CommandNavigate, URL: "https://widget.test/"}, "off-site")
	c.refused(abi.Command{Name: "Runtime.evaluate"}, "unknown-command")
	c.refused(replay(abi.Request{Method: "GET", URL: "https://shop.test/data"}), "not-granted")

	lab.Contains(t, dump(c.do(abi.Command{Name: abi.CommandForms})), `"action":"https://shop.test/find"`)

	capture := c.finish()
	for _, path := range []string{"/from-frame", "/from-worker", "/from-shared", "/from-sw", "/data"} {
		if found := exchanges(capture, path); len(found) != 1 {
			t.Errorf("%s was recorded %d times", path, len(found))
		}
	}
	lab.Contains(t, dump(exchanges(capture, "/data")), `"Status":200`, `{\"name\":\"é\"}`)
	lab.Contains(t, dump(exchanges(capture, "/size/l"), capture.Title), `"Step":3`, "Shop")
	lab.Lacks(t, site.last("GET /data"), "Headless", "Proxy-")
}

const writer = `<iframe name=sink></iframe><form method=post action=/write/form target=sink><input name=a value=1></form>
	<button id=go onclick="go()">Delete</button>
	<script>
	const post = (url, body) => fetch(url, {method: "POST", body: JSON.stringify(body), headers: {"content-type": "application/json"}});
	const worker = new Worker("/worker.js");
	addEventListener("pagehide", () => { navigator.sendBeacon("/write/unload"); fetch("/write/keepalive", {method: "POST", keepalive: true}) });
	async function go() {
		if (!confirm("Sure?")) return;
		document.forms[0].submit(); navigator.sendBeacon("/write/aside", "x"); worker.postMessage(1);
		await Promise.allSettled([fetch("/write/item/7", {method: "DELETE"}), post("/graphql", {query: "mutation Drop { drop }"}),
			post("/graphql", {query: "query List { list }"}), fetch("/write/override?_method=DELETE"),
			fetch("http://other.test/write", {method: "POST"}), new Promise(done => worker.onmessage = done)]);
		fetch("/done", {headers: {stage: "finished"}});
	}
	fetch("/done").then(() => post("/load", {})); // so that it is known as a read
	</script>`

func TestWritesThatStepsCause(t *testing.T) {
	no := func(context.Context, []browser.Write) error { return fault.New(fault.ApprovalDenied, "denied", "no") }
	for name, test := range map[string]struct {
		flag    bool
		approve func(context.Context, []browser.Write) error
		sent    int
		outcome string
	}{"no flag": {false, yes, 0, "held"}, "denied": {true, no, 0, ""}, "approved": {true, yes, 1, "sent"}} {
		t.Run(name, func(t *testing.T) {
			site, other := newApp(writer), newApp("")
			site.Handle("/worker.js", lab.Page("text/javascript", `onmessage = () => fetch("/write/worker", {method: "PUT"}).finally(() => postMessage(1))`))
			lab.NewSite(t, "writer.test", site)
			lab.NewSite(t, "other.test", other)
			r := newRig(t, "http://writer.test")
			r.grant.AllowWrite, r.grant.Approve = test.flag, test.approve
			c := r.visit("/", abi.Step{Action: "click", Role: "button", Name: "Delete"})
			c.until(site.got("POST /load"))
			c.do(c.stepOn(1, "go"))
			c.until(func() bool { return strings.Contains(dump(site.requests("GET /done")), "finished") })
			if test.sent > 0 {
				c.until(site.got("POST /write/form", "POST /write/aside"))
			}
			capture := c.finish()
			r.visit("/blank").finish() // what the closed page left behind must not leave under the next grant
			lab.Check(t, r.browser.Close())

			for _, write := range []string{"DELETE /write/item/7", "POST /write/form", "POST /write/aside", "PUT /write/worker", "GET /write/override", `POST /graphql {"query":"mutation`} {
				site.expect(t, write, test.sent)
			}
			site.expect(t, `POST /graphql {"query":"query`, 1)
			site.expect(t, "POST /write/unload", 0)
			site.expect(t, "POST /write/keepalive", 0)
			other.expect(t, "POST", 0)
			lab.Contains(t, dump(exchanges(capture, "/item/7")), `"Outcome":"`+test.outcome)
		})
	}
}

func TestPrivateSiteIsPinnedAndReachesNoOtherPrivateAddress(t *testing.T) {
	home, elsewhere := lab.PrivateIP(), lab.PrivateIP()
	neighbour := newApp("")
	next := lab.NewSiteAt(t, "neighbour.test", elsewhere, neighbour)
	site := newApp(`<script>
		const socket = url => new Promise(done => Object.assign(new WebSocket(url), {onclose: done}));
		Promise.allSettled([fetch("http://neighbour.test/"), fetch("https://neighbour.test/"), socket("ws://neighbour.test/"), socket("ws://intranet.test/socket")]).then(() => fetch("/done"))
		</script>`)
	site.Handle("/away", lab.Redirect("http://public.test/login"))
	lab.Serve(t, home, lab.TrustedCA().TLS(t, "intranet.test"), site)
	var answer atomic.Value
	answer.Store(home)
	lab.ResolveFunc(t, "intranet.test", func(lab.Query) []netip.Addr { return []netip.Addr{answer.Load().(netip.Addr)} })
	public := lab.NewSite(t, "public.test", newApp(""))

	r := newRig(t, "http://intranet.test")
	r.grant.Site.Private = map[string][]netip.Addr{"http://intranet.test": {home}}
	c := r.visit("/")
	c.until(site.got("GET /done", "GET /socket"))
	if refused := c.finish().Refused; !slices.Equal(refused, []string{"http://neighbour.test", "https://neighbour.test"}) {
		t.Errorf("refused %q", refused)
	}

	grant := r.grant
	grant.URL = "http://intranet.test/away"
	c = r.open(grant)
	c.refused(abi.Command{Name: abi.CommandNavigate, URL: grant.URL}, "off-site")
	c.Close()

	answer.Store(elsewhere)
	r.replayer().refused(replay(abi.Request{Method: "GET", URL: "http://intranet.test/data"}), "private-network")
	if next.Connections()+public.Connections() != 0 {
		t.Errorf("connections: %d to the neighbour, %d off the site", next.Connections(), public.Connections())
	}
}

func TestUntrustedCertificateIsNamed(t *testing.T) {
	lab.NewSite(t, "selfmade.test", newApp(""))
	r := newRig(t, "https://selfmade.test")
	r.config.ExtraRoots = nil
	r.browser, r.grant.URL = r.another(), "https://selfmade.test/"
	r.open(r.grant).refused(abi.Command{Name: abi.CommandNavigate, URL: r.grant.URL}, "certificate")
}

func TestAnApprovedWriteDoesNotBreakTheOneBefore(t *testing.T) {
	site := newApp(`<button id=go onclick="go()">Save</button><script>
		const put = url => fetch(url, {method: "PUT"}).then(r => r.status, () => "broken");
		async function go() {
			const first = put("/first");
			await fetch("https://api.slow.test/status");
			fetch("https://api.slow.test/results/" + await Promise.all([first, put("/second")]) + "/status");
		}</script>`)
	arrived, askedAgain := make(chan struct{}), make(chan struct{})
	site.HandleFunc("/first", func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-askedAgain
		select {
		case <-r.Context().Done():
		case <-time.After(500 * time.Millisecond):
		}
	})
	site.HandleFunc("api.slow.test/status", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		<-arrived
	})
	lab.NewSite(t, "slow.test", site)
	lab.NewSite(t, "api.slow.test", site)
	r := newRig(t, "https://slow.test", "https://api.slow.test")
	r.grant.AllowWrite, r.grant.Approve = true, func(_ context.Context, writes []browser.Write) error {
		if strings.HasSuffix(writes[0].URL, "/second") {
			close(askedAgain)
		}
		return nil
	}
	c := r.visit("/", abi.Step{Action: "click", Role: "button", Name: "Save"})
	c.do(c.stepOn(1, "go"))
	c.until(site.got("GET /results/"))
	lab.Contains(t, site.last("GET /results/"), "/results/200,200/")
	site.expect(t, "PUT /first", 1)
}
