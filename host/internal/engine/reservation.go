package engine

import (
	"context"
	"slices"

	"github.com/tetratelabs/wazero/experimental"

	"airlock/shared/fault"
)

// headroom is the address space that an instance must leave for Go's heap, whose failure to grow ends the process.
const headroom = 256 << 20

// Reservation holds the memories of one instance. Free it after the instance is closed.
type Reservation struct{ memories []*memory }

// Reserve sets aside count memories of limit bytes each. That is done ahead of the instance, since wazero
// panics where a memory cannot be had.
func Reserve(count int, limit int64) (*Reservation, error) {
	r := &Reservation{}
	spare, err := newMemory(headroom)
	defer spare.release()
	for err == nil && len(r.memories) < count {
		var m *memory
		m, err = newMemory(limit)
		r.memories = append(r.memories, m)
	}
	if err != nil {
		r.Free()
		needed := int64(count)*limit + headroom
		return nil, fault.New(fault.GuestFailed, "no-address-space",
			"the system refused the %d MB of address space that this call needs: %v", needed>>20, err).
			Fix("Make fewer calls at once. The user can lift the limit on virtual memory (ulimit -v).")
	}
	return r, nil
}

// Serve returns a context under which each module that is instantiated takes the next memory.
func (r *Reservation) Serve(ctx context.Context) context.Context {
	left := r.memories
	allocate := func(_, _ uint64) experimental.LinearMemory {
		next := left[0]
		left = left[1:]
		return next
	}
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(allocate))
}

// Refused says whether a module has asked for more than the limit.
func (r *Reservation) Refused() bool {
	return slices.ContainsFunc(r.memories, func(m *memory) bool { return m.refused })
}

// TouchAhead takes now the page faults of the last memory's next growth.
func (r *Reservation) TouchAhead(bytes int) { r.memories[len(r.memories)-1].touchAhead(bytes) }

// Free returns the memories to the system. r may be nil.
func (r *Reservation) Free() {
	if r == nil {
		return
	}
	for _, m := range r.memories {
		m.release()
	}
}

// Free is wazero's call, which it skips for a module that failed to start. The reservation frees its memories itself.
func (*memory) Free() {}
