//go:build linux

package dsh

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
)

// run is a running DSH and its model.
type run struct {
	*model
	profile *profile
	process *os.Process
	exited  chan error
	logFile string
}

// start boots the profile; args follow DSH's own options.
func (p *profile) start(t *testing.T, args ...string) *run {
	t.Helper()
	dir := t.TempDir()
	r := &run{model: newModel(t), profile: p, exited: make(chan error, 1), logFile: filepath.Join(dir, "output")}

	// Titling a session is one more request to the model, which no script expects.
	overlay := filepath.Join(dir, "test.patch.yml")
	lab.Check(t, os.WriteFile(overlay, []byte("- {id: session-title-llm, disabled: true}\n"), 0o600))
	log, err := os.Create(r.logFile)
	lab.Check(t, err)
	defer log.Close()

	cmd := p.dsh(t, append([]string{"--profile", p.name, "--patch", overlay}, args...)...)
	cmd.Env = append(cmd.Env, "DEEPSEEK_API_KEY=dummy", "DEEPSEEK_BASE_URL="+r.url, "DEEPSEEK_SEARCH_BASE_URL="+r.url)
	cmd.Stdout, cmd.Stderr = log, log
	lab.Check(t, cmd.Start())
	r.process = cmd.Process
	go func() {
		r.exited <- cmd.Wait()
		r.requests <- nil
	}()
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("DSH printed:\n%s", r.output(t))
		}
	})
	return r
}

// headless starts the one turn of the headless profile.
func (p *profile) headless(t *testing.T) *run {
	t.Helper()
	return p.start(t, "Follow the script.")
}

// output is what DSH has printed so far.
func (r *run) output(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(r.logFile)
	lab.Check(t, err)
	return string(text)
}

// finish ends a headless turn.
func (r *run) finish(t *testing.T) {
	t.Helper()
	r.endTurn(t)
	r.wantCleanExit(t)
}

func (r *run) wantCleanExit(t *testing.T) {
	t.Helper()
	lab.Check(t, receive(t, r.exited, "DSH to exit"))
	if left := processes(t, r.profile.binary()); len(left) > 0 {
		t.Errorf("DSH left processes behind: %v", left)
	}
}

// question is an approval that DSH put to the user.
type question struct {
	ToolName, CallID, Reason string

	outcome chan string
}

// answer gives one of DSH's outcomes. With "" the user is not there.
func (q question) answer(outcome string) { q.outcome <- outcome }

// user returns a patch row that sends DSH's approvals to the channel.
func user(t *testing.T) (row string, questions <-chan question) {
	t.Helper()
	asked := make(chan question, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q := question{outcome: make(chan string, 1)}
		if err := json.NewDecoder(r.Body).Decode(&q); err != nil {
			t.Error(err)
		}
		asked <- q
		select {
		case outcome := <-q.outcome:
			_, _ = io.WriteString(w, outcome)
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return plugin(t, "user", lab.Object{"url": server.URL}), asked
}
