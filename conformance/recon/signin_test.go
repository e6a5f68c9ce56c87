package recon_test

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	member   = "member-one"
	password = "correct-horse-battery"
)

// membersApp keeps its session in a cookie that has no expiry. /enter signs in without a form.
type membersApp struct {
	*app
	session string
}

func newMembersApp(t *testing.T, host string) *membersApp {
	t.Helper()
	a := &membersApp{app: newApp(t, host), session: rand.Text()}
	a.HandleFunc("/enter", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: a.session, Path: "/", HttpOnly: true})
		lab.Redirect(a.calling("/api/me"))(w, r)
	})
	a.HandleFunc("/api/me", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("session"); err != nil || cookie.Value != a.session {
			http.Error(w, "sign in first", http.StatusUnauthorized)
			return
		}
		reply(w, object{"name": member})
	})
	return a
}

// typeSignIn fills in the provider's form until the app is reached. On a busy machine a window can miss keys.
func typeSignIn(t *testing.T, desktop *rig.Desktop, provider, a *app) {
	t.Helper()
	for range 5 {
		desktop.Focus(t, "Sign in")
		provider.Await(t, "GET /focused")
		time.Sleep(time.Second)
		desktop.Type(t, member+"\t"+password+"\n")
		if rig.Within(20*time.Second, func() bool { return len(a.To("GET /api/me")) > 0 }) {
			return
		}
		t.Logf("no sign-in yet; the provider got %+v", provider.To("POST /signin"))
		desktop.Press(t, "F5")
		time.Sleep(2 * time.Second)
	}
	t.Fatal("could not sign in")
}

func TestSignInWindow(t *testing.T) {
	t.Parallel()
	desktop, home := rig.NewDesktop(t), rig.NewHome(t, nil)
	home.Env = append(home.Env, desktop.Env)
	agent := rig.NewAgent(t, home)

	// signIn goes through a single sign-on service that nobody authorised.
	signIn := func(t *testing.T, a *membersApp, open func(address string)) {
		t.Helper()
		service := newApp(t, "id-for-"+a.host)
		service.HandleFunc("POST /signin", func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("user") == member && r.FormValue("password") == password {
				lab.Redirect(a.origin+"/enter")(w, r)
				return
			}
			lab.Redirect("/signin.html")(w, r)
		})
		open(a.origin + "/redirect?to=" + url.QueryEscape(service.origin+"/signin.html"))
		typeSignIn(t, desktop, service, a.app)
	}

	t.Run("tool", func(t *testing.T) {
		a := newMembersApp(t, "members.test")
		agent.Authorize(t, a.origin)
		agent.Recon(t, a.calling("/api/news"))
		if windows := desktop.Windows(t, "Calls"); len(windows) > 0 {
			t.Error("a pass opened a visible window")
		}
		signIn(t, a, func(address string) { agent.Call(t, "web_browser_login", object{"url": address}).OK(t) })
		agent.Call(t, "web_recon", object{"url": a.origin}).Fails(t, "BROWSER_BUSY")
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/news")).Fails(t, "BROWSER_BUSY")

		desktop.CloseWindow(t, "Calls")
		agent.WaitForSignIn(t, a.calling("/api/me")).Has(t, "GET /api/me")
		agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)

		agent.Call(t, "web_browser_close", nil).OK(t)
		lab.Contains(t, home.Run(t, "replay", a.origin, "GET /api/me").Want(t, 0).Stdout, member)
		a.Saw(t, "GET /enter", 1)
		agent.KeptSecret(t, a.session, password)
	})

	t.Run("command", func(t *testing.T) {
		a := newMembersApp(t, "club.test")
		home.RunAtTerminal(t, "y\n", "site", "authorize", a.origin).Want(t, 0)
		ended := make(chan error, 1)
		signIn(t, a, func(address string) {
			login := home.Command(t, "login", address)
			lab.Check(t, login.Start())
			go func() { ended <- login.Wait() }()
		})
		if len(ended) > 0 {
			t.Fatal("login ended while its window was open")
		}
		desktop.CloseWindow(t, "Calls")
		lab.Eventually(t, "login to end", func() bool { return len(ended) > 0 })
		lab.Check(t, <-ended)

		pass := home.Run(t, "recon", a.calling("/api/me")).Want(t, 0)
		lab.Contains(t, pass.Stdout, "/api/me")
		if pass.Stderr == "" {
			t.Error("recon showed no progress")
		}
		var answer rig.Answer
		home.Run(t, "replay", a.origin, "GET /api/me", "--select", "name", "--json").Decode(t, &answer)
		answer.Holds(t, member)
	})
}
