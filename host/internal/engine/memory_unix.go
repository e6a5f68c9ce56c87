//go:build unix

package engine

import (
	"os"

	"golang.org/x/sys/unix"
)

// memory is an instance's memory, outside Go's heap: growing it copies nothing, and freeing returns it to
// the system at once.
type memory struct {
	reserved []byte
	size     int
	// refused says that the instance asked for more than its limit.
	refused bool
}

// newMemory returns an empty memory that may grow to limit bytes.
func newMemory(limit int64) (*memory, error) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	reserved, err := unix.Mmap(-1, 0, int(limit), unix.PROT_READ|unix.PROT_WRITE, flags)
	preferLargePages(reserved)
	return &memory{reserved: reserved}, err
}

// Reallocate grows the memory, or returns nil.
func (m *memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) {
		m.refused = true
		return nil
	}
	m.size = int(size)
	return m.reserved[:size]
}

// touchAhead takes the page faults of the next growth now.
func (m *memory) touchAhead(bytes int) {
	for at := m.size; at < min(m.size+bytes, len(m.reserved)); at += os.Getpagesize() {
		m.reserved[at] = 0
	}
}

// release ends the memory.
func (m *memory) release() {
	_ = unix.Munmap(m.reserved) // fails only where nothing was mapped
	m.reserved = nil
}
