package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	licensesFile = "THIRD_PARTY_LICENSES.txt"
	// pdfiumPackage stands for the Go module whose build of PDFium is shipped, though none of its Go code is.
	pdfiumPackage = "github.com/klippa-app/go-pdfium/errors"
)

// listedPackage is what `go list -json` says of a package.
type listedPackage struct {
	Dir      string
	Standard bool
	Module   struct {
		Path, Version, Dir string
		Main               bool
	}
}

// licenses returns the licences of all that the binaries of these platforms hold: their own Go modules, those
// inside the Wasm modules, and the libraries with what they bundle. A Go module without a licence is an error.
func (c checkout) licenses(platforms ...platform) ([]byte, error) {
	var listing bytes.Buffer
	list := func(p platform, patterns ...string) error {
		return c.goToolTo(&listing, p, append([]string{"list", "-deps", "-json=Dir,Standard,Module"}, patterns...)...)
	}
	if err := list(platform{"wasip1", "wasm"}, "./guest", "./guest/modules/..."); err != nil {
		return nil, err
	}
	for _, p := range platforms {
		if err := list(p, "./cmd/shim", pdfiumPackage); err != nil {
			return nil, err
		}
	}

	// files maps each heading to a file's path.
	files := map[string]string{}
	for decoder := json.NewDecoder(&listing); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		name := p.Module.Path + "@" + p.Module.Version
		if !p.Standard && !p.Module.Main && !addLicenses(files, name, p.Module.Dir, p.Dir) {
			return nil, fmt.Errorf("%s has no licence file", name)
		}
	}
	// PDFium and Tesseract come without their licences, and some distributions move Go's own out of its folder.
	kept := c.path(bundleDir, "pack", "licenses")
	copies, _ := filepath.Glob(filepath.Join(kept, "*", "*"))
	for _, file := range copies {
		files[filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file)] = file
	}

	text := []byte("Airlock holds the work of others, under these licences.\n")
	for _, heading := range slices.Sorted(maps.Keys(files)) {
		license, err := os.ReadFile(files[heading])
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n======== %s ========\n\n%s\n", heading, bytes.TrimRight(license, "\r\n"))
	}
	return text, nil
}

// addLicenses adds the licence files of dir and of the folders above it up to root, and reports whether there are any.
func addLicenses(files map[string]string, name, root, dir string) (found bool) {
	for ; root != "" && len(dir) >= len(root); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir) // the go command has just read it
		for _, entry := range entries {
			if !entry.IsDir() && isLicense(entry.Name()) {
				files[path.Join(name, filepath.ToSlash(dir[len(root):]), entry.Name())] = filepath.Join(dir,
					entry.Name())
				found = true
			}
		}
	}
	return found
}

func isLicense(name string) bool {
	starts := func(word string) bool { return strings.HasPrefix(strings.ToUpper(name), word) }
	return filepath.Ext(name) != ".go" && slices.ContainsFunc([]string{"LICEN", "COPYING", "NOTICE", "PATENTS"}, starts)
}
