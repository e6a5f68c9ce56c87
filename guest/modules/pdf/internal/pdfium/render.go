//go:build wasip1

package pdfium

import (
	"math"

	"airlock/guest/modules/pdf/internal/pdf"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

//go:wasmimport pdfium FPDFBitmap_CreateEx
func newBitmap(width, height, format int32, buffer uint32, rowBytes int32) uint32

//go:wasmimport pdfium FPDFBitmap_Destroy
func destroyBitmap(bitmap uint32)

//go:wasmimport pdfium FPDFBitmap_FillRect
func fillBitmap(bitmap uint32, left, top, width, height int32, color uint32) int32

//go:wasmimport pdfium FPDFBitmap_GetBuffer
func bitmapBuffer(bitmap uint32) uint32

//go:wasmimport pdfium FPDFBitmap_GetStride
func bitmapRowBytes(bitmap uint32) uint32

//go:wasmimport pdfium FPDF_RenderPageBitmap
func renderPage(bitmap, page uint32, left, top, width, height, turn, flags int32)

//go:wasmimport pdfium FPDFImageObj_GetImagePixelSize
func imagePixelSize(object, width, height uint32) int32

// Painter draws the pages of a PDF that [Open] has accepted. It opens the file again at its first use, since reading
// a page's text changes that page.
type Painter struct {
	Data   []byte
	handle uint32
}

// Scan returns a page in grey, at the resolution of its largest image, within 200 to 300 dpi.
func (p *Painter) Scan(number int) (*abi.Pixels, error) {
	return p.paint(number, 1, func(width, height, imagePixels float64) (int, int) {
		const least, most = 200.0 / 72, 300.0 / 72
		scale := min(max(math.Sqrt(imagePixels/(width*height)), least), most)
		return abi.Fit(math.Round(scale*width), math.Round(scale*height), abi.MaxScanPixels, abi.MaxScanSide)
	})
}

// Picture returns a page in colour, at up to 200 dpi.
func (p *Painter) Picture(number int) (*abi.Pixels, error) {
	return p.paint(number, 3, func(width, height, _ float64) (int, int) {
		const scale = 200.0 / 72
		return abi.Fit(scale*width, scale*height, abi.MaxPicturePixels, abi.MaxPictureSide)
	})
}

// paint draws a page at the size that fit gives for its own, in points, and for the pixels of its largest image.
func (p *Painter) paint(
	number, channels int, fit func(width, height, imagePixels float64) (int, int),
) (*abi.Pixels, error) {
	const maxImagePixels = 40_000_000
	const grey, colour, white, withAnnotations, redFirst = 1, 2, 0xFFFFFFFF, 0x01, 0x10
	if p.handle == 0 {
		p.handle = loadDocument(copyIn(p.Data), uint32(len(p.Data)), 0)
	}
	damaged := fault.New(fault.UnsupportedType, abi.ReasonDamaged, "page %d is damaged, and cannot be drawn", number).
		Fix("%s", pdf.ErrDamaged.Hint)
	page := loadPage(p.handle, int32(number-1))
	if page == 0 {
		return nil, damaged
	}
	defer closePage(page)
	var imagePixels float64
	for index := range objectCount(page) {
		imagePixels = max(imagePixels, largestImage(pageObject(page, index), 0))
	}
	if imagePixels > maxImagePixels {
		return nil, fault.New(fault.TooLarge, abi.ReasonTooLarge,
			"page %d holds an image of %.0f million pixels, over the limit of 40", number, imagePixels/1e6).
			Fix("Try other pages, or look for a smaller version of the file.")
	}
	if pageSize(p.handle, int32(number-1), scratch) == 0 {
		return nil, damaged
	}
	pageWidth, pageHeight := scratchFloats(0)
	out := &abi.Pixels{Page: number}
	out.Width, out.Height = fit(float64(pageWidth), float64(pageHeight), imagePixels)
	width, height, format, flags := int32(out.Width), int32(out.Height), int32(grey), int32(withAnnotations)
	if channels == 3 {
		format, flags = colour, flags|redFirst
	}
	bitmap := newBitmap(width, height, format, 0, 0)
	if bitmap == 0 {
		return nil, damaged
	}
	defer destroyBitmap(bitmap)
	fillBitmap(bitmap, 0, 0, width, height, white)
	renderPage(bitmap, page, 0, 0, width, height, 0, flags)
	out.Data = make([]byte, 0, out.Width*out.Height*channels)
	for y := range uint32(height) {
		row := bitmapBuffer(bitmap) + y*bitmapRowBytes(bitmap)
		out.Data = append(out.Data, copyOut(row, uint32(out.Width*channels))...)
	}
	return out, nil
}

// largestImage returns the pixels of the largest image that an object is or holds. It decodes none.
func largestImage(object uint32, depth int) (pixels float64) {
	const image, form = 3, 5
	switch kind := objectType(object); {
	case kind == image && imagePixelSize(object, scratch, scratch+4) != 0:
		width, height := scratchInts(0)
		return float64(width) * float64(height)
	case kind == form && depth < maxFormDepth:
		for index := range formObjectCount(object) {
			pixels = max(pixels, largestImage(formObject(object, index), depth+1))
		}
	}
	return pixels
}
