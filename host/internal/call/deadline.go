package call

import (
	"context"
	"sync"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
)

// clock is a time limit that can be paused, as it is while the user decides. It is safe for concurrent use.
type clock struct {
	timer  *time.Timer
	cancel context.CancelCauseFunc

	mu     sync.Mutex
	endsAt time.Time
	pauses int
	// left is what remained at the first pause, or 0 if the time was up.
	left time.Duration
}

type clockKey struct{}

// WithTimeout is like [context.WithTimeout], but its clock can be paused, and its error says what the call was doing.
func (c *Call) WithTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, doing := egress.Track(ctx)
	egress.Doing(ctx, "working")
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fault.New(fault.Timeout, "time-out", "timed out after %dms while %s", limit.Milliseconds(), doing()).
			Fix("Try again, or the user can raise the timeoutMs setting. " +
				"If every site times out, see net_proxy_status (airlock proxy)."))
	})
	running := &clock{timer: timer, endsAt: time.Now().Add(limit), cancel: cancel}
	c.clock.Store(running)
	return context.WithValue(ctx, clockKey{}, running), running.stop
}

// PauseClock pauses the call's latest timeout, if it has one.
func (c *Call) PauseClock() (resume func()) { return c.clock.Load().pause() }

// RenewClock gives the call's latest timeout this long from now, unless that is paused or over.
func (c *Call) RenewClock(limit time.Duration) {
	running := c.clock.Load()
	running.mu.Lock()
	defer running.mu.Unlock()
	if running.timer.Stop() {
		running.endsAt = time.Now().Add(limit)
		running.timer.Reset(limit)
	}
}

// PauseClockOf pauses the timeout that ctx runs under, if there is one. It is for work that a page can cause in the
// background, which must not hold the call's clock.
func PauseClockOf(ctx context.Context) (resume func()) {
	running, _ := ctx.Value(clockKey{}).(*clock)
	return running.pause()
}

// pause stops the clock until every pause has been resumed. c may be nil.
func (c *clock) pause() (resume func()) {
	if c == nil {
		return func() {}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	if c.timer.Stop() {
		c.left = max(time.Until(c.endsAt), 1)
	}
	return sync.OnceFunc(c.resume)
}

func (c *clock) resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses--
	if c.pauses == 0 && c.left > 0 {
		c.endsAt = time.Now().Add(c.left)
		c.timer.Reset(c.left)
		c.left = 0
	}
}

func (c *clock) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timer.Stop()
	c.left = 0
	c.cancel(nil)
}
