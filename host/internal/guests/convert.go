package guests

import (
	"context"
	"fmt"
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
		out, err := r.Convert(ctx, c, abi.ModuleInput{ConvertInput: in}, document)
		if err != nil {
			return nil, err
		}
		return &out.Converted, nil
	}
}

// Convert is [Runner.Converter] for a caller that may want a picture too.
func (r *Runner) Convert(
	ctx context.Context, c *call.Call, in abi.ModuleInput, document []byte,
) (*abi.ModuleOutput, error) {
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
	in.CanRecognise = r.Modules.Has(abi.ModuleOCR, abi.ModuleTesseract)
	if in.MaxBytes <= 0 || in.MaxBytes > abi.MaxConvertedBytes {
		in.MaxBytes = abi.MaxConvertedBytes
	}
	defer c.PauseClock()()
	held := turn{of: r.documents, call: c}
	defer held.end()
	size := len(document)
	if in.Type == abi.TypeImage { // a small file can have many pixels
		size = largeBytes
	}
	if err := held.await(ctx, size); err != nil {
		return nil, err
	}

	limits := modules.Limits{Memory: convertMemory + int64(len(document)), Time: convertTime}
	instance, err := r.Modules.Start(ctx, types[chosen].Modules[0], limits, c.Progress)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	if in.Type == abi.TypeImage && !in.Picture {
		c.Progress("Recognising the text of the image")
	}
	out, err := r.converse(ctx, &held, instance, &in, document)
	if err != nil {
		return nil, err
	}
	if len(out.Text) > in.MaxBytes || extraBytes(&out.Converted) > maxConvertedExtras ||
		out.Picture != nil && !fits(out.Picture, 3, abi.MaxPicturePixels, abi.MaxPictureSide) {
		return nil, hostfuncs.Violation("output-budget", "its converter's answer is too long")
	}
	return out, nil
}

// converse asks a converter, and has each page that it answers with recognised, until it is done.
func (r *Runner) converse(
	ctx context.Context, held *turn, converter *modules.Instance, in *abi.ModuleInput, document []byte,
) (*abi.ModuleOutput, error) {
	// A converter starts no page after its soft limit, and takes at most one turn to draw it.
	lastScan := time.Now().Add(2 * convertTime)
	out, err := modules.Ask[abi.ModuleOutput](ctx, converter, in, document)
	for err == nil && out.Scan != nil {
		if !fits(out.Scan, 1, abi.MaxScanPixels, abi.MaxScanSide) || time.Now().After(lastScan) {
			return nil, hostfuncs.Violation("output-budget", "its converter asked for too much OCR")
		}
		if err := held.await(ctx, largeBytes); err != nil {
			return nil, err
		}
		recognised, failure := r.recognise(ctx, held.call, out.Scan, in.SoftLimitMs)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if failure != nil { // the other pages are still worth giving
			note := fmt.Sprintf("OCR failed on page %d: %s.", out.Scan.Page, fault.From(failure).Message)
			recognised = &abi.ModuleOutput{Converted: abi.Converted{Notes: []string{note}}}
		}
		next := abi.ModuleInput{Recognised: &recognised.Converted}
		out, err = modules.Ask[abi.ModuleOutput](ctx, converter, &next, nil)
	}
	if err != nil {
		return nil, Error{err}
	}
	return out, nil
}

// recognise gives each page a fresh instance, so that none holds the memory of another.
func (r *Runner) recognise(
	ctx context.Context, c *call.Call, scan *abi.Pixels, softLimitMs int,
) (*abi.ModuleOutput, error) {
	limits := modules.Limits{Memory: convertMemory, Time: convertTime}
	instance, err := r.Modules.Start(ctx, abi.ModuleOCR, limits, c.Progress)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	c.Progress(fmt.Sprintf("Recognising the text of page %d", scan.Page))
	in := abi.ModuleInput{ConvertInput: abi.ConvertInput{Type: abi.TypeImage, SoftLimitMs: softLimitMs}, Scan: scan}
	return modules.Ask[abi.ModuleOutput](ctx, instance, &in, nil)
}

// fits reports whether pixels are whole and within bounds.
func fits(p *abi.Pixels, channels, maxPixels, maxSide int) bool {
	return min(p.Width, p.Height) > 0 && max(p.Width, p.Height) <= maxSide && p.Width*p.Height <= maxPixels &&
		len(p.Data) == channels*p.Width*p.Height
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
