// Package gate_test checks what the write gate takes for a write, through the built binary and Chromium. The server's
// traffic is the judge.
package gate_test

import (
	"net/http"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

var allowWrite = object{"allowWrite": true}

// site serves the pages of testdata, and a small page for any other path that the test gives no handler.
type site struct {
	*http.ServeMux
	rig.Traffic
	agent  *rig.Agent
	origin string
}

// newSite is for a parallel test, whose subtests share its browser.
func newSite(t *testing.T, host string) *site {
	t.Helper()
	t.Parallel()
	s := &site{ServeMux: http.NewServeMux(), agent: rig.NewAgent(t, rig.NewHome(t, nil)), origin: "http://" + host}
	files := http.FileServer(http.Dir("testdata"))
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".html") {
			files.ServeHTTP(w, r)
		} else {
			lab.Page("text/html", "<p>A page")(w, r)
		}
	})
	lab.NewSite(t, host, s.Record(s))
	s.agent.Authorize(t, s.origin)
	return s
}

func (s *site) at(path string, steps ...object) object {
	return object{"url": s.origin + path, "steps": append([]object{}, steps...)}
}

// on is the arguments that go on with the open page.
func (s *site) on(steps ...object) object { return object{"site": s.origin, "steps": steps} }

func (s *site) page(t *testing.T, args object) lab.Result {
	t.Helper()
	return s.agent.Call(t, "web_page", args).OK(t)
}

// sawNone fails the test for each request whose path starts so.
func (s *site) sawNone(t *testing.T, prefix string) {
	t.Helper()
	for _, r := range s.Requests() {
		if strings.Contains(r.Route, " "+prefix) {
			t.Errorf("the server saw %s?%s", r.Route, r.Query.Encode())
		}
	}
}

func click(name string) object { return object{"action": "click", "name": name} }
