// Pack builds what Airlock ships. It runs anywhere inside a checkout.
//
//	pack package   the DSH package for this platform
//	pack release   the binaries and DSH packages of every platform, the Wasm modules, licences and checksums
//	pack prepare   the guest and host/dsh/bin/airlock, when DSH installs from a git URL
//
// package and release expect the guest to be built, and write to dist/ or to the folder given with -o.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// platform is a target in Go's spelling.
type platform struct{ os, arch string }

var (
	native   = platform{runtime.GOOS, runtime.GOARCH}
	released = []platform{
		{"linux", "amd64"}, {"linux", "arm64"},
		{"darwin", "amd64"}, {"darwin", "arm64"},
		{"windows", "amd64"}, {"windows", "arm64"},
	}
)

// executable adds the platform's file extension to name.
func (p platform) executable(name string) string {
	if p.os == "windows" {
		return name + ".exe"
	}
	return name
}

func main() {
	out := flag.String("o", "", "the `folder` to write to (default dist in the checkout)")
	flag.Parse()
	if err := run(flag.Arg(0), *out); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func run(command, out string) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return fmt.Errorf("finding the checkout: %w", err)
	}
	c, err := openCheckout(strings.TrimSpace(string(root)))
	if err != nil {
		return err
	}
	if out == "" {
		out = c.path("dist")
	}
	switch command {
	case "package":
		return packageNative(c, out)
	case "release":
		return release(c, out)
	case "prepare":
		return prepare(c)
	}
	return errors.New("usage: pack [-o FOLDER] package|release|prepare")
}

func packageNative(c checkout, out string) error {
	binary, err := c.binary(native)
	if err != nil {
		return err
	}
	tarball, err := c.tarball(native, binary)
	if err != nil {
		return err
	}
	return write(out, "dsh-airlock-"+c.version+".tgz", tarball, 0o644)
}

func release(c checkout, out string) error {
	guest, err := c.guest()
	if err != nil {
		return err
	}
	sums := map[string][sha256.Size]byte{}
	publish := func(name string, data []byte, mode os.FileMode) error {
		sums[name] = sha256.Sum256(data)
		return write(out, name, data, mode)
	}
	if err := publish("airlock-"+c.version+".wasm", guest, 0o644); err != nil {
		return err
	}
	if err := publishModules(c, publish); err != nil {
		return err
	}
	licenses, err := c.licenses(released...)
	if err != nil {
		return err
	}
	if err := publish(licensesFile, licenses, 0o644); err != nil {
		return err
	}
	for _, p := range released {
		binary, err := c.binary(p)
		if err != nil {
			return err
		}
		tarball, err := c.tarball(p, binary)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("airlock-%s-%s-%s", c.version, p.os, p.arch)
		if err := errors.Join(publish(p.executable(name), binary, 0o755),
			publish("dsh-"+name+".tgz", tarball, 0o644)); err != nil {
			return err
		}
	}
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		list = fmt.Appendf(list, "%x  %s\n", sums[name], name)
	}
	return write(out, "SHA256SUMS", list, 0o644)
}

// publishModules publishes the separate modules, for hosts in other languages.
func publishModules(c checkout, publish func(name string, data []byte, mode os.FileMode) error) error {
	dir := os.DirFS(c.path("wasm", "modules"))
	names, err := fs.Glob(dir, "*.wasm.zst")
	if err != nil {
		return err
	}
	for _, name := range names {
		module, err := fs.ReadFile(dir, name)
		if err != nil {
			return err
		}
		if err := publish("airlock-"+c.version+"-"+name, module, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func prepare(c checkout) error {
	if err := c.goTool(native, "generate", "./wasm"); err != nil {
		return err
	}
	licenses, err := c.licenses(native)
	if err != nil {
		return err
	}
	if err := write(c.path(bundleDir, "bin"), licensesFile, licenses, 0o644); err != nil {
		return err
	}
	return c.build(native, c.path(bundleDir, "bin", native.executable("airlock")))
}

func write(dir, name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, mode); err != nil {
		return err
	}
	fmt.Println(path)
	return nil
}
