// Package charset turns a response's bytes into UTF-8 by what it declares, in the order that browsers
// use: a byte-order mark, the header, then the document itself. Undeclared text is UTF-8; nothing is guessed.
package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// Declared is what a response's Content-Type says.
type Declared struct {
	// Header is the charset parameter.
	Header string
	// HTML and XML say where in the document to look when the header names no charset.
	HTML, XML bool
}

// Decode returns data as valid UTF-8, which may share its memory. cutShort says that it may end inside a character.
func Decode(data []byte, declared Declared, cutShort bool) []byte {
	enc, data := Determine(data, declared)
	if enc == unicode.UTF8 && utf8.Valid(data) {
		return data
	}
	// No byte decodes to more than three. Decoders replace bad bytes, and stop only before a cut character.
	text := make([]byte, 3*len(data)+utf8.UTFMax)
	length, _, _ := enc.NewDecoder().Transform(text, data, !cutShort)
	return text[:length]
}

// Determine returns the encoding of data, and data without its byte-order mark.
func Determine(data []byte, declared Declared) (encoding.Encoding, []byte) {
	for mark, label := range map[string]string{
		"\xEF\xBB\xBF": "utf-8", "\xFE\xFF": "utf-16be", "\xFF\xFE": "utf-16le",
	} {
		if rest, found := bytes.CutPrefix(data, []byte(mark)); found {
			return lookup(label), rest
		}
	}
	enc := lookup(declared.Header)
	if enc == nil && declared.XML {
		enc = fromXMLDeclaration(data)
	}
	if enc == nil && declared.HTML {
		enc = fromHTML(data)
	}
	if enc == nil {
		enc = unicode.UTF8
	}
	return enc, data
}

// IsLabel reports whether label names an encoding, as "gbk" and "Shift_JIS" do.
func IsLabel(label string) bool { return lookup(label) != nil }

func lookup(label string) encoding.Encoding {
	enc, err := htmlindex.Get(label)
	if err != nil {
		return nil
	}
	if enc == simplifiedchinese.GBK { // browsers decode it as its superset
		return simplifiedchinese.GB18030
	}
	return enc
}
