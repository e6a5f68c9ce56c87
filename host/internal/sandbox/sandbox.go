// Package sandbox runs a guest module, on a fresh instance for each call. Most callers want [Load],
// then [Sandbox.Take] and [Instance.Call]. It grants nothing itself: each call brings its [Capabilities].
package sandbox

import (
	"context"
	"sync"
	"time"

	extism "github.com/extism/go-sdk"

	"airlock/shared/fault"
)

const (
	// The next instance is made once a call has had time to answer, or while a slow one waits for its network.
	refillAfterClose = 10 * time.Millisecond
	refillAfterTake  = 200 * time.Millisecond
	// spareLife is how long a spare waits for a call. After a longer pause, its memory matters more than 20 ms.
	spareLife = time.Minute
)

// Options configure a [Sandbox].
type Options struct {
	// MemoryLimit bounds an instance's memory, in bytes. See abi.MemoryLimit.
	MemoryLimit int64
	// CacheDir keeps the compiled code between runs. Without it every start compiles, which takes seconds.
	CacheDir string
	// KeepSpare makes each instance ahead of need. It saves a call some 20 ms, and holds some 10 MB until
	// a minute after the last call.
	KeepSpare bool
}

// Sandbox is a compiled module. It is safe for concurrent use. Close it when done.
type Sandbox struct {
	options Options
	ctx     context.Context
	cancel  context.CancelFunc

	// compiled closes once plugin or err is set.
	compiled chan struct{}
	plugin   *extism.CompiledPlugin
	release  func()
	err      error

	mu           sync.Mutex
	spare        *spare
	refill, idle *time.Timer
	live         sync.WaitGroup
}

// Load starts compiling module and returns at once. It refuses a module that imports more than [AllowedImports].
func Load(module []byte, options Options) (*Sandbox, error) {
	surface, err := Inspect(module)
	if err == nil {
		err = surface.Check()
	}
	if err != nil {
		return nil, err
	}
	s := &Sandbox{options: options, compiled: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.refill, s.idle = time.AfterFunc(spareLife, s.makeSpare), time.AfterFunc(spareLife, s.dropSpare)
	go func() {
		defer close(s.compiled)
		s.err = s.compile(surface.withCheckedMemory(module), surface.Metered)
		if s.err == nil {
			s.swapSpare(0)
		}
	}()
	return s, nil
}

// Compiled closes once the compilation has ended.
func (s *Sandbox) Compiled() <-chan struct{} { return s.compiled }

// Take returns an instance that has served no call. The caller must close it.
func (s *Sandbox) Take(ctx context.Context) (*Instance, error) {
	select {
	case <-s.compiled:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if s.err != nil {
		return nil, s.err
	}
	instance, err := s.swapSpare(refillAfterTake).get(false)
	if err != nil && s.options.KeepSpare {
		return s.instantiate(false) // the spare may have failed long ago, when memory was short
	}
	return instance, err
}

// Close stops the calls in progress and waits until every instance is closed.
func (s *Sandbox) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	select {
	case <-s.compiled:
		s.dispose()
	default:
		go s.dispose() // a compilation winds down at its own pace, and no instance exists yet
	}
}

func (s *Sandbox) dispose() {
	<-s.compiled
	s.refill.Stop()
	s.idle.Stop()
	s.dropSpare()
	s.live.Wait()
	if s.err == nil {
		s.release()
	}
}

// spare is an instance that is made either ahead of need or when it is asked for.
type spare struct {
	sandbox  *Sandbox
	once     sync.Once
	instance *Instance
	err      error
}

func (p *spare) get(ahead bool) (*Instance, error) {
	p.once.Do(func() { p.instance, p.err = p.sandbox.instantiate(ahead) })
	return p.instance, p.err
}

// swapSpare takes the spare and orders the next.
func (s *Sandbox) swapSpare(delay time.Duration) *spare {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.spare
	if taken == nil {
		taken = &spare{sandbox: s}
	}
	s.spare = nil
	if s.options.KeepSpare && s.ctx.Err() == nil {
		s.spare = &spare{sandbox: s}
		s.refill.Reset(delay)
		s.idle.Reset(spareLife)
	}
	return taken
}

// makeSpare makes the instance that was ordered, if any.
func (s *Sandbox) makeSpare() {
	s.mu.Lock()
	ordered := s.spare
	s.mu.Unlock()
	if ordered != nil {
		_, _ = ordered.get(true) // whoever takes it gets the error
	}
}

// dropSpare closes the spare, and orders none.
func (s *Sandbox) dropSpare() {
	s.mu.Lock()
	dropped := s.spare
	s.spare = nil
	s.mu.Unlock()
	if dropped == nil {
		return
	}
	if instance, err := dropped.get(false); err == nil {
		instance.Close()
	}
}

// admit counts a new instance, unless the sandbox is closing.
func (s *Sandbox) admit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return errClosed
	}
	s.live.Add(1)
	return nil
}

var errClosed = fault.New(fault.Aborted, "shutdown", "Airlock is shutting down").
	Fix("Start it again, then repeat the call.")
