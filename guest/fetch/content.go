package fetch

import (
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"airlock/guest/charset"
	"airlock/guest/markdown"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// content is a whole page in the format asked for.
type content struct {
	text string
	// sectionAt is the byte offset of the URL's #fragment, or zero.
	sectionAt int
	notes     []string
}

func convert(data []byte, cutShort bool, media mediaType, u *weburl.URL, format string) content {
	source := charset.Decode(data, charset.Declared{Header: media.charset, HTML: media.isHTML(), XML: media.isXML()}, cutShort)
	if !media.isHTML() || format == abi.FormatRaw {
		// Nothing writes to source again, and it may be as large as the byte limit.
		return content{text: unsafe.String(unsafe.SliceData(source), len(source))}
	}
	fragment, err := url.PathUnescape(u.Fragment)
	if err != nil {
		fragment = u.Fragment
	}
	document := markdown.Convert(source, markdown.Options{URL: u.String(), Main: format == abi.FormatMain, Fragment: fragment})
	c := content{text: document.Text, sectionAt: max(document.FragmentAt, 0)}
	if document.NeedsBrowser {
		c.notes = append(c.notes, "This page is nearly all script, so it probably needs a browser (see web_recon).")
	}
	if document.LeftOut {
		c.notes = append(c.notes, `This is the main content; net_fetch with format "full" has the rest of the page.`)
	}
	return c
}

// noteRoom is kept free for the notes under a limit in bytes.
const noteRoom = 800

// cut fills page with the one result that in asks for. used counts the bytes of the first line.
func (c content) cut(in *abi.FetchInput, page *abi.Page, used int) error {
	room := len(c.text)
	if in.MaxTextBytes > 0 {
		room = max(in.MaxTextBytes-used-noteRoom, utf8.UTFMax)
	}
	page.TotalChars = countChars(c.text)
	var notes []string
	start := 0
	switch {
	case in.Offset != nil:
		if page.Offset = *in.Offset; page.Offset > 0 && page.Offset >= page.TotalChars {
			return fault.New(fault.InvalidArgs, "offset-past-end", "offset %d is past the end: the page has %d characters as format %q", page.Offset, page.TotalChars, in.Format).
				Fix("Use an offset below %d, with the format of the call that gave it.", max(page.TotalChars, 1))
		}
		start, _ = advance(c.text, page.Offset, len(c.text))
	case c.sectionAt > 0 && c.sectionAt < len(c.text) && (page.TotalChars > in.MaxChars || len(c.text) > room):
		start, page.Offset = c.sectionAt, countChars(c.text[:c.sectionAt])
		notes = append(notes, "This starts at the URL's #fragment; net_fetch with offset 0 starts at the top.")
	}
	length, chars := advance(c.text[start:], in.MaxChars, room)
	page.Body = c.text[start : start+length]

	end := page.Offset + chars
	span := "Characters " + strconv.Itoa(page.Offset) + " to " + strconv.Itoa(end) + " of " + strconv.Itoa(page.TotalChars)
	if end < page.TotalChars {
		page.Truncated, page.NextOffset = true, end
		notes = append(notes, span+". For the rest, call net_fetch with this url, offset "+strconv.Itoa(end)+` and format "`+in.Format+`".`)
	} else if page.Offset > 0 {
		notes = append(notes, span+": the end.")
	}
	if notes = append(notes, c.notes...); len(notes) > 0 {
		page.Note = "[" + strings.Join(notes, " ") + "]"
	}
	return nil
}

// advance measures the longest start of text within both limits that ends between code points.
func advance(text string, maxChars, maxBytes int) (length, chars int) {
	length = min(len(text), maxBytes)
	for length < len(text) && length > 0 && !utf8.RuneStart(text[length]) {
		length--
	}
	if chars = countChars(text[:min(length, maxChars)]); length <= maxChars {
		return length, chars
	}
	for i := maxChars; i < length; i++ {
		if utf8.RuneStart(text[i]) {
			if chars == maxChars {
				return i, chars
			}
			chars++
		}
	}
	return length, chars
}

// countChars counts the first bytes of code points. In Wasm, utf8.RuneCountInString is several times slower.
func countChars(text string) int {
	count := 0
	for i := range len(text) {
		if text[i]&0xC0 != 0x80 {
			count++
		}
	}
	return count
}
