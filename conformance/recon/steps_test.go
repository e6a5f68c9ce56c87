package recon_test

import (
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestSteps(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "steps.test")
	page := object{"url": a.origin + "/tasks.html"}

	t.Run("each new endpoint names its step", func(t *testing.T) {
		const typed = `"); fetch('/x') // 日本`
		agent.Recon(t, a.origin+"/tasks.html", interact(
			object{"action": "type", "role": "textbox", "name": "Filter", "value": typed},
			object{"action": "press", "value": "Enter"},
			object{"action": "choose", "selector": "#state", "value": "Finished"},
			object{"action": "click", "selector": "#more"},
			object{"action": "wait", "ms": 300},
			object{"action": "click", "role": "button", "name": "History"},
		))
		if q := a.Last(t, "GET /api/tasks/search").Query.Get("q"); q != typed {
			t.Errorf("typed %q", q)
		}
		if state := a.Last(t, "GET /api/tasks/by-state").Query.Get("state"); state != "done" {
			t.Errorf("chose %q", state)
		}
		for endpoint, step := range map[string]string{"GET /api/tasks/search": "press", "GET /api/tasks/by-state": "choose", "GET /api/history": "History"} {
			lab.Contains(t, agent.Describe(t, a.origin, endpoint), step)
		}
	})

	t.Run("nothing is typed into a password field", func(t *testing.T) {
		for _, steps := range [][]object{
			{{"action": "type", "selector": "#passcode", "value": "guess"}},
			{{"action": "type", "selector": "#decoy", "value": "guess"}},
			{{"action": "click", "selector": "#passcode"}, {"action": "press", "value": "a"}},
		} {
			agent.Call(t, "web_recon", rig.With(page, interact(steps...))).Fails(t, "INVALID_ARGS")
		}
		a.Saw(t, "GET /api/passcode-typed", 0)
	})

	t.Run("a step that cannot be taken is named", func(t *testing.T) {
		agent.Call(t, "web_recon", rig.With(page, interact(object{"action": "fling", "selector": "#more"}))).Fails(t, "INVALID_ARGS", "interact[0].action")
		agent.Call(t, "web_recon", rig.With(page, click("#absent"))).Fails(t, "INVALID_ARGS", "#absent")
	})

	t.Run("writes are held back however they leave", func(t *testing.T) {
		agent.Recon(t, a.origin+"/tasks.html", interact(
			object{"action": "click", "selector": "#later"},
			object{"action": "click", "selector": "#beacon"},
			object{"action": "click", "selector": "#worker"},
			object{"action": "click", "selector": "#popup"},
			object{"action": "click", "role": "button", "name": "Delete"},
			object{"action": "click", "selector": "#archive"},
		)).Has(t, "DELETE /api/tasks/{id}", "POST /tasks/archive", "POST /api/tasks/by-worker", "GET /api/from-popup")
		// A beacon counts as analytics, so only the log shows that it was tried.
		lab.Contains(t, agent.Home.Read(t, "airlock/audit.jsonl"), "/api/tasks/purge")
		// The late write falls due after its own pass, during the next.
		agent.Recon(t, a.origin+"/tasks.html", click("#later"))
		agent.Recon(t, a.origin+"/tasks.html")
		for _, request := range a.Requests() {
			if !strings.HasPrefix(request.Route, "GET ") {
				t.Errorf("the server saw %s", request.Route)
			}
		}
	})
}
