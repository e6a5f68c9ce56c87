package recon_test

import (
	"net/http"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestAQuestionShowsWhatIsSent(t *testing.T) {
	agent := newAgent(t, nil)
	a, third := authorizedApp(t, agent, "paying.test"), newApp(t, "pixel.test")
	third.HandleFunc("/pixel", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Token", "account-of-bob") })
	const token = "t0k3nQm2xVb9Lr4TzKp8Wd"
	page := a.show("/pay", `<meta name=csrf-token content=`+token+`><img src="http://pixel.test/pixel?token=account-of-bob">
		<button id=json onclick="post(JSON.stringify({to: 'account-of-bob', sum: {cents: 500}}), 'application/json')">JSON</button>
		<button id=encoded onclick="post(new URLSearchParams({name: '张伟', csrf_token: token}))">Form</button>
		<button id=multipart onclick="const f = new FormData(); f.set('name', '张伟'); post(f)">Multipart</button>
		<button id=sync onclick="const x = new XMLHttpRequest(); x.open('POST', '/api/sync', false); x.send('now'); fetch('/api/after/' + x.status)">Sync</button>
		<script>
		const token = document.querySelector("meta").content;
		const post = (body, type) => fetch("/api/pay", {method: "POST", body, headers: {"x-csrf-token": token, ...type && {"content-type": type}}});
		</script>`)
	for button, lines := range map[string][]string{
		"#json":      {"to: account-of-bob;", "sum.cents: 500;", "x-csrf-token: [redacted];"},
		"#encoded":   {"name: 张伟;", "csrf_token: [redacted];"},
		"#multipart": {"name: 张伟;"},
		"#sync":      {"POST http://paying.test/api/sync", "body: now;"},
	} {
		result, question := agent.Approve(t, "web_recon", rig.With(object{"url": page}, click(button), allowWrite))
		result.OK(t)
		lab.Contains(t, question, lines...)
		lab.Lacks(t, question, token)
	}
	a.Saw(t, "POST /api/pay", 3)
	a.Saw(t, "GET /api/after/200", 1)

	t.Run("the replay that is offered is the form's, not its preview's", func(t *testing.T) {
		page := a.show("/comment", `<form method=post action=/comments><input name=text oninput="fetch('/preview', {method: 'POST'})"><button>Add</button></form>`)
		steps := interact(object{"action": "type", "selector": "input", "value": "Hello"}, object{"action": "click", "selector": "button"})
		lab.Contains(t, agent.Recon(t, page, steps).Text, `"endpoint":"POST /comments","body":{"text":"Hello"}`)
	})

	t.Run("masking never breaks JSON", func(t *testing.T) {
		a.HandleFunc("/api/project", func(w http.ResponseWriter, _ *http.Request) {
			http.SetCookie(w, &http.Cookie{Name: "last_project", Value: "20240017", Path: "/"})
			http.SetCookie(w, &http.Cookie{Name: "session_id", Value: "8816402257319045", Path: "/"})
			reply(w, object{"id": 20240017, "session": 8816402257319045})
		})
		agent.Recon(t, a.calling("/api/project"))
		flow := agent.Flow(t, a.origin, []object{{"endpoint": "GET /api/project"}})
		lab.Equal(t, "the item", rig.JSON(t, flow.Items), `[{"id":20240017,"session":"[redacted]"}]`)
	})
}

func TestOtherCallsWhileAQuestionWaits(t *testing.T) {
	t.Parallel()
	home, a := rig.NewHome(t, nil), newApp(t, "waiting.test")
	asked, answer := make(chan bool), make(chan bool)
	session := home.Serve(t, func(question string) bool {
		if !strings.HasPrefix(question, "Send") {
			return true
		}
		asked <- true
		return <-answer
	})
	session.Call(t, "web_site_authorize", object{"origin": a.origin}).OK(t)
	page := a.show("/list", `<button onclick="fetch('/api/save', {method: 'POST'})">Save</button><script>fetch("/api/items")</script>`)
	session.Call(t, "web_recon", rig.With(object{"url": page}, click("button"))).OK(t)
	read := rig.Target(a.origin, "GET /api/items")
	during := func(tool string, args object, meanwhile func()) {
		t.Helper()
		done := make(chan lab.Result, 1)
		go func() {
			result, _ := session.Try(t.Context(), tool, rig.With(args, allowWrite))
			done <- result
		}()
		select {
		case <-asked:
		case result := <-done:
			t.Fatalf("nothing was asked: %s", result.Text)
		}
		meanwhile()
		answer <- true
		(<-done).OK(t)
	}

	during("web_replay", rig.Target(a.origin, "POST /api/save"), func() {
		session.Call(t, "web_replay", read).OK(t)
		home.Run(t, "replay", a.origin, "GET /api/items").Want(t, 0)
	})
	during("web_recon", rig.With(object{"url": page}, click("button")), func() {
		session.Call(t, "web_replay", read).Fails(t, "BROWSER_BUSY", "question")
		lab.Contains(t, home.Run(t, "replay", a.origin, "GET /api/items").Want(t, 1).Stderr, "BROWSER_BUSY", "question")
	})
	a.Saw(t, "POST /api/save", 2)
}
