package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

const bundleDir = "host/dsh"

// checkout is the source tree that is being packed.
type checkout struct {
	root     string
	version  string
	manifest map[string]any // the bundle's package.json
}

func openCheckout(root string) (checkout, error) {
	c := checkout{root: root}
	path := c.path(bundleDir, "package.json")
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c.manifest); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	c.version = fmt.Sprint(c.manifest["version"])
	return c, nil
}

func (c checkout) path(elem ...string) string {
	return filepath.Join(c.root, filepath.Join(elem...))
}

func (c checkout) guest() ([]byte, error) {
	module, err := os.ReadFile(c.path("wasm", "airlock.wasm"))
	if err != nil {
		return nil, fmt.Errorf("%w: run `go generate ./wasm` first", err)
	}
	return module, nil
}

// binary builds the command for p and returns it.
func (c checkout) binary(p platform) ([]byte, error) {
	dir, err := os.MkdirTemp("", "airlock-pack")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "airlock")
	if err := c.build(p, path); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (c checkout) build(p platform, path string) error {
	// The command compiles without its guest, but is of no use so.
	if _, err := c.guest(); err != nil {
		return err
	}
	return c.goTool(p, "build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/shim")
}

func (c checkout) goTool(p platform, args ...string) error { return c.goToolTo(os.Stderr, p, args...) }

func (c checkout) goToolTo(output io.Writer, p platform, args ...string) error {
	cmd := exec.Command("go", args...)
	cmd.Dir = c.root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	cmd.Stdout, cmd.Stderr = output, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("go %s for %s/%s: %w", args[0], p.os, p.arch, err)
	}
	return nil
}
