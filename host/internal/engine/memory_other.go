//go:build !unix

package engine

// memory is an instance's memory, on Go's heap.
type memory struct {
	data  []byte
	limit uint64
	// refused says that the instance asked for more than its limit.
	refused bool
}

// newMemory returns an empty memory that may grow to limit bytes.
func newMemory(limit int64) (*memory, error) { return &memory{limit: uint64(limit)}, nil }

// Reallocate grows the memory, or returns nil.
func (m *memory) Reallocate(size uint64) []byte {
	if size > m.limit {
		m.refused = true
		return nil
	}
	m.data = append(m.data, make([]byte, int(size)-len(m.data))...)
	return m.data
}

// touchAhead does nothing, since this memory moves as it grows.
func (*memory) touchAhead(int) {}

// release ends the memory.
func (m *memory) release() { m.data = nil }
