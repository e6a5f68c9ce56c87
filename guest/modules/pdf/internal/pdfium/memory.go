//go:build wasip1

package pdfium

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf16"

	"airlock/guest/modules/pdf/internal/page"
)

// scratchBytes is the room for a call's results. A longer title or address is left out.
const scratchBytes = 16 << 10

// scratch is the place in PDFium's memory where its functions put their results.
var scratch uint32

// copyIn returns the address of a copy of data, with zeros after it.
func copyIn(data []byte) uint32 {
	start := malloc(uint32(len(data)) + 8)
	if start == 0 {
		panic("out of memory")
	}
	at := start
	for ; len(data) >= 8; data, at = data[8:], at+8 {
		store(at, binary.LittleEndian.Uint64(data))
	}
	var last [8]byte
	copy(last[:], data)
	store(at, binary.LittleEndian.Uint64(last[:]))
	return start
}

// copyOut returns the bytes at an address.
func copyOut(address, length uint32) []byte {
	data := make([]byte, 0, length+8)
	for at := uint32(0); at < length; at += 8 {
		data = binary.LittleEndian.AppendUint64(data, load(address+at))
	}
	return data[:length]
}

// scratchBytesOf returns a result of the length that its function gave.
func scratchBytesOf(length uint32) []byte {
	if length > scratchBytes {
		return nil
	}
	return copyOut(scratch, length)
}

func scratchString(length uint32) string {
	return strings.TrimRight(string(scratchBytesOf(length)), "\x00")
}

func scratchUTF16(length uint32) string { return fromUTF16(scratchBytesOf(length)) }

// wholeUTF16 returns a text of any length, from a function that fills a buffer and gives the size that it needs.
func wholeUTF16(fill func(buffer, size uint32) uint32) string {
	length := fill(scratch, scratchBytes)
	if length <= scratchBytes {
		return scratchUTF16(length)
	}
	buffer := copyIn(make([]byte, length))
	defer free(buffer)
	fill(buffer, length)
	return fromUTF16(copyOut(buffer, length))
}

// keys holds the names that have been copied to PDFium's memory.
var keys = map[string]uint32{}

// key returns the address of a name, such as that of a dictionary's entry.
func key(name string) uint32 {
	if keys[name] == 0 {
		keys[name] = copyIn([]byte(name))
	}
	return keys[name]
}

func fromUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	return strings.TrimRight(string(utf16.Decode(units)), "\x00")
}

func scratchInts(offset uint32) (first, second uint32) {
	both := load(scratch + offset)
	return uint32(both), uint32(both >> 32)
}

func scratchFloats(offset uint32) (first, second float32) {
	a, b := scratchInts(offset)
	return math.Float32frombits(a), math.Float32frombits(b)
}

func scratchDouble(offset uint32) float32 {
	return float32(math.Float64frombits(load(scratch + offset)))
}

// scratchBox reads an FS_RECTF, whose Y grows upwards.
func scratchBox() page.Box {
	left, top := scratchFloats(0)
	right, bottom := scratchFloats(8)
	return point{left, -top}.box().Union(point{right, -bottom}.box())
}

func scratchMatrix() (m matrix) {
	m.a, m.b = scratchFloats(0)
	m.c, m.d = scratchFloats(8)
	m.e, m.f = scratchFloats(16)
	return m
}
