//go:build wasip1

// Command office is the module that converts every document other than a PDF.
package main

import (
	"runtime/debug"

	"airlock/guest/internal/module"
	"airlock/guest/modules/office/internal/feed"
	"airlock/guest/modules/office/internal/notebook"
	"airlock/guest/modules/office/internal/office"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func main() {}

//go:wasmexport serve
func serve(requestBytes, attachmentBytes int32) {
	// Collect seldom, until the heap nears the 512 MB that the host gives beside the document.
	debug.SetGCPercent(200)
	debug.SetMemoryLimit(400<<20 + int64(attachmentBytes))
	module.Serve(requestBytes, attachmentBytes, convert)
}

func convert(in abi.ConvertInput, document []byte) (*abi.Converted, error) {
	if in.MaxBytes <= 0 || in.MaxBytes > abi.MaxConvertedBytes {
		in.MaxBytes = abi.MaxConvertedBytes
	}
	switch {
	case in.Type == abi.TypeOffice:
		return office.Convert(in, document)
	case in.Rows:
		return nil, fault.New(fault.UnsupportedType, abi.ReasonOtherType, "a %.20s has no sheet of rows", in.Type).
			Fix("Read it as text instead.")
	case in.Type == abi.TypeFeed:
		return feed.Convert(in, document)
	case in.Type == abi.TypeNotebook:
		return notebook.Convert(in, document)
	}
	return nil, fault.New(fault.UnsupportedType, abi.ReasonOtherType, "this module cannot read %.20q", in.Type).
		Fix("The host must choose the module by the table of document types.")
}
