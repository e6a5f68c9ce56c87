package gate_test

import (
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// records is an app that stores just what it is sent, so a field that a write lacks is lost.
type records struct {
	mu   sync.Mutex
	byID map[string]object
}

func (d *records) get(id string) object {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.byID[id])
}

func (d *records) put(id string, record object) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byID[id] = record
}

func (d *records) has(t *testing.T, id string, want object, changes ...object) {
	t.Helper()
	lab.Equal(t, "record "+id, rig.JSON(t, d.get(id)), rig.JSON(t, rig.With(want, changes...)))
}

// withColleague makes a call during whose question someone else stores a record.
func (s *site) withColleague(t *testing.T, store func(), tool string, args object) lab.Result {
	t.Helper()
	session := s.agent.Home.Serve(t, func(string) bool {
		store()
		return true
	})
	return session.Call(t, tool, rig.With(args, allowWrite))
}

func ticket(id string, more ...object) object {
	return rig.With(object{"id": id, "title": "Old", "text": "Due on Monday.", "owner": "ann", "team": "red", "state": "open"}, more...)
}

func serveTickets(mux *http.ServeMux) *records {
	d, page := &records{byID: map[string]object{}}, template.Must(template.ParseFiles("testdata/ticket.tmpl"))
	mux.HandleFunc("GET /edit", func(w http.ResponseWriter, r *http.Request) {
		_ = page.Execute(w, rig.With(object{"drafts": "", "fetches": "", "warns": ""}, d.get(r.FormValue("id")))) // A broken page fails the test.
	})
	mux.HandleFunc("POST /edit", func(w http.ResponseWriter, r *http.Request) {
		record := d.get(r.FormValue("id"))
		for _, name := range strings.Fields("title text owner team state") {
			record[name] = r.FormValue(name)
		}
		if record["title"] != "Ignored" {
			d.put(r.FormValue("id"), record)
		}
		http.Redirect(w, r, "/list", http.StatusSeeOther)
	})
	return d
}

func TestAFormIsSentByItsRunningPage(t *testing.T) {
	s := newSite(t, "tickets.test")
	d := serveTickets(s.ServeMux)
	d.put("1", ticket("1", object{"owner": ""}))
	lesson := s.page(t, s.at("/edit?id=1", typeInto("Title", "Two  spaces"), click("Save"))).Text
	lab.Contains(t, lesson, `"body":{"id":"1","title":"Two  spaces"}`)
	edit := func(more object) object {
		return rig.Target(s.origin, "POST /edit", object{"query": object{"id": 2}}, more, allowWrite)
	}
	title := object{"title": "New"}
	retitle := edit(object{"body": title})

	for name, kind := range map[string]object{
		"plain": {}, "sent by fetch": {"fetches": "yes"}, "that keeps drafts": {"drafts": "yes"},
		"that warns before it is left": {"warns": "yes"},
	} {
		t.Run("only the title changes in a form "+name, func(t *testing.T) {
			d.put("2", ticket("2", kind))
			loads := len(s.To("GET /edit"))
			result, question := s.agent.Approve(t, "web_replay", retitle)
			lab.Contains(t, result.OK(t).Text, "Outcome: done (the record now has the new values)")
			lab.Contains(t, question, "CHANGES Title (title): Old → New", "keeps owner: ann")
			d.has(t, "2", ticket("2", kind), title)
			s.Saw(t, "GET /edit", loads+3)
		})
	}
	t.Run("edit changes a part", func(t *testing.T) {
		d.put("2", ticket("2"))
		s.agent.Call(t, "web_replay", edit(object{"edit": object{"Text": object{"old": "Sunday", "new": "x"}}})).Fails(t, "INVALID_ARGS", "exactly once")
		step := object{"endpoint": "POST /edit", "query": object{"id": 2}, "edit": object{"Text": object{"old": "Monday", "new": "{{args.day}}"}}}
		result, _ := s.agent.Approve(t, "web_flow", object{"site": s.origin, "steps": []object{step}, "args": object{"day": "Friday"}, "allowWrite": true})
		result.OK(t)
		d.has(t, "2", ticket("2"), object{"text": "Due on Friday."})
	})
	t.Run("a refusal behind a redirect is seen", func(t *testing.T) {
		result, _ := s.agent.Approve(t, "web_replay", edit(object{"body": object{"title": "Ignored"}}))
		lab.Contains(t, result.Text, "Outcome: failed")
	})
	onPage := s.at("/edit?id=2", typeInto("Title", "New"), click("Save"))
	for tool, args := range map[string]object{"web_replay": retitle, "web_page": onPage} {
		t.Run("a colleague's change is kept by "+tool, func(t *testing.T) {
			d.put("2", ticket("2"))
			theirs := ticket("2", object{"text": "Theirs", "state": "closed"})
			s.withColleague(t, func() { d.put("2", theirs) }, tool, args).OK(t)
			d.has(t, "2", theirs, title)

			d.put("2", ticket("2"))
			theirs = ticket("2", object{"title": "Theirs"})
			lab.Contains(t, s.withColleague(t, func() { d.put("2", theirs) }, tool, args).Text, "changed")
			d.has(t, "2", theirs)
		})
	}
}

