package server_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// desk is an authorised app with tickets as JSON records, and a page with a button.
type desk struct {
	*http.ServeMux
	rig.Traffic
	home   *lab.Home
	origin string

	mu      sync.Mutex
	tickets map[string]lab.Object
}

func newDesk(t *testing.T, host string, settings lab.Object) *desk {
	t.Helper()
	d := &desk{
		ServeMux: http.NewServeMux(), home: rig.NewHome(t, settings), origin: "http://" + host,
		tickets: map[string]lab.Object{},
	}
	d.HandleFunc("/api/tickets/{id}", func(w http.ResponseWriter, r *http.Request) {
		ticket := d.ticket(r.PathValue("id"))
		if r.Method == http.MethodPut && json.NewDecoder(r.Body).Decode(&ticket) == nil {
			d.mu.Lock()
			d.tickets[r.PathValue("id")] = ticket
			d.mu.Unlock()
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(ticket) // A broken answer fails the test.
	})
	d.Handle("/", lab.Page("text/html", `<title>Desk</title>
		<button onclick="fetch('/api/archive', {method: 'POST', body: 'all=1'})">Archive</button>
		<button onclick="fetch('/api/notify', {method: 'POST', body: 'to=ann'})">Notify</button>`))
	lab.NewSite(t, host, d.Record(d))
	d.home.RunAtTerminal(t, "y\n", "site", "authorize", d.origin).Want(t, 0)
	return d
}

func (d *desk) ticket(id string) lab.Object {
	d.mu.Lock()
	defer d.mu.Unlock()
	if ticket := d.tickets[id]; ticket != nil {
		return maps.Clone(ticket)
	}
	return lab.Object{"title": "Printer " + id + " jams", "state": "open", "owner": "ann", "team": "facilities"}
}

// closing is the arguments of web_replay that close a ticket.
func (d *desk) closing(id int) lab.Object {
	return rig.Target(d.origin, "PUT /api/tickets/{id}", lab.Object{
		"add": true, "allowWrite": true, "params": lab.Object{"id": id}, "body": lab.Object{"state": "closed"},
	})
}

// clicking is the arguments of web_page that press buttons.
func (d *desk) clicking(names ...string) lab.Object {
	var steps []lab.Object
	for _, name := range names {
		steps = append(steps, lab.Object{"action": "click", "name": name})
	}
	return lab.Object{"url": d.origin + "/", "steps": steps, "allowWrite": true}
}

func (d *desk) wasClosed(t *testing.T, id, times int) {
	t.Helper()
	d.Saw(t, "PUT /api/tickets/"+strconv.Itoa(id), times)
}
