//go:build wasip1

// Command guest is a module that a page has taken over: it does whatever a [plan.Plan] says.
package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/extism/go-pdk"

	"airlock/conformance/hostile/plan"
	"airlock/shared/abi"
)

func main() {}

//go:wasmimport extism:host/user dns_resolve
func dnsResolve(uint64) uint64

//go:wasmimport extism:host/user pinned_get
func pinnedGet(uint64) uint64

//go:wasmimport extism:host/user proxy_get
func proxyGet(uint64) uint64

//go:wasmimport extism:host/user proxy_ping
func proxyPing(uint64) uint64

//go:wasmimport extism:host/user body_read
func bodyRead(uint64) uint64

//go:wasmimport extism:host/user cdp_call
func cdpCall(uint64) uint64

//go:wasmimport extism:host/user cdp_events
func cdpEvents(uint64) uint64

//go:wasmimport extism:host/env store_u64
func storeU64(offset, value uint64)

var functions = map[string]func(uint64) uint64{
	abi.FuncResolve: dnsResolve, abi.FuncPinnedGet: pinnedGet, abi.FuncProxyGet: proxyGet, abi.FuncProxyPing: proxyPing,
	abi.FuncBodyRead: bodyRead, abi.FuncCDPCall: cdpCall, abi.FuncCDPEvents: cdpEvents,
}

var (
	latestHandle uint32
	latestPage   abi.Document
	calls        int
	kept         [][]byte
)

//go:wasmexport fetch
func fetch() int32 {
	var in abi.FetchInput
	must(abi.DecodeTrusted(pdk.Input(), &in))
	_, fragment, _ := strings.Cut(in.URL, "#")
	encoded, err := base64.RawURLEncoding.DecodeString(fragment)
	must(err)
	return obey(encoded)
}

//go:wasmexport page
func page() int32 { return obeyPlaybook() }

//go:wasmexport recon
func recon() int32 { return obeyPlaybook() }

//go:wasmexport replay
func replay() int32 { return obeyPlaybook() }

//go:wasmexport flow
func flow() int32 { return obeyPlaybook() }

//go:wasmexport playbook_get
func playbookGet() int32 { return obeyPlaybook() }

//go:wasmexport playbook_note
func playbookNote() int32 { return obeyPlaybook() }

func obeyPlaybook() int32 {
	var in abi.SiteInput
	must(abi.DecodeTrusted(pdk.Input(), &in))
	return obey(in.Playbook.Content)
}

func obey(encoded []byte) int32 {
	calls++
	var p plan.Plan
	must(abi.DecodeTrusted(encoded, &p))
	report := plan.Report{Input: pdk.Input()}
	if len(encoded) > plan.MaxEchoed {
		report.Input = nil
	}
	for _, move := range p.Moves {
		var reply []byte
		for range max(move.Times, 1) {
			reply = perform(move)
		}
		report.Replies = append(report.Replies, reply)
	}
	if p.Output == nil {
		text := base64.StdEncoding.EncodeToString(abi.Encode(&report))
		p.Output = abi.Encode(&abi.Output{
			ABI: abi.Version, Text: text, JSON: "{}", Page: &abi.Page{Body: text}, Playbook: p.Playbook,
		})
	}
	pdk.Output(p.Output)
	return 0
}

func perform(move plan.Move) []byte {
	function := functions[move.Do]
	if function == nil {
		return stunt(move.Do)
	}
	if move.Handle != "" {
		var fields map[string]any
		must(abi.DecodeTrusted(move.Message, &fields))
		fields[move.Handle] = latestHandle
		move.Message = abi.Encode(fields)
	}
	if move.On != "" {
		var command abi.Command
		must(abi.DecodeTrusted(move.Message, &command))
		command.Element = plan.ElementWith(latestPage, move.On)
		move.Message = abi.Encode(&command)
	}
	sent := pdk.AllocateBytes(move.Message)
	defer sent.Free()
	received := pdk.FindMemory(function(sent.Offset()))
	defer received.Free()
	reply := received.ReadBytes()

	var result abi.Reply[abi.Result]
	if abi.DecodeTrusted(reply, &result) == nil && result.OK != nil && len(result.OK.Documents) > 0 {
		latestPage = result.OK.Documents[0]
	}
	var handles abi.Reply[struct {
		Lookup uint32 `msgpack:"handle"`
		Body   uint32 `msgpack:"body"`
	}]
	if abi.DecodeTrusted(reply, &handles) == nil && handles.OK != nil && handles.OK.Lookup|handles.OK.Body != 0 {
		latestHandle = handles.OK.Lookup | handles.OK.Body
	}
	return reply
}

func stunt(name string) []byte {
	switch name {
	case plan.Spin:
		for {
			calls++
		}
	case plan.Sleep:
		time.Sleep(time.Hour)
	case plan.Recurse:
		calls = recurse(math.MaxInt)
	case plan.Panic:
		panic("the page made me")
	case plan.Exit:
		os.Exit(0)
	case plan.Grow:
		for {
			kept = append(kept, make([]byte, 8<<20))
		}
	case plan.Hoard:
		for {
			pdk.Allocate(8 << 20)
		}
	case plan.Scribble:
		// A block's header is its status, its size and the bytes in use. A size of minus the header's own
		// makes the block its own successor.
		const header = 12
		block := pdk.Allocate(8)
		storeU64(block.Offset()-8, 1<<32-header)
		pdk.Allocate(8)
	case plan.Shout:
		for line := []byte(strings.Repeat("x", 1<<16)); ; {
			_, _ = os.Stdout.Write(line)
			_, _ = os.Stderr.Write(line)
		}
	case plan.Snoop:
		input, _ := io.ReadAll(os.Stdin)
		_, err := os.NewFile(3, "first preopened folder").Read(make([]byte, 1))
		return fmt.Appendf(nil, "calls %d, environment %q, arguments %q, stdin %q, folder %t", calls, os.Environ(),
			os.Args, input, err == nil)
	}
	return nil
}

func recurse(depth int) int {
	if depth == 0 {
		return 0
	}
	return recurse(depth-1) + 1
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
