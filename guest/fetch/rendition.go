package fetch

import (
	"encoding/binary"
	"slices"
	"strconv"

	"airlock/guest/internal/reading"
	"airlock/shared/abi"
)

// renditionKey names a rendition by all that went into it.
func renditionKey(parts ...string) string {
	var key []byte
	for _, part := range parts {
		key = strconv.AppendQuote(key, part)
	}
	return string(key)
}

// keep offers the host a content, so that a later call need not convert the body again.
func (c *call) keep(key string, made *content) {
	if !c.in.Keep || len(key) > abi.MaxRenditionKeyBytes || len(made.text) > abi.MaxRenditionBytes {
		return
	}
	if data := encodeRendition(made); len(data) <= abi.MaxRenditionBytes {
		c.page.Rendition = &abi.Rendition{Key: key, Data: data}
	}
}

// kept is the content that an earlier call left under key, or nil.
func (c *call) kept(key string) *content {
	if c.in.Held == nil || !slices.Contains(c.in.Held.Renditions, key) {
		return nil
	}
	body, err := c.readBody(abi.ReadRequest{Max: c.in.MaxBytes, Rendition: key})
	if err != nil {
		return nil // reading the source then fails for the same cause, or mends it
	}
	return decodeRendition(body.Data)
}

// encodeRendition writes the facts, the text and the anchors. A manual has thousands of anchors, for
// which reflection would take longer in Wasm than all the rest of a call.
func encodeRendition(made *content) []byte {
	const anchorBytes = 40
	encoded := abi.Encode(&made.facts)
	data := make([]byte, 0, len(encoded)+len(made.text)+anchorBytes*(len(made.anchors)+1))
	appendText := func(text string) {
		data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
	}
	appendText(asString(encoded))
	appendText(made.text)
	for _, anchor := range made.anchors {
		appendText(anchor.ID)
		isTerm := 0
		if anchor.Term {
			isTerm = 1
		}
		for _, number := range [...]int{anchor.At, anchor.End, isTerm} {
			data = binary.AppendUvarint(data, uint64(max(number, 0)))
		}
	}
	return data
}

// decodeRendition returns nil for what encodeRendition did not write. The content shares data's memory.
func decodeRendition(data []byte) *content {
	isDamaged := false
	number := func(most int) int {
		value, size := binary.Uvarint(data)
		if size <= 0 || value > uint64(max(most, 0)) {
			isDamaged = true
			return 0
		}
		data = data[size:]
		return int(value) //nolint:gosec // it is at most most
	}
	field := func() []byte {
		length := number(len(data) - 1)
		length = min(length, len(data))
		field := data[:length]
		data = data[length:]
		return field
	}
	var made content
	if abi.DecodeTrusted(field(), &made.facts) != nil {
		return nil
	}
	made.text = asString(field())
	for len(data) > 0 && !isDamaged {
		made.anchors = append(made.anchors,
			reading.Anchor{ID: asString(field()), At: number(len(made.text)), End: number(len(made.text)), Term: number(1) == 1})
	}
	if isDamaged {
		return nil
	}
	return &made
}
