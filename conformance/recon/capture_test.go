package recon_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestOnePass(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "inventory.test")
	a.Handle("/templates/row.html", lab.Page("text/html", "<tr><td>{{name}}</td></tr>"))
	a.Handle("/icons/cart.svg", lab.Page("image/svg+xml", "<svg/>"))
	a.Handle("/themes/dark.css", lab.Page("text/css", "body{}"))
	a.HandleFunc("/analytics/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	a.answer("/api/items", object{"items": []object{{"sku": "kettle-blue", "stock": 4}}, "total": 1})
	pass := agent.Recon(t, a.origin+"/inventory.html")

	t.Run("lists the API and nothing else", func(t *testing.T) {
		want := []string{
			"GET /api/items", "GET /api/tenant", "GET /api/v2/status", "GET /docs/{id}", "GET /orders/{id}",
			"GET /u/me", "GET /u/{id}", "POST /rpc stock-get", "POST /rpc stock-stats",
		}
		if !slices.Equal(pass.IDs(), want) || len(pass.NewEndpoints) != len(want) {
			t.Errorf("got %q with %d new, want %q", pass.IDs(), len(pass.NewEndpoints), want)
		}
		for _, endpoint := range pass.Endpoints {
			if !strings.HasPrefix(endpoint.ID, endpoint.Method+" "+endpoint.Path) || endpoint.Origin != a.origin || endpoint.Auth == "" || endpoint.Query == nil {
				t.Errorf("incomplete endpoint %+v", endpoint)
			}
		}
	})

	t.Run("summarises", func(t *testing.T) {
		lab.Contains(t, pass.Text, "# Inventory", "Filler prose 0")
		lab.Lacks(t, pass.Text, "Filler prose 50", "kettle-blue")
		if pass.Site != a.origin || pass.AXNodes < 400 || len(pass.Text) > 3000 {
			t.Errorf("site %q, %d nodes, %d characters", pass.Site, pass.AXNodes, len(pass.Text))
		}
		lab.Contains(t, agent.Call(t, "web_playbook_get", object{"site": a.origin}).OK(t).Text, "/api/items", "stock-get")
		var list struct {
			Playbooks []struct {
				Site, UpdatedAt string
				Endpoints       int
			}
		}
		agent.Home.Run(t, "playbook", "list", "--json").Decode(t, &list)
		if len(list.Playbooks) != 1 || list.Playbooks[0].Site != a.origin || list.Playbooks[0].Endpoints != len(pass.Endpoints) || list.Playbooks[0].UpdatedAt == "" {
			t.Errorf("the list is %+v", list)
		}
	})

	t.Run("notes shapes, parameter types and pagination", func(t *testing.T) {
		lab.Contains(t, agent.Describe(t, a.origin, "GET /api/items"), "sku", "stock", "archived", "boolean", "integer", `"paging":{"kind":"page"`)
		lab.Contains(t, agent.Home.Run(t, "playbook", "show", a.origin, "GET /orders/{id}").Want(t, 0).Stdout, "uuid")
	})

	t.Run("replay sends the headers that the app did", func(t *testing.T) {
		agent.Replay(t, a.origin, "GET /api/tenant").Holds(t, "ok")
		a.Saw(t, "GET /api/tenant", 2)
		if sent := a.Last(t, "GET /api/tenant").Header; sent.Get("X-Tenant") != "north" || sent.Get("Accept") != "application/json" {
			t.Errorf("sent %v", sent)
		}
	})

	t.Run("interact accepts each control's selector", func(t *testing.T) {
		var steps []object
		for _, control := range pass.Controls {
			if control.Role == "button" {
				steps = append(steps, object{"action": "click", "selector": control.Selector})
			}
		}
		next := agent.Recon(t, a.origin+"/inventory.html", interact(steps...))
		for _, button := range []string{"first", "second", "third"} {
			a.Saw(t, "GET /api/clicked/"+button, 1)
		}
		if len(next.NewEndpoints) != 3 {
			t.Errorf("%d new endpoints, want 3: %s", len(next.NewEndpoints), next.Text)
		}
	})
}

func TestCacheBustersDoNotGrowThePlaybook(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "busters.test")
	agent.Recon(t, a.origin+"/busters.html")
	for _, endpoint := range agent.Recon(t, a.origin+"/busters.html").Has(t, "GET /api/by-value", "GET /api/by-key").Endpoints {
		if keys := strings.Join(endpoint.Query, ","); keys != map[string]string{"/api/by-value": "view"}[endpoint.Path] {
			t.Errorf("%s has the query keys %q", endpoint.ID, keys)
		}
	}
	first := agent.Home.Read(t, a.playbook())
	for range 8 {
		if pass := agent.Recon(t, a.origin+"/busters.html"); len(pass.NewEndpoints) != 0 {
			t.Fatalf("a later pass learned more: %s", pass.Text)
		}
	}
	if last := agent.Home.Read(t, a.playbook()); len(last) > len(first) {
		t.Errorf("the playbook grew from\n%s\nto\n%s", first, last)
	}
}

func TestFramesAndWorkersOverHTTPS(t *testing.T) {
	agent := newAgent(t, object{"caFile": lab.TrustedCA().File})
	a, widget := newApp(t, "portal.test"), newApp(t, "widget.test")
	a.origin, widget.origin = "https://"+a.host, "https://"+widget.host
	agent.Authorize(t, a.origin)

	pass := agent.Recon(t, a.origin+"/frames.html?frame="+url.QueryEscape(widget.calling("/api/from-frame")))
	fromFrame := "GET " + widget.origin + "/api/from-frame"
	want := []string{"GET /api/from-service-worker", "GET /api/from-worker", "GET /api/through-service-worker", fromFrame}
	if !slices.Equal(pass.IDs(), want) {
		t.Errorf("got %q, want %q", pass.IDs(), want)
	}
	if !slices.Contains(pass.APIHosts, widget.origin) || !slices.Equal(pass.UnauthorizedHosts, []string{widget.origin}) {
		t.Errorf("API hosts %q, of which unauthorised %q", pass.APIHosts, pass.UnauthorizedHosts)
	}
	lab.Contains(t, pass.Text, "web_site_authorize")
	agent.Replay(t, a.origin, "GET /api/from-worker").Holds(t, "ok")
	agent.Call(t, "web_replay", rig.Target(a.origin, fromFrame)).Fails(t, "ORIGIN_NOT_AUTHORIZED", widget.origin)
	widget.Saw(t, "GET /api/from-frame", 1)

	t.Run("another authority is not trusted", func(t *testing.T) {
		stranger, ip := unservedApp("stranger.test"), lab.PublicIP()
		lab.Resolve(t, stranger.host, ip)
		lab.Serve(t, ip, lab.NewCA(t, "Unknown Authority").TLS(t, stranger.host), stranger.Record(stranger))
		agent.Authorize(t, "https://"+stranger.host)
		agent.Call(t, "web_recon", object{"url": "https://" + stranger.host + "/calls.html"}).Fails(t, "WEB_TLS_FAILED", "caFile")
		stranger.Saw(t, "GET /calls.html", 0)
	})
}
