// Package raster works on pixels. [Decode] opens an image file, and [Image.Grey] or [Image.Colour] shrinks it. The rest
// prepares a grey page for reading: [Clean], [Slants], [Turn] and [TakeRules].
package raster

import (
	"bytes"
	"image"
	_ "image/gif"  // registers its format
	_ "image/jpeg" // registers its format
	_ "image/png"  // registers its format

	_ "golang.org/x/image/tiff" // registers its format
	_ "golang.org/x/image/webp" // registers its format

	"airlock/shared/abi"
	"airlock/shared/fault"
)

// The largest image. An A4 page at 600 dpi has 35 million pixels.
const maxPixels, maxSide = 40_000_000, 65_535

// Image is one page of an image file.
type Image struct {
	image.Image
	// Pages counts those of the file. Only a TIFF has more than one.
	Pages int
	// orientation is Exif's: how the camera was held.
	orientation int
}

// Decode opens a page of a file, counted from 1. It may change file.
func Decode(file []byte, page int) (*Image, error) {
	opened := &Image{Pages: 1}
	directories := tiffOf(file).directories()
	opened.Pages = max(len(directories), 1)
	if page > opened.Pages {
		return nil, fault.New(fault.InvalidArgs, abi.ReasonNoPage,
			"the image has no page %d: its last is %d", page, opened.Pages).
			Fix("Give pages from 1 to %d.", opened.Pages)
	}
	if page > 1 {
		tiffOf(file).startAt(directories[page-1])
	}
	opened.orientation = exifOf(file).orientation()

	header, format, err := image.DecodeConfig(bytes.NewReader(file))
	if err == nil && (max(header.Width, header.Height) > maxSide || header.Width*header.Height > maxPixels) {
		return nil, fault.New(fault.TooLarge, abi.ReasonTooLarge,
			"the image has %d×%d pixels, over the limit of 40 million, or 65,535 a side", header.Width, header.Height).
			Fix("Look for a smaller version of it.")
	}
	if err == nil {
		opened.Image, _, err = image.Decode(bytes.NewReader(file))
	}
	if err == nil && opened.Bounds().Empty() {
		err = image.ErrFormat
	}
	if err != nil {
		return nil, fault.New(fault.UnsupportedType, abi.ReasonDamaged,
			"the file (image/%s) is damaged, or of a kind that is not read: %.100q", format, err).
			Fix("Fetch it again, or look for a PNG or JPEG version of it.")
	}
	return opened, nil
}
