package engine

import "strings"

// FirstBytes keeps the start of what is written to it, up to Limit bytes.
type FirstBytes struct {
	Data  []byte
	Limit int
}

func (b *FirstBytes) Write(p []byte) (int, error) {
	b.Data = append(b.Data, p[:min(len(p), b.Limit-len(b.Data))]...)
	return len(p), nil
}

// CrashCause names the cause of a trap in one line. A Go module writes the cause to its standard error.
func CrashCause(trap error, stderr string) string {
	if !strings.HasPrefix(stderr, "panic: ") && !strings.HasPrefix(stderr, "fatal error: ") {
		stderr = trap.Error()
	}
	cause, _, _ := strings.Cut(stderr, "\n")
	return cause
}
