package meter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// The exports that [Library] adds. A Go module has no other way to reach the library's memory.
const (
	ExportLoad  = "airlock_load"  // (address i32) i64
	ExportStore = "airlock_store" // (address i32, value i64)
)

// Extras is what a library may need beside being sealed.
type Extras struct {
	// Imports and Exports give minified names their meaning. With Exports, all other exports are dropped.
	Imports, Exports map[string]string
	// Files become part of the library: see files.go.
	Files [][]byte
	// Product, if set, is the index of the function that product.go speeds up.
	Product int
}

// Library seals and meters a module that Emscripten built, so that another module can import its functions.
// Each import becomes a function inside the module that refuses. The result imports only sched_yield, so no
// host, however it is configured, can give it a file.
func Library(module []byte, extras Extras) ([]byte, error) {
	body, isWasm := bytes.CutPrefix(module, []byte(header))
	if !isWasm {
		return nil, errors.New("not a Wasm module")
	}
	out := []byte(header)
	l := library{Extras: extras, files: newFiles(extras.Files, module)}
	for r := (&reader{data: body}); len(r.data) > 0; {
		id, content := r.byte(), r.vector()
		section := &reader{data: content}
		if rewrite := l.rewriter(id); rewrite != nil {
			content = rewrite(section)
		}
		if err := errors.Join(r.err, section.err); err != nil {
			return nil, fmt.Errorf("section %d: %w", id, err)
		}
		if id != customSection {
			out = appendVector(append(out, id), content)
		}
	}
	return appendVector(append(out, customSection), append(appendVector(nil, []byte(Marker)), 1)), nil
}

// library holds what earlier sections tell later ones. No function changes its index: sched_yield takes
// the place of the first import, whose stub moves to the end, and the other stubs take their imports' places.
type library struct {
	Extras
	files files
	// results holds the result types of each of the module's own function types.
	results [][]byte
	stubs   []libraryFunction
	// moved is the index of the first import's stub. Load and store follow it.
	moved int
	// counter is the index of the global that counts down. A scratch global follows it.
	counter int
}

type libraryFunction struct {
	signature int
	code      []byte
}

func (l *library) rewriter(section byte) func(*reader) []byte {
	const types, functions, exports = 1, 3, 7
	return map[byte]func(*reader) []byte{
		types: l.types, importSection: l.imports, functions: l.functions,
		globalSection: l.globals, exports: l.exports, codeSection: l.code,
		dataCountSection: l.files.count, dataSection: l.files.data,
	}[section]
}

// types adds those of sched_yield, load and store.
func (l *library) types(r *reader) []byte {
	const function, i64 = 0x60, 0x7E
	count := r.number()
	own := r.data
	for range count {
		r.byte()
		r.vector()
		l.results = append(l.results, r.vector())
	}
	return slices.Concat(appendNumber(nil, count+3), own,
		[]byte{function, 0, 1, typeI32}, []byte{function, 1, typeI32, 1, i64}, []byte{function, 2, typeI32, i64, 0})
}

func (l *library) imports(r *reader) []byte {
	for count := r.number(); count > 0 && r.err == nil; count-- {
		r.vector()
		name, kind, signature := string(r.vector()), r.byte(), r.number()
		if kind != 0 || signature >= len(l.results) {
			r.fail(fmt.Errorf("the import %s is no function", name))
			return nil
		}
		name = cmp.Or(l.Imports[name], name)
		code := l.files.standIn(name)
		if code == nil {
			code = refusal(name, l.results[signature])
		}
		l.stubs = append(l.stubs, libraryFunction{signature, code})
	}
	yield := appendVector(appendVector([]byte{1}, []byte("wasi_snapshot_preview1")), []byte("sched_yield"))
	return appendNumber(append(yield, 0), len(l.results))
}

