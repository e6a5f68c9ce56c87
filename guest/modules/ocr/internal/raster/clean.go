package raster

import (
	"image"
	"slices"
)

const (
	white = 0xFF
	// inkBelow parts ink from paper in a page that is clean.
	inkBelow = 160
)

// Clean makes a page's paper white, whatever its shade and its lighting, and its ink dark.
func Clean(page *image.Gray) {
	if levelAt(histogram(page.Pix), 0.5) < 90 { // light text on a dark ground
		Invert(page)
	}
	evenOut(page)
	stretch(page)
	dust(page)
}

// Invert swaps dark and light.
func Invert(page *image.Gray) {
	for i := range page.Pix {
		page.Pix[i] ^= white
	}
}

// histogram counts a sample of the pixels by their level.
func histogram(pixels []byte) *[256]int {
	const step = 7
	var counts [256]int
	for i := 0; i < len(pixels); i += step {
		counts[pixels[i]]++
	}
	return &counts
}

// levelAt returns the level that a share of the pixels do not exceed.
func levelAt(counts *[256]int, share float64) int {
	total := 0
	for _, count := range counts {
		total += count
	}
	left := int(share * float64(total))
	return max(slices.IndexFunc(counts[:], func(count int) bool {
		left -= count
		return left < 0
	}), 0)
}

// evenOut divides each pixel by the level of the paper around it.
func evenOut(page *image.Gray) {
	const tile = 64
	size := page.Rect.Size()
	// What is much darker than the page's paper is a picture or a dark band, and no shadow.
	darkest := max(levelAt(histogram(page.Pix), 0.9)/2, 1)
	columns, rows := size.X/tile+2, size.Y/tile+2
	gains := make([]int, 0, columns*rows)
	for row := range rows {
		for column := range columns {
			around := image.Rect(-tile, -tile, tile, tile).Add(image.Pt(column*tile, row*tile)).Intersect(page.Rect)
			var counts [256]int
			for y := around.Min.Y; y < around.Max.Y; y += 5 {
				for x := around.Min.X; x < around.Max.X; x += 5 {
					counts[page.Pix[y*page.Stride+x]]++
				}
			}
			gains = append(gains, white<<8/max(levelAt(&counts, 0.75), darkest))
		}
	}
	for y := range size.Y {
		above, below, down := gains[y/tile*columns:], gains[(y/tile+1)*columns:], y%tile
		gainAt := func(column int) int { return above[column]*(tile-down) + below[column]*down }
		row := page.Pix[y*page.Stride:][:size.X]
		for column := 0; column*tile < size.X; column++ {
			gain, step := gainAt(column)*tile, gainAt(column+1)-gainAt(column)
			part := row[column*tile : min((column+1)*tile, size.X)]
			for x, value := range part {
				part[x] = byte(min(int(value)*gain/(tile*tile<<8), white))
				gain += step
			}
		}
	}
}

// stretch darkens faint ink, and whitens the grain of the paper.
func stretch(page *image.Gray) {
	const paperFrom, grainFrom = 215, 235
	counts := histogram(page.Pix)
	clear(counts[paperFrom:])
	// The bound keeps the grain of a blank page from becoming ink.
	ink := min(levelAt(counts, 0.1), 150)
	var levels [256]byte
	for level := ink; level <= white; level++ {
		levels[level] = byte(min((level-ink)*white/(grainFrom-ink), white))
	}
	for i, level := range page.Pix {
		page.Pix[i] = levels[level]
	}
}

// dust erases the specks that are too far from all other ink to be a full stop.
func dust(page *image.Gray) {
	const cell, largest, far = 12, 5, 12
	columns := page.Rect.Dx()/cell + 1
	// inks bounds the ink of each cell.
	inks := make([]image.Rectangle, columns*(page.Rect.Dy()/cell+1))
	for y := range page.Rect.Dy() {
		for x, level := range rowOf(page, page.Rect, y) {
			if level < inkBelow {
				ink := &inks[y/cell*columns+x/cell]
				*ink = ink.Union(image.Rectangle{image.Pt(x, y), image.Pt(x+1, y+1)})
			}
		}
	}
	for _, ink := range inks {
		if ink.Empty() || max(ink.Dx(), ink.Dy()) > largest {
			continue
		}
		around, all := ink.Inset(-far).Intersect(page.Rect), ink
		for y := around.Min.Y / cell; y <= around.Max.Y/cell; y++ {
			for _, other := range inks[y*columns:][around.Min.X/cell : around.Max.X/cell+1] {
				if other.Overlaps(around) {
					all = all.Union(other)
				}
			}
		}
		if max(all.Dx(), all.Dy()) <= largest {
			Erase(page, all.Inset(-2))
		}
	}
}

// Cut copies a part of a page, dark on light, with a margin of paper.
func Cut(page *image.Gray, part image.Rectangle, margin int) *image.Gray {
	out := image.NewGray(image.Rectangle{Max: part.Inset(-margin).Size()})
	var flip byte
	if InkShare(page, part) > 0.6 {
		flip = white
	}
	Erase(out, out.Rect)
	for y := range part.Dy() {
		to := out.Pix[out.PixOffset(margin, margin+y):]
		for x, level := range rowOf(page, part, part.Min.Y+y) {
			to[x] = level ^ flip
		}
	}
	return out
}

// InkShare tells how much of a part is ink.
func InkShare(page *image.Gray, part image.Rectangle) float64 {
	part = part.Intersect(page.Rect)
	ink := 0
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for _, level := range rowOf(page, part, y) {
			if level < inkBelow {
				ink++
			}
		}
	}
	return float64(ink) / float64(max(part.Dx()*part.Dy(), 1))
}

// Erase makes a part white.
func Erase(page *image.Gray, part image.Rectangle) {
	part = part.Intersect(page.Rect)
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row := rowOf(page, part, y)
		for x := range row {
			row[x] = white
		}
	}
}

func rowOf(page *image.Gray, part image.Rectangle, y int) []byte {
	return page.Pix[page.PixOffset(part.Min.X, y):][:part.Dx()]
}
