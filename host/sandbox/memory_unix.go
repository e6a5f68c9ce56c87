//go:build unix

package sandbox

import (
	"context"
	"os"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"

	"airlock/shared/fault"
)

const (
	// touchedAhead covers what the conversion of an ordinary page allocates.
	touchedAhead = 4 << 20
	// headroom is the address space that an instance must leave for Go's heap, whose failure to grow ends the process.
	headroom = 256 << 20
)

// reservation is an instance's memory, outside Go's heap: growing it copies nothing, and freeing
// returns it to the system at once.
type reservation struct {
	kernel, guest mapping
}

// reserveMemory maps limit bytes for the guest, and as many for Extism's kernel. It is done ahead of
// the instance, since wazero panics where a memory cannot be had.
func reserveMemory(limit int64) (*reservation, error) {
	r := &reservation{}
	var spare mapping
	defer spare.unmap()
	for _, part := range []struct {
		*mapping
		size int64
	}{{&spare, headroom}, {&r.kernel, limit}, {&r.guest, limit}} {
		if err := part.reserve(part.size); err != nil {
			r.free()
			return nil, fault.New(fault.GuestFailed, "no-address-space", "the system refused the %d MB of address space that a guest needs: %v", 2*limit>>20, err).
				Fix("Make fewer calls at once. The user can lift the limit on virtual memory (ulimit -v), or lower the maxResponseBytes setting.")
		}
	}
	return r, nil
}

// serve returns a context under which an instance takes its memories from r. Extism's kernel asks first.
func (r *reservation) serve(ctx context.Context) context.Context {
	next := &r.kernel
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory {
		taken := next
		next = &r.guest
		return taken
	}))
}

// touchAhead takes the page faults of the guest's next growth now.
func (r *reservation) touchAhead() {
	for at := r.guest.size; at < min(r.guest.size+touchedAhead, len(r.guest.reserved)); at += os.Getpagesize() {
		r.guest.reserved[at] = 0
	}
}

func (r *reservation) free() {
	r.kernel.unmap()
	r.guest.unmap()
}

type mapping struct {
	reserved []byte
	size     int
}

func (m *mapping) reserve(size int64) (err error) {
	m.reserved, err = unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	return err
}

func (m *mapping) unmap() {
	_ = unix.Munmap(m.reserved) // fails only where nothing is mapped
	m.reserved = nil
}

func (m *mapping) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) {
		return nil
	}
	m.size = int(size)
	return m.reserved[:size]
}

// Free leaves the mapping to its reservation, which outlives the instance.
func (m *mapping) Free() {}
