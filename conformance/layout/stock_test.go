package layout_test

import (
	"context"
	"strings"
	"testing"

	extism "github.com/extism/go-sdk"

	"airlock/conformance/testkit"
	"airlock/hostfuncs"
	"airlock/shared/abi"
)

// Our own host tunes the runtime, which could hide a module that only it can load.
func TestTheGuestRunsInExtismAsItComes(t *testing.T) {
	var functions []extism.HostFunction
	for _, function := range hostfuncs.Functions() {
		pointer := []extism.ValueType{extism.ValueTypePTR}
		functions = append(functions, extism.NewHostFunctionWithStack(function.Name, func(context.Context, *extism.CurrentPlugin, []uint64) {
			t.Errorf("%s was called", function.Name)
		}, pointer, pointer))
	}
	manifest := extism.Manifest{Wasm: []extism.Wasm{extism.WasmData{Data: read(t, testkit.Root(t), "wasm/airlock.wasm")}}}
	plugin, err := extism.NewPlugin(t.Context(), manifest, extism.PluginConfig{EnableWasi: true}, functions)
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close(t.Context())

	playbook := abi.File{Name: "a.json", Content: []byte(`{"format":"airlock-playbook","version":1,"site":"https://a.test","endpoints":[]}`)}
	_, encoded, err := plugin.Call(abi.ExportPlaybookList, abi.Encode(&abi.ListInput{Playbooks: []abi.File{playbook}}))
	var out abi.Output
	if err != nil || abi.Decode(encoded, &out) != nil || !strings.Contains(out.JSON, "https://a.test") {
		t.Errorf("%+v, %v", out, err)
	}
}
