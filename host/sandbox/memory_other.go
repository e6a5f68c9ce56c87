//go:build !unix

package sandbox

import "context"

// reservation leaves an instance's memory on Go's heap, which is wazero's default.
type reservation struct{}

func reserveMemory(int64) (*reservation, error) { return &reservation{}, nil }

func (*reservation) serve(ctx context.Context) context.Context { return ctx }

func (*reservation) touchAhead() {}

func (*reservation) free() {}
