package recon_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	editTicket = "POST /tickets/{id}"
	noteToken  = "k3Jx9Qm2Lp7Rw4Tn8Vb5Zc1Hd6"
)

type deskTicket struct {
	ID, Title, State, Private, Secret, Doc string
	Version                                int
}

// helpDesk takes a missing field for an empty one, and the last of several, as Rails does.
type helpDesk struct {
	token   string
	mu      sync.Mutex
	tickets map[string]deskTicket
}

func (d *helpDesk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	ticket, exists := d.tickets[r.PathValue("id")]
	show := func(problem string) {
		render(w, "desk-edit.html", struct {
			deskTicket
			Token, Problem string
		}{ticket, d.token, problem})
	}
	switch {
	case !exists:
		http.NotFound(w, r)
	case r.Method == http.MethodGet:
		show("")
	case r.FormValue("csrf_token") != d.token:
		http.Error(w, "bad csrf token", http.StatusForbidden)
	case r.FormValue("lock_version") != fmt.Sprint(ticket.Version):
		show("Someone else has changed this ticket.")
	case len(r.FormValue("title")) > 20:
		show("The title is too long.")
	default:
		last := func(name string) string { return append([]string{""}, r.Form[name]...)[len(r.Form[name])] }
		ticket.Title, ticket.State, ticket.Private, ticket.Secret = last("title"), last("state"), last("private"), last("secret")
		if file, header, err := r.FormFile("doc"); err == nil {
			content, _ := io.ReadAll(file) // What arrived is compared.
			ticket.Doc = header.Filename + ": " + string(content)
		}
		ticket.Version++
		d.tickets[ticket.ID] = ticket
		http.Redirect(w, r, "/tickets/"+ticket.ID+"/edit", http.StatusSeeOther)
	}
}

// reset leaves only ticket 2, which is private.
func (d *helpDesk) reset() deskTicket {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tickets = map[string]deskTicket{"2": {ID: "2", Title: "T102", State: "2", Private: "1", Secret: "1", Version: 7}}
	return d.tickets["2"]
}

func (d *helpDesk) put(ticket deskTicket) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.tickets[ticket.ID] = ticket
}

func (d *helpDesk) has(t *testing.T, want deskTicket) {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	lab.Equal(t, "the ticket", d.tickets[want.ID], want)
}

