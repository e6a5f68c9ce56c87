package office

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"airlock/guest/internal/prose"
	"airlock/guest/modules/office/internal/numfmt"
	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xmltree"
)

// position is a cell's place, from 1.
type position struct {
	row    int
	column int32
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

// worksheet is a sheet while it is read.
type worksheet struct {
	*workbook
	entry sheetEntry
	// mergedTo and links are by a range's first cell.
	mergedTo map[position]position
	links    map[position]string
	// headers and ends are the first and last rows of the tables that the sheet declares.
	headers, ends map[int]bool
	// tallCells are the merged cells that reach below the last row read.
	tallCells []tallCell
	lastRow   int
	rows      []sheet.Row
	// room is how much more text could be written.
	room int
	// hiddenRows and hiddenColumns are included, and named in a note.
	hiddenRows, hiddenColumns spans
	// restated has an example, by column, of a value that is not given as it is shown.
	restated map[int32]string
}

type tallCell struct {
	sheet.Cell
	lastRow int
}

// readSheet returns the rows that show something, and false if it stopped at a limit.
func (w *workbook) readSheet(entry sheetEntry) (rows []sheet.Row, whole bool) {
	if entry.part == nil {
		w.fail(damaged("a sheet has no part"))
	}
	data, whole := entry.part.start(maxPartBytes)
	s := &worksheet{workbook: w, entry: entry, room: w.writer.Limit - w.writer.Len()}
	s.restated = map[int32]string{}
	s.readTables()
	if whole {
		s.readRanges(data)
	}
	stopped := false
	_, err := xmltree.Stream(data, 2, func(n *xmltree.Node) bool {
		switch n.Name {
		case "row":
			s.readRow(n)
		case "col":
			if n.Bool("hidden", false) {
				s.hiddenColumns.add(n.Int("min", 1), n.Int("max", 1))
			}
		}
		stopped = s.room < 0 || len(s.rows)%256 == 255 && s.isLate()
		return !stopped
	})
	switch {
	case !whole && len(s.rows) == 0:
		w.fail(tooLarge())
	case !whole:
		w.note("Sheet %v is too large for its merged cells and links to be read.", entry)
	case err != nil:
		w.fail(damaged(err))
	}
	s.noteUnseen()
	return s.rows, whole && !stopped
}

func (s *worksheet) readTables() {
	s.headers, s.ends = map[int]bool{}, map[int]bool{}
	for _, p := range s.entry.part.allRelated("table") {
		table := p.tree()
		from, to, _ := strings.Cut(table.Attr("ref"), ":")
		if table.Int("headerRowCount", 1) > 0 {
			s.headers[parsePosition(from).row], s.ends[parsePosition(to).row] = true, true
		}
	}
}

// readRanges reads the merged cells and links, which are written after the rows that they change.
func (s *worksheet) readRanges(data []byte) {
	const rowsEnd = "sheetData>"
	s.mergedTo, s.links = map[position]position{}, map[position]string{}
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
			target := withFragment(s.entry.part.link(n.PrefixedAttr("id")), n.Attr("location"))
			s.links[parsePosition(from)] = s.address(target)
		}
		return true
	})
}

// withFragment joins the two halves in which Office keeps an address. A place inside the file has no address.
func withFragment(target, fragment string) string {
	if target == "" || fragment == "" {
		return target
	}
	return target + "#" + fragment
}

// spans are runs of rows or columns, each as its first and last.
type spans [][2]int

func (s *spans) add(first, last int) {
	if end := len(*s) - 1; end >= 0 && (*s)[end][1]+1 == first {
		(*s)[end][1] = last
	} else {
		*s = append(*s, [2]int{first, last})
	}
}

func (s spans) list(name func(int) string) string {
	var names []string
	for _, span := range s {
		names = append(names, strings.Join(slices.Compact([]string{name(span[0]), name(span[1])}), "-"))
	}
	return listed(names)
}

func columnName(column int) string { return sheet.ColumnName(int32(column)) }

// noteUnseen names what is given although the sheet does not show it so.
func (s *worksheet) noteUnseen() {
	if len(s.hiddenRows) > 0 {
		s.note("Hidden or filtered rows of sheet %v are included: %s.", s.entry, s.hiddenRows.list(strconv.Itoa))
	}
	if len(s.hiddenColumns) > 0 {
		s.note("Hidden columns of sheet %v are included: %s.", s.entry, s.hiddenColumns.list(columnName))
	}
	if examples := slices.Sorted(maps.Values(s.restated)); len(examples) > 0 {
		s.note("Values are taken as they are stored, not as they are shown: %s.", listed(examples))
	}
}

func (s *worksheet) readRow(n *xmltree.Node) {
	s.lastRow = n.Int("r", s.lastRow+1)
	at := position{row: s.lastRow}
	var cells []sheet.Cell
	if len(s.rows) > 0 {
		cells = make([]sheet.Cell, 0, min(len(s.rows[len(s.rows)-1].Cells), 64))
	}
	for c := range n.All("c") {
		at.column = cmp.Or(parsePosition(c.Attr("r")).column, at.column+1)
		cell := s.readCell(c, at)
		if cell.Text == "" {
			continue
		}
		cell.Column, cell.LastColumn = at.column, max(at.column, s.mergedTo[at].column)
		cell.Link = cmp.Or(cell.Link, s.links[at])
		cells = append(cells, cell)
	}
	if len(cells) == 0 {
		return
	}
	cells = s.merge(cells)
	for _, cell := range cells {
		s.room -= len(cell.Text) + s.separatorBytes()
	}
	row := sheet.Row{Number: s.lastRow, Cells: cells, StartsTable: s.headers[at.row], EndsTable: s.ends[at.row]}
	row.Hidden = n.Bool("hidden", false)
	if row.Hidden {
		s.hiddenRows.add(at.row, at.row)
	}
	s.rows = append(s.rows, row)
}

