// Package engine holds what the guest's sandbox and the separate modules need alike of wazero: a compile
// cache that heals itself, and memory that goes back to the system at once.
package engine

import (
	"context"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
)

// compilerRoom is the address space that a compilation may take, beside the headroom.
const compilerRoom = 512 << 20

type backgroundKey struct{}

// InBackground has a compilation under the returned context take one core, and leave the others to calls.
func InBackground(ctx context.Context) context.Context {
	return context.WithValue(ctx, backgroundKey{}, true)
}

// IsCached reports whether dir has module's native code.
func IsCached(dir string, module []byte) bool { return len(folderOf(dir, module).files()) > 0 }

// Compile calls compile with module's cache under dir, and again with none if that fails.
// The caller closes the cache that it returns, after the runtime that uses it.
func Compile(
	ctx context.Context, dir string, module []byte, compile func(context.Context, wazero.RuntimeConfig) error,
) (wazero.CompilationCache, error) {
	room, err := Reserve(1, compilerRoom) // Go ends the process when its heap cannot grow
	if err != nil {
		return nil, err
	}
	room.Free()
	if ctx.Value(backgroundKey{}) == nil {
		ctx = experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), 4))
	}
	folder := openCache(dir, module)
	compiled, err := compileWith(ctx, folder.dir, compile)
	if err == nil {
		folder.seal()
	} else if folder.dir != "" && ctx.Err() == nil {
		// The disk may be full, or another process may have tidied the folder.
		folder.clear()
		return compileWith(ctx, "", compile)
	}
	return compiled, err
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
