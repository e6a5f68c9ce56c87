package guests

import (
	"context"
	"runtime"

	"airlock/host/internal/call"
)

// largeBytes is the size from which a conversion takes enough time and memory to wait for a core.
const largeBytes = 1 << 20

// turns holds a token for each large conversion that is running.
type turns chan struct{}

func newTurns() turns { return make(turns, runtime.GOMAXPROCS(0)) }

// turn is one call's place among the turns. It is not safe for concurrent use.
type turn struct {
	of     turns
	call   *call.Call
	isHeld bool
}

// await returns when a body of this size may be converted. The wait does not count against the call's time limit.
func (t *turn) await(ctx context.Context, size int) error {
	if size < largeBytes || t.isHeld {
		return nil
	}
	defer t.call.PauseClock()()
	select {
	case t.of <- struct{}{}:
		t.isHeld = true
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *turn) end() {
	if t.isHeld {
		<-t.of
	}
}
