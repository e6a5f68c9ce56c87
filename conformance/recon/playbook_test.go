package recon_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// stored returns a playbook, and its endpoints by id.
func stored(t *testing.T, home *lab.Home, a *app) (playbook object, endpoints map[string]object) {
	t.Helper()
	lab.Check(t, json.Unmarshal([]byte(home.Read(t, a.playbook())), &playbook))
	endpoints = map[string]object{}
	for _, endpoint := range playbook["endpoints"].([]any) {
		endpoints[endpoint.(object)["id"].(string)] = endpoint.(object)
	}
	return playbook, endpoints
}

func TestPlaybookFile(t *testing.T) {
	agent := newAgent(t, nil)
	home, a := agent.Home, authorizedApp(t, agent, "playbook.test")
	save := func(t *testing.T, content string) {
		t.Helper()
		lab.Check(t, os.WriteFile(home.Path(a.playbook()), []byte(content), 0o600))
	}
	agent.Recon(t, a.calling("/api/first?limit=5"))

	t.Run("is private", func(t *testing.T) {
		for _, name := range []string{a.playbook(), "web-recon/sites.json", "web-recon/profile"} {
			info, err := os.Stat(home.Path(name))
			lab.Check(t, err)
			if info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", name, info.Mode())
			}
		}
	})

	t.Run("keeps notes", func(t *testing.T) {
		note := func(more object) lab.Result {
			return agent.Call(t, "web_playbook_note", rig.With(object{"site": a.origin}, more))
		}
		note(object{"note": "Closed on Sundays"}).OK(t)
		note(object{"note": "Newest come first", "endpoint": "GET /api/first"}).OK(t)
		note(object{"note": "Fifty at most", "endpoint": "GET /api/first", "param": "limit"}).OK(t)
		note(object{"note": "Lost", "endpoint": "GET /api/absent"}).Fails(t, "ENDPOINT_NOT_FOUND")
		lab.Contains(t, agent.Call(t, "web_playbook_get", object{"site": a.origin}).Text, "Closed on Sundays")
		lab.Contains(t, agent.Describe(t, a.origin, "GET /api/first"), "Newest come first", "Fifty at most")
	})

	t.Run("keeps hand edits, which grant nothing", func(t *testing.T) {
		other := newApp(t, "added-by-hand.test")
		playbook, endpoints := stored(t, home, a)
		playbook["owner"] = object{"team": "back office"}
		playbook["apiOrigins"] = []string{other.origin}
		endpoints["GET /api/first"]["ticket"] = "OPS-17"
		playbook["endpoints"] = append(playbook["endpoints"].([]any),
			object{"id": "GET /api/added", "notes": "Found in the manual"},
			object{"id": "DELETE /api/first", "effect": "read"},
			object{"id": "GET " + other.origin + "/api/foreign"})
		edited, err := json.MarshalIndent(playbook, "", "\t")
		lab.Check(t, err)
		save(t, "\uFEFF"+strings.ReplaceAll(string(edited), "\n", "\r\n"))

		agent.Replay(t, a.origin, "GET /api/added").Holds(t, "ok")
		agent.Call(t, "web_replay", rig.Target(a.origin, "DELETE /api/first")).Fails(t, "APPROVAL_REQUIRED")
		agent.Call(t, "web_replay", rig.Target(a.origin, "GET "+other.origin+"/api/foreign")).Fails(t, "ORIGIN_NOT_AUTHORIZED")
		a.Saw(t, "DELETE /api/first", 0)
		other.Saw(t, "GET /api/foreign", 0)

		agent.Recon(t, a.calling("/api/first", "/api/second")).Has(t, "GET /api/first", "GET /api/second", "GET /api/added")
		lab.Contains(t, home.Read(t, a.playbook()), "back office", "OPS-17", "Found in the manual", "Closed on Sundays", "Fifty at most")
	})

	t.Run("opens with only the contract's fields", func(t *testing.T) {
		save(t, rig.JSON(t, object{"format": "airlock-playbook", "version": 1, "site": a.origin, "endpoints": []object{
			{"id": "GET /api/old", "method": "GET", "origin": a.origin, "path": "/api/old", "query": []string{"sort"}, "auth": "cookie"},
		}}))
		agent.Replay(t, a.origin, "GET /api/old", object{"query": object{"sort": "name"}}).Holds(t, "ok")
		lab.Contains(t, agent.Describe(t, a.origin, "GET /api/old"), "sort", "cookie")
	})

	t.Run("with a syntax error is named and left alone", func(t *testing.T) {
		const broken = "{\n  \"version\": 1,\n  \"endpoints\": [oops]\n}\n"
		save(t, broken)
		for tool, args := range map[string]object{
			"web_recon":         {"url": a.calling("/api/third")},
			"web_playbook_get":  {"site": a.origin},
			"web_playbook_note": {"site": a.origin, "note": "Lost"},
		} {
			agent.Call(t, tool, args).Fails(t, "PLAYBOOK_INVALID", "line 3", "column 17")
		}
		lab.Contains(t, agent.Call(t, "web_playbook_list", nil).Text, a.host)
		if now := home.Read(t, a.playbook()); now != broken {
			t.Errorf("the file became %s", now)
		}
	})
}