func (w *workbook) separatorBytes() int {
	if w.in.Rows {
		return len(",")
	}
	return len("|  ")
}

// merge repeats the cells that are merged down into this row, and drops those that a merged cell hides.
func (s *worksheet) merge(cells []sheet.Cell) []sheet.Cell {
	s.tallCells = slices.DeleteFunc(s.tallCells, func(h tallCell) bool { return h.lastRow < s.lastRow })
	own := len(cells)
	for _, h := range s.tallCells {
		h.Repeated = true
		cells = append(cells, h.Cell)
		if h.Kind == sheet.Number {
			s.note("A number that is merged over several rows is repeated in each, so count it once.")
		}
	}
	if len(cells) > own {
		cells = slices.Concat(cells[own:], cells[:own]) // so that, in one column, the repeated cell comes first
	}
	slices.SortStableFunc(cells, func(a, b sheet.Cell) int { return int(a.Column - b.Column) })
	shown := cells[:0]
	for _, cell := range cells {
		if len(shown) > 0 && cell.Column <= shown[len(shown)-1].LastColumn {
			continue
		}
		shown = append(shown, cell)
		if to := s.mergedTo[position{s.lastRow, cell.Column}]; to.row > s.lastRow && !cell.Repeated {
			s.tallCells = append(s.tallCells, tallCell{cell, to.row})
		}
	}
	return shown
}

func (s *worksheet) readCell(c *xmltree.Node, at position) sheet.Cell {
	style := s.styles[0]
	if index := c.Int("s", 0); 0 <= index && index < len(s.styles) {
		style = s.styles[index]
	}
	cell := sheet.Cell{Bold: style.bold}
	value, formula := c.Child("v").Text(), c.Child("f")
	switch kind := c.Attr("t"); {
	case kind == "inlineStr":
		cell.Text = style.format.Text(richText(c.Child("is")))
	case value == "" && formula != nil && kind != "str":
		cell.Text, cell.Kind, cell.Flaw = "="+formula.Text(), sheet.Number, sheet.NoResult
		s.note("Some formulas were saved without a result, so they are shown as formulas.")
	case value == "":
	case kind == "s":
		cell.Text = style.format.Text(s.sharedString(value))
	case kind == "str":
		cell.Text = style.format.Text(unescapeCell(value))
	case kind == "e":
		cell.Text, cell.Kind, cell.Flaw = value, sheet.Number, sheet.Failed
	case kind == "b":
		cell.Text, cell.Kind = "FALSE", sheet.Number
		if value == "1" || value == "true" {
			cell.Text = "TRUE"
		}
	default:
		s.number(&cell, at, value, style.format)
	}
	cell.Text = strings.TrimSpace(cell.Text)
	if rest, isLink := strings.CutPrefix(formula.Text(), `HYPERLINK("`); isLink {
		if target, after, _ := strings.Cut(rest, `"`); strings.IndexAny(after, ",)") == 0 { // else it is computed
			cell.Link = s.address(target)
		}
	}
	return cell
}

func (s *worksheet) sharedString(value string) string {
	index, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || index < 0 || index >= len(s.strings) {
		s.fail(damaged("a cell refers to text that the workbook lacks"))
		return ""
	}
	return s.strings[index]
}

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

// number shows a number, or a date that was saved as ISO 8601.
func (s *worksheet) number(cell *sheet.Cell, at position, value string, format *numfmt.Format) {
	cell.Text, cell.Kind = value, sheet.Number
	if len(value) != len("2025") && format.ShowsAsWritten(value) {
		return
	}
	if len(value) > keptDigits && prose.IsDigits(value) && strings.Trim(value[keptDigits:], "0") != "" {
		return // an exporter wrote a long id in full
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		date, isDate := parseTime(value)
		if !isDate || !format.IsDate() {
			cell.Kind = sheet.Period
			return
		}
		number = numfmt.Serial(date, s.from1904)
	}
	cell.Text = format.Number(number, s.from1904)
	if format.IsDate() || len(cell.Text) == 4 && 1900 <= number && number <= 2100 {
		cell.Kind = sheet.Period
	}
	if math.Abs(number) >= math.Pow10(keptDigits) {
		cell.Flaw = sheet.DigitsLost
	}
	if !s.in.Values {
		return
	}
	stored := format.Stored(number, s.from1904)
	if stored != cell.Text && s.restated[at.column] == "" {
		s.restated[at.column] = fmt.Sprintf("%s%d is %s for %.40q", sheet.ColumnName(at.column), at.row, stored, cell.Text)
	}
	cell.Text = stored
}

func parseTime(value string) (time.Time, bool) {
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.Parse(layout, strings.TrimSuffix(value, "Z")); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}
