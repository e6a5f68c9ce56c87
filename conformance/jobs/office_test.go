package jobs_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

type person struct {
	ID               int
	Name, Code, City string
}

// office is an app whose jobs need the page: a signed RPC, a form with a nonce, and a binary socket.
type office struct {
	origin string
	*rig.Agent

	mu     sync.Mutex
	people []person
	notes  []string
	// writes counts all that have arrived.
	writes int
	look   look
}

// look is how the app's list is drawn today.
type look struct {
	Buttons    []string
	Redesigned bool
}

func newOffice(t *testing.T, host string) *office {
	t.Helper()
	o := &office{origin: "http://" + host, look: look{Buttons: []string{"Save"}}}
	for i, name := range []string{"Ann", "Ann Lee", "Bo O'Neil", "张伟", "Dee"} {
		o.people = append(o.people, person{ID: i + 1, Name: name, City: "Oslo"})
	}
	mux := http.NewServeMux()
	locked := func(pattern string, handler http.HandlerFunc) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			o.mu.Lock()
			defer o.mu.Unlock()
			if r.Method == http.MethodPost {
				o.writes++
			}
			handler(w, r)
		})
	}
	for _, name := range []string{"people", "new", "live", "notes"} {
		locked("GET /"+name, func(w http.ResponseWriter, _ *http.Request) { o.render(w, name, "") })
	}
	locked("POST /new", o.add)
	locked("POST /rpc", o.write)
	locked("POST /api/notes", func(w http.ResponseWriter, r *http.Request) {
		var note struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&note)
		o.notes = append(o.notes, note.Text)
		reply(w, object{"ok": true})
	})
	mux.HandleFunc("/socket", o.listen)
	lab.NewSite(t, host, mux)
	return o
}

// staffed gives the office an agent of its own.
func (o *office) staffed(t *testing.T) *office {
	t.Helper()
	o.Agent = rig.NewAgent(t, rig.NewHome(t, nil))
	o.Authorize(t, o.origin)
	return o
}

func (o *office) render(w http.ResponseWriter, name, problem string) {
	people, class := slices.Clone(o.people), "cell"
	if o.look.Redesigned {
		class = "x" + strings.ToLower(rand.Text()[:6])
		slices.Reverse(people)
	}
	_ = template.Must(template.ParseFiles("testdata/"+name+".html")).Execute(w, object{
		"People": people, "Class": class, "Nonce": rand.Text(), "Problem": problem,
		"Buttons": o.look.Buttons, "Redesigned": o.look.Redesigned,
	})
}

func (o *office) add(w http.ResponseWriter, r *http.Request) {
	name := r.FormValue("name")
	if slices.ContainsFunc(o.people, func(p person) bool { return p.Name == name }) {
		o.render(w, "new", "That name is taken.")
		return
	}
	city := map[string]string{"1": "Oslo", "2": "Rome", "3": "北京"}[r.FormValue("city")]
	o.people = append(o.people, person{len(o.people) + 1, name, r.FormValue("code"), city})
	http.Redirect(w, r, "/people", http.StatusFound)
}

func (o *office) write(w http.ResponseWriter, r *http.Request) {
	var ids []int
	var values struct{ City string }
	call := struct{ Params []any }{[]any{&ids, &values}}
	_ = json.NewDecoder(r.Body).Decode(&call)
	o.people[ids[0]-1].City = values.City
	reply(w, object{"result": true})
}

func (o *office) listen(w http.ResponseWriter, r *http.Request) {
	connection, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer connection.Close()
	for {
		message, err := wsutil.ReadClientBinary(connection)
		if err != nil {
			return
		}
		var texts []string
		for rest := message[2:]; len(rest) > 0; rest = rest[2+rest[1]:] {
			texts = append(texts, string(rest[2:2+rest[1]]))
		}
		o.mu.Lock()
		found := &o.people[slices.IndexFunc(o.people, func(p person) bool { return p.Name == texts[1] })]
		answer := "Closed for the holidays"
		if texts[0] == "rename" && texts[2] != "Troy" {
			found.City = texts[2]
		}
		if texts[0] != "rename" || texts[2] != "Troy" {
			answer = found.Name + " is in " + found.City
		}
		o.mu.Unlock()
		_ = wsutil.WriteServerText(connection, []byte(answer))
	}
}

// has checks the app's data: each person's name, code and city.
func (o *office) has(t *testing.T, want string) {
	t.Helper()
	o.mu.Lock()
	defer o.mu.Unlock()
	var all []string
	for _, p := range o.people {
		all = append(all, strings.Join(strings.Fields(fmt.Sprint(p.Name, " ", p.Code, " ", p.City)), " "))
	}
	lab.Equal(t, "the app's data", strings.Join(all, ", "), want)
}

func (o *office) redraw(l look) (writes int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.look = l
	return o.writes
}

func (o *office) playbook(t *testing.T) string {
	t.Helper()
	var stored struct{ Flows json.RawMessage }
	file := "web-recon/playbooks/" + strings.Replace(o.origin, "://", "_", 1) + "_80.json"
	lab.Check(t, json.Unmarshal([]byte(o.Home.Read(t, file)), &stored))
	return rig.JSON(t, stored.Flows)
}

func (o *office) run(name string, more ...object) object {
	return rig.With(object{"site": o.origin, "name": name, "allowWrite": true}, more...)
}

func rows(all ...object) object { return object{"args": object{"rows": all}} }

func click(name string) object { return object{"action": "click", "name": name} }

func typeInto(name, value string) object {
	return object{"action": "type", "name": name, "value": value}
}
