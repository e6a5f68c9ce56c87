// Package input reads the file whose rows are a job's records: CSV or JSON Lines with [FromText], and a workbook with
// [FromSheet]. Values stay text, as they were saved. What is unclear is an error that names its row.
package input

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/extract"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Table is the records of a job.
type Table struct {
	Rows []Row
	// Notes say what was passed over.
	Notes []string
}

// Row is one record.
type Row struct {
	// Number is the one that a spreadsheet or an editor shows beside it.
	Number int
	// Item has its values by their columns' names, which may repeat.
	Item *tree.Value
	// flaws says, for each of those, why it must not be written.
	flaws []string
}

// Problem is an error in the input. Nothing has been written when there is one.
func Problem(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidArgs, "bad-input", format, args...).
		Fix("Correct that, and call again. Nothing was sent.")
}

// FromSheet reads what the converter gives of a workbook.
func FromSheet(converted *abi.Converted) *Table {
	t := &Table{Notes: converted.Notes}
	for _, row := range converted.Sheet.Rows {
		t.Rows = append(t.Rows, Row{row.Number, itemOf(converted.Sheet.Columns, row.Cells), row.Flaws})
	}
	return t
}

// FromList takes records that the caller has given as JSON.
func FromList(items []*tree.Value) *Table {
	t := &Table{}
	for i, item := range items {
		t.Rows = append(t.Rows, Row{Number: i + 1, Item: item})
	}
	return t
}

func itemOf(columns, cells []string) *tree.Value {
	item := &tree.Value{Kind: tree.Object, Keys: columns}
	for _, cell := range append(slices.Clone(cells), make([]string, max(0, len(columns)-len(cells)))...) {
		item.Items = append(item.Items, tree.Text(cell))
	}
	return item
}

// FromText reads CSV or JSON Lines. wanted names the columns that the flow uses, by which a header is told from a
// title.
func FromText(content []byte, wanted []string) (*Table, error) {
	isUTF16 := len(content) > 1 && content[0] >= 0xFE && content[1] >= 0xFE
	text := string(charset.Decode(content, charset.Declared{}, false))
	if !isUTF16 && !utf8.Valid(content) || strings.Contains(text, "\x00") {
		return nil, Problem("the input is not a workbook, and not text in UTF-8").
			Fix(`Save it as "CSV UTF-8", or as an Excel workbook.`)
	}
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") {
		return fromJSONLines(text)
	} else if list, isWhole := tree.Parse(start); isWhole && list.Is(tree.Array) {
		return FromList(list.Items), nil
	}
	return fromCSV(text, wanted)
}

func fromJSONLines(text string) (*Table, error) {
	t := &Table{}
	for i, line := range strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n") {
		line = strings.Trim(line, " \t\x1a\ufeff")
		if line == "" {
			continue
		}
		item, isWhole := tree.Parse(line)
		if !isWhole || !item.Is(tree.Object) {
			return nil, Problem("row %d of the input is not one whole JSON object", i+1)
		}
		t.Rows = append(t.Rows, Row{Number: i + 1, Item: item})
	}
	return t, nil
}

var (
	// rounded is how a spreadsheet saves a long number that it shows short.
	rounded = regexp.MustCompile(`^\d[.,]\d+E\+(1[1-9]|[2-9]\d)$`)
	// guarded is a text that an export has kept from being taken for a formula.
	guarded = regexp.MustCompile(`^'[=+@-]`)
)