func TestAJSONRecordIsReadAndMerged(t *testing.T) {
	s := newSite(t, "items.test")
	d := &records{byID: map[string]object{"1": {"id": 1, "name": "Kettle", "size": 3, "colour": "red"}}}
	const key = "sk9Xq2Lm7Vb4Nr8Tz1Kp5Wd3"
	for _, route := range []string{"/api/items/{id}", "/api/things/{id}"} {
		s.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			var sent object
			if json.NewDecoder(r.Body).Decode(&sent) == nil && sent["name"] != "Ignored" {
				d.put(r.PathValue("id"), sent)
			}
			if d.get(r.PathValue("id")) == nil {
				http.NotFound(w, r)
				return
			}
			lab.Page("application/json", rig.JSON(t, d.get(r.PathValue("id"))))(w, r)
		})
	}
	lesson := s.page(t, s.at("/item.html?1", typeInto("Name", "Pot"), click("Save"))).Text
	lab.Contains(t, lesson, `"params":{"id":"1"},"body":{"name":"Pot"},"allowWrite":true}`)
	lamp := object{"id": 2, "name": "Lamp", "size": 5, "colour": "blue", "note": "Lit on Monday.", "apiKey": key}
	put := func(endpoint string, more object) object {
		return rig.Target(s.origin, endpoint, object{"params": object{"id": 2}}, more, allowWrite)
	}
	name := object{"name": "Torch"}
	rename := put("PUT /api/items/{id}", object{"body": name})

	for kind, args := range map[string]object{"learned": rename, "added": put("PUT /api/things/{id}", object{"body": name, "add": true})} {
		t.Run("one field changes by a PUT that was "+kind, func(t *testing.T) {
			d.put("2", lamp)
			result, question := s.agent.Approve(t, "web_replay", args)
			lab.Contains(t, result.OK(t).Text, "Outcome: done")
			lab.Contains(t, question, `"Lamp"`, "CHANGES name: Lamp → Torch")
			lab.Lacks(t, question+result.Text, key)
			d.has(t, "2", lamp, name)
		})
	}
	t.Run("edit changes a part, but of no secret", func(t *testing.T) {
		d.put("2", lamp)
		result, _ := s.agent.Approve(t, "web_replay", put("PUT /api/items/{id}", object{"edit": object{"note": object{"old": "Mon", "new": "Fri"}}}))
		result.OK(t)
		d.has(t, "2", lamp, object{"note": "Lit on Friday."})
		s.agent.Call(t, "web_replay", put("PUT /api/items/{id}", object{"edit": object{"apiKey": object{"old": "sk9", "new": "x"}}})).Fails(t, "INVALID_ARGS", "secret")
	})
	t.Run("a write that is not stored has failed", func(t *testing.T) {
		result, _ := s.agent.Approve(t, "web_replay", put("PUT /api/items/{id}", object{"body": object{"name": "Ignored"}}))
		lab.Contains(t, result.Text, "Outcome: failed (the record still has the old values)")
	})
	t.Run("with no record, all that is missing is named at once", func(t *testing.T) {
		ninth := object{"params": object{"id": 9}}
		s.agent.Call(t, "web_replay", rig.With(rename, ninth)).Fails(t, "INVALID_ARGS", `"size"`, `"colour"`)
		_, question := s.agent.Approve(t, "web_replay", rig.With(rename, ninth, object{"body": object{"id": 9, "name": "Cup", "size": 1, "colour": "white"}}))
		lab.Contains(t, question, "other fields are unknown")
	})
	for tool, args := range map[string]object{"web_replay": rename, "web_page": s.at("/item.html?2", typeInto("Name", "Torch"), click("Save"))} {
		t.Run("a colleague's change is kept by "+tool, func(t *testing.T) {
			d.put("2", lamp)
			theirs := rig.With(lamp, object{"size": 6, "shelf": "top"})
			s.withColleague(t, func() { d.put("2", theirs) }, tool, args).OK(t)
			d.has(t, "2", theirs, name)

			d.put("2", lamp)
			theirs = rig.With(lamp, object{"name": "Theirs"})
			lab.Contains(t, s.withColleague(t, func() { d.put("2", theirs) }, tool, args).Text, "changed")
			d.has(t, "2", theirs)
		})
	}
}

func BenchmarkAHundredScriptedForms(b *testing.B) {
	const origin = "http://many-tickets.test"
	mux, agent := http.NewServeMux(), rig.NewAgent(b, rig.NewHome(b, nil))
	d, ids := serveTickets(mux), []string{}
	mux.Handle("/", lab.Page("text/html", "<p>A page"))
	lab.NewSite(b, "many-tickets.test", mux)
	agent.Authorize(b, origin)
	for id := range 100 {
		ids = append(ids, fmt.Sprint(id+1))
		d.put(ids[id], ticket(ids[id]))
	}
	agent.Recon(b, origin+"/edit?id=1")
	for round := 0; b.Loop(); round++ {
		step := object{"endpoint": "POST /edit", "forEach": "args.ids", "query": object{"id": "{{item}}"}, "body": object{"title": fmt.Sprint("Round ", round)}}
		result, _ := agent.Approve(b, "web_flow", object{"site": origin, "steps": []object{step}, "args": object{"ids": ids}, "allowWrite": true})
		result.OK(b)
	}
}
