package recon_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestWrites(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "writes.test")
	const endpoint = "DELETE /api/tasks/{id}"
	task := func(id string) object { return rig.Target(a.origin, endpoint, object{"params": object{"id": id}}) }

	pass := agent.Recon(t, a.origin+"/tasks.html", click("#delete")).Has(t, endpoint)
	lab.Contains(t, pass.Text, "not sent")
	a.Saw(t, "DELETE /api/tasks/17", 0)

	t.Run("one that is not approved never leaves", func(t *testing.T) {
		agent.Call(t, "web_replay", task("1")).Fails(t, "APPROVAL_REQUIRED", "allowWrite")
		agent.Refuse(t, "web_replay", rig.With(task("1"), allowWrite)).Fails(t, "APPROVAL_DENIED")
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/tasks", object{"query": object{"_method": "DELETE"}})).Fails(t, "APPROVAL_REQUIRED")
		agent.Refuse(t, "web_recon", rig.With(object{"url": a.origin + "/tasks.html"}, click("#delete"), allowWrite))
		a.Saw(t, "DELETE /api/tasks/1", 0)
		a.Saw(t, "DELETE /api/tasks/17", 0)
	})

	t.Run("an approved one is sent once", func(t *testing.T) {
		result, question := agent.Approve(t, "web_replay", rig.With(task("2"), allowWrite))
		result.OK(t)
		lab.Contains(t, question, "DELETE", a.origin, "/api/tasks/2")
		a.Saw(t, "DELETE /api/tasks/2", 1)
		result, question = agent.Approve(t, "web_recon", rig.With(object{"url": a.origin + "/tasks.html"}, click("#delete"), allowWrite))
		result.OK(t)
		lab.Contains(t, question, "DELETE", "/api/tasks/17")
		a.Saw(t, "DELETE /api/tasks/17", 1)
	})

	t.Run("a standing approval lasts until it is withdrawn", func(t *testing.T) {
		agent.Home.Run(t, "site", "allow", a.origin, endpoint).Want(t, 1)
		agent.Home.RunAtTerminal(t, "y\n", "site", "allow", a.origin, endpoint).Want(t, 0)
		if allowed := recordOf(t, agent, a.origin).AllowedEndpoints; !slices.Equal(allowed, []string{endpoint}) {
			t.Errorf("allowed %q", allowed)
		}
		agent.Call(t, "web_replay", rig.With(task("7"), allowWrite)).OK(t)
		agent.Home.Run(t, "site", "disallow", a.origin, endpoint).Want(t, 0)
		agent.Refuse(t, "web_replay", rig.With(task("7"), allowWrite)).Fails(t, "APPROVAL_DENIED")
		a.Saw(t, "DELETE /api/tasks/7", 1)
	})

	t.Run("the command asks at the terminal", func(t *testing.T) {
		command := []string{"replay", a.origin, endpoint, "--param", "id=8", "--allow-write"}
		lab.Contains(t, agent.Home.Run(t, command...).Want(t, 1).Stderr, "APPROVAL_REQUIRED")
		a.Saw(t, "DELETE /api/tasks/8", 0)
		lab.Contains(t, agent.Home.RunAtTerminal(t, "y\n", command...).Want(t, 0).Stdout, "/api/tasks/8")
		a.Saw(t, "DELETE /api/tasks/8", 1)
	})
}

func TestAWriteIsNeverResent(t *testing.T) {
	agent := newAgent(t, object{"caFile": lab.TrustedCA().File})
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for _, scheme := range []string{"http", "https"} {
		t.Run(scheme, func(t *testing.T) {
			a := newApp(t, scheme+"-once.test")
			a.origin = scheme + "://" + a.host
			agent.Authorize(t, a.origin)
			agent.Recon(t, a.origin+"/tasks.html", click("#delete"))
			for id, handler := range map[string]http.Handler{
				"dropped":     http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }),
				"redirected":  http.RedirectHandler("/api/tasks/elsewhere", http.StatusTemporaryRedirect),
				"signed-out":  status(http.StatusUnauthorized),
				"timed-out":   status(http.StatusRequestTimeout),
				"misdirected": status(http.StatusMisdirectedRequest),
			} {
				if id == "misdirected" && scheme == "https" {
					continue // Chrome repeats it inside TLS, a limit that docs/browser.md states.
				}
				a.Handle("/api/tasks/"+id, handler)
				// Browsers resend on a connection that they have used before.
				agent.Replay(t, a.origin, "GET /api/tasks")
				result, _ := agent.Approve(t, "web_replay", rig.Target(a.origin, "DELETE /api/tasks/{id}", object{"params": object{"id": id}}, allowWrite))
				if id == "dropped" {
					result.Fails(t, "WEB_PROVIDER_ERROR", "may have taken effect")
				}
				a.Saw(t, "DELETE /api/tasks/"+id, 1)
			}
			a.Saw(t, "DELETE /api/tasks/elsewhere", 0)
		})
	}
}

func TestGraphQL(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "graphql.test")
	a.answer("POST /graphql", object{"data": object{"orders": []object{{"id": "order-one"}}}})
	mutations := func() int {
		return len(slices.DeleteFunc(a.To("POST /graphql"), func(r rig.Request) bool { return !strings.Contains(r.Body, "mutation") }))
	}

	pass := agent.Recon(t, a.origin+"/graphql.html", click("#cancel"))
	if want := []string{"POST /graphql CancelOrder", "POST /graphql GetOrders", "POST /graphql GetViewer"}; !slices.Equal(pass.IDs(), want) {
		t.Fatalf("got %q, want %q", pass.IDs(), want)
	}
	agent.Replay(t, a.origin, "POST /graphql GetViewer").Holds(t, "data")
	agent.Replay(t, a.origin, "POST /graphql GetOrders", object{"body": object{"first": 3}}).Holds(t, "order-one")
	lab.Contains(t, a.Last(t, "POST /graphql").Body, "GetOrders", `"first":3`)

	cancel := rig.Target(a.origin, "POST /graphql CancelOrder", object{"body": object{"id": "order-one"}})
	agent.Call(t, "web_replay", cancel).Fails(t, "APPROVAL_REQUIRED")
	if mutations() != 0 {
		t.Fatal("a mutation was sent without approval")
	}
	result, question := agent.Approve(t, "web_replay", rig.With(cancel, allowWrite))
	result.OK(t)
	lab.Contains(t, question, "mutation CancelOrder", "order-one")
	if mutations() != 1 {
		t.Errorf("%d mutations were sent, want 1", mutations())
	}
}
