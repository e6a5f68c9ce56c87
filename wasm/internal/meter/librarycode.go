package meter

import (
	"bytes"
	"fmt"
	"slices"
)

// libraryMeter meters the functions of a library.
type libraryMeter struct {
	// tick is: counter--; if counter < 0 { counter = period; sched_yield() }.
	tick []byte
	// charge counts a turn for each 64 bytes of the copy or fill that follows, whose length is on the stack.
	// A loop of huge copies would otherwise run for minutes between two yields.
	charge []byte
	// callMoved stands for a call of the first import.
	callMoved []byte
}

func newLibraryMeter(counter, moved int) libraryMeter {
	const lessThan, yield = 0x48, 0
	get, set := appendNumber([]byte{opGlobalGet}, counter), appendNumber([]byte{opGlobalSet}, counter)
	getLength, setLength := appendNumber([]byte{opGlobalGet}, counter+1), appendNumber([]byte{opGlobalSet}, counter+1)
	return libraryMeter{
		tick: slices.Concat(
			get, []byte{opI32Const, 1, opI32Sub}, set,
			get, []byte{opI32Const, 0, lessThan, opIf, typeEmpty}, period, set, []byte{opCall, yield, opDrop, opEnd},
		),
		charge: slices.Concat(setLength, get, getLength,
			[]byte{opI32Const, 6, opI32ShiftRight, opI32Sub}, set, getLength),
		callMoved: appendNumber([]byte{opCall}, moved),
	}
}

func (m libraryMeter) function(r *reader) []byte {
	locals := r.locals()
	var code []byte
	var calls bool
	for len(r.data) > 0 {
		start := r.data
		op := r.libraryInstruction()
		if r.err != nil {
			return nil
		}
		instruction := start[:len(start)-len(r.data)]
		switch {
		case op == opLoop:
			code = append(append(code, instruction...), m.tick...)
		case op == opCall && (&reader{data: instruction[1:]}).number() == 0:
			code = append(code, m.callMoved...)
		case bytes.HasPrefix(instruction, []byte{0xFC, 10}), bytes.HasPrefix(instruction, []byte{0xFC, 11}):
			code = append(append(code, m.charge...), instruction...)
		default:
			code = append(code, instruction...)
		}
		calls = calls || op == opCall || op == opCallIndirect
	}
	if calls {
		return slices.Concat(locals, m.tick, code) // recursion can spin without entering a loop
	}
	return slices.Concat(locals, code)
}

// libraryInstruction is [reader.instruction] with what Clang emits besides: exceptions, vectors and passive data.
func (r *reader) libraryInstruction() byte {
	const throw, throwRef, typedSelect, tryTable, refNull, bulk, vector = 0x08, 0x0A, 0x1C, 0x1F, 0xD0, 0xFC, 0xFD
	const memoryInit, dataDrop = 8, 9
	op := r.data[0]
	switch {
	case op == throwRef:
		r.byte()
	case op == throw, op == refNull:
		r.byte()
		r.skipNumbers(1)
	case op == typedSelect:
		r.byte()
		r.vector()
	case op == tryTable:
		r.byte()
		r.skipNumbers(1)
		r.catchClauses()
	case op == vector:
		r.byte()
		r.vectorOperands()
	case bytes.HasPrefix(r.data, []byte{bulk, memoryInit}):
		r.take(2)
		r.skipNumbers(2)
	case bytes.HasPrefix(r.data, []byte{bulk, dataDrop}):
		r.take(2)
		r.skipNumbers(1)
	default:
		r.instruction()
	}
	return op
}

func (r *reader) catchClauses() {
	const catchAll = 2
	for count := r.number(); count > 0 && r.err == nil; count-- {
		if r.byte() < catchAll {
			r.skipNumbers(1) // the tag
		}
		r.skipNumbers(1)
	}
}

func (r *reader) vectorOperands() {
	switch sub := r.number(); {
	case sub <= 11, sub == 92, sub == 93: // loads and stores
		r.skipNumbers(2)
	case sub <= 13: // const and shuffle
		r.take(16)
	case sub >= 21 && sub <= 34: // one lane
		r.take(1)
	case sub >= 84 && sub <= 91: // loads and stores of one lane
		r.skipNumbers(2)
		r.take(1)
	case sub > 255:
		r.fail(fmt.Errorf("unknown instruction 0xFD %d", sub))
	}
}
