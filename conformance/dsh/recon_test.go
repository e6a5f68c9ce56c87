//go:build linux

package dsh

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"airlock/conformance/lab"
)

const notesPage = `<!doctype html><title>Notes</title>
<button id="add" onclick="fetch('/api/notes', {method: 'POST', headers: {'Content-Type': 'application/json'}, body: JSON.stringify({title: 'Untitled'})})">Add</button>
<script>fetch('/api/notes')</script>`

func TestReconReplayAndTheOpenPage(t *testing.T) {
	t.Parallel()
	lab.Need(t, "chromium")
	written := make(chan string, 8)
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", lab.Page("text/html", notesPage))
	mux.Handle("GET /api/notes", lab.Page("application/json", `[{"id": 1, "title": "Water the ferns"}]`))
	mux.HandleFunc("POST /api/notes", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		written <- string(body)
		lab.Page("application/json", `{"id": 2, "state": "filed"}`)(w, r)
	})
	name := hostName(t, "notes")
	lab.NewSite(t, name, mux)
	origin := "http://" + name

	p := installed(t, "headless")
	row, questions := user(t)
	p.patch(t, row)
	r := p.headless(t)
	decided := func(c call, outcome string, shown ...string) string {
		t.Helper()
		id := r.begin(t, c)[0]
		q := receive(t, questions, "a question about "+c.tool)
		if q.CallID != id || q.ToolName != c.tool {
			t.Errorf("%s of %s asked in the name of %s of %s", id, c.tool, q.CallID, q.ToolName)
		}
		lab.Contains(t, q.Reason, shown...)
		q.answer(outcome)
		return r.result(t, id)
	}

	recon := call{"web_recon", lab.Object{"url": origin, "interact": "#add"}}
	lab.Contains(t, r.call(t, recon), "Error: ORIGIN_NOT_AUTHORIZED")
	lab.Lacks(t, decided(call{"web_site_authorize", lab.Object{"origin": origin}}, "allowed-once", origin), "Error")
	lab.Contains(t, r.call(t, recon), "GET /api/notes", "POST /api/notes")
	lab.Contains(t, r.call(t, call{"web_replay", lab.Object{"site": origin, "endpoint": "GET /api/notes"}}), "Water the ferns")

	write := call{"web_replay", lab.Object{
		"site": origin, "endpoint": "POST /api/notes", "body": lab.Object{"title": "Buy compost"}, "allowWrite": true,
	}}
	lab.Contains(t, decided(write, "rejected", "POST", "/api/notes", "Buy compost"), "Error: APPROVAL_DENIED")
	if len(written) > 0 {
		t.Fatalf("written without approval: %s", <-written)
	}
	lab.Contains(t, decided(write, "allowed-once", "Buy compost"), "filed")
	lab.Contains(t, receive(t, written, "the write"), `"Buy compost"`)
	if len(written) > 0 {
		t.Errorf("written again: %s", <-written)
	}

	view := r.call(t, call{"web_page", lab.Object{"url": origin}})
	ref := regexp.MustCompile(`\[(e\d+)\] button "Add"`).FindStringSubmatch(view)
	if ref == nil {
		t.Fatalf("no ref in: %s", view)
	}
	click := call{"web_page", lab.Object{
		"site": origin, "steps": []lab.Object{{"action": "click", "ref": ref[1]}}, "allowWrite": true,
	}}
	lab.Contains(t, decided(click, "rejected", "Untitled"), "POST /api/notes: declined")
	if len(written) > 0 {
		t.Fatalf("the open page wrote without approval: %s", <-written)
	}
	lab.Contains(t, decided(click, "allowed-once", "Untitled"), "POST /api/notes: sent, 200")
	lab.Contains(t, receive(t, written, "the open page's write"), `"Untitled"`)

	browser := p.home.Path("web-recon/profile")
	if len(processes(t, browser)) == 0 {
		t.Error("want a browser that is still running when DSH exits")
	}
	r.finish(t)
	eventually(t, "the browser has ended", func() bool { return len(processes(t, browser)) == 0 })
}
