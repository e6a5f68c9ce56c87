// Package picture finishes a picture of a page: [Finish] cuts it to size, draws the refs on it and encodes it.
// Its secrets were covered before, by package browser. [Encode] is for the pixels that a converter made of a file.
package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strconv"
	"strings"

	"airlock/shared/abi"
)

// NameLayout names a picture's file by the time.
const NameLayout = "picture-20060102-150405.png"

// digits has the ten glyphs side by side, with a gap after each.
var digits = strings.Fields(`
	.##...#..###..###..#..#.####..##..####..##...##..
	#..#.##.....#....#.#..#.#....#.......#.#..#.#..#.
	#..#..#.....#..##..#..#.###..###....#...##..#..#.
	#..#..#...##.....#.####....#.#..#..#...#..#..###.
	#..#..#..#.......#....#....#.#..#..#...#..#....#.
	.##..###.####.###.....#.###...##...#....##...##..`)

// starts is where each glyph begins in digits, and where the last one ends.
var starts = [...]int{0, 5, 9, 14, 19, 24, 29, 34, 39, 44, 49}

// dot is the size of a glyph's dot, and margin that of a label, in pixels.
const dot, margin = 2, 1

var paper, ink = image.NewUniform(color.RGBA{0xff, 0xe0, 0x40, 0xff}), image.Black

// Rectangle converts an area.
func Rectangle(a abi.Area) image.Rectangle { return image.Rect(a.X, a.Y, a.X+a.Width, a.Y+a.Height) }

// Finish returns shown, a part of the window, as a PNG file. It draws on window.
func Finish(window *image.RGBA, shown image.Rectangle, marks []abi.Mark) ([]byte, error) {
	var taken []image.Rectangle
	for _, mark := range marks[:min(len(marks), abi.MaxMarks)] {
		if element := Rectangle(mark.Area).Intersect(shown); !element.Empty() && mark.Number > 0 {
			label := label(strconv.Itoa(mark.Number))
			at := place(label.Rect.Size(), element, shown, taken)
			draw.Draw(window, at, label, image.Point{}, draw.Src)
			taken = append(taken, at)
		}
	}
	return encode(window.SubImage(shown))
}

// Encode returns a converter's picture as a PNG file.
func Encode(drawn *abi.Pixels) ([]byte, error) {
	canvas := image.NewRGBA(image.Rect(0, 0, drawn.Width, drawn.Height))
	canvas.Pix = canvas.Pix[:0]
	for pixel := range slices.Chunk(drawn.Data, 3) {
		canvas.Pix = append(append(canvas.Pix, pixel...), 0xff)
	}
	return encode(canvas)
}

func encode(picture image.Image) ([]byte, error) {
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), err
}

func label(number string) *image.RGBA {
	const widest = 5 * dot
	canvas, left := image.NewRGBA(image.Rect(0, 0, len(number)*widest+dot, len(digits)*dot+2*margin)), dot
	draw.Draw(canvas, canvas.Rect, paper, image.Point{}, draw.Src)
	for _, digit := range number {
		from, to := starts[digit-'0'], starts[digit-'0'+1]
		for y, row := range digits {
			for x, cell := range row[from:to] {
				if cell == '#' {
					at := image.Pt(left+x*dot, margin+y*dot)
					draw.Draw(canvas, image.Rect(0, 0, dot, dot).Add(at), ink, image.Point{}, draw.Src)
				}
			}
		}
		left += (to - from) * dot
	}
	canvas.Rect.Max.X = left
	return canvas
}

// place puts a label over its element's top left corner, mostly outside so that the element stays legible, and to the
// right of any label that is there already.
func place(size image.Point, element, shown image.Rectangle, taken []image.Rectangle) image.Rectangle {
	const overlap = 3
	corner := image.Pt(min(element.Min.X, shown.Max.X-size.X), max(element.Min.Y-size.Y+overlap, shown.Min.Y))
	at := image.Rectangle{Max: size}.Add(corner)
	for _, other := range taken {
		if at.Overlaps(other) {
			at = at.Add(image.Pt(other.Max.X+1-at.Min.X, 0))
		}
	}
	return at
}
