package guests

import (
	"context"
	"slices"
	"time"

	"airlock/host/internal/call"
	"airlock/host/internal/modules"
	"airlock/hostfuncs"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	convertTime = 60 * time.Second
	// convertMemory is what a converter gets beside room for the document itself.
	convertMemory = 512 << 20
	// maxConvertedExtras bounds all of a converter's answer that is not the text.
	maxConvertedExtras = 2 << 20
)

// DocumentTypes names the types that this host has the modules for.
func (r *Runner) DocumentTypes() (names []string) {
	for _, t := range abi.DocumentTypes() {
		if r.Modules.Has(t.Modules...) {
			names = append(names, t.Name)
		}
	}
	return names
}

// Converter returns the function that turns a call's documents into text. It has a time limit of its own.
func (r *Runner) Converter(c *call.Call) func(context.Context, abi.ConvertInput, []byte) (*abi.Converted, error) {
	return func(ctx context.Context, in abi.ConvertInput, document []byte) (*abi.Converted, error) {
		return r.convert(ctx, c, in, document)
	}
}

func (r *Runner) convert(
	ctx context.Context, c *call.Call, in abi.ConvertInput, document []byte,
) (*abi.Converted, error) {
	types := abi.DocumentTypes()
	chosen := slices.IndexFunc(types, func(t abi.DocumentType) bool { return t.Name == in.Type })
	if chosen < 0 {
		return nil, hostfuncs.Violation("not-granted", "it asked for a converter that does not exist")
	}
	if !r.Modules.Has(types[chosen].Modules...) {
		return nil, fault.New(fault.UnsupportedType, modules.ReasonMissing, "this host converts no %s", in.Type).
			Fix("A program that embeds Airlock gives it wasm.Modules() in host.Options.")
	}
	in.SoftLimitMs = int(convertTime.Milliseconds() * 3 / 4)
	if in.MaxBytes <= 0 || in.MaxBytes > abi.MaxConvertedBytes {
		in.MaxBytes = abi.MaxConvertedBytes
	}
	defer c.PauseClock()()
	held := turn{of: r.documents, call: c}
	defer held.end()
	if err := held.await(ctx, len(document)); err != nil {
		return nil, err
	}

	limits := modules.Limits{Memory: convertMemory + int64(len(document)), Time: convertTime}
	instance, err := r.Modules.Start(ctx, types[chosen].Modules[0], limits, c.Progress)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	converted, err := modules.Ask[abi.Converted](ctx, instance, &in, document)
	if err != nil {
		return nil, Error{err}
	}
	if len(converted.Text) > in.MaxBytes || extraBytes(converted) > maxConvertedExtras {
		return nil, hostfuncs.Violation("output-budget", "its converter's answer is too long")
	}
	return converted, nil
}

func extraBytes(converted *abi.Converted) int {
	total := len(converted.Title) + len(converted.Author) + len(converted.Published)
	for _, bookmark := range converted.Outline {
		total += len(bookmark.Title)
	}
	for _, note := range converted.Notes {
		total += len(note)
	}
	return total
}
