package vectors

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"airlock/conformance/testkit"
	"airlock/wasm"
)

func TestNodeHost(t *testing.T) {
	t.Parallel()
	if _, err := wasm.Module(); err != nil {
		testkit.Missing(t, "%v", err)
	}
	if _, err := os.Stat("../nodehost/node_modules/@extism/extism"); err != nil {
		testkit.Missing(t, "the Node host's packages are not installed: run `task setup`")
	}
	node, err := exec.LookPath("node")
	if err != nil {
		testkit.Missing(t, "%v", err)
	}
	judge(t, func(t *testing.T, name string, _ vectorFile) (transcripts []transcript) {
		var stderr bytes.Buffer
		command := exec.CommandContext(t.Context(), node, "../nodehost/vectors.js", name)
		command.Stderr = &stderr
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		check(t, json.Unmarshal(output, &transcripts))
		return transcripts
	})
}

func TestPatterns(t *testing.T) {
	const value = `{"n": 1, "text": "abc", "list": [{"a": 1, "b": 2}, {"a": 2}], "inner": "{\"ok\": true}"}`
	for pattern, fits := range map[string]bool{
		`{"n": 1, "gone": null, "list": [{"a": 1}, {}]}`:   true,
		`{"text": {"$contains": ["ab"], "$lacks": ["x"]}}`: true,
		`{"list": {"$includes": [{"a": 2}]}}`:              true,
		`{"inner": {"$json": {"ok": true}}}`:               true,
		`{"n": 2}`:                                         false,
		`{"n": null}`:                                      false,
		`{"list": [{"a": 1}]}`:                             false,
		`{"list": {"$includes": [{"a": 2, "b": 2}]}}`:      false,
		`{"text": {"$contains": ["x"]}}`:                   false,
		`{"text": {"$lacks": ["b"]}}`:                      false,
		`{"gone": {"$lacks": ["b"]}}`:                      false,
		`{"gone": {"a": null}}`:                            false,
		`{"inner": {"$json": {"ok": false}}}`:              false,
	} {
		var pair [2]any
		check(t, json.Unmarshal([]byte("["+pattern+","+value+"]"), &pair))
		if found := mismatches("value", pair[0], pair[1]); (len(found) == 0) != fits {
			t.Errorf("%s: %q", pattern, found)
		}
	}
}
