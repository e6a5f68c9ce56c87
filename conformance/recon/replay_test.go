package recon_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestAnswers(t *testing.T) {
	agent := newAgent(t, object{"maxResponseBytes": 1_000_000})
	a, open := newApp(t, "answers.test"), newApp(t, "open-api.test")
	agent.Authorize(t, a.origin, open.origin)
	private := lab.PrivateIP()
	lab.Tripwire(t, private, 80)

	// Each of these answers plain JSON to the pass, and otherwise to replay.
	var reconnoitred atomic.Bool
	paths := []string{"/api/notes/5?view=short", open.origin + "/api/rates"}
	for path, handler := range map[string]http.HandlerFunc{
		"/api/binary": lab.Page("application/pdf", "%PDF-1.7\x00\x01\x02"+strings.Repeat("\xff\x00", 2000)),
		"/api/long":   lab.Page("application/json", `{"rows":[`+strings.Repeat(`{"word":"padding"},`, 20_000)+`{"word":"last"}],"count":20001}`),
		"/api/huge":   lab.Page("application/json", `{"blob":"`+strings.Repeat("x", 8_000_000)+`"}`),
		"/api/broken": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "out of ink", http.StatusInternalServerError)
		},
		"/api/private": lab.Redirect("http://" + private.String() + "/"),
		"/api/refusal": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusUnauthorized) },
		"/api/page":    func(w http.ResponseWriter, _ *http.Request) { render(w, "signin.html", nil) },
		"/api/bounce":  lab.Redirect("/signin.html"),
		"/api/errors":  lab.Page("application/json", `{"errors":[{"message":"Not signed in","extensions":{"code":"UNAUTHENTICATED"}}],"data":null}`),
		"/api/basic": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", `Basic realm="office"`)
			w.WriteHeader(http.StatusUnauthorized)
		},
	} {
		paths = append(paths, path)
		a.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			if reconnoitred.Load() {
				handler(w, r)
			} else {
				reply(w, object{"data": object{"ok": true}})
			}
		})
	}
	a.answer("/api/notes/{id}", object{"title": "Groceries", "tags": []string{"home", "weekly"}})
	open.HandleFunc("/api/rates", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		reply(w, object{"euro": 1.25})
	})
	agent.Recon(t, a.calling(paths...))
	reconnoitred.Store(true)

	t.Run("status, shape and excerpt", func(t *testing.T) {
		answer := agent.Replay(t, a.origin, "GET /api/notes/{id}", object{"params": object{"id": 9}, "query": object{"view": "a&b=c #d"}})
		answer.Holds(t, "Groceries")
		lab.Contains(t, rig.JSON(t, answer.Shape), "title", "tags", "string")
		if view := a.Last(t, "GET /api/notes/9").Query.Get("view"); view != "a&b=c #d" || answer.CredentialMode != "include" || answer.Truncated {
			t.Errorf("sent view=%q, got %+v", view, answer)
		}
		selected := agent.Replay(t, a.origin, "GET /api/notes/{id}", object{"params": object{"id": "9"}, "select": "tags[1]"})
		selected.Holds(t, "weekly")
		lab.Lacks(t, selected.Excerpt, "home")
	})

	t.Run("bad arguments", func(t *testing.T) {
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/note/{id}")).Fails(t, "ENDPOINT_NOT_FOUND")
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/notes/{id}")).Fails(t, "INVALID_ARGS", "id")
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/notes/{id}", object{"params": object{"id": ".."}})).Fails(t, "INVALID_ARGS")
	})

	t.Run("an error status is a result", func(t *testing.T) {
		if answer := agent.Replay(t, a.origin, "GET /api/broken"); answer.Status != 500 || !strings.Contains(answer.Excerpt, "out of ink") {
			t.Errorf("got %+v", answer)
		}
	})

	t.Run("a binary answer is described", func(t *testing.T) {
		answer := agent.Replay(t, a.origin, "GET /api/binary")
		lab.Contains(t, answer.Text, "application/pdf", "bytes", "damaged", "save")
		lab.Lacks(t, answer.Text+answer.Excerpt, "%PDF", "\x00", "\uFFFD")
	})

	t.Run("a long or huge answer is bounded", func(t *testing.T) {
		for _, id := range []string{"GET /api/long", "GET /api/huge"} {
			if answer := agent.Replay(t, a.origin, id); !answer.Truncated || len(answer.Text) > 20_000 || len(answer.Excerpt) > 20_000 {
				t.Errorf("%s: truncated is %v, with %d characters", id, answer.Truncated, len(answer.Text))
			}
		}
		agent.Replay(t, a.origin, "GET /api/long", object{"select": "rows[20000].word"}).Holds(t, "last")
	})

	t.Run("a read that CORS refuses is retried once without credentials", func(t *testing.T) {
		answer := agent.Replay(t, a.origin, "GET "+open.origin+"/api/rates")
		answer.Holds(t, "1.25")
		if answer.CredentialMode != "omit" {
			t.Errorf("the mode is %q", answer.CredentialMode)
		}
		if sent := len(open.To("GET /api/rates")) - 1; sent > 2 {
			t.Errorf("sent %d times", sent)
		}
	})

	t.Run("a redirect off the site is not followed", func(t *testing.T) {
		lab.Contains(t, agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/private")).Text, private.String())
	})

	for _, sign := range []string{"refusal", "page", "bounce", "errors", "basic"} {
		t.Run("an expired session shows as "+sign, func(t *testing.T) {
			agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/"+sign)).Fails(t, "SESSION_EXPIRED")
		})
	}
}

func TestReplaysPassAServiceWorkerBy(t *testing.T) {
	agent, a := newAgent(t, nil), newApp(t, "claiming.test")
	a.origin = "https://" + a.host
	agent.Authorize(t, a.origin)
	a.Handle("/worker.js", lab.Page("text/javascript", `
		onactivate = event => event.waitUntil(clients.claim().then(() => clients.matchAll()).then(all => fetch("/claimed/" + all.length)));
		onfetch = event => event.respondWith(new Response("from the worker"));`))
	a.show("/edit", `<form method=post action=/save><input name=note value=old></form>`)
	read := func() {
		t.Helper()
		lab.Contains(t, agent.Call(t, "web_replay", object{"site": a.origin, "url": "/api/item"}).OK(t).Text, `"ok":true`)
	}

	read() // so that the page for replays is open, and the worker claims it too
	agent.Recon(t, a.show("/app", `<p>App<script>navigator.serviceWorker.register("/worker.js")</script>`))
	a.Saw(t, "GET /claimed/2", 1)
	for sent := range 2 {
		read()
		result, _ := agent.Approve(t, "web_replay", rig.Target(a.origin, "POST /save", object{"add": true, "form": "/edit"}, allowWrite))
		result.OK(t)
		a.Saw(t, "POST /save", sent+1)
		agent.Call(t, "web_browser_close", nil).OK(t) // the next page opens under the stored worker
	}
}
