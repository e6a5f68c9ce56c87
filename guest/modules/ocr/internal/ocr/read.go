package ocr

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"

	"airlock/guest/modules/ocr/internal/raster"
	"airlock/shared/abi"
)

// Levels of confidence.
const (
	// illegible is that of a line which is no text, or none that the engine knows.
	illegible = 35
	// A word below doubtfulWord is marked, and so is a figure below doubtfulFigure.
	doubtfulWord, doubtfulFigure = 50, 88
	poorPage                     = 75
)

// reader reads one page.
type reader struct {
	engine Engine
	isLate func() bool
}

// line is a line, or a cell of one, that has been read.
type line struct {
	box   image.Rectangle
	words []Word
}

// convert returns a page's text, which is empty if it has none, and what that lacks. It changes page.
func (r *reader) convert(page *image.Gray, number int) (out abi.Converted) {
	raster.Clean(page)
	s, language := r.upright(page)
	var lines []line
	var words []Word
	for _, box := range s.lines {
		if r.isLate() {
			out.Cut = true
			out.Notes = append(out.Notes, fmt.Sprintf("The time ran out, so parts of page %d are missing.", number))
			break
		}
		read := r.read(s, box, language)
		lines, words = append(lines, line{box, read}), append(words, read...)
	}
	if !isText(words) {
		return out
	}
	lines = withoutNoise(lines)
	text, isChecked := markdown(lines, s.rules)
	out.Text = text
	if !isChecked {
		out.Notes = append(out.Notes, fmt.Sprintf(
			"On page %d a table's cells could not be told apart, so its lines are given as they are laid out.", number))
	}
	if confidence(words) < poorPage {
		out.Notes = append(out.Notes, fmt.Sprintf(
			"Page %d was hard to read, so much of it may be wrong: it may be blurred, or in another language.", number))
	}
	if s.hasInkBeside(lines) {
		out.Omitted = []abi.Omission{{Label: fmt.Sprintf("pictures or unread marks on page %d", number)}}
	}
	return out
}

// read tries the page's language on a line, and the other if that may do better.
func (r *reader) read(s *sheet, box image.Rectangle, language Language) []Word {
	words := r.readIn(language, s, box, false)
	isChinese := func(part image.Rectangle) ([]Word, bool) {
		chinese := r.readIn(Chinese, s, part, false)
		return chinese, hasHan(chinese) && confidence(chinese) >= poorPage
	}
	switch {
	case language == Chinese && !hasHan(words):
		if english := r.readIn(English, s, box, false); confidence(english) >= confidence(words) {
			return english
		}
	case language == English && confidence(words) < poorPage:
		if chinese, is := isChinese(box); is {
			return chinese
		}
	case language == English:
		// A name in Chinese shows as a word or two of nonsense, which cost less to try than the whole line.
		for _, w := range words {
			if w.Confidence >= doubtfulWord {
				continue
			}
			around := image.Rect(w.Box.Min.X-box.Dy(), box.Min.Y, w.Box.Max.X+box.Dy(), box.Max.Y).Intersect(box)
			if slices.ContainsFunc(r.readIn(Chinese, s, around, false), isSureHan) {
				if chinese, is := isChinese(box); is {
					return chinese
				}
				break
			}
		}
	}
	return words
}

func isSureHan(w Word) bool { return w.Confidence >= poorPage && strings.ContainsFunc(w.Text, isHan) }

// readIn has the engine read a line in one language, as it stands or turned by half a circle.
func (r *reader) readIn(language Language, s *sheet, box image.Rectangle, flipped bool) []Word {
	// The fringe has the grey edges of letters. The engine was trained on lines with some paper around them.
	const fringe, smallPrint = 2, 24
	box, margin := box.Inset(-fringe).Intersect(s.Rect), max(box.Dy()/8, 3)
	if box.Empty() {
		return nil
	}
	line := raster.Cut(s.Gray, box, margin)
	if flipped {
		slices.Reverse(line.Pix)
	}
	// The engine's time goes by a line's width, and it reads narrower letters as well, unless they are small.
	width, narrow := line.Rect.Dx(), line.Rect.Dx()
	if box.Dy() > smallPrint {
		narrow = width * 4 / 5
	}
	words := r.engine.Read(raster.Narrow(line, narrow), language)
	for i, w := range words {
		onSheet := func(x int) int { return box.Min.X - margin + x*width/narrow }
		words[i].Box = image.Rect(onSheet(w.Box.Min.X), box.Min.Y, onSheet(w.Box.Max.X), box.Max.Y)
	}
	return words
}

// isText tells a page with text from a photograph, in which the engine finds a stray letter here and there.
func isText(words []Word) bool {
	const fewest = 3
	sure := slices.DeleteFunc(slices.Clone(words), func(w Word) bool { return w.Confidence < poorPage })
	isWord := func(w Word) bool { return countLetters([]Word{w}) >= fewest }
	return slices.ContainsFunc(sure, isWord) || countLetters(sure) >= fewest && confidence(words) >= poorPage
}

// withoutNoise drops specks and parts of pictures. An illegible line of the text's own height keeps its place, with no
// words, since it may be a cell.
func withoutNoise(lines []line) []line {
	var heights []int
	for _, l := range lines {
		if confidence(l.words) >= poorPage {
			heights = append(heights, l.box.Dy())
		}
	}
	usual := median(heights)
	var kept []line
	for _, l := range lines {
		isSpeck := 2*l.box.Dy() < usual && 3*l.box.Dx() < usual
		switch {
		case isSpeck:
		case confidence(l.words) >= illegible:
			kept = append(kept, l)
		case 2*l.box.Dy() >= usual && l.box.Dy() <= 2*usual:
			kept = append(kept, line{l.box, []Word{{Box: l.box}}})
		}
	}
	return kept
}

// hasInkBeside reports whether more than dust is left once the lines are erased, which it does.
func (s *sheet) hasInkBeside(lines []line) bool {
	const cell, fewest = 24, 3
	for _, l := range lines {
		raster.Erase(s.Gray, l.box.Inset(-4))
	}
	inked := 0
	for y := 0; y < s.Rect.Dy() && inked < fewest; y += cell {
		for x := 0; x < s.Rect.Dx(); x += cell {
			if raster.InkShare(s.Gray, image.Rect(x, y, x+cell, y+cell)) > 0.1 {
				inked++
			}
		}
	}
	return inked >= fewest
}

// confidence is the mean of some words', by their length. In bytes, a Chinese character counts as a short word does.
func confidence(words []Word) int {
	sum, length := 0, 0
	for _, w := range words {
		sum, length = sum+w.Confidence*len(w.Text), length+len(w.Text)
	}
	return sum / max(length, 1)
}

// countLetters counts letters and digits, and each Chinese character as two.
func countLetters(words []Word) (count int) {
	for _, w := range words {
		for _, char := range w.Text {
			switch {
			case isHan(char):
				count += 2
			case unicode.IsLetter(char), unicode.IsDigit(char):
				count++
			}
		}
	}
	return count
}

func isHan(char rune) bool { return unicode.Is(unicode.Han, char) }

func hasHan(words []Word) bool {
	return slices.ContainsFunc(words, func(w Word) bool { return strings.ContainsFunc(w.Text, isHan) })
}

// median sorts numbers, and gives zero for none.
func median[N int | float32](numbers []N) N {
	if len(numbers) == 0 {
		return 0
	}
	slices.Sort(numbers)
	return numbers[len(numbers)/2]
}
