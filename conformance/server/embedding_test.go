package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestAnotherModuleEmbedsAirlockAsDocumented(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/html", "<h1>Tides</h1><p>High water is at <b>noon</b>."))
	root := lab.Root(t)
	page, err := os.ReadFile(filepath.Join(root, "docs/embedding.md"))
	lab.Check(t, err)
	_, program, _ := strings.Cut(string(page), "```go\n")
	program, _, _ = strings.Cut(program, "```")

	parent := t.TempDir()
	outside := filepath.Join(parent, "outside")
	lab.Check(t, os.Mkdir(outside, 0o700))
	lab.Check(t, os.Symlink(root, filepath.Join(parent, "airlock"))) // whose guest is built
	lab.Check(t, os.WriteFile(filepath.Join(outside, "main.go"), []byte(program), 0o600))
	// In the lab there is nothing to download from, so this stands in for what `go mod tidy` would fetch.
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	lab.Check(t, err)
	lab.Check(t, os.WriteFile(filepath.Join(outside, "go.sum"), sums, 0o600))

	const edit = "go mod edit -require airlock@v0.0.0 -replace airlock=../airlock"
	lab.Contains(t, string(page), edit+"\n")
	home := lab.NewHome(t, nil)
	var output []byte
	for _, line := range []string{"go mod init example.com/outside", edit, "go run -mod=mod . https://a.test"} {
		cmd := lab.Command(t, "go", strings.Fields(line)[1:]...)
		cmd.Dir, cmd.Env = outside, append(os.Environ(), "DSH_HOME="+home.Dir, "GOPROXY=off", "GOWORK=off")
		output, err = cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	lab.Contains(t, string(output), "# Tides", "High water is at **noon**.")
}
