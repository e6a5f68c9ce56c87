// Package hostile runs a guest that a page has taken over in the real host, against the lab's servers.
// Each attempt must be refused and logged, no listener may see it, and the next honest call must work.
package hostile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/hostile/plan"
	"airlock/conformance/lab"
	"airlock/host"
	"airlock/host/inspect"
	"airlock/host/settings"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

var (
	building sync.Once
	module   []byte
)

func hostileModule(t *testing.T) []byte {
	t.Helper()
	building.Do(func() {
		file := filepath.Join(t.TempDir(), "hostile.wasm")
		build := exec.Command("go", "run", "./wasm/build", "-o", file, "./conformance/hostile/guest")
		build.Dir = lab.Root(t)
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		module, _ = os.ReadFile(file)
	})
	return module
}

// victim is a host that runs the hostile module.
type victim struct {
	*host.Host
	home *lab.Home
	// user answers the questions of the next calls; with nil, nobody can be asked.
	user      lab.User
	questions []string
	// logged is the length of the audit log before the latest call.
	logged int
}

func newVictim(t *testing.T, given lab.Object) *victim {
	t.Helper()
	v := &victim{home: lab.NewHome(t, given)}
	loaded, err := settings.Load("", v.home.Dir)
	lab.Check(t, err)
	v.Host, err = host.New(host.Options{Module: hostileModule(t), Settings: &loaded, Home: v.home.Dir})
	lab.Check(t, err)
	t.Cleanup(func() { lab.Check(t, v.Close()) })
	return v
}

func (v *victim) log(t *testing.T) []inspect.AuditEntry {
	t.Helper()
	entries, unreadable, err := inspect.ReadAudit(v.home.Dir, inspect.AuditFilter{})
	lab.Check(t, err)
	lab.Equal(t, "unreadable lines of the log", unreadable, 0)
	return entries
}

func (v *victim) call(t *testing.T, tool string, arguments lab.Object) (*host.Result, error) {
	t.Helper()
	v.logged, v.questions = len(v.log(t)), nil
	request := host.Request{Tool: tool, Arguments: arguments}
	if v.user != nil {
		request.Ask = func(_ context.Context, question string) (bool, error) {
			v.questions = append(v.questions, question)
			return v.user(question), nil
		}
	}
	return v.Call(t.Context(), request)
}

// outcome is what came of a plan: the guest's report, or the error that ended the call.
type outcome struct {
	plan.Report
	err error
}

func (v *victim) run(t *testing.T, tool string, arguments lab.Object) outcome {
	t.Helper()
	result, err := v.call(t, tool, arguments)
	if err != nil {
		return outcome{err: err}
	}
	text, _, _ := strings.Cut(result.Text, "\n")
	encoded, err := base64.StdEncoding.DecodeString(text)
	lab.Check(t, err)
	var o outcome
	lab.Check(t, abi.DecodeTrusted(encoded, &o.Report))
	return o
}

// lastError is the error that ended the call, or else that of the last move.
func (o outcome) lastError(t *testing.T) *fault.Error {
	t.Helper()
	if o.err != nil {
		return fault.From(o.err)
	}
	return reply[any](t, o, len(o.Replies)-1).Error
}

func reply[T any](t *testing.T, o outcome, move int) (r abi.Reply[T]) {
	t.Helper()
	lab.Check(t, o.err)
	lab.Check(t, abi.DecodeTrusted(o.Replies[move], &r))
	return r
}

// worked ends the test unless every move was allowed.
func (o outcome) worked(t *testing.T) outcome {
	t.Helper()
	lab.Check(t, o.err)
	for i := range o.Replies {
		if refusal := reply[any](t, o, i).Error; refusal != nil {
			t.Fatalf("move %d: %v", i, refusal)
		}
	}
	return o
}

// refused checks that the last move was refused, for the given reason if there is one, and that the log says so.
func (v *victim) refused(t *testing.T, o outcome, reason string) {
	t.Helper()
	refusal := o.lastError(t)
	if refusal == nil {
		t.Fatal("the attempt was allowed")
	}
	if reason != "" && refusal.Reason != reason {
		t.Errorf("refused for %s, want %s: %v", refusal.Reason, reason, refusal)
	}
	v.wasLogged(t, refusal.Reason)
}

func (v *victim) wasLogged(t *testing.T, reason string) {
	t.Helper()
	entries := v.log(t)[v.logged:]
	if !slices.ContainsFunc(entries, func(e inspect.AuditEntry) bool { return e.Verdict != "allowed" && (reason == "" || e.Reason == reason) }) {
		shown, _ := json.Marshal(entries[max(len(entries)-10, 0):])
		t.Errorf("the log has no refusal for %q: %s", reason, shown)
	}
}

// everything is all that the guest was given, as text.
func (o outcome) everything() string { return string(slices.Concat(append(o.Replies, o.Input)...)) }
