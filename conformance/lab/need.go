package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"airlock/conformance/testkit"
)

func inCI() bool { return os.Getenv("CI") != "" }

// Missing skips the test for want of something, or fails it under CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	testkit.Missing(t, "needs %s", what)
}

// Need returns the path of an installed program, or calls [Missing].
func Need(t testing.TB, program string) string {
	t.Helper()
	// Debian keeps servers outside an ordinary user's PATH.
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "the program "+program)
	return ""
}

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	return testkit.Root(t)
}

// Shared returns a path under ../shared, the public test data beside the checkout, or calls
// [Missing].
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", filepath.Join(elements...))
	if _, err := os.Stat(path); err != nil {
		Missing(t, path)
	}
	return path
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Contains fails the test for each part that text lacks.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%.2000s", part, text)
		}
	}
}

// Lacks fails the test for each part that text holds.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%.2000s", part, text)
		}
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %.500s, want %.500s", what, fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// Eventually waits until done reports true, and ends the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// WriteFile puts content in a new private file, which may also be run, and returns its path.
func WriteFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}
