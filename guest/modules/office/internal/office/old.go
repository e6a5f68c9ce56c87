package office

import (
	"errors"

	"airlock/guest/modules/office/internal/compound"
	"airlock/guest/modules/office/internal/doc"
	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xls"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// convertOld reads the binary formats of Office 97 to 2003. An encrypted file of today has the same container.
func (d *document) convertOld(data []byte) (err error) {
	defer func() { err = explainOld(err) }()
	defer compound.Catch(&err)
	file, err := compound.Open(data)
	if err != nil {
		return err
	}
	d.setTitle(file.Summary())
	switch {
	case file.Has("EncryptedPackage"):
		return compound.ErrEncrypted
	case file.Has("Workbook"):
		return d.convertXLS(file.Stream("Workbook"))
	case file.Has("Book"):
		return compound.ErrTooOld
	case file.Has("PowerPoint Document"):
		return tooOld("a PowerPoint file in the old binary format (.ppt)")
	case !file.Has("WordDocument"):
		return otherType()
	case d.in.Rows:
		return noRows()
	}
	return d.convertDoc(file.Stream("WordDocument"), file.Stream("0Table"), file.Stream("1Table"), file.Stream("Data"))
}

func explainOld(err error) error {
	_, isExplained := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || isExplained:
		return err
	case errors.Is(err, compound.ErrEncrypted):
		return encrypted()
	case errors.Is(err, compound.ErrTooOld):
		return tooOld("a Word or Excel file in a format from before 1997")
	case errors.Is(err, compound.ErrTooLarge):
		const limits = "%d million cells in a sheet, %d million characters in a text, or %d MB of text and formatting"
		return overLimit(limits, xls.MaxCells/1_000_000, doc.MaxChars/1_000_000, maxPartBytes>>20)
	}
	return damaged(err)
}

func tooOld(what string) error {
	return unreadable(abi.ReasonLegacy, "this is %s", what).
		Fix("Look for a PDF, DOCX, XLSX or PPTX version, or the user can save it as one.")
}

func (d *document) convertDoc(text, table0, table1, data compound.Bytes) error {
	parts, err := doc.Translate(text, table0, table1, data, maxPartBytes)
	if err != nil {
		return err
	}
	byKind := map[string][]*part{}
	for _, p := range parts {
		byKind[p.Kind] = append(byKind[p.Kind], &part{archive: d.archive, made: p.XML, madeParts: byKind})
	}
	d.convertWord(byKind["document"][0])
	return nil
}

func (d *document) convertXLS(stream compound.Bytes) error {
	book, err := xls.Open(stream)
	if err != nil {
		return err
	}
	w, styles := d.newWorkbook(), newCellStyles(book.Formats)
	w.from1904 = book.From1904
	for _, style := range book.Styles {
		styles.add(style.Format, style.Bold, style.Struck)
	}
	for _, entry := range book.Sheets {
		w.addSheet(entry.Name, entry.Hidden, func(s *worksheet) bool {
			content, err := book.Read(entry)
			if err != nil {
				d.fail(explainOld(err))
				return false
			}
			return s.readXLS(content, styles)
		})
	}
	return w.convert()
}

// positionOf takes a row and a column that count from zero.
func positionOf(row, column int) position { return position{row + 1, int32(column) + 1} }

func (s *worksheet) readXLS(content *xls.Sheet, styles *cellStyles) bool {
	for _, r := range content.Merged {
		s.mergedTo[positionOf(r.FirstRow, r.FirstColumn)] = positionOf(r.LastRow, r.LastColumn)
	}
	for _, r := range content.Links {
		s.links[positionOf(r.FirstRow, r.FirstColumn)] = s.address(r.Text)
	}
	if content.ComputesLinks {
		s.note(computedLinks)
	}
	for _, r := range content.HiddenColumns {
		s.hiddenColumns.add(r.FirstColumn+1, r.LastColumn+1)
	}
	for i, c := range content.Cells {
		s.at = positionOf(int(c.Row), int(c.Column))
		switch style := styles.at(int(c.Style)); c.Kind {
		case xls.Text:
			s.put(sheet.Cell{Text: style.format.Text(c.Text)}, style)
		case xls.Number:
			s.put(s.numberCell(c.Number, style.format, ""), style)
		case xls.Boolean:
			s.put(booleanCell(c.Number != 0), style)
		case xls.Error:
			s.put(flawedCell(c.Text, sheet.Failed), style)
		}
		endsRow := i+1 == len(content.Cells) || content.Cells[i+1].Row != c.Row
		if endsRow && !s.endRow(content.HiddenRows[int(c.Row)]) {
			return false
		}
	}
	if !s.in.Rows {
		s.readXLSRemarks(content)
	}
	return true
}

func (s *worksheet) readXLSRemarks(content *xls.Sheet) {
	for _, r := range content.Comments {
		s.comment(positionOf(r.FirstRow, r.FirstColumn).String(), r.Text)
	}
	for _, object := range content.Objects {
		switch {
		case object.Kind == xls.Chart:
			s.omitted["charts"]++
		case object.Kind == xls.Picture:
			s.drawings.picture(object.Text)
		case object.Kind == xls.CheckBox, object.Kind == xls.RadioButton:
			s.omitted[formControls]++
		case object.Text != "":
			s.drawings.block(element("p", escaped(object.Text)))
		}
	}
	for _, codes := range content.Margins {
		s.printedMargin(codes)
	}
}
