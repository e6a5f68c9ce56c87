package xls

import (
	"bytes"

	"airlock/guest/modules/office/internal/compound"
)

// takeLinkFormula reads a HYPERLINK formula, whose cell is the last. Its arguments come first, and then the call
// (MS-XLS 2.5.198).
func (s *Sheet) takeLinkFormula(r record) {
	const tokensAt, callSize, referenceSize = 22, 4, 5
	const text, reference, hyperlink = 0x17, 0x04, "\x67\x01"
	// The low bits of a token's first byte tell its kind.
	const kindBits, call = 0x1F, 0x02
	tokens := r.Slice(tokensAt, min(r.U16(tokensAt-2), len(r.Bytes)-tokensAt))
	callAt := len(tokens) - callSize
	if callAt < 0 || tokens[callAt]&kindBits != call || !bytes.HasSuffix(tokens, []byte(hyperlink)) {
		return
	}
	// textSize is that of the text that the tokens start with, or zero.
	textSize := func(tokens compound.Bytes) int {
		if len(tokens) < 3 || tokens[0] != text {
			return 0
		}
		return min(3+tokens.U8(1)<<(tokens[2]&1), len(tokens))
	}
	size := textSize(tokens[:callAt])
	label := tokens[size:callAt]
	if size == 0 || len(label) != textSize(label) && (len(label) != referenceSize || label[0]&kindBits != reference) {
		s.ComputesLinks = true
		return
	}
	textAt := func(at int) string { return decode(r.skip(tokensAt+at+3).units(tokens.U8(at+1), tokens.U8(at+2))) }
	s.Links = append(s.Links, Range{FirstRow: r.U16(0), FirstColumn: r.U16(2), Text: textAt(0)})
	// LibreOffice saves 0 as the result. A link without a label shows its address.
	switch cell := &s.Cells[len(s.Cells)-1]; {
	case len(label) == 0:
		cell.Kind, cell.Text = Text, textAt(0)
	case label[0] == text:
		cell.Kind, cell.Text = Text, textAt(size)
	}
}

// address reads a link (MS-OSHARED 2.3.7.1). One to a file or to a place in the workbook has no address.
func address(link compound.Bytes) string {
	const hasTarget, hasFragment, hasName, hasFrame, targetIsText = 1, 8, 0x10, 0x80, 0x100
	const webClass, classSize = "\xE0\xC9\xEA\x79", 16
	flags, rest := link.U32(4), link.From(8)
	text := func(unitSize int) string {
		value := rest.Slice(4, rest.U32(0)*unitSize)
		rest = rest[4+len(value):]
		return value.Text()
	}
	for _, flag := range []int{hasName, hasFrame} {
		if flags&flag != 0 {
			text(2)
		}
	}
	var target string
	switch {
	case flags&hasTarget == 0:
		return ""
	case flags&targetIsText != 0:
		target = text(2)
	case bytes.HasPrefix(rest, []byte(webClass)):
		rest = rest.From(classSize)
		target = text(1)
	default:
		return ""
	}
	if flags&hasFragment != 0 {
		target += "#" + text(2)
	}
	return target
}
