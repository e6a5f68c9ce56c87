package gate_test

import (
	"net/http"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestAGetThatActsIsAWrite(t *testing.T) {
	s := newSite(t, "links.test")
	s.Handle("/quiet/", lab.Page("application/json", `{"success":true}`))
	s.page(t, s.at("/links.html", click("Get rid of it"), click("Archive now"), click("Bring back"), click("Löschen"),
		object{"action": "click", "selector": "#icon"}, click("Empty Trash"), click("By script"), click("By picture"),
		click("By name"), click("Remove picture"), click("By dialog"), click("Yes")))
	s.page(t, s.on(click("Disable"), click("Paid"), object{"action": "press", "name": "Title", "value": "Enter"},
		object{"action": "choose", "name": "Do", "value": "Purge"}, click("Erase"), click("Discard"),
		object{"action": "hover", "name": "Minutes"}, object{"action": "wait", "ms": 1600}))
	s.sawNone(t, "/act/")
	s.Saw(t, "GET /read/rows", 2)

	t.Run("nor by its address", func(t *testing.T) {
		for _, path := range []string{"/act/list?action=delete&id=9", "/act/c/3", "/act/n?id=9&_wpnonce=4f9a1c77e2"} {
			s.agent.Call(t, "web_replay", object{"site": s.origin, "url": path}).Fails(t, "APPROVAL_REQUIRED")
		}
		s.agent.Call(t, "web_page", s.at("/act/vm/1/restart")).Fails(t, "APPROVAL_REQUIRED", "allowWrite")
		s.sawNone(t, "/act/")
	})
	t.Run("a yes sends it once", func(t *testing.T) {
		s.agent.Refuse(t, "web_page", rig.With(s.at("/links.html", click("Bring back")), allowWrite))
		s.sawNone(t, "/act/")
		s.agent.Approve(t, "web_page", rig.With(s.on(click("Bring back")), allowWrite))
		s.Saw(t, "GET /act/c/3", 1)
	})
	t.Run("what follows an approved write only shows it", func(t *testing.T) {
		s.agent.Approve(t, "web_page", rig.With(s.at("/links.html", click("Delete note")), allowWrite))
		s.Await(t, "GET /read/after/7")
	})
	t.Run("a route that answers as a write is one from then on", func(t *testing.T) {
		s.page(t, s.on(click("Seen")))
		s.page(t, s.on(click("Seen")))
		s.Saw(t, "GET /quiet/1", 1)
		s.Saw(t, "GET /quiet/2", 0)
	})
	t.Run("a script's token is no evidence where it only fetches a link's page", func(t *testing.T) {
		s.page(t, s.at("/fetcher.html", click("List")))
		s.Await(t, "GET /read/recent")
		s.page(t, s.on(click("Rows"), click("Tidy"), click("Other"), click("Own"), click("Bill"), click("Ticket")))
		s.page(t, s.on(click("Paid"), click("Old picture"), click("Dark"), click("Shipped")))
		s.Saw(t, "GET /read/table", 1)
		s.Saw(t, "GET /read/ticket", 1)
		s.sawNone(t, "/token/")
	})
	t.Run("a style sheet is no call, nor an icon from a folder that the load used", func(t *testing.T) {
		s.page(t, s.at("/links.html", click("Save draft")))
		s.Await(t, "GET /read/look.php")
		s.Await(t, "GET /read/saved.svg")
	})
	t.Run("a warning about unsaved changes is no question about one", func(t *testing.T) {
		s.page(t, s.at("/links.html", click("Twice"), click("Member"), click("Elsewhere")))
		s.Saw(t, "GET /read/away", 1)
		s.Saw(t, "GET /act/t/9", 0)
		s.Saw(t, "GET /act/m/9", 0)
	})
	t.Run("a title and a search are reads", func(t *testing.T) {
		s.page(t, s.at("/links.html", click("Delete old backups"), object{"action": "back"}, click("Submit")))
		s.Saw(t, "GET /post/2", 1)
		s.Saw(t, "GET /read/search", 1)
	})
}

func TestALoadSendsNoMutation(t *testing.T) {
	s := newSite(t, "load.test")
	s.page(t, s.at("/load.html"))
	s.sawNone(t, "/act/")
	s.Saw(t, "POST /read/rpc", 1)
	s.Saw(t, "POST /read/auth/refresh", 1)
}

func TestOnlyWhatAStepCausedIsAskedAbout(t *testing.T) {
	s := newSite(t, "editor.test")
	typing := object{"action": "type", "name": "Title", "value": "Plan"}
	s.page(t, rig.With(s.at("/editor.html", typing, object{"action": "wait", "ms": 400}), allowWrite))
	_, question := s.agent.Approve(t, "web_page", rig.With(s.on(click("Keep")), allowWrite))
	lab.Lacks(t, question, "/beat", "/quiet/")
	s.Saw(t, "POST /notes/1", 1)
	s.sawNone(t, "/quiet/")
}

func TestNoLoadForATokenWrites(t *testing.T) {
	s := newSite(t, "variable.test")
	s.Handle("/token.js", lab.Page("text/javascript", `const key = "k3x9q7z2m5w8r4t6y1"`))
	s.Handle("POST /notes", lab.Page("application/json", `{"id":1}`))
	s.page(t, s.at("/variable.html", click("Keep")))
	result, _ := s.agent.Approve(t, "web_replay", rig.Target(s.origin, "POST /notes", allowWrite, object{"body": object{"title": "b"}}))
	result.OK(t)
	lab.Equal(t, "the token", s.Last(t, "POST /notes").Header.Get("X-Api-Key"), "k3x9q7z2m5w8r4t6y1")
	s.Saw(t, "POST /boot", 5)
}

func TestAFormsTokenGoesOnlyWithAYes(t *testing.T) {
	s := newSite(t, "wiki.test")
	s.HandleFunc("/page", func(w http.ResponseWriter, r *http.Request) {
		lab.Page("text/html", `<form action=/page><input type=hidden name=sectok value=k3x9q7z2m5w8r4t6y1><input name=q><button>Go</button></form>`)(w, r)
	})
	s.page(t, s.at("/page?id=start&do=edit"))
	for _, path := range []string{"/page?do=revert", "/page?do=tidy", "/page?q=a"} {
		s.agent.Call(t, "web_replay", object{"site": s.origin, "url": path})
	}
	s.agent.Call(t, "web_replay", rig.Target(s.origin, "GET /page", object{"query": object{"do": "tidy"}}))
	for _, r := range s.To("GET /page")[1:] {
		if r.Query.Has("sectok") || r.Query.Get("do") == "edit" || r.Query.Get("do") == "revert" {
			t.Errorf("the server saw %s", r.Query.Encode())
		}
	}
}
