package recon_test

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// library is a server-rendered app. Each page load issues a token for each form, good for one use.
type library struct {
	stem   string
	mu     sync.Mutex
	tokens map[string]string
	titles []string
}

func (l *library) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.URL.Path == "/" {
		l.tokens = map[string]string{"/search": l.stem + rand.Text(), "/books": l.stem + rand.Text()}
		render(w, "library.html", object{"Search": l.tokens["/search"], "Create": l.tokens["/books"]})
		return
	}
	if token, ok := l.tokens[r.URL.Path]; !ok || r.FormValue("csrf_token") != token {
		http.Error(w, "stale form", http.StatusForbidden)
		return
	}
	delete(l.tokens, r.URL.Path)
	if r.Method == http.MethodPost {
		l.titles = append(l.titles, r.FormValue("title")+" on "+r.FormValue("shelf"))
		http.Redirect(w, r, "/catalogue", http.StatusSeeOther)
		return
	}
	render(w, "results.html", slices.DeleteFunc(slices.Clone(l.titles), func(title string) bool { return !strings.Contains(title, r.FormValue("q")) }))
}

func TestServerRenderedForms(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "library.test")
	books := &library{stem: rand.Text(), titles: []string{"Dune", "Emma"}}
	for _, route := range []string{"GET /{$}", "GET /search", "POST /books"} {
		a.Handle(route, books)
	}
	for _, route := range []string{"GET /catalogue", "GET /books/{id}"} {
		a.HandleFunc(route, func(w http.ResponseWriter, r *http.Request) {
			render(w, "results.html", []string{"Page " + r.URL.Path})
		})
	}

	pass := agent.Recon(t, a.origin+"/").Has(t, "GET /search", "POST /books", "GET /books/{id}", "GET /catalogue")
	lab.Lacks(t, strings.Join(pass.IDs(), "\n"), "/about")
	lab.Contains(t, agent.Describe(t, a.origin, "POST /books"), "title", "poetry")
	agent.Replay(t, a.origin, "GET /books/{id}", object{"params": object{"id": 2}}).Holds(t, "Page /books/2")

	// The search form has a token, which goes only with a request that the user calls a read.
	lab.Contains(t, agent.Replay(t, a.origin, "GET /search").Text, "[403]", "readEndpoints")
	granted, _ := agent.Approve(t, "web_site_authorize", object{"origin": a.origin, "readEndpoints": []string{"GET /search"}})
	granted.OK(t)
	found := agent.Replay(t, a.origin, "GET /search", object{"query": object{"q": "Dune"}})
	found.Holds(t, "# Results", "[Dune](")
	lab.Lacks(t, found.Excerpt, "Emma", "<li>", "teal")

	for _, title := range []string{"Odes & Ends", "Odes, revised"} {
		result, question := agent.Approve(t, "web_replay", rig.Target(a.origin, "POST /books", object{"body": object{"title": title, "kind": "poetry"}}, allowWrite))
		lab.Contains(t, result.OK(t).Text, "Page /catalogue")
		lab.Contains(t, question, "Odes", "poetry")
		lab.Lacks(t, question, books.stem)
	}
	a.Saw(t, "POST /books", 2)
	agent.Replay(t, a.origin, "GET /search", object{"query": object{"q": "Odes"}}).Holds(t, "Ends on main", "revised on main")
	agent.KeptSecret(t, books.stem)
}
