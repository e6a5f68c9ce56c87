package raster

import (
	"image"
	"math"
)

const degree = math.Pi / 180

// Slants returns the two angles, clockwise in radians, at which a clean page's lines may run: one within 15° of level,
// and one within 15° of plumb. The likelier comes first. At either, the text may be upside down.
func Slants(page *image.Gray) [2]float64 {
	level, levelScore := sharpest(edges(page, image.Pt(0, 1)), 0)
	plumb, plumbScore := sharpest(edges(page, image.Pt(1, 0)), 90*degree)
	if plumbScore > levelScore {
		return [2]float64{plumb, level}
	}
	return [2]float64{level, plumb}
}

// edges returns a sample of the places where ink ends in a direction. A black border or a picture has few.
func edges(page *image.Gray, direction image.Point) []image.Point {
	const most = 40_000
	var found []image.Point
	beyond, every, seen := page.PixOffset(direction.X, direction.Y), 1, 0
	for y := range page.Rect.Dy() - 1 {
		row := page.Pix[y*page.Stride:]
		for x, level := range row[:page.Rect.Dx()-1] {
			if level >= inkBelow || row[x+beyond] < inkBelow {
				continue
			}
			seen++
			if seen%every == 0 {
				found = append(found, image.Pt(x, y))
			}
			if len(found) == most {
				for i := range most / 2 {
					found[i] = found[2*i+1]
				}
				found, every = found[:most/2], 2*every
			}
		}
	}
	return found
}

// sharpest returns the angle near another at which the points fall most sharply into lines, and how sharply.
func sharpest(points []image.Point, around float64) (angle, score float64) {
	reach := 0
	for _, p := range points {
		reach = max(reach, p.X+p.Y)
	}
	search := func(step float64, steps int, band float64) (best float64) {
		counts, middle := make([]int, int(2*float64(reach)/band)+2), angle
		// From the middle outwards, so that a page which says nothing stays as it is.
		for i := range 2*steps + 1 {
			tried := middle + step*float64((i+1)/2*(1-i%2*2))
			if s := sharpness(points, tried, band, counts); s > 1.01*best {
				angle, best = tried, s
			}
		}
		return best
	}
	angle = around
	score = search(0.5*degree, 30, 6)
	search(0.05*degree, 8, 2)
	return angle, score
}

// sharpness sorts the points into bands along an angle, and measures how much each band differs from the next.
func sharpness(points []image.Point, angle, band float64, counts []int) float64 {
	clear(counts)
	sin, cos := math.Sincos(angle)
	sin, cos = sin/band, cos/band
	middle := float64(len(counts)/2) + 1e-6
	for _, p := range points {
		counts[min(int(middle+float64(p.Y)*cos-float64(p.X)*sin), len(counts)-1)]++
	}
	sum := 0
	for i, count := range counts[1:] {
		sum += (count - counts[i]) * (count - counts[i])
	}
	return float64(sum) / float64(len(points)*len(points)+1)
}

// Turn returns a copy of a page, enlarged by scale, in which what ran at an angle is level. It has a white margin.
func Turn(page *image.Gray, angle, scale float64) *image.Gray {
	const margin, one = 16, 1 << 16
	sin, cos := math.Sincos(angle)
	width, height := float64(page.Rect.Dx()), float64(page.Rect.Dy())
	side := func(along, across float64) int {
		return int(math.Round(scale*(along*math.Abs(cos)+across*math.Abs(sin)))) + 2*margin
	}
	out := image.NewGray(image.Rect(0, 0, side(width, height), side(height, width)))
	sin, cos = sin/scale, cos/scale
	fixed := func(f float64) int { return int(math.Round(f * one)) }
	stepX, stepY, lastX, lastY := fixed(cos), fixed(sin), uint(page.Rect.Dx()-1), uint(page.Rect.Dy()-1)
	for y := range out.Rect.Dy() {
		u, v := -float64(out.Rect.Dx()-1)/2, float64(y)-float64(out.Rect.Dy()-1)/2
		fromX, fromY := fixed((width-1)/2+u*cos-v*sin), fixed((height-1)/2+u*sin+v*cos)
		row := rowOf(out, out.Rect, y)
		for x := range row {
			level := white
			if uint(fromX>>16) < lastX && uint(fromY>>16) < lastY {
				at, right, down := fromY>>16*page.Stride+fromX>>16, fromX&(one-1), fromY&(one-1)
				above := int(page.Pix[at])*(one-right) + int(page.Pix[at+1])*right
				below := int(page.Pix[at+page.Stride])*(one-right) + int(page.Pix[at+page.Stride+1])*right
				level = (above*(one-down) + below*down) >> 32
			}
			row[x] = byte(level)
			fromX, fromY = fromX+stepX, fromY+stepY
		}
	}
	return out
}
