package engine

import "golang.org/x/sys/unix"

// preferLargePages spares a fresh instance thousands of page faults.
func preferLargePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // a kernel without them gives small ones
}
