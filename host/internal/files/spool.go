package files

import (
	"io"
	"os"
)

// Spool keeps bytes on disk in place of memory, in a private file that is gone once it is closed. The file is made at
// the first write.
type Spool struct {
	// Dir is where it lies. A write past Limit bytes fails with [ErrTooLarge].
	Dir   string
	Limit int64

	file       *os.File
	size, read int64
}

// Write appends.
func (s *Spool) Write(data []byte) (n int, err error) {
	if s.size+int64(len(data)) > s.Limit {
		return 0, ErrTooLarge
	}
	if s.file == nil {
		if err := os.MkdirAll(s.Dir, 0o700); err != nil {
			return 0, err
		}
		s.file, err = os.CreateTemp(s.Dir, ".airlock-*.part")
		if err != nil {
			return 0, err
		}
		_ = os.Remove(s.file.Name()) // so that a kill leaves nothing. Windows refuses, and Close does it there
	}
	n, err = s.file.WriteAt(data, s.size)
	if err == nil {
		s.size += int64(n)
	}
	return n, err
}

// ReadAt reads what was written.
func (s *Spool) ReadAt(into []byte, offset int64) (int, error) {
	return io.NewSectionReader(s.file, 0, s.size).ReadAt(into, offset)
}

// Read goes through it once, from the start.
func (s *Spool) Read(into []byte) (int, error) {
	n, err := s.ReadAt(into, s.read)
	s.read += int64(n)
	return n, err
}

// Close deletes it.
func (s *Spool) Close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name())
	}
}
