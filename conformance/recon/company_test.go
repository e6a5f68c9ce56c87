package recon_test

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestCompanySignIn(t *testing.T) {
	t.Parallel()
	desktop, home := rig.NewDesktop(t), rig.NewHome(t, nil)
	home.Env = append(home.Env, desktop.Env)
	agent := rig.NewAgent(t, home)

	t.Run("through a private provider", func(t *testing.T) {
		a, provider := newApp(t, "erp.test"), newAppAt(t, "sso.corp.test", lab.PrivateIP())
		var session, providerSession atomic.Value
		session.Store(rand.Text())
		providerSession.Store(rand.Text())
		has := func(r *http.Request, want *atomic.Value) bool {
			cookie, err := r.Cookie("session")
			return err == nil && cookie.Value == want.Load()
		}
		give := func(value *atomic.Value, next string) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				http.SetCookie(w, &http.Cookie{Name: "session", Value: value.Load().(string), Path: "/", HttpOnly: true})
				http.Redirect(w, r, next, http.StatusFound)
			}
		}
		guard := func(cookie *atomic.Value, otherwise string, next http.Handler) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				if !has(r, cookie) {
					lab.Redirect(otherwise)(w, r)
					return
				}
				next.ServeHTTP(w, r)
			}
		}
		provider.Handle("/auth", guard(&providerSession, "/signin.html", lab.Redirect(a.origin+"/callback")))
		provider.Handle("POST /signin", give(&providerSession, "/auth"))
		a.Handle("/callback", give(&session, "/home"))
		a.Handle("/home", guard(&session, provider.origin+"/auth", lab.Page("text/html",
			`<title>Orders</title><script>fetch("/api/me"); fetch("http://sso.corp.test/api/users")</script>`)))
		a.Handle("/api/me", guard(&session, provider.origin+"/auth", lab.Page("application/json", `{"name":"`+member+`"}`)))
		start := object{"url": a.origin + "/home"}

		agent.Authorize(t, a.origin)
		agent.Call(t, "web_browser_login", start).Fails(t, "ORIGIN_NOT_AUTHORIZED", provider.origin, "signInOrigins")
		lab.Equal(t, "requests to the provider", len(provider.Requests()), 0)
		_, question := agent.Approve(t, "web_site_authorize", object{"origin": a.origin, "signInOrigins": []string{provider.origin}})
		lab.Contains(t, question, provider.origin+" (PRIVATE")
		agent.Call(t, "web_browser_login", start).OK(t)
		typeSignIn(t, desktop, provider, a)
		desktop.CloseWindow(t, "Orders")
		fromWindow := len(provider.To("GET /api/users"))
		agent.WaitForSignIn(t, a.origin+"/home").Has(t, "GET /api/me")

		session.Store(rand.Text())
		agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
		session.Store(rand.Text())
		lab.Contains(t, agent.Recon(t, a.origin+"/home").Text, "renewed")
		provider.Saw(t, "POST /signin", 1)
		provider.Saw(t, "GET /api/users", fromWindow)
		agent.Call(t, "web_replay", object{"site": a.origin, "url": provider.origin + "/api/users"}).Fails(t, "ORIGIN_NOT_AUTHORIZED")
		agent.KeptSecret(t, session.Load().(string), providerSession.Load().(string))

		session.Store(rand.Text())
		providerSession.Store(rand.Text())
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/me")).Fails(t, "SESSION_EXPIRED")
	})

	t.Run("in sessionStorage", func(t *testing.T) {
		a, token := newApp(t, "tabbed.test"), rand.Text()
		a.origin = "https://" + a.host // client hints go only there
		a.HandleFunc("/api/me", func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+token {
				http.Error(w, "sign in first", http.StatusUnauthorized)
				return
			}
			reply(w, object{"name": member})
		})
		page := a.show("/home", `<title>Tabbed</title><script>
			fetch("/api/me", {headers: {authorization: "Bearer " + sessionStorage.access_token}}); setTimeout(fetch, 1000, "/api/a-while")</script>`)
		agent.Authorize(t, a.origin)
		agent.Call(t, "web_browser_login", object{"url": a.show("/enter", `<script>sessionStorage.access_token = "`+token+`"; location = "/home"</script>`)}).OK(t)
		a.Await(t, "GET /api/a-while")
		inWindow := a.Last(t, "GET /api/me").Header
		desktop.CloseWindow(t, "Tabbed")
		agent.WaitForSignIn(t, page).Has(t, "GET /api/me")
		inPage := a.Last(t, "GET /api/me").Header
		agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
		lab.Contains(t, inWindow.Get("Sec-CH-UA"), "Chromium")
		for _, name := range []string{"Authorization", "User-Agent", "Sec-CH-UA", "Sec-CH-UA-Platform", "Sec-CH-UA-Mobile", "Accept-Language"} {
			lab.Equal(t, name+" of a page", inPage.Get(name), inWindow.Get(name))
			lab.Equal(t, name+" of a replay", a.Last(t, "GET /api/me").Header.Get(name), inWindow.Get(name))
		}

		agent.Call(t, "web_browser_close", nil).OK(t)
		agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
		agent.KeptSecret(t, token)
		lab.Contains(t, home.Run(t, "replay", a.origin, "GET /api/me").Want(t, 1).Stderr, "SESSION_EXPIRED", "sessionStorage")
	})
}

func TestATrustedCertificateIsPinned(t *testing.T) {
	agent := newAgent(t, nil)
	a, ip, stranger := unservedApp("nas.test"), lab.PublicIP(), lab.NewCA(t, "Nobody")
	a.origin = "https://" + a.host
	var shown atomic.Pointer[tls.Config]
	shown.Store(stranger.TLS(t, "another-name.test"))
	lab.Serve(t, ip, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return shown.Load(), nil }}, a.Record(a))
	lab.Resolve(t, a.host, ip)
	lab.Resolve(t, "twin.test", ip)
	agent.Authorize(t, a.origin)
	agent.Call(t, "web_recon", object{"url": a.calling("/api/disks")}).Fails(t, "WEB_TLS_FAILED", "trustCertificate")

	_, question := agent.Approve(t, "web_site_authorize", object{"origin": a.origin, "trustCertificate": true})
	fingerprint := fmt.Sprintf("% X", sha256.Sum256(shown.Load().Certificates[0].Certificate[0]))
	lab.Contains(t, question, strings.ReplaceAll(fingerprint, " ", ":"))
	agent.Recon(t, a.calling("/api/disks", "https://twin.test/api/twin")).Has(t, "GET /api/disks")
	agent.Replay(t, a.origin, "GET /api/disks").Holds(t, "ok")
	a.Saw(t, "GET /api/twin", 0)
	agent.Session.NetFetch(t, a.origin).Fails(t, "WEB_TLS_FAILED")

	shown.Store(stranger.TLS(t, "another-name.test"))
	agent.Call(t, "web_browser_close", nil).OK(t)
	agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/disks")).Fails(t, "WEB_TLS_FAILED", "trustCertificate")
	a.Saw(t, "GET /api/disks", 2)
}