func TestLiveForms(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "desk.test")
	desk := &helpDesk{token: rand.Text(), tickets: map[string]deskTicket{"1": {ID: "1", Title: "T101", State: "1", Private: "0", Secret: "0"}}}
	a.Handle("GET /tickets/{id}/edit", desk)
	a.Handle(editTicket, desk)
	agent.Recon(t, a.origin+"/tickets/1/edit").Has(t, editTicket)
	edit := func(more object) object {
		return rig.Target(a.origin, editTicket, object{"params": object{"id": 2}}, more, allowWrite)
	}
	retitles := func(t *testing.T) {
		want, opened := desk.reset(), len(a.To("GET /tickets/1/edit"))
		result, question := agent.Approve(t, "web_replay", edit(object{"body": object{"title": "New"}}))
		result.OK(t)
		want.Title, want.Version = "New", 8
		desk.has(t, want)
		lab.Contains(t, question, "Title", "T102", "New")
		a.Saw(t, "GET /tickets/1/edit", opened)
	}

	t.Run("only the given field changes, though the record on which it was learned is gone", retitles)

	t.Run("a box named like a secret is an ordinary field, and an option goes by its label", func(t *testing.T) {
		want := desk.reset()
		result, question := agent.Approve(t, "web_replay", edit(object{"body": object{"secret": false, "State": "Open"}}))
		result.OK(t)
		want.Secret, want.State, want.Version = "0", "1", 8
		desk.has(t, want)
		lab.Contains(t, question, "Confidential", "Closed", "Open")
	})

	t.Run("a form that comes back with a message is a failure", func(t *testing.T) {
		want := desk.reset()
		args := edit(object{"body": object{"title": "A title that is far too long"}})
		result, _ := agent.Approve(t, "web_replay", args)
		result.Fails(t, "WEB_PROVIDER_ERROR", "The title is too long.")
		step := object{"endpoint": editTicket, "params": args["params"], "body": args["body"]}
		result, _ = agent.Approve(t, "web_flow", rig.With(object{"site": a.origin, "steps": []object{step}}, allowWrite))
		result.Fails(t, "WEB_PROVIDER_ERROR", "The title is too long.", "Done (0)")
		desk.has(t, want)
	})

	t.Run("a page shows its values, and the playbook its options' labels", func(t *testing.T) {
		desk.reset()
		page := agent.Call(t, "web_replay", object{"site": a.origin, "url": "/tickets/2/edit"}).OK(t)
		lab.Contains(t, page.Text, "Title [T102]", "State [Closed]", "[x] Private")
		lab.Contains(t, agent.Describe(t, a.origin, editTicket), "Closed")
	})

	t.Run("a file goes through files, and never as text", func(t *testing.T) {
		want, path := desk.reset(), lab.WriteFile(t, "plan.txt", "the plan")
		agent.Call(t, "web_replay", edit(object{"body": object{"doc": path}})).Fails(t, "INVALID_ARGS", "files")
		step := object{"endpoint": editTicket, "params": object{"id": 2}, "files": object{"doc": "{{item}}"}, "forEach": "args.paths"}
		result, question := agent.Approve(t, "web_flow", rig.With(object{"site": a.origin, "steps": []object{step}, "args": object{"paths": []string{path}}}, allowWrite))
		result.OK(t)
		want.Doc, want.Version = "plan.txt: the plan", 8
		desk.has(t, want)
		lab.Contains(t, question, path)
	})

	t.Run("nothing is sent where the form is not found", func(t *testing.T) {
		agent.Call(t, "web_replay", edit(object{"params": object{"id": 3}})).Fails(t, "WEB_PROVIDER_ERROR", "/tickets/3/edit answered 404", "Nothing was sent")
		a.Saw(t, "POST /tickets/3", 0)
	})

	t.Run("a playbook that records no page for the form needs no new recon", func(t *testing.T) {
		var playbook object
		lab.Check(t, json.Unmarshal([]byte(agent.Home.Read(t, a.playbook())), &playbook))
		for _, endpoint := range playbook["endpoints"].([]any) {
			delete(endpoint.(object), "formPages")
		}
		lab.Check(t, os.WriteFile(agent.Home.Path(a.playbook()), []byte(rig.JSON(t, playbook)), 0o600))
		retitles(t)
	})

	t.Run("a bulk change shows each record's old value, and keeps each one's other fields", func(t *testing.T) {
		second := desk.reset()
		third := deskTicket{ID: "3", Title: "T103", State: "1", Private: "0", Secret: "1", Version: 2}
		desk.put(third)
		step := object{"endpoint": editTicket, "params": object{"id": "{{item}}"}, "body": object{"Title": "Moved"}, "forEach": "args.ids"}
		args := object{"site": a.origin, "steps": []object{step}, "args": object{"ids": []int{2, 3}}}
		result, question := agent.Approve(t, "web_flow", rig.With(args, allowWrite))
		result.OK(t)
		lab.Contains(t, question, "T102 → Moved", "T103 → Moved")
		for _, want := range []deskTicket{second, third} {
			want.Title, want.Version = "Moved", want.Version+1
			desk.has(t, want)
		}
	})

	t.Run("what a colleague changes while the user is asked is not set back", func(t *testing.T) {
		theirs := desk.reset()
		theirs.State, theirs.Version = "1", 8
		session := agent.Home.Serve(t, func(string) bool {
			desk.put(theirs)
			return true
		})
		session.Call(t, "web_replay", edit(object{"body": object{"title": "New"}})).OK(t)
		want := theirs
		want.Title, want.Version = "New", 9
		desk.has(t, want)

		theirs.Title = "Theirs"
		desk.reset()
		session.Call(t, "web_replay", edit(object{"body": object{"title": "New"}})).Fails(t, "WEB_PROVIDER_ERROR", "has changed")
		desk.has(t, theirs)
	})

	t.Run("a hash that names the record is shown, and a token beside it is not", func(t *testing.T) {
		const first, second = "226aa23f4d5f813405e7b3f127c0e0811189e796", "be1c6a58a20c3551415a51a4635643644196eb48"
		a.HandleFunc("GET /notes/{hash}", func(w http.ResponseWriter, r *http.Request) {
			const form = `<meta charset=utf-8><form method=post action=/note><input type=hidden name=name value=%s>
				<input type=hidden name=k value=%s><input name=text value=Old><button>Save</button></form>`
			lab.Page("text/html", fmt.Sprintf(form, r.PathValue("hash"), noteToken))(w, r)
		})
		agent.Recon(t, a.origin+"/notes/"+first).Has(t, "POST /note")
		result, question := agent.Approve(t, "web_replay", rig.Target(a.origin, "POST /note", object{"body": object{"name": second, "text": "New"}}, allowWrite))
		result.OK(t)
		lab.Contains(t, question, "name: "+second, "k: [redacted]")
		lab.Equal(t, "the body", a.Last(t, "POST /note").Body, "name="+second+"&k="+noteToken+"&text=New")
	})

	t.Run("a GBK page is written and searched in GBK", func(t *testing.T) {
		gbk := func(text string) string {
			encoded, err := simplifiedchinese.GBK.NewEncoder().String(text)
			lab.Check(t, err)
			return encoded
		}
		page := gbk(`<meta charset="gbk"><form method="post" action="/person"><label>姓名 <input name="name"></label><input name="city" value="北京"></form>
			<form action="/people"><input name="q"></form>`)
		a.HandleFunc("GET /people", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, page)
		})
		agent.Recon(t, a.origin+"/people").Has(t, "POST /person")
		result, question := agent.Approve(t, "web_replay", rig.Target(a.origin, "POST /person", object{"body": object{"姓名": "张伟"}}, allowWrite))
		result.OK(t)
		lab.Contains(t, question, "张伟")
		lab.Equal(t, "the body", a.Last(t, "POST /person").Body, "name=%D5%C5%CE%B0&city=%B1%B1%BE%A9")
		agent.Replay(t, a.origin, "GET /people", object{"query": object{"q": "张伟"}}).Holds(t, "北京")
		lab.Equal(t, "the query", a.Last(t, "GET /people").Query.Get("q"), gbk("张伟"))
	})
	agent.KeptSecret(t, desk.token, noteToken)
}
