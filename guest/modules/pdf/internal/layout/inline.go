package layout

import (
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/mdtext"
)

// inline writes the words of some lines as one line of Markdown.
func (r *reader) inline(lines [][]word) string {
	var pieces []piece
	for i, words := range lines {
		for j := range words {
			w := &words[j]
			next := piece{text: w.text, link: w.link, struck: w.isStruck()}
			switch {
			case j > 0:
				next.before = separator(&words[j-1], w)
			case i > 0 && len(pieces) > 0:
				next.before = r.wrap(&pieces[len(pieces)-1], next)
			}
			pieces = append(pieces, next)
		}
	}
	var out strings.Builder
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].struck == pieces[0].struck && (r.Plain || pieces[n].link == pieces[0].link) {
			n++
		}
		r.writeRun(&out, pieces[:n])
		pieces = pieces[n:]
	}
	return out.String()
}

// piece is a word, and what parts it from the one before.
type piece struct {
	before, text, link string
	struck             bool
}

func separator(a, b *word) string {
	switch {
	case a.leader:
		return " … "
	case b.raised && strings.ContainsFunc(b.text, func(r rune) bool { return isLetter(r) || isDigit(r) }) &&
		!isOrdinal(b.text):
		return "^"
	case b.glued, b.text == ")" && isFigure(a.text),
		b.Left-a.Right < 0.45*a.size && isUnspaced(lastRune(a.text)) && isUnspaced(firstRune(b.text)):
		return ""
	}
	return " "
}

func isOrdinal(text string) bool { return text == "st" || text == "nd" || text == "rd" || text == "th" }

// wrap returns what stands for a line break, and takes from end a hyphen that only the break had put there.
func (r *reader) wrap(end *piece, next piece) string {
	tail, head := lastRune(end.text), firstRune(next.text)
	stem, isHyphenated := strings.CutSuffix(end.text, string(tail))
	isHyphenated = isHyphenated && (tail == '-' || tail == '‐') && stem != ""
	switch {
	case end.link != "" && end.link == next.link &&
		strings.Contains(end.link, end.text+strings.TrimRight(next.text, ".,")):
		return ""
	case isHyphenated && r.isBrokenWord(stem, next.text):
		end.text = stem
		return ""
	case isHyphenated && (next.text == "and" || next.text == "or"): // "pre- and post-war"
		return " "
	case isHyphenated, isUnspaced(tail) && isUnspaced(head), stem != "" && strings.ContainsRune("/–—", tail):
		return ""
	}
	return " "
}

// isBrokenWord tells "exam-ple" from "well-known", by how the pages at hand write the word elsewhere.
func (r *reader) isBrokenWord(stem, rest string) bool {
	notLetter := func(r rune) bool { return !isLetter(r) }
	first := stem[len(strings.TrimRightFunc(stem, isLetter)):]
	second := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isLetter))]
	switch {
	case first == "" || second == "":
		return false
	case r.occurrences(first+second) > 0:
		return true
	case r.occurrences(first+"-"+second) > 0, second == "and", second == "or":
		return false
	case !startsLower(second):
		return unicode.IsUpper(lastRune(first)) && second == strings.ToUpper(second) && len(second) > 1
	}
	// A compound of three is broken only at its hyphens.
	isCompound := strings.Contains(strings.TrimLeftFunc(stem, notLetter), "-") ||
		strings.HasPrefix(rest[len(second):], "-")
	isWord := slices.Contains([]string{"well", "self", "non", "two", "three", "high", "low", "long", "short"},
		strings.ToLower(first))
	areWords := len(second) > 3 &&
		(isWord || len(first) > 3 && r.occurrences(" "+first+" ") > 0 && r.occurrences(" "+second+" ") > 1)
	return !isCompound && !areWords && !unicode.IsUpper(lastRune(first))
}

// occurrences counts a text on the page and those nearby.
func (r *reader) occurrences(text string) int {
	n := strings.Count(r.text, text)
	for _, s := range r.Nearby {
		n += strings.Count(s.text, text)
	}
	return n
}

// writeRun writes pieces that have one link, or none.
func (r *reader) writeRun(out *strings.Builder, pieces []piece) {
	var run strings.Builder
	for i, p := range pieces {
		if i > 0 {
			run.WriteString(p.before)
		}
		run.WriteString(p.text)
	}
	out.WriteString(pieces[0].before)
	if pieces[0].struck {
		out.WriteString("~~")
		defer out.WriteString("~~")
	}
	text, link := run.String(), pieces[0].link
	if link == "" || r.Plain || text == link || "mailto:"+text == link {
		out.WriteString(mdtext.Inline(text))
		return
	}
	if strings.HasSuffix(out.String(), "!") {
		out.WriteByte(' ') // or it would be an image
	}
	out.WriteString(mdtext.Link(text, link))
}
