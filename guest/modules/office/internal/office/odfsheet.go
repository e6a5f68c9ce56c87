package office

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/modules/office/internal/numfmt"
	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xmltree"
)

// lastColumn is the last that a sheet has.
const lastColumn = 1 << 14

func (o *openDocument) convertSheets(masters *xmltree.Node) error {
	data := o.archive.part("content.xml").all()
	head, tables, err := xmltree.Split(data, "table")
	if err != nil || !o.fitsTree(head) {
		return damaged(err)
	}
	styles, _ := xmltree.Parse(head) // it ends early
	o.learn(styles)
	w, cells := o.newWorkbook(), map[string]openCellStyle{}
	for _, source := range tables {
		table, _ := xmltree.Stream(source, 1, func(*xmltree.Node) bool { return false })
		style := o.style("table", table.Attr("style-name"))
		w.addSheet(table.Attr("name"), style.hidden, func(s *worksheet) bool {
			o.page = s.drawings
			reader := &openSheet{worksheet: s, file: o, cellStyles: cells}
			whole := reader.read(source)
			for master := range masters.All("master-page") {
				if master.Attr("name") == style.masterPage {
					reader.readMargin(master.Child("header"))
					reader.readMargin(master.Child("footer"))
				}
			}
			return whole
		})
	}
	return w.convert()
}

// openSheet is a sheet of an OpenDocument file while it is read.
type openSheet struct {
	*worksheet
	file       *openDocument
	cellStyles map[string]openCellStyle
	// columnStyles are for the cells that name none.
	columnStyles []string
}

type openCellStyle struct {
	cellStyle
	// showsOwn says that format is only a sketch, and that the text which a cell has saved is the better one.
	showsOwn bool
}

func (s *openSheet) read(source []byte) bool {
	goesOn := true
	_, err := xmltree.Stream(source, 1, func(n *xmltree.Node) bool {
		goesOn = s.readPart(n, false)
		return goesOn
	})
	if err != nil {
		s.fail(damaged(err))
	}
	return goesOn
}

// readPart reads rows, columns or a group of them, and returns false when reading must stop.
func (s *openSheet) readPart(n *xmltree.Node, hidden bool) bool {
	hidden = hidden || cmp.Or(n.Attr("visibility"), "visible") != "visible" || !n.Bool("display", true)
	switch n.Name {
	case "table-row":
		return s.readRow(n, hidden)
	case "table-column":
		count := min(repeatsOf(n, "number-columns-repeated"), lastColumn-len(s.columnStyles))
		if hidden && count > 0 {
			s.hiddenColumns.add(len(s.columnStyles)+1, len(s.columnStyles)+count)
		}
		s.columnStyles = append(s.columnStyles, slices.Repeat([]string{n.Attr("default-cell-style-name")}, count)...)
	case "shapes":
		s.readDrawing(n)
	case "forms": // not kept, since the nodes of a sheet are used again
	default:
		for child := range n.Elements() {
			if !s.readPart(child, hidden) {
				return false
			}
		}
	}
	return true
}

func (s *openSheet) readDrawing(n *xmltree.Node) {
	if s.in.Rows {
		return
	}
	if n.Name == "control" {
		s.omitted[formControls]++
	}
	s.omitted[formControls] += len(n.Find("control"))
	s.file.blockOf(n)
	clear(s.file.cited) // they would outlive their nodes
}

func (s *openSheet) readRow(row *xmltree.Node, hidden bool) bool {
	last := s.at.row + repeatsOf(row, "number-rows-repeated")
	for isFirst := true; s.at.row < last; isFirst = false {
		s.at = position{row: s.at.row + 1}
		for c := range row.Elements() {
			s.readCells(c, row.Attr("default-cell-style-name"), isFirst)
		}
		if len(s.cells) == 0 {
			s.at.row = last
		}
		if !s.endRow(hidden) {
			return false
		}
	}
	return true
}

