//go:build wasip1

// Command ocr is the module that reads the text of an image or a scanned page, and makes an image's picture. It
// imports its engine from the module "tesseract".
package main

import (
	"airlock/guest/internal/module"
	"airlock/guest/modules/ocr/internal/ocr"
	"airlock/guest/modules/ocr/internal/tesseract"
	"airlock/shared/abi"
)

func main() {}

//go:wasmexport serve
func serve(requestBytes, attachmentBytes int32) {
	module.Serve(requestBytes, attachmentBytes, func(in abi.ModuleInput, file []byte) (*abi.ModuleOutput, error) {
		return ocr.Convert(in, file, &tesseract.Engine{})
	})
}
