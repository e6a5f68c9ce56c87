package fetch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/reading"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// pageRange counts from 1. Zero stands for the first, and for the last.
type pageRange struct{ first, last int }

func parsePages(text string) (pageRange, error) {
	if text == "" {
		return pageRange{}, nil
	}
	from, to, isRange := strings.Cut(strings.ReplaceAll(text, "–", "-"), "-")
	if !isRange {
		to = from
	}
	first, err := strconv.Atoi(strings.TrimSpace(from))
	last := 0
	to = strings.TrimSpace(to)
	if err == nil && to != "" {
		last, err = strconv.Atoi(to)
	}
	if err != nil || first < 1 || to != "" && last < first {
		return pageRange{}, fault.New(fault.InvalidArgs, "bad-pages",
			"%.60q is not one page or one range of pages", text).
			Fix(`Write pages like "3", "10-14" or "15-". The first page is 1.`)
	}
	return pageRange{first, last}, nil
}

// from writes the part of the range that starts at a page.
func (r pageRange) from(page int) string {
	if r.last == 0 {
		return fmt.Sprintf(`"%d-"`, page)
	}
	return fmt.Sprintf(`"%d-%d"`, page, r.last)
}

// pageFacts says which pages of a document a text holds, as [abi.Converted] does.
type pageFacts struct {
	First, Last, Total, Next int
	OCR                      []int
	// Fill is the length at which the conversion was allowed to stop, or zero.
	Fill int
	// HasBookmarks says that the document has an outline of its own, and IsOutline that the text is that outline.
	HasBookmarks, IsOutline bool
	// AtBookmark says that the pages are those of the section that was asked for.
	AtBookmark bool
}

func (c *call) isTextDocument() bool {
	return slices.ContainsFunc(abi.DocumentTypes(), func(t abi.DocumentType) bool {
		return t.Text && t.Name == c.response.Document
	})
}

func (c *call) wantsConverter() bool {
	switch {
	case c.response.Document == "" || c.response.Status >= 300:
		return false
	case c.isTextDocument():
		return c.in.Format != abi.FormatRaw && c.in.Select == ""
	}
	return c.response.Sniffed != "text/html" // a sign-in page often comes with the type of the file behind it
}

// readDocument has the host convert the body. It returns nil for a feed or a notebook that did not convert.
func (c *call) readDocument(media mediaType) (*content, error) {
	if c.in.Select != "" {
		return nil, c.notJSON()
	}
	input := c.convertInput(media)
	key := renditionKey("document", input.Charset, input.Section, input.FirstPage, input.LastPage, input.Plain)
	outlineKey := renditionKey("bookmarks")
	if c.in.Outline {
		if kept := c.kept(outlineKey); kept != nil {
			return kept, nil
		}
	}
	if kept := c.kept(key); kept != nil && kept.Pages.serves(input) {
		return kept, nil
	}
	if c.in.Offset != nil && *c.in.Offset > 0 {
		input.FillChars *= 2 // each conversion starts at the first page, so convert ahead to need fewer
	}

	limit := c.in.MaxDocumentBytes
	if c.response.Length > int64(limit) {
		return nil, c.tooLarge(limit, "maxDocumentBytes")
	}
	body, err := c.readBody(abi.ReadRequest{Max: limit, Convert: &input})
	isUnconverted := err == nil && body.Converted == nil || err != nil && fault.From(err).Reason != "bad-body"
	switch {
	case isUnconverted && c.isTextDocument():
		return nil, nil //nolint:nilnil // the caller reads the source instead
	case err != nil:
		return nil, err
	case body.End == abi.EndLimit:
		return nil, c.tooLarge(limit, "maxDocumentBytes")
	case body.Converted == nil:
		return nil, fault.New(fault.ProviderError, "bad-body",
			"the download from %s broke off, and part of a document cannot be read", c.url.Origin()).
			Fix("Try again.")
	}
	made := documentContent(asString(body.Data), body.Converted, input)
	made.key = key
	if made.Pages.IsOutline {
		made.key = outlineKey
	}
	return made, nil
}

