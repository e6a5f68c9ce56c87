// Package guests runs Wasm for a call, and checks what comes back. [Runner.Run] runs an export of airlock.wasm, which
// reaches the world only through package hostfuncs. A document's converter reaches nothing at all.
package guests

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/modules"
	"airlock/host/internal/sandbox"
	"airlock/hostfuncs"
	"airlock/shared/abi"
)

const (
	// maxTextBytes bounds a result other than a page or a playbook, whatever the guest says.
	maxTextBytes  = 2 * abi.MaxPlaybookBytes
	maxErrorBytes = 20_000
	preparePause  = 3 * time.Second
)

// Error is a failure in the guest's own words, which never reach the audit log.
type Error struct{ Err error }

func (e Error) Error() string { return e.Err.Error() }
func (e Error) Unwrap() error { return e.Err }

// Runner runs guests. It is safe for concurrent use.
type Runner struct {
	Sandbox *sandbox.Sandbox
	Modules *modules.Set

	begun, ended     atomic.Int64
	pages, documents turns
}

// NewRunner returns a runner whose large pages, and whose large documents, take turns by the number of cores.
func NewRunner(box *sandbox.Sandbox, separate *modules.Set) *Runner {
	return &Runner{Sandbox: box, Modules: separate, pages: newTurns(), documents: newTurns()}
}

// Prepare compiles the converters that the cache lacks, after the guest and one at a time. Each waits for a pause
// in the calls.
func (r *Runner) Prepare(ctx context.Context) {
	<-r.Sandbox.Compiled()
	for _, name := range []string{abi.ModulePDF, abi.ModuleOffice} {
		if !r.awaitPause(ctx) {
			return
		}
		r.Modules.Prepare(name)
	}
}

func (r *Runner) awaitPause(ctx context.Context) (came bool) {
	for {
		ended := r.ended.Load()
		select {
		case <-ctx.Done():
			return false
		case <-time.After(preparePause):
		}
		if r.begun.Load() == ended {
			return true
		}
	}
}

// Run runs an export on a fresh instance, for at most limit. Only the tool's own export gets its host functions.
// An output may come with an error: it can still hold a playbook.
func (r *Runner) Run(
	ctx context.Context, c *call.Call, export string, input any, grant hostfuncs.Grant, limit time.Duration,
) (abi.Output, error) {
	r.begun.Add(1)
	defer r.ended.Add(1)
	instance, err := r.Sandbox.Take(ctx)
	if err != nil {
		return abi.Output{}, err
	}
	defer instance.Close()

	// Only now does the clock start: a first compilation is no fault of the site's.
	ctx, cancel := c.WithTimeout(ctx, limit)
	defer cancel()
	if export == c.Export {
		grant.Functions = c.Functions
	}
	if grant.Reading != nil {
		held := turn{of: r.pages, call: c}
		defer held.end()
		grant.Reading.AwaitTurn = held.await
	}
	capabilities := hostfuncs.NewCall(grant, c.Trail)
	defer capabilities.Close()

	encoded, err := instance.Call(ctx, export, abi.Encode(input), capabilities)
	if err != nil {
		return abi.Output{}, err
	}
	return readOutput(encoded)
}

func readOutput(encoded []byte) (abi.Output, error) {
	var out abi.Output
	if abi.Decode(encoded, &out) != nil || out.ABI != abi.Version {
		return abi.Output{}, hostfuncs.Violation("malformed-output", "its answer is not a message of this ABI version")
	}
	if len(out.Text) > maxTextBytes || len(out.JSON) > maxTextBytes {
		return abi.Output{}, hostfuncs.Violation("output-budget", "its answer is too long")
	}
	if e := out.Error; e != nil {
		if !e.Code.Known() || len(e.Message)+len(e.Hint) > maxErrorBytes {
			return abi.Output{}, hostfuncs.Violation("malformed-output", "its error has an unknown code or is too long")
		}
		return out, Error{e}
	}
	return out, nil
}

// JSONResult is the result of an export that answers with text and a JSON object. A failure may have one too.
func JSONResult(out abi.Output, err error) (*call.Result, error) {
	if err != nil && out.JSON == "" {
		return nil, err
	}
	structured := json.RawMessage(strings.ToValidUTF8(out.JSON, "\uFFFD"))
	if !strings.HasPrefix(out.JSON, "{") || !json.Valid(structured) {
		return nil, hostfuncs.Violation("malformed-output", "its result is not a JSON object")
	}
	return &call.Result{Text: out.Text, Structured: structured}, err
}
