// Package layout_test holds the source tree to its design: who may import what, a guest that anyone can
// rebuild, and an ABI page that matches the code.
package layout_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"airlock/conformance/testkit"
)

// mayImport gives, for each top-level folder with Go code, the others that it may import.
var mayImport = map[string][]string{
	"shared":      {},
	"wasm":        {},
	"guest":       {"shared"},
	"hostfuncs":   {"shared"},
	"host":        {"hostfuncs", "shared"},
	"cmd":         {"host", "shared", "wasm"},
	"conformance": {"cmd", "guest", "host", "hostfuncs", "shared", "wasm"},
}

// mayNotImport keeps I/O out of shared and the guest, and HTTP and TLS in hostfuncs. The guest's
// entry point reads bodies from standard input, so only it may import os.
var mayNotImport = map[string][]string{
	"shared": {"net", "net/http", "crypto/tls", "os/exec", "syscall", "os"},
	"guest":  {"net", "net/http", "crypto/tls", "os/exec", "syscall", "os"},
	"host":   {"net/http", "crypto/tls"},
	"cmd":    {"net/http", "crypto/tls"},
}

// layers ranks the packages under a folder, from the top down. A package may import those of its own layer and of the
// layers below. One that is not listed can neither import them nor be imported by them, so give each its place.
var layers = map[string][]string{
	"host/internal/": {
		"tools",
		"sites",
		"fetching browsing",
		"playbooks routing",
		"approvals pattern",
		"guests proxyscript",
		"call store journal sandbox modules copies signedin picture schema sysproxy waiting",
		"engine files",
	},
	"guest/internal/": {
		"fetch site",
		"flow keep replay infer view locate input form paging openapi sheet route",
		"playbook",
		"page extract markdown reading",
		"tree shape prose redact charset mdtext markup tex symbolfont linkheader module",
	},
}

// runsDownward reports whether an import keeps to the layers. The guest's separate modules stand apart, at the layer
// of markdown.
func runsDownward(file, imported string) bool {
	if strings.HasPrefix(file, "guest/modules/") {
		file = "guest/internal/markdown/"
	}
	for folder, ranks := range layers {
		rank := func(rest string) int {
			name, _, _ := strings.Cut(rest, "/")
			return slices.IndexFunc(ranks, func(layer string) bool { return slices.Contains(strings.Fields(layer), name) })
		}
		from, fromInside := strings.CutPrefix(file, folder)
		to, toInside := strings.CutPrefix(imported, "airlock/"+folder)
		if fromInside && toInside {
			return rank(from) >= 0 && rank(from) <= rank(to)
		}
	}
	return true
}

const browser = "hostfuncs/browser"

// browserParts gives, for each package inside the browser capability, the others that it may import. Only
// chrome speaks to the browser, and the write gate and the credentials do not know that there is one.
var browserParts = map[string][]string{
	browser:                           {"chrome", "credentials", "gate", "mask", "merge", "relay"},
	browser + "/internal/chrome":      {"cdp", "gate", "relay"},
	browser + "/internal/credentials": {"gate", "mask"},
}

func allowed(file, imported string) bool {
	if part, found := strings.CutPrefix(imported, "airlock/"+browser+"/internal/"); found {
		return slices.Contains(browserParts[path.Dir(file)], part)
	}
	from, _, _ := strings.Cut(file, "/")
	others, known := mayImport[from]
	if ours, found := strings.CutPrefix(imported, "airlock/"); found {
		to, _, _ := strings.Cut(ours, "/")
		return known && (to == from || slices.Contains(others, to))
	}
	return known && imported != "C" && (!slices.Contains(mayNotImport[from], imported) || path.Dir(file) == "guest" && imported == "os")
}

// sources lists the files that the go command could compile into a program, whatever their build constraints.
func sources(t *testing.T, tree fs.FS) (files []string) {
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		switch name := path.Base(file); {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && (name[0] == '.' || name == "node_modules"):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			files = append(files, file)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// violations reads the files themselves, so one pass covers wasip1 and every native system.
func violations(t *testing.T, tree fs.FS) (found []string) {
	for _, file := range sources(t, tree) {
		text, err := fs.ReadFile(tree, file)
		if err != nil {
			t.Fatal(err)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, text, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range parsed.Imports {
			if imported, _ := strconv.Unquote(spec.Path.Value); !allowed(file, imported) || !runsDownward(file, imported) {
				found = append(found, file+" may not import "+imported)
			}
		}
	}
	return found
}

func TestImportRules(t *testing.T) {
	tree := os.DirFS(testkit.Root(t))
	if !slices.Contains(sources(t, tree), "guest/main.go") {
		t.Fatal("the guest's entry point was not read")
	}
	for _, violation := range violations(t, tree) {
		t.Error(violation)
	}
}

func TestABrokenRuleIsFound(t *testing.T) {
	for file, imported := range map[string]string{
		"host/proxy_windows.go":            "airlock/guest/internal/fetch",
		"cmd/shim/main.go":                 "airlock/hostfuncs",
		"guest/main.go":                    "airlock/hostfuncs/egress",
		"hostfuncs/fetch.go":               "airlock/host",
		"shared/abi/abi.go":                "airlock/conformance/testkit",
		"wasm/wasm.go":                     "airlock/shared/abi",
		"guest/internal/site/store.go":     "os",
		"host/internal/approvals/ask.go":   "airlock/host/internal/browsing",
		"host/internal/unlisted/new.go":    "airlock/host/internal/store",
		"guest/internal/playbook/file.go":  "airlock/guest/internal/replay",
		"guest/modules/pdf/main.go":        "airlock/guest/internal/playbook",
		"host/host.go":                     "net/http",
		"hostfuncs/native.go":              "C",
		browser + "/page.go":               "airlock/" + browser + "/internal/cdp",
		browser + "/internal/gate/gate.go": "airlock/" + browser + "/internal/chrome",
		"internal/util.go":                 "strings",
	} {
		tree := fstest.MapFS{file: {Data: []byte("//go:build wasip1\n\npackage p\n\nimport _ " + strconv.Quote(imported))}}
		if len(violations(t, tree)) != 1 {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}
