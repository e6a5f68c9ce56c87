// Package office turns office documents and books into Markdown: call [Convert]. It reads DOCX, XLSX and PPTX, the
// older .doc and .xls, OpenDocument and EPUB.
//
// Whatever its format, a sheet is read into a worksheet, and text is written to a page. That is HTML, so that
// documents read like web pages.
package office

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/office/internal/compound"
	"airlock/guest/modules/office/internal/xmltree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// The names of what is left out of several formats.
const (
	embeddedObjects = "embedded objects"
	recordings      = "videos and sounds"
	handwriting     = "handwritten marks"
	formControls    = "check boxes and other controls"
)

const (
	longestName = 200
	// mostNotes bounds the notes of a workbook with very many sheets.
	mostNotes = 20
)

// document is a file on its way to becoming text.
type document struct {
	*archive
	in  abi.ConvertInput
	out abi.Converted
	// omitted counts what has no text to give, by its name in the plural.
	omitted map[string]int
	began   time.Time
}

// Convert finds out which kind of file data is, and converts it. in.MaxBytes must be set.
func Convert(in abi.ConvertInput, data []byte) (*abi.Converted, error) {
	d := &document{archive: &archive{}, in: in, omitted: map[string]int{}, began: time.Now()}
	convert := d.convertZip
	if bytes.HasPrefix(data, []byte(compound.Signature)) {
		convert = d.convertOld
	}
	failure := convert(data)
	if err := cmp.Or(d.err, failure); err != nil {
		return nil, err
	}
	for _, what := range slices.Sorted(maps.Keys(d.omitted)) {
		if count := d.omitted[what]; count > 0 {
			d.out.Omitted = append(d.out.Omitted, abi.Omission{Label: fmt.Sprintf("%s (%d)", what, count)})
		}
	}
	return &d.out, nil
}

func (d *document) convertZip(data []byte) error {
	a, err := openArchive(data)
	if err != nil {
		return err
	}
	d.archive = a
	root := a.part("")
	main := root.related("officeDocument")
	declared, _ := a.optional("mimetype").start(longestName)
	kind, isOpen := strings.CutPrefix(strings.TrimSpace(string(declared)), "application/vnd.oasis.opendocument.")
	switch {
	case main != nil:
		kind = a.kindOf(main)
		d.describe(root.related("core-properties").tree(), "creator")
	case isOpen:
		return d.convertOpenDocument(strings.TrimSuffix(kind, "-template"))
	case a.optional(bookContainer) != nil:
		kind = "book"
	}
	switch {
	case kind == "workbook":
		return d.convertXLSX(main)
	case kind != "document" && kind != "presentation" && kind != "book":
		return otherType()
	case d.in.Rows:
		return noRows()
	case kind == "presentation":
		return d.convertSlides(main)
	case kind == "book":
		return d.convertBook()
	}
	d.convertWord(main)
	return nil
}

func otherType() error {
	return unreadable(abi.ReasonOtherType, "this file holds no text, workbook, slides or book that Airlock reads").
		Fix("XLSB, drawings, mail and other archives are not read. Look for a PDF, DOCX, XLSX or CSV version.")
}

func noRows() error {
	return unreadable(abi.ReasonOtherType, "this file is not a workbook, so it has no sheet of rows").
		Fix("Read it as text instead.")
}

// describe gives no date. That of a file's creation is often its template's, and says nothing of publication.
func (d *document) describe(properties *xmltree.Node, author string) {
	d.setTitle(properties.Child("title").Text(), properties.Child(author).Text())
}

func (d *document) setTitle(title, author string) {
	d.out.Title, d.out.Author = mdtext.Line(title, longestName), mdtext.Line(author, longestName)
}

// note adds a sentence, once.
func (d *document) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(d.out.Notes, note) && len(d.out.Notes) < mostNotes {
		d.out.Notes = append(d.out.Notes, note)
	}
}

// noteCut says where the text stops. It comes first, so that no other note crowds it out.
func (d *document) noteCut(format string, args ...any) {
	d.out.Cut = true
	d.out.Notes = slices.Insert(d.out.Notes, 0, fmt.Sprintf(format, args...))
}

// isLate says that reading must stop, to leave time for writing what has been read.
func (d *document) isLate() bool {
	return d.in.SoftLimitMs > 0 && time.Since(d.began).Milliseconds() >= int64(d.in.SoftLimitMs)*2/3
}

// choosePages records how many slides or sheets there are, and returns those that were asked for.
func (d *document) choosePages(total int, what string) (first, last int, err error) {
	first, last = max(d.in.FirstPage, 1), min(cmp.Or(d.in.LastPage, total), total)
	if first > last && d.in.FirstPage > 0 {
		return 0, 0, fault.New(fault.InvalidArgs, abi.ReasonNoPage,
			"there is no %s %d: this file has %d", what, first, total).
			Fix("Give pages from 1 to %d. Each is one %s.", total, what)
	}
	d.out.FirstPage, d.out.LastPage, d.out.TotalPages = min(first, total), last, total
	return first, last, nil
}

// writePages writes the slides or chapters that were asked for, as far as they fit. markdown gives one by its number,
// and says whether that is all of it.
func (d *document) writePages(total int, what string, markdown func(number int) (string, bool)) error {
	first, last, err := d.choosePages(total, what)
	if err != nil {
		return err
	}
	var text strings.Builder
	for number := first; number <= last && d.err == nil; number++ {
		page, whole := markdown(number)
		if page != "" {
			page += "\n\n"
		}
		if whole && text.Len()+len(page) <= d.in.MaxBytes && (number == first || !d.isLate()) {
			text.WriteString(page)
			continue
		}
		d.out.LastPage = max(number-1, first)
		if number == first {
			text.WriteString(mdtext.Head(page, d.in.MaxBytes))
			d.noteCut("The text of %s %d stops at the limit of length, after %d bytes.", what, number, text.Len())
		}
		if d.out.LastPage < last {
			d.out.NextPage = d.out.LastPage + 1
		}
		break
	}
	d.out.Text = text.String()
	return nil
}

// address returns where a link leads, or "" if that is nowhere or no address is wanted.
func (d *document) address(target string) string {
	if d.in.Plain {
		return ""
	}
	return mdtext.Address(d.in.URL, target)
}

// withFragment joins the two halves in which Office keeps an address. A place inside the file has no address.
func withFragment(target, fragment string) string {
	if target == "" || fragment == "" {
		return target
	}
	return target + "#" + fragment
}
