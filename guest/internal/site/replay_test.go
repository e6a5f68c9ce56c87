package site_test

import (
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func TestReplayBuildsTheRequest(t *testing.T) {
	w := newWorld(t, get("/u/1?lang=en&f=a&f=b", "{}"), post("/rpc", `{"method":"list","arguments":{"fields":["id"]}}`, "{}"),
		post("/graphql", `{"query":"query A($n: Int) { a }","variables":{"n":1,"m":2}}`, "{}"), post("/graphql", `{"query":"{ b }"}`, "{}"))
	w.site.Rules.Allowed = []string{"POST /rpc list"}
	w.answers("{}")
	for args, want := range map[string]string{
		`"endpoint":"GET /u/{id}","params":{"id":9007199254740993}`:                      "/u/9007199254740993?lang=en&f=a&f=b ",
		`"endpoint":"get /u/{x}","params":{"id":"../a?b#c"},"query":{"f":null}`:          "/u/..%2Fa%3Fb%23c?lang=en ",
		`"endpoint":"GET /u/{id}","params":{"id":1},"query":{"f":[1],"z":{"a":1}}`:       "/u/1?lang=en&f=1&z=%7B%22a%22%3A1%7D ",
		`"endpoint":"POST /rpc list","body":{"arguments":{"ids":[1]}},"allowWrite":true`: `/rpc {"method":"list","arguments":{"fields":["id"],"ids":[1]}}`,
		`"endpoint":"POST /graphql A","body":"{\"n\":5}"`:                                `/graphql {"operationName":"A","variables":{"n":5,"m":2},"query":"query A($n: Int) { a }"}`,
		`"endpoint":"POST /graphql b"`:                                                   `/graphql {"variables":{},"query":"{ b }"}`,
	} {
		w.ok(site.Replay, "{"+args+"}")
		if got := w.last().URL + " " + w.last().Body; got != origin+want {
			t.Errorf("%s sent %s", args, got)
		}
	}
	w.sent = nil
	w.fails(site.Replay, `{"endpoint":"POST /rpc list"}`, fault.ApprovalRequired, "nobody will be asked")
	w.fails(site.Flow, `{"steps":[{"endpoint":"POST /rpc list"},{"endpoint":"POST /graphql b"}]}`, fault.ApprovalRequired, "step 1")
	w.fails(site.Replay, `{"endpoint":"GET /u/{id}"}`, fault.InvalidArgs, `path parameter "id"`)
	w.fails(site.Replay, `{"endpoint":"GET /u/{id}","params":{"id":".."}}`, fault.InvalidArgs, "dots")
	w.fails(site.Replay, `{"endpoint":"GET /u/{id}","params":{"id":1,"lang":"de"}}`, fault.InvalidArgs, "go in query")
	w.fails(site.Replay, `{"endpoint":"GET /u/{id}","params":{"id":1},"select":"a["}`, fault.InvalidArgs, "not a path")
	w.fails(site.Replay, `{"endpoint":"GET /u/7"}`, fault.EndpointNotFound, `Use "GET /u/{id}"`)
	w.fails(site.Replay, `{"endpoint":"POST /graphql"}`, fault.EndpointNotFound, "POST /graphql A")
	w.fails(site.Replay, `{"endpoint":"POST /rpc list","body":{"method":"remove"}}`, fault.InvalidArgs, `"remove"`)
	newWorld(t).fails(site.Replay, `{"endpoint":"GET /"}`, fault.PlaybookNotFound)
	if len(w.sent)+len(w.questions) > 0 {
		t.Errorf("sent %+v and asked %+v", w.sent, w.questions)
	}
}

func TestAWriteNeedsTheFlagAndApprovalAndIsSentOnce(t *testing.T) {
	w := newWorld(t, held("PUT", "/config", `{"name":"a"}`))
	w.site.Tokens = []abi.Token{{Origin: origin, In: "header", Name: "x-csrf"}}
	const write = `{"endpoint":"PUT /config","body":{"name":"b"},"select":"nope","allowWrite":true}`
	w.fails(site.Replay, `{"endpoint":"PUT /config","body":{"name":"b"}}`, fault.ApprovalRequired, "allowWrite")
	w.fails(site.Replay, `{"endpoint":"PUT /config","allowWrite":true}`, fault.InvalidArgs, `needs "name"`)
	w.fails(site.Replay, `{"endpoint":"PUT /config","body":{"name":"b","apiKey":"[redacted]"},"allowWrite":true}`, fault.InvalidArgs, "real secret")
	w.deny = true
	w.fails(site.Replay, write, fault.ApprovalDenied)
	w.deny = false
	w.serve = func(abi.Request) abi.Answer { return abi.Answer{Failed: true} }
	w.fails(site.Replay, write, fault.ProviderError, "may have taken effect")
	w.serve = func(abi.Request) abi.Answer { return jsonAnswer(401, "{}") }
	w.fails(site.Replay, write, fault.SessionExpired)
	w.answers(`{"saved":true}`)
	mustHave(t, w.ok(site.Replay, write).text, "matches nothing", `{"saved":true}`)
	if len(w.sent) != 3 {
		t.Errorf("three approved writes made %d requests", len(w.sent))
	}
}

func TestAReadIsRetriedWithoutCredentialsOrWithNewTokens(t *testing.T) {
	w := newWorld(t, get("/a", "{}"))
	w.serve = func(r abi.Request) abi.Answer { return abi.Answer{Failed: !r.OmitCredentials, Status: 200} }
	w.ok(site.Replay, `{"endpoint":"GET /a"}`).want(t, "credentialMode", `"omit"`)

	w.site.Tokens = []abi.Token{{Origin: origin, In: "header", Name: "authorization"}}
	w.serve = func(r abi.Request) abi.Answer {
		return jsonAnswer(map[bool]int{true: 200, false: 401}[r.Refresh], "{}")
	}
	w.ok(site.Replay, `{"endpoint":"GET /a"}`).want(t, "credentialMode", `"include"`)
	if len(w.sent) != 4 {
		t.Errorf("two reads made %d requests", len(w.sent))
	}
}

func TestAnExpiredSessionSaysSo(t *testing.T) {
	list := get("/a", `[{"id":1}]`)
	list.Tokens = []abi.TokenUse{{In: "header", Name: "authorization"}}
	w := newWorld(t, list, get("/u/1", "{}"))
	for _, answer := range []abi.Answer{
		jsonAnswer(401, ""), jsonAnswer(403, "Forbidden"), {Status: 401, BasicAuth: true},
		htmlAnswer(`<form><input type="password"></form>`),
		{Status: 200, Redirected: true, URL: origin + "/users/sign_in?next=/a"},
		{Failed: true, RefusedRedirect: "https://login.idp.test/start"},
		jsonAnswer(200, `{"errors":[{"message":"No","extensions":{"code":"FORBIDDEN"}}],"data":{"me":null}}`),
		jsonAnswer(200, `{"code":401,"msg":"x"}`), jsonAnswer(200, `{"error":"NOT_LOGGED_IN"}`),
		{Status: 200, Body: "[]", MissingTokens: []string{"authorization"}},
	} {
		w.serve = func(abi.Request) abi.Answer { return answer }
		w.fails(site.Replay, `{"endpoint":"GET /a"}`, fault.SessionExpired, "web_browser_login")
	}
	for _, answer := range []abi.Answer{
		jsonAnswer(403, `{"error":"not your record"}`), jsonAnswer(500, "{}"), jsonAnswer(200, `{"id":7,"message":"my session expired"}`),
	} {
		w.serve = func(abi.Request) abi.Answer { return answer }
		w.ok(site.Replay, `{"endpoint":"GET /u/{id}","params":{"id":7}}`).want(t, "status", encode(answer.Status))
	}
}

func TestAPageThatOpensWithoutItsFormTokenIsNoExpiredSession(t *testing.T) {
	list := get("/a", "")
	list.Tokens = []abi.TokenUse{{In: abi.InQuery, Name: "token"}}
	w := newWorld(t, list)
	answer := htmlAnswer("<h1>Tickets</h1><p>Printer fault")
	answer.MissingTokens = []string{"token"}
	w.serve = func(abi.Request) abi.Answer { return answer }
	w.ok(site.Replay, `{"endpoint":"GET /a"}`).want(t, "status", "200")
}

func TestAnswersAreBoundedAndRedacted(t *testing.T) {
	w := newWorld(t, get("/a", "{}"))
	long := `{"gui":{"apiKey":"MARKER"},"items":[` + strings.Repeat(`{"id":1,"name":"一二三"},`, 5000) + `{"id":2,"name":"last"}]}`
	w.answers(long)
	all := w.ok(site.Replay, `{"endpoint":"GET /a"}`)
	all.want(t, "truncated", "true")
	all.want(t, "shape.items", `[{"id":"integer","name":"string"}]`)
	if _, whole := tree.Parse(all.Get("excerpt").Text); !whole || len(all.text) > 9000 {
		t.Errorf("the excerpt is not bounded JSON: %s", all.text)
	}
	mustLack(t, all.String(), "MARKER")
	w.ok(site.Replay, `{"endpoint":"GET /a","select":"gui.apiKey"}`).want(t, "excerpt", `"\"[redacted]\""`)
	w.ok(site.Replay, `{"endpoint":"GET /a","select":"items[-1].name"}`).want(t, "excerpt", `"\"last\""`)
	w.fails(site.Replay, `{"endpoint":"GET /a","select":"items[0].title"}`, fault.InvalidArgs, "id, name")

	w.serve = func(abi.Request) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed("application/json"), Body: long[:120], Cut: true}
	}
	cut := w.ok(site.Replay, `{"endpoint":"GET /a","select":"items[0].id"}`)
	cut.want(t, "excerpt", `"1"`)
	cut.want(t, "truncated", "true")

	w.serve = func(abi.Request) abi.Answer {
		return abi.Answer{Status: 200, Headers: typed("application/pdf"), Binary: true, Size: 12345}
	}
	w.ok(site.Replay, `{"endpoint":"GET /a"}`).want(t, "excerpt", `"(binary: application/pdf, 12345 bytes)"`)
}

