package release_test

import (
	"net/http"
	"net/netip"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	shop      = "http://shop.test"
	shopAPI   = "http://api.shop.test"
	intranet  = "http://intranet.test"
	retired   = "http://retired.test"
	signIn    = "http://id.shop.test"
	appliance = "https://appliance.test"

	shopPage = `<!doctype html><title>Shop</title><meta name="csrf-token" content="Zk3x9Qm2Lp7Rw4Tn8Vb6Yc1D">
<form method="post" action="/orders"><input type="hidden" name="csrf_token" value="Hq5s8Wd3Jf6Kz2Xg9Nm4Pb7R">
<label>Title <input name="title" required></label>
<label>Speed <select name="speed"><option value="1">Slow</option><option value="2">Fast</option></select></label>
<button>Order</button></form>
<button id="drop" onclick="call('DELETE', '/api/items/1')">Drop</button>
<script>
const headers = {"x-csrf-token": document.querySelector("meta").content, "content-type": "application/json"};
const call = (method, url, body) => fetch(url, {method, headers, body: JSON.stringify(body)});
call("GET", "/api/items?page=1");
call("GET", "/api/items/1");
call("POST", "/api/search", {words: "tea", limit: 10});
call("POST", "/graphql", {query: "query Me { me { name } }"});
</script>`

	ordersPage = `<!doctype html><title>Orders</title>
<table><tr><th>Title<th>Due<tr><td>Kettle<td>May<tr><td>Cups<td>June</table>
<button onclick="fetch('/api/totals', {method: 'POST', body: 'year=2025'})">Totals</button>
<button onclick="fetch('/api/first', {method: 'POST', body: 'n=1'})">First</button>`

	// outboxPage sends, as it loads, what the First button tried. The second request shows that it would otherwise pass.
	outboxPage = `<!doctype html><title>Outbox</title><script>
const post = (url) => fetch(url, {method: "POST", body: "n=1"});
post("/api/first").finally(() => post("/api/second"));
</script>`
)

// serveShop starts the site that the stored files describe.
func serveShop(t *testing.T) *rig.Traffic {
	const json = "application/json"
	mux := http.NewServeMux()
	mux.Handle("/{$}", lab.Page("text/html", shopPage))
	mux.Handle("/api/items", lab.Page(json, `{"items":[{"id":1},{"id":2}],"total":2}`))
	mux.Handle("/api/items/1", lab.Page(json, `{"id":1,"name":"Tea"}`))
	mux.Handle("/api/items/2", lab.Page(json, `{"id":2,"name":"茶壶"}`))
	mux.Handle("/api/search", lab.Page(json, `{"hits":["Tea"]}`))
	mux.Handle("/graphql", lab.Page(json, `{"data":{"me":{"name":"Ann"}}}`))
	mux.Handle("GET /orders", lab.Page("text/html", ordersPage))
	mux.Handle("/outbox", lab.Page("text/html", outboxPage))
	mux.Handle("/api/totals", lab.Page(json, `{"sum":42}`))
	lab.NewSite(t, "id.shop.test", mux)
	lab.NewSite(t, "appliance.test", mux)
	traffic := &rig.Traffic{}
	lab.NewSite(t, "shop.test", traffic.Record(mux))
	lab.NewSite(t, "api.shop.test", mux)
	lab.NewSite(t, "retired.test", mux)
	lab.NewSiteAt(t, "intranet.test", netip.MustParseAddr("10.1.2.3"), mux)
	return traffic
}

// recordStoredFiles uses the shop as a user would, and keeps what that stores.
func (r release) recordStoredFiles(t *testing.T) {
	agent := rig.NewAgent(t, rig.NewHome(t, nil))
	result, _ := agent.Approve(t, "web_site_authorize", object{"origin": shop, "apiOrigins": []string{shopAPI}, "note": "茶叶店"})
	result.OK(t)
	agent.Authorize(t, intranet)
	agent.Authorize(t, retired)
	agent.Call(t, "web_site_revoke", object{"origin": retired}).OK(t)
	agent.Recon(t, shop+"/", object{"interact": "#drop"})
	agent.Home.RunAtTerminal(t, "y\n", "site", "allow", shop, "POST /api/search").Want(t, 0)
	for _, note := range []object{
		{"note": "Prices are in cents. 价格以分计。"},
		{"note": "Newest first.", "endpoint": "GET /api/items"},
		{"note": "Counts from 1.", "endpoint": "GET /api/items", "param": "page"},
	} {
		agent.Call(t, "web_playbook_note", rig.With(note, object{"site": shop})).OK(t)
	}
	agent.Flow(t, shop, []object{
		{"as": "list", "endpoint": "GET /api/items", "paginate": true},
		{"forEach": "list", "endpoint": "GET /api/items/{id}", "params": object{"id": "{{item.id}}"}, "fields": []string{"name"}},
	}, object{"name": "names"})
	agent.Call(t, "web_page", object{"url": shop + "/orders", "steps": []object{
		{"action": "click", "name": "Totals"}, {"action": "click", "name": "First"},
	}}).OK(t)
	agent.Flow(t, shop, []object{{"url": "/orders", "extract": "rows", "sort": "Title"}}, object{"name": "titles"})
	for _, arguments := range []object{
		{"origin": shop, "signInOrigins": []string{signIn}, "readEndpoints": []string{"POST /api/totals"}},
		{"origin": appliance, "trustCertificate": true},
	} {
		result, _ := agent.Approve(t, "web_site_authorize", arguments)
		result.OK(t)
	}
	agent.Call(t, "web_fetch", object{"url": intranet}).Fails(t, "WEB_PRIVATE_ADDRESS_BLOCKED")
	for name, place := range r.storedFiles() {
		r.record(t, name, agent.Home.Read(t, place))
	}
}
