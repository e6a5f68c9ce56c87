package modules

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"airlock/host/internal/engine"
	"airlock/host/internal/sandbox"
	"airlock/shared/abi"
)

const (
	// quietTime is longer than loading from the cache takes, so that only a real compilation is announced.
	quietTime      = 700 * time.Millisecond
	progressPeriod = 3 * time.Second
)

// program is a module that is compiled, or on its way there.
type program struct {
	// ready closes once the fields up to err are set.
	ready    chan struct{}
	runtime  wazero.Runtime
	cache    wazero.CompilationCache
	compiled wazero.CompiledModule
	// library is the one that the module imports, if any.
	library wazero.CompiledModule
	err     error

	// These are guarded by the set's mutex.
	users int
	idle  *time.Timer
}

// libraries are the modules that another may import.
var libraries = []string{abi.ModulePDFium, abi.ModuleTesseract}

// Check refuses a module that nothing could stop, or that imports more than WASI and a library.
func Check(surface *sandbox.Surface) error {
	if !surface.Metered {
		return errors.New("it is not metered, so nothing could stop it")
	}
	for namespace := range surface.Imports {
		if namespace != wasi_snapshot_preview1.ModuleName && !slices.Contains(libraries, namespace) {
			return fmt.Errorf("it imports from %.100q, and a module gets no host function", namespace)
		}
	}
	return nil
}

// read returns a module that passes [Check], and the name of the library that it imports, if any.
func (s *Set) read(name string) (module []byte, library string, err error) {
	if !s.Has(name) {
		return nil, "", fmt.Errorf("this host has no %s module", name)
	}
	module, err = s.sources[name]()
	if err != nil {
		return nil, "", err
	}
	surface, err := sandbox.Inspect(module)
	if err != nil {
		return nil, "", err
	}
	for _, name := range libraries {
		if len(surface.Imports[name]) > 0 {
			library = name
		}
	}
	return module, library, Check(surface)
}

// compile gives a module a runtime of its own, which offers it nothing but WASI.
func (s *Set) compile(ctx context.Context, name string, p *program) error {
	module, libraryName, err := s.read(name)
	var library []byte
	if err == nil && libraryName != "" {
		library, _, err = s.read(libraryName)
	}
	if err != nil {
		return err
	}
	p.cache, err = engine.Compile(ctx, s.cacheOf(name), module,
		func(ctx context.Context, config wazero.RuntimeConfig) error {
			return p.compileWith(ctx, config, module, library)
		})
	return err
}

func (p *program) compileWith(ctx context.Context, config wazero.RuntimeConfig, module, library []byte) error {
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling // PDFium uses longjmp
	p.runtime = wazero.NewRuntimeWithConfig(ctx, config.WithCoreFeatures(features))
	_, err := wasi_snapshot_preview1.Instantiate(ctx, p.runtime)
	if err == nil && library != nil {
		p.library, err = p.runtime.CompileModule(ctx, library)
		debug.FreeOSMemory() // or the two compilations' peaks add up
	}
	if err == nil {
		p.compiled, err = p.runtime.CompileModule(ctx, module)
	}
	if err != nil {
		_ = p.runtime.Close(context.Background())
	}
	return err
}

func (p *program) await(ctx context.Context, name string, progress func(string)) error {
	for wait := quietTime; ; wait = progressPeriod {
		select {
		case <-p.ready:
			return p.err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
			if progress != nil {
				progress("Compiling the " + name + " module, which only its first use needs")
			}
		}
	}
}

func (p *program) hasFailed() bool {
	select {
	case <-p.ready:
		return p.err != nil
	default:
		return false
	}
}

func (p *program) free() {
	<-p.ready
	if p.err == nil {
		_ = p.runtime.Close(context.Background())
		_ = p.cache.Close(context.Background())
	}
	// wazero unmaps native code in a finalizer, which an idle process would not run for minutes.
	p.runtime, p.cache, p.compiled, p.library = nil, nil, nil, nil
	debug.FreeOSMemory()
}