func TestReplayAndVerifyNameWhatChanged(t *testing.T) {
	poll := get("/events?since=1", "")
	poll.Status = 0
	w := newWorld(t, get("/items", `[{"id":1,"name":"a"}]`), get("/old", "{}"), get("/same", `{"n":1}`),
		get("/items/1", "{}"), get("/logout", "{}"), poll, get("/events", "[]"), get("/flushed", ""), held("DELETE", "/all", ""))
	w.now = "2026-04-01T00:00:00Z"
	w.serve = func(r abi.Request) abi.Answer {
		body, found := map[string]string{"/items": `[{"id":1,"title":"a"}]`, "/same": `{"n":null}`}[strings.TrimPrefix(r.URL, origin)]
		return jsonAnswer(map[bool]int{true: 200, false: 404}[found], body)
	}
	const changes = `["removed [].name","added [].title"]`
	w.ok(site.Replay, `{"endpoint":"GET /items"}`).want(t, "changes", changes)
	mustHave(t, w.ok(site.Replay, `{"endpoint":"GET /old"}`).text, "stale")
	w.ok(site.Replay, `{"endpoint":"GET /items/{id}","params":{"id":99}}`).want(t, "stale", "")

	checked := w.ok(site.Verify, "{}")
	checked.want(t, "ok", `["GET /same"]`)
	checked.want(t, "changed", `[{"id":"GET /items","changes":`+changes+`}]`)
	checked.want(t, "stale[].id", `["GET /old"]`)
	checked.want(t, "skipped[].id", `["DELETE /all","GET /events","GET /flushed","GET /items/{id}","GET /logout"]`)
	w.endpoint("GET /old").want(t, "lastWorked", `"`+now+`"`)
	w.endpoint("GET /same").want(t, "lastWorked", `"`+w.now+`"`)
	w.endpoint("GET /same").want(t, "lastSeen", `"`+now+`"`)

	w.exchanges = []abi.Exchange{get("/items", `[{"id":1,"title":"a"}]`)}
	w.recon("")
	w.ok(site.Verify, "{}").want(t, "changed", "[]")

	before := string(w.file)
	w.serve = func(abi.Request) abi.Answer { return jsonAnswer(401, "") }
	if w.fails(site.Verify, "{}", fault.SessionExpired); string(w.file) != before {
		t.Error("verifying while signed out changed the playbook")
	}
}

func TestTheRehearsalGoesAsFarAsARealReplay(t *testing.T) {
	if out, err := site.Rehearse(); err != nil || !strings.Contains(out.Text, "Ann Lee") || out.Playbook == "" {
		t.Errorf("got %+v, %v; want an answer, and a playbook to store", out, err)
	}
}
