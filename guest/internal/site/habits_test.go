package site_test

import (
	"fmt"
	"strings"
	"testing"

	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// These tests cover habits of real apps that a plain reading of their traffic gets wrong.

func afterStep(x abi.Exchange) abi.Exchange {
	x.Step = 1
	return x
}

func TestDefaultsComeFromTheCallThatGaveTheList(t *testing.T) {
	w := newWorld(t, get("/search?countOnly=1", `{"ok":true}`), get("/search?sort=name", `{"ok":true,"data":[{"id":1}]}`))
	w.answers(`{}`)
	w.ok(site.Replay, `{"endpoint":"GET /search"}`)
	if got := w.last().URL; got != origin+"/search?sort=name" {
		t.Errorf("replayed %s", got)
	}
}

func TestAHiddenIDThatNamesNothingIsNotRequired(t *testing.T) {
	w := newWorld(t)
	w.forms = []abi.Form{{Method: "POST", Action: origin + "/tickets", Controls: []abi.Control{
		{Name: "owner_id", Type: "hidden"}, {Name: "parent_id", Type: "hidden", Value: "0"}, {Name: "title", Type: "text"},
	}}}
	w.recon("")
	w.answers(`{}`)
	w.liveForms["/"] = w.forms
	w.ok(site.Replay, `{"endpoint":"POST /tickets","body":{"title":"a"},"allowWrite":true}`)
	mustHave(t, fmt.Sprint(w.last().Form.Changes), "[{3 [a] false <nil>}]")
}

func TestNamesInPathsBecomeParameters(t *testing.T) {
	for name, c := range map[string]struct {
		page      string
		exchanges []abi.Exchange
		want      string
	}{
		"a listed file": {"", []abi.Exchange{get("/files", `[{"name":"a.txt"}]`), get("/files/a.txt/versions", "[]")}, "/files /files/{id}/versions"},
		"the page's subject": {
			"detail/gears", []abi.Exchange{get("/api/about/gears", `{"name":"gears"}`), get("/api/readme/gears", "{}")}, "/api/about/{id} /api/readme/{id}",
		},
		"the page's section": {"admin/gears", []abi.Exchange{get("/api/v1/gears", `{"items":[]}`)}, "/api/v1/gears"},
		"typed":              {"", []abi.Exchange{afterStep(get("/api/find/users", "[]"))}, "/api/find/{id}"},
		"typed elsewhere":    {"", []abi.Exchange{get("/all/users", "[]"), afterStep(get("/api/users?q=users", "[]"))}, "/all/users /api/users"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.page, w.exchanges = c.page, c.exchanges
			w.recon(`[{"action":"type","selector":"#q","value":"users"}]`).want(t, "endpoints[].path", encode(strings.Fields(c.want)))
		})
	}
}

func TestRowsDoNotCrowdOutOtherControls(t *testing.T) {
	w := newWorld(t)
	for i := range 200 {
		w.elements = append(w.elements, element{"div", "Select this row: " + strings.Repeat("x", i+1), []string{"role", "checkbox"}})
	}
	w.elements = append(w.elements, link("Add a row", "/new"))
	w.recon("").want(t, "controls[3].name", `"Add a row"`)
}

func TestAPassRenewsAControlsSelector(t *testing.T) {
	w := newWorld(t)
	w.elements = []element{{"button", "Save", []string{"id", "control"}}}
	w.recon("")
	w.file = []byte(strings.Replace(string(w.file), "#control", "#outdated", 1))
	w.recon("")
	w.ok(offline(site.Get), "{}").want(t, "controls[].selector", `["#control"]`)
}

func TestASignInDrawnByScriptIsNoticed(t *testing.T) {
	for label, want := range map[string]bool{"Log in": true, "Save": false} {
		w := newWorld(t, get("/session", "false"))
		w.elements = []element{{"input", "", []string{"type", "password", "aria-label", "Password:"}}, button(label)}
		if text := w.recon("").text; strings.Contains(text, "signed out") != want {
			t.Errorf("with the button %q:\n%s", label, text)
		}
	}
}

func TestAPassSaysWhenItGaveUpWaiting(t *testing.T) {
	for seconds, want := range map[int]bool{20: false, 60: true} {
		w := newWorld(t)
		for i := range seconds {
			w.events = append(w.events, abi.Event{Route: i, Type: "Script", AtMs: i * 1000}, abi.Event{Route: i, Type: "Script", AtMs: i*1000 + 900, Done: true})
		}
		if text := w.recon("").text; strings.Contains(text, "still loading") != want {
			t.Errorf("after %d s of loading:\n%s", seconds, text)
		}
	}
}

func TestRPCCallsKeepTheirEnvelope(t *testing.T) {
	w := newWorld(t, held("POST", "/json", `{"method":"ping","params":[],"id":8}`), held("POST", "/json", `{"method":"list","params":["name"],"id":9}`))
	w.endpoint("POST /json ping").want(t, "body.default", `{"method":"ping","params":[],"id":1}`)
	w.endpoint("POST /json list").want(t, "body.default", `{"method":"list","id":1}`)

	w.exchanges = []abi.Exchange{held("POST", "/json", `{"method":"list","params":["name"],"id":9}`)}
	w.file = nil
	w.recon(`"#open"`)
	w.exchanges = []abi.Exchange{post("/json", `{"method":"list","params":["size"],"id":3}`, "{}")}
	w.recon("")
	w.endpoint("POST /json list").want(t, "body.default.params", `["size"]`)

	w.file = []byte(strings.Replace(string(w.file), `"endpoints": [`, `"endpoints": [{"id": "POST /json rename"},`, 1))
	w.answers(`{}`)
	w.ok(site.Replay, `{"endpoint":"POST /json rename","body":{"params":["a"]},"allowWrite":true}`)
	if got := w.last().Body; got != `{"method":"rename","id":1,"params":["a"]}` {
		t.Errorf("sent %s", got)
	}
}

func TestAnRPCErrorBehindA200IsAFailure(t *testing.T) {
	const call = `{"endpoint":"POST /json list","allowWrite":true}`
	w := newWorld(t, post("/json", `{"method":"list","params":[],"id":3}`, `{"result":[],"error":null,"id":3}`))
	w.answers(`{"result":null,"error":{"message":"No such label"},"id":3}`)
	mustHave(t, w.ok(site.Replay, call).text, "errors and no data")
	w.answers(`{"result":null,"error":{"message":"Not authenticated"},"id":3}`)
	w.fails(site.Replay, call, fault.SessionExpired)
	w.answers(`{"id":3,"state":"failed","error":"Not authenticated"}`)
	mustLack(t, w.ok(site.Replay, call).text, "errors and no data")
}

func TestAnEchoedStartNamesTheOffset(t *testing.T) {
	w := newWorld(t, get("/mail?limit=1", `{"total":9,"start":0,"mails":[{"id":1}]}`))
	w.endpoint("GET /mail").want(t, "paging.param", `"start"`)
}

func TestAnHTMLListEndsWhereItRedirects(t *testing.T) {
	w := serverRendered(t)
	w.recon("")
	w.serve = func(abi.Request) abi.Answer {
		answer := htmlAnswer(fmt.Sprintf("<p>Answer %d</p>", len(w.sent)))
		answer.Redirected = len(w.sent) > 2
		return answer
	}
	w.ok(site.Flow, `{"steps":[{"endpoint":"GET /search","paginate":{"kind":"page","param":"p"}}]}`).want(t, "count", "2")
}
