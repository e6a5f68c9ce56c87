package meter

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
)

const (
	opBlock         = 0x02
	opLoop          = 0x03
	opIf            = 0x04
	opEnd           = 0x0B
	opBr            = 0x0C
	opBrTable       = 0x0E
	opCall          = 0x10
	opCallIndirect  = 0x11
	opDrop          = 0x1A
	opLocalGet      = 0x20
	opLocalSet      = 0x21
	opGlobalGet     = 0x23
	opGlobalSet     = 0x24
	opI32Load       = 0x28
	opI64Load       = 0x29
	opI32Store      = 0x36
	opI64Store      = 0x37
	opMemorySize    = 0x3F
	opMemoryGrow    = 0x40
	opI32Const      = 0x41
	opI64Const      = 0x42
	opI32Eqz        = 0x45
	opI32Ne         = 0x47
	opI32Add        = 0x6A
	opI32Sub        = 0x6B
	opI32Mul        = 0x6C
	opI32ShiftRight = 0x76

	typeEmpty = 0x40
	typeI32   = 0x7F
	mutable   = 1
)

// reader reads the Wasm binary format. After its first error it is empty.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(err error) {
	if err != nil && r.err == nil {
		r.data, r.err = nil, err
	}
}

func (r *reader) take(n int) []byte {
	if n > len(r.data) {
		r.fail(io.ErrUnexpectedEOF)
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) byte() byte {
	if taken := r.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (r *reader) number() int {
	n, size := binary.Uvarint(r.data)
	if size <= 0 || n > math.MaxInt32 {
		r.fail(io.ErrUnexpectedEOF)
		return 0
	}
	r.take(size)
	return int(n)
}

func (r *reader) vector() []byte { return r.take(r.number()) }

// locals takes the declarations that start a function.
func (r *reader) locals() []byte {
	function := r.data
	for groups := r.number(); groups > 0 && r.err == nil; groups-- {
		r.number()
		r.byte()
	}
	return function[:len(function)-len(r.data)]
}

// skipNumbers passes over LEB128 numbers, signed or not.
func (r *reader) skipNumbers(count int) {
	for count > 0 && r.err == nil {
		if r.byte()&0x80 == 0 {
			count--
		}
	}
}

// instruction passes over one instruction and returns its opcode. It knows those that Go emits and
// fails on others, since one misread would leave a loop unmetered.
func (r *reader) instruction() byte {
	op := r.byte()
	switch {
	case op <= 0x01, op == 0x05, op == opEnd, op == 0x0F, op == opDrop, op == 0x1B, op >= opI32Eqz && op <= 0xC4:
	case op <= opIf, op == opBr, op == 0x0D, op == opCall, op >= opLocalGet &&
		op <= opGlobalSet, op >= 0x3F && op <= 0x42:
		r.skipNumbers(1)
	case op == opCallIndirect, op >= 0x28 && op <= 0x3E: // loads and stores
		r.skipNumbers(2)
	case op == opBrTable:
		r.skipNumbers(r.number() + 1)
	case op == 0x43: // f32.const
		r.take(4)
	case op == 0x44: // f64.const
		r.take(8)
	case op == 0xFC:
		switch sub := r.number(); {
		case sub <= 7: // saturating conversions
		case sub == 10: // memory.copy
			r.skipNumbers(2)
		case sub == 11: // memory.fill
			r.skipNumbers(1)
		default:
			r.fail(fmt.Errorf("unknown instruction 0xFC %d", sub))
		}
	default:
		r.fail(fmt.Errorf("unknown instruction %#x", op))
	}
	return op
}
