//go:build wasip1

// Command guest is Airlock's Wasm module: all policy, parsing and playbook logic, and no authority.
// This package only connects the exports and imports to the plain Go packages beside it.
package main

import (
	"runtime/debug"

	"github.com/extism/go-pdk"

	"airlock/guest/internal/fetch"
	"airlock/guest/internal/route"
	"airlock/guest/internal/site"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func main() {}

// An instance serves one call, so collecting its garbage is wasted work until memory runs short.
func init() {
	debug.SetGCPercent(-1)
	expectInput(0)
}

// expectInput lets the heap grow in proportion to the input before the collector starts. It stays
// below the limit that [abi.MemoryLimit] gives the host.
func expectInput(size int) { debug.SetMemoryLimit(48<<20 + 24*int64(size)) }

func serve[In any](run func(In) (abi.Output, error)) int32 {
	var in In
	var out abi.Output
	input := pdk.Input()
	expectInput(len(input))
	err := abi.DecodeTrusted(input, &in)
	if err != nil {
		err = fault.New(fault.GuestFailed, "bad-input", "the guest cannot read its input: %v", err).
			Fix("The host must send the messages of ABI version %d.", abi.Version)
	} else {
		out, err = run(in)
	}
	out.ABI, out.Error = abi.Version, fault.From(err)
	pdk.Output(abi.Encode(&out))
	return 0
}

func withBrowser(run func(abi.SiteInput, site.Browser) (abi.Output, error)) int32 {
	return serve(func(in abi.SiteInput) (abi.Output, error) { return run(in, host{}) })
}

//go:wasmexport warm
func warmExport() int32 {
	warm()
	pdk.Output(abi.Encode(&abi.Output{ABI: abi.Version}))
	return 0
}

//go:wasmexport fetch
func fetchExport() int32 {
	return serve(func(in abi.FetchInput) (abi.Output, error) { return fetch.Fetch(in, host{}) })
}

//go:wasmexport proxy_status
func proxyStatusExport() int32 {
	return serve(func(in abi.StatusInput) (abi.Output, error) { return route.Status(in, host{}) })
}

//go:wasmexport recon
func reconExport() int32 { return withBrowser(site.Recon) }

//go:wasmexport page
func pageExport() int32 { return withBrowser(site.Page) }

//go:wasmexport replay
func replayExport() int32 { return withBrowser(site.Replay) }

//go:wasmexport flow
func flowExport() int32 { return withBrowser(site.Flow) }

//go:wasmexport playbook_verify
func playbookVerifyExport() int32 { return withBrowser(site.Verify) }

//go:wasmexport playbook_get
func playbookGetExport() int32 { return serve(site.Get) }

//go:wasmexport playbook_note
func playbookNoteExport() int32 { return serve(site.Note) }

//go:wasmexport playbook_export
func playbookExportExport() int32 { return serve(site.Export) }

//go:wasmexport playbook_merge
func playbookMergeExport() int32 { return serve(site.Merge) }

//go:wasmexport playbook_list
func playbookListExport() int32 { return serve(site.List) }
