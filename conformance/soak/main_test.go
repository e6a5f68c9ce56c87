//go:build soak

// Package soak_test keeps an embedded Airlock under load, and fails on a wrong result or a leak.
// It embeds the host, since only a process itself can count its goroutines.
package soak_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/host"
	"airlock/wasm"
)

func TestMain(m *testing.M) { lab.Main(m) }

func newHost(t *testing.T, home string) *host.Host {
	t.Helper()
	module, err := wasm.Module()
	lab.Check(t, err)
	h, err := host.New(host.Options{Module: module, Home: home})
	lab.Check(t, err)
	t.Cleanup(func() { lab.Check(t, h.Close()) })
	return h
}

// call runs a tool for a user who agrees to everything, and decodes its structured result.
func call(ctx context.Context, h *host.Host, tool string, args lab.Object, into any) error {
	agree := func(context.Context, string) (bool, error) { return true, nil }
	result, err := h.Call(ctx, host.Request{Tool: tool, Arguments: args, Ask: agree})
	if err != nil || into == nil {
		return err
	}
	encoded, err := json.Marshal(result.Structured)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// usage is what this process holds: Airlock, and the test's servers too.
type usage struct {
	goroutines, descriptors int
	heapMB, residentMB      float64
}

func (u usage) String() string {
	return fmt.Sprintf("%d goroutines, %d descriptors, %.1f MB of heap, %.0f MB resident", u.goroutines, u.descriptors, u.heapMB, u.residentMB)
}

// atRest measures once what is closed in the background has had time to go.
func atRest(t *testing.T) usage {
	t.Helper()
	time.Sleep(2 * time.Second)
	runtime.GC() // The first collection only empties the pools.
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, err := os.ReadDir("/proc/self/fd")
	lab.Check(t, err)
	return usage{runtime.NumGoroutine(), len(descriptors), float64(memory.HeapAlloc) / 1e6, lab.ResidentMB(t, os.Getpid())}
}

// wantFlat allows for as many more kept-alive connections as given, each with both its ends here.
func wantFlat(t *testing.T, early, late usage, connections int) {
	t.Helper()
	t.Logf("early: %v", early)
	t.Logf("late:  %v", late)
	if late.goroutines > early.goroutines+4*connections || late.descriptors > early.descriptors+2*connections {
		var stacks strings.Builder
		lab.Check(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		t.Errorf("goroutines or descriptors grew:\n%s", &stacks)
	}
	if late.heapMB > early.heapMB+5 || late.residentMB > early.residentMB+30 {
		t.Error("memory grew")
	}
}
