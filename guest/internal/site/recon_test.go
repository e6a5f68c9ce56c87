package site_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const nowMillis = 1772359200000

func TestIDsBecomeParameters(t *testing.T) {
	for path, want := range map[string]string{
		"/u/42": "/u/{id}",
		"/u/me": "/u/me",
		"/u/3f2b8c1e-9a4d-4e6f-8b2a-1c3d5e7f9a0b": "/u/{id}",
		"/u/507f1f77bcf86cd799439011":             "/u/{id}",
		"/api/v2/u/7/posts/8.json":                "/api/v2/u/{id}/posts/{id2}.json",
		"/rest/api/2/issue/PROJ-12":               "/rest/api/2/issue/{id}",
		"/apis/v1beta1/oauth2/sha256/2fa/i18n":    "/apis/v1beta1/oauth2/sha256/2fa/i18n",
		"/api/getUserAccountSettingsByName":       "/api/getUserAccountSettingsByName",
		"/days/2026-03-01":                        "/days/{id}",
		"/by/ann%40example.com":                   "/by/{id}",
		"/share/[redacted]/":                      "/share/{id}/",
		"/cart;jsessionid=A1B2C3D4E5F6":           "/cart",
	} {
		newWorld(t, get(path, "{}")).recon("").want(t, "endpoints[].path", encode([]string{want}))
	}
}

func TestNamesThatAListGaveAreIDs(t *testing.T) {
	w := newWorld(t, get("/users/alice", "{}"), get("/users", `[{"login":"alice"}]`), get("/users/me", "{}"))
	w.recon("").want(t, "endpoints[].id", `["GET /users","GET /users/me","GET /users/{id}"]`)
}

func TestAssetsAndAnalyticsAreLeftOut(t *testing.T) {
	file := func(path, mediaType string, headers ...string) abi.Exchange {
		x := get(path, "")
		x.ResponseHeaders = typed(mediaType)
		for _, name := range headers {
			x.ResponseHeaders[name] = "x"
		}
		return x
	}
	preflight, shell := get("/api/a", ""), file("/", "text/html")
	preflight.Method, shell.Type = "OPTIONS", "Document"
	w := newWorld(t, shell, preflight, file("/dialog.html?v=3", "text/html"), file("/keys.json", "application/json", "last-modified"),
		file("/assets/en.json", "application/json"), file("/icon", "image/svg+xml"), file("/a.js", "text/plain"),
		post("https://region1.google-analytics.com/g/x", "", ""), post("/collect", "{}", ""), get("/socket.io/?EIO=4&transport=polling", ""),
		get("/orders.json", "[]"), get("/api/analytics/visits", "[]"), file("/fragment", "text/html"), get("https://api.test/v1/x", "{}"))
	found := w.recon("")
	found.want(t, "endpoints[].id", `["GET https://api.test/v1/x","GET /api/analytics/visits","GET /fragment","GET /orders.json"]`)
	found.want(t, "unauthorizedHosts", `["https://api.test"]`)
	w.fails(site.Replay, `{"endpoint":"GET https://api.test/v1/x"}`, fault.OriginNotAuthorized, "apiOrigins")
}

func TestTenPassesDoNotGrowThePlaybook(t *testing.T) {
	w := newWorld(t)
	var first string
	for i := range 10 {
		stamp := int64(nowMillis + i*977)
		w.exchanges = []abi.Exchange{
			get(fmt.Sprintf("/a?_=%d&lang=en", stamp), fmt.Sprintf(`{"byId":{"%d":{"n":%d}}}`, 100+i, i)),
			get(fmt.Sprintf("/b?%d", stamp), "{}"), get("/c?"+strconv.FormatInt(stamp, 36), "{}"),
			get(fmt.Sprintf("/d/%d?r=0.%d&fresh=%d", i, stamp, stamp), "{}"), get("/e?"+strings.Repeat(string(rune('a'+i)), 5), "{}"),
		}
		w.exchanges[0].Headers = map[string]string{"x-request-id": fmt.Sprint(i), "accept": "application/json"}
		w.elements = []element{button(fmt.Sprintf("Updated 10:0%d", i))}
		found := w.recon("")
		if i == 0 {
			first = string(w.file)
			found.want(t, "endpoints[0:4].query", `[["lang"],[],[],[]]`)
		} else if found.want(t, "newEndpoints", "[]"); string(w.file) != first {
			t.Fatalf("pass %d changed the playbook:\n%s", i+1, w.file)
		}
	}
}

