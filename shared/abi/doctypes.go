package abi

import (
	"bytes"
	"slices"
	"strings"
)

// The names of the document types.
const (
	TypePDF      = "pdf"
	TypeOffice   = "office"
	TypeFeed     = "feed"
	TypeNotebook = "notebook"
	TypeImage    = "image"
)

// DocumentType is a kind of file that a separate module turns into Markdown.
type DocumentType struct {
	Name string
	// Text says that the file is text, which is still worth giving as it is: for format raw, or when it cannot be
	// converted.
	Text bool
	// Modules are those that a host needs for it. The first is the converter.
	Modules []string

	// mediaTypes declare it. One that ends in "." stands for all that start with it.
	mediaTypes []string
	// vagueTypes are those under which servers send it without saying what it is.
	vagueTypes []string
	// looksLike recognises it by its file name, in lower case, and its first bytes.
	looksLike func(name string, head []byte) bool
}

// DocumentTypes returns the table that chooses a converter.
func DocumentTypes() []DocumentType {
	binary := []string{
		"", "application/octet-stream", "binary/octet-stream", "application/binary", "application/download",
		"application/force-download", "application/x-download",
	}
	return []DocumentType{{
		Name: TypePDF, Modules: []string{ModulePDF, ModulePDFium},
		mediaTypes: []string{"application/pdf", "application/x-pdf"},
		vagueTypes: binary, looksLike: looksLikePDF,
	}, {
		Name: TypeOffice, Modules: []string{ModuleOffice},
		mediaTypes: []string{"application/vnd.openxmlformats-officedocument.", "application/vnd.ms-word.",
			"application/vnd.ms-excel.", "application/vnd.ms-powerpoint.", "application/vnd.oasis.opendocument.",
			"application/epub+zip"},
		// Servers give the types of the old formats to the new ones too, and Excel's to CSV.
		vagueTypes: slices.Concat(binary, []string{"application/zip", "application/x-zip-compressed",
			"application/msword", "application/vnd.ms-excel", "application/vnd.ms-powerpoint"}),
		looksLike: looksLikeOffice,
	}, {
		Name: TypeFeed, Text: true, Modules: []string{ModuleOffice},
		mediaTypes: []string{"application/rss+xml", "application/atom+xml", "application/x-rss+xml"},
		vagueTypes: []string{"application/xml", "text/xml", "application/rdf+xml", "text/plain"},
		looksLike:  looksLikeFeed,
	}, {
		Name: TypeNotebook, Text: true, Modules: []string{ModuleOffice},
		mediaTypes: []string{"application/x-ipynb+json"},
		vagueTypes: slices.Concat(binary, []string{"application/json", "text/plain"}), looksLike: looksLikeNotebook,
	}, {
		Name: TypeImage, Modules: []string{ModuleOCR, ModuleTesseract},
		vagueTypes: slices.Concat(binary, imageTypes), looksLike: looksLikeImage,
	}}
}

// MayBeDocument reports whether a body of this media type, in lower case and without parameters, may be a
// binary document. Only [DocumentTypeOf] can tell.
func MayBeDocument(mediaType string) bool {
	return slices.ContainsFunc(DocumentTypes(), func(t DocumentType) bool {
		return !t.Text && (t.declaredBy(mediaType) || slices.Contains(t.vagueTypes, mediaType))
	})
}

// DocumentTypeOf names the type of a body by its media type, its file name or URL path, and its first 4 KB or more.
// The bytes outrank the media type.
func DocumentTypeOf(mediaType, name string, head []byte) (DocumentType, bool) {
	name, head = strings.ToLower(name), head[:min(len(head), 4<<10)]
	types := DocumentTypes()
	declared := slices.IndexFunc(types, func(t DocumentType) bool { return t.declaredBy(mediaType) })
	misnamed := declared >= 0 || strings.HasPrefix(mediaType, "text/")
	for _, t := range types {
		if (!t.Text && misnamed || slices.Contains(t.vagueTypes, mediaType)) && t.looksLike(name, head) {
			return t, true
		}
	}
	if declared < 0 {
		return DocumentType{}, false
	}
	return types[declared], true
}

func (t DocumentType) declaredBy(mediaType string) bool {
	return slices.ContainsFunc(t.mediaTypes, func(known string) bool {
		return mediaType == known || strings.HasSuffix(known, ".") && strings.HasPrefix(mediaType, known)
	})
}

func looksLikePDF(_ string, head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("%PDF-"))
}

// looksLikeOffice accepts the container of the old formats, which encrypted files have too, and the zip files of
// Office, OpenDocument and EPUB.
func looksLikeOffice(name string, head []byte) bool {
	if bytes.HasPrefix(head, []byte("\xD0\xCF\x11\xE0")) {
		return true
	}
	if !bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		return false
	}
	named := func(extension string) bool { return strings.HasSuffix(name, extension) }
	holds := func(part string) bool { return bytes.Contains(head, []byte(part)) }
	extensions := []string{".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub"}
	parts := []string{
		"[Content_Types].xml", "_rels/", "docProps/", "xl/work", "word/doc",
		"application/vnd.oasis.opendocument.", "application/epub+zip",
	}
	return slices.ContainsFunc(extensions, named) || slices.ContainsFunc(parts, holds)
}

func looksLikeFeed(_ string, head []byte) bool {
	rest := bytes.TrimLeft(head, "\ufeff \t\r\n")
	for bytes.HasPrefix(rest, []byte("<?")) || bytes.HasPrefix(rest, []byte("<!")) {
		end := ">"
		if bytes.HasPrefix(rest, []byte("<!--")) {
			end = "-->"
		}
		_, rest, _ = bytes.Cut(rest, []byte(end))
		rest = bytes.TrimLeft(rest, " \t\r\n")
	}
	root, _, _ := bytes.Cut(rest, []byte(">"))
	is := func(name, namespace string) bool {
		return bytes.HasPrefix(root, []byte(name)) && bytes.Contains(root, []byte(namespace))
	}
	return is("<rss", "") || is("<feed", "w3.org/2005/Atom") || is("<rdf:RDF", "purl.org/rss/1.0")
}

func looksLikeNotebook(name string, head []byte) bool {
	return strings.HasSuffix(name, ".ipynb") && bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{"))
}
