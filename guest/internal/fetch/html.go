package fetch

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/guest/internal/markdown"
	"airlock/guest/internal/reading"
	"airlock/shared/abi"
)

func (c *call) convertHTML(source []byte, fragment string) *content {
	document := markdown.Convert(source, markdown.Options{
		URL: c.url.String(), Main: c.in.Format != abi.FormatFull,
		NoAddresses: c.in.Format == abi.FormatText, Fragment: fragment, OmittedHeading: reading.OmittedHeading,
	})
	made := &content{text: document.Text, refresh: document.Refresh, facts: facts{
		Title: document.Title, Author: document.Author, Published: document.Published, IsMarkdown: true,
	}}
	main := document.Text
	if len(document.Omitted) > 0 {
		main = main[:document.Omitted[0].At]
	}
	made.IsChallenge = looksLikeChallenge(c.response.Status, source, main)
	made.anchors = make([]reading.Anchor, len(document.Anchors))
	for i, anchor := range document.Anchors {
		made.anchors[i] = reading.Anchor(anchor)
	}
	if document.FromMetadata {
		made.Notes = append(made.Notes,
			"The page shows next to nothing without its scripts, so this text comes from its metadata.")
	}
	if (document.NeedsBrowser || document.FromMetadata) && !made.IsChallenge {
		made.Notes = append(made.Notes, c.browserNote(document.NeedsBrowser))
	}
	for _, part := range document.Omitted {
		made.Appended = append(made.Appended, reading.Omitted(part))
		_, text, _ := strings.Cut(document.Text[part.At:part.End], "\n\n")
		made.Omitted = append(made.Omitted, abi.Omission{Label: part.Label, Chars: utf8.RuneCountInString(text)})
	}
	return made
}

// wantsMain reports whether the format gives only a page's main content.
func (c *call) wantsMain() bool {
	return c.in.Format == abi.FormatMain || c.in.Format == abi.FormatText
}

// isRendered reports whether the page came from a browser that ran its scripts.
func (c *call) isRendered() bool { return c.in.Held != nil && c.in.Held.Rendered }

func (c *call) browserNote(isScript bool) string {
	why := "It may need a browser"
	if isScript {
		why = "This page is nearly all script, so it probably needs a browser"
	}
	switch {
	case c.isRendered():
		return "The page shows little even after its scripts ran. If it needs a sign-in or a click, see web_page."
	case c.in.CanRender:
		return why + ": call net_fetch with render true."
	}
	return why + " (see web_recon)."
}

// fragment is the id that the URL names, if it names one.
func (c *call) fragment() string {
	fragment, _, _ := strings.Cut(c.url.Fragment, ":~:") // what follows highlights text
	isRoute := c.isRendered() && strings.ContainsAny(fragment, "/!")
	if isRoute || strings.EqualFold(fragment, "top") {
		return ""
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		return strings.ToValidUTF8(decoded, "\uFFFD")
	}
	return fragment
}

// mayLackTarget says that the main content of a page has no element with the fragment's id.
func (c *call) mayLackTarget(made *content, media mediaType) bool {
	fragment := c.fragment()
	return fragment != "" && c.wantsMain() && media.isHTML() &&
		!slices.ContainsFunc(made.anchors, func(anchor reading.Anchor) bool {
			return anchor.ID == fragment && (len(made.Appended) == 0 || anchor.At < made.Appended[0].At)
		})
}
