package office

import (
	"fmt"
	"strings"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

// cells writes a row. A value that starts with "<" is a whole cell, and one that starts with "'" is text.
func cells(attributes string, values ...string) string {
	row := "<row " + attributes + ">"
	for _, value := range values {
		if text, isText := strings.CutPrefix(value, "'"); isText {
			value = `<c t="str"><v>` + text + "</v></c>"
		} else if !strings.HasPrefix(value, "<") {
			value = "<c><v>" + value + "</v></c>"
		}
		row += value
	}
	return row + "</row>"
}

var asValues = abi.ConvertInput{Rows: true, Values: true}

func TestValuesKeepTheirRowNumbersAndDigits(t *testing.T) {
	notes, out := read(t, asValues, excel("", cells("", "'Prices")+cells(`r="3"`, "'Id", "'Price", "'From")+
		cells("", "'007", `<c s="2"><v>1234.567</v></c>`, `<c s="1"><v>45672</v></c>`)+
		cells(`r="7" hidden="1"`, "1234567890123456789", "0.30000000000000004")+
		cells(`hidden="1"`, "1.23456789012345E+18", `<c t="e"><v>#N/A</v></c>`, "<c><f>A1</f></c>")+"</x:sheetData>"))
	equal(t, "columns", fmt.Sprint(out.Sheet.Columns), "[Id Price From]")
	equal(t, "rows", fmt.Sprint(out.Sheet.Rows[:2]), "[{4 [007 1234.567 2025-01-15] false []} {7 [1234567890123456789 0.3 ] true []}]")
	contains(t, strings.Join(out.Sheet.Rows[2].Flaws, "|"), "has lost its digits", "|holds the error #N/A|is a formula")
	contains(t, notes, `rows of sheet 1 "S" are included: 7-8.`, `B4 is 1234.567 for "1,234.57"`, `left out: 1 "Prices"`)
}

func TestUnitsAndARepeatedHeaderAreNoRecords(t *testing.T) {
	header := cells("", "'Name", "'Weight")
	notes, out := read(t, asValues, excel("", header+cells("", "<c/>", "'kg")+cells("", "'Rope", "5")+header+
		cells("", "'Chain", "'n/a")+"</x:sheetData>"))
	equal(t, "rows", fmt.Sprint(out.Sheet.Rows), "[{3 [Rope 5] false []} {5 [Chain n/a] false []}]")
	contains(t, notes, `left out: 2 "kg", 4 "Name".`)
}

func TestEachFormGivesTheSameValues(t *testing.T) {
	for _, file := range []string{"kinds.xlsx", "kinds.xls", "kinds.ods"} {
		_, out := read(t, asValues, sample(t, file))
		equal(t, file, fmt.Sprint(out.Sheet.Rows[:5]), "[{2 [code 00123 007] false []} {3 [dates 1850-01-02 2025-01-02] false []} "+
			"{4 [duration 36:00 -7.25] false []} {5 [formulas code! TRUE] false []} {6 [struck gone 12 ~~10~~] false [ is struck through ]}]")
	}
}

func TestValuesAreNeverAChoiceOrAPart(t *testing.T) {
	sales := sample(t, "sales.xlsx")
	for _, c := range []struct {
		sheet        string
		limit        int
		reason, says string
	}{
		{"", 0, abi.ReasonSeveralSheets, `1 "Orders", 3 "Plan"`},
		{"plan", 0, abi.ReasonSeveralTables, "rows from 4, and another from 9"},
		{"Order", 0, abi.ReasonNoPage, `no sheet "Order"`},
		{"Orders", 100, abi.ReasonTooLarge, "100 bytes"},
	} {
		_, err := convert(abi.ConvertInput{Rows: true, Values: true, Section: c.sheet, MaxBytes: c.limit}, sales)
		equal(t, c.sheet, fault.From(err).Reason, c.reason)
		contains(t, err.Error(), c.says)
	}
	_, out := read(t, abi.ConvertInput{Rows: true, Values: true, Section: "orders"}, sales)
	equal(t, "a row", fmt.Sprint(out.Sheet.Rows[0].Cells), "[North Acme | Sons 2025-01-15 1234.5 25.6%]")
}
