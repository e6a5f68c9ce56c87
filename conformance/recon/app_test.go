// Package recon_test checks the recon tools through the built binary, with Chromium and small apps made for each case.
package recon_test

import (
	"encoding/json"
	"html/template"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

var allowWrite = object{"allowWrite": true}

// app serves the files of testdata, and {"ok":true} for any other path that the test gives no handler.
type app struct {
	*http.ServeMux
	rig.Traffic
	host, origin string
}

func newApp(t *testing.T, host string) *app { return newAppAt(t, host, lab.PublicIP()) }

func newAppAt(t *testing.T, host string, ip netip.Addr) *app {
	t.Helper()
	a := unservedApp(host)
	lab.NewSiteAt(t, host, ip, a.Record(a))
	return a
}

func unservedApp(host string) *app {
	a := &app{ServeMux: http.NewServeMux(), host: host, origin: "http://" + host}
	files := http.FileServer(http.Dir("testdata"))
	a.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if strings.HasSuffix(r.URL.Path, ".html") || strings.HasSuffix(r.URL.Path, ".js") {
			files.ServeHTTP(w, r)
			return
		}
		reply(w, object{"ok": true})
	})
	a.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { lab.Redirect(r.FormValue("to"))(w, r) })
	return a
}

// calling is the address of a page of the app that reads each of these URLs.
func (a *app) calling(urls ...string) string {
	return a.origin + "/calls.html?" + url.Values{"get": urls}.Encode()
}

// answer gives a route one JSON answer.
func (a *app) answer(route string, value any) {
	a.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { reply(w, value) })
}

// playbook is the name of the app's playbook under a home.
func (a *app) playbook() string { return "web-recon/playbooks/http_" + a.host + "_80.json" }

func reply(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // The browser may have left.
}

func render(w http.ResponseWriter, page string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	_ = template.Must(template.ParseFiles("testdata/"+page)).Execute(w, data) // The browser may have left.
}

// newAgent is for a parallel test, whose subtests share its browser.
func newAgent(t *testing.T, settings object) *rig.Agent {
	t.Helper()
	t.Parallel()
	return rig.NewAgent(t, rig.NewHome(t, settings))
}

func authorizedApp(t *testing.T, agent *rig.Agent, host string) *app {
	t.Helper()
	a := newApp(t, host)
	agent.Authorize(t, a.origin)
	return a
}

func interact(steps ...object) object { return object{"interact": steps} }

func click(selector string) object { return object{"interact": selector} }