func TestOperationsAreEndpoints(t *testing.T) {
	w := newWorld(t,
		post("/graphql", `{"query":"query A { a }","extensions":{"client":"x"}}`, `{"data":{"a":1}}`),
		post("/graphql", `[{"query":"query B { b }"},{"query":"{ c }"}]`, `[{"data":{"b":1}},{"data":{"c":""}}]`),
		held("POST", "/graphql", `{"query":"mutation Drop($id: ID!) { drop(id: $id) }","variables":{"id":"record-77"}}`),
		post("/rpc", `{"method":"list","arguments":{"fields":["id"]}}`, "{}"),
		held("POST", "/rpc", `{"method":"remove","arguments":{"ids":["record-77"]}}`))
	found := w.recon(`"#delete"`)
	found.want(t, "endpoints[].operation", `["A","B","Drop","c","list","remove"]`)
	found.want(t, "endpoints[].effect", `["read","read","write","read","write","write"]`)
	found.want(t, "heldWrites", `["POST /graphql Drop","POST /rpc remove"]`)
	w.endpoint("POST /graphql c").want(t, "response.shape", `{"data":{"c":"string"}}`)
	w.endpoint("POST /rpc remove").want(t, "body.default", `{"method":"remove"}`)
	mustLack(t, string(w.file), "record-77")
}

func TestStepsAreRecordedWithoutWhatTheyTyped(t *testing.T) {
	search := get("/search?q=private+words&sort=name&page=3", `{"items":[{"id":1}],"total":90}`)
	search.Step = 2
	w := newWorld(t)
	w.exchanges, w.elements = []abi.Exchange{search}, []element{button("Go")}
	w.recon(`[{"action":"type","selector":"#q","value":"private words"},{"action":"click","role":"button","name":"Go"}]`)
	e := w.endpoint("GET /search")
	e.want(t, "trigger", `"click button \"Go\""`)
	e.want(t, "params", `[{"name":"q","in":"query","type":"string","label":"q","typed":true},{"name":"sort","in":"query","type":"string","default":"name"},`+
		`{"name":"page","in":"query","type":"integer","default":"1"}]`)
	e.want(t, "paging", `{"kind":"page","in":"query","param":"page","items":"items","total":"total"}`)
}

func TestAFailedStepKeepsThePassAndNamesTheControls(t *testing.T) {
	w := newWorld(t)
	w.exchanges, w.elements = []abi.Exchange{get("/a", "{}")}, []element{button("\uf0c7 Save"), {tag: "h1", text: "Title"}}
	w.fails(site.Recon, `{"url":"https://app.test/","interact":".nope"}`, fault.InvalidArgs, `Save" body > button`)
	mustHave(t, string(w.file), "GET /a")
	mustLack(t, string(w.file), "Title")
}

func TestSecretsStayOutOfThePlaybook(t *testing.T) {
	x := get("/a/"+jwt+"?api_key=MARKER1&t2=[redacted]&next=%2Fb%3Ftoken%3DMARKER2&k=MARKERa8Xk29fLq0Zp7Tw3", `{"apiKey":"MARKER3","`+jwt+`":1}`)
	x.Headers = map[string]string{"x-api-key": "MARKER4", "x-other": "Bearer MARKER5MARKER5MARKER5"}
	w := newWorld(t)
	w.exchanges = []abi.Exchange{x, post("/b", `{"user":{"password":"MARKER6"},"q":1}`, "{}"),
		post("/graphql", `{"query":"query L($password: String!) { l(token: \"MARKER7\", password: $password) }"}`, "{}")}
	w.elements = []element{button("Copy " + jwt)}
	found := w.recon("")
	mustLack(t, found.text+found.String()+string(w.file), "MARKER")
	mustHave(t, string(w.file), "($password: String!)", "password: $password")
}

func TestSummariesAreBoundedAndPageTextStaysOnItsLine(t *testing.T) {
	w := newWorld(t)
	for i := range 300 {
		name := strings.Repeat(string(rune('g'+i%20)), 1+i/20)
		w.exchanges = append(w.exchanges, get("https://"+name+".test/api/"+name+"?k%0AEndpoints:%1B[2J=1", "{}"))
		w.elements = append(w.elements, button("保存\n\x1b[2J"+name))
	}
	for _, text := range []string{w.recon("").text, w.ok(offline(site.Get), "{}").text} {
		if len(text) > 3000 || strings.Count(text, "ndpoints:\n") != 1 {
			t.Errorf("the summary has %d bytes:\n%s", len(text), text)
		}
		mustHave(t, text, "Controls:", " more\n")
		mustLack(t, text, "\x1b")
	}
	w.endpoint("*/API/zzzzzzzzzzzzzzz*").want(t, "endpoints[].path", `["/api/zzzzzzzzzzzzzzz"]`)
}

func serverRendered(t *testing.T) *world {
	w := newWorld(t)
	w.forms = []abi.Form{
		{Method: "GET", Action: origin + "/search?old=1", Controls: []abi.Control{{Name: "q", Type: "search"}, {Name: "scope", Type: "hidden", Value: "all"}}},
		{Method: "POST", Action: origin + "/notes", Controls: []abi.Control{
			{Name: "csrf", Type: "hidden", Token: true}, {Name: "title", Type: "text", Required: true},
			{Name: "kind", Type: "select", Options: []abi.Option{{Value: "a"}, {Value: "b"}}}, {Name: "commit", Type: "submit", Value: "Save"},
		}},
		{Method: "POST", Action: origin + "/notes/5", Controls: []abi.Control{{Name: "_method", Type: "hidden", Value: "delete"}}},
		{Method: "POST", Action: origin + "/archive", Controls: []abi.Control{{Name: "note_id", Type: "hidden", Value: "5"}}},
		{Method: "POST", Action: origin + "/session", Controls: []abi.Control{{Name: "user", Type: "text"}, {Name: "pw", Type: "password"}}},
		{Method: "POST", Action: "https://other.test/subscribe"},
	}
	for _, target := range []string{"/notes/5", "/notes/6", "/view?id=3", "/about", "/logout?all=1", "/notes/5/delete", "/img/7.png"} {
		w.elements = append(w.elements, link("Open", target))
	}
	return w
}

