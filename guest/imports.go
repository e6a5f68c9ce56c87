//go:build wasip1

package main

import (
	"io"
	"os"

	"github.com/extism/go-pdk"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

//go:wasmimport extism:host/user dns_resolve
func dnsResolve(message uint64) uint64

//go:wasmimport extism:host/user pinned_get
func pinnedGet(message uint64) uint64

//go:wasmimport extism:host/user proxy_get
func proxyGet(message uint64) uint64

//go:wasmimport extism:host/user proxy_ping
func proxyPing(message uint64) uint64

//go:wasmimport extism:host/user body_read
func bodyRead(message uint64) uint64

//go:wasmimport extism:host/user cdp_call
func cdpCall(message uint64) uint64

//go:wasmimport extism:host/user cdp_events
func cdpEvents(message uint64) uint64

func ask[T any](function func(uint64) uint64, request any) (*T, error) {
	sent := pdk.AllocateBytes(abi.Encode(request))
	defer sent.Free()
	received := pdk.FindMemory(function(sent.Offset()))
	defer received.Free()
	expectInput(int(received.Length()))

	var reply abi.Reply[T]
	err := abi.DecodeTrusted(received.ReadBytes(), &reply)
	switch {
	case reply.Error != nil:
		return nil, reply.Error
	case err != nil || reply.OK == nil:
		return nil, fault.New(fault.GuestFailed, "bad-reply",
			"a host function's reply holds neither a value nor an error").
			Fix("The host must send the messages of ABI version %d.", abi.Version)
	}
	return reply.OK, nil
}

// host gives the guest's packages their capabilities.
type host struct{}

func (host) Resolve(url string) (*abi.Resolved, error) {
	return ask[abi.Resolved](dnsResolve, &abi.ResolveRequest{URL: url})
}

func (host) Get(request abi.GetRequest) (*abi.Response, error) {
	if request.Proxy != 0 {
		return ask[abi.Response](proxyGet, &request)
	}
	return ask[abi.Response](pinnedGet, &request)
}

func (host) Ping(proxy int) error {
	_, err := ask[abi.Empty](proxyPing, &abi.PingRequest{Proxy: proxy})
	return err
}

func (host) Read(request abi.ReadRequest) (*abi.Body, error) {
	body, err := ask[abi.Body](bodyRead, &request)
	if err != nil || body.Stdin == 0 {
		return body, err
	}
	expectInput(body.Stdin)
	body.Data = make([]byte, body.Stdin)
	_, err = io.ReadFull(os.Stdin, body.Data)
	return body, err
}

func (host) Call(command abi.Command) (*abi.Result, error) {
	return ask[abi.Result](cdpCall, &command)
}

func (host) Events(waitMs int) (*abi.Events, error) {
	return ask[abi.Events](cdpEvents, &abi.EventsRequest{WaitMs: waitMs})
}

func (host) Keep(parts ...string) error {
	for _, part := range parts {
		if _, err := os.Stdout.WriteString(part); err != nil {
			return err
		}
	}
	return nil
}
