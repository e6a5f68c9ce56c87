// Package pdf turns a PDF into Markdown. Most callers want [Convert]. An engine gives it each page's glyphs and
// lines, as a [Document]; package layout finds the page's structure.
package pdf

import (
	"airlock/guest/modules/pdf/internal/page"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Document is a PDF that an engine has opened.
type Document interface {
	Pages() int
	// Page fills p with a page, counted from 1, and reports whether it could be read. It may reuse p's glyphs.
	Page(number int, p *page.Page) bool
	// Bookmarks returns the first entries of the outline.
	Bookmarks(limit int) []abi.Bookmark
	// Property returns an entry of the information dictionary, such as Title.
	Property(name string) string
	// Repaired says that the file's index was broken, and the engine searched it for what is left.
	Repaired() bool
	// XFA says whether the file holds a form in XML, and whether its pages only stand in for that form.
	XFA() (has, replacesPages bool)
	// Attachments returns the names of the first files that the PDF holds.
	Attachments(limit int) []string
}

// The reasons why a PDF does not open.
var (
	ErrPassword = fault.New(fault.UnsupportedType, abi.ReasonPassword, "the PDF needs a password").
			Fix("Airlock takes no passwords for documents. Ask the user for a copy without one.")
	ErrEncryption = fault.New(fault.UnsupportedType, abi.ReasonPassword,
		"the PDF is locked by a certificate or rights management").
		Fix("Ask the user for a copy that is not locked.")
	ErrDamaged = fault.New(fault.UnsupportedType, abi.ReasonDamaged,
		"the PDF is damaged: none of its pages can be read").
		Fix("The file may be cut short. Fetch it again, or look for another copy.")
)
