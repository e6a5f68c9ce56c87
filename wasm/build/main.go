// Command build compiles a Go package to a Wasm guest and meters it. The same source and Go release
// always give the same bytes.
//
//	go run ./wasm/build -o FILE.wasm [-s2 FILE] PACKAGE
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/klauspost/compress/s2"

	"airlock/wasm/internal/meter"
)

func main() {
	log.SetFlags(0)
	output := flag.String("o", "airlock.wasm", "the file to write")
	compressed := flag.String("s2", "", "a file to write a compressed copy to")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: build -o FILE.wasm [-s2 FILE] PACKAGE")
	}
	if err := build(flag.Arg(0), *output, *compressed); err != nil {
		log.Fatal(err)
	}
}

func build(pkg, output, compressed string) error {
	// Beside the output, so that the rename is atomic.
	scratch, err := os.MkdirTemp(filepath.Dir(output), ".build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	file := filepath.Join(scratch, "guest.wasm")

	compile := exec.Command("go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", file, pkg)
	compile.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOWASM=", "GOEXPERIMENT=", "CGO_ENABLED=0")
	compile.Stdout, compile.Stderr = os.Stderr, os.Stderr
	if err := compile.Run(); err != nil {
		return fmt.Errorf("compiling %s: %w", pkg, err)
	}
	module, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if module, err = meter.Rewrite(module); err != nil {
		return fmt.Errorf("metering %s: %w", pkg, err)
	}
	if err := place(module, file, output); err != nil || compressed == "" {
		return err
	}
	return place(s2.EncodeBetter(nil, module), file, compressed)
}

func place(content []byte, scratch, path string) error {
	if err := os.WriteFile(scratch, content, 0o644); err != nil {
		return err
	}
	return os.Rename(scratch, path)
}