func fromCSV(text string, wanted []string) (*Table, error) {
	lines, numbers, header, err := extract.CSVLines(text)
	if err != nil {
		return nil, Problem("%s", fault.From(err).Message)
	}
	// The header is the first line that has most of the names.
	most := 0
	for i, line := range lines {
		isMissing := func(name string) bool { return len(columnsFor(line, name)) == 0 }
		if count := len(slices.DeleteFunc(slices.Clone(wanted), isMissing)); count > most {
			header, most = i, count
		}
		if most == len(wanted) {
			break
		}
	}
	t := &Table{}
	if header > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("the header is row %d; what stands above it is not read: %s",
			numbers[header], prose.Line(strings.Join(slices.Concat(lines[:header]...), " "), 100)))
	}
	for i := header + 1; i < len(lines); i++ {
		cells, flaws := lines[i], make([]string, len(lines[header]))
		switch {
		case slices.Equal(cells, lines[header]): // files that were joined repeat it
			continue
		case len(flaws) > 1 && prose.Fold(strings.Join(cells, "")) == "": // a rule, or a row of units
			t.Notes = append(t.Notes, fmt.Sprintf("row %d has no letter or digit, and is not read", numbers[i]))
			continue
		case len(cells) > len(flaws):
			return nil, Problem("row %d of the input has %d cells, and its header has %d names",
				numbers[i], len(cells), len(flaws)).
				Fix("Name each column, and put quotes around a value with the separator.")
		}
		for at, cell := range cells {
			if rounded.MatchString(cell) {
				flaws[at] = "holds " + cell + ", a long number that has lost its digits"
			} else if guarded.MatchString(cell) {
				cells[at] = cell[1:]
			}
		}
		t.Rows = append(t.Rows, Row{numbers[i], itemOf(lines[header], cells), flaws})
	}
	return t, nil
}

// columnsFor finds a name among columns: as it is written, or else without its case, spaces and marks.
func columnsFor(columns []string, name string) (found []int) {
	for _, fold := range []func(string) string{strings.TrimSpace, prose.Fold} {
		for i, column := range columns {
			if fold(column) == fold(name) && fold(name) != "" {
				found = append(found, i)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

func isControl(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }

// Has reports whether the first row has a column of that name.
func (t *Table) Has(name string) bool {
	return len(t.Rows) > 0 && columnsFor(t.Rows[0].Item.Keys, name) != nil
}

// Use checks that each row has one sound value for each of the names, and gives its column that very name.
func (t *Table) Use(names []string) error {
	if len(t.Rows) == 0 {
		return Problem("the input has no rows under its header")
	}
	for i, row := range t.Rows {
		if !row.Item.Is(tree.Object) {
			return Problem("row %d of the input is not an object", row.Number)
		}
		item := &tree.Value{Kind: tree.Object, Keys: slices.Clone(row.Item.Keys), Items: row.Item.Items}
		for _, name := range names {
			switch at := columnsFor(row.Item.Keys, name); {
			case at == nil:
				return Problem("row %d of the input has no column %.100q; it has: %s",
					row.Number, name, prose.List(row.Item.Keys, 400)).Fix("The flow needs: %s.", prose.List(names, 400))
			case len(at) > 1:
				return Problem("the input has %d columns named %.100q", len(at), name)
			case at[0] < len(row.flaws) && row.flaws[at[0]] != "":
				return Problem("row %d, column %.100q %s", row.Number, name, row.flaws[at[0]])
			case strings.ContainsFunc(item.Items[at[0]].Scalar(), isControl):
				return Problem("row %d, column %.100q holds a control character", row.Number, name)
			default:
				item.Keys[at[0]] = name
			}
		}
		t.Rows[i].Item = item
	}
	last := t.Rows[len(t.Rows)-1]
	isUsed := func(column string) bool { return column == "" || slices.Contains(names, column) }
	if unused := slices.DeleteFunc(slices.Clone(last.Item.Keys), isUsed); len(unused) > 0 && len(names) > 0 {
		t.Notes = append(t.Notes, "no step takes a value from: "+prose.List(unused, 300))
	}
	var first string
	for _, cell := range last.Item.Items {
		first = cmp.Or(first, cell.Scalar())
	}
	if len(t.Rows) > 2 && prose.OneOf(prose.Fold(first), extract.TotalWords) {
		return Problem("row %d of the input looks like a total of the others", last.Number).
			Fix("Delete it, or move it up if it is a record. Nothing was sent.")
	}
	return nil
}
