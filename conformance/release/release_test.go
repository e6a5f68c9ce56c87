// Package release_test holds the code to what was released: the tools, commands and Wasm imports remain, and the files
// that each release stored open whole.
//
// testdata has a folder for each release, named after its commit. That release wrote all in it but the settings file
// and its certificate.
// To add one, put a config.yaml with every key into a new folder, and copy this package into the release's checkout.
// There, run `go generate ./wasm` and `go test ./conformance/release -record COMMIT`, and copy the folder back.
package release_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
)

var recording = flag.String("record", "", "write this `folder` of testdata from this checkout")

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

// release is a folder of testdata.
type release string

// first stored no record of held writes, and its sites had no sign-in origins, read endpoints or certificates.
const first release = "6f1c682"

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	releases := []release{first, "378ac7d"}
	if *recording != "" {
		releases = []release{release(*recording)}
	}
	for _, r := range releases {
		t.Run(string(r), func(t *testing.T) { test(t, r) })
	}
}

func (r release) path(name string) string { return filepath.Join("testdata", string(r), name) }

func (r release) fixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(r.path(name))
	lab.Check(t, err)
	return string(content)
}

func (r release) record(t *testing.T, name, content string) {
	t.Helper()
	lab.Check(t, os.WriteFile(r.path(name), []byte(content), 0o600))
}
