package gate_test

import (
	"fmt"
	"net/http"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// table has three rows, each with cell before its record's link. ID in cell stands for the record's.
func table(cell, link string) string {
	rows := "<meta charset=utf-8><table><tr><th>Do<th>Name"
	for id := 1; id <= 3; id++ {
		rows += fmt.Sprintf(`<tr><td>`+cell+`<td><a href="`+link+`%[1]d">Machine %[1]d</a>`, id)
	}
	return rows + "</table>"
}

func TestAirlocksOwnChoicesOnlyRead(t *testing.T) {
	s := newSite(t, "choices.test")
	s.Handle("/record/", lab.Page("text/html", "<dl><dt>Serial<dd>A7</dl>"))
	export := func(list string) object {
		return object{"site": s.origin, "steps": []object{
			{"as": "list", "url": list, "extract": "rows", "paginate": true},
			{"forEach": "list", "url": "{{item.link}}", "extract": "fields"},
		}}
	}
	t.Run("the export takes each record's page", func(t *testing.T) {
		for i, cell := range []string{
			`<a href="/act/a/%[1]d">Cancel</a>`, `<a href="/act/b/%[1]d">Disable</a>`, `<a href="/act/c/%[1]d">Löschen</a>`,
			`<a href="/act/d/%[1]d">×</a>`, `<a href="/act/vm/%[1]d/restart">Go</a>`,
		} {
			list := fmt.Sprint("/list", i)
			s.Handle(list, lab.Page("text/html", table(cell, "/record/")))
			s.agent.Call(t, "web_flow", export(list)).OK(t)
			s.Saw(t, "GET /record/3", i+1)
		}
		s.sawNone(t, "/act/")
	})
	t.Run("one link is tried before the rest", func(t *testing.T) {
		s.Handle("/plain", lab.Page("text/html", table("%[1]d", "/back/")))
		s.Handle("/back/", http.RedirectHandler("/plain", http.StatusFound))
		s.agent.Call(t, "web_flow", export("/plain")).Fails(t, "APPROVAL_REQUIRED", "redirect back to the list")
		s.agent.Call(t, "web_flow", export("/plain")).Fails(t, "APPROVAL_REQUIRED", "counts as a write")
		s.Saw(t, "GET /back/1", 1)
		s.Saw(t, "GET /back/2", 0)
	})
	t.Run("a queue's Next is not followed", func(t *testing.T) {
		s.Handle("/act", lab.Page("text/html", table("%[1]d", "/record/")+`<a href="/act/next">Next</a>`))
		s.agent.Call(t, "web_flow", export("/act")).OK(t)
		s.sawNone(t, "/act/")
	})
	t.Run("verify repeats no click, and sends no form that was never sent", func(t *testing.T) {
		s.Handle("/tools", lab.Page("text/html", `<button onclick="fetch('/api/purge?all=1')">Go</button>
			<button onclick="fetch('/api/tidy')">Broom</button>
			<form action=/sheet><input type=hidden name=action value=editsheet><input type=submit></form>`))
		s.Handle("/api/", lab.Page("application/json", `{"rows":3}`))
		s.agent.Approve(t, "web_page", rig.With(s.at("/tools", click("Broom"), click("Go")), allowWrite))
		s.agent.Home.Run(t, "playbook", "verify", s.origin)
		s.Saw(t, "GET /api/purge", 1)
		s.Saw(t, "GET /api/tidy", 1)
		s.sawNone(t, "/sheet")
	})
}

func TestAGetIsReplayedAsTheWriteThatItWas(t *testing.T) {
	s := newSite(t, "again.test")
	lab.Contains(t, s.page(t, s.at("/links.html", click("Bring back"))).Text, "GET /act/c/{id}: held", "confirm box")
	other := object{"site": s.origin, "url": "/act/c/8"}
	s.agent.Call(t, "web_replay", other).Fails(t, "APPROVAL_REQUIRED")
	s.sawNone(t, "/act/")
	s.agent.Approve(t, "web_replay", rig.With(other, allowWrite))
	s.Saw(t, "GET /act/c/8", 1)

	t.Run("also where only the host knows it", func(t *testing.T) {
		s.Handle("/quiet/", lab.Page("application/json", `{"success":true}`))
		s.agent.Call(t, "web_replay", object{"site": s.origin, "url": "/quiet/a1"}).OK(t)
		s.agent.Approve(t, "web_replay", object{"site": s.origin, "url": "/quiet/b2", "allowWrite": true})
		s.agent.Approve(t, "web_flow", object{
			"site": s.origin, "allowWrite": true, "args": object{"ids": []string{"c3", "d4"}},
			"steps": []object{{"forEach": "args.ids", "url": "/quiet/{{item}}"}},
		})
		s.Saw(t, "GET /quiet/b2", 1)
		s.Saw(t, "GET /quiet/d4", 1)
	})
	t.Run("a search form's token is left out", func(t *testing.T) {
		s.Handle("/find", lab.Page("text/html",
			`<form action=/find><input type=hidden name=sectok value=k3x9q7z2m5w8r4t6y1><input name=q><button>Go</button></form>`))
		s.page(t, s.at("/find"))
		s.agent.Call(t, "web_replay", rig.Target(s.origin, "GET /find", object{"query": object{"q": "a"}})).OK(t)
		lab.Equal(t, "the query", s.Last(t, "GET /find").Query.Encode(), "q=a")
	})
}
