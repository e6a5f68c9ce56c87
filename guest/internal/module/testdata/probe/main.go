//go:build wasip1

// Command probe is a module that does what the runner's tests ask of it.
package main

import (
	"fmt"
	"strings"
	"time"
	"unsafe"

	"airlock/guest/internal/module"
	"airlock/shared/fault"
)

func main() {}

//go:wasmexport serve
func serve(requestBytes, attachmentBytes int32) { module.Serve(requestBytes, attachmentBytes, handle) }

var (
	turns int
	hoard [][]byte
)

func handle(action string, attachment []byte) (*string, error) {
	turns++
	answer := fmt.Sprintf("turn %d: %s", turns, attachment)
	switch action {
	case "loop":
		for {
			turns++
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "eat":
		for {
			hoard = append(hoard, make([]byte, 8<<20))
		}
	case "panic":
		panic("on purpose")
	case "flood":
		answer = strings.Repeat("x", 17<<20)
	case "refuse":
		return nil, fault.New(fault.UnsupportedType, "refused", "on purpose")
	case "look":
		answer = look(string(attachment))
	}
	return &answer, nil
}

// look counts what WASI gives: folders, files that open at path, variables and arguments.
func look(path string) string {
	var folders, files int
	for fd := range int32(64) {
		var out [2]uint32
		if fd > 2 && prestat(fd, unsafe.Pointer(&out)) == 0 { // wazero also answers for the standard streams
			folders++
		}
		const readRight = 2
		for _, name := range []string{path, strings.TrimPrefix(path, "/"), "."} {
			if open(fd, 0, name, 0, readRight, 0, 0, unsafe.Pointer(&out)) == 0 {
				files++
			}
		}
	}
	var variables, arguments, size uint32
	environSizes(unsafe.Pointer(&variables), unsafe.Pointer(&size))
	argsSizes(unsafe.Pointer(&arguments), unsafe.Pointer(&size))
	return fmt.Sprintf("%d folders, %d files, %d variables, %d arguments", folders, files, variables, arguments)
}

//go:wasmimport wasi_snapshot_preview1 fd_prestat_get
func prestat(fd int32, out unsafe.Pointer) uint32

//go:wasmimport wasi_snapshot_preview1 path_open
func open(fd int32, lookup uint32, path string, how uint32, rights, inherited uint64, flags uint32, out unsafe.Pointer) uint32

//go:wasmimport wasi_snapshot_preview1 environ_sizes_get
func environSizes(count, size unsafe.Pointer) uint32

//go:wasmimport wasi_snapshot_preview1 args_sizes_get
func argsSizes(count, size unsafe.Pointer) uint32
