package layout_test

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"airlock/conformance/testkit"
	"airlock/host"
)

func TestEveryPromiseNamesTestsThatExist(t *testing.T) {
	root := testkit.Root(t)
	var tests strings.Builder
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, "_test.go") {
			tests.Write(read(t, "", path))
		}
		return err
	})
	named := regexp.MustCompile("`(Test\\w+)`").FindAllStringSubmatch(string(read(t, root, "SECURITY.md")), -1)
	if err != nil || len(named) == 0 {
		t.Fatalf("%d tests are named; %v", len(named), err)
	}
	for _, match := range named {
		if !strings.Contains(tests.String(), "\nfunc "+match[1]+"(") {
			t.Errorf("SECURITY.md names %s, which does not exist", match[1])
		}
	}
}

func TestTheToolsPageNamesEveryTool(t *testing.T) {
	page := string(read(t, testkit.Root(t), "docs/tools.md"))
	for _, tool := range host.Tools() {
		if !tool.CommandOnly && !strings.Contains(page, "| `"+tool.Name+"` |") {
			t.Errorf("docs/tools.md has no row for %s", tool.Name)
		}
	}
}
