package host_test

import (
	"encoding/json"
	"testing"

	"airlock/host"
)

// Every turn of a model pays for the definitions.
func TestDefinitionsStayWithinTheirBudget(t *testing.T) {
	var all int
	for _, tool := range host.Tools() {
		schema, err := json.Marshal(tool.InputSchema())
		if err != nil {
			t.Fatal(err)
		}
		if tool.CommandOnly {
			continue
		}
		all += len(tool.Name) + len(tool.Description) + len(schema)
	}
	t.Logf("%d characters", all)
	if all > 11_500 {
		t.Fail()
	}
}
