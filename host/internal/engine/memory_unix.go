//go:build unix

package engine

import (
	"os"

	"golang.org/x/sys/unix"
)

// Memory is an instance's memory, outside Go's heap: growing it copies nothing, and freeing returns it to
// the system at once.
type Memory struct {
	reserved []byte
	size     int
	// Refused says that the instance asked for more than its limit.
	Refused bool
}

// NewMemory returns an empty memory that may grow to limit bytes.
func NewMemory(limit uint64) *Memory {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	reserved, _ := unix.Mmap(-1, 0, int(limit), unix.PROT_READ|unix.PROT_WRITE, flags)
	return &Memory{reserved: reserved} // if that failed, the instance is out of memory from the start
}

// Reallocate grows the memory, or returns nil.
func (m *Memory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.reserved)) {
		m.Refused = true
		return nil
	}
	m.size = int(size)
	return m.reserved[:size]
}

// TouchAhead takes the page faults of the next growth now.
func (m *Memory) TouchAhead(bytes int) {
	for at := m.size; at < min(m.size+bytes, len(m.reserved)); at += os.Getpagesize() {
		m.reserved[at] = 0
	}
}

// Free ends the memory.
func (m *Memory) Free() {
	_ = unix.Munmap(m.reserved) // fails only where nothing was mapped
	m.reserved = nil
}
