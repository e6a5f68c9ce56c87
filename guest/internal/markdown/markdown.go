// Package markdown turns an HTML page into GitHub-flavoured Markdown: call [Convert].
//
// Tokens go into a flat tree (scan.go, build.go), what surrounds the content is marked (content.go),
// and one walk writes the rest (render.go). Time, memory and output are linear in the input, and
// nothing recurses on its depth. The package runs as Wasm, where calls and allocation cost most.
package markdown

import "unsafe"

// Options says how to convert a page.
type Options struct {
	// URL is the page's address, against which links are resolved.
	URL string
	// Main leaves out what surrounds the page's content: navigation, banners, sidebars and footers.
	Main bool
	// OmittedHeading, if set, has Main append what it leaves out and is no navigation. Each part of that starts with
	// a line of this and its label.
	OmittedHeading string
	// NoAddresses writes links as their text and images as their descriptions.
	NoAddresses bool
	// Fields writes each form field's value in brackets. A password's is never written.
	Fields bool
	// Fragment is the id of the section to locate, percent-decoded and without the "#". Main keeps it.
	Fragment string
}

// Document is a converted page. Every offset counts bytes of Text, and is the start of a line or the end.
type Document struct {
	// Text is the Markdown.
	Text string
	// Anchors are those of Text, in order.
	Anchors []Anchor
	// Omitted lists the parts with which Text ends. A blank line comes before each.
	Omitted []Omitted
	// FragmentAt is where the fragment's section starts, or -1.
	FragmentAt int

	Metadata
	// Refresh is the absolute address to which a page without content sends its reader at once.
	Refresh string

	// NeedsBrowser says that the page is nearly all script.
	NeedsBrowser bool
	// FromMetadata says that the page shows next to nothing, so Text ends with what its metadata holds.
	FromMetadata bool
}

// Metadata is what a page says about itself. Each field is one short line of plain text, or empty.
type Metadata struct {
	Title, Author string
	// Published is YYYY-MM-DD where the page starts its date so, and otherwise as the page has it.
	Published string
}

// Omitted is a part of the page that is not its main content.
type Omitted struct {
	// Label is one short line of plain text, and no other part's.
	Label   string
	At, End int
}

// Anchor is an element with an id, or an <a> with a name. Pages may repeat an id; browsers take the first.
type Anchor struct {
	ID string
	// At is the line of the first text in or after the element.
	At int
	// End is the line after a block, and for a <dt> after its definition. It is zero for what only marks
	// a place: a heading, an inline element, or an empty one.
	End int
	// Term says that the element is a <dt>, or lies within one, and so ends with its definition.
	Term bool
}

// Convert turns UTF-8 HTML of less than 2 GB into Markdown. It accepts any markup.
// To save a copy, it puts the names of html's elements and attributes in lower case where they stand.
func Convert(html []byte, opts Options) Document {
	p := parsePage(html, opts)
	doc := Document{NeedsBrowser: p.needsBrowser(), Refresh: p.refreshTarget(opts.URL)}
	var unshown string
	doc.Metadata, unshown = p.describe(doc.NeedsBrowser)
	var chosen *choice
	if opts.Main {
		chosen = p.keepContent()
	}
	r := render(p, opts)
	if unshown != "" {
		doc.FromMetadata = r.writeUnshown(unshown, opts)
	}
	if chosen != nil && opts.OmittedHeading != "" {
		doc.Omitted = r.writeOmitted(chosen.layout, chosen.omittedParts(), opts.OmittedHeading)
	}
	doc.Text = unsafe.String(unsafe.SliceData(r.out), len(r.out))
	doc.Anchors, doc.FragmentAt = r.anchors, r.fragmentAt
	return doc
}

// needsBrowser recognises a little text among much script, and an empty shell that loads its script.
func (p *page) needsBrowser() bool {
	const (
		littleText   = 1000
		muchScript   = 10_000
		scriptToText = 40
		shellText    = 40
	)
	root := p.node(0)
	text := int(root.text)
	if text < littleText && p.scriptBytes > max(muchScript, scriptToText*text) {
		return true
	}
	if text == 0 {
		return p.loadsScript || p.scriptBytes > 0
	}
	return p.loadsScript && text < littleText && text-p.shown.noscriptText < shellText && !p.shown.hasParagraph
}
