// Package office turns Word, Excel and PowerPoint files (DOCX, XLSX, PPTX) into Markdown: call [Convert].
// Text documents and slides go by way of HTML, so that they read like pages.
package office

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"airlock/guest/internal/mdtext"
	"airlock/shared/abi"
	"airlock/shared/fault"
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
	if bytes.HasPrefix(data, []byte("\xD0\xCF\x11\xE0")) {
		return nil, explainCompoundFile(data)
	}
	a, err := openArchive(data)
	if err != nil {
		return nil, err
	}
	d := &document{archive: a, in: in, omitted: map[string]int{}, began: time.Now()}
	root := a.part("")
	main := root.related("officeDocument")
	switch kind := a.kindOf(main); {
	case a.err != nil:
	case in.Rows && kind != "workbook" && kind != "":
		err = unreadable(abi.ReasonOtherType, "this Office file is not a workbook, so it has no sheet of rows").
			Fix("Read it as text instead.")
	case kind == "document":
		d.convertText(main)
	case kind == "workbook":
		err = d.convertWorkbook(main)
	case kind == "presentation":
		err = d.convertSlides(main)
	default:
		err = unreadable(abi.ReasonOtherType, "this zip file is not a DOCX, XLSX or PPTX file").
			Fix("OpenDocument, XLSB and other archives are not read. Look for a PDF, DOCX, XLSX or CSV version.")
	}
	d.describe(root.related("core-properties"))
	if err := cmp.Or(a.err, err); err != nil {
		return nil, err
	}
	d.noteOmissions()
	return &d.out, nil
}

// explainCompoundFile tells an encrypted file from one of the old formats, which share a container.
func explainCompoundFile(data []byte) error {
	const stream = "E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"
	if bytes.Contains(data, []byte(stream)) {
		return unreadable(abi.ReasonPassword, "this Office file is encrypted, by a password or by rights management").
			Fix("Airlock opens no encrypted file. Ask the user for a copy without the protection.")
	}
	return unreadable(abi.ReasonLegacy, "this is an Office file in an old binary format (.doc, .xls or .ppt)").
		Fix("Only DOCX, XLSX and PPTX are read. Look for such a version or a PDF, or the user can save it as one.")
}

func (d *document) describe(core *part) {
	properties := core.tree()
	d.out.Title = mdtext.Line(properties.Child("title").Text(), longestName)
	d.out.Author = mdtext.Line(properties.Child("creator").Text(), longestName)
	if created, err := time.Parse(time.RFC3339, properties.Child("created").Text()); err == nil {
		d.out.Published = created.Format(time.DateOnly)
	}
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

func (d *document) noteOmissions() {
	var counts []string
	for what, count := range d.omitted {
		counts = append(counts, fmt.Sprintf("%s (%d)", what, count))
	}
	if len(counts) > 0 {
		slices.Sort(counts)
		d.out.Notes = append(d.out.Notes, "Left out: "+strings.Join(counts, ", ")+".")
	}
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

// address returns where a link leads, or "" if that is nowhere or no address is wanted.
func (d *document) address(target string) string {
	if d.in.Plain {
		return ""
	}
	return mdtext.Address(d.in.URL, target)
}
