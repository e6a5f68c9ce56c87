package meter

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
)

func TestTheShortcutMultipliesAsTesseractDoes(t *testing.T) {
	const unreachable, vectorType = 0x00, 0x7B
	section := func(id byte, content ...byte) []byte { return appendVector([]byte{id}, content) }
	function := withShortcut([]byte{2, 20, typeI32, 7, vectorType, unreachable, opEnd}, nil)
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	module, err := runtime.Instantiate(t.Context(), slices.Concat([]byte(header),
		section(1, 1, 0x60, 6, typeI32, typeI32, typeI32, typeI32, typeI32, typeI32, 0), section(3, 1, 0),
		section(5, 1, 0, 1), section(7, 1, 1, 'f', 0, 0), section(codeSection, appendVector([]byte{1}, function)...)))
	if err != nil {
		t.Fatal(err)
	}
	const matrix, factors, vector, result = 0, 30_000, 31_000, 33_000
	memory, _ := module.Memory().Read(0, result)
	_, _ = rand.NewChaCha8([32]byte{}).Read(memory)
	for _, shape := range []struct {
		rows, inputs int
		isTaken      bool
	}{{4, 32, true}, {16, 80, true}, {24, 608, true}, {16, 10, false}, {5, 32, false}, {0, 32, false}, {4, 1024, false}} {
		for row := range shape.rows {
			module.Memory().WriteFloat32Le(uint32(factors+4*row), 1/float32(row+3))
		}
		_, err := module.ExportedFunction("f").
			Call(t.Context(), uint64(shape.rows), uint64(shape.inputs+1), matrix, factors, vector, result)
		if (err == nil) != shape.isTaken {
			t.Fatalf("%+v: %v", shape, err)
		}
		for row := 0; row < shape.rows && shape.isTaken; row++ {
			line := memory[row*(shape.inputs+1):]
			sum := 127 * int(int8(line[shape.inputs]))
			for i := range shape.inputs {
				sum += int(int8(line[i])) * int(int8(memory[vector+i]))
			}
			want := 1 / float32(row+3) * float32(sum)
			if got, _ := module.Memory().ReadFloat32Le(uint32(result + 4*row)); got != want {
				t.Errorf("%+v, row %d: %v, want %v", shape, row, got, want)
			}
		}
	}
}