// convertInput asks for no more pages than the call needs.
func (c *call) convertInput(media mediaType) abi.ConvertInput {
	if number, found := strings.CutPrefix(c.url.Fragment, "page="); found && c.in.Pages == "" {
		number, _, _ = strings.Cut(number, "&")
		c.pages, _ = parsePages(number + "-") // a viewer also ignores what is no number
	}
	input := abi.ConvertInput{
		URL: c.url.String(), Charset: cmp.Or(c.in.Charset, media.charset),
		FirstPage: c.pages.first, LastPage: c.pages.last,
		Plain: c.in.Format == abi.FormatText, OutlineOnly: c.in.Outline,
	}
	if c.response.Document != abi.TypePDF {
		return input
	}
	if !c.in.Outline {
		input.Section = c.in.Section
	}
	if c.in.Find == "" && c.in.Section == "" && !c.in.Outline {
		input.FillChars = min(c.in.MaxChars, cmp.Or(c.in.MaxTextBytes, c.in.MaxChars)) + 1
		if c.in.Offset != nil {
			input.FillChars += min(*c.in.Offset, abi.MaxConvertedBytes)
		}
	}
	return input
}

// serves reports whether an earlier conversion gave all that this one would.
func (p pageFacts) serves(input abi.ConvertInput) bool {
	if input.OutlineOnly && p.HasBookmarks {
		return false
	}
	return p.Next == 0 || p.Fill == 0 || input.FillChars > 0 && input.FillChars <= p.Fill
}

func documentContent(text string, converted *abi.Converted, input abi.ConvertInput) *content {
	made := &content{text: strings.ToValidUTF8(text, "\uFFFD"), facts: facts{
		Title: converted.Title, Author: converted.Author, Published: converted.Published, IsMarkdown: true,
		Incomplete: converted.Cut, Notes: converted.Notes, Omitted: boundOmissions(converted.Omitted),
		Pages: pageFacts{
			First: converted.FirstPage, Last: converted.LastPage, Total: converted.TotalPages, Next: converted.NextPage,
			Fill: input.FillChars, HasBookmarks: len(converted.Outline) > 0, OCR: converted.OCR,
		},
	}}
	var outline strings.Builder
	for _, bookmark := range converted.Outline {
		title := prose.Line(bookmark.Title, maxMetadataBytes)
		made.Pages.AtBookmark = made.Pages.AtBookmark || input.Section != "" && strings.EqualFold(title, input.Section)
		if input.OutlineOnly {
			outline.WriteString(strings.Repeat("#", min(max(bookmark.Level, 1), 6)) + " " + title)
			if bookmark.Page > 0 {
				outline.WriteString(" (page " + strconv.Itoa(bookmark.Page) + ")")
			}
			outline.WriteString("\n")
		}
	}
	if outline.Len() > 0 {
		made.text, made.Incomplete, made.Notes, made.Omitted = outline.String(), false, nil, nil
		made.Pages = pageFacts{Total: converted.TotalPages, HasBookmarks: true, IsOutline: true}
	}
	return made
}

// pagesNote says which pages a part holds or was taken from, and how to get the next.
func (c *call) pagesNote(pages pageFacts, part *reading.Part) string {
	switch {
	case pages.Total == 0 && c.in.Pages != "":
		return "This has no pages, so the pages argument was not used."
	case pages.IsOutline:
		const note = "These are the bookmarks of %d pages. To read one part, give its title as section, or its pages."
		return fmt.Sprintf(note, pages.Total)
	case pages.First == 0 || pages.First == 1 && pages.Last == pages.Total && part.NextPage == 0:
		return ""
	}
	first, last := cmp.Or(part.FirstPage, pages.First), cmp.Or(part.LastPage, pages.Last)
	note := fmt.Sprintf("This covers pages %d to %d of %d.", first, last, pages.Total)
	if first == last {
		note = fmt.Sprintf("This covers page %d of %d.", first, pages.Total)
	}
	next := part.NextPage
	if part.NextOffset == 0 {
		next = pages.Next
	}
	if next > 0 && (c.in.Section == "" || part.NextOffset == 0) {
		note += " The next are pages " + c.pages.from(next) + " (with no offset)."
	}
	return note
}
