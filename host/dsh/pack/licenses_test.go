package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"airlock/conformance/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestThePackageHoldsTheLicencesOfWhatItShips(t *testing.T) {
	c := must(openCheckout(testkit.Root(t)))
	archive := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(c.tarball(native, []byte("binary")))))))
	header := must(archive.Next())
	for header.Name != "package/"+licensesFile {
		header = must(archive.Next())
	}
	text := string(must(io.ReadAll(archive)))
	for _, want := range []string{
		"== go/LICENSE ==", "== github.com/tetratelabs/wazero@", "/NOTICE ==", "/s2/LICENSE ==", // the host
		"== github.com/tdewolff/parse/v2@",                              // only inside Wasm
		"== github.com/klippa-app/go-pdfium@", "== pdfium/", "FreeType", // PDFium
		"== tesseract/", "Leptonica", "== golang.org/x/image@", // OCR
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the licences lack %q", want)
		}
	}
	for _, unwanted := range []string{"pgregory.net/rapid", c.root} {
		if strings.Contains(text, unwanted) {
			t.Errorf("the licences name %q, which is not shipped", unwanted)
		}
	}
}
