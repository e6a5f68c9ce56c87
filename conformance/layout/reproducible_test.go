package layout_test

import (
	"bytes"
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"airlock/conformance/testkit"
	"airlock/wasm"
)

// The rebuild has another path, no git history, another time zone and an empty build cache for the
// guest and the modules, so nothing of the first build can carry over.
func TestTheGuestBuildsReproducibly(t *testing.T) {
	built, err := wasm.Module()
	if err != nil {
		testkit.Missing(t, "%v", err)
	}
	root, elsewhere := testkit.Root(t), filepath.Join(t.TempDir(), "another folder")
	for _, dir := range []string{"guest", "shared", "wasm/build", "wasm/internal"} {
		if err := os.CopyFS(filepath.Join(elsewhere, dir), os.DirFS(filepath.Join(root, dir))); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"go.mod", "go.sum"} {
		if err := os.WriteFile(filepath.Join(elsewhere, file), read(t, root, file), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(env []string, name string, args ...string) {
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Env = elsewhere, append(os.Environ(), env...)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	builder := filepath.Join(t.TempDir(), "build.exe")
	run(nil, "go", "build", "-o", builder, "./wasm/build")
	run([]string{"GOCACHE=" + t.TempDir(), "TZ=Asia/Tokyo"}, builder, "-o", "rebuilt.wasm", "-modules", ".", "./guest")

	if rebuilt := read(t, elsewhere, "rebuilt.wasm"); !bytes.Equal(rebuilt, built) {
		t.Errorf("the rebuilt guest is %x, and wasm/airlock.wasm is %x; if the sources changed since, run `go generate ./wasm`",
			sha256.Sum256(rebuilt), sha256.Sum256(built))
	}
	modules, _ := filepath.Glob(filepath.Join(elsewhere, "*.wasm.zst"))
	if len(modules) == 0 || len(modules) != len(wasm.Modules()) {
		t.Errorf("%d modules were rebuilt, and %d are embedded", len(modules), len(wasm.Modules()))
	}
	for _, module := range modules {
		if name := filepath.Base(module); !bytes.Equal(read(t, elsewhere, name), read(t, root, "wasm/modules/"+name)) {
			t.Errorf("the rebuilt %s differs; if the sources changed since, run `go generate ./wasm`", name)
		}
	}
}

func read(t *testing.T, dir, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, file))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
