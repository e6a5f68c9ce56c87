//go:build bench

package bench_test

import (
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// picturesAndSites measures whole calls on open pages that have 100 rows and a password field.
func picturesAndSites(t *testing.T, figures *table) {
	html := "<!doctype html><input type=password><table>" +
		strings.Repeat("<tr><td>Kettle<td>12.50<td><a href=/edit>Edit</a>", 100)
	agent := rig.NewAgent(t, rig.NewHome(t, lab.Object{"downloadDir": t.TempDir()}))
	look := func(host string, more ...lab.Object) lab.Result {
		return agent.Call(t, "web_page", rig.With(lab.Object{"site": "http://" + host}, more...)).OK(t)
	}
	for _, host := range []string{"first.test", "second.test"} {
		lab.NewSite(t, host, lab.Page("text/html", html))
		agent.Authorize(t, "http://"+host)
		look(host, lab.Object{"url": "http://" + host})
	}
	switches := inTurns(11, func() { look("first.test") }, func() { look("second.test") })
	figures.atMost("a look at another open site", "%.0f ms", mean(switches), 150)
	figures.note("a look at the same site", "%.0f ms", inTurns(11, func() { look("first.test") })[0])
	figures.atMost("a look with a picture", "%.0f ms", inTurns(11, func() {
		if result := look("first.test", lab.Object{"picture": "page"}); result.Image == nil {
			t.Fatal(result.Text)
		}
	})[0], 500)
}
