// Package wasm embeds the guest. Build it with `go generate ./wasm` before building Airlock.
package wasm

import (
	"embed"
	"errors"
)

//go:generate go run ./build -o airlock.wasm ../guest

// The pattern also matches airlock.wasm.txt, so that a checkout compiles before the guest is built.
//
//go:embed airlock.wasm*
var files embed.FS

// Module returns the guest's bytes.
func Module() ([]byte, error) {
	module, err := files.ReadFile("airlock.wasm")
	if err != nil {
		return nil, errors.New("this binary was built without its Wasm guest: run `go generate ./wasm`, then build again")
	}
	return module, nil
}
