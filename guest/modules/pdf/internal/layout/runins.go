package layout

import (
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
)

// usualRunIns are the titles that papers run into their text, and that always become headings.
var usualRunIns = []string{"abstract", "keywords", "key words", "index terms", "摘要", "关键词"}

// runInEnds are the signs that part such a title from its text.
const runInEnds = "—–:.："

// splitRunIns makes a heading of a title that runs into its paragraph, as "Abstract—" does.
func (r *reader) splitRunIns(passages []*passage) (split []*passage) {
	depth := r.Depth
	for _, p := range passages {
		if p.kind == Heading {
			depth = p.level
		}
		if p.kind == Paragraph {
			if title, rest := r.cutRunIn(p.lines[0].words()); len(title) > 0 && len(rest) > 0 {
				level := min(max(depth+1, 3), deepestHeading)
				split = append(split, &passage{kind: Heading, level: level, lines: lineOf(title)})
				p.lines = append(lineOf(rest), p.lines[1:]...)
			}
		}
		split = append(split, p)
	}
	return split
}

func lineOf(words []word) []*line { return linesOf([]*phrase{newPhrase(words, 0)}) }

// cutRunIn parts a line after its title, if it has one, and drops the sign between them.
func (r *reader) cutRunIn(words []word) (title, rest []word) {
	const mostWords, emphasis = 8, page.Bold | page.Italic
	for i := 0; i < min(len(words)-1, mostWords) || i == 0; i++ {
		if i > 1 && !r.RunIns {
			break
		}
		stem, after := words[i], words[i]
		at := strings.IndexAny(stem.text, runInEnds)
		after.text = ""
		if at >= 0 {
			stem.text, after.text = stem.text[:at], strings.TrimLeft(stem.text[at:], runInEnds)
		}
		title, rest = slices.Clone(words[:i]), words[i+1:]
		if stem.text != "" {
			title = append(title, stem)
		}
		if after.text != "" {
			rest = append([]word{after}, rest...)
		}
		if len(title) == 0 || len(rest) == 0 {
			break
		}
		isSetOff := title[0].style&emphasis&^rest[0].style != 0 && haveStyle(title, title[0].style&emphasis)
		isUsual := slices.Contains(usualRunIns, strings.ToLower(plainText(title)))
		isEnded := at >= 0 || !strings.ContainsRune(runInEnds, firstRune(rest[0].text))
		if isUsual && isEnded && (at >= 0 || isSetOff) || r.RunIns && at >= 0 && isSetOff {
			return title, rest
		}
		if at >= 0 {
			break
		}
	}
	return nil, nil
}
