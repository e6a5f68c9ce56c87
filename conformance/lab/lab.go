// Package lab runs tests on a small internet of their own. Start with
//
//	func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }
//
// then put a handler on a public-looking host with [NewSite], and reach it through [NewHome].
//
// The tests run in a network namespace that has a loopback interface and nothing else. Every
// address in it, however public it looks, is the test's own, and so is the only DNS server.
//
// Environment variables:
//
//	CI                   fail, rather than skip, when something that a test needs is missing
//	AIRLOCK_TEST_RACE    build the binary with the race detector
//	AIRLOCK_TEST_BINARY  test this binary and build none
//
// The go command cannot see that a test depends on the binary, so run with -count=1.
package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Option changes what [Main] prepares.
type Option int

// WithBinary builds cmd/shim for [Binary] and [NewHome]. Run `go generate ./wasm` beforehand.
const WithBinary Option = iota + 1

const (
	// scratchVariable names the run's folder, and marks a process as inside the namespace.
	scratchVariable = "AIRLOCK_LAB"
	binaryVariable  = "AIRLOCK_TEST_BINARY"
)

var errNoNamespace = errors.New("this machine offers no network namespace")

// Main runs the test binary again, with the same flags, inside the lab, and exits with its status.
// Without namespaces it runs no test.
func Main(m *testing.M, options ...Option) {
	var status int
	var err error
	if scratch := os.Getenv(scratchVariable); scratch != "" {
		status, err = runInside(m, scratch)
	} else {
		status, err = launch(options)
	}
	switch {
	case errors.Is(err, errNoNamespace) && !inCI():
		fmt.Println("SKIP:", err)
		status = 0
	case err != nil:
		fmt.Fprintln(os.Stderr, "lab:", err)
		status = 1
	}
	os.Exit(status)
}

func launch(options []Option) (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	if err := isolate(cmd); err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp("", "airlock-lab-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	cmd.Env = append(cleanEnvironment(), scratchVariable+"="+scratch)
	for _, option := range options {
		if option == WithBinary && os.Getenv(binaryVariable) == "" {
			binary := filepath.Join(scratch, "airlock")
			if err := build(binary); err != nil {
				return 0, err
			}
			cmd.Env = append(cmd.Env, binaryVariable+"="+binary)
		}
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("%w: %w", errNoNamespace, err)
	}
	return exitStatus(cmd.Wait())
}

func runInside(m *testing.M, scratch string) (int, error) {
	if err := enter(scratch); err != nil {
		return 0, fmt.Errorf("%w: %w", errNoNamespace, err)
	}
	if err := errors.Join(serveDNS(), trust(scratch)); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func build(binary string) error {
	args := []string{"build", "-o", binary}
	if os.Getenv("AIRLOCK_TEST_RACE") != "" {
		args = append(args, "-race")
	}
	if output, err := exec.Command("go", append(args, "airlock/cmd/shim")...).CombinedOutput(); err != nil {
		return fmt.Errorf("building airlock: %w\n%s", err, output)
	}
	return nil
}

// cleanEnvironment drops whatever would bring the developer's proxy, trust, settings or screen along.
func cleanEnvironment() []string {
	var kept []string
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		switch name {
		case "AIRLOCK_SETTINGS", "DSH_HOME", "DBUS_SESSION_BUS_ADDRESS", "XDG_CURRENT_DESKTOP", "DISPLAY",
			"WAYLAND_DISPLAY":
		default:
			if !strings.HasSuffix(name, "_PROXY") {
				kept = append(kept, entry)
			}
		}
	}
	return append(kept, "GSETTINGS_BACKEND=memory")
}

// exitStatus separates a program's own status from a failure to run it.
func exitStatus(err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}
