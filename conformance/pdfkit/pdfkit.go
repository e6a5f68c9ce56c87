// Package pdfkit writes small PDFs for tests. Start with [Document.Bytes]. Pages are 612 by 792 points, and
// places are measured from the top left corner.
package pdfkit

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

const height = 792

// The fonts. None is embedded, and only Chinese goes beyond ASCII.
const (
	Regular = "R"
	Bold    = "B"
	Mono    = "M"
	Chinese = "C"
)

const resources = `<</XObject 3 0 R /Font <<
/R <</Type/Font /Subtype/Type1 /BaseFont/Helvetica /Encoding/WinAnsiEncoding>>
/B <</Type/Font /Subtype/Type1 /BaseFont/Helvetica-Bold /Encoding/WinAnsiEncoding>>
/M <</Type/Font /Subtype/Type1 /BaseFont/Courier /Encoding/WinAnsiEncoding>>
/C <</Type/Font /Subtype/Type0 /BaseFont/STSong-Light /Encoding/UniGB-UCS2-H /DescendantFonts [<</Type/Font
/Subtype/CIDFontType0 /BaseFont/STSong-Light /CIDSystemInfo <</Registry(Adobe) /Ordering(GB1) /Supplement 2>>>>]>>
>>>>`

// Document is a PDF.
type Document struct {
	Title     string
	Pages     []Page
	Bookmarks []Bookmark
	// Forms are drawings that any page or form can show with "/X0 Do", "/X1 Do" and so on.
	Forms []string
	// Catalog holds further entries of the catalog, and Objects further objects. In both, and in annotations, "@0"
	// refers to the first of Objects, and "@page" to the first page.
	Catalog string
	Objects []string
	// Locked makes it ask for a password.
	Locked bool
}

// Bookmark leads to a page, counted from 1.
type Bookmark struct {
	Title    string
	Page     int
	Children []Bookmark
}

// Page is a page's drawing and annotations, as PDF writes them.
type Page struct{ Content, Annotations string }

// Text draws one line whose baseline starts at x and y.
func (p *Page) Text(font string, size, x, y float64, text string) {
	encoded := fmt.Sprintf("<%x>", strings.ReplaceAll(text, "•", "\x95"))
	if font == Chinese {
		encoded = "<" + hexUTF16(text) + ">"
	}
	p.Content += fmt.Sprintf("BT /%s %g Tf %g %g Td %s Tj ET\n", font, size, x, height-y, encoded)
}

// Lines draws text in 10 points, with 12 between baselines.
func (p *Page) Lines(x, y float64, lines ...string) {
	for i, line := range lines {
		p.Text(Regular, 10, x, y+12*float64(i), line)
	}
}

// Rule draws a line.
func (p *Page) Rule(x1, y1, x2, y2 float64) {
	p.Content += fmt.Sprintf("%g %g m %g %g l S\n", x1, height-y1, x2, height-y2)
}

// Fill draws a rectangle in a grey from 0, which is black, to 1.
func (p *Page) Fill(grey, left, top, right, bottom float64) {
	p.Content += fmt.Sprintf("q %g g %g %g %g %g re f Q\n", grey, left, height-bottom, right-left, bottom-top)
}

// Picture covers the page with an image, as a scanner does.
func (p *Page) Picture() {
	p.Content += "q 612 0 0 792 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID ff8080ff> EI Q\n"
}

// Link makes an area lead to an address.
func (p *Page) Link(left, top, right, bottom float64, address string) {
	p.Annotations += fmt.Sprintf("<</Subtype/Link /Rect [%g %g %g %g] /A <</S/URI /URI <%x>>>>>",
		left, height-bottom, right, height-top, address)
}

func hexUTF16(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&out, "%04x", unit)
	}
	return out.String()
}

// objects holds a file's objects. The first has the number 1.
type objects []string

func (o *objects) add(format string, args ...any) int {
	*o = append(*o, fmt.Sprintf(format, args...))
	return len(*o)
}

func (o *objects) stream(entries, content string) int {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // none of this fails in memory
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return o.add("<<%s /Filter/FlateDecode /Length %d>>\nstream\n%s\nendstream", entries, packed.Len(), packed.Bytes())
}

// outline adds bookmarks, and returns the first one's number, or zero.
func (o *objects) outline(bookmarks []Bookmark, pages []int) int {
	if len(bookmarks) == 0 {
		return 0
	}
	b := bookmarks[0]
	child, next := o.outline(b.Children, pages), o.outline(bookmarks[1:], pages)
	return o.add("<</Title <feff%s> /Dest [%d 0 R /Fit] /First %d 0 R /Next %d 0 R>>", hexUTF16(b.Title),
		pages[b.Page-1], child, next)
}

// addReferred adds objects, and puts in the references to them and to the first page.
func (o *objects) addReferred(more []string, pages []int) {
	start := len(*o) + 1
	*o = append(*o, more...)
	for i, object := range *o {
		if strings.HasSuffix(object, "endstream") {
			continue
		}
		(*o)[i] = reference.ReplaceAllStringFunc(object, func(name string) string {
			if index, err := strconv.Atoi(name[1:]); err == nil {
				return fmt.Sprintf("%d 0 R", start+index)
			}
			return fmt.Sprintf("%d 0 R", pages[0])
		})
	}
}

var reference = regexp.MustCompile(`@(page|\d+)`)

// Bytes returns the file.
func (d Document) Bytes() []byte {
	const tree, forms = 0, 2
	o := objects{tree: "", resources, forms: ""}
	var names, kids string
	for i, form := range d.Forms {
		names += fmt.Sprintf("/X%d %d 0 R", i, o.stream("/Subtype/Form /BBox [0 0 612 792] /Resources 2 0 R", form))
	}
	var pages []int
	for _, p := range d.Pages {
		content := o.stream("", p.Content)
		page := o.add("<</Type/Page /Parent 1 0 R /MediaBox [0 0 612 792] /Resources 2 0 R /Contents %d 0 R "+
			"/StructParents 0 /Annots [%s]>>", content, p.Annotations)
		pages, kids = append(pages, page), kids+fmt.Sprintf("%d 0 R ", page)
	}
	o[tree], o[forms] = fmt.Sprintf("<</Type/Pages /Count %d /Kids [%s]>>", len(pages), kids), "<<"+names+">>"
	first := o.outline(d.Bookmarks, pages)
	root := o.add("<</Type/Catalog /Pages 1 0 R /Outlines <</First %d 0 R>> %s>>", first, d.Catalog)
	o.addReferred(d.Objects, pages)
	trailer := fmt.Sprintf("/Root %d 0 R /Info %d 0 R", root, o.add("<</Title <feff%s>>>", hexUTF16(d.Title)))
	if d.Locked {
		hash := strings.Repeat("5a", 32)
		trailer += fmt.Sprintf(" /ID [<01><01>] /Encrypt %d 0 R",
			o.add("<</Filter/Standard /V 1 /R 2 /P -4 /O <%s> /U <%s>>>", hash, hash))
	}

	file, index := []byte("%PDF-1.4\n"), fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(o)+1)
	for i, object := range o {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file,
		"%strailer\n<</Size %d %s>>\nstartxref\n%d\n%%%%EOF\n", index, len(o)+1, trailer, len(file))
}
