package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"airlock/wasm/internal/meter"
)

// source is where a module comes from.
type source interface {
	// identity changes whenever the module's bytes may have, and costs much less than they do.
	identity() ([]byte, error)
	// module returns it metered. It may use the file scratch.
	module(scratch string) ([]byte, error)
}

// target is a module and the files that are made of it.
type target struct {
	source  source
	outputs []file
}

type file struct {
	path string
	// encode is nil for the module as it is.
	encode func(module []byte) []byte
}

// build writes the outputs, unless their stamp says that this builder made them from this source.
func (t target) build() error {
	identity, err := t.source.identity()
	if err != nil {
		return err
	}
	dir, name := filepath.Split(t.outputs[0].path)
	stampFile := filepath.Join(dir, "."+name+".stamp")
	if last, err := os.ReadFile(stampFile); err == nil && bytes.Equal(last, t.stamp(identity)) {
		return nil
	}

	// Beside the output, so that the rename is atomic.
	scratchDir, err := os.MkdirTemp(filepath.Clean(dir), ".build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratchDir)
	scratch := filepath.Join(scratchDir, "module.wasm")
	module, err := t.source.module(scratch)
	if err != nil {
		return err
	}
	for _, output := range t.outputs {
		if err := output.write(module, scratch); err != nil {
			return err
		}
	}
	return file{path: stampFile}.write(t.stamp(identity), scratch)
}

// stamp covers the outputs too, so that one that is missing or changed is made again.
func (t target) stamp(identity []byte) []byte {
	builder, _ := os.Executable()
	stamp := fmt.Appendf(nil, "%x\n", sha256.Sum256(identity))
	for _, f := range append([]file{{path: builder}}, t.outputs...) {
		content, _ := os.ReadFile(f.path)
		stamp = fmt.Appendf(stamp, "%x\n", sha256.Sum256(content))
	}
	return stamp
}

func (f file) write(content []byte, scratch string) error {
	if f.encode != nil {
		content = f.encode(content)
	}
	if err := os.WriteFile(scratch, content, 0o644); err != nil {
		return err
	}
	return os.Rename(scratch, f.path)
}

// goPackage is a main package.
type goPackage string

// identity compiles the package and all that it imports, but does not link them.
func (p goPackage) identity() ([]byte, error) {
	return p.goTool("list", "-deps", "-export", "-f={{.ImportPath}} {{.BuildID}} {{.Module}}")
}

func (p goPackage) module(scratch string) ([]byte, error) {
	if _, err := p.goTool("build", "-ldflags=-s -w -buildid=", "-o", scratch); err != nil {
		return nil, err
	}
	module, err := os.ReadFile(scratch)
	if err != nil {
		return nil, err
	}
	module, err = meter.Rewrite(module)
	if err != nil {
		return nil, fmt.Errorf("metering %s: %w", p, err)
	}
	return module, nil
}

func (p goPackage) goTool(args ...string) ([]byte, error) {
	command := exec.Command("go", append(args, "-buildmode=c-shared", "-trimpath", "-buildvcs=false", string(p))...)
	command.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOWASM=", "GOEXPERIMENT=", "CGO_ENABLED=0")
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", p, err)
	}
	return output, nil
}
