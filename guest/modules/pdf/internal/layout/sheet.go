// Package layout finds the structure of a PDF's page. [Read] joins glyphs into words and phrases, and
// [Sheet.Blocks] gives the page's headings, paragraphs, lists, code and tables in reading order.
//
// A phrase is a run of words on one line with no wide gap. A line is the phrases of one region that share a
// baseline. A rule is a drawn line. An em is the size of the text at hand. A figure is a number in a table.
// A gutter is the gap between two columns of text. A passage is a block while it is still lines.
package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
	"airlock/shared/abi"
)

// Sheet is one page, turned so that most of its text is upright.
type Sheet struct {
	box page.Box
	// phrases are in the order in which the file draws them.
	phrases []*phrase
	rules   rules
	curves  []page.Box
	// letters counts the letters of each size, in half points, and monospaced those of a fixed width.
	letters    map[int]int
	monospaced int
	// text is the page's words, with a space on each side.
	text string
	// edges are the outermost lines at the top and at the bottom, each from the outside in.
	edges [2][]*line
}

// Read returns the sheet of a page, and keeps no reference to its glyphs. It may change p.
func Read(p *page.Page) *Sheet {
	turnUpright(p)
	s := &Sheet{box: p.Box, curves: p.Curves, rules: findRules(p), letters: map[int]int{}}
	var words []word
	words, s.text = readWords(p)
	s.phrases = joinWords(words, s.rules)
	for i := range words {
		w := &words[i]
		s.letters[int(2*w.size+0.5)] += len(w.text)
		if w.style&page.Monospace != 0 {
			s.monospaced += len(w.text)
		}
	}
	s.addDrawnBullets(p)
	s.edges = s.findEdges()
	return s
}

// Context is what the rest of the document says about a page.
type Context struct {
	// Nearby holds the pages around it, by their distance: -1 is the page before.
	Nearby map[int]*Sheet
	// Bookmarks are those that lead to the page, and Depth is the level of the last one before them.
	Bookmarks []abi.Bookmark
	Depth     int
	// Plain leaves out the addresses of links.
	Plain bool
}

// Kind is a kind of block.
type Kind uint8

// The kinds.
const (
	Paragraph Kind = iota
	Heading
	Item
	Code
	Table
)

// Block is a part of a page.
type Block struct {
	Kind     Kind
	Markdown string
	// Body says that it is prose of the usual size, which may go on from one page to the next.
	Body bool
}

// reader lays out one sheet.
type reader struct {
	*Sheet
	Context
	// em is the size of the body text, and typewritten says that the body has a fixed width.
	em          float32
	typewritten bool
}

// Blocks returns the page's content without its running heads.
func (s *Sheet) Blocks(c Context) []Block {
	r := &reader{Sheet: s, Context: c}
	r.measureBody()
	phrases := r.takeRuledTables(withoutLineNumbers(r.withoutRunningHeads()))
	var turned []*phrase
	phrases = slices.DeleteFunc(phrases, func(p *phrase) bool {
		if p.turned() {
			turned = append(turned, p)
		}
		return p.turned()
	})
	var passages []*passage
	for _, region := range r.regions(phrases, 0) {
		passages = appendRegion(passages, r.passages(r.takeAlignedTables(linesOf(region))))
	}
	r.findHeadings(passages)
	if len(turned) > 0 {
		passages = append(passages, turnedPassage(turned))
	}
	return r.render(passages)
}

func (r *reader) measureBody() {
	letters, all, monospaced := map[int]int{}, 0, 0
	add := func(s *Sheet) {
		for size, count := range s.letters {
			letters[size] += count
			all += count
		}
		monospaced += s.monospaced
	}
	add(r.Sheet)
	for _, s := range r.Nearby {
		add(s)
	}
	// Small print, as in tables and notes, can outweigh the body. So the body is the largest size that is common.
	commonest := 0
	for _, count := range letters {
		commonest = max(commonest, count)
	}
	body := 1
	for size, count := range letters {
		if count == commonest || 2*count >= commonest && count > 400 {
			body = max(body, size)
		}
	}
	r.em, r.typewritten = float32(body)/2, 10*monospaced > 9*all
}
