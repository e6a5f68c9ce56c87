package abi_test

import (
	"bytes"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

var malformed = map[string]string{
	"nothing":                  "",
	"a string of 4 GB":         "\x81\xA3url\xDB\xFF\xFF\xFF\xFF",
	"bytes of 2 GB":            "\x81\xA3url\xC6\x7F\xFF\xFF\xFF",
	"an array of 4 G values":   "\x81\xA5nodes\xDD\xFF\xFF\xFF\xFF",
	"a map of 4 G pairs":       "\xDF\xFF\xFF\xFF\xFF",
	"an extension":             "\x81\xA1x\xC9\x7F\xFF\xFF\xFF\x01",
	"depth in an unknown key":  "\x81\xA1x" + strings.Repeat("\x91", 1<<20) + "\xC0",
	"a million empty requests": "\x81\xA8requests\xDD\x00\x0F\x42\x40" + strings.Repeat("\xC0", 1_000_000),
	"a second message":         "\x80\x80",
	"a cut number":             "\x81\xA4step\xCF\x00",
	"the unused code":          "\x81\xA1x\xC1",
	"a field of another type":  "\x81\xA4name\x01",
}

func TestDecodeRefusesMalformedMessagesCheaply(t *testing.T) {
	for name, text := range malformed {
		message := []byte(text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := abi.Decode(message, new(abi.Command))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 1<<20 {
			t.Errorf("%s: %v, after allocating %d bytes", name, err, allocated)
		}
	}
}

func TestUnknownFieldsArePassedOver(t *testing.T) {
	var request abi.GetRequest
	err := abi.Decode(abi.Encode(map[string]any{"later": []any{1.5, nil, map[string]any{"a": []byte{1}}}, "url": "u"}), &request)
	if err != nil || request.URL != "u" {
		t.Errorf("%+v, %v", request, err)
	}
}

func TestAbsentDiffersFromZero(t *testing.T) {
	for _, message := range []any{
		&abi.FetchInput{}, &abi.FetchInput{Offset: new(0)},
		&abi.File{}, &abi.File{Content: []byte{}},
		&abi.Reply[abi.Empty]{}, &abi.Reply[abi.Empty]{OK: &abi.Empty{}},
	} {
		decoded := reflect.New(reflect.TypeOf(message).Elem()).Interface()
		if err := abi.DecodeTrusted(abi.Encode(message), decoded); err != nil || !reflect.DeepEqual(decoded, message) {
			t.Errorf("%#v comes back as %#v, %v", message, decoded, err)
		}
	}
}

func TestMessagesSurviveTheBoundaryButNoPartOfOneDoes(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		encoded := abi.Encode(rapid.Make[abi.Command]().Draw(t, "command"))
		var decoded abi.Command
		if err := abi.Decode(encoded, &decoded); err != nil || !bytes.Equal(abi.Encode(decoded), encoded) {
			t.Fatalf("comes back as %+v, %v", decoded, err)
		}
		if cut := rapid.IntRange(0, len(encoded)-1).Draw(t, "cut"); abi.Decode(encoded[:cut], new(abi.Command)) == nil {
			t.Fatalf("the first %d bytes pass", cut)
		}
	})
}

// FuzzDecode reads bytes as each message that a guest sends. What is accepted must mean one thing:
// written out and read again, it is unchanged.
func FuzzDecode(f *testing.F) {
	request := abi.Request{Method: "POST", Headers: map[string]string{"a": "b"}, Tokens: []abi.TokenUse{{In: abi.InForm}}}
	f.Add(abi.Encode(abi.GetRequest{URL: "https://a.test/", Lookup: 7, Proxy: 1}))
	f.Add(abi.Encode(abi.ReadRequest{Body: 1 << 31, Max: -1}))
	f.Add(abi.Encode(abi.Command{Name: abi.CommandApprove, Request: &request, Requests: []abi.Request{request}}))
	f.Add(abi.Encode(abi.Output{ABI: abi.Version, Error: &fault.Error{Code: fault.Aborted}, Page: &abi.Page{Body: "é"}}))
	for _, text := range malformed {
		f.Add([]byte(text[:min(len(text), 64)]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, message := range []any{
			new(abi.ResolveRequest), new(abi.GetRequest), new(abi.PingRequest), new(abi.ReadRequest),
			new(abi.Command), new(abi.EventsRequest), new(abi.Output),
		} {
			if abi.Decode(data, message) != nil {
				continue
			}
			encoded, again := abi.Encode(message), reflect.New(reflect.TypeOf(message).Elem()).Interface()
			if err := abi.DecodeTrusted(encoded, again); err != nil || !bytes.Equal(abi.Encode(again), encoded) {
				t.Fatalf("%#v comes back as %#v, %v", message, again, err)
			}
		}
	})
}
