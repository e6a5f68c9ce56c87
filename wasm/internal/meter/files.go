package meter

import (
	"bytes"
	"slices"
)

// files lets a library read data that it takes only from a file, with no file system. They are one more data segment,
// in which each is padded with zeros to the same size. A path that starts with the digit N opens file N. It can only be
// read whole, by one fread; any other use gives wrong bytes, or a trap.
type files struct {
	content []byte
	size    int
	// segment is the index of theirs.
	segment int
}

func newFiles(contents [][]byte, module []byte) (f files) {
	for _, content := range contents {
		f.size = max(f.size, len(content))
	}
	for _, content := range contents {
		f.content = slices.Concat(f.content, content, bytes.Repeat([]byte{0}, f.size-len(content)))
	}
	for r := (&reader{data: module[len(header):]}); len(r.data) > 0; {
		if id, content := r.byte(), r.vector(); id == dataSection {
			f.segment = (&reader{data: content}).number()
		}
	}
	return f
}

func (f files) count(r *reader) []byte {
	if f.size == 0 {
		return r.data
	}
	return appendNumber(nil, r.number()+1)
}

func (f files) data(r *reader) []byte {
	const passive = 1
	if f.size == 0 {
		return r.data
	}
	count := appendNumber(nil, r.number()+1)
	return appendVector(slices.Concat(count, r.data, []byte{passive}), f.content)
}

// standIn returns the code for an import that deals with files, or nil.
func (f files) standIn(name string) []byte {
	const loadByte, extend = 0x2D, 0xAD
	succeed := i32Const(0)
	switch {
	case f.size == 0:
	case name == "openat": // (folder, path, flags, mode). The descriptor is the path's first character.
		return []byte{opLocalGet, 1, loadByte, 0, 0}
	case name == "fd_seek": // (descriptor, offset, whence, result). It serves only to tell the size.
		return slices.Concat([]byte{opLocalGet, 3}, i32Const(f.size), []byte{extend, opI64Store, 0, 0}, succeed)
	case name == "fd_read": // (descriptor, buffers, count, result). musl has the last byte go to a second buffer.
		return slices.Concat(f.copy(0, 0, f.size-1), f.copy(1, f.size-1, 1),
			[]byte{opLocalGet, 3}, i32Const(f.size), []byte{opI32Store, 0, 0}, succeed)
	}
	return nil
}

// copy is: memory.init(buffers[buffer].address, (descriptor-'0')*size + from, length).
func (f files) copy(buffer byte, from, length int) []byte {
	const bulk, memoryInit = 0xFC, 8
	return slices.Concat(
		[]byte{opLocalGet, 1, opI32Load, 0, 8 * buffer},
		[]byte{opLocalGet, 0, opI32Const, '0', opI32Sub}, i32Const(f.size), []byte{opI32Mul},
		i32Const(from), []byte{opI32Add}, i32Const(length),
		appendNumber([]byte{bulk, memoryInit}, f.segment), []byte{0},
	)
}

// i32Const pushes a number that is not negative.
func i32Const(n int) []byte {
	const more, sign = 0x80, 0x40
	code := appendNumber([]byte{opI32Const}, n)
	if last := &code[len(code)-1]; *last&sign != 0 {
		*last |= more
		code = append(code, 0)
	}
	return code
}
