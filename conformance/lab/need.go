package lab

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func inCI() bool { return os.Getenv("CI") != "" }

// Missing skips the test for want of something, or fails it under CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if inCI() {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("needs %s", what)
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
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	Check(t, err)
	return filepath.Dir(strings.TrimSpace(string(goMod)))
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
