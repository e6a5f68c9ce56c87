package sandbox

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	kernelNamespace = "extism:host/env"
	wasiNamespace   = "wasi_snapshot_preview1"
	// meteredSection marks a module that calls sched_yield from every loop, as `go generate ./wasm` makes it.
	meteredSection = "airlock.metered"
)

// AllowedImports lists all that a module may import, by namespace. The host functions are the only
// authority among them. Extism's move messages; WASI's are those of Go's runtime, with no folder,
// variable or argument behind them.
func AllowedImports() map[string][]string {
	allowed := map[string][]string{
		kernelNamespace: {
			"alloc", "free", "input_length", "input_load_u64", "input_load_u8", "length", "load_u64", "load_u8",
			"output_set", "store_u64", "store_u8",
		},
		wasiNamespace: {
			"args_get", "args_sizes_get", "clock_time_get", "environ_get", "environ_sizes_get",
			"fd_close", "fd_fdstat_get",
			"fd_fdstat_set_flags", "fd_prestat_dir_name", "fd_prestat_get", "fd_read", "fd_write", "poll_oneoff",
			"proc_exit", "random_get", "sched_yield",
		},
	}
	for _, function := range hostfuncs.Functions() {
		allowed[abi.Namespace] = append(allowed[abi.Namespace], function.Name)
	}
	return allowed
}

// Surface is what a module imports and exports.
type Surface struct {
	// Imports lists functions by namespace.
	Imports map[string][]string `json:"imports"`
	Exports []string            `json:"exports"`
	Metered bool                `json:"metered"`

	// checkedAt holds the offset of the namespace of each import that blocks.go takes over.
	checkedAt []int
}

// Inspect reads a module's surface without compiling it.
func Inspect(module []byte) (*Surface, error) {
	const header, customSection, importSection, exportSection, startSection = "\x00asm\x01\x00\x00\x00", 0, 2, 7, 8
	s := &Surface{Imports: map[string][]string{}}
	r := &cursor{data: module, at: len(header), bad: !bytes.HasPrefix(module, []byte(header))}
	for !r.bad && r.at < len(module) {
		id, content := r.number(), r.vector()
		section := &cursor{data: module[:r.at], at: r.at - len(content)}
		switch id {
		case customSection:
			s.Metered = s.Metered || string(section.vector()) == meteredSection
		case importSection:
			s.readImports(section)
		case exportSection:
			s.readExports(section)
		case startSection:
			section.bad = true // it would run before any call's deadline
		}
		r.bad = r.bad || section.bad
	}
	if r.bad {
		return nil, fault.New(fault.GuestFailed, "bad-module",
			"this is not a Wasm module, or it has a start function or imports something other than functions").
			Fix("Give it the airlock.wasm that `go generate ./wasm` builds.")
	}
	return s, nil
}

const functionKind = 0

func (s *Surface) readImports(r *cursor) {
	checked := checkedMemoryFunctions()
	for count := r.number(); count > 0 && !r.bad; count-- {
		namespace := string(r.vector())
		namespaceAt := r.at - len(namespace)
		name := string(r.vector())
		if r.number() != functionKind {
			r.bad = true
		}
		r.number() // its type
		if !slices.Contains(s.Imports[namespace], name) {
			s.Imports[namespace] = append(s.Imports[namespace], name)
		}
		for _, function := range checked {
			if namespace == kernelNamespace && name == function.Name {
				s.checkedAt = append(s.checkedAt, namespaceAt)
			}
		}
	}
	for _, names := range s.Imports {
		slices.Sort(names)
	}
}

func (s *Surface) readExports(r *cursor) {
	for count := r.number(); count > 0 && !r.bad; count-- {
		if name, kind, _ := r.vector(), r.number(), r.number(); kind == functionKind {
			s.Exports = append(s.Exports, string(name))
		}
	}
	slices.Sort(s.Exports)
}

// Check refuses a module that imports more than [AllowedImports].
func (s *Surface) Check() error {
	var extra []string
	allowed := AllowedImports()
	for namespace, names := range s.Imports {
		for _, name := range names {
			if !slices.Contains(allowed[namespace], name) {
				extra = append(extra, namespace+" "+name)
			}
		}
	}
	if len(extra) == 0 {
		return nil
	}
	slices.Sort(extra)
	return fault.New(fault.GuestFailed, "extra-import",
		"the module imports more than the host allows: %.500q", strings.Join(extra, ", ")).
		Fix("Use the module that was built with this host. `airlock capabilities` lists its imports.")
}

func (s *Surface) withCheckedMemory(module []byte) []byte {
	module = bytes.Clone(module)
	for _, at := range s.checkedAt {
		copy(module[at:], checkedNamespace)
	}
	return module
}

// cursor reads Wasm's binary format. Once bad, it gives zero values.
type cursor struct {
	data []byte
	at   int
	bad  bool
}

func (c *cursor) number() uint64 {
	value, size := binary.Uvarint(c.data[c.at:])
	c.bad = c.bad || size <= 0
	if c.bad {
		return 0
	}
	c.at += size
	return value
}

func (c *cursor) vector() []byte {
	length := c.number()
	c.bad = c.bad || length > uint64(len(c.data)-c.at)
	if c.bad {
		return nil
	}
	c.at += int(length)
	return c.data[c.at-int(length) : c.at]
}
