package abi

import "math"

// Fit shrinks a size, if need be, to at most so many pixels in all and on a side. Neither side is less than 1.
func Fit(width, height float64, maxPixels, maxSide int) (int, int) {
	scale := min(1, math.Sqrt(float64(maxPixels)/(width*height)), float64(maxSide)/max(width, height))
	return max(int(width*scale), 1), max(int(height*scale), 1)
}
