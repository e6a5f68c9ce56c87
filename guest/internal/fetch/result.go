package fetch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/linkheader"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/reading"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const (
	maxMetadataBytes = 200
	// lateNoteBytes is reserved for the notes that can be written only once the part is cut.
	lateNoteBytes = 250
	// maxNoteBytes bounds the other notes, which a converter or a server may make long.
	maxNoteBytes = 4000
)

// result fills the page with the one part of a content that was asked for, and returns the text that goes before it.
func (c *call) result(made *content) (string, error) {
	page := c.page
	page.Status, page.ContentType = c.response.Status, parseMediaType(c.response.ContentType).header
	page.Kind, page.TotalPages, page.OCR = "text", made.Pages.Total, made.Pages.OCR
	if made.IsRawHTML {
		page.Kind = "html"
	}
	page.Title, page.Author = prose.Line(made.Title, maxMetadataBytes), prose.Line(made.Author, maxMetadataBytes)
	page.Published, page.Omitted = prose.Line(made.Published, maxMetadataBytes), made.Omitted

	top := c.firstLine()
	byline := c.clip(joinNonEmpty(" | ", page.Title, page.Author, page.Published))
	notes := c.clip(joinNonEmpty(" ", append(c.warnings(made), c.routeNote, c.nextPage(), c.omittedNote(made))...))
	part, err := c.cut(made, top+byline+notes)
	if err != nil {
		return "", err
	}
	page.Body, page.Offset, page.NextOffset, page.TotalChars = part.Body, part.Offset, part.NextOffset, part.TotalChars
	page.Truncated = part.Truncated || made.Incomplete || made.Pages.Next > 0
	if c.in.Find != "" {
		page.Found = &abi.Found{}
		for _, match := range part.Matches {
			page.Found.Matches = append(page.Found.Matches, abi.Match(match))
		}
	}
	all := slices.Concat([]string{c.pagesNote(made.Pages, &part)}, part.Notes, []string{c.shortcut(made, &part), notes})
	if note := joinNonEmpty(" ", all...); note != "" {
		page.Note = "[" + note + "]"
	}

	firstOfBody, _, _ := strings.Cut(part.Body[:min(len(part.Body), 2*maxMetadataBytes)], "\n")
	if byline != "" && (byline != page.Title || part.Offset > 0 || !strings.HasPrefix(firstOfBody, "# ")) {
		top += "\n" + byline
	}
	if part.Contents != "" {
		top += "\n\n" + part.Contents
	}
	return top, nil
}

// cut reads the part in the room that the result's other text leaves.
func (c *call) cut(made *content, other string) (reading.Part, error) {
	in := &c.in
	isPDF := c.response.Document == abi.TypePDF
	document := reading.Document{
		Text: made.text, Anchors: made.anchors, Markdown: made.IsMarkdown, Omitted: made.Appended,
		Paged: isPDF && !made.Pages.IsOutline, Unfinished: made.Pages.Next > 0,
	}
	request := reading.Request{
		Find: in.Find, Section: in.Section, Outline: in.Outline && !made.Pages.IsOutline, Offset: in.Offset,
		MaxChars: in.MaxChars, Call: "net_fetch with this url", Same: c.sameArguments(),
	}
	if !made.IsRawHTML && (!isPDF || c.pages.first == 0) {
		request.Fragment = c.fragment()
	}
	reserved := reading.NoteBytes + len(request.Same)
	if in.Find == "" || in.Pages != "" || made.Pages.Total > 0 { // else passages get no late note
		reserved += lateNoteBytes
	}
	if in.MaxTextBytes > 0 {
		request.MaxBytes = max(in.MaxTextBytes-len(other)-reserved, 1)
	}
	if in.MaxTextChars > 0 {
		request.MaxChars = min(in.MaxChars,
			max(in.MaxTextChars-utf8.RuneCountInString(other)-reserved, in.MaxTextChars/4))
	}
	part, err := reading.Read(document, request)
	if err != nil && fault.From(err).Reason == "no-section" && made.Pages.AtBookmark {
		request.Section = "" // the text lacks the bookmark's heading, so its pages stand for it
		request.Same = ", this section" + request.Same
		part, err = reading.Read(document, request)
	}
	if err != nil {
		return part, c.explain(fault.From(err), made)
	}
	return part, nil
}

