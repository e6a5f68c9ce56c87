package hostfuncs_test

import (
	"context"
	"path/filepath"
	"testing"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// idleBrowser allows every request for events.
type idleBrowser struct{ hostfuncs.Browser }

func (idleBrowser) Events(context.Context, abi.EventsRequest) (*abi.Events, error) {
	return &abi.Events{}, nil
}

func TestAGuestIsStoppedAfter4000CallsOr100Refusals(t *testing.T) {
	trail := audit.Open(filepath.Join(t.TempDir(), "audit.jsonl")).Trail("tool")
	grant := hostfuncs.Grant{Functions: []string{abi.FuncCDPEvents}, Browser: idleBrowser{}}
	message := abi.Encode(abi.EventsRequest{})
	for function, limit := range map[string]int{abi.FuncCDPEvents: 4000, abi.FuncResolve: 100} {
		call := hostfuncs.NewCall(grant, trail)
		for n := range limit {
			if _, err := call.Invoke(t.Context(), function, message); err != nil {
				t.Fatalf("%s, call %d: %v", function, n, err)
			}
		}
		if _, err := call.Invoke(t.Context(), function, message); err == nil || fault.From(err).Reason != "call-budget" {
			t.Errorf("%s, one call more: %v", function, err)
		}
	}
}
