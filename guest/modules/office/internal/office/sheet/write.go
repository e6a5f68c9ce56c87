package sheet

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"

	"airlock/guest/internal/mdtext"
	"airlock/shared/abi"
)

// Writer holds text of at most Limit bytes, which ends with a whole row.
type Writer struct {
	bytes.Buffer
	Limit int
	// Full says that something did not fit. LastRow is the number of the last row that did.
	Full    bool
	LastRow int
}

// Add writes text, unless it or anything before it did not fit.
func (w *Writer) Add(text string) {
	start := w.Len()
	w.WriteString(text)
	w.keep(start, w.LastRow)
}

// keep accepts what was written from start as the given row, or takes it back if it does not fit.
func (w *Writer) keep(start, row int) {
	if w.Full || w.Len() > w.Limit {
		w.Truncate(start)
		w.Full = true
		return
	}
	w.LastRow = row
}

// Markdown writes a table with the lines around it.
func (w *Writer) Markdown(t Table) {
	w.lines(t.Above)
	if len(t.Columns) > 0 {
		var table mdtext.Table
		cells := make([]string, len(t.Names))
		for i, name := range t.Names {
			cells[i] = mdtext.Inline(name)
		}
		w.Add(string(table.Header(nil, cells...)) + "\n")
		for _, row := range t.Body {
			if w.Full {
				return
			}
			cells = t.appendCells(cells[:0], row, (*Cell).markdown)
			start := w.Len()
			w.Write(append(table.Row(w.AvailableBuffer(), cells...), '\n'))
			w.keep(start, row.Number)
		}
		w.Add("\n")
	}
	w.lines(t.Below)
}

func (c *Cell) markdown() string {
	return Marked(mdtext.Link(c.Text, c.Link), false, c.Flaw == Struck)
}

func (w *Writer) lines(rows []Row) {
	for _, row := range rows {
		var parts []string
		for _, c := range row.Cells {
			parts = append(parts, c.markdown())
		}
		start := w.Len()
		w.WriteString(mdtext.Start(strings.Join(parts, " ")) + "\n\n")
		w.keep(start, row.Number)
	}
}

// appendCells appends a text for each of the table's columns, which is empty where the row has nothing.
func (t Table) appendCells(texts []string, row Row, show func(*Cell) string) []string {
	cells := row.Cells
	for _, column := range t.Columns {
		text := ""
		if len(cells) > 0 && cells[0].Column == column {
			text, cells = show(&cells[0]), cells[1:]
		}
		texts = append(texts, text)
	}
	return texts
}

// Main returns the table with the most cells, joined with those that repeat its header, and the others.
func Main(tables []Table) (main Table, others []Table) {
	for _, t := range tables {
		if (len(t.Body)+1)*len(t.Columns) > (len(main.Body)+1)*len(main.Columns) {
			main = t
		}
	}
	joined := Table{Columns: main.Columns, Names: main.Names}
	for _, t := range tables {
		if !slices.Equal(t.Columns, main.Columns) || !slices.Equal(t.Names, main.Names) {
			others = append(others, t)
			continue
		}
		joined.Above, joined.Below = append(joined.Above, t.Above...), append(joined.Below, t.Below...)
		joined.Body = append(joined.Body, t.Body...)
	}
	return joined, others
}

// CSV writes a table's header and rows. If any row has a link, a last column holds each row's first.
func (w *Writer) CSV(t Table) {
	hasLink := func(r Row) bool { return r.link() != "" }
	linked := !slices.Contains(t.Names, "link") && slices.ContainsFunc(t.Body, hasLink)
	encoder := csv.NewWriter(&w.Buffer)
	write := func(record []string, link string, row int) {
		if linked {
			record = append(record, link)
		}
		start := w.Len()
		_ = encoder.Write(record) // a buffer takes everything
		encoder.Flush()
		w.keep(start, row)
	}
	write(slices.Clone(t.Names), "link", 0)
	var record []string
	for _, row := range t.Body {
		if w.Full {
			return
		}
		record = t.appendCells(record[:0], row, func(c *Cell) string { return c.Text })
		write(record, row.link(), row.Number)
	}
}

func (r Row) link() string {
	for _, c := range r.Cells {
		if c.Link != "" {
			return c.Link
		}
	}
	return ""
}

// KeepRecords moves the rows that belong to the header from Body to Above: one of units, and the header's repeats.
func (t *Table) KeepRecords() {
	var records []Row
	var texts []string
	for i, row := range t.Body {
		texts = t.appendCells(texts[:0], row, func(c *Cell) string { return c.Text })
		if len(t.Names) > 1 && slices.Equal(texts, t.Names) || i == 0 && len(t.Body) > 1 && givesUnits(row, t.Body[1]) {
			t.Above = append(t.Above, row)
		} else {
			records = append(records, row)
		}
	}
	t.Body = records
}

// givesUnits recognises a row that has nothing but text, and that only above values.
func givesUnits(row, next Row) bool {
	return row.isText() && len(row.Cells) < len(next.Cells) && !slices.ContainsFunc(row.Cells, func(c Cell) bool {
		below := next.covering(c.Column)
		return below == nil || below.Kind == Text || c.Column == next.Cells[0].Column
	})
}

// Values returns the table's rows.
func (t Table) Values() []abi.SheetRow {
	rows := make([]abi.SheetRow, len(t.Body))
	for i, row := range t.Body {
		rows[i] = abi.SheetRow{Number: row.Number, Hidden: row.Hidden}
		rows[i].Cells = t.appendCells(nil, row, func(c *Cell) string { return c.Text })
		if slices.ContainsFunc(row.Cells, func(c Cell) bool { return c.Flaw != 0 }) {
			rows[i].Flaws = t.appendCells(nil, row, (*Cell).flaw)
		}
	}
	return rows
}

func (c *Cell) flaw() string {
	switch c.Flaw {
	case Failed:
		return "holds the error " + mdtext.Line(c.Text, 20)
	case NoResult:
		return "is a formula with no saved result"
	case DigitsLost:
		return "has lost its digits after the 15th, since it was saved as a number and not as text"
	case Picture:
		return "holds a picture"
	case Struck:
		return "is struck through"
	}
	return ""
}
