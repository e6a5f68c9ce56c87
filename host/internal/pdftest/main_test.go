// Package pdftest_test runs the built PDF modules on small PDFs. It lies here to reach the runner's limits.
package pdftest_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"airlock/conformance/pdfkit"
	"airlock/host/internal/modules"
	"airlock/shared/abi"
	"airlock/wasm"
)

var (
	set   = modules.New(wasm.Modules(), "")
	roomy = modules.Limits{Memory: 256 << 20, Time: time.Minute}
)

func TestMain(m *testing.M) {
	status := m.Run()
	set.Close()
	os.Exit(status)
}

func try(t *testing.T, limits modules.Limits, in abi.ConvertInput, file []byte) (*abi.Converted, error) {
	t.Helper()
	instance, err := set.Start(t.Context(), abi.ModulePDF, limits, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Close()
	return modules.Ask[abi.Converted](t.Context(), instance, &in, file)
}

func convert(t *testing.T, in abi.ConvertInput, document pdfkit.Document) *abi.Converted {
	t.Helper()
	converted, err := try(t, roomy, in, document.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return converted
}

func pages(all ...pdfkit.Page) pdfkit.Document { return pdfkit.Document{Pages: all} }

// wantPage checks the blocks that a document of one page gives.
func wantPage(t *testing.T, page pdfkit.Page, blocks ...string) {
	t.Helper()
	wantText(t, convert(t, abi.ConvertInput{}, pages(page)), append([]string{"<!-- page 1 -->"}, blocks...)...)
}

func wantText(t *testing.T, converted *abi.Converted, blocks ...string) {
	t.Helper()
	if want := strings.Join(blocks, "\n\n"); converted.Text != want {
		t.Errorf("got:\n%s\n\nwant:\n%s", converted.Text, want)
	}
}

func saying(text string) (page pdfkit.Page) {
	page.Lines(72, 300, text)
	return page
}
