package hostfuncs_test

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"airlock/hostfuncs"
	"airlock/hostfuncs/audit"
	"airlock/shared/abi"
)

func TestAHeldDownloadIsReadOnlyAsGranted(t *testing.T) {
	const handle = 7
	read := abi.ReadRequest{Body: handle, Max: 10}
	convert := abi.ReadRequest{Body: handle, Max: 100, Convert: &abi.ConvertInput{Type: abi.TypePDF}}
	tooLarge := abi.ReadRequest{Body: handle, Max: 101, Convert: convert.Convert}
	for name, row := range map[string]struct {
		document string
		requests []abi.ReadRequest
		want     []string
	}{
		"no document":          {"", []abi.ReadRequest{convert}, []string{"not-a-document"}},
		"too large":            {abi.TypeFeed, []abi.ReadRequest{tooLarge}, []string{"byte-budget"}},
		"too many conversions": {abi.TypeFeed, []abi.ReadRequest{convert, convert, convert}, []string{"", "", "not-a-document"}},
		"the source twice":     {abi.TypeFeed, []abi.ReadRequest{convert, read, read}, []string{"", "", "bad-handle"}},
		"another handle":       {"", []abi.ReadRequest{{Body: 9, Max: 10}}, []string{"bad-handle"}},
	} {
		reading := &hostfuncs.Reading{
			DocumentBytes: 100,
			Download:      &hostfuncs.Download{Response: abi.Response{Body: handle, Document: row.document}, End: abi.EndComplete},
			Convert: func(_ context.Context, in abi.ConvertInput, _ []byte) (*abi.Converted, error) {
				if in.Type != row.document {
					t.Errorf("%s: the guest chose the converter", name)
				}
				return &abi.Converted{}, nil
			},
		}
		trail := audit.Open(filepath.Join(t.TempDir(), "audit.jsonl")).Trail("test")
		call := hostfuncs.NewCall(hostfuncs.Grant{Functions: []string{abi.FuncBodyRead}, Bytes: 10, Reading: reading}, trail)
		var reasons []string
		for _, request := range row.requests {
			encoded, err := call.Invoke(t.Context(), abi.FuncBodyRead, abi.Encode(&request))
			var reply abi.Reply[abi.Body]
			if err != nil || abi.Decode(encoded, &reply) != nil {
				t.Fatal(name, err)
			}
			reason := ""
			if reply.Error != nil {
				reason = reply.Error.Reason
			}
			reasons = append(reasons, reason)
		}
		if !slices.Equal(reasons, row.want) {
			t.Errorf("%s: %q", name, reasons)
		}
	}
}

func TestTheGuestsOutputIsKeptOnlyUpToItsBudget(t *testing.T) {
	reading := &hostfuncs.Reading{WriteBytes: 5}
	call := hostfuncs.NewCall(hostfuncs.Grant{Reading: reading}, audit.Trail{})
	for range 3 {
		if size, err := call.Write([]byte("abc")); size != 3 || err != nil {
			t.Fatal(size, err)
		}
	}
	if string(reading.Written) != "abcab" {
		t.Errorf("%q", reading.Written)
	}
}