// explain adds to the error for a missing section or offset the reasons why the text may be incomplete.
func (c *call) explain(failure *fault.Error, made *content) error {
	var causes []string
	if c.response.Status >= 300 {
		causes = append(causes, fmt.Sprintf("The server answered with status %d.", c.response.Status))
	}
	if made.Pages.Next > 0 {
		causes = append(causes, fmt.Sprintf("Only pages up to %d of %d were read; the next are pages %s.",
			made.Pages.Last, made.Pages.Total, c.pages.from(made.Pages.Next)))
	}
	causes = slices.Concat([]string{failure.Hint}, causes, c.warnings(made))
	return failure.Fix("%s", c.clip(joinNonEmpty(" ", causes...)))
}

// sameArguments names those that a call must repeat for an offset to mean the same place.
func (c *call) sameArguments() string {
	format := c.in.Format
	if c.in.Outline {
		format = abi.FormatOutline
	}
	var names []string
	for _, argument := range [...]struct {
		name  string
		given bool
	}{
		{"pages", c.in.Pages != ""}, {"select", c.in.Select != ""}, {"charset", c.in.Charset != ""},
		{"render", c.isRendered()},
	} {
		if argument.given {
			names = append(names, ", the same "+argument.name)
		}
	}
	return strings.Join(names, "") + ` and format "` + format + `"`
}

// shortcut tells how to reach a part of a long text without paging through it.
func (c *call) shortcut(made *content, part *reading.Part) string {
	in := &c.in
	switch {
	case in.Find != "" && len(part.Matches) == 0 && c.wantsMain() && parseMediaType(c.response.ContentType).isHTML():
		return `Format "full" also searches the page's menus.`
	case part.NextOffset == 0 || in.Outline || in.Offset != nil && *in.Offset > 0:
		return ""
	case made.IsMarkdown:
		return `To go straight to one part, use net_fetch's find or section; format "outline" lists the headings.`
	case strings.HasPrefix(made.text, "{") || strings.HasPrefix(made.text, "["):
		return "To go straight to one part, use net_fetch's select or find."
	}
	return "To go straight to one part, use net_fetch's find."
}

// warnings says why the text may be wrong or incomplete. The worst come first, since a low limit clips the rest.
func (c *call) warnings(made *content) []string {
	var challenge, retry string
	if made.IsChallenge || declaresChallenge(c.response.Headers) {
		challenge = "This looks like a bot challenge, not the page that was asked for. " +
			"Look for another source, or ask the user to open the page."
	} else if c.response.Status == 403 && c.in.CanRender && !c.isRendered() {
		challenge = "Some sites refuse all but browsers: net_fetch with render true tries one."
	}
	c.page.RetryAfter, retry = retryAfter(c.response.Headers)
	var held []string
	if c.in.Held != nil {
		held = c.in.Held.Notes
	}
	return slices.Concat([]string{challenge, retry}, held, made.Notes)
}

// nextPage notes the Link header's next page, and words it.
func (c *call) nextPage() string {
	target := linkheader.Next(c.response.Headers["link"])
	if target == "" {
		return ""
	}
	to, err := c.url.Join(target)
	if err != nil || len(to.String()) > c.in.Network.Policy.MaxURLLength {
		return ""
	}
	c.page.NextURL = to.String()
	return "The server's next page (nextUrl) is " + strconv.Quote(c.page.NextURL) + "."
}

func (c *call) firstLine() string {
	page := c.page
	way := "direct"
	if page.Proxied {
		way = "via proxy"
	}
	line := fmt.Sprintf("[%d] %s (%s) %dms", page.Status, c.clip(c.url.Href()), way, page.ElapsedMs)
	if c.isRendered() {
		line += ", rendered"
	}
	if held := c.in.Held; held != nil && held.Cached {
		line += ", from the copy made " + strconv.Itoa(held.AgeSeconds) + "s ago"
	}
	return line
}

// clip shortens one of the texts around the body, so that under a low limit they leave the body room.
func (c *call) clip(text string) string {
	const shares, least = 6, 300
	return prose.Clip(text, min(maxNoteBytes, max(least, cmp.Or(c.in.MaxTextBytes, shares*maxNoteBytes)/shares)))
}

func joinNonEmpty(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
