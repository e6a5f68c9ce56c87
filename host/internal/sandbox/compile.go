package sandbox

import (
	"context"
	"runtime/debug"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"

	"airlock/host/internal/engine"
	"airlock/shared/fault"
)

const (
	pageSize = 64 << 10
	maxPages = 1 << 16
)

func (s *Sandbox) compile(module []byte, metered bool) error {
	cache, err := engine.Compile(s.ctx, s.options.CacheDir, module,
		func(ctx context.Context, config wazero.RuntimeConfig) error {
			// wazero's own interruption makes a guest four times slower, so only an unmetered module gets it.
			return s.compileWith(ctx, config.WithCloseOnContextDone(!metered), module)
		})
	if s.ctx.Err() != nil && err != nil {
		return errClosed
	}
	if fault.Is(err, fault.GuestFailed) {
		return err
	}
	if err != nil {
		return fault.New(fault.GuestFailed, "compile", "the guest module does not compile: %v", err).
			Fix("Build it again with `go generate ./wasm`.")
	}
	s.release = func() {
		_ = s.plugin.Close(context.Background())
		_ = cache.Close(context.Background())
	}
	if s.options.KeepSpare {
		debug.FreeOSMemory() // compiling leaves hundreds of megabytes of garbage
	}
	return nil
}

func (s *Sandbox) compileWith(ctx context.Context, config wazero.RuntimeConfig, module []byte) (err error) {
	s.plugin, err = extism.NewCompiledPlugin(
		ctx,
		extism.Manifest{
			Wasm:   []extism.Wasm{extism.WasmData{Data: module}},
			Memory: &extism.ManifestMemory{MaxPages: uint32(s.memoryPages())},
		},
		extism.PluginConfig{RuntimeConfig: config, EnableWasi: true},
		append(hostFunctions(), checkedMemoryFunctions()...),
	)
	return err
}

func (s *Sandbox) memoryPages() int64 { return min(s.options.MemoryLimit/pageSize, maxPages) }
