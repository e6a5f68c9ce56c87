// Package wasm embeds the guest and the separate modules. Build them with `go generate ./wasm` before building Airlock.
package wasm

import (
	"embed"
	"errors"

	"github.com/klauspost/compress/s2"
)

//go:generate go run ./build -o airlock.wasm -s2 airlock.wasm.s2 -modules modules ../guest

// The binary holds a compressed copy, since what it has read of itself stays resident. The pattern
// also matches airlock.wasm.txt, so that a checkout compiles before the guest is built.
//
//go:embed airlock.wasm.*
var files embed.FS

// Module returns the guest's bytes, which are those of airlock.wasm.
func Module() ([]byte, error) {
	compressed, err := files.ReadFile("airlock.wasm.s2")
	if err != nil {
		return nil,
			errors.New("this binary was built without its Wasm guest: run `go generate ./wasm`, then build again")
	}
	return s2.Decode(nil, compressed)
}
