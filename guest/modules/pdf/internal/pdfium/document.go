//go:build wasip1

// Package pdfium reads a PDF through PDFium, which is another Wasm module whose functions this one imports.
// Start with [Open]. An instance serves one conversion, so a document is never closed.
package pdfium

import (
	"airlock/guest/modules/pdf/internal/page"
	"airlock/guest/modules/pdf/internal/pdf"
	"airlock/shared/abi"
)

type document struct {
	handle uint32
	// form gives the values of fields. It is zero if the file has no form.
	form uint32
}

// Open parses a PDF. Its errors are [pdf.ErrPassword], [pdf.ErrEncryption] and [pdf.ErrDamaged].
func Open(data []byte) (pdf.Document, error) {
	const needsPassword, unknownEncryption = 4, 5
	if scratch == 0 {
		initLibrary()
		scratch = malloc(scratchBytes + 8)
	}
	handle := loadDocument(copyIn(data), uint32(len(data)), 0)
	switch {
	case handle != 0:
		return document{handle, openForm(handle)}, nil
	case lastError() == needsPassword:
		return nil, pdf.ErrPassword
	case lastError() == unknownEncryption:
		return nil, pdf.ErrEncryption
	}
	return nil, pdf.ErrDamaged
}

func (d document) Pages() int { return int(pageCount(d.handle)) }

func (d document) Repaired() bool { return hasValidCrossReferences(d.handle) == 0 }

func (d document) Property(name string) string {
	return scratchUTF16(metaText(d.handle, key(name), scratch, scratchBytes))
}

func (d document) XFA() (has, replacesPages bool) {
	const dynamic, static = 2, 3
	kind := formType(d.handle)
	return kind == dynamic || kind == static, kind == dynamic
}

func (d document) Attachments(limit int) (names []string) {
	for index := range min(attachmentCount(d.handle), int32(limit)) {
		names = append(names, scratchUTF16(attachmentName(attachment(d.handle, index), scratch, scratchBytes)))
	}
	return names
}

func (d document) Bookmarks(limit int) []abi.Bookmark {
	const maxDepth, fewBookmarks = 32, 50
	var found []abi.Bookmark
	seen := map[uint32]bool{0: true} // a file can link its bookmarks in a ring
	var walk func(parent uint32, level int)
	walk = func(parent uint32, level int) {
		for at := firstBookmark(d.handle, parent); !seen[at] && len(found) < limit; at = nextBookmark(d.handle, at) {
			seen[at] = true
			if len(found) == fewBookmarks {
				d.indexPages()
			}
			found = append(found, abi.Bookmark{
				Level: level,
				Title: scratchUTF16(bookmarkTitle(at, scratch, scratchBytes)),
				Page:  int(destinationPage(d.handle, bookmarkDestination(d.handle, at))) + 1,
			})
			if level < maxDepth {
				walk(at, level+1)
			}
		}
	}
	walk(0, 1)
	return found
}

// indexPages has PDFium note where each page is. Until then it walks the tree of pages for every bookmark.
func (d document) indexPages() {
	for index := range pageCount(d.handle) {
		if pageSize(d.handle, index, scratch) == 0 {
			return
		}
	}
}

func (d document) Page(number int, p *page.Page) bool {
	*p = page.Page{Glyphs: p.Glyphs[:0]}
	handle := loadPage(d.handle, int32(number-1))
	if handle == 0 {
		return false
	}
	// The text that an annotation draws is no part of the page until it is flattened.
	const asDisplayed, flattened = 0, 1
	if d.readAnnotations(handle, p) && flatten(handle, asDisplayed) == flattened {
		closePage(handle)
		handle = loadPage(d.handle, int32(number-1))
	}
	defer closePage(handle)
	if pageBox(handle, scratch) == 0 {
		return false
	}
	p.Box = scratchBox()
	readDrawing(handle, p)
	return readGlyphs(handle, p, readTags(handle, p))
}
