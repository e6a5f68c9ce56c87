package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"airlock/shared/fault"
)

const (
	pageSize = 64 << 10
	maxPages = 1 << 16
	// keptCacheFiles leaves room for a few versions that run side by side.
	keptCacheFiles = 8
)

func (s *Sandbox) compile(module []byte, metered bool) error {
	// Extism would send the guest's output to ours, which may be an MCP stream.
	if err := os.Unsetenv("EXTISM_ENABLE_WASI_OUTPUT"); err != nil {
		return err
	}
	dir := privateDir(s.options.CacheDir)
	err := s.compileWith(module, metered, dir)
	if err != nil && dir != "" && s.ctx.Err() == nil {
		// A truncated cache file would fail every later start, and a full disk this one.
		pruneCache(dir, 0)
		if err = s.compileWith(module, metered, dir); err != nil {
			err = s.compileWith(module, metered, "")
		}
	}
	if s.ctx.Err() != nil && err != nil {
		return errClosed
	}
	if err != nil {
		return fault.New(fault.GuestFailed, "compile", "the guest module does not compile: %v", err).
			Fix("Build it again with `go generate ./wasm`.")
	}
	if dir != "" {
		pruneCache(dir, keptCacheFiles)
	}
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
			Memory: &extism.ManifestMemory{MaxPages: uint32(min(s.options.MemoryLimit/pageSize, maxPages))},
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

// privateDir returns dir if only the user can write to it, since the cache is native code, and otherwise "".
func privateDir(dir string) string {
	if dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	if info, err := os.Stat(dir); err != nil || runtime.GOOS != "windows" && info.Mode()&0o022 != 0 {
		return ""
	}
	return dir
}

// pruneCache removes all but the newest files. One that is missed or lost costs only space or a compilation.
func pruneCache(dir string, keep int) {
	var files []string
	written := map[string]time.Time{}
	versions, _ := os.ReadDir(dir)
	for _, version := range versions {
		entries, _ := os.ReadDir(filepath.Join(dir, version.Name()))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				file := filepath.Join(dir, version.Name(), entry.Name())
				files, written[file] = append(files, file), info.ModTime()
			}
		}
	}
	slices.SortFunc(files, func(a, b string) int { return written[b].Compare(written[a]) })
	for _, file := range files[min(keep, len(files)):] {
		_ = os.Remove(file)
	}
}
