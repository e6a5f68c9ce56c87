package recon_test

import (
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

var ways = []string{"fetch", "image", "frame", "redirect", "worker", "websocket"}

// reachFor has a page of a try target in every way.
func reachFor(t *testing.T, agent *rig.Agent, a *app, target string) {
	t.Helper()
	before := len(a.To("GET /reach.html"))
	agent.Recon(t, a.origin+"/reach.html?target="+url.QueryEscape(target), interact(object{"action": "wait", "selector": "#finished"}))
	if loads := a.To("GET /reach.html")[before:]; len(loads) != 1 {
		t.Errorf("one pass loaded %+v", loads)
	}
	for _, way := range ways {
		a.Saw(t, "GET /tried/"+way, before+1)
	}
}

func TestAPageCannotReachPrivateAddresses(t *testing.T) {
	agent := newAgent(t, object{"denyHosts": []string{"denied.test"}})
	public := authorizedApp(t, agent, "reaching.test")

	t.Run("every way works to a public host", func(t *testing.T) {
		target := newApp(t, "reachable.test")
		reachFor(t, agent, public, target.origin)
		for _, way := range ways {
			target.Saw(t, "GET /"+way, 1)
		}
	})

	t.Run("by name", func(t *testing.T) {
		ip := lab.PrivateIP()
		lab.Tripwire(t, ip, 80)
		lab.Resolve(t, "printer.test", ip)
		reachFor(t, agent, public, "http://printer.test")
		lab.Contains(t, agent.Home.Read(t, "airlock/audit.jsonl"), "printer.test")
	})

	t.Run("a denied host", func(t *testing.T) {
		ip := lab.PublicIP()
		lab.Tripwire(t, ip, 80)
		lab.Resolve(t, "denied.test", ip)
		reachFor(t, agent, public, "http://denied.test")
	})

	// Chromium has no objection of its own when a private page calls a private address.
	t.Run("from a private site", func(t *testing.T) {
		ip := netip.MustParseAddr("127.0.0.9")
		office := newAppAt(t, "office.localhost", ip)
		office.origin = "http://" + ip.String()
		agent.Authorize(t, office.origin)
		reachFor(t, agent, office, "http://"+lab.Tripwire(t, ip, 0).Addr().String())

		// Authorised, but not the active site's own.
		before := len(office.Requests())
		neighbour := newAppAt(t, "neighbour.test", lab.PrivateIP())
		agent.Authorize(t, neighbour.origin)
		reachFor(t, agent, neighbour, office.origin)
		if reached := office.Requests()[before:]; len(reached) > 0 {
			t.Errorf("another site's page reached it: %+v", reached)
		}
	})

	t.Run("by a changed DNS answer", func(t *testing.T) {
		a, first, second := unservedApp("rebinding.test"), lab.PublicIP(), lab.PrivateIP()
		lab.Tripwire(t, second, 80)
		var changed atomic.Bool
		lab.ResolveFunc(t, a.host, func(lab.Query) []netip.Addr {
			if changed.Load() {
				return []netip.Addr{second}
			}
			return []netip.Addr{first}
		})
		lab.Serve(t, first, lab.TrustedCA().TLS(t, a.host), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			changed.Store(true)
			w.Header().Set("Connection", "close")
			a.ServeHTTP(w, r)
		}))
		agent.Authorize(t, a.origin)
		agent.Recon(t, a.calling("/api/again"))
		agent.Call(t, "web_browser_close", nil).OK(t)
		agent.Call(t, "web_recon", object{"url": a.calling("/api/again")}).Fails(t, "WEB_PRIVATE_ADDRESS_BLOCKED")
	})
}
