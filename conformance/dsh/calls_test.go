//go:build linux

package dsh

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// privateFetch returns a call that needs approval, and the site that it would reach.
func privateFetch(t *testing.T, body string) (call, *lab.Site) {
	t.Helper()
	site := lab.Serve(t, lab.PrivateIP(), nil, lab.Page("text/plain", body))
	return call{"net_fetch", lab.Object{"url": "http://" + site.IP.String() + "/", "allowPrivate": true}}, site
}

func wantUntouched(t *testing.T, site *lab.Site) {
	t.Helper()
	if n := site.Connections(); n != 0 {
		t.Errorf("the site saw %d connections without approval", n)
	}
}

// heldSite answers with the path, once released. It reports each arrival, and each client that gave up.
type heldSite struct {
	url                         string
	arrived, abandoned, release chan struct{}
}

func newHeldSite(t *testing.T, label string) *heldSite {
	name := hostName(t, label)
	s := &heldSite{"https://" + name, make(chan struct{}, 8), make(chan struct{}, 8), make(chan struct{})}
	lab.NewSite(t, name, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.arrived <- struct{}{}
		select {
		case <-s.release:
			_, _ = io.WriteString(w, "you asked for "+r.URL.Path)
		case <-r.Context().Done():
			s.abandoned <- struct{}{}
		}
	}))
	return s
}

// noTimeout keeps the shim's deadline from ending a call that the test means to end in another way.
const noTimeout = "- {id: airlock, config: {timeoutMs: 600000}}\n"

func TestApprovals(t *testing.T) {
	t.Parallel()
	p := installed(t, "headless")
	row, questions := user(t)
	p.patch(t, row+plugin(t, "observer", lab.Object{}))
	r := p.headless(t)

	for _, refusal := range []struct{ outcome, code string }{{"rejected", "APPROVAL_DENIED"}, {"", "APPROVAL_REQUIRED"}} {
		fetch, site := privateFetch(t, "never seen")
		ids := r.begin(t, fetch)
		receive(t, questions, "a question").answer(refusal.outcome)
		lab.Contains(t, r.result(t, ids[0]), "Error: "+refusal.code+": ")
		lab.Contains(t, r.output(t), "observed net_fetch: WebError "+refusal.code)
		wantUntouched(t, site)
	}

	// Both questions are open at once. Each belongs to its own call, and so does its answer.
	allowed, allowedSite := privateFetch(t, "the router's status")
	rejected, rejectedSite := privateFetch(t, "never seen")
	ids := r.begin(t, allowed, rejected)
	open := map[string]question{}
	for range ids {
		q := receive(t, questions, "two questions")
		open[q.CallID] = q
	}
	lab.Contains(t, open[ids[0]].ToolName+" "+open[ids[0]].Reason, "net_fetch ", allowedSite.IP.String())
	lab.Contains(t, open[ids[1]].Reason, rejectedSite.IP.String())
	open[ids[1]].answer("rejected")
	open[ids[0]].answer("allowed-once")
	lab.Contains(t, r.result(t, ids[0]), "[200]", "the router's status")
	lab.Contains(t, r.result(t, ids[1]), "APPROVAL_DENIED")
	wantUntouched(t, rejectedSite)
	r.finish(t)
}

// A minute is the default timeout of the MCP client, and twice that of a fetch.
func TestSlowUserAndSlowSite(t *testing.T) {
	t.Parallel()
	p := installed(t, "headless")
	row, questions := user(t)
	p.patch(t, row+noTimeout)
	r := p.headless(t)

	slow := newHeldSite(t, "slow")
	fetch, _ := privateFetch(t, "worth the wait")
	fetch.args["timeoutMs"] = 30_000
	ids := r.begin(t, fetch, webFetch(slow.url+"/late"))
	q := receive(t, questions, "a question")
	receive(t, slow.arrived, "the request")
	time.Sleep(62 * time.Second)
	q.answer("allowed-once")
	close(slow.release)
	lab.Contains(t, r.result(t, ids[0]), "worth the wait")
	lab.Contains(t, r.result(t, ids[1]), "you asked for /late")
	r.finish(t)
}

func TestOverlapAndDeath(t *testing.T) {
	t.Parallel()
	p := installed(t, "headless")
	p.patch(t, noTimeout)
	r := p.headless(t)

	site := newHeldSite(t, "held")
	ids := r.begin(t, webFetch(site.url+"/doomed"))
	receive(t, site.arrived, "the request")
	shims := processes(t, p.binary())
	if len(shims) != 1 {
		t.Fatalf("want one shim, got %v", shims)
	}
	for pid := range shims {
		lab.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	}
	lab.Contains(t, r.result(t, ids[0]), "WEB_PROVIDER_ERROR: the airlock process ended", "The next call")

	// None is answered before all have arrived, and all three share the one new process.
	ids = r.begin(t, webFetch(site.url+"/a"), call{"net_fetch", lab.Object{"url": site.url + "/b"}}, webFetch(site.url+"/c"))
	for range ids {
		receive(t, site.arrived, "overlapping requests")
	}
	close(site.release)
	for i, path := range []string{"/a", "/b", "/c"} {
		lab.Contains(t, r.result(t, ids[i]), "you asked for "+path)
	}
	if shims := processes(t, p.binary()); len(shims) != 1 {
		t.Errorf("want one shim, got %v", shims)
	}

	// With no chance to clean up, DSH still leaves nothing behind.
	lab.Check(t, r.process.Kill())
	eventually(t, "the shim has ended", func() bool { return len(processes(t, p.binary())) == 0 })
}

func TestButtonsOfTheWebProfile(t *testing.T) {
	t.Parallel()
	p := installed(t, "web")
	p.patch(t, noTimeout)
	ui := p.web(t, "standard")

	held := newHeldSite(t, "held")
	ids := ui.begin(t, webFetch(held.url))
	receive(t, held.arrived, "the request")
	ui.cancel(t)
	receive(t, held.abandoned, "the shim to drop the request")
	lab.Contains(t, strings.ToLower(ui.result(t, ids[0])), "error: ", "abort")

	fetch, site := privateFetch(t, "the router's status")
	ui.begin(t, fetch)
	ui.await(t, "approval/requested")
	ui.cancel(t)
	ui.request(t)
	wantUntouched(t, site)

	ids = ui.begin(t, fetch)
	asked := ui.await(t, "approval/requested")
	lab.Contains(t, asked.Payload.Reason, site.IP.String())
	ui.decide(t, asked, "allowed-once")
	lab.Contains(t, ui.result(t, ids[0]), "the router's status")
	ui.finish(t)
}

// In code mode the tools are described in the system prompt, and a program calls them.
func TestCodePreset(t *testing.T) {
	t.Parallel()
	ui := installed(t, "web").web(t, "code")
	lab.Contains(t, ui.request(t).systemPrompt(), "net_fetch", "{{item.PATH}}")

	fetch, _ := privateFetch(t, "the router's status")
	args, err := json.Marshal(fetch.args)
	lab.Check(t, err)
	program := "const page = await tools.net_fetch(" + string(args) + "); return `${page.status + 1} ${page.body}`"
	ids := ui.begin(t, call{"run_code", lab.Object{"description": "Read the status", "code": program}})
	ui.decide(t, ui.await(t, "approval/requested"), "allowed-once")
	lab.Contains(t, ui.result(t, ids[0]), "201 the router's status")
	ui.finish(t)
}
