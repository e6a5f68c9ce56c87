package layout

import (
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/modules/pdf/internal/page"
)

const (
	maxHeadingLines = 3
	maxHeadingBytes = 240
	deepestHeading  = 6
)

// findHeadings marks the passages that a bookmark names, and those that look like headings.
func (r *reader) findHeadings(passages []*passage) {
	texts := make([]string, len(passages))
	for i, p := range passages {
		texts[i] = headingText(p)
	}
	r.markBookmarked(passages, texts)
	depth := r.Depth
	for i, p := range passages {
		if p.kind == Heading {
			depth = p.level
		} else if level := r.levelByLook(p, texts[i]); level > 0 {
			// What no bookmark names lies inside the section of the last that does.
			p.kind, p.level = Heading, max(level, depth+1)
		}
		p.level = min(p.level, deepestHeading)
	}
}

// headingText returns the text of a passage that is short enough for a heading.
func headingText(p *passage) string {
	if p.kind == Table || len(p.lines) > maxHeadingLines {
		return ""
	}
	var lines []string
	for _, l := range p.lines {
		if l.leadsToPage() {
			return ""
		}
		lines = append(lines, plainText(l.words()))
	}
	if text := strings.Join(lines, " "); len(text) <= maxHeadingBytes {
		return text
	}
	return ""
}

func (r *reader) markBookmarked(passages []*passage, texts []string) {
	for _, bookmark := range r.Bookmarks {
		var best *passage
		for i, p := range passages {
			if p.kind == Heading || texts[i] == "" || !isTitled(p, texts[i], bookmark.Title) {
				continue
			}
			if best == nil || p.size() > best.size()+0.5 || best.kind == Code && p.kind != Code {
				best = p
			}
		}
		if best != nil {
			best.kind, best.level = Heading, bookmark.Level
		}
	}
}

// isTitled reports whether a passage is a title. A reference manual sets a name apart, with a summary beside it.
func isTitled(p *passage, text, title string) bool {
	phrases := p.lines[0].phrases
	return SameTitle(text, title) || len(phrases) == 2 && plainText(phrases[0].words) == title
}

// SameTitle reports whether two titles are the same, but for case, punctuation and a number before one of them.
func SameTitle(a, b string) bool {
	keyA, keyB := prose.Fold(a), prose.Fold(b)
	if len(keyA) < len(keyB) {
		a, keyA, keyB = b, keyB, keyA
	}
	if keyB == "" || !strings.HasSuffix(keyA, keyB) {
		return false
	}
	// The number may have a word before it: "Appendix A", "第 1 章".
	fields := strings.Fields(a)
	for n := 0; n < len(fields) && n <= 3; n++ {
		if prose.Fold(strings.Join(fields[n:], "")) == keyB {
			return n == 0 || isSectionNumber(fields[n-1]) || n > 1 && isSectionNumber(fields[1])
		}
	}
	return false
}

func isSectionNumber(text string) bool {
	text = strings.TrimRight(text, ".:)")
	return strings.ContainsFunc(text, isDigit) || len(text) == 1 || strings.Trim(text, "IVX") == ""
}

// numberDepth gives 1 for "2 Method" or "II. Method", 2 for "2.1 Data", and 0 for a title without a number.
func numberDepth(text string) int {
	number, title, _ := strings.Cut(text, " ")
	parts := strings.Split(strings.TrimSuffix(number, "."), ".")
	if title == "" || startsLower(title) || !isLetter(firstRune(title)) {
		return 0
	}
	if len(parts) == 1 && parts[0] != number && strings.Trim(parts[0], "IVX") == "" {
		return 1
	}
	for i, part := range parts {
		isAppendix := i == 0 && len(parts) > 1 && len(part) == 1
		if !isAppendix && (part == "" || len(part) > 2 || strings.Trim(part, "0123456789") != "") {
			return 0
		}
	}
	return len(parts)
}

// levelByLook returns the level of a passage that looks like a heading, or zero.
func (r *reader) levelByLook(p *passage, text string) int {
	letters := 0
	for _, char := range text {
		if isLetter(char) {
			letters++
		}
	}
	if letters < 2 || 3*letters < len([]rune(text)) || isCaption(text) || isBullet(p.lines[0].first().text) {
		return 0
	}
	scale, depth := p.size()/r.em, numberDepth(text)
	isBold := all(p.lines, func(l *line) bool { return l.has(page.Bold) })
	isCapitals := letters >= 4 && text == strings.ToUpper(text) && text != strings.ToLower(text)
	isSentence := strings.ContainsRune(".,;:。，；：", lastRune(text)) && (depth == 0 || !isCapitals) || startsLower(text)
	isSetApart := isBold || depth > 0 && isCapitals || depth > 1 && p.lines[0].has(page.Italic)
	switch {
	case len(p.lines[0].phrases) > 2, p.kind == Code && scale < 1.15:
		return 0
	case scale >= 1.6 && depth == 0:
		return 1
	case scale < 1.15 && (!isSetApart || isSentence || scale < 0.88 || len(p.lines) > 2),
		isSentence && len(p.lines) > 1 && !isBold:
		return 0
	case depth > 0:
		return depth + 1
	case scale >= 1.15 || isCapitals:
		return 2
	}
	return 3
}
