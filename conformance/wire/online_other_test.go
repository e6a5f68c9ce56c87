//go:build !linux

package wire_test

import "testing"

func seemOnline(t *testing.T) { t.Skip("needs a network namespace") }
