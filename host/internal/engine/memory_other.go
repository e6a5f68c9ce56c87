//go:build !unix

package engine

// Memory is an instance's memory, on Go's heap.
type Memory struct {
	data  []byte
	limit uint64
	// Refused says that the instance asked for more than its limit.
	Refused bool
}

// NewMemory returns an empty memory that may grow to limit bytes.
func NewMemory(limit uint64) *Memory { return &Memory{limit: limit} }

// Reallocate grows the memory, or returns nil.
func (m *Memory) Reallocate(size uint64) []byte {
	if size > m.limit {
		m.Refused = true
		return nil
	}
	m.data = append(m.data, make([]byte, int(size)-len(m.data))...)
	return m.data
}

// TouchAhead does nothing, since this memory moves as it grows.
func (*Memory) TouchAhead(int) {}

// Free ends the memory.
func (m *Memory) Free() { m.data = nil }
