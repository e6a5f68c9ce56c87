package office

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// sheetTable is a sheet's main table.
type sheetTable struct {
	sheet.Table
	entry  sheetEntry
	others []sheet.Table
	whole  bool
	// notes are those that reading the sheet gave, and which matter only if it is chosen.
	notes []string
}

func (t sheetTable) String() string { return t.entry.String() }

func (w *workbook) mainTable(entry sheetEntry) sheetTable {
	before := len(w.out.Notes)
	content, whole := w.readSheet(entry)
	t := sheetTable{entry: entry, whole: whole, notes: slices.Clone(w.out.Notes[before:])}
	w.out.Notes = w.out.Notes[:before]
	t.Table, t.others = sheet.Main(sheet.Layout(content.rows))
	return t
}

func noTable() error {
	return unreadable(abi.ReasonNoPage, "no visible sheet of this workbook holds a table").
		Fix("Read it as text to see what it holds.")
}

// writeRows writes the main table of the first sheet that has one. A cover's column of remarks counts last.
func (w *workbook) writeRows(sheets []sheetEntry) error {
	var table sheetTable
	for _, s := range sheets {
		if t := w.mainTable(s); len(t.Columns) > min(len(table.Columns), 1) {
			table = t
		}
		if len(table.Columns) > 1 {
			break
		}
	}
	if len(table.Columns) == 0 {
		return noTable()
	}
	w.writer.CSV(table.Table)
	if !table.whole || w.writer.Full {
		w.noteStop(table.entry)
	}
	w.noteChoice(table, sheets)
	return nil
}

// giveValues gives the workbook's one table. Its rows will be acted on, so a choice or a cut is an error.
func (w *workbook) giveValues(sheets []sheetEntry) error {
	var t sheetTable
	var filled []sheetEntry
	for _, s := range sheets {
		table := w.mainTable(s)
		if !table.whole || len(table.Body)*len(table.Columns) > w.in.MaxBytes {
			return fault.New(fault.TooLarge, abi.ReasonTooLarge, "sheet %v is over the limit of %s", s, w.limitMet()).
				Fix("Split its rows over several files.")
		}
		if len(table.Body) > 0 {
			t, filled = table, append(filled, s)
		}
	}
	switch {
	case len(filled) == 0:
		return noTable()
	case len(filled) > 1:
		return fault.New(fault.InvalidArgs, abi.ReasonSeveralSheets, "several sheets have rows: %s", listed(filled)).
			Fix("Name the sheet that is meant.")
	}
	if at := slices.IndexFunc(t.others, func(other sheet.Table) bool { return len(other.Body) > 0 }); at >= 0 {
		const message = "sheet %v seems to hold several tables: one has rows from %d, and another from %d"
		rows := []int{t.Body[0].Number, t.others[at].Body[0].Number}
		return fault.New(fault.InvalidArgs, abi.ReasonSeveralTables, message, t, slices.Min(rows), slices.Max(rows)).
			Fix("Give each table a sheet of its own. If they are one, delete the empty rows between them.")
	}
	t.KeepRecords()
	w.out.Sheet = &abi.Sheet{Name: t.entry.name, Columns: t.Names, Rows: t.Values()}
	w.noteChoice(t, sheets)
	return nil
}

// noteChoice says which table was given, and what was not.
func (w *workbook) noteChoice(t sheetTable, sheets []sheetEntry) {
	w.out.FirstPage, w.out.LastPage = t.entry.number, t.entry.number
	w.out.Notes = append(w.out.Notes, t.notes...)
	rest := slices.DeleteFunc(slices.Clone(sheets), func(s sheetEntry) bool { return s.number == t.entry.number })
	if len(rest) > 0 {
		w.note("These are the rows of sheet %v. The other sheets are %s.", t, listed(rest))
	}
	outside := slices.Concat(t.Above, t.Below)
	for _, other := range t.others {
		outside = append(outside, slices.Concat(other.Above, other.Header, other.Body, other.Below)...)
	}
	slices.SortFunc(outside, func(a, b sheet.Row) int { return a.Number - b.Number })
	var starts []string
	for _, row := range outside {
		starts = append(starts, fmt.Sprintf("%d %q", row.Number, mdtext.Line(row.Cells[0].Text, 40)))
	}
	if len(starts) > 0 {
		w.note("Rows of the sheet outside its main table are left out: %s.", listed(starts))
	}
}

// sheetNamed finds a sheet, hidden or not, by its name in any case.
func (w *workbook) sheetNamed(name string) ([]sheetEntry, error) {
	for i, s := range w.sheets {
		if strings.EqualFold(s.name, strings.TrimSpace(name)) {
			return w.sheets[i : i+1], nil
		}
	}
	return nil, fault.New(fault.InvalidArgs, abi.ReasonNoPage, "there is no sheet %.60q", name).
		Fix("The sheets are %s.", listed(w.sheets))
}
