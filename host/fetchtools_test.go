package host_test

import (
	"encoding/json"
	"slices"
	"testing"

	"airlock/host"
)

// The recon tools need the rest of it.
func TestTheFetchToolsStayWithinTheirShareOfTheBudget(t *testing.T) {
	size := 0
	for _, tool := range host.Tools() {
		schema, err := json.Marshal(tool.InputSchema())
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains([]string{"web_fetch", "net_fetch", "net_proxy_status"}, tool.Name) {
			size += len(tool.Name) + len(tool.Description) + len(schema)
		}
	}
	t.Logf("%d characters", size)
	if size > 2000 {
		t.Fail()
	}
}
