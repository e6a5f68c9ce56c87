// Package testkit holds what tests all over the module need: the checkout's root, the public test data
// beside it, and seeded property checks.
package testkit

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no folder above the test holds go.mod")
	return ""
}

// Missing skips a test that lacks something from the machine. In CI it fails the test.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Data reads a file of public test data from ../shared/data, beside the checkout.
func Data(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(t), "..", "shared", "data", name))
	if err != nil {
		Missing(t, "the public test data is not beside the checkout: %v", err)
	}
	return data
}

// Check runs a property from a fixed seed, unless -rapid.seed or RAPID_SEED gives another.
// It sets rapid's flags, so its test must not be parallel.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == "0" || f.Value.String() == "false" {
			if err := f.Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}
