//go:build wasip1

// Command pdf is the module that converts PDFs. It imports its engine from the module "pdfium".
package main

import (
	"iter"
	"runtime/debug"

	"airlock/guest/internal/module"
	"airlock/guest/modules/pdf/internal/pdf"
	"airlock/guest/modules/pdf/internal/pdfium"
	"airlock/shared/abi"
)

func main() {}

// A conversion pauses at each page that needs OCR, which only the host can get. These last from one turn to the next.
var (
	resume     func() (*abi.ModuleOutput, error, bool)
	recognised *abi.Converted
)

//go:wasmexport serve
func serve(requestBytes, attachmentBytes int32) {
	module.Serve(requestBytes, attachmentBytes, func(in abi.ModuleInput, data []byte) (*abi.ModuleOutput, error) {
		recognised = in.Recognised
		if recognised == nil {
			// Little outlives a page, so the collector would otherwise run every few pages.
			debug.SetGCPercent(-1)
			debug.SetMemoryLimit(64<<20 + int64(attachmentBytes))
			resume, _ = iter.Pull2(func(reply func(*abi.ModuleOutput, error) bool) { reply(convert(in, data, reply)) })
		}
		out, err, _ := resume()
		return out, err
	})
}

func convert(in abi.ModuleInput, data []byte, reply func(*abi.ModuleOutput, error) bool) (*abi.ModuleOutput, error) {
	painter, scans := &pdfium.Painter{Data: data}, pdf.Scans{AreShown: in.Picture}
	switch {
	case in.Picture:
		in.FillChars, in.OutlineOnly = 1, false // one page
	case in.CanRecognise:
		scans.Recognise = func(number int) (*abi.Converted, error) {
			scan, err := painter.Scan(number)
			if err != nil {
				return nil, err
			}
			reply(&abi.ModuleOutput{Scan: scan}, nil)
			return recognised, nil
		}
	}
	converted, err := pdf.Convert(in.ConvertInput, data, pdfium.Open, scans)
	if err != nil {
		return nil, err
	}
	out := &abi.ModuleOutput{Converted: *converted}
	if in.Picture {
		out.Picture, err = painter.Picture(out.FirstPage)
	}
	return out, err
}
