// Package abi defines every message that crosses the boundary between the guest and its host.
// docs/abi.md describes them for the authors of other hosts.
package abi

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

const (
	maxDepth = 16
	// maxValues bounds what a few bytes can make the decoder allocate: a nil costs one byte to send
	// and a whole struct to hold.
	maxValues = 1 << 16
)

// Encode returns v as msgpack.
func Encode(v any) []byte {
	var buffer bytes.Buffer
	encoder := msgpack.NewEncoder(&buffer)
	encoder.SetSortMapKeys(true)
	encoder.UseCompactInts(true)
	if err := encoder.Encode(v); err != nil {
		panic(err) // only a type that is no message can fail
	}
	return buffer.Bytes()
}

// DecodeTrusted reads a message from the host.
func DecodeTrusted(data []byte, v any) error { return msgpack.Unmarshal(data, v) }

// Decode reads a message from the guest. It checks lengths and depth first, since the msgpack
// library allocates whatever a length claims and recurses as deep as a message nests.
func Decode(data []byte, v any) error {
	source := bytes.NewReader(data)
	w := walker{source: source, decoder: msgpack.NewDecoder(source)}
	if err := w.value(0); err != nil {
		return fmt.Errorf("malformed msgpack: %w", err)
	}
	if source.Len() > 0 {
		return errors.New("malformed msgpack: bytes follow the message")
	}
	return msgpack.Unmarshal(data, v)
}

type walker struct {
	source  *bytes.Reader
	decoder *msgpack.Decoder
	values  int
}

func (w *walker) value(depth int) error {
	w.values++
	if w.values > maxValues || depth > maxDepth {
		return errors.New("too many values, or nested too deeply")
	}
	code, err := w.decoder.PeekCode()
	if err != nil {
		return err
	}
	var children int
	switch {
	case msgpcode.IsString(code) || msgpcode.IsBin(code):
		return w.skipBytes()
	case msgpcode.IsExt(code):
		return errors.New("extension types are not part of the ABI")
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		children, err = w.decoder.DecodeArrayLen()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		children, err = w.decoder.DecodeMapLen()
		children *= 2
	default:
		return w.decoder.Skip()
	}
	for ; err == nil && children > 0; children-- {
		err = w.value(depth + 1)
	}
	return err
}

func (w *walker) skipBytes() error {
	length, err := w.decoder.DecodeBytesLen()
	if err != nil {
		return err
	}
	if length < 0 || length > w.source.Len() {
		return io.ErrUnexpectedEOF
	}
	_, err = w.source.Seek(int64(length), io.SeekCurrent)
	return err
}
