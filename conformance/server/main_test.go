// Package server_test checks that the binary keeps its promises to each kind of client, and on a machine in trouble.
package server_test

import (
	"testing"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

var hello = lab.Page("text/plain", "hello")
