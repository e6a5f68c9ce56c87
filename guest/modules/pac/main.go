//go:build wasip1

// Command pac is the module that runs a proxy script.
package main

import (
	"time"

	"airlock/guest/internal/module"
	"airlock/guest/modules/pac/internal/pac"
	"airlock/shared/abi"
)

var script pac.Script

func main() {}

//go:wasmexport serve
func serve(requestBytes, attachmentBytes int32) { module.Serve(requestBytes, attachmentBytes, handle) }

func handle(request abi.ScriptRequest, source []byte) (*abi.ScriptReply, error) {
	time.Local = time.FixedZone("", request.ZoneSeconds) // for the script's own Date
	if request.URL == "" {
		return script.Load(request, source)
	}
	return script.Choose(request)
}
