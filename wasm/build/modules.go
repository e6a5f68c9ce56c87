package main

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const (
	goModules    = "airlock/guest/modules/..."
	moduleSuffix = ".wasm.zst"
)

// buildModules makes dir hold each main package under goModules, and no other module.
func buildModules(dir string) error {
	listed, err := goPackage(goModules).goTool("list", `-f={{if eq .Name "main"}}{{.ImportPath}}{{end}}`)
	if err != nil {
		return err
	}
	sources := map[string]source{"pdfium": pdfium{}, "tesseract": tesseract{}}
	for _, importPath := range strings.Fields(string(listed)) {
		sources[path.Base(importPath)] = goPackage(importPath)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name, isModule := strings.CutSuffix(entry.Name(), moduleSuffix); isModule && sources[name] == nil {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	for name, from := range sources {
		err = errors.Join(err, target{from, []file{{filepath.Join(dir, name+moduleSuffix), compress}}}.build())
	}
	return err
}

func compress(module []byte) []byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression),
		zstd.WithEncoderConcurrency(1))
	if err != nil {
		panic(err) // only a wrong option fails
	}
	return encoder.EncodeAll(module, nil)
}