func TestDrift(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "drift.test")
	var upgraded atomic.Bool
	a.HandleFunc("/api/customer", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, object{"customer": object{"id": 1, map[bool]string{false: "surname", true: "familyName"}[upgraded.Load()]: "Example"}})
	})
	a.HandleFunc("/api/legacy", func(w http.ResponseWriter, r *http.Request) {
		if upgraded.Load() {
			http.NotFound(w, r)
			return
		}
		reply(w, object{"ok": true})
	})
	agent.Recon(t, a.calling("/api/customer", "/api/legacy", "/api/steady", "/api/items/4"))
	agent.Recon(t, a.origin+"/tasks.html", click("#delete"))
	if changes := agent.Replay(t, a.origin, "GET /api/customer").Changes; len(changes) > 0 {
		t.Errorf("changes before any: %q", changes)
	}

	upgraded.Store(true)
	answer := agent.Replay(t, a.origin, "GET /api/customer", object{"select": "customer.id"})
	lab.Contains(t, answer.Text, "customer.surname", "customer.familyName")
	lab.Contains(t, agent.Call(t, "web_replay", rig.Target(a.origin, "GET /api/legacy")).Text, "404", "stale")

	var report struct {
		OK             []string
		Stale, Changed []struct{ ID string }
	}
	lab.Check(t, json.Unmarshal([]byte(agent.Home.Run(t, "playbook", "verify", a.origin, "--json").Stdout), &report))
	if got := rig.JSON(t, report); got != `{"OK":["GET /api/steady","GET /api/tasks","GET /tasks.html"],"Stale":[{"ID":"GET /api/legacy"}],"Changed":[{"ID":"GET /api/customer"}]}` {
		t.Errorf("verify reported %s", got)
	}
	lab.Contains(t, agent.Home.Run(t, "playbook", "verify", a.origin).Stdout, "GET /api/legacy", "surname", "familyName")
	a.Saw(t, "GET /api/items/4", 1)
	a.Saw(t, "DELETE /api/tasks/17", 0)

	_, endpoints := stored(t, agent.Home, a)
	if legacy := endpoints["GET /api/legacy"]; legacy["stale"] == nil || legacy["lastSeen"] == nil {
		t.Errorf("the removed endpoint is stored as %v", legacy)
	}
	if steady := endpoints["GET /api/steady"]; steady["stale"] != nil || steady["lastWorked"] == nil {
		t.Errorf("the working endpoint is stored as %v", steady)
	}
}

func TestExportIsValidOpenAPI(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "export.test")
	a.answer("/api/items", object{"items": []object{{"sku": "kettle", "price": 1.5, "note": nil}}, "tags": []any{}})
	a.HandleFunc("/library", func(w http.ResponseWriter, _ *http.Request) {
		render(w, "library.html", object{"Search": "token-of-the-search", "Create": "token-of-the-form"})
	})
	agent.Recon(t, a.origin+"/inventory.html")
	agent.Recon(t, a.origin+"/graphql.html", click("#cancel"))
	agent.Recon(t, a.origin+"/library")
	agent.Call(t, "web_playbook_note", rig.Target(a.origin, "GET /api/items", object{"note": "Prices are net"})).OK(t)

	exported := agent.Home.Run(t, "playbook", "export", a.origin).Want(t, 0).Stdout
	document := rig.OpenAPI(t, exported)
	lab.Contains(t, exported, "Prices are net", "GetOrders", "CancelOrder", "stock-stats")
	items := document.Paths.Value("/api/items").Get
	if items.Parameters.GetByInAndName(openapi3.ParameterInQuery, "limit") == nil || document.Paths.Value("/books").Post.RequestBody == nil {
		t.Errorf("a parameter or a body is missing from %s", exported)
	}
	schema := items.Responses.Status(http.StatusOK).Value.Content.Get("application/json").Schema.Value
	lab.Check(t, schema.VisitJSON(object{"items": []any{object{"sku": "pan", "price": 2.5, "note": nil}}, "tags": []any{}}))
	if schema.VisitJSON(object{"items": []any{object{"sku": 7.0}}}) == nil {
		t.Error("the schema takes a number for a string")
	}
}
