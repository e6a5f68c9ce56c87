package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	_ "github.com/klippa-app/go-pdfium/errors" // keeps the Go module that holds PDFium in go.mod and go.sum

	"airlock/wasm/internal/meter"
)

// pdfium is the build of PDFium inside go-pdfium, which go.sum pins. None of that project's Go code is shipped.
type pdfium struct{}

// identity is the Go module's folder, whose name ends in its version.
func (pdfium) identity() ([]byte, error) {
	command := exec.Command("go", "list", "-m", "-f={{.Dir}}", "github.com/klippa-app/go-pdfium")
	command.Stderr = os.Stderr
	return command.Output()
}

func (p pdfium) module(string) ([]byte, error) {
	dir, err := p.identity()
	if err != nil {
		return nil, fmt.Errorf("finding PDFium: %w", err)
	}
	module, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "internal", "pdfium_wasm", "pdfium.wasm"))
	if err != nil {
		return nil, err
	}
	return meter.Library(module, meter.Extras{})
}
