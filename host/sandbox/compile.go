package sandbox

import (
	"context"
	"runtime"
	"runtime/debug"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"airlock/shared/fault"
)

const (
	pageSize = 64 << 10
	maxPages = 1 << 16
)

func (s *Sandbox) compile(module []byte, metered bool) error {
	cache := openCache(s.options.CacheDir, module)
	err := s.compileWith(module, metered, cache.dir)
	if err != nil && cache.dir != "" && s.ctx.Err() == nil {
		// The disk may be full, or another process may have tidied the folder.
		cache.clear()
		err = s.compileWith(module, metered, "")
	}
	if s.ctx.Err() != nil && err != nil {
		return errClosed
	}
	if err != nil {
		return fault.New(fault.GuestFailed, "compile", "the guest module does not compile: %v", err).
			Fix("Build it again with `go generate ./wasm`.")
	}
	cache.seal()
	if s.options.KeepSpare {
		debug.FreeOSMemory() // compiling leaves hundreds of megabytes of garbage
	}
	return nil
}

func (s *Sandbox) compileWith(module []byte, metered bool, cacheDir string) error {
	// wazero's own interruption makes a guest four times slower, so only an unmetered module gets it.
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false).WithCloseOnContextDone(!metered)
	cache := wazero.NewCompilationCache()
	if cacheDir != "" {
		var err error
		if cache, err = wazero.NewCompilationCacheWithDir(cacheDir); err != nil {
			return err
		}
	}
	plugin, err := extism.NewCompiledPlugin(
		experimental.WithCompilationWorkers(s.ctx, min(runtime.GOMAXPROCS(0), 4)),
		extism.Manifest{
			Wasm:   []extism.Wasm{extism.WasmData{Data: module}},
			Memory: &extism.ManifestMemory{MaxPages: uint32(s.memoryPages())},
		},
		extism.PluginConfig{RuntimeConfig: config.WithCompilationCache(cache), EnableWasi: true},
		append(hostFunctions(), checkedMemoryFunctions()...),
	)
	if err != nil {
		_ = cache.Close(context.Background())
		return err
	}
	s.plugin = plugin
	s.release = func() {
		_ = plugin.Close(context.Background())
		_ = cache.Close(context.Background())
	}
	return nil
}

func (s *Sandbox) memoryPages() int64 { return min(s.options.MemoryLimit/pageSize, maxPages) }
