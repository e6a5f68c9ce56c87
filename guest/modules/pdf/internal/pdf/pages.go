package pdf

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/pdf/internal/layout"
	"airlock/guest/modules/pdf/internal/page"
	"airlock/shared/abi"
)

// nearbyPages is how many pages on each side are read with a page, to learn its running heads and its body's size.
// Two finds the heads of a book, which differ on left and right pages.
const nearbyPages = 2

// converter turns pages into Markdown, in rising order. A page reads the same whichever others were asked for.
type converter struct {
	document Document
	outline  []abi.Bookmark
	in       abi.ConvertInput
	// section is the bookmark that was asked for.
	section abi.Bookmark
	flaws   flaws

	sheets map[int]*sheet
	drawn  page.Page
	// ends holds the table that ends each page that has been laid out, or nil.
	ends map[int]*layout.OpenTable
	// lookingBack counts the pages that wait for the table of the page before.
	lookingBack int
	// lacking holds the blocks of each page that [converter.report] names.
	lacking map[int][]layout.Block
}

// sheet is a page that has been read.
type sheet struct {
	*layout.Sheet
	flaw   flaw
	blocks []layout.Block
}

func newConverter(document Document, outline []abi.Bookmark, in abi.ConvertInput) *converter {
	return &converter{
		document: document, outline: outline, in: in,
		sheets: map[int]*sheet{}, ends: map[int]*layout.OpenTable{}, lacking: map[int][]layout.Block{},
	}
}

func (c *converter) sheet(number int) *sheet {
	if s := c.sheets[number]; s != nil {
		return s
	}
	s := &sheet{flaw: unreadable}
	if c.document.Page(number, &c.drawn) {
		s.flaw = flawOf(&c.drawn)
	} else {
		c.drawn = page.Page{}
	}
	s.Sheet = layout.Read(&c.drawn)
	c.sheets[number] = s
	return s
}

func (c *converter) blocks(number int) []layout.Block {
	s := c.sheet(number)
	if s.blocks != nil {
		return s.blocks
	}
	context := layout.Context{Nearby: map[int]*layout.Sheet{}, Plain: c.in.Plain}
	context.RunIns = c.in.Section != "" && c.section.Page == 0
	context.Before = func() *layout.OpenTable { return c.endOf(number - 1) }
	for other := max(number-nearbyPages, 1); other <= min(number+nearbyPages, c.document.Pages()); other++ {
		if other != number {
			context.Nearby[other-number] = c.sheet(other).Sheet
		}
	}
	for _, bookmark := range c.outline {
		if bookmark.Page == number {
			context.Bookmarks = append(context.Bookmarks, bookmark)
		} else if bookmark.Page > 0 && bookmark.Page < number {
			context.Depth = bookmark.Level
		}
	}
	s.blocks = s.Blocks(context)
	c.ends[number] = layout.EndOf(s.blocks)
	return s.blocks
}

// endOf returns the table that ends a page. That may need the page before it, and so on back to the table's header.
func (c *converter) endOf(number int) *layout.OpenTable {
	const maxPagesBack = 60
	if _, isKnown := c.ends[number]; !isKnown && number >= 1 && c.lookingBack < maxPagesBack {
		c.lookingBack++
		c.blocks(number)
		c.lookingBack--
	}
	return c.ends[number]
}

// markdown returns a page, starting with its mark.
func (c *converter) markdown(number int) string {
	maps.DeleteFunc(c.sheets, func(other int, _ *sheet) bool { return other < number-nearbyPages })
	blocks := c.blocks(number)
	c.joinLastWord(blocks, number)
	if number == c.section.Page {
		blocks = withHeading(blocks, c.section)
	}
	var text strings.Builder
	text.WriteString("<!-- page " + strconv.Itoa(number) + c.sheet(number).flaw.mark() + " -->")
	for i, block := range blocks {
		if block.Label != "" || block.Kind == layout.UncheckedTable {
			c.lacking[number] = append(c.lacking[number], block)
		}
		switch {
		case block.Markdown == "":
			continue
		case i > 0 && block.Kind == layout.Item && blocks[i-1].Kind == layout.Item:
			text.WriteString("\n")
		default:
			text.WriteString("\n\n")
		}
		text.WriteString(block.Markdown)
	}
	return text.String()
}

// joinLastWord takes the rest of a word that the page's end has broken from the next page.
func (c *converter) joinLastWord(blocks []layout.Block, number int) {
	isBody := func(block layout.Block) bool { return block.Body }
	end := len(blocks) - 1
	for end >= 0 && !isBody(blocks[end]) {
		end--
	}
	if end < 0 || number == c.document.Pages() {
		return
	}
	stem, isBroken := strings.CutSuffix(blocks[end].Markdown, "-")
	if !isBroken || strings.TrimRightFunc(stem, unicode.IsLetter) == stem {
		return
	}
	next := c.blocks(number + 1)
	start := slices.IndexFunc(next, isBody)
	if start < 0 {
		return
	}
	ending, rest, _ := strings.Cut(next[start].Markdown, " ")
	if strings.TrimLeftFunc(ending, unicode.IsLower) != ending && !strings.Contains(ending, "[") {
		blocks[end].Markdown, next[start].Markdown = stem+ending, mdtext.Start(rest)
	}
}

// withHeading makes sure that a bookmark's page has a heading in the bookmark's own words.
func withHeading(blocks []layout.Block, bookmark abi.Bookmark) []layout.Block {
	const deepest = 6
	marks := strings.Repeat("#", min(bookmark.Level, deepest))
	heading := layout.Block{Kind: layout.Heading, Markdown: marks + " " + mdtext.Inline(bookmark.Title)}
	at := slices.IndexFunc(blocks, func(block layout.Block) bool {
		return block.Kind == layout.Heading && layout.SameTitle(strings.TrimLeft(block.Markdown, "# "), bookmark.Title)
	})
	if at >= 0 {
		blocks[at] = heading
		return blocks
	}
	// The section starts somewhere on this page, so no heading on it may end the section.
	for i, block := range blocks {
		if block.Kind == layout.Heading {
			blocks[i].Markdown = strings.Repeat("#", deepest) + strings.TrimLeft(block.Markdown, "#")
		}
	}
	return slices.Insert(blocks, 0, heading)
}
