//go:build clients

// Package clients_test runs the real Claude Code and Codex against a scripted model, and checks what
// that model is shown. `task test:clients` installs them.
package clients_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

// patience bounds every wait. It is long, for a loaded machine.
const patience = 3 * time.Minute

// client is a program and the API in which it speaks to its model.
type client interface {
	// prepare sets Airlock up in dir as docs/clients.md says, and returns how to run one turn with no person
	// and no restraint.
	prepare(t *testing.T, dir, modelURL string) (command, env []string)
	// read returns nil for a request that is not the turn's.
	read(t *testing.T, body []byte) *view
	callEvents(id, tool, arguments string) []lab.Object
	endEvents() []lab.Object
}

// view is what a model is shown.
type view struct {
	// schemas are those of Airlock's tools, by plain name.
	schemas map[string]lab.Object
	// results are by the call's id.
	results map[string]string
}

func inEachClient(t *testing.T, test func(*testing.T, client)) {
	t.Run("claude", func(t *testing.T) { test(t, claude{}) })
	t.Run("codex", func(t *testing.T) { test(t, codex{}) })
}

// installed finds a program of the packages that the install script names.
func installed(t *testing.T, pattern string) string {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(os.Getenv("AIRLOCK_DEV"), "clients/node_modules", pattern))
	if len(found) == 0 {
		t.Fatalf("no %s: run `task test:clients`", pattern)
	}
	return found[0]
}

// turn is a running client. The test takes the model's part.
type turn struct {
	client  client
	asked   chan []byte
	answers chan []lab.Object
	exited  chan error
	// shown is the request that waits for an answer.
	shown *view
	calls int
}

// begin starts a client whose user has home, and has the given variables in their shell.
func begin(t *testing.T, c client, home *lab.Home, variables ...string) *turn {
	t.Helper()
	r := &turn{client: c, asked: make(chan []byte), answers: make(chan []lab.Object), exited: make(chan error, 1)}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodPost {
			http.NotFound(w, request)
			return
		}
		body, _ := io.ReadAll(request.Body)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range r.answer(t, body) {
			data, _ := json.Marshal(event)
			_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
		}
	}))
	t.Cleanup(model.Close)

	dir := t.TempDir()
	log, err := os.Create(filepath.Join(t.TempDir(), "output"))
	lab.Check(t, err)
	command, env := c.prepare(t, dir, model.URL)
	cmd := lab.Command(t, command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = append(slices.Clone(env), "HOME="+dir, "DSH_HOME="+home.Dir, "SSL_CERT_FILE="+os.Getenv("SSL_CERT_FILE"),
		"PATH="+filepath.Dir(lab.Binary(t))+":"+os.Getenv("PATH"))
	cmd.Env = append(cmd.Env, variables...)
	lab.Check(t, cmd.Start())
	go func() { r.exited <- cmd.Wait() }()
	t.Cleanup(func() {
		if output, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the client printed:\n%.4000s", output)
		}
	})
	r.await(t)
	return r
}

func (r *turn) answer(t *testing.T, body []byte) []lab.Object {
	if r.client.read(t, body) == nil {
		return r.client.endEvents()
	}
	select {
	case r.asked <- body:
	case <-t.Context().Done():
		return nil
	}
	select {
	case events := <-r.answers:
		return events
	case <-t.Context().Done():
		return nil
	}
}

func (r *turn) await(t *testing.T) {
	t.Helper()
	select {
	case body := <-r.asked:
		r.shown = r.client.read(t, body)
	case err := <-r.exited:
		t.Fatalf("the client ended in mid-turn: %v", err)
	case <-time.After(patience):
		t.Fatal("the client does not ask its model")
	}
}

// call makes the model call a tool, and returns what it is shown for that.
func (r *turn) call(t *testing.T, tool string, arguments lab.Object) string {
	t.Helper()
	r.calls++
	id := fmt.Sprint("call_", r.calls)
	encoded, err := json.Marshal(arguments)
	lab.Check(t, err)
	r.answers <- r.client.callEvents(id, tool, string(encoded))
	r.await(t)
	return r.shown.results[id]
}

func (r *turn) end(t *testing.T) {
	t.Helper()
	r.answers <- r.client.endEvents()
	select {
	case err := <-r.exited:
		lab.Check(t, err)
	case <-time.After(patience):
		t.Fatal("the client does not end")
	}
}

// text reads content that is a string, or a list of blocks.
func text(content json.RawMessage) (all string) {
	if json.Unmarshal(content, &all) == nil {
		return all
	}
	var blocks []struct{ Text string }
	_ = json.Unmarshal(content, &blocks) // other content has no text
	for _, block := range blocks {
		all += block.Text + "\n"
	}
	return all
}
