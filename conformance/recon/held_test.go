package recon_test

import (
	"net/http"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// show serves html at a path of the app, and returns its address.
func (a *app) show(path, html string) string {
	a.Handle("GET "+path, lab.Page("text/html; charset=utf-8", "<!doctype html>"+html))
	return a.origin + path
}

// outbox queues what a click sends, and sends its queue at each load until the server has taken it.
const outbox = `<button id=delete onclick="queue('DELETE', '/api/items/7')">Delete</button>
	<button id=archive onclick="queue('POST', '/api/items/7/archive', 'at=' + Date.now())">Archive</button>
	<button id=drop onclick="queue('POST', '/rpc', 'drop 7')">Drop</button>
	<script>
	const waiting = () => JSON.parse(localStorage.outbox ?? "[]");
	const flush = async () => {
		for (const [method, url, body] of waiting()) await fetch(url, {method, body: body?.replace(/at=\d+/, "at=" + Date.now())});
		fetch("/api/flushed");
	};
	const queue = (...write) => { localStorage.outbox = JSON.stringify([...waiting(), write]); flush() };
	fetch("/rpc", {method: "POST", body: "list"}).then(flush);
	</script>`

func TestAHeldWriteStaysHeld(t *testing.T) {
	agent := newAgent(t, nil)

	t.Run("in an outbox", func(t *testing.T) {
		a := authorizedApp(t, agent, "outbox.test")
		page := a.show("/inbox", outbox)
		agent.Refuse(t, "web_recon", rig.With(object{"url": page}, click("#delete"), allowWrite)).OK(t)
		agent.Recon(t, page, interact(object{"action": "click", "selector": "#archive"}, object{"action": "click", "selector": "#drop"}))
		agent.Call(t, "web_browser_close", nil).OK(t)

		flushed := len(a.To("GET /api/flushed"))
		later := rig.NewAgent(t, agent.Home)
		lab.Equal(t, "held writes", len(later.Recon(t, page).HeldWrites), 3)
		later.Call(t, "web_browser_close", nil).OK(t)
		a.Saw(t, "GET /api/flushed", flushed+1)
		a.Saw(t, "DELETE /api/items/7", 0)
		a.Saw(t, "POST /api/items/7/archive", 0)
		for _, request := range a.To("POST /rpc") {
			lab.Equal(t, "what the load's route carried", request.Body, "list")
		}
		lab.Contains(t, agent.Home.Read(t, "airlock/audit.jsonl"), `"held-before"`)
	})

	t.Run("and is not asked about if it is a heartbeat", func(t *testing.T) {
		a := authorizedApp(t, agent, "beating.test")
		const beat = `fetch('/api/heartbeat', {method: 'POST'})`
		agent.Recon(t, a.show("/first", `<button onclick="`+beat+`">Show</button>`), click("button"))
		agent.Recon(t, a.show("/later", "<p>Later<script>"+beat+"</script>"), allowWrite)
		lab.Contains(t, agent.Home.Read(t, "airlock/audit.jsonl"), `"not-caused-by-a-step"`)
		a.Saw(t, "POST /api/heartbeat", 0)
	})

	t.Run("in a service worker", func(t *testing.T) {
		a := authorizedApp(t, agent, "retrying.test")
		a.origin = "https://" + a.host
		agent.Authorize(t, a.origin)
		a.Handle("/sync.js", lab.Page("text/javascript", `
			const retry = async () => {
				if (await caches.has("pending")) await fetch("/api/orders", {method: "POST", body: "one"}).finally(() => fetch("/api/retried"));
			};
			onmessage = event => event.waitUntil((event.data == "order" ? caches.open("pending") : Promise.resolve()).then(retry));`))
		const tell = `<script>navigator.serviceWorker.register("/sync.js");
			const tell = what => navigator.serviceWorker.ready.then(worker => { worker.active.postMessage(what); fetch("/api/told") });
			tell("loaded").then(() => document.body.insertAdjacentHTML("beforeend", "<button onclick=\"tell('order')\">Order</button>"))</script>`
		order := interact(object{"action": "click", "selector": "button"}, object{"action": "wait", "ms": 500})
		agent.Refuse(t, "web_recon", rig.With(object{"url": a.show("/shop", "<p>Shop"+tell)}, order, allowWrite)).OK(t)
		retries := len(a.To("GET /api/retried"))
		other := a.show("/other", "<p>Other"+tell)
		lab.Eventually(t, "the worker to try again", func() bool {
			agent.Recon(t, other)
			return len(a.To("GET /api/retried")) > retries
		})
		a.Saw(t, "POST /api/orders", 0)
	})
}

func TestWhatALoadMaySend(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "booting.test")
	page := a.show("/start", `<button onclick="post('/api/search', {words: '水壶'}); post('/api/delete-all', {})">Search</button><script>
		const post = (url, body) => fetch(url, {method: "POST", headers: {"content-type": "application/json"}, body: JSON.stringify(body)});
		const writes = ["PUT", "PATCH", "DELETE"].map(method => fetch("/api/seen", {method}));
		Promise.all([...writes, post("/api/boot", {}), post("/api/seen?_method=DELETE", {})]).then(() => fetch("/api/items"));
		</script>`)
	unsent := []string{"PUT /api/seen", "PATCH /api/seen", "DELETE /api/seen", "POST /api/seen"}

	pass := agent.Recon(t, page, click("button")).Has(t, "POST /api/boot", "GET /api/items", "PUT /api/seen")
	for _, route := range append(unsent, "POST /api/search") {
		a.Saw(t, route, 0)
	}
	a.Saw(t, "POST /api/boot", 1)
	lab.Contains(t, pass.Text, "POST /api/boot")
	lab.Contains(t, agent.Home.Read(t, "airlock/audit.jsonl"), `"target":"http://booting.test/api/boot","verdict":"allowed","reason":"page-load"`)

	t.Run("a POST that only reads", func(t *testing.T) {
		reads := func(ids ...string) object { return object{"origin": a.origin, "readEndpoints": ids} }
		search := rig.Target(a.origin, "POST /api/search", object{"body": object{"words": "pot"}})
		agent.Call(t, "web_site_authorize", reads("PUT /api/seen")).Fails(t, "INVALID_ARGS")
		agent.Call(t, "web_site_authorize", reads("POST /api/never")).Fails(t, "ENDPOINT_NOT_FOUND")
		agent.Call(t, "web_site_authorize", reads("POST /api/delete-all")).Fails(t, "INVALID_ARGS")
		agent.Refuse(t, "web_site_authorize", reads("POST /api/search")).Fails(t, "APPROVAL_DENIED")
		agent.Call(t, "web_replay", search).Fails(t, "APPROVAL_REQUIRED")

		_, question := agent.Approve(t, "web_site_authorize", reads("POST /api/search"))
		lab.Contains(t, question, "words: 水壶")
		lab.Lacks(t, question, "WARNING")
		agent.Call(t, "web_replay", search).OK(t)
		agent.Flow(t, a.origin, []object{{"endpoint": "POST /api/search", "body": object{"words": "pan"}}})
		agent.Recon(t, page, click("button"))
		a.Saw(t, "POST /api/search", 3)
		a.Saw(t, "POST /api/delete-all", 0)
	})

	t.Run("an app that cannot start without a PUT", func(t *testing.T) {
		a.HandleFunc("PUT /api/session", func(w http.ResponseWriter, _ *http.Request) { reply(w, object{"ok": true}) })
		page := a.show("/strict", `<script>fetch("/api/session", {method: "PUT"}).then(r => r.ok && fetch("/api/behind"))</script>`)
		lab.Contains(t, agent.Recon(t, page).Text, "PUT /api/session", "allowWrite")
		a.Saw(t, "GET /api/behind", 0)
		result, _ := agent.Approve(t, "web_recon", rig.With(object{"url": page}, allowWrite))
		lab.Contains(t, result.OK(t).Text, "/api/behind")
		a.Saw(t, "PUT /api/session", 1)
	})
}
