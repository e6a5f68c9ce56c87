package hostfuncs_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"path/filepath"
	"testing"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/policy"
)

func invoke[T any](t *testing.T, call *hostfuncs.Call, function string, request any) (reply abi.Reply[T]) {
	t.Helper()
	encoded, err := call.Invoke(t.Context(), function, abi.Encode(request))
	if err == nil {
		err = abi.DecodeTrusted(encoded, &reply)
	}
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func TestALookupsHandleServesOnce(t *testing.T) {
	network := egress.New(nil)
	defer network.Close()
	network.Resolve = func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
	}
	network.Dial = func(context.Context, string) (net.Conn, error) { return nil, errors.New("no socket is opened here") }
	call := hostfuncs.NewCall(hostfuncs.Grant{
		Functions: []string{abi.FuncResolve, abi.FuncPinnedGet}, Network: network, Requests: 2,
		Rules: egress.Rules{Policy: policy.Policy{MaxURLLength: 100}},
	}, audit.Open(filepath.Join(t.TempDir(), "audit.jsonl")).Trail("tool"))
	defer call.Close()

	const url = "http://a.test/"
	resolved := invoke[abi.Resolved](t, call, abi.FuncResolve, abi.ResolveRequest{URL: url})
	for _, refused := range []bool{false, true} {
		reply := invoke[abi.Response](t, call, abi.FuncPinnedGet, abi.GetRequest{URL: url, Lookup: resolved.OK.Handle})
		if (reply.Error.Reason == "bad-handle") != refused {
			t.Errorf("refused: %t, but %v", refused, reply.Error)
		}
	}
}
