// Package markdown turns an HTML page into GitHub-flavoured Markdown.
package markdown

// Options says how to convert a page.
type Options struct {
	// URL is the page's address, against which links are resolved.
	URL string
	// Main leaves out what surrounds the page's content.
	Main bool
	// Fragment names the section to locate, without the "#".
	Fragment string
}

// Document is a converted page.
type Document struct {
	Text         string
	FragmentAt   int
	LeftOut      bool
	NeedsBrowser bool
}

// Convert turns UTF-8 HTML into Markdown.
func Convert(html []byte, opts Options) Document {
	return Document{Text: string(html), FragmentAt: -1}
}
