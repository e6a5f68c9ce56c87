package browser_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/policy"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "-test.fuzzworker") { // its parent has set the lab up
		os.Exit(m.Run())
	}
	lab.Main(m)
}

// rig is a browser on a fresh profile, with the grant that its calls start from.
type rig struct {
	testing.TB
	ctx     context.Context
	config  browser.Config
	browser *browser.Browser
	log     *audit.Log
	grant   browser.Grant
}

func newRig(t testing.TB, origin string, apiOrigins ...string) *rig {
	t.Helper()
	if _, err := browser.Find(""); err != nil {
		lab.Missing(t, "Chromium")
	}
	roots, err := os.ReadFile(lab.TrustedCA().File)
	lab.Check(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	dir := t.TempDir()
	r := &rig{TB: t, ctx: ctx, log: audit.Open(filepath.Join(dir, "audit.jsonl"))}
	r.config = browser.Config{Profile: filepath.Join(dir, "profile"), Network: egress.New(nil), ExtraRoots: roots, MaxResponseBytes: 100_000}
	t.Cleanup(r.config.Network.Close)
	r.browser = r.another()
	r.grant = browser.Grant{
		Site:  browser.Site{Site: abi.Site{Origin: origin, APIOrigins: apiOrigins}},
		Rules: egress.Rules{Policy: policy.Policy{MaxURLLength: 2048, ProxyDNS: policy.DNSCheck, FakeIP: policy.FakeIPHTTPS}},
		Trail: r.log.Trail("test"),
	}
	return r
}

// another returns a browser that shares only the profile, as another process's would.
func (r *rig) another() *browser.Browser {
	b := browser.New(r.config)
	r.Cleanup(func() { lab.Check(r, b.Close()) })
	return b
}

func (r *rig) audited() string {
	text, err := os.ReadFile(r.log.Files()[1])
	lab.Check(r, err)
	return string(text)
}

type call struct {
	*rig
	*browser.Session
}

func (r *rig) open(grant browser.Grant) call {
	r.Helper()
	session, err := r.browser.Open(r.ctx, grant)
	lab.Check(r, err)
	r.Cleanup(session.Close)
	return call{r, session}
}

// visit opens a pass and navigates.
func (r *rig) visit(path string, steps ...abi.Step) call {
	r.Helper()
	grant := r.grant
	grant.URL, grant.Steps = grant.Site.Origin+path, steps
	c := r.open(grant)
	c.do(abi.Command{Name: abi.CommandNavigate, URL: grant.URL})
	return c
}

func (r *rig) replayer() call {
	r.Helper()
	grant := r.grant
	grant.Replays = 50
	return r.open(grant)
}

func (c call) do(command abi.Command) *abi.Result {
	c.Helper()
	result, err := c.Do(c.ctx, command)
	lab.Check(c, err)
	return result
}

func (c call) refused(command abi.Command, reason string) {
	c.Helper()
	if _, err := c.Do(c.ctx, command); err == nil || fault.From(err).Reason != reason {
		c.Errorf("%s %s %+v: got %v, want a refusal for %s", command.Name, command.URL, command.Request, err, reason)
	}
	lab.Contains(c, c.audited(), `"reason":"`+reason+`"`)
}

// until polls for events until the condition holds.
func (c call) until(condition func() bool) {
	c.Helper()
	for !condition() {
		_, err := c.Events(c.ctx, abi.EventsRequest{WaitMs: 50})
		if err != nil {
			c.Fatalf("%v\n%s", err, c.audited())
		}
	}
}

// finish captures, ends the pass and keeps what it learned.
func (c call) finish() *abi.Capture {
	c.Helper()
	capture := c.do(abi.Command{Name: abi.CommandCapture}).Capture
	c.grant.Site.Site = c.Learned()
	c.Close()
	return capture
}

func (c call) get(url string) *abi.Answer {
	c.Helper()
	return c.do(replay(abi.Request{Method: "GET", URL: url})).Answer
}

func replay(request abi.Request) abi.Command {
	return abi.Command{Name: abi.CommandReplay, Request: &request}
}

func approve(requests ...abi.Request) abi.Command {
	return abi.Command{Name: abi.CommandApprove, Requests: requests}
}

func step(n int) abi.Command { return abi.Command{Name: abi.CommandStep, Step: n} }

// stepOn is the nth step on the element with that id, which it finds as the guest does: in a snapshot.
func (c call) stepOn(n int, id string) abi.Command {
	c.Helper()
	const separator = string(abi.FieldEnd)
	for _, document := range c.do(abi.Command{Name: abi.CommandSnapshot}).Documents {
		for node := range strings.SplitSeq(document.Nodes, string(abi.NodeEnd)) {
			if strings.Contains(node+separator, separator+"id"+separator+id+separator) {
				number, err := strconv.ParseInt(strings.Split(node, separator)[1], abi.NumberBase, 0)
				lab.Check(c, err)
				return abi.Command{Name: abi.CommandStep, Step: n, Element: &abi.Element{Document: document.ID, Node: int(number)}}
			}
		}
	}
	c.Fatalf("no element has the id %s", id)
	return abi.Command{}
}

func yes(context.Context, []browser.Write) error { return nil }

func dump(values ...any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(values); err != nil {
		panic(err)
	}
	return text.String()
}

// app is a site that remembers its requests. Paths without a handler answer {}.
type app struct {
	*http.ServeMux
	mu   sync.Mutex
	seen []string
}

func newApp(page string) *app {
	a := &app{ServeMux: http.NewServeMux()}
	a.Handle("/", lab.Page("application/json", "{}"))
	a.Handle("/{$}", lab.Page("text/html", page))
	return a
}

func (a *app) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(strings.NewReader(string(body)))
	a.mu.Lock()
	a.seen = append(a.seen, fmt.Sprintf("%s %s %s %v", r.Method, r.RequestURI, body, r.Header))
	a.mu.Unlock()
	a.ServeMux.ServeHTTP(w, r)
}

// requests returns those that begin with prefix, as "METHOD URI BODY HEADERS".
func (a *app) requests(prefix string) (found []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, line := range a.seen {
		if strings.HasPrefix(line, prefix) {
			found = append(found, line)
		}
	}
	return found
}

func (a *app) got(prefixes ...string) func() bool {
	return func() bool {
		for _, prefix := range prefixes {
			if len(a.requests(prefix)) == 0 {
				return false
			}
		}
		return true
	}
}

func (a *app) expect(t testing.TB, prefix string, count int) {
	t.Helper()
	if found := a.requests(prefix); len(found) != count {
		t.Errorf("the server saw %q %d times, want %d: %q", prefix, len(found), count, found)
	}
}

func (a *app) last(prefix string) string {
	found := append([]string{""}, a.requests(prefix)...)
	return found[len(found)-1]
}

// serveHTTP1 serves without HTTP/2, so that a handler's panic breaks the connection.
func serveHTTP1(t testing.TB, ip netip.Addr, name string, handler http.Handler) {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	t.Cleanup(func() { _ = server.Close() }) // the lab has closed its listeners by then
	config := lab.TrustedCA().TLS(t, name)
	config.NextProtos = nil
	go server.Serve(lab.Listen(t, ip, 80))                           //nolint:errcheck // it ends with Close
	go server.Serve(tls.NewListener(lab.Listen(t, ip, 443), config)) //nolint:errcheck // it ends with Close
}
