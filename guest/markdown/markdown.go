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
	// Fragment is the id of the section to locate, percent-decoded and without the "#".
	Fragment string
}

// Document is a converted page.
type Document struct {
	// Text is the Markdown.
	Text string
	// FragmentAt is the byte offset in Text of the line where the fragment's section starts, or -1.
	FragmentAt int
	// LeftOut says that Main dropped visible text.
	LeftOut bool
	// NeedsBrowser says that the page is nearly all script.
	NeedsBrowser bool
}

// Convert turns UTF-8 HTML of less than 2 GB into Markdown. It accepts any markup, and does not change html.
func Convert(html []byte, opts Options) Document {
	p := parsePage(html, opts.Fragment)
	p.measure()
	doc := Document{NeedsBrowser: p.needsBrowser()}
	if opts.Main {
		doc.LeftOut = p.keepContent()
	}
	text, fragmentAt := render(p, opts)
	doc.Text, doc.FragmentAt = unsafe.String(unsafe.SliceData(text), len(text)), fragmentAt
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
	return p.loadsScript && text < littleText && text-p.noscriptText < shellText && !p.hasParagraph
}