// growMemory is: return memory.grow(size>>16 + 1 - memory.size) != -1.
var growMemory = []byte{
	opLocalGet, 0, opI32Const, 16, opI32ShiftRight, opI32Const, 1, opI32Add, opMemorySize, 0, opI32Sub,
	opMemoryGrow, 0, opI32Const, 0x7F, opI32Ne,
}

// refusal returns the code that stands in for an import.
func refusal(name string, results []byte) []byte {
	const badFile, unreachable = 8, 0x00
	switch {
	case name == "emscripten_resize_heap":
		return growMemory
	case name == "clock_time_get": // C++ aborts without a clock, so it gets one that stands still
		return []byte{opLocalGet, 2, opI64Const, 0, opI64Store, 0, 0, opI32Const, 0}
	case name == "emscripten_date_now":
		const f64Const = 0x44
		return []byte{f64Const, 0, 0, 0, 0, 0, 0, 0, 0}
	case bytes.Equal(results, []byte{typeI32}):
		return []byte{opI32Const, badFile}
	case len(results) == 0 && name != "proc_exit":
		return nil
	}
	return []byte{unreachable}
}

// appended returns the functions that follow the module's own.
func (l *library) appended() []libraryFunction {
	return []libraryFunction{
		l.stubs[0],
		{len(l.results) + 1, []byte{opLocalGet, 0, opI64Load, 0, 0}},
		{len(l.results) + 2, []byte{opLocalGet, 0, opLocalGet, 1, opI64Store, 0, 0}},
	}
}

// surround writes a section with an entry for each function: the stubs', the module's own, then the appended.
func (l *library) surround(count int, own []byte, entry func([]byte, libraryFunction) []byte) []byte {
	out := appendNumber(nil, len(l.stubs[1:])+count+len(l.appended()))
	for _, function := range l.stubs[1:] {
		out = entry(out, function)
	}
	out = append(out, own...)
	for _, function := range l.appended() {
		out = entry(out, function)
	}
	return out
}

func (l *library) functions(r *reader) []byte {
	if len(l.stubs) == 0 {
		r.fail(errors.New("the module has no imports"))
		return nil
	}
	count := r.number()
	l.moved = len(l.stubs) + count
	return l.surround(count, r.data, func(out []byte, f libraryFunction) []byte {
		return appendNumber(out, f.signature)
	})
}

func (l *library) globals(r *reader) []byte {
	l.counter = r.number()
	global := slices.Concat([]byte{typeI32, mutable}, period, []byte{opEnd})
	return slices.Concat(appendNumber(nil, l.counter+2), r.data, global, global)
}

func (l *library) exports(r *reader) []byte {
	var entries []byte
	count := 0
	add := func(name string, kind byte, index int) {
		entries = appendNumber(append(appendVector(entries, []byte(name)), kind), index)
		count++
	}
	for left := r.number(); left > 0 && r.err == nil; left-- {
		name, kind, index := string(r.vector()), r.byte(), r.number()
		if l.Exports == nil || l.Exports[name] != "" {
			add(cmp.Or(l.Exports[name], name), kind, index)
		}
	}
	add(ExportLoad, 0, l.moved+1)
	add(ExportStore, 0, l.moved+2)
	return append(appendNumber(nil, count), entries...)
}

func (l *library) code(r *reader) []byte {
	if l.moved == 0 || l.counter == 0 {
		r.fail(errors.New("the module has no functions, or no globals"))
		return nil
	}
	meter := newLibraryMeter(l.counter, l.moved)
	count := r.number()
	var own []byte
	for index := len(l.stubs); index < l.moved && r.err == nil; index++ {
		function := &reader{data: r.vector()}
		metered := meter.function(function)
		if index == l.Product {
			metered = withShortcut(metered, meter.tick)
		}
		own = appendVector(own, metered)
		r.fail(function.err)
	}
	return l.surround(count, own, func(out []byte, f libraryFunction) []byte {
		const noLocals = 0
		return appendVector(out, slices.Concat([]byte{noLocals}, f.code, []byte{opEnd}))
	})
}
