//go:build unix && !linux

package engine

func preferLargePages([]byte) {}
