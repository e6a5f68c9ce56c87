// Package modules runs the Wasm modules beside the guest: the converters, and the engine of proxy scripts.
// A module has no host function, file, variable or socket. Most callers want [Set.Start], then [Ask].
package modules

import (
	"context"
	"path/filepath"
	"runtime/debug"
	"sync"
	"time"

	"airlock/host/internal/engine"
	"airlock/shared/fault"
)

// Compiled code stays in memory for idleTime after its last use, and for preparedTime if it has had none.
const (
	idleTime     = 5 * time.Minute
	preparedTime = time.Minute
)

// Set holds a host's modules. It is safe for concurrent use. Close it when done.
type Set struct {
	sources  map[string]func() ([]byte, error)
	cacheDir string
	ctx      context.Context
	cancel   context.CancelCauseFunc

	mu       sync.Mutex
	programs map[string]*program
}

// New returns a set that reads and compiles each module at its first use. cacheDir may be empty.
func New(sources map[string]func() ([]byte, error), cacheDir string) *Set {
	s := &Set{sources: sources, cacheDir: cacheDir, programs: map[string]*program{}}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	return s
}

// Has reports whether the set has all of these modules.
func (s *Set) Has(names ...string) bool {
	for _, name := range names {
		if s.sources[name] == nil {
			return false
		}
	}
	return true
}

// Close stops the turns in progress. Each module's code is freed with its last instance.
func (s *Set) Close() {
	s.cancel(fault.New(fault.Aborted, "shutdown", "Airlock is shutting down").
		Fix("Start it again, then repeat the call."))
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, p := range s.programs {
		s.dropIfUnused(name, p)
	}
}

// Start returns a fresh instance, which the caller must close. progress, which may be nil, hears of a compilation.
func (s *Set) Start(ctx context.Context, name string, limits Limits, progress func(string)) (*Instance, error) {
	p, err := s.acquire(s.ctx, name)
	if err != nil {
		return nil, err
	}
	i := &Instance{set: s, name: name, program: p, limits: limits}
	err = p.await(ctx, name, progress)
	if err == nil {
		err = i.instantiate(ctx)
	}
	if err != nil {
		i.Close()
		return nil, err
	}
	return i, nil
}

// Prepare compiles a module ahead of need, on one core, unless the cache has it. A failure is left for its first use.
func (s *Set) Prepare(name string) {
	if !s.Has(name) {
		return
	}
	if module, err := s.sources[name](); err != nil || engine.IsCached(s.cacheOf(name), module) {
		return
	}
	if p, err := s.acquire(engine.InBackground(s.ctx), name); err == nil {
		<-p.ready
		s.release(name, p, preparedTime)
	}
}

// cacheOf gives each module a folder, so that one's versions never push out another's.
func (s *Set) cacheOf(name string) string {
	if s.cacheDir == "" {
		return ""
	}
	return filepath.Join(s.cacheDir, name)
}

// acquire counts a user of a module, which it compiles under ctx if nobody has.
func (s *Set) acquire(ctx context.Context, name string) (*program, error) {
	if !s.Has(name) {
		return nil, fault.New(fault.GuestFailed, ReasonMissing, "this host has no %s module", name).
			Fix("A program that embeds Airlock gives it wasm.Modules() in host.Options.")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	p := s.programs[name]
	if p == nil {
		p = &program{ready: make(chan struct{})}
		s.programs[name] = p
		go s.load(ctx, name, p) // it outlives a caller that gives up, so that the next finds it done
	}
	p.users++
	return p, nil
}

func (s *Set) release(name string, p *program, keep time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.users--
	if p.idle != nil {
		p.idle.Stop()
	}
	if s.ctx.Err() != nil || p.hasFailed() { // memory may only have been short
		s.dropIfUnused(name, p)
		return
	}
	p.idle = time.AfterFunc(keep, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dropIfUnused(name, p)
	})
}

func (s *Set) dropIfUnused(name string, p *program) {
	if p.users > 0 || s.programs[name] != p {
		return
	}
	delete(s.programs, name)
	if p.idle != nil {
		p.idle.Stop()
	}
	go p.free()
}

func (s *Set) load(ctx context.Context, name string, p *program) {
	err := s.compile(ctx, name, p)
	switch {
	case err != nil && s.ctx.Err() != nil:
		p.err = context.Cause(s.ctx)
	case fault.Is(err, fault.GuestFailed):
		p.err = err
	case err != nil:
		p.err = fault.New(fault.GuestFailed, "compile", "the %s module cannot be used: %v", name, err).
			Fix("Build it again with `go generate ./wasm`.")
	}
	close(p.ready)
	debug.FreeOSMemory() // compiling leaves hundreds of megabytes of garbage
}
