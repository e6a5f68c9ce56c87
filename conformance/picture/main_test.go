// Package picture_test checks pictures, several open sites and inline files, through the built binary and Chromium.
package picture_test

import (
	"net/http"
	"net/netip"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

// app answers {} to each path that it has no handler for.
type app struct {
	*http.ServeMux
	rig.Traffic
	origin string
}

func newApp(t *testing.T, host string, ip netip.Addr) *app {
	a := &app{ServeMux: http.NewServeMux(), origin: "http://" + host}
	a.Handle("/", lab.Page("application/json", "{}"))
	lab.NewSiteAt(t, host, ip, a.Record(a))
	return a
}

func (a *app) page(path, html string) { a.Handle(path, lab.Page("text/html", "<!doctype html>"+html)) }

func (a *app) script(path, source string) { a.Handle(path, lab.Page("text/javascript", source)) }

func steps(all ...object) object { return object{"steps": all} }

func click(name string) object { return object{"action": "click", "name": name} }