func TestFormsAndLinksBecomeEndpoints(t *testing.T) {
	w := serverRendered(t)
	w.recon("").want(t, "endpoints[].id", `["POST /archive","POST /notes","GET /notes/{id}","POST /notes/{id} delete","GET /search","GET /view"]`)
	w.serve = func(abi.Request) abi.Answer {
		return htmlAnswer("<h1>Found</h1><ul><li><a href=/notes/5>Milk</a></ul>")
	}

	page := w.ok(site.Replay, `{"endpoint":"GET /search","body":{"q":"a&b c"}}`)
	mustHave(t, page.text, "# Found", "[Milk](")
	mustHave(t, w.last().URL, "/search?scope=all&q=a%26b%20c")

	w.liveForms["/"] = w.forms
	w.ok(site.Replay, `{"endpoint":"POST /notes","body":{"title":"x=y"},"allowWrite":true}`)
	mustHave(t, fmt.Sprint(w.last().URL, *w.last().Form), "/notes{0 [{2 [x=y] false <nil>}] 4}")
	w.fails(site.Replay, `{"endpoint":"POST /notes","allowWrite":true}`, fault.InvalidArgs, `needs "title"`)
	w.fails(site.Replay, `{"endpoint":"POST /archive","allowWrite":true}`, fault.InvalidArgs, `needs "note_id"`)
}

func TestALinkIsResolvedAgainstItsPage(t *testing.T) {
	w := newWorld(t)
	w.page, w.elements = "wiki/start", []element{link("Next", "view?id=3"), link("Mail", "mailto:a@b.test")}
	w.recon("").want(t, "endpoints[].id", `["GET /wiki/view"]`)
}

func TestAnAppsScriptedFormsAreNoEndpoints(t *testing.T) {
	w := newWorld(t, get("/a", "{}"), get("/b", "{}"), get("/c", "{}"))
	w.forms = []abi.Form{{Method: "POST", Action: origin + "/#", Controls: []abi.Control{{Name: "url", Type: "text"}}}}
	w.elements = []element{link("Order", "/orders/7")}
	w.recon("").want(t, "newEndpoints", "[]")
}

func TestAPassEndsSoonAfterTheLastNewRequest(t *testing.T) {
	request := func(route int, kind string, start, end int) []abi.Event {
		return []abi.Event{{Route: route, Type: kind, AtMs: start}, {Route: route, Type: kind, AtMs: end, Done: true}}
	}
	var polls []abi.Event
	for at := 100; at < 60_000; at += 200 {
		polls = append(polls, request(1, "XHR", at, at+10)...)
	}
	for name, c := range map[string]struct {
		events             []abi.Event
		busyUntil, lastNew int
	}{
		"nothing":     {},
		"fast poll":   {events: polls, lastNew: 100},
		"long poll":   {events: request(1, "XHR", 300, 60_000), lastNew: 300},
		"slow answer": {events: append(request(1, "XHR", 0, 1400), request(2, "XHR", 1450, 1460)...), lastNew: 1450},
		"slow script": {events: append(request(1, "Script", 0, 4000), request(2, "XHR", 4800, 4810)...), lastNew: 4800},
		"slow boot":   {events: request(1, "XHR", 3300, 3310), busyUntil: 3000, lastNew: 3300},
	} {
		w := newWorld(t)
		w.events, w.busyUntil = c.events, c.busyUntil
		if w.recon(""); w.clock < c.lastNew+1000 || w.clock > c.lastNew+1700 {
			t.Errorf("%s: the last new request came at %d ms, and the pass ended at %d", name, c.lastNew, w.clock)
		}
	}
}

func TestASocketAppIsAwaitedWhileItDraws(t *testing.T) {
	for drawsUntil, isUnfinished := range map[int]bool{3000: false, 60_000: true} {
		w := newWorld(t)
		w.events, w.drawsUntil = []abi.Event{{Type: "WebSocket"}, {Type: "WebSocket", Done: true}}, drawsUntil
		said := strings.Contains(w.ok(site.Page, `{"url":"`+origin+`/"}`).text, "still at work")
		if said != isUnfinished || w.clock < 3000 || w.clock > 5000 {
			t.Errorf("drawing until %d ms: it waited %d ms, and said so: %v", drawsUntil, w.clock, said)
		}
	}
}
