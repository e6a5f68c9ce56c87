package sandbox_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/testkit"
	"airlock/conformance/vectors"
	"airlock/host/internal/sandbox"
	"airlock/shared/abi"
	"airlock/wasm"
)

func TestGoHost(t *testing.T) {
	guest, err := wasm.Module()
	if err != nil {
		testkit.Missing(t, "%v", err)
	}
	box, err := sandbox.Load(guest, sandbox.Options{MemoryLimit: abi.MemoryLimit(5_000_000)})
	if err != nil {
		t.Fatal(err)
	}
	defer box.Close()
	vectors.Play(t, func(ctx context.Context, export string, input []byte, functions vectors.Functions) ([]byte, error) {
		instance, err := box.Take(ctx)
		if err != nil {
			return nil, err
		}
		defer instance.Close()
		return instance.Call(ctx, export, input, functions)
	})
}

func TestTheABIPageNamesEveryImport(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "abi.md"))
	if err != nil {
		t.Fatal(err)
	}
	for namespace, functions := range sandbox.AllowedImports() {
		for _, name := range append(functions, namespace) {
			if !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("docs/abi.md does not name %s", name)
			}
		}
	}
}
