// Package release_test holds the code to what commit 6f1c682 released: its tools, commands, Wasm imports and Go API
// remain, and the files that it stored open whole.
//
// The release itself wrote everything in testdata but config.yaml and its certificate. To pin another one, copy
// this folder into its checkout, run `go generate ./wasm` and `go test ./conformance/release -record` there, and copy
// testdata back.
package release_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
)

var recording = flag.Bool("record", false, "write testdata from this checkout")

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

func fixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	lab.Check(t, err)
	return string(content)
}

func record(t *testing.T, name, content string) {
	t.Helper()
	lab.Check(t, os.WriteFile(filepath.Join("testdata", name), []byte(content), 0o600))
}
