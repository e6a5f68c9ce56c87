// Package rig holds what the browser tests share: an [Agent] that calls the recon tools, a [Desktop]
// at which the user signs in, and the [Traffic] that a server saw.
package rig

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// Agent is a model and its user on one `airlock serve`. Each call says whether the user is to be asked,
// and fails the test otherwise. It is for one goroutine.
type Agent struct {
	Home    *lab.Home
	Session *lab.Session

	agrees  atomic.Bool
	results strings.Builder
}

// Endpoint is what the contract promises of one.
type Endpoint struct {
	ID, Method, Origin, Path string
	Query                    []string
	Auth, Trigger            string
}

// Control is an entry of a pass's controls.
type Control struct{ Role, Name, Selector string }

// Pass is the result of web_recon.
type Pass struct {
	Text      string `json:"-"`
	Site      string
	Endpoints []Endpoint
	Controls  []Control
	AXNodes   int

	NewEndpoints, HeldWrites, APIHosts, UnauthorizedHosts []string
}

// Answer is the result of web_replay.
type Answer struct {
	Text           string `json:"-"`
	Status         int
	CredentialMode string
	Shape          any
	Excerpt        string
	Truncated      bool
	Changes        []string
}

// Flow is the result of web_flow.
type Flow struct {
	Items           []lab.Object
	Count, Requests int
	Truncated       bool
}

// NewHome makes a home that has no display, on a machine that has Chromium.
func NewHome(t testing.TB, settings lab.Object) *lab.Home {
	t.Helper()
	browser := lab.Need(t, "chromium")
	home := lab.NewHome(t, settings)
	home.Env = append(home.Env, "DSH_WEB_RECON_CHROME="+browser, "DISPLAY=", "WAYLAND_DISPLAY=")
	return home
}

// NewAgent starts a server in home.
func NewAgent(t testing.TB, home *lab.Home) *Agent {
	t.Helper()
	agent := &Agent{Home: home}
	agent.Session = home.Serve(t, func(string) bool { return agent.agrees.Load() })
	return agent
}

// Call calls a tool that must not ask the user anything.
func (a *Agent) Call(t testing.TB, tool string, args lab.Object) lab.Result {
	t.Helper()
	result, _ := a.call(t, tool, args, 0)
	return result
}

// Approve calls a tool that must ask one question, to which the user says yes.
func (a *Agent) Approve(t testing.TB, tool string, args lab.Object) (result lab.Result, question string) {
	t.Helper()
	a.agrees.Store(true)
	defer a.agrees.Store(false)
	return a.call(t, tool, args, 1)
}

// Refuse calls a tool that must ask one question, to which the user says no.
func (a *Agent) Refuse(t testing.TB, tool string, args lab.Object) lab.Result {
	t.Helper()
	result, _ := a.call(t, tool, args, 1)
	return result
}

func (a *Agent) call(t testing.TB, tool string, args lab.Object, wantQuestions int) (lab.Result, string) {
	t.Helper()
	before := len(a.Session.Questions())
	result := a.Session.Call(t, tool, args)
	questions := a.Session.Questions()[before:]
	if len(questions) != wantQuestions {
		t.Fatalf("%s asked %q, want %d questions; it answered: %.2000s", tool, questions, wantQuestions, result.Text)
	}
	a.results.WriteString(result.Text + "\n" + JSON(t, result.Structured) + "\n")
	return result, strings.Join(questions, "\n")
}

// Authorize has the user authorise origin.
func (a *Agent) Authorize(t testing.TB, origin string, apiOrigins ...string) {
	t.Helper()
	args := lab.Object{"origin": origin}
	if len(apiOrigins) > 0 {
		args["apiOrigins"] = apiOrigins
	}
	result, _ := a.Approve(t, "web_site_authorize", args)
	result.OK(t)
}

// Recon makes a pass that must succeed.
func (a *Agent) Recon(t testing.TB, address string, more ...lab.Object) Pass {
	t.Helper()
	result := a.Call(t, "web_recon", With(lab.Object{"url": address}, more...))
	pass := Pass{Text: result.Text}
	result.Decode(t, &pass)
	return pass
}

