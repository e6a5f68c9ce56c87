//go:build bench

package bench_test

import (
	"net/http"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	smallApp = `<!doctype html><div id=app></div><script src=/app.js></script>`
	appCode  = `fetch("/api/items").then(r => r.json()).then(items => app.innerHTML = "<h1>Items</h1><ul><li>" + items.join("<li>"))`
	// manyTokens sends 20 requests, each with 300 headers that are named like tokens.
	manyTokens = `<script>for (const path of "abcdefghijklmnopqrst")
		fetch("/api/" + path, {headers: Array.from({length: 300}, (_, i) => ["x-token-" + i, Math.random().toString(36).repeat(2)])})</script>`
)

// browserLoad measures rendering, and what a crowd of calls or of tokens costs the server.
func browserLoad(t *testing.T, figures *table) {
	const origin = "http://small-app.test"
	mux := http.NewServeMux()
	mux.Handle("/{$}", lab.Page("text/html", smallApp))
	mux.Handle("/app.js", lab.Page("text/javascript", appCode))
	mux.Handle("/tokens", lab.Page("text/html", manyTokens))
	mux.Handle("/api/", lab.Page("application/json", `["kettle","teapot"]`))
	lab.NewSite(t, "small-app.test", mux)
	agent := rig.NewAgent(t, rig.NewHome(t, lab.Object{"render": "allow"}))
	agent.Session.NetFetch(t, origin).OK(t)

	render := func() {
		lab.Contains(t, agent.Session.NetFetch(t, origin, lab.Object{"render": true}).OK(t).Text, "- teapot")
	}
	figures.note("first render, which starts the browser (one run)", "%.0f ms", timed(render))
	figures.atMost("warm render of a small app", "%.0f ms", inTurns(11, render)[0], 1500)

	agent.Authorize(t, origin)
	agent.Recon(t, origin)
	pass := func(path string) func() { return func() { agent.Recon(t, origin+path) } }
	passes := inTurns(3, pass("/"), pass("/tokens"))
	figures.note("a pass over 6,000 tokens, more than over a small app", "%.0f ms", passes[1]-passes[0])

	lab.ResetPeak(t, agent.Session.Process.Pid)
	var calls sync.WaitGroup
	for range 200 {
		calls.Go(func() {
			if result, err := agent.Session.Try(t.Context(), "web_replay", rig.Target(origin, "GET /api/items")); err != nil || result.IsError {
				t.Errorf("%v %s", err, result.Text)
			}
		})
	}
	calls.Wait()
	figures.note("the server's peak under 200 replays at once", "%.0f MB", lab.PeakMB(t, agent.Session.Process.Pid))
}
