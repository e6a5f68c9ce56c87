package ocr

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/modules/pdf/typeset"
)

// markdown lays out the lines of a page, as [typeset.Markdown] does.
func markdown(lines []line, rules []image.Rectangle) (text string, isChecked bool) {
	set, sizes := make([]typeset.Line, len(lines)), []float32{}
	for i, l := range lines {
		set[i].Words = phrase(l)
		set[i].Size, set[i].Base = measure(l)
		for range countLetters(l.words) {
			sizes = append(sizes, set[i].Size)
		}
	}
	// A size is only an estimate, and the layout would take each difference for a heading or a new paragraph.
	body := max(median(sizes), 1)
	for i, l := range lines {
		const fewest = 3
		if size := &set[i].Size; *size > 0.8*body && *size < 1.22*body || countLetters(l.words) < fewest {
			*size = body
		}
	}
	return typeset.Markdown(inRows(set), rules, body)
}

// measure estimates a line's size and baseline, from its height and how far its letters reach.
func measure(l line) (size, base float32) {
	var text string
	for _, w := range l.words {
		text += w.Text
	}
	isTall := func(char rune) bool {
		return unicode.IsUpper(char) || unicode.IsDigit(char) || strings.ContainsRune("bdfhijklt([{/?!&%$", char)
	}
	var above, below float32 = 0.53, 0
	switch {
	case hasHan(l.words):
		above, below = 0.85, 0.1
	case strings.ContainsAny(text, "gjpqy()[]{}@"):
		below = 0.21
	case strings.ContainsAny(text, ",;$Q"):
		below = 0.13
	case countLetters(l.words) == 0: // such as a dash, which stands above the baseline
		return float32(l.box.Dy()), float32(l.box.Max.Y + max(l.box.Dx()-l.box.Dy(), 0)/3)
	}
	if strings.ContainsFunc(text, isTall) {
		above = max(above, 0.74)
	}
	size = float32(l.box.Dy()) / (above + below)
	return size, float32(l.box.Max.Y) - below*size
}

// inRows sorts lines from the top, gives those of one row the same baseline, and sorts each row from the left.
func inRows(lines []typeset.Line) []typeset.Line {
	slices.SortStableFunc(lines, func(a, b typeset.Line) int { return cmp.Compare(a.Base, b.Base) })
	for rest := lines; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Base-rest[0].Base < 0.3*rest[0].Size {
			n++
		}
		row, base := rest[:n], rest[n/2].Base
		for i := range row {
			row[i].Base = base
		}
		slices.SortFunc(row, func(a, b typeset.Line) int { return cmp.Compare(a.Words[0].Left, b.Words[0].Left) })
		rest = rest[n:]
	}
	return lines
}

// phrase returns a line's words with their doubts. The engine parts Chinese into words, and places those only roughly,
// so they are joined again.
func phrase(l line) (words []typeset.Word) {
	isChinese, last := hasHan(l.words), rune(0)
	for _, w := range l.words {
		isDoubtful := isFigure(w.Text) && (w.Confidence < doubtfulFigure || hasOddSeparator(w.Text)) ||
			!isChinese && w.Confidence < doubtfulWord
		text := w.Text
		if isDoubtful {
			text += typeset.Doubt
		}
		first, _ := utf8.DecodeRuneInString(w.Text)
		if len(words) > 0 && isChinese && !needsSpace(last, first) {
			words[len(words)-1].Text += text
			words[len(words)-1].Right = w.Box.Max.X
		} else {
			words = append(words, typeset.Word{Text: text, Left: w.Box.Min.X, Right: w.Box.Max.X})
		}
		last, _ = utf8.DecodeLastRuneInString(w.Text)
	}
	// The engine's boxes are rough, and the layout would take a wide gap for a column's. Only figures keep theirs.
	words[0].Left, words[len(words)-1].Right = l.box.Min.X, l.box.Max.X
	for i := len(words) - 2; i >= 0; i-- {
		beforeSpace := words[i+1].Left - l.box.Dy()/4
		if words[i].Right > beforeSpace || !isFigure(words[i].Text) || !isFigure(words[i+1].Text) {
			words[i].Right = beforeSpace
		}
	}
	return words
}

func isFigure(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// hasOddSeparator reports whether a figure has a point before three digits, or a comma before fewer. The two differ by
// a pixel, and the engine mistakes them with full confidence.
func hasOddSeparator(figure string) bool {
	const digits = "0123456789"
	for at := 1; at < len(figure); at++ {
		before := figure[len(strings.TrimRight(figure[:at], digits)):at]
		after := len(figure[at+1:]) - len(strings.TrimLeft(figure[at+1:], digits))
		isOddPoint := figure[at] == '.' && after == 3 && before != "0"
		if before != "" && (isOddPoint || figure[at] == ',' && after > 0 && after < 3) {
			return true
		}
	}
	return false
}

// needsSpace reports whether two words of a Chinese line stand apart: Latin ones do, and so does a list's number.
func needsSpace(last, first rune) bool {
	return last == '.' || last < utf8.RuneSelf && first < utf8.RuneSelf
}
