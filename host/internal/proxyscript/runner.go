// Package proxyscript loads a proxy script (PAC), asks it in a Wasm module, and remembers its answers.
package proxyscript

import (
	"bytes"
	"context"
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
	// Optional is set where the call can do without the script, and so should not wait long for it.
	Optional bool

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
	mu        sync.Mutex
	reading   *reading
	program   *program
	addresses string
	checkedAt time.Time
}

// Choose returns the script's answer for the origin of u. As in Firefox, a script sees no path or query.
func (r *Runner) Choose(ctx context.Context, call *Call, u *weburl.URL) (string, error) {
	text, err := r.currentReading(call).await(ctx, call)
	if err != nil {
		return "", err
	}
	return r.programOf(text).choose(ctx, call, u)
}

// LastFailure says why the script could not be read, if it could not.
func (r *Runner) LastFailure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.reading == nil {
		return nil
	}
	return r.reading.failure()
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

func (r *Runner) currentReading(call *Call) *reading {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.networkChanged() || r.reading != nil && r.reading.location != call.Location {
		r.forget()
	}
	if r.reading == nil || r.reading.isStale(call) {
		r.reading = startReading(call, r.reading)
	}
	return r.reading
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
