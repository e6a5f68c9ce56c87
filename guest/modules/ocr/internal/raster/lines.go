package raster

import (
	"cmp"
	"image"
	"slices"
)

// Complete mends the lines that an engine found on an upright page. The engine loses the ends of lines and lone
// figures, and runs the cells of a row together. The result is sorted from the top.
func Complete(page *image.Gray, found, rules []image.Rectangle) (lines []image.Rectangle) {
	usual := usualHeight(page, found)
	isFlat := func(box image.Rectangle) bool { return 3*box.Dy() < usual } // a speck, or a dash of a dashed rule
	found = slices.DeleteFunc(singleLines(page, found, usual), isFlat)
	slices.SortStableFunc(found, func(a, b image.Rectangle) int { return cmp.Compare(b.Dx()*b.Dy(), a.Dx()*a.Dy()) })
	var beside []image.Rectangle
	for _, seed := range found {
		if slices.ContainsFunc(lines, func(line image.Rectangle) bool { return seed.In(line.Inset(-2)) }) {
			continue
		}
		for _, part := range partsOfRow(page, seed, rules) {
			switch {
			case isFlat(part):
			case part.Overlaps(seed):
				lines = join(lines, part)
			case standsFree(page, part):
				beside = append(beside, part)
			}
		}
	}
	for _, part := range beside {
		if !slices.ContainsFunc(lines, part.Overlaps) {
			lines = append(lines, part)
		}
	}
	slices.SortStableFunc(lines, func(a, b image.Rectangle) int { return cmp.Compare(a.Min.Y, b.Min.Y) })
	return lines
}

// usualHeight is the median height of the bands in some boxes.
func usualHeight(page *image.Gray, boxes []image.Rectangle) int {
	var inks [256]int
	for _, box := range boxes {
		for _, band := range bandsOf(page, box) {
			// By the width of its ink, so that a picture does not outweigh the text.
			inks[min(band.Dy(), len(inks)-1)] += int(InkShare(page, band) * float64(band.Dx()))
		}
	}
	return levelAt(&inks, 0.5)
}

// singleLines parts the boxes that hold several lines, and trims from the others the dust or dashes above and below.
func singleLines(page *image.Gray, boxes []image.Rectangle, usual int) (lines []image.Rectangle) {
	for _, box := range boxes {
		bands := bandsOf(page, box)
		tall := slices.DeleteFunc(slices.Clone(bands), func(band image.Rectangle) bool { return 5*band.Dy() < 3*usual })
		// The dots of i's, and the strokes of a Chinese character, stand apart too, but seldom in a long line.
		if len(tall) > 1 || len(tall) == 1 && box.Dx() > 4*tall[0].Dy() {
			lines = append(lines, tall...)
		} else if len(bands) > 0 {
			lines = append(lines, bands[0].Union(bands[len(bands)-1]))
		}
	}
	return lines
}

// bandsOf cuts a box at its rows that have no ink.
func bandsOf(page *image.Gray, box image.Rectangle) (bands []image.Rectangle) {
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := image.Rect(box.Min.X, y, box.Max.X, y+1)
		switch last := len(bands) - 1; {
		case InkShare(page, row) == 0:
		case last >= 0 && bands[last].Max.Y == y:
			bands[last].Max.Y++
		default:
			bands = append(bands, row)
		}
	}
	return bands
}

// partsOfRow returns the runs of ink at the height of a line, across the page. A wide gap or a rule parts two.
func partsOfRow(page *image.Gray, line image.Rectangle, rules []image.Rectangle) (parts []image.Rectangle) {
	row := image.Rect(0, line.Min.Y, page.Rect.Dx(), line.Max.Y).Intersect(page.Rect)
	columns := make([]struct {
		top, bottom int
		isRule      bool
	}, row.Dx())
	for y := row.Min.Y; y < row.Max.Y; y++ {
		for x, level := range rowOf(page, row, y) {
			if level < inkBelow {
				columns[x].top, columns[x].bottom = cmp.Or(columns[x].top, y), y+1
			}
		}
	}
	for _, rule := range rules {
		if rule.Dy() > rule.Dx() && rule.Overlaps(row) {
			columns[rule.Min.X].isRule = true
		}
	}
	isRuled := false
	for x, column := range columns {
		isRuled = isRuled || column.isRule
		if column.bottom == 0 {
			continue
		}
		last := len(parts) - 1
		ink := image.Rect(x, column.top, x+1, column.bottom)
		if last < 0 || isRuled || 10*(x-parts[last].Max.X) > 11*row.Dy() {
			parts, isRuled = append(parts, ink), false
		} else {
			parts[last] = parts[last].Union(ink)
		}
	}
	return parts
}

// join adds a part to lines, as one with those that it lies in.
func join(lines []image.Rectangle, part image.Rectangle) []image.Rectangle {
	whole := part
	lines = slices.DeleteFunc(lines, func(line image.Rectangle) bool {
		isSame := 2*line.Intersect(part).Dy() > min(line.Dy(), part.Dy())
		if isSame {
			whole = whole.Union(line)
		}
		return isSame
	})
	return append(lines, whole)
}

// standsFree reports whether a part is no slice of something taller.
func standsFree(page *image.Gray, part image.Rectangle) bool {
	const reach = 3
	above := image.Rect(part.Min.X, part.Min.Y-reach, part.Max.X, part.Min.Y-reach+1)
	return InkShare(page, above) == 0 && InkShare(page, above.Add(image.Pt(0, part.Dy()+2*reach-1))) == 0
}
