package fetch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/reading"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

const commonCharsets = "gbk, big5, shift_jis, euc-kr, windows-1251 or windows-1252"

// content is a whole body in the format asked for.
type content struct {
	text    string
	anchors []reading.Anchor
	facts
	// refresh is where an empty page sends its reader.
	refresh string
	// key names the content in the host's cache. It is empty if the body needed no conversion.
	key string
}

// facts is what a conversion learned beside the text. Its fields are exported for a rendition's encoding.
type facts struct {
	Title, Author, Published string
	IsMarkdown, IsRawHTML    bool
	IsChallenge              bool
	// Incomplete says that the text lacks its end, for a reason in Notes.
	Incomplete bool
	Notes      []string
	Pages      pageFacts
	// Omitted names what the result leaves out. For a page, the text ends with those parts, and Appended says where.
	Omitted  []abi.Omission
	Appended []reading.Omitted
}

// read makes content of the latest response.
func (c *call) read() (*content, error) {
	response := c.response
	media := parseMediaType(response.ContentType).byBytes(response.Sniffed)
	if response.Status == 200 && response.Length == 0 {
		return &content{facts: facts{Notes: []string{"The server sent an empty body."}}}, nil
	}
	if response.Status == 204 || response.Status == 304 || response.Length == 0 {
		return &content{}, nil
	}
	if c.wantsConverter() {
		content, err := c.readDocument(media)
		if content != nil || err != nil {
			return content, err
		}
	}
	switch {
	case media.isText(),
		c.in.Charset != "" && response.Sniffed == "application/octet-stream": // UTF-16 without a byte-order mark
		return c.readText(media)
	case response.Status >= 300:
		return &content{facts: facts{Notes: []string{"The body is not text, so it is left out."}}}, nil
	}
	return nil, refusal(c.url, media, c.in.MaxDocumentBytes > 0)
}

func (c *call) readText(media mediaType) (*content, error) {
	key := renditionKey(c.in.Format, c.in.Charset, c.in.Select)
	// The main content always includes the element that the URL's fragment names. Where that adds to the text,
	// the text is cached under a key of its own.
	keyWithFragment := renditionKey(c.in.Format, c.in.Charset, c.in.Select, c.fragment())
	if kept := c.kept(keyWithFragment); kept != nil {
		return kept, nil
	}
	if kept := c.kept(key); kept != nil && !c.mayLackTarget(kept, media) {
		return kept, nil
	}
	if c.response.Length > int64(c.in.MaxBytes) {
		return nil, c.tooLarge(c.in.MaxBytes, "maxResponseBytes")
	}
	body, err := c.readBody(abi.ReadRequest{Max: c.in.MaxBytes - c.bytesRead})
	if err != nil {
		return nil, err
	}
	c.bytesRead += len(body.Data)
	declared := charset.Declared{Header: cmp.Or(c.in.Charset, media.charset), HTML: media.isHTML(), XML: media.isXML()}
	source := charset.Decode(body.Data, declared, body.End != abi.EndComplete)
	isAsSent := unsafe.SliceData(source) == unsafe.SliceData(body.Data)
	isGarbled := !isAsSent && bytes.Contains(source, []byte("\uFFFD"))
	if isGarbled && c.looksBinary(media) {
		return nil, fault.New(fault.UnsupportedType, "content-type",
			"%s answered with binary data (%s), though it calls it %s",
			c.url.Origin(), c.response.Sniffed, media.essence).
			Fix("Look for an HTML or text version of it. If it is text after all, give net_fetch its charset.")
	}

	var made *content
	switch {
	case c.in.Select != "":
		made, err = c.selection(asString(source), body.End)
		if err != nil {
			return nil, err
		}
	case media.isHTML() && c.in.Format != abi.FormatRaw:
		made = c.convertHTML(source, "")
		if c.mayLackTarget(made, media) {
			key = keyWithFragment
		}
		if key == keyWithFragment && bytes.Contains(source, []byte(c.fragment())) {
			made = c.convertHTML(source, c.fragment())
		}
	default:
		made = c.asItIs(source, media)
	}
	if isGarbled && strings.Contains(made.text, "\uFFFD") {
		made.Notes = append(made.Notes, c.charsetNote())
	}
	if body.End != abi.EndComplete && c.in.Select == "" {
		made.Incomplete, made.Notes = true, slices.Insert(made.Notes, 0, downloadNote(body))
	}
	if !isAsSent || unsafe.StringData(made.text) != unsafe.SliceData(source) {
		made.key = key
	}
	return made, nil
}

func (c *call) readBody(request abi.ReadRequest) (*abi.Body, error) {
	request.Body = c.response.Body
	body, err := c.network.Read(request)
	if err != nil {
		return nil, err
	}
	c.page.ElapsedMs = body.ElapsedMs
	if held := c.in.Held; held != nil && !held.Cached { // rendering came before this call's clock started
		c.page.ElapsedMs += c.response.ElapsedMs
	}
	return body, nil
}

func (c *call) tooLarge(limit int, setting string) error {
	what := fmt.Sprintf("sends more than the limit of %d bytes", limit)
	if c.response.Length > int64(limit) {
		what = fmt.Sprintf("declares %d bytes, over the limit of %d", c.response.Length, limit)
	}
	return fault.New(fault.TooLarge, "declared-length", "%s %s", c.url.Origin(), what).
		Fix("Ask for a smaller resource or leave out maxBytes; the user can raise the %s setting.", setting)
}

// looksBinary is asked only of bytes that do not decode, since sniffing takes "BMW" for a bitmap.
func (c *call) looksBinary(media mediaType) bool {
	sniffed := c.response.Sniffed
	if media.isHTML() && sniffed == "application/octet-stream" { // a stray control byte
		return false
	}
	return c.in.Charset == "" && sniffed != "" && !strings.HasPrefix(sniffed, "text/")
}

// asString makes no copy: nothing writes to source again, and it may be as large as the byte limit.
func asString(source []byte) string { return unsafe.String(unsafe.SliceData(source), len(source)) }

func (c *call) asItIs(source []byte, media mediaType) *content {
	made := &content{
		text: asString(source), facts: facts{IsMarkdown: media.isMarkdown(c.url), IsRawHTML: media.isHTML()},
	}
	if made.IsMarkdown && c.in.Format == abi.FormatText {
		made.text = reading.WithoutAddresses(made.text)
	}
	return made
}

func (c *call) charsetNote() string {
	if c.in.Charset != "" {
		return "Some bytes are not valid in that charset, and show as \uFFFD."
	}
	return "Some bytes show as \uFFFD: the page declares no charset, or a wrong one. " +
		"Call net_fetch with its charset, such as " + commonCharsets + "."
}

func downloadNote(body *abi.Body) string {
	size := strconv.Itoa(len(body.Data))
	if body.End == abi.EndLimit {
		return "The download was cut at the limit of " + size + " bytes (maxBytes, or the maxResponseBytes setting)."
	}
	return "The download broke off after " + size + " bytes, so the end is missing. Try again."
}
