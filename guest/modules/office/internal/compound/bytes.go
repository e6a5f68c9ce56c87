package compound

import (
	"encoding/binary"
	"errors"
	"unicode/utf16"
)

// Bytes are little-endian data. A read outside them calls [Fail], so that a reader need not check each offset.
type Bytes []byte

var errShort = errors.New("a record lies outside its data")

type failure struct{ error }

// Fail ends the reading, at the nearest [Catch].
func Fail(err error) { panic(failure{err}) }

// Catch stores the error of [Fail], and must be deferred. Any other panic goes on.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause)
	}
}

// Slice returns length bytes.
func (b Bytes) Slice(at, length int) Bytes {
	if at < 0 || length < 0 || length > len(b)-at {
		Fail(errShort)
	}
	return b[at : at+length]
}

// From returns the rest.
func (b Bytes) From(at int) Bytes { return b.Slice(at, len(b)-at) }

// U8 reads one byte.
func (b Bytes) U8(at int) int { return int(b.Slice(at, 1)[0]) }

// U16 reads two bytes, without a sign.
func (b Bytes) U16(at int) int { return int(binary.LittleEndian.Uint16(b.Slice(at, 2))) }

// U32 reads four bytes, without a sign.
func (b Bytes) U32(at int) int { return int(binary.LittleEndian.Uint32(b.Slice(at, 4))) }

// AppendUnits appends the bytes as UTF-16.
func (b Bytes) AppendUnits(units []uint16) []uint16 {
	for at := 0; at+1 < len(b); at += 2 {
		units = append(units, binary.LittleEndian.Uint16(b[at:]))
	}
	return units
}

// Text reads UTF-16, up to the first zero if there is one.
func (b Bytes) Text() string {
	end := 0
	for end+1 < len(b) && b[end]|b[end+1] != 0 {
		end += 2
	}
	return string(utf16.Decode(b[:end].AppendUnits(nil)))
}
