package host

import (
	"context"
	"sync"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
)

// deadline is a time limit that stops while the user decides. It is safe for concurrent use.
type deadline struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc

	mu     sync.Mutex
	endsAt time.Time
	pauses int
	// left is what remained at the first pause, or 0 if the time was up.
	left time.Duration
}

type deadlineKey struct{}

func withDeadline(ctx context.Context, limit time.Duration) (context.Context, *deadline) {
	ctx, doing := egress.Track(ctx)
	egress.Doing(ctx, "working")
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fault.New(fault.Timeout, "time-out", "timed out after %dms while %s", limit.Milliseconds(), doing()).
			Fix("Try again, or the user can raise the timeoutMs setting. " +
				"If every site times out, see net_proxy_status (airlock proxy)."))
	})
	d := &deadline{timer: timer, endsAt: time.Now().Add(limit), cancel: cancel}
	return context.WithValue(ctx, deadlineKey{}, d), d
}

// pauseClock pauses the deadline that ctx runs under, if there is one.
func pauseClock(ctx context.Context) (resume func()) {
	d, _ := ctx.Value(deadlineKey{}).(*deadline)
	return d.pause()
}

// pause stops the clock until every pause has been resumed. d may be nil.
func (d *deadline) pause() (resume func()) {
	if d == nil {
		return func() {}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pauses++
	if d.timer.Stop() {
		d.left = max(time.Until(d.endsAt), 1)
	}
	return sync.OnceFunc(d.resume)
}

func (d *deadline) resume() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pauses--
	if d.pauses == 0 && d.left > 0 {
		d.endsAt = time.Now().Add(d.left)
		d.timer.Reset(d.left)
		d.left = 0
	}
}

func (d *deadline) release() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer.Stop()
	d.left = 0
	d.cancel(nil)
}

func milliseconds(count int) time.Duration { return time.Duration(count) * time.Millisecond }
