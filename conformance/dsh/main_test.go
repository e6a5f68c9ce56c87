//go:build linux

// Package dsh tests the bundle inside the real DeepSeek Harness, driven by a scripted model.
package dsh

import (
	"testing"
	"time"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

// patience bounds every wait. It is long, for a loaded machine.
const patience = 3 * time.Minute

// receive ends the test if nothing arrives.
func receive[T any](t *testing.T, from <-chan T, what string) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatalf("still waiting for %s", what)
		panic("unreachable")
	}
}

// eventually ends the test unless the condition comes to hold.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
