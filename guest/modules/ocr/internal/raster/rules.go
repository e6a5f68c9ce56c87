package raster

import (
	"image"
	"slices"
)

// A rule is so long and so thin that few letters have such a stroke.
const shortestRule, thickestRule, leastSlimness = 60, 8, 25

// TakeRules erases the level and plumb lines of an upright page, such as a table's, and returns them. What lies
// inside a line of text is left: it may be the tops of "TT", or strike the text out.
func TakeRules(page *image.Gray, text []image.Rectangle) []image.Rectangle {
	size := page.Rect.Size()
	rules := findRules(page.Pix, size.X, size.Y, 1, page.Stride)
	for _, r := range findRules(page.Pix, size.Y, size.X, page.Stride, 1) {
		rules = append(rules, image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X))
	}
	rules = slices.DeleteFunc(rules, func(rule image.Rectangle) bool {
		return slices.ContainsFunc(text, func(line image.Rectangle) bool { return rule.In(line.Inset(-3)) })
	})
	for _, rule := range rules {
		Erase(page, rule.Inset(-1))
	}
	return rules
}

// findRules joins the long runs of ink in neighbouring rows. A row's pixels are along apart, and rows across.
func findRules(pixels []byte, length, rows, along, across int) []image.Rectangle {
	var closed, open []image.Rectangle
	for y := range rows {
		isInk := func(x int) bool { return x >= 0 && x < length && pixels[y*across+x*along] < faintRule }
		// No long run can lie between two of these steps.
		for x := 0; x < length; x += shortestRule / 2 {
			if !isInk(x) {
				continue
			}
			run := image.Rect(x, y, x+1, y+1)
			for isInk(run.Min.X - 1) {
				run.Min.X--
			}
			for isInk(run.Max.X) {
				run.Max.X++
			}
			x = run.Max.X
			if run.Dx() < shortestRule {
				continue
			}
			open = slices.DeleteFunc(open, func(above image.Rectangle) bool {
				touches := above.Inset(-1).Overlaps(run)
				if touches {
					run = run.Union(above)
				}
				return touches
			})
			open = append(open, run)
		}
		open = slices.DeleteFunc(open, func(r image.Rectangle) bool {
			if r.Max.Y <= y {
				closed = append(closed, r)
			}
			return r.Max.Y <= y
		})
	}
	return slices.DeleteFunc(append(closed, open...), func(r image.Rectangle) bool {
		// Blur adds a pixel on each side.
		return r.Dy() > thickestRule || r.Dx() < leastSlimness*(r.Dy()-2)
	})
}

// faintRule is lighter than ink, since a hairline blurs to grey.
const faintRule = 200
