package host

import (
	"context"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
)

// deadline is a time limit that stops while the user decides.
type deadline struct {
	timer  *time.Timer
	endsAt time.Time
	cancel context.CancelCauseFunc
}

func withDeadline(ctx context.Context, limit time.Duration) (context.Context, *deadline) {
	ctx, doing := egress.Track(ctx)
	egress.Doing(ctx, "working")
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() {
		cancel(fault.New(fault.Timeout, "time-out", "timed out after %dms while %s", limit.Milliseconds(), doing()).
			Fix("Try again, or the user can raise the timeoutMs setting. If every site times out, see net_proxy_status (airlock proxy)."))
	})
	return ctx, &deadline{timer: timer, endsAt: time.Now().Add(limit), cancel: cancel}
}

// pause stops the clock until resume is called. d may be nil.
func (d *deadline) pause() (resume func()) {
	if d == nil || !d.timer.Stop() {
		return func() {}
	}
	left := time.Until(d.endsAt)
	return func() {
		d.endsAt = time.Now().Add(left)
		d.timer.Reset(left)
	}
}

func (d *deadline) release() {
	d.timer.Stop()
	d.cancel(nil)
}

func milliseconds(count int) time.Duration { return time.Duration(count) * time.Millisecond }
