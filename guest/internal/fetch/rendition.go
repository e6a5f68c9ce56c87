package fetch

import (
	"encoding/binary"
	"fmt"
	"slices"

	"airlock/guest/internal/reading"
	"airlock/shared/abi"
)

// renditionKey names a rendition by all that went into it.
func renditionKey(parts ...any) string { return fmt.Sprintf("%#v", parts) }

// keep hands the host the content that this call made, so that a later one need not convert the body again.
func (c *call) keep(made *content) {
	if !c.in.Keep || made.key == "" || len(made.key) > abi.MaxRenditionKeyBytes {
		return
	}
	start := renditionStart(made)
	if len(start)+len(made.text) <= abi.MaxRenditionBytes && c.network.Keep(asString(start), made.text) == nil {
		c.page.Rendition = made.key
	}
}

// kept is the content that an earlier call left under key, or nil.
func (c *call) kept(key string) *content {
	if c.in.Held == nil || !slices.Contains(c.in.Held.Renditions, key) {
		return nil
	}
	body, err := c.readBody(abi.ReadRequest{Max: c.in.MaxBytes, Rendition: key})
	if err != nil {
		return nil // the caller converts the source instead
	}
	return decodeRendition(body.Data)
}

// renditionStart is what precedes the text: the facts, the text's length, and the anchors. A manual has
// thousands of anchors, for which reflection would take longer in Wasm than all the rest of a call.
func renditionStart(made *content) []byte {
	encoded := abi.Encode(&made.facts)
	data := append(appendNumbers(nil, len(encoded)), encoded...)
	data = appendNumbers(data, len(made.text), len(made.anchors))
	for _, anchor := range made.anchors {
		isTerm := 0
		if anchor.Term {
			isTerm = 1
		}
		data = append(appendNumbers(data, anchor.At, anchor.End, isTerm, len(anchor.ID)), anchor.ID...)
	}
	return data
}

func appendNumbers(data []byte, numbers ...int) []byte {
	for _, number := range numbers {
		data = binary.AppendUvarint(data, uint64(max(number, 0)))
	}
	return data
}

// decodeRendition returns nil for a rendition that is not whole. The content shares data's memory.
func decodeRendition(data []byte) *content {
	source := renditionReader{rest: data}
	var made content
	if abi.DecodeTrusted(source.bytes(), &made.facts) != nil {
		return nil
	}
	length := source.number(len(data))
	made.anchors = make([]reading.Anchor, source.number(len(data)))
	for i := range made.anchors {
		made.anchors[i] = reading.Anchor{
			At: source.number(length), End: source.number(length), Term: source.number(1) == 1,
			ID: asString(source.bytes()),
		}
	}
	if source.isDamaged || len(source.rest) != length {
		return nil
	}
	made.text = asString(source.rest)
	return &made
}

type renditionReader struct {
	rest      []byte
	isDamaged bool
}

func (r *renditionReader) number(most int) int {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value > uint64(max(most, 0)) {
		r.isDamaged = true
		return 0
	}
	r.rest = r.rest[size:]
	return int(value) //nolint:gosec // it is at most most
}

func (r *renditionReader) bytes() []byte {
	length := r.number(len(r.rest))
	field := r.rest[:min(length, len(r.rest))]
	r.rest = r.rest[len(field):]
	return field
}
