//go:build wasip1

// Package module connects a separate Wasm module, such as the PDF converter, to the host: [Serve] answers one request.
package module

import (
	"unsafe"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Serve reads a request and its attachment from standard input, and writes the reply to standard output.
func Serve[In, Out any](requestBytes, attachmentBytes int32, handle func(in In, attachment []byte) (*Out, error)) {
	request := read(requestBytes)
	attachment := read(attachmentBytes)
	var in In
	var reply abi.Reply[Out]
	err := abi.DecodeTrusted(request, &in)
	if err == nil {
		reply.OK, err = handle(in, attachment)
	}
	if err != nil {
		reply = abi.Reply[Out]{Error: fault.From(err)}
	}
	transfer(abi.Encode(&reply), func(part, moved unsafe.Pointer) uint32 { return fdWrite(1, part, 1, moved) })
}

func read(size int32) []byte {
	data := make([]byte, size)
	transfer(data, func(part, moved unsafe.Pointer) uint32 { return fdRead(0, part, 1, moved) })
	return data
}

// transfer repeats a WASI read or write until it has moved all of data.
func transfer(data []byte, move func(part, moved unsafe.Pointer) (errno uint32)) {
	for len(data) > 0 {
		part := [2]uint32{uint32(uintptr(unsafe.Pointer(&data[0]))), uint32(len(data))}
		var moved uint32
		if move(unsafe.Pointer(&part), unsafe.Pointer(&moved)) != 0 || moved == 0 {
			panic("the host's standard input or output ended early")
		}
		data = data[moved:]
	}
}

//go:wasmimport wasi_snapshot_preview1 fd_read
func fdRead(fd int32, parts unsafe.Pointer, count uint32, moved unsafe.Pointer) uint32

//go:wasmimport wasi_snapshot_preview1 fd_write
func fdWrite(fd int32, parts unsafe.Pointer, count uint32, moved unsafe.Pointer) uint32
