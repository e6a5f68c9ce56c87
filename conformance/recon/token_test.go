package recon_test

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestReplayUsesTheCurrentToken(t *testing.T) {
	agent := newAgent(t, nil)
	for _, c := range []struct{ page, header, prefix, lives string }{
		{"bearer", "Authorization", "Bearer ", "localStorage login"},
		{"cookie", "X-XSRF-Token", "", "cookie XSRF-TOKEN"},
		{"meta", "X-CSRF-Token", "", "meta csrf-token"},
		{"variable", "Authorization", "Bearer ", "app"},
	} {
		t.Run(c.page, func(t *testing.T) {
			a := authorizedApp(t, agent, c.page+"-token.test")
			// Every token starts alike, so that one search finds any of them.
			stem := rand.Text()
			var current atomic.Value
			a.HandleFunc("/app", func(w http.ResponseWriter, _ *http.Request) {
				token := stem + rand.Text() + "/+="
				current.Store(c.prefix + token)
				if c.page == "cookie" {
					http.SetCookie(w, &http.Cookie{Name: "XSRF-TOKEN", Value: url.QueryEscape(token), Path: "/"})
				}
				render(w, c.page+".html", token)
			})
			a.HandleFunc("/api/me", func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get(c.header) != current.Load() {
					http.Error(w, "stale token", http.StatusUnauthorized)
					return
				}
				reply(w, object{"name": member, "echo": r.Header.Get(c.header)})
			})
			agent.Recon(t, a.origin+"/app").Has(t, "GET /api/me")
			lab.Contains(t, agent.Describe(t, a.origin, "GET /api/me"), "from "+c.lives)
			agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
			agent.Recon(t, a.origin+"/app")
			agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
			current.Store("lapsed until the app is loaded again")
			agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
			agent.KeptSecret(t, stem)
		})
	}
}

func TestMarkersStaySecret(t *testing.T) {
	agent := newAgent(t, nil)
	a, partner := newApp(t, "secrets.test"), newApp(t, "partner.test")
	agent.Authorize(t, a.origin, partner.origin)
	// None looks random, so only its place or its field's name gives it away.
	const token, session, apiKey, storedPassword = "marker/of+the=token", "marker-of-the-session", "marker-of-the-key", "marker-of-the-password"
	a.HandleFunc("/app", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "shield", Value: url.QueryEscape(token), Path: "/"})
		http.SetCookie(w, &http.Cookie{Name: "visit", Value: session, Path: "/", HttpOnly: true})
		render(w, "secrets.html", object{"APIKey": apiKey, "Password": storedPassword})
	})
	a.answer("/api/profile", object{
		"name": member, "remark": "it is " + token, "visit": session, session: "as a key",
		"settings": object{"apiKey": apiKey, "password": storedPassword},
	})
	a.Handle("/api/moved", lab.Redirect("/api/landing/"+session+"?k="+url.QueryEscape(token)))
	a.Handle("/api/away", lab.Redirect(partner.origin+"/api/landing"))
	partner.HandleFunc("/api/landing", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", a.origin)
		w.Header().Set("Access-Control-Allow-Credentials", "true")
		w.Header().Set("Access-Control-Allow-Headers", "x-shield")
		reply(w, object{"ok": true})
	})

	pass := agent.Recon(t, a.origin+"/app", click("#save")).Has(t, "GET /api/profile", "GET /api/search", "GET /api/moved", "PUT /api/profile")
	for _, id := range pass.IDs() {
		agent.Describe(t, a.origin, id)
	}
	agent.Replay(t, a.origin, "GET /api/profile").Holds(t, member)
	if sent := a.Last(t, "GET /api/profile").Header.Get("X-Shield"); sent != token {
		t.Errorf("replay sent the token as %q", sent)
	}
	for _, path := range []string{"remark", "settings.apiKey", "settings.password"} {
		agent.Replay(t, a.origin, "GET /api/profile", object{"select": path}).Holds(t, "redacted")
	}
	agent.Replay(t, a.origin, "GET /api/search").Holds(t, "ok")
	agent.Replay(t, a.origin, "GET /api/moved").Holds(t, "ok")

	agent.Recon(t, a.calling("/api/away")).Has(t, "GET /api/away")
	agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/away"))
	a.Saw(t, "GET /api/away", 2)
	for _, request := range partner.Requests() {
		if strings.Contains(rig.JSON(t, request), "marker") {
			t.Errorf("a redirect took a token to another origin: %+v", request)
		}
	}
	agent.KeptSecret(t, token, session, apiKey, storedPassword)
	lab.Lacks(t, agent.Home.Run(t, "playbook", "export", a.origin).Want(t, 0).Stdout, "marker")
}
