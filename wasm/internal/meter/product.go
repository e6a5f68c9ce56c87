package meter

import "slices"

// Tesseract spends most of its time in one function, which multiplies a matrix of bytes by a vector of bytes:
//
//	for each row: out[row] = scales[row] * float(Σ weights[row][i]*input[i] + 127*weights[row][last])
//
// Emscripten made it of SSE code, which wazero compiles badly. This file puts a shortcut at its start, for the shapes
// that matter. That gives the same bits in half the time.

// withShortcut adds the shortcut to that function, after it has been metered.
func withShortcut(function, tick []byte) []byte {
	r := &reader{data: function}
	return slices.Concat(r.locals(), shortcut(32, tick), shortcut(40, tick), r.data)
}

// shortcut does four rows at a time, step bytes at a time, and returns. It is skipped for any other shape. Its inner
// loop needs no tick, since a row has under 1,024 bytes.
func shortcut(step int, tick []byte) []byte {
	// The function's parameters, and those of its locals that the shortcut borrows.
	const (
		rows, rowBytes, weights, scales, input, out = 0, 1, 2, 3, 4, 5
		// at counts the bytes of a row that are done. inputAt, and each of the four from rowAt, is the address there.
		at, inputAt, rowAt = 6, 7, 8
		// These are vectors: eight inputs, and the four rows' sums.
		eight, sums = 26, 27
	)
	const brIf, ret, lessThan, remainder, and, or = 0x0D, 0x0F, 0x49, 0x70, 0x71, 0x72
	const f32Load, f32Store, loadSignedByte, f32Mul, toFloat = 0x2A, 0x38, 0x2C, 0x94, 0xB2
	const vector, loadWidened, splat, lane, addLanes, dot = 0xFD, 0x01, 0x11, 0x1B, 0xAE, 0xBA
	var code []byte
	emit := func(instructions ...byte) { code = append(code, instructions...) }
	number := func(n int) { emit(i32Const(n)...) }
	advance := func(local, by byte) { emit(opLocalGet, local, opI32Const, by, opI32Add, opLocalSet, local) }

	// if ((rowBytes-1)%step | rows&3) == 0 && rowBytes < 1024 && rows != 0
	emit(opLocalGet, rowBytes, opI32Const, 1, opI32Sub, opI32Const, byte(step), remainder)
	emit(opLocalGet, rows, opI32Const, 3, and, or, opLocalGet, rows, opI32Eqz, or, opI32Eqz, opLocalGet, rowBytes)
	number(1024)
	emit(lessThan, and, opIf, typeEmpty, opLoop, typeEmpty)
	emit(tick...)
	emit(opI32Const, 0, opLocalSet, at)
	for row := range byte(4) {
		emit(opI32Const, 0, vector, splat, opLocalSet, sums+row)
	}

	emit(opLoop, typeEmpty, opLocalGet, input, opLocalGet, at, opI32Add, opLocalSet, inputAt)
	emit(opLocalGet, weights, opLocalGet, at, opI32Add, opLocalSet, rowAt)
	for row := range byte(3) {
		emit(opLocalGet, rowAt+row, opLocalGet, rowBytes, opI32Add, opLocalSet, rowAt+row+1)
	}
	// From the last bytes to the first, so that wazero checks the bounds of each address once.
	for offset := step - 8; offset >= 0; offset -= 8 {
		emit(opLocalGet, inputAt, vector, loadWidened, 0, byte(offset), opLocalSet, eight)
		for row := range byte(4) {
			emit(opLocalGet, sums+row, opLocalGet, rowAt+row, vector, loadWidened, 0, byte(offset))
			emit(opLocalGet, eight, vector, dot, 1, vector, addLanes, 1, opLocalSet, sums+row)
		}
	}
	advance(at, byte(step))
	emit(opLocalGet, at, opI32Const, 1, opI32Add, opLocalGet, rowBytes, lessThan, brIf, 0, opEnd)

	for row := range byte(4) {
		emit(opLocalGet, out, opLocalGet, scales, f32Load, 0, 4*row)
		emit(opLocalGet, weights, opLocalGet, at, opI32Add, loadSignedByte, 0, 0)
		number(127)
		emit(opI32Mul)
		for i := range byte(4) {
			emit(opLocalGet, sums+row, vector, lane, i, opI32Add)
		}
		emit(toFloat, f32Mul, f32Store, 0, 4*row)
		emit(opLocalGet, weights, opLocalGet, rowBytes, opI32Add, opLocalSet, weights)
	}
	advance(scales, 16)
	advance(out, 16)
	emit(opLocalGet, rows, opI32Const, 4, opI32Sub, opLocalSet, rows, opLocalGet, rows, brIf, 0, opEnd, ret, opEnd)
	return code
}