// readCells reads a cell as often as it is repeated. withRemarks also reads its comment and what is anchored to it.
func (s *openSheet) readCells(c *xmltree.Node, rowStyle string, withRemarks bool) {
	last := int32(min(int(s.at.column)+repeatsOf(c, "number-columns-repeated"), lastColumn))
	s.at.column++
	for n := range c.Elements() {
		switch {
		case !withRemarks:
		case n.Name == "annotation":
			s.comment(s.at.String(), s.file.plainText(n))
		case n.Prefix == "draw":
			s.readDrawing(n)
		}
	}
	isEmpty := c.Child("p") == nil && c.Attr("value-type") == "" && c.Attr("formula") == ""
	for ; s.at.column <= last && !isEmpty; s.at.column++ {
		name := cmp.Or(c.Attr("style-name"), rowStyle)
		if name == "" && int(s.at.column) <= len(s.columnStyles) {
			name = s.columnStyles[s.at.column-1]
		}
		rows, columns := repeatsOf(c, "number-rows-spanned"), min(repeatsOf(c, "number-columns-spanned"), lastColumn)
		if rows > 1 || columns > 1 {
			s.mergedTo[s.at] = position{s.at.row + rows - 1, s.at.column + int32(columns) - 1}
		}
		style := s.styleOf(name)
		cell := s.readCell(c, style)
		isEmpty = strings.TrimSpace(cell.Text) == ""
		s.put(cell, style.cellStyle)
	}
	s.at.column = last
}

func (s *openSheet) readCell(c *xmltree.Node, style openCellStyle) (cell sheet.Cell) {
	text, kind := s.file.plainText(c), ""
	for name, value := range c.Attrs() {
		if name == "value-type" && kind != "error" { // LibreOffice adds a second one, which knows of errors
			kind = value
		}
	}
	_, formula, _ := strings.Cut(c.Attr("formula"), "=")
	shown := ""
	if style.showsOwn {
		shown = strings.TrimSpace(text)
	}
	switch value := cmp.Or(c.Attr("value"), c.Attr("date-value"), c.Attr("time-value")); {
	case kind == "error":
		cell = flawedCell(text, sheet.Failed)
	case kind == "boolean":
		cell = booleanCell(c.Bool("boolean-value", false))
	case kind != "string" && value != "":
		cell = s.writtenCell(value, style.format, shown)
	case kind == "" && text == "" && formula != "":
		cell = s.formulaCell(formula)
	default:
		cell.Text = cmp.Or(text, c.Attr("string-value"))
	}
	cell.Link = cmp.Or(s.outsideAddress(nth(c.Child("p").Find("a"), 0).Attr("href")), s.formulaLink(formula))
	return cell
}

func (s *openSheet) styleOf(name string) openCellStyle {
	style, found := s.cellStyles[name]
	if !found {
		named := s.file.style("table-cell", name)
		code, showsOwn := sketchFormat(s.file.defined[[2]string{"", named.numberFormat}])
		style = openCellStyle{cellStyle{numfmt.Parse(code), named.run.bold, named.run.struck}, showsOwn}
		s.cellStyles[name] = style
	}
	return style
}

// sketchFormat returns a format code that says what kind of value a number is. A cell saves the text that it shows,
// so the code need be exact only for no format, and for a date in the reader's own order.
func sketchFormat(n *xmltree.Node) (code string, showsOwn bool) {
	if n == nil {
		return "", false
	}
	clock := ""
	if n.Child("seconds") != nil {
		clock = "h:mm:ss"
	} else if n.Child("hours") != nil {
		clock = "h:mm"
	}
	number := n.Child("number")
	isWhole := number.Int("decimal-places", 0) == 0 && !number.Bool("grouping", false)
	switch {
	case n.Name == "date-style":
		followsReader := n.Bool("automatic-order", false) && n.Child("day") != nil && n.Child("year") != nil &&
			!n.Child("month").Bool("textual", false)
		return strings.TrimSpace("yyyy-mm-dd " + clock), !followsReader
	case n.Name == "time-style" && !n.Bool("truncate-on-overflow", true):
		return "[h]:mm:ss", true
	case n.Name == "time-style":
		return clock, true
	case n.Name == "percentage-style":
		return "0%", true
	case isWhole && (number.Int("min-integer-digits", 1) > 1 || number.Child("embedded-text") != nil):
		return "00", true
	}
	return "", !isWhole || number.Attr("decimal-places") != "" || len(slices.Collect(n.Elements())) > 1 || number == nil
}

// readMargin writes the regions of a header or footer, but not those that number the pages or hold only fields.
func (s *openSheet) readMargin(parent *xmltree.Node) {
	if !parent.Bool("display", true) {
		return
	}
	for n := range parent.Elements() {
		switch {
		case n.Name != "p":
			s.readMargin(n)
		case n.Find("page-number") == nil:
			s.margin(typedText(n))
		}
	}
}

func typedText(parent *xmltree.Node) string {
	var text strings.Builder
	for n := range parent.Nodes() {
		switch n.Name {
		case "":
			text.WriteString(n.Text())
		case "span":
			text.WriteString(typedText(n))
		default:
			text.WriteString(spacing(n))
		}
	}
	return text.String()
}
