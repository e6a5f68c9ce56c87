// Package engine holds what the guest's sandbox and the separate modules need alike of wazero: a compile
// cache that heals itself, and memory that goes back to the system at once.
package engine

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// keptCacheFiles leaves room for a few versions that run side by side.
const keptCacheFiles = 8

// Compile calls compile with a cache in dir, and again with an emptied one or none if it fails.
// The caller closes the cache that it returns, after the runtime that uses it.
func Compile(
	ctx context.Context, dir string, compile func(context.Context, wazero.RuntimeConfig) error,
) (wazero.CompilationCache, error) {
	ctx = experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 4))
	dir = privateDir(dir)
	cache, err := compileWith(ctx, dir, compile)
	if err != nil && dir != "" && ctx.Err() == nil {
		// A truncated cache file would fail every later start, and a full disk this one.
		pruneCache(dir, 0)
		cache, err = compileWith(ctx, dir, compile)
		if err != nil {
			cache, err = compileWith(ctx, "", compile)
		}
	}
	if err == nil && dir != "" {
		pruneCache(dir, keptCacheFiles)
	}
	return cache, err
}

func compileWith(
	ctx context.Context, dir string, compile func(context.Context, wazero.RuntimeConfig) error,
) (cache wazero.CompilationCache, err error) {
	cache = wazero.NewCompilationCache()
	if dir != "" {
		cache, err = wazero.NewCompilationCacheWithDir(dir)
		if err != nil {
			return nil, err
		}
	}
	err = compile(ctx, wazero.NewRuntimeConfig().WithDebugInfoEnabled(false).WithCompilationCache(cache))
	if err != nil {
		_ = cache.Close(context.Background())
		return nil, err
	}
	return cache, nil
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
			if info, err := entry.Info(); err == nil && !entry.IsDir() {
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
