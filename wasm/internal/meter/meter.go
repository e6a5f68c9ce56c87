// Package meter rewrites a Wasm module so that a host can stop it cheaply. Every loop counts down a
// global, and every 65,536 turns calls WASI's sched_yield, where the host may end the call.
// wazero's own way to interrupt a guest makes it four times slower. In passing, it undoes two habits of
// Go's Wasm output that cost a host time: see jumps.go and data.go.
package meter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// Marker names the custom section by which a host knows a metered module.
const Marker = "airlock.metered"

const (
	header = "\x00asm\x01\x00\x00\x00"

	customSection    = 0
	importSection    = 2
	globalSection    = 6
	codeSection      = 10
	dataSection      = 11
	dataCountSection = 12
)

// period pushes 65,536.
var period = []byte{opI32Const, 0x80, 0x80, 0x04}

// Rewrite returns the metered form of a module that Go built for wasip1, with its data joined.
func Rewrite(module []byte) ([]byte, error) {
	body, isWasm := bytes.CutPrefix(module, []byte(header))
	if !isWasm {
		return nil, errors.New("not a Wasm module")
	}
	out := []byte(header)
	yield, counter := -1, -1
	for r := (&reader{data: body}); len(r.data) > 0; {
		id, content := r.byte(), r.vector()
		section := &reader{data: content}
		switch id {
		case importSection:
			yield = findYield(section)
		case globalSection:
			counter = section.number()
			content = slices.Concat(appendNumber(nil, counter+1), section.data, []byte{typeI32, mutable},
				period, []byte{opEnd})
		case codeSection:
			if yield < 0 || counter < 0 {
				return nil, errors.New("the module has no globals, or does not import sched_yield")
			}
			content = meterCode(section, tick(counter, yield))
		case dataSection:
			content = joinData(section)
		}
		if err := errors.Join(r.err, section.err); err != nil {
			return nil, fmt.Errorf("section %d: %w", id, err)
		}
		out = appendVector(append(out, id), content)
	}
	// The section holds a byte, since wazero by default cannot read an empty one at the module's end.
	return appendVector(append(out, customSection), append(appendVector(nil, []byte(Marker)), 1)), nil
}

func findYield(r *reader) int {
	yield := -1
	for index, count := 0, r.number(); index < count && r.err == nil; index++ {
		module, name := string(r.vector()), string(r.vector())
		if r.byte() != 0 {
			r.fail(fmt.Errorf("the import %s is no function", name))
		}
		r.number()
		if module == "wasi_snapshot_preview1" && name == "sched_yield" {
			yield = index
		}
	}
	return yield
}

// tick is: counter--; if counter == 0 { counter = period; sched_yield() }.
func tick(counter, yield int) []byte {
	get, set := appendNumber([]byte{opGlobalGet}, counter), appendNumber([]byte{opGlobalSet}, counter)
	return slices.Concat(
		get, []byte{opI32Const, 1, opI32Sub}, set,
		get, []byte{opI32Eqz, opIf, typeEmpty}, period, set, appendNumber([]byte{opCall}, yield), []byte{opDrop, opEnd},
	)
}

func meterCode(r *reader, tick []byte) []byte {
	count := r.number()
	out := appendNumber(nil, count)
	for ; count > 0 && r.err == nil; count-- {
		function := &reader{data: r.vector()}
		out = appendVector(out, meterFunction(function, tick))
		r.fail(function.err)
	}
	return out
}

func meterFunction(r *reader, tick []byte) []byte {
	locals := r.locals()
	var code []byte
	var direct jumps
	var loops, calls bool
	for len(r.data) > 0 {
		start := r.data
		op := r.instruction()
		if r.err != nil {
			return nil
		}
		code = append(code, direct.next(start[:len(start)-len(r.data)])...)
		if op == opLoop {
			code, loops = append(code, tick...), true
		}
		calls = calls || op == opCall || op == opCallIndirect
	}
	if calls && !loops {
		return slices.Concat(locals, tick, code) // recursion can spin without a loop
	}
	return slices.Concat(locals, code)
}

func appendNumber(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(n)) }

func appendVector(out, content []byte) []byte {
	return append(appendNumber(out, len(content)), content...)
}
