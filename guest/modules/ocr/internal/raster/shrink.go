package raster

import (
	"image"
	"image/draw"

	"airlock/shared/abi"
)

// Grey returns the image on white, within the size of a scan.
func (m *Image) Grey() *image.Gray {
	p := m.pixels(1, abi.MaxScanPixels, abi.MaxScanSide)
	return FromPixels(&p)
}

// Colour returns the image on white, within the size of a picture.
func (m *Image) Colour() *abi.Pixels {
	return new(m.pixels(3, abi.MaxPicturePixels, abi.MaxPictureSide))
}

// FromPixels returns the image that shares a scan's data.
func FromPixels(scan *abi.Pixels) *image.Gray {
	return &image.Gray{Pix: scan.Data, Stride: scan.Width, Rect: image.Rect(0, 0, scan.Width, scan.Height)}
}

// pixels makes each new pixel the mean of the area that it covers. It takes a row at a time, where the scalers of
// x/image/draw would hold 32 bytes for each pixel of a page.
func (m *Image) pixels(channels, maxPixels, maxSide int) abi.Pixels {
	from := m.Bounds().Size()
	width, height := abi.Fit(float64(from.X), float64(from.Y), maxPixels, maxSide)
	out := abi.Pixels{Width: width, Height: height, Data: make([]byte, 0, width*height*channels)}
	buffer := image.NewRGBA(image.Rect(0, 0, from.X, 1))
	sums := make([]int, from.X*channels)
	for y := range from.Y {
		row := m.row(y, buffer, channels)
		if width == from.X && height == from.Y {
			out.Data = append(out.Data, row...)
			continue
		}
		share, isLast := shareOf(y, from.Y, height)
		for i, value := range row {
			sums[i] += int(value) * share
		}
		if isLast {
			out.Data = appendShrunk(out.Data, sums, channels, width, from.X*from.Y)
			for i, value := range row {
				sums[i] = int(value) * (height - share)
			}
		}
	}
	return upright(out, channels, m.orientation)
}

// shareOf tells how much of old pixel i, which is to units long, lies in its new pixel, which is from units long. If it
// is the last there, its rest lies in the next.
func shareOf(i, from, to int) (share int, isLast bool) {
	room := from - i*to%from
	return min(room, to), room <= to
}

func appendShrunk(out []byte, row []int, channels, width, divisor int) []byte {
	var sums [3]int
	for x, from := 0, len(row)/channels; x < from; x++ {
		share, isLast := shareOf(x, from, width)
		for channel, value := range row[x*channels:][:channels] {
			sums[channel] += value * share
			if isLast {
				out, sums[channel] = append(out, byte(sums[channel]/divisor)), value*(width-share)
			}
		}
	}
	return out
}

// Narrow returns a line squeezed to a smaller width.
func Narrow(line *image.Gray, width int) *image.Gray {
	out := abi.Pixels{Width: width, Height: line.Rect.Dy()}
	row := make([]int, line.Rect.Dx())
	for y := range out.Height {
		for x, level := range rowOf(line, line.Rect, y) {
			row[x] = int(level)
		}
		out.Data = appendShrunk(out.Data, row, 1, width, len(row))
	}
	return FromPixels(&out)
}

// row returns one row on white, in buffer's memory or the image's own.
func (m *Image) row(y int, buffer *image.RGBA, channels int) []byte {
	width := buffer.Rect.Dx()
	switch source := m.Image.(type) {
	case *image.Gray:
		if channels == 1 {
			return source.Pix[y*source.Stride:][:width]
		}
	case *image.YCbCr:
		if channels == 1 {
			return source.Y[y*source.YStride:][:width]
		}
	}
	draw.Draw(buffer, buffer.Rect, m.Image, m.Bounds().Min.Add(image.Pt(0, y)), draw.Src)
	row := buffer.Pix[:0]
	for x := range width {
		pixel := buffer.Pix[4*x:][:4]
		paper := white - pixel[3]
		red, green, blue := pixel[0]+paper, pixel[1]+paper, pixel[2]+paper
		if channels == 1 {
			row = append(row, byte((77*int(red)+150*int(green)+29*int(blue))>>8))
		} else {
			row = append(row, red, green, blue)
		}
	}
	return row
}

// upright applies an Exif orientation: from 5 on, rows become columns; then the result may be mirrored each way.
func upright(p abi.Pixels, channels, orientation int) abi.Pixels {
	if orientation < 2 || orientation > 8 {
		return p
	}
	out := abi.Pixels{Width: p.Width, Height: p.Height, Data: make([]byte, 0, len(p.Data))}
	start, right, down := 0, channels, p.Width*channels
	if orientation >= 5 {
		out.Width, out.Height, right, down = p.Height, p.Width, down, right
	}
	if orientation%4 >= 2 { // 2, 3, 6 and 7
		start, right = (out.Width-1)*right, -right
	}
	if (orientation-1)%4 >= 2 { // 3, 4, 7 and 8
		start, down = start+(out.Height-1)*down, -down
	}
	for y := range out.Height {
		for x := range out.Width {
			out.Data = append(out.Data, p.Data[start+y*down+x*right:][:channels]...)
		}
	}
	return out
}
