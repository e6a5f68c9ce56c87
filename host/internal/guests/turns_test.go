package guests

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"airlock/host/internal/call"
)

func TestLargeBodiesTakeTurnsOffTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		oneCore, began := make(turns, 1), time.Now()
		convert := func(size int, wantStart time.Duration) {
			held := turn{of: oneCore, call: new(call.Call)}
			ctx, cancel := held.call.WithTimeout(context.Background(), 30*time.Second)
			defer cancel()
			defer held.end()
			if err := held.await(ctx, size); err != nil || time.Since(began) != wantStart {
				t.Errorf("%d bytes began after %v, want %v: %v", size, time.Since(began), wantStart, err)
			}
			time.Sleep(20 * time.Second)
			if ctx.Err() != nil {
				t.Errorf("the wait of %d bytes counted against their limit", size)
			}
		}
		for _, start := range []time.Duration{0, 20 * time.Second, 40 * time.Second} {
			go convert(largeBytes, start)
			synctest.Wait()
		}
		convert(largeBytes-1, 0)
		time.Sleep(time.Minute)
	})
}