// Replay makes a call that must need no approval and get an answer.
func (a *Agent) Replay(t testing.TB, site, endpoint string, more ...lab.Object) Answer {
	t.Helper()
	result := a.Call(t, "web_replay", Target(site, endpoint, more...))
	answer := Answer{Text: result.Text}
	result.Decode(t, &answer)
	return answer
}

// Flow runs steps that must need no approval.
func (a *Agent) Flow(t testing.TB, site string, steps []lab.Object, more ...lab.Object) (flow Flow) {
	t.Helper()
	a.Call(t, "web_flow", With(lab.Object{"site": site, "steps": steps}, more...)).Decode(t, &flow)
	return flow
}

// Describe returns all that web_playbook_get says of an endpoint.
func (a *Agent) Describe(t testing.TB, site, endpoint string) string {
	t.Helper()
	return a.Call(t, "web_playbook_get", Target(site, endpoint)).OK(t).Text
}

// WaitForSignIn returns once the sign-in window has closed and address can be reconnoitred.
func (a *Agent) WaitForSignIn(t testing.TB, address string) Pass {
	t.Helper()
	var result lab.Result
	lab.Eventually(t, "the sign-in window to close", func() bool {
		result = a.Call(t, "web_recon", lab.Object{"url": address})
		return !strings.HasPrefix(result.Text, "BROWSER_BUSY")
	})
	pass := Pass{Text: result.Text}
	result.Decode(t, &pass)
	return pass
}

// KeptSecret fails the test for each secret that a result, a playbook, the site records or the audit log holds.
func (a *Agent) KeptSecret(t testing.TB, secrets ...string) {
	t.Helper()
	files, err := filepath.Glob(a.Home.Path("web-recon/playbooks/*.json"))
	lab.Check(t, err)
	if len(files) == 0 || len(secrets) == 0 {
		t.Fatalf("nothing to check: %d playbooks, %d secrets", len(files), len(secrets))
	}
	places := map[string]string{"a result": a.results.String()}
	for _, file := range append(files, a.Home.Path("web-recon/sites.json"), a.Home.Path("airlock/audit.jsonl")) {
		content, err := os.ReadFile(file)
		lab.Check(t, err)
		places[filepath.Base(file)] = string(content)
	}
	for place, text := range places {
		for _, secret := range secrets {
			if at := max(strings.Index(text, secret), strings.Index(text, url.QueryEscape(secret))); at >= 0 {
				t.Errorf("%s holds the secret %q: %.300s", place, secret, text[max(0, at-100):])
			}
		}
	}
}

// IDs lists the ids of the pass's endpoints, sorted.
func (p Pass) IDs() []string {
	var ids []string
	for _, endpoint := range p.Endpoints {
		ids = append(ids, endpoint.ID)
	}
	slices.Sort(ids)
	return ids
}

// Has ends the test unless the pass lists each of these endpoints.
func (p Pass) Has(t testing.TB, ids ...string) Pass {
	t.Helper()
	for _, id := range ids {
		if !slices.Contains(p.IDs(), id) {
			t.Fatalf("no endpoint %q in %q\n%s", id, p.IDs(), p.Text)
		}
	}
	return p
}

// Column returns one field of each item as text.
func (f Flow) Column(field string) []string {
	var values []string
	for _, item := range f.Items {
		values = append(values, fmt.Sprint(item[field]))
	}
	return values
}

// Holds checks for a 200 whose excerpt has each of the parts.
func (a Answer) Holds(t testing.TB, parts ...string) {
	t.Helper()
	if a.Status != 200 {
		t.Errorf("status %d, want 200: %s", a.Status, a.Text)
	}
	lab.Contains(t, a.Excerpt, parts...)
}

// Target is the arguments that name an endpoint, with any more.
func Target(site, endpoint string, more ...lab.Object) lab.Object {
	return With(lab.Object{"site": site, "endpoint": endpoint}, more...)
}

// With returns a copy of args that has more.
func With(args lab.Object, more ...lab.Object) lab.Object {
	all := maps.Clone(args)
	for _, m := range more {
		maps.Copy(all, m)
	}
	return all
}

// JSON encodes value.
func JSON(t testing.TB, value any) string {
	t.Helper()
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	lab.Check(t, encoder.Encode(value))
	return strings.TrimSpace(encoded.String())
}

// Within reports whether done became true in time.
func Within(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
