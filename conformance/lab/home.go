package lab

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
)

// patience bounds each command and call. It is long, for a loaded machine that compiles the guest.
const patience = 3 * time.Minute

// Object is a JSON object: settings, or a tool's arguments.
type Object = map[string]any

// Home is one user's $DSH_HOME and environment.
type Home struct {
	// Dir is $DSH_HOME.
	Dir string
	// Env holds NAME=value entries added to the environment of each command.
	Env []string
}

// Output is what a finished command left.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Binary returns the path of the airlock binary.
func Binary(t testing.TB) string {
	t.Helper()
	requireLab(t)
	binary := os.Getenv(binaryVariable)
	if binary == "" {
		t.Fatal("pass lab.WithBinary to lab.Main")
	}
	return binary
}

var compileOnce sync.Once

// NewHome makes a fresh home whose config.yaml holds settings; nil writes no file. All homes share
// one compile cache, airlock-lab in the user's cache folder.
func NewHome(t testing.TB, settings Object) *Home {
	t.Helper()
	// Otherwise parallel tests would each compile the guest.
	compileOnce.Do(func() { emptyHome(t).Run(t, "fetch", "http://no-such-name.test/") })
	home := emptyHome(t)
	if settings != nil {
		encoded, err := json.Marshal(settings)
		Check(t, err)
		Check(t, os.WriteFile(home.Path("airlock/config.yaml"), encoded, 0o600))
	}
	return home
}

func emptyHome(t testing.TB) *Home {
	t.Helper()
	caches, err := os.UserCacheDir()
	Check(t, err)
	cache := filepath.Join(caches, "airlock-lab")
	Check(t, os.MkdirAll(cache, 0o700))
	home := &Home{Dir: t.TempDir()}
	Check(t, os.Mkdir(home.Path("airlock"), 0o700))
	Check(t, os.Symlink(cache, home.Path("airlock/cache")))
	return home
}

// Path returns the place of a slash-separated name under the home.
func (h *Home) Path(name string) string { return filepath.Join(h.Dir, filepath.FromSlash(name)) }

// Read returns a file of the home.
func (h *Home) Read(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(h.Path(name))
	Check(t, err)
	return string(content)
}

// Command prepares a program that is killed when the test has cleaned up.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	requireLab(t)
	// Not t.Context, which ends before the cleanups that stop a program gently.
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = 10 * time.Second
	endWithTest(cmd)
	return cmd
}

// Command prepares airlock in this home, with no controlling terminal.
func (h *Home) Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := Command(t, Binary(t), args...)
	cmd.Env = append(append(os.Environ(), "DSH_HOME="+h.Dir), h.Env...)
	leaveTerminal(cmd)
	return cmd
}

// Run runs airlock to its end.
func (h *Home) Run(t testing.TB, args ...string) Output {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := h.Command(t, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Check(t, cmd.Start())
	status := wait(t, cmd)
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
}

// RunAtTerminal runs airlock on a pseudo-terminal at which the user has typed ahead, say "y\n".
// Stdout is all that the terminal showed.
func (h *Home) RunAtTerminal(t testing.TB, typed string, args ...string) Output {
	t.Helper()
	cmd := h.Command(t, args...)
	terminal, err := pty.Start(cmd)
	Check(t, err)
	defer func() { _ = terminal.Close() }()
	_, err = terminal.WriteString(typed)
	Check(t, err)
	screen := make(chan []byte, 1)
	go func() {
		shown, _ := io.ReadAll(terminal) // Linux ends a terminal's output with EIO.
		screen <- shown
	}()
	status := wait(t, cmd)
	return Output{Stdout: string(<-screen), Status: status}
}

func wait(t testing.TB, cmd *exec.Cmd) int {
	t.Helper()
	overdue := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	status, err := exitStatus(cmd.Wait())
	if !overdue.Stop() {
		t.Fatalf("%v did not end within %v", cmd.Args, patience)
	}
	Check(t, err)
	return status
}

// Want ends the test unless the command exited with this status.
func (o Output) Want(t testing.TB, status int) Output {
	t.Helper()
	if o.Status != status {
		t.Fatalf("exit status %d, want %d\nstdout: %.2000s\nstderr: %.2000s", o.Status, status, o.Stdout, o.Stderr)
	}
	return o
}

// Decode reads what a successful command printed for --json.
func (o Output) Decode(t testing.TB, into any) {
	t.Helper()
	Check(t, json.Unmarshal([]byte(o.Want(t, 0).Stdout), into))
}
