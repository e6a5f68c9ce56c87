package meter

import (
	"bytes"
)

// jumps makes a function's forward jumps direct. Go compiles a function to one loop around a br_table
// on local 0, and every jump to "set local 0, go round the loop". Where the table would only leave a
// block that is still open, leaving it at once does the same, without an indirect branch and a tick.
// Backward jumps still go round the loop, so the meter sees them all.
type jumps struct {
	// depth counts the open blocks, and lowest is the least that it has been since the table.
	depth, lowest int
	// loop is the level of the function's first loop, and targets that of each table entry.
	loop    int
	targets []int
	// dispatching says that only blocks have opened since that loop.
	dispatching, looped bool
	// previous holds the last two instructions.
	previous [2][]byte
}

// next returns what to write for the function's next instruction.
func (j *jumps) next(instruction []byte) []byte {
	op, operands := instruction[0], &reader{data: instruction[1:]}
	out := instruction
	switch op {
	case opLoop:
		if !j.looped {
			j.loop = j.depth
		}
		j.depth++
	case opBlock, opIf:
		j.depth++
	case opEnd:
		j.depth--
		j.lowest = min(j.lowest, j.depth)
	case opBrTable:
		if j.dispatching && bytes.Equal(j.previous[1], getTarget) {
			for count := operands.number(); count > 0 && operands.err == nil; count-- {
				j.targets = append(j.targets, j.depth-1-operands.number())
			}
			j.lowest = j.depth
		}
	case opBr:
		if level, isForward := j.forward(operands.number()); isForward {
			out = appendNumber([]byte{opBr}, j.depth-1-level)
		}
	}
	j.dispatching = op == opLoop && !j.looped || j.dispatching && (op == opBlock || bytes.Equal(instruction, getTarget))
	j.looped = j.looped || op == opLoop
	j.previous = [2][]byte{j.previous[1], instruction}
	return out
}

var getTarget, setTarget = []byte{opLocalGet, 0}, []byte{opLocalSet, 0}

// forward returns the level of the open block that a br to label would leave by way of the table.
func (j *jumps) forward(label int) (level int, ok bool) {
	if j.depth-1-label != j.loop || !bytes.Equal(j.previous[1], setTarget) || len(j.previous[0]) == 0 ||
		j.previous[0][0] != opI32Const {
		return 0, false
	}
	constant := j.previous[0][1:]
	const signBit = 0x40
	entry := (&reader{data: constant}).number()
	if constant[len(constant)-1]&signBit != 0 || entry >= len(j.targets) {
		return 0, false
	}
	level = j.targets[entry]
	return level, j.loop < level && level < j.lowest
}
