package modules

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"airlock/host/internal/engine"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// The reasons for which a module fails. After any of them an instance serves no more turns.
const (
	ReasonMissing = "module-missing"
	ReasonTime    = "module-time"
	ReasonMemory  = "module-memory"
	ReasonCrash   = "module-crash"
)

const (
	maxReplyBytes  = 2 * abi.MaxConvertedBytes
	maxStderrBytes = 4 << 10
	maxErrorBytes  = 2_000
	startTime      = 20 * time.Second
)

// Limits bound an instance.
type Limits struct {
	// Memory is in bytes. A module that imports a library has as much again for that.
	Memory int64
	// Time bounds each turn.
	Time time.Duration
}

// Instance is one copy of a module. It is not safe for concurrent use.
type Instance struct {
	set     *Set
	name    string
	program *program
	limits  Limits
	// parts holds the module, after its library if it has one.
	parts  []api.Module
	memory *engine.Reservation
	failed error

	// These belong to the turn that is running.
	ctx            context.Context
	stdin          struct{ io.Reader }
	stdout, stderr engine.FirstBytes
}

func (i *Instance) instantiate(ctx context.Context) error {
	i.stdout.Limit, i.stderr.Limit = maxReplyBytes, maxStderrBytes
	// WASI's defaults are a stopped clock and the same random bytes in every instance. It is given no folder.
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").
		WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader).
		WithNanosleep(i.sleep).WithOsyield(i.stopIfDone).
		WithStdin(&i.stdin).WithStdout(&i.stdout).WithStderr(&i.stderr)
	parts := 1
	if i.program.library != nil {
		parts = 2
	}
	memory, err := engine.Reserve(parts, i.limits.Memory)
	if err != nil {
		return err
	}
	i.memory = memory
	ctx = experimental.WithImportResolver(memory.Serve(ctx), i.resolve)
	return i.turn(ctx, startTime, func(ctx context.Context) error {
		for _, compiled := range []wazero.CompiledModule{i.program.library, i.program.compiled} {
			if compiled == nil {
				continue
			}
			part, err := i.program.runtime.InstantiateModule(ctx, compiled, config)
			if err != nil {
				return err
			}
			i.parts = append(i.parts, part)
		}
		return nil
	})
}

func (i *Instance) resolve(namespace string) api.Module {
	if !slices.Contains(libraries, namespace) || len(i.parts) == 0 {
		return nil
	}
	return i.parts[0]
}

// Ask is one turn: it sends a request with an attachment, and returns the reply.
func Ask[Out any](ctx context.Context, i *Instance, request any, attachment []byte) (*Out, error) {
	encoded := abi.Encode(request)
	var reply abi.Reply[Out]
	err := i.turn(ctx, i.limits.Time, func(ctx context.Context) error {
		serve := i.parts[len(i.parts)-1].ExportedFunction(abi.ExportServe)
		if serve == nil {
			return errors.New("it has no export " + abi.ExportServe)
		}
		i.stdin.Reader = io.MultiReader(bytes.NewReader(encoded), bytes.NewReader(attachment))
		if _, err := serve.Call(ctx, uint64(len(encoded)), uint64(len(attachment))); err != nil {
			return err
		}
		if abi.Decode(i.stdout.Data, &reply) != nil || !wellFormed(reply) {
			return errors.New("its answer is malformed or too long")
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case reply.Error != nil:
		return nil, reply.Error
	}
	return reply.OK, nil
}

func wellFormed[Out any](reply abi.Reply[Out]) bool {
	if e := reply.Error; e != nil {
		return e.Code.Known() && len(e.Reason)+len(e.Message)+len(e.Hint) <= maxErrorBytes
	}
	return reply.OK != nil
}

func (i *Instance) turn(ctx context.Context, limit time.Duration, run func(context.Context) error) error {
	if i.failed != nil {
		return i.failed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(i.set.ctx, func() { cancel(context.Cause(i.set.ctx)) })()
	defer time.AfterFunc(limit, func() { cancel(i.outOfTime(limit)) }).Stop()

	i.ctx, i.stdin.Reader = ctx, bytes.NewReader(nil)
	err := recovered(ctx, run)
	said := string(i.stderr.Data)
	i.stdin.Reader, i.stdout.Data, i.stderr.Data = nil, nil, nil
	switch {
	case i.metMemoryLimit():
		i.failed = i.outOfMemory()
	case err != nil && ctx.Err() != nil:
		i.failed = context.Cause(ctx)
	case err != nil:
		i.failed = i.crashed(err, said)
	}
	return i.failed
}

// metMemoryLimit fails a turn even if the module went on: C code would leave out what did not fit.
func (i *Instance) metMemoryLimit() bool {
	return i.memory.Refused()
}

// stopIfDone unwinds the module from inside a call to WASI; wazero recovers the panic.
func (i *Instance) stopIfDone() {
	if i.ctx.Err() != nil || i.metMemoryLimit() {
		panic(errors.New("stopped"))
	}
}

// recovered is for wazero's own panic at a module whose first memory is over the limit.
func recovered(ctx context.Context, run func(context.Context) error) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("%v", bug)
		}
	}()
	return run(ctx)
}

// Close frees the instance. It must not be running.
func (i *Instance) Close() {
	if i.program == nil {
		return
	}
	for _, part := range slices.Backward(i.parts) {
		_ = part.Close(context.Background()) // one that exited is closed already
	}
	i.memory.Free()
	i.set.release(i.name, i.program, idleTime)
	i.program, i.failed = nil, i.crashed(errors.New("it was used after it was closed"), "")
}

func (i *Instance) sleep(nanoseconds int64) {
	select {
	case <-time.After(time.Duration(nanoseconds)):
	case <-i.ctx.Done():
		i.stopIfDone()
	}
}

const limitFix = "Its input is too large or too complex. The next call gets a fresh module."

func (i *Instance) outOfTime(limit time.Duration) error {
	return fault.New(fault.Timeout, ReasonTime, "the %s module was stopped at its limit of %v", i.name, limit).
		Fix(limitFix)
}

func (i *Instance) outOfMemory() error {
	megabytes := i.limits.Memory >> 20
	return fault.New(fault.GuestFailed, ReasonMemory,
		"the %s module ran out of its %d MB of memory", i.name, megabytes).
		Fix(limitFix)
}

func (i *Instance) crashed(err error, said string) error {
	return fault.New(fault.GuestFailed, ReasonCrash, "the %s module failed: %.200q",
		i.name, engine.CrashCause(err, said)).
		Fix("The next call gets a fresh module. If one input keeps doing this, please report it as a bug.")
}
