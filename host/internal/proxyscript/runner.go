// Package proxyscript loads a proxy script (PAC), asks it in a Wasm module, and remembers its answers.
package proxyscript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"airlock/host/internal/modules"
	"airlock/hostfuncs/egress"
	"airlock/shared/weburl"
)

// networkCheckPeriod is how long a change of network, such as a VPN's, may go unnoticed.
const networkCheckPeriod = 2 * time.Second

// Failure is a fault of the script or of its download, as against one of the call. Its text is the cause.
type Failure string

func (f Failure) Error() string { return string(f) }

// Call is what one call of a tool brings to the script.
type Call struct {
	// Location is the script's URL or file.
	Location string
	// OfSystem is set for the system's script, which a laptop keeps when it leaves the script's network. Its last good
	// text serves while it cannot be loaded.
	OfSystem bool

	Modules   *modules.Set
	Network   *egress.Network
	UserAgent string
	Audit     egress.Audit
	Progress  func(string)
	// PauseClock stops the time limit of the call in ctx, while the module is compiled.
	PauseClock func(ctx context.Context) (resume func())
}

// Runner holds the script that was last asked. The zero Runner is ready, and it is safe for concurrent use.
type Runner struct {
	mu      sync.Mutex
	reading *reading
	program *program
	// good is the last program that loaded, and goodAt its location.
	good      *program
	goodAt    string
	addresses string
	checkedAt time.Time
}

// Choose returns the script's answer for u. If that is the answer of the last good text, stale says why.
func (r *Runner) Choose(ctx context.Context, call *Call, u *weburl.URL) (choice string, stale Failure, err error) {
	p, stale, err := r.load(ctx, call)
	if err == nil {
		choice, err = p.choose(ctx, call, u)
	}
	return choice, stale, err
}

// Check returns a [Failure] if there is no script to ask.
func (r *Runner) Check(ctx context.Context, call *Call) error {
	_, _, err := r.load(ctx, call)
	return err
}

// HasLoaded reports whether the system's script has a last good text.
func (r *Runner) HasLoaded(call *Call) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.good != nil && r.goodAt == call.Location
}

func (r *Runner) load(ctx context.Context, call *Call) (p *program, stale Failure, err error) {
	reading, good := r.current(call)
	text, err := reading.await(ctx, call, good != nil)
	if err == nil {
		p = r.programOf(text)
		err = p.check(ctx, call)
	}
	if failure, failed := errors.AsType[Failure](err); failed && good != nil {
		return good, failure, nil
	}
	if err == nil && call.OfSystem {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.good, r.goodAt = p, call.Location
	}
	return p, "", err
}

// Forget makes the next call read the script again, and ask it afresh.
func (r *Runner) Forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.forget()
}

func (r *Runner) forget() {
	if r.program != nil {
		r.program.retire()
	}
	r.reading, r.program = nil, nil
}

// current returns the reading that is due, and the last good program of the same script, if any.
func (r *Runner) current(call *Call) (*reading, *program) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.networkChanged() || r.reading != nil && r.reading.location != call.Location {
		r.forget()
	}
	if r.reading == nil || r.reading.isStale(call) {
		r.reading = startReading(call, r.reading)
	}
	if r.goodAt != call.Location {
		r.good = nil
	}
	return r.reading, r.good
}

func (r *Runner) networkChanged() bool {
	if time.Since(r.checkedAt) < networkCheckPeriod {
		return false
	}
	listed, _ := net.InterfaceAddrs() // where they cannot be listed, what is remembered still expires
	before := r.addresses
	r.addresses, r.checkedAt = fmt.Sprint(listed), time.Now()
	return r.addresses != before
}

func (r *Runner) programOf(text []byte) *program {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.program != nil && bytes.Equal(r.program.text, text) {
		return r.program
	}
	if r.program != nil {
		r.program.retire()
	}
	r.program = newProgram(text)
	return r.program
}
