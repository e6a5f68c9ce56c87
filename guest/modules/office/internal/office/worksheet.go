package office

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/office/sheet"
)

// position is a cell's place, from 1.
type position struct {
	row    int
	column int32
}

func (p position) String() string { return sheet.ColumnName(p.column) + strconv.Itoa(p.row) }

// worksheet is a sheet while it is read. A reader sets at, puts each cell of the row, and then ends the row.
type worksheet struct {
	*workbook
	entry sheetEntry
	at    position
	// mergedTo and links are by a range's first cell.
	mergedTo map[position]position
	links    map[position]string
	// headers and ends are the first and last rows of the tables that the sheet declares.
	headers, ends map[int]bool
	// comments and drawings follow the tables. A reader may skip them where only rows are asked for.
	comments, drawings *page

	cells []sheet.Cell
	rows  []sheet.Row
	// tallCells are the merged cells that reach below the last row read.
	tallCells []tallCell
	// These are included, and named in a note.
	hiddenRows, hiddenColumns, struckRows spans
	// restated has an example, by column, of a value that is not given as it is shown.
	restated map[int32]string
}

type tallCell struct {
	sheet.Cell
	lastRow int
}

// readSheet returns false if it stopped at a limit.
func (w *workbook) readSheet(entry sheetEntry) (_ *worksheet, whole bool) {
	s := &worksheet{
		workbook: w, entry: entry, comments: w.newPage(nil), drawings: w.newPage(nil),
		mergedTo: map[position]position{}, links: map[position]string{}, restated: map[int32]string{},
		headers: map[int]bool{}, ends: map[int]bool{},
	}
	whole = entry.read(s)
	s.noteUnseen()
	return s, whole
}

// put adds a cell at s.at, if it shows something.
func (s *worksheet) put(cell sheet.Cell, style cellStyle) {
	cell.Text = strings.TrimSpace(cell.Text)
	if cell.Text == "" {
		return
	}
	cell.Column, cell.LastColumn = s.at.column, max(s.at.column, s.mergedTo[s.at].column)
	cell.Link, cell.Bold = cmp.Or(cell.Link, s.links[s.at]), style.bold
	if style.struck && cell.Flaw == 0 {
		cell.Flaw = sheet.Struck
	}
	s.cells = append(s.cells, cell)
}

// endRow returns false when reading must stop.
func (s *worksheet) endRow(hidden bool) bool {
	if len(s.cells) == 0 {
		return true
	}
	number := s.at.row
	row := sheet.Row{Number: number, Hidden: hidden, StartsTable: s.headers[number], EndsTable: s.ends[number]}
	row.Cells, s.cells = s.merge(slices.Clone(s.cells)), s.cells[:0]
	for _, cell := range row.Cells {
		s.room -= len(cell.Text) + s.separatorBytes()
	}
	if hidden {
		s.hiddenRows.add(number, number)
	}
	if slices.ContainsFunc(row.Cells, func(c sheet.Cell) bool { return c.Flaw == sheet.Struck }) {
		s.struckRows.add(number, number)
	}
	s.rows = append(s.rows, row)
	return s.room >= 0 && (len(s.rows)%256 != 255 || !s.isLate())
}

func (w *workbook) separatorBytes() int {
	if w.in.Rows {
		return len(",")
	}
	return len("|  ")
}

// merge repeats the cells that are merged down into this row, and drops those that a merged cell hides.
func (s *worksheet) merge(cells []sheet.Cell) []sheet.Cell {
	s.tallCells = slices.DeleteFunc(s.tallCells, func(h tallCell) bool { return h.lastRow < s.at.row })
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
		if to := s.mergedTo[position{s.at.row, cell.Column}]; to.row > s.at.row && !cell.Repeated {
			s.tallCells = append(s.tallCells, tallCell{cell, to.row})
		}
	}
	return shown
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
	if len(s.struckRows) > 0 && s.in.Rows {
		s.note("Rows of sheet %v with struck-through cells are included: %s.", s.entry, s.struckRows.list(strconv.Itoa))
	}
	if examples := slices.Sorted(maps.Values(s.restated)); len(examples) > 0 {
		s.note("Values are taken as they are stored, not as they are shown: %s.", listed(examples))
	}
}

func (s *worksheet) comment(cell, text string) {
	s.comments.item(0, 0, escaped("Comment on "+cell+": "+text))
}

// margin writes a part of a printed page's header or footer.
func (s *worksheet) margin(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		s.drawings.block(element("p", escaped("Printed on each page: "+text)))
	}
}

// remarks returns the Markdown that follows the sheet's tables.
func (s *worksheet) remarks() string {
	s.drawings.closeDownTo(-1)
	s.comments.block(s.drawings.html.String())
	if s.comments.isFull() || s.drawings.isFull() {
		s.omitted["the end of a sheet's comments and drawings"]++
	}
	if text := s.comments.markdown(); text != "" {
		return text + "\n\n"
	}
	return ""
}
