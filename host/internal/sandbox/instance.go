package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"time"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"airlock/host/internal/engine"
	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	warmTimeout    = 20 * time.Second
	closeDelay     = 2 * time.Millisecond
	maxStderrBytes = 4 << 10
	// touchedAhead covers what the conversion of an ordinary page allocates.
	touchedAhead = 4 << 20
)

// Capabilities is what one call may do. [hostfuncs.Call] is the real one.
type Capabilities interface {
	// Invoke answers a host function. An error stops the guest and becomes the call's.
	Invoke(ctx context.Context, function string, message []byte) ([]byte, error)
	// Read serves the guest's standard input.
	io.Reader
}

// Instance is one copy of the guest. It serves one call, and is not safe for concurrent use.
type Instance struct {
	sandbox *Sandbox
	plugin  *extism.Plugin
	memory  *engine.Reservation
	stderr  engine.FirstBytes

	// These belong to the export that is running.
	ctx          context.Context
	capabilities Capabilities
	blocks       blocks
	stopped      error
}

type instanceKey struct{}

func running(ctx context.Context) *Instance { return ctx.Value(instanceKey{}).(*Instance) }

func (s *Sandbox) instantiate(ahead bool) (*Instance, error) {
	if err := s.admit(); err != nil {
		return nil, err
	}
	i := &Instance{sandbox: s, ctx: s.ctx, stderr: engine.FirstBytes{Limit: maxStderrBytes}}
	// WASI's defaults are a stopped clock and the same random bytes in every instance.
	config := wazero.NewModuleConfig().WithSysWalltime().WithSysNanotime().WithRandSource(rand.Reader).
		WithNanosleep(i.sleep).WithOsyield(i.stopIfDone).WithStdin(stdin{i}).WithStdout(stdout{i}).WithStderr(&i.stderr)
	memory, err := engine.Reserve(2, s.memoryPages()*pageSize) // for Extism's kernel, and then the guest
	if err != nil {
		s.live.Done()
		return nil, err
	}
	i.memory = memory
	i.plugin, err = s.plugin.Instance(memory.Serve(s.ctx),
		extism.PluginInstanceConfig{ModuleConfig: keptOutput{config}})
	if err != nil {
		memory.Free()
		s.live.Done()
		return nil, i.failure(err)
	}
	if ahead && i.plugin.FunctionExists(abi.ExportWarm) {
		ctx, cancel := context.WithTimeoutCause(s.ctx, warmTimeout, i.failure(errors.New("it does not start")))
		defer cancel()
		if _, err := i.Call(ctx, abi.ExportWarm, nil, nil); err != nil {
			i.Close()
			return nil, err
		}
		memory.TouchAhead(touchedAhead)
	}
	return i, nil
}

// keptOutput is a configuration whose output Extism cannot redirect. With EXTISM_ENABLE_WASI_OUTPUT set, it
// would send the guest's to ours, which may be an MCP stream. Its methods are those that Extism calls.
type keptOutput struct{ wazero.ModuleConfig }

func (k keptOutput) WithStdout(io.Writer) wazero.ModuleConfig { return k }

func (k keptOutput) WithStderr(io.Writer) wazero.ModuleConfig { return k }

func (k keptOutput) WithStartFunctions(names ...string) wazero.ModuleConfig {
	return keptOutput{k.ModuleConfig.WithStartFunctions(names...)}
}

// Call runs an export until it returns or ctx is done, and returns its output unread.
func (i *Instance) Call(ctx context.Context, export string, input []byte, capabilities Capabilities) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(i.sandbox.ctx, func() { cancel(errClosed) })()

	i.ctx, i.capabilities, i.blocks = ctx, capabilities, blocks{memory: i.plugin.Memory()}
	status, output, err := i.plugin.CallWithContext(context.WithValue(ctx, instanceKey{}, i), export, input)
	switch {
	case i.stopped != nil:
		return nil, i.stopped
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, i.failure(err)
	case status != 0 || len(output) == 0:
		return nil, i.failure(errors.New("it ended without an answer"))
	}
	return output, nil
}

// Close frees the instance, once the caller has had time to pass its answer on. It must not be running.
func (i *Instance) Close() {
	i.sandbox.refill.Reset(refillAfterClose)
	time.AfterFunc(closeDelay, func() {
		defer i.sandbox.live.Done()
		_ = i.plugin.Close(context.Background()) // a guest that exited is closed already
		i.memory.Free()
	})
}

// stop unwinds the guest from inside a host function; wazero recovers the panic.
func (i *Instance) stop(cause error) {
	i.stopped = cause
	panic(cause)
}

func (i *Instance) stopIfDone() {
	if i.ctx.Err() != nil {
		i.stop(context.Cause(i.ctx))
	}
}

func (i *Instance) sleep(nanoseconds int64) {
	select {
	case <-time.After(time.Duration(nanoseconds)):
	case <-i.ctx.Done():
		i.stopIfDone()
	}
}

// failure names the cause of a trap. A panic and the memory limit both read "unreachable", and only
// the guest's standard error tells them apart.
func (i *Instance) failure(err error) error {
	said := string(i.stderr.Data)
	if strings.Contains(said, "out of memory") {
		return i.outOfMemory()
	}
	return fault.New(fault.GuestFailed, "guest-crash", "the guest failed: %.200q", engine.CrashCause(err, said)).
		Fix(`The next call gets a fresh guest. If one page keeps doing this, try format "raw", and report it as a bug.`)
}

func (i *Instance) outOfMemory() error {
	return fault.New(fault.GuestFailed, "guest-memory",
		"the guest ran out of its %d MB of memory", i.sandbox.options.MemoryLimit>>20).
		Fix(`Ask for less, with maxBytes or format "raw". The limit follows the maxResponseBytes setting.`)
}

func hostFunctions() []extism.HostFunction {
	var functions []extism.HostFunction
	pointer := []api.ValueType{extism.ValueTypePTR}
	for _, function := range hostfuncs.Functions() {
		functions = append(functions,
			extism.NewHostFunctionWithStack(function.Name,
				func(ctx context.Context, plugin *extism.CurrentPlugin, stack []uint64) {
					stack[0] = running(ctx).invoke(plugin, function.Name, stack[0])
				}, pointer, pointer))
	}
	return functions
}

func (i *Instance) invoke(plugin *extism.CurrentPlugin, function string, offset uint64) uint64 {
	i.stopIfDone()
	if i.capabilities == nil {
		i.stop(hostfuncs.Violation("not-granted", "it used "+function+" outside a call"))
	}
	// One byte over the limit is enough for the refusal.
	message, _ := i.blocks.memory.Read(uint32(offset),
		uint32(min(i.blocks.lengths[offset], hostfuncs.MaxMessageBytes+1)))
	reply, err := i.capabilities.Invoke(i.ctx, function, message)
	if err != nil {
		i.stop(err)
	}
	offset = i.allocate(plugin, uint64(len(reply)))
	i.blocks.memory.Write(uint32(offset), reply)
	return offset
}

type stdin struct{ instance *Instance }

func (s stdin) Read(p []byte) (int, error) {
	if s.instance.capabilities == nil {
		return 0, io.EOF
	}
	return s.instance.capabilities.Read(p)
}

// stdout discards what the guest writes, unless the call's capabilities take it.
type stdout struct{ instance *Instance }

func (s stdout) Write(p []byte) (int, error) {
	if writer, ok := s.instance.capabilities.(io.Writer); ok {
		return writer.Write(p)
	}
	return len(p), nil
}
