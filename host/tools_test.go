package host_test

import (
	"encoding/json"
	"testing"

	"airlock/host"
)

// Every turn of a model pays for the definitions.
func TestDefinitionsStayWithinTheirBudget(t *testing.T) {
	var all, withoutFlowsAndNotes int
	for _, tool := range host.Tools() {
		schema, err := json.Marshal(tool.InputSchema())
		if err != nil {
			t.Fatal(err)
		}
		if tool.CommandOnly {
			continue
		}
		size := len(tool.Name) + len(tool.Description) + len(schema)
		if all += size; tool.Name != "web_flow" && tool.Name != "web_playbook_note" {
			withoutFlowsAndNotes += size
		}
	}
	t.Logf("%d characters, %d without flows and notes", all, withoutFlowsAndNotes)
	if all > 10_000 || withoutFlowsAndNotes > 8_000 {
		t.Fail()
	}
}
