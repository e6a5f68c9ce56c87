package sandbox

import (
	"context"
	"math"

	extism "github.com/extism/go-sdk"
	"github.com/tetratelabs/wazero/api"

	"airlock/hostfuncs"
)

// Extism keeps messages in its kernel, a second Wasm module whose allocator walks a list of blocks.
// Its own store functions write anywhere in that memory, so a guest could tie the list into a loop,
// in code that no meter stops. The guest's imports are therefore bound to the functions here, which
// store only inside a block that the guest holds.

// checkedNamespace is as long as kernelNamespace, so that one replaces the other in place.
const checkedNamespace = "airlock:checked"

// maxBlocks keeps the allocator's walk short. An honest guest holds two or three.
const maxBlocks = 64

// blocks is the part of the kernel's memory that the guest holds.
type blocks struct {
	memory  api.Memory
	lengths map[uint64]uint64
	// start and end bound the block of the latest store.
	start, end uint64
}

func checkedMemoryFunctions() []extism.HostFunction {
	const i32, i64 = extism.ValueTypeI32, extism.ValueTypeI64
	functions := []extism.HostFunction{
		extism.NewHostFunctionWithStack("alloc",
			func(ctx context.Context, plugin *extism.CurrentPlugin, stack []uint64) {
				stack[0] = running(ctx).allocate(plugin, stack[0])
			}, []api.ValueType{i64}, []api.ValueType{i64}),
		extism.NewHostFunctionWithStack("free",
			func(ctx context.Context, plugin *extism.CurrentPlugin, stack []uint64) {
				running(ctx).free(plugin, stack[0])
			}, []api.ValueType{i64}, nil),
		extism.NewHostFunctionWithStack("store_u8", func(ctx context.Context, _ *extism.CurrentPlugin, stack []uint64) {
			running(ctx).holding(stack[0], 1).WriteByte(uint32(stack[0]), byte(stack[1]))
		}, []api.ValueType{i64, i32}, nil),
		extism.NewHostFunctionWithStack("store_u64",
			func(ctx context.Context, _ *extism.CurrentPlugin, stack []uint64) {
				running(ctx).holding(stack[0], 8).WriteUint64Le(uint32(stack[0]), stack[1])
			}, []api.ValueType{i64, i64}, nil),
	}
	for i := range functions {
		functions[i].SetNamespace(checkedNamespace)
	}
	return functions
}

func (i *Instance) allocate(plugin *extism.CurrentPlugin, length uint64) uint64 {
	i.stopIfDone()
	if length == 0 {
		return 0
	}
	// The kernel counts in 32 bits, and would hand out a short block for a length that wraps.
	if len(i.blocks.lengths) >= maxBlocks || length > uint64(min(i.sandbox.options.MemoryLimit, math.MaxInt32)) {
		i.stop(i.outOfMemory())
	}
	offset, err := plugin.Alloc(length)
	if err != nil || offset == 0 {
		i.stop(i.outOfMemory())
	}
	if i.blocks.lengths == nil {
		i.blocks.lengths = map[uint64]uint64{}
	}
	i.blocks.lengths[offset] = length
	return offset
}

func (i *Instance) free(plugin *extism.CurrentPlugin, offset uint64) {
	if _, held := i.blocks.lengths[offset]; !held {
		return
	}
	delete(i.blocks.lengths, offset)
	i.blocks.start, i.blocks.end = 0, 0
	if err := plugin.Free(offset); err != nil {
		i.stop(i.failure(err))
	}
}

// holding returns the kernel's memory if the guest holds the size bytes at offset, and otherwise stops it.
func (i *Instance) holding(offset, size uint64) api.Memory {
	b := &i.blocks
	inside := func(start, end uint64) bool { return start <= offset && offset < end && size <= end-offset }
	if inside(b.start, b.end) {
		return b.memory
	}
	for start, length := range b.lengths {
		if inside(start, start+length) {
			b.start, b.end = start, start+length
			return b.memory
		}
	}
	i.stop(hostfuncs.Violation("stray-store", "it wrote outside its own memory blocks"))
	return nil
}
