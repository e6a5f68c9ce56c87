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
	// curves and images are the page's, and bars the areas of its bar charts.
	curves, images, bars []page.Box
	descriptions         []string
	remarks              []page.Remark
	tags                 []page.Cell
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
	readLeftToRight(p)
	s := &Sheet{
		box: p.Box, curves: p.Curves, images: p.Images, rules: findRules(p), letters: map[int]int{},
		descriptions: p.Descriptions, remarks: p.Remarks, tags: p.Cells,
	}
	if len(p.Fields) > 0 {
		s.tags = nil // they do not say in which cell a field lies
	}
	markStruck(p, s.rules.horizontal)
	var words []word
	words, s.text = readWords(p)
	words = withFields(words, append(drawnBoxes(p, words), p.Fields...))
	s.phrases = joinWords(words, s.rules)
	for i := range words {
		w := &words[i]
		w.order = int32(i)
		s.letters[int(2*w.size+0.5)] += len(w.text)
		if w.style&page.Monospace != 0 {
			s.monospaced += len(w.text)
		}
	}
	s.addDrawnBullets(p)
	s.bars = findBars(p.Fills, s.phrases)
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
	// RunIns makes a heading of every title that runs into its paragraph, so that a section can start there.
	RunIns bool
	// Before, if set, returns the table that ends the page before, or nil.
	Before func() *OpenTable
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
	// UncheckedTable is the lines of a table that the page does not bear out, and Chart the labels of a chart.
	UncheckedTable
	Chart
	// Remark is an annotation, or a picture's description.
	Remark
	// Omitted has only a label.
	Omitted
)

// Block is a part of a page.
type Block struct {
	Kind     Kind
	Markdown string
	// Body says that it is prose of the usual size, which may go on from one page to the next.
	Body bool
	// Label names what the block cannot give, and Chars is the length of that part's text.
	Label string
	Chars int
	// Open is what the next page needs to go on with a table.
	Open *OpenTable
}

// EndOf returns the table that ends a page, notes under it aside, or nil.
func EndOf(blocks []Block) *OpenTable {
	const mostNotes = 2
	after := 0
	for _, block := range slices.Backward(blocks) {
		if block.Open != nil || block.Kind == Heading || after > mostNotes {
			return block.Open
		}
		if block.Kind != Remark && block.Kind != Omitted {
			after++
		}
	}
	return nil
}

// reader lays out one sheet.
type reader struct {
	*Sheet
	Context
	// em is the size of the body text, and typewritten says that the body has a fixed width.
	em          float32
	typewritten bool
	// body is the page's phrases without its running heads.
	body []*phrase
}

// Blocks returns the page's content without its running heads.
func (s *Sheet) Blocks(c Context) []Block {
	r := &reader{Sheet: s, Context: c}
	r.measureBody()
	var heads []Block
	r.body, heads = r.withoutRunningHeads()
	phrases := r.takeCharts(r.takeTaggedTables(withoutLineNumbers(slices.Clone(r.body))))
	var charts []page.Box
	for _, p := range phrases {
		if p.table != nil && p.table.rows == 0 {
			charts = append(charts, p.Box)
		}
	}
	phrases = r.takeRuledTables(phrases)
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
	passages = r.splitRunIns(passages)
	if len(turned) > 0 {
		passages = append(passages, turnedPassage(turned))
	}
	return slices.Concat(r.render(passages), r.remarkBlocks(), r.pictureBlocks(charts), heads)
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
