// Package scankit makes scans for tests: a [Paper] takes text at 200 dpi, [Degrade] does to it what a copier and
// a scanner do, and [Page] puts the result into a PDF.
package scankit

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"strings"
	"unicode"

	scaling "golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/f64"
	"golang.org/x/image/math/fixed"

	"airlock/conformance/pdfkit"
)

// A page is US Letter at 200 dpi.
const dpi, width, height, margin = 200, 1700, 2200, 200

// Paper is a page that is being printed.
type Paper struct {
	*image.Gray
	face font.Face
}

// NewPaper returns a blank page, to be printed in a font file's first font at a size in points.
func NewPaper(fontFile []byte, points float64) (*Paper, error) {
	fonts, err := opentype.ParseCollection(fontFile)
	if err != nil {
		return nil, err
	}
	// In Noto's collections the third is for simplified Chinese.
	chosen, err := fonts.Font(min(2, fonts.NumFonts()-1))
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(chosen, &opentype.FaceOptions{Size: points, DPI: dpi})
	paper := &Paper{image.NewGray(image.Rect(0, 0, width, height)), face}
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	return paper, err
}

// Write draws text whose baseline starts at x and y.
func (p *Paper) Write(x, y int, text string) {
	(&font.Drawer{Dst: p.Gray, Src: image.Black, Face: p.face, Dot: fixed.P(x, y)}).DrawString(text)
}

// Rule draws a black rectangle.
func (p *Paper) Rule(left, top, right, bottom int) {
	draw.Draw(p.Gray, image.Rect(left, top, right, bottom), image.Black, image.Point{}, draw.Src)
}

// Fill sets text between the margins, with leading pixels from line to line, and returns as much as fitted.
func (p *Paper) Fill(text string, leading int) (printed string) {
	for y := margin; y < height-margin && text != ""; y += leading {
		end := len(text)
		for at, char := range text {
			if font.MeasureString(p.face, text[:at]).Ceil() > width-2*margin {
				break
			}
			if char == ' ' || unicode.Is(unicode.Han, char) {
				end = at
			}
		}
		if font.MeasureString(p.face, text[:min(len(text), 1000)]).Ceil() <= width-2*margin {
			end = len(text)
		}
		p.Write(margin, y, text[:end])
		printed, text = printed+text[:end]+"\n", strings.TrimLeft(text[end:], " ")
	}
	return printed
}

// Turn returns a page turned clockwise about its middle. After a quarter turn it lies on its side.
func Turn(page *image.Gray, degrees float64) *image.Gray {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	size := page.Rect.Size()
	x, y := float64(size.X)/2, float64(size.Y)/2
	if math.Abs(sin) > math.Abs(cos) {
		size.X, size.Y = size.Y, size.X
	}
	out := image.NewGray(image.Rectangle{Max: size})
	draw.Draw(out, out.Rect, image.White, image.Point{}, draw.Src)
	turn := f64.Aff3{cos, -sin, float64(size.X)/2 - cos*x + sin*y, sin, cos, float64(size.Y)/2 - sin*x - cos*y}
	scaling.BiLinear.Transform(out, turn, page, page.Rect, draw.Src, nil)
	return out
}

// Degrade returns a page with up to 3° of skew, blur, grey ink, uneven light, grain and 300 specks.
func Degrade(page *image.Gray, random *rand.Rand) *image.Gray {
	skewed := Turn(page, 6*random.Float64()-3)
	size := skewed.Rect.Size()
	for range 300 {
		speck := image.Rect(0, 0, 1+random.IntN(3), 1+random.IntN(3))
		speck = speck.Add(image.Pt(random.IntN(size.X), random.IntN(size.Y)))
		draw.Draw(skewed, speck, image.Black, image.Point{}, draw.Src)
	}
	out := image.NewGray(skewed.Rect)
	ink, shadow := 30+40*random.Float64(), 60*random.Float64()
	for y := range size.Y {
		for x := range size.X {
			blurred := 0.0
			for i, weight := range [9]float64{1, 2, 1, 2, 4, 2, 1, 2, 1} {
				near := skewed.PixOffset(min(max(x+i%3-1, 0), size.X-1), min(max(y+i/3-1, 0), size.Y-1))
				blurred += weight / 16 / 255 * float64(skewed.Pix[near])
			}
			paper := 245 - shadow*float64(x+y)/float64(size.X+size.Y)
			out.Pix[out.PixOffset(x, y)] = byte(min(max(ink+(paper-ink)*blurred+10*random.NormFloat64(), 0), 255))
		}
	}
	return out
}

// JPEG returns a page as a file of quality 50.
func JPEG(page image.Image) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, page, &jpeg.Options{Quality: 50}) // it does not fail in memory
	return file.Bytes()
}

// Page returns the page of a PDF that an upright scan covers.
func Page(scan *image.Gray) pdfkit.Page {
	const content = "q 612 0 0 792 0 0 cm BI /W %d /H %d /BPC 8 /CS /G /F [/AHx /DCT] ID %x> EI Q\n"
	return pdfkit.Page{Content: fmt.Sprintf(content, scan.Rect.Dx(), scan.Rect.Dy(), JPEG(scan))}
}
