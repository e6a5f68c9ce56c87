//go:build unix

package sandbox

import (
	"context"
	"os"

	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/unix"
)

// touchedAhead covers what the conversion of an ordinary page allocates.
const touchedAhead = 4 << 20

// withMappedMemory gives instances memory outside Go's heap: growing it copies nothing, and closing
// returns it to the system at once. touchAhead takes the page faults of the guest's next growth now.
func withMappedMemory(ctx context.Context) (_ context.Context, touchAhead func()) {
	var guest *mapping // the last one made; Extism's kernel comes first
	allocate := func(_, limit uint64) experimental.LinearMemory {
		reserved, _ := unix.Mmap(-1, 0, int(limit), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
		guest = &mapping{reserved: reserved} // if that failed, the instance is out of memory from the start
		return guest
	}
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(allocate)), func() {
		for at := guest.size; at < min(guest.size+touchedAhead, len(guest.reserved)); at += os.Getpagesize() {
			guest.reserved[at] = 0
		}
	}
}

type mapping struct {
	reserved []byte
	size     int
}

func (m *mapping) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) {
		return nil
	}
	m.size = int(size)
	return m.reserved[:size]
}

func (m *mapping) Free() {
	_ = unix.Munmap(m.reserved) // fails only where nothing was mapped
	m.reserved = nil
}
