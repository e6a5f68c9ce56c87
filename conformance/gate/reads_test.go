package gate_test

import (
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

func TestReadGrants(t *testing.T) {
	s := newSite(t, "rpc.test")
	ids := func(argument string, all ...string) object { return object{"origin": s.origin, argument: all} }
	grant := func(t *testing.T, all ...string) (question string) {
		result, question := s.agent.Approve(t, "web_site_authorize", ids("readEndpoints", all...))
		result.OK(t)
		return question
	}
	s.page(t, s.at("/rpc.html", click("Find"), click("Export")))
	s.Saw(t, "POST /rpc", 0)

	t.Run("one question covers an RPC app's reads", func(t *testing.T) {
		question := grant(t, "POST /rpc *.search", "POST /rpc *.read", "WS /live rows")
		lab.Contains(t, question, "So far it covers address.search, party.search", "A * stands for any text", "Never covered")
		s.page(t, s.at("/rpc.html", click("Find"), click("Go on")))
		s.Saw(t, "POST /rpc", 3)
		lab.Contains(t, s.Last(t, "POST /rpc").Body, "address.search")
	})
	t.Run("each route is an endpoint", func(t *testing.T) {
		grant(t, "POST /index.php /export")
		s.page(t, s.on(click("Export"), click("Row")))
		s.Saw(t, "POST /index.php", 1)
		lab.Equal(t, "the route", s.Last(t, "POST /index.php").Query.Get("route"), "/export")
	})
	t.Run("a GET that is named like a change", func(t *testing.T) {
		trash := object{"site": s.origin, "url": "/index.php?do=trash"}
		s.agent.Call(t, "web_replay", trash).Fails(t, "APPROVAL_REQUIRED")
		lab.Contains(t, grant(t, "GET /index.php trash"), "WARNING")
		s.agent.Call(t, "web_replay", trash).OK(t)
	})
	t.Run("what the gate would not honour is refused", func(t *testing.T) {
		for _, id := range []string{"POST /rpc party.delete", "POST /rpc *.delete", "WS /live delete", "POST /rpc *"} {
			s.agent.Call(t, "web_site_authorize", ids("readEndpoints", id)).Fails(t, "INVALID_ARGS")
		}
		output := s.agent.Home.RunAtTerminal(t, "y\n", "site", "allow", s.origin, "POST /rpc *.save").Want(t, 1)
		lab.Contains(t, output.Stdout+output.Stderr, "is a pattern")
	})
	t.Run("a withdrawal needs no question, and holds for the open page", func(t *testing.T) {
		s.agent.Call(t, "web_site_authorize", ids("withdraw", "POST /rpc party.search")).Fails(t, "ENDPOINT_NOT_FOUND")
		s.agent.Call(t, "web_site_authorize", ids("withdraw", "POST /index.php /export")).OK(t)
		s.agent.Home.Run(t, "site", "authorize", s.origin, "--withdraw", "POST /rpc *.search").Want(t, 0)
		s.page(t, s.on(click("Export"), click("Find")))
		s.Saw(t, "POST /index.php", 1)
		s.Saw(t, "POST /rpc", 4)
		lab.Contains(t, s.Last(t, "POST /rpc").Body, "party.read")
	})
}

func TestSignedInTextStaysIn(t *testing.T) {
	s := newSite(t, "clinic.test")
	const link = "http://search.test/leaflets/okonkwo-chronic-pancreatitis"
	s.Handle("/patients", lab.Page("text/html", `<title>Patients</title><a href=/s>Account settings</a>
		<table><tr><th>Name<th>Diagnosis<tr><td>Marta Okonkwo<td>chronic pancreatitis</table><p>See `+link))
	search := lab.NewSite(t, "search.test", lab.Page("text/plain", "Results"))
	const leakingHost = "marta-okonkwo-pancreatitis.test"
	var lookups atomic.Int32
	lab.ResolveFunc(t, leakingHost, func(lab.Query) []netip.Addr {
		lookups.Add(1)
		return nil
	})
	s.page(t, s.at("/patients"))

	const leak = "http://search.test/?q=Marta+Okonkwo+chronic+pancreatitis"
	s.agent.Refuse(t, "web_fetch", object{"url": leak}).Fails(t, "APPROVAL_DENIED")
	s.agent.Call(t, "web_page", object{"site": s.origin, "find": leak}) // an echo is no link
	for _, args := range []object{
		{"url": leak}, {"url": strings.Replace(leak, "?", "#", 1), "render": true},
		{"url": "http://" + leakingHost, "allowPrivate": true}, {"url": link, "proxy": "http://" + leakingHost + ":8080"},
	} {
		s.agent.Refuse(t, "net_fetch", args).Fails(t, "APPROVAL_DENIED", "holds text from "+s.origin)
	}
	lab.Equal(t, "lookups", lookups.Load(), 0)
	lab.Equal(t, "connections", search.Connections(), 0)

	for _, address := range []string{link, "http://search.test/?q=patients+account+settings+web_page+link"} {
		s.agent.Call(t, "net_fetch", object{"url": address}).OK(t)
	}
	result, question := s.agent.Approve(t, "net_fetch", object{"url": leak})
	result.OK(t)
	lab.Contains(t, question, leak, "okonkwo chronic", s.origin)
}
