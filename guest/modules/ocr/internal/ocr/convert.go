// Package ocr turns an image or a scanned page into Markdown. Most callers want [Convert]. It finds which way is up
// (upright.go), has an [Engine] read each line in the language that fits (read.go), and leaves paragraphs, columns and
// tables to the PDF converter's rules (markdown.go).
package ocr

import (
	"image"
	"time"

	"airlock/guest/modules/ocr/internal/raster"
	"airlock/guest/modules/pdf/typeset"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Language is one that an [Engine] reads.
type Language int

// The languages, in the order of the engine's files.
const (
	English Language = iota
	Chinese
)

// Engine recognises text.
type Engine interface {
	// Lines finds the lines of text on an upright page.
	Lines(page *image.Gray) []image.Rectangle
	// Read returns the words of one line, from the left.
	Read(line *image.Gray, language Language) []Word
}

// Word is a word that was read.
type Word struct {
	Text string
	Box  image.Rectangle
	// Confidence is from 0 to 100.
	Confidence int
}

// Convert reads in.Scan, or else a page of an image file. For in.Picture it only shrinks that page.
func Convert(in abi.ModuleInput, file []byte, engine Engine) (*abi.ModuleOutput, error) {
	started := time.Now()
	r := &reader{engine: engine, isLate: func() bool {
		return in.SoftLimitMs > 0 && time.Since(started).Milliseconds() >= int64(in.SoftLimitMs)
	}}
	if in.Scan != nil {
		return &abi.ModuleOutput{Converted: r.convert(raster.FromPixels(in.Scan), in.Scan.Page)}, nil
	}
	if in.Rows {
		return nil, fault.New(fault.UnsupportedType, abi.ReasonOtherType, "an image has no rows").
			Fix("Read it as text, or look for a CSV or Excel version of it.")
	}
	page := max(in.FirstPage, 1)
	opened, err := raster.Decode(file, page)
	if err != nil {
		return nil, err
	}
	out, pages := &abi.ModuleOutput{}, opened.Pages
	if in.Picture {
		out.Picture = opened.Colour()
		out.Picture.Page = page
	} else {
		out.Converted = r.convert(opened.Grey(), page)
	}
	switch {
	case out.Text != "":
		out.OCR, out.Notes = []int{page}, append([]string{typeset.Recognised("this image")}, out.Notes...)
	case !in.Picture && pages == 1 && !out.Cut:
		return nil, fault.New(fault.UnsupportedType, abi.ReasonScan,
			"no English or Chinese text was recognised in the image").
			Fix("To see it, call net_fetch with picture: true.")
	case !in.Picture:
		out.Notes = append(out.Notes, "No text was recognised on this page.")
	}
	if pages > 1 {
		out.FirstPage, out.LastPage, out.TotalPages = page, page, pages
		if page < pages && page != in.LastPage {
			out.NextPage = page + 1
		}
	}
	return out, nil
}
