//go:build !unix

package sandbox

import "context"

// withMappedMemory leaves an instance's memory on Go's heap, which is wazero's default.
func withMappedMemory(ctx context.Context) (_ context.Context, touchAhead func()) {
	return ctx, func() {}
}
