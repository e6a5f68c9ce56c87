package release_test

import (
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"

	"airlock/conformance/lab"
)

// isPublic reports whether another module may import the package, and was promised that it can.
func isPublic(p *types.Package) bool {
	folders := strings.Split(p.Path(), "/")
	return p.Name() != "main" && !slices.Contains(folders, "internal")
}

func currentAPI(t *testing.T) (public []*types.Package) {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: lab.Root(t)}
	loaded, err := packages.Load(config, "./host/...", "./hostfuncs/...", "./shared/...", "./wasm/...")
	lab.Check(t, err)
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatalf("%s: %v", p.PkgPath, p.Errors)
		}
		if isPublic(p.Types) {
			public = append(public, p.Types)
		}
	}
	return public
}

// The baseline has the compiler's description of each package, in a file named after it: airlock.host.settings.
const baseline = "api"

func releasedAPI(t *testing.T) (released []*types.Package) {
	entries, err := os.ReadDir(filepath.Join("testdata", baseline))
	lab.Check(t, err)
	files, imported := token.NewFileSet(), map[string]*types.Package{}
	for _, entry := range entries {
		data := strings.NewReader(fixture(t, filepath.Join(baseline, entry.Name())))
		p, err := gcexportdata.Read(data, files, imported, strings.ReplaceAll(entry.Name(), ".", "/"))
		lab.Check(t, err)
		released = append(released, p)
	}
	return released
}

func recordAPI(t *testing.T, public []*types.Package) {
	lab.Check(t, os.MkdirAll(filepath.Join("testdata", baseline), 0o700))
	for _, p := range public {
		var data strings.Builder
		// With an empty file set, no path of the recording machine gets in.
		lab.Check(t, gcexportdata.Write(&data, token.NewFileSet(), p))
		record(t, filepath.Join(baseline, strings.ReplaceAll(p.Path(), "/", ".")), data.String())
	}
}

func TestTheGoAPIHasNoBreak(t *testing.T) {
	t.Parallel()
	current := currentAPI(t)
	if *recording {
		recordAPI(t, current)
	}
	released := releasedAPI(t)
	if !slices.ContainsFunc(released, func(p *types.Package) bool { return p.Scope().Lookup("ReadAudit") != nil }) {
		t.Fatal("the baseline lacks package host")
	}
	before, after := &apidiff.Module{Path: "airlock", Packages: released}, &apidiff.Module{Path: "airlock", Packages: current}
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			t.Error(change.Message)
		}
	}
}
