//go:build !linux

package lab

import (
	"os/exec"
	"testing"
)

// SeemOnline needs Linux, as the lab does.
func SeemOnline(testing.TB) {}

// EndWithChildren needs Linux, as the lab does.
func EndWithChildren(*exec.Cmd) {}
