package lab

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// ResidentMB returns the memory that a process has in RAM, in millions of bytes.
func ResidentMB(t testing.TB, pid int) float64 {
	t.Helper()
	return statusMB(t, pid, "VmRSS")
}

// PeakMB returns the most that [ResidentMB] has been since the start or the last [ResetPeak].
func PeakMB(t testing.TB, pid int) float64 {
	t.Helper()
	return statusMB(t, pid, "VmHWM")
}

// ResetPeak starts [PeakMB] afresh.
func ResetPeak(t testing.TB, pid int) {
	t.Helper()
	Check(t, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte("5"), 0))
}

func statusMB(t testing.TB, pid int, field string) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	Check(t, err)
	_, value, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(value, &kibibytes)
	Check(t, err)
	return kibibytes * 1024 / 1e6
}
