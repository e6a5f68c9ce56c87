//go:build wasip1

// Command pdf is the module that converts PDFs. It imports its engine from the module "pdfium".
package main

import (
	"runtime/debug"

	"airlock/guest/internal/module"
	"airlock/guest/modules/pdf/internal/pdf"
	"airlock/guest/modules/pdf/internal/pdfium"
	"airlock/shared/abi"
)

func main() {}

//go:wasmexport serve
func serve(requestBytes, attachmentBytes int32) {
	// Little outlives a page, so the collector would otherwise run every few pages.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(64<<20 + int64(attachmentBytes))
	module.Serve(requestBytes, attachmentBytes, convert)
}

func convert(in abi.ConvertInput, data []byte) (*abi.Converted, error) {
	return pdf.Convert(in, data, pdfium.Open)
}
