package ocr

import (
	"cmp"
	"image"
	"slices"

	"airlock/guest/modules/ocr/internal/raster"
	"airlock/shared/abi"
)

// sheet is a page whose lines are level.
type sheet struct {
	*image.Gray
	lines, rules []image.Rectangle
}

// upright returns the page the right way up, and its main language. It reads a few lines each way until they make
// sense, since this build of the engine has no other way to tell.
func (r *reader) upright(page *image.Gray) (best *sheet, language Language) {
	const convincing = 75
	scale := 1.0
	// A screenshot's letters are too small for the engine to find their lines.
	if size := page.Rect.Size(); 4*size.X*size.Y <= abi.MaxScanPixels && 2*max(size.X, size.Y) <= abi.MaxScanSide {
		scale = 2
	}
	bestScore, isUpsideDown := -1, false
search:
	for _, angle := range raster.Slants(page) {
		s := r.level(page, angle, scale)
		samples := s.samples()
		for _, flipped := range []bool{false, true} {
			for _, tried := range []Language{English, Chinese} {
				if score := r.legibility(s, samples, tried, flipped); score > bestScore {
					best, language, bestScore, isUpsideDown = s, tried, score, flipped
				}
				if bestScore >= convincing || r.isLate() {
					break search
				}
			}
		}
	}
	if isUpsideDown {
		best.flip()
	}
	return best, language
}

func (r *reader) level(page *image.Gray, angle, scale float64) *sheet {
	s := &sheet{Gray: raster.Turn(page, angle, scale)}
	found := r.engine.Lines(s.Gray)
	s.rules = raster.TakeRules(s.Gray, found)
	s.lines = raster.Complete(s.Gray, found, s.rules)
	return s
}

// samples returns the starts of a few of the longer lines.
func (s *sheet) samples() (samples []image.Rectangle) {
	const count, length = 4, 14
	lines := slices.SortedStableFunc(slices.Values(s.lines), func(a, b image.Rectangle) int {
		return cmp.Compare(b.Dx(), a.Dx())
	})
	step := max(len(lines)/(3*count), 1)
	for i := 0; i < len(lines) && len(samples) < count; i += step {
		line := lines[i]
		line.Max.X = min(line.Max.X, line.Min.X+length*line.Dy())
		samples = append(samples, line)
	}
	return samples
}

// legibility is the confidence in some lines, lessened where they have so few letters that it may be chance.
func (r *reader) legibility(s *sheet, lines []image.Rectangle, language Language, flipped bool) int {
	var words []Word
	for _, line := range lines {
		words = append(words, r.readIn(language, s, line, flipped)...)
	}
	if language == Chinese && !hasHan(words) { // it reads Latin letters too, but slowly
		return 0
	}
	const chance = 3
	letters := countLetters(words)
	return confidence(words) * letters / (letters + chance)
}

// flip turns the sheet by half a circle.
func (s *sheet) flip() {
	slices.Reverse(s.Pix)
	for _, boxes := range [][]image.Rectangle{s.lines, s.rules} {
		for i, box := range boxes {
			boxes[i] = image.Rectangle{s.Rect.Max.Sub(box.Max), s.Rect.Max.Sub(box.Min)}
		}
	}
	slices.Reverse(s.lines)
}
