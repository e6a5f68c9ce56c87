package office

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/numfmt"
	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xmltree"
)

type xlsxSheet struct {
	*worksheet
	*xlsxBook
	part *part
}

// parsePosition reads "B12", and gives zero for a part that is missing.
func parsePosition(reference string) (p position) {
	for _, c := range []byte(reference[:min(len(reference), len("$XFD$1048576"))]) {
		switch {
		case '0' <= c && c <= '9':
			p.row = p.row*10 + int(c-'0')
		case 'a' <= c|0x20 && c|0x20 <= 'z' && p.column < 1<<16:
			p.column = p.column*26 + int32(c|0x20-'a') + 1
		}
	}
	return p
}

func (s xlsxSheet) read() bool {
	if s.part == nil {
		s.fail(damaged("a sheet has no part"))
	}
	data, whole := s.part.start(maxPartBytes)
	s.readTables()
	if whole {
		s.readRanges(data)
	}
	goesOn := true
	var margins []string
	_, err := xmltree.Stream(data, 2, func(n *xmltree.Node) bool {
		switch n.Name {
		case "row":
			goesOn = s.readRow(n)
		case "col":
			if n.Bool("hidden", false) {
				s.hiddenColumns.add(n.Int("min", 1), n.Int("max", 1))
			}
		case "oddHeader", "oddFooter", "firstHeader", "firstFooter":
			margins = append(margins, n.Text())
		}
		return goesOn
	})
	switch {
	case !whole && len(s.rows) == 0:
		s.fail(tooLarge())
	case !whole:
		s.note("Sheet %v is too large for its merged cells and links to be read.", s.entry)
	case err != nil:
		s.fail(damaged(err))
	case goesOn && !s.in.Rows:
		s.readRemarks(margins)
	}
	return whole && goesOn
}

func (s xlsxSheet) readTables() {
	for _, p := range s.part.allRelated("table") {
		table := p.tree()
		from, to, _ := strings.Cut(table.Attr("ref"), ":")
		if table.Int("headerRowCount", 1) > 0 {
			s.headers[parsePosition(from).row], s.ends[parsePosition(to).row] = true, true
		}
	}
}

// readRanges reads the merged cells and links, which are written after the rows that they change.
func (s xlsxSheet) readRanges(data []byte) {
	const rowsEnd = "sheetData>"
	at := bytes.LastIndex(data, []byte(rowsEnd))
	if at < 0 {
		return
	}
	rest := slices.Concat([]byte("<rest>"), data[at+len(rowsEnd):], []byte("</rest>"))
	_, _ = xmltree.Stream(rest, 2, func(n *xmltree.Node) bool { // reading the whole sheet finds the same errors
		from, to, _ := strings.Cut(n.Attr("ref"), ":")
		switch n.Name {
		case "mergeCell":
			s.mergedTo[parsePosition(from)] = parsePosition(to)
		case "hyperlink":
			target := withFragment(s.part.link(n.PrefixedAttr("id")), n.Attr("location"))
			s.links[parsePosition(from)] = s.address(target)
		}
		return true
	})
}

func (s xlsxSheet) readRemarks(margins []string) {
	for comment := range s.part.related("comments").tree().Child("commentList").All("comment") {
		s.comment(comment.Attr("ref"), richText(comment.Child("text")))
	}
	s.drawings.part = s.part.related("drawing")
	s.drawings.shapes(s.drawings.part.tree())
	for _, codes := range margins {
		s.printedMargin(codes)
	}
	s.omitted[formControls] += len(s.part.allRelated("ctrlProp")) + len(s.part.allRelated("control"))
	s.omitted[embeddedObjects] += len(s.part.allRelated("oleObject")) + len(s.part.allRelated("package"))
}

func (s xlsxSheet) readRow(n *xmltree.Node) bool {
	s.at = position{row: n.Int("r", s.at.row+1)}
	for c := range n.All("c") {
		s.at.column = cmp.Or(parsePosition(c.Attr("r")).column, s.at.column+1)
		style := s.styles.at(c.Int("s", 0))
		cell := s.readCell(c, style.format)
		cell.Link = s.formulaLink(c.Child("f").Text())
		s.put(cell, style)
	}
	return s.endRow(n.Bool("hidden", false))
}

func (s xlsxSheet) readCell(c *xmltree.Node, format *numfmt.Format) sheet.Cell {
	value, formula := c.Child("v").Text(), c.Child("f")
	switch kind := c.Attr("t"); {
	case kind == "inlineStr":
		return sheet.Cell{Text: format.Text(richText(c.Child("is")))}
	case value == "" && formula != nil && kind != "str":
		return s.formulaCell(formula.Text())
	case value == "":
		return sheet.Cell{}
	case kind == "s":
		return sheet.Cell{Text: format.Text(s.sharedString(value))}
	case strings.HasPrefix(formula.Text(), "_xlfn.DISPIMG("): // as WPS Office saves one
		return pictureCell("")
	case kind == "str":
		return sheet.Cell{Text: format.Text(unescapeCell(value))}
	case kind == "e":
		return cmp.Or(s.richValues[c.Int("vm", 0)], flawedCell(value, sheet.Failed))
	case kind == "b":
		return booleanCell(value == "1" || value == "true")
	}
	return s.writtenCell(value, format, "")
}

func (s xlsxSheet) sharedString(value string) string {
	index, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || index < 0 || index >= len(s.strings) {
		s.fail(damaged("a cell refers to text that the workbook lacks"))
		return ""
	}
	return s.strings[index]
}
