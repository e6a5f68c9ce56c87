package abi

// Sheet is the one table of a workbook, for a program to act on: see [ConvertInput.Values].
type Sheet struct {
	Name string `msgpack:"name"`
	// Columns are the header's names, which may repeat. A column without a name has its letters.
	Columns []string `msgpack:"columns"`
	// Rows are those under the header that are not empty.
	Rows []SheetRow `msgpack:"rows"`
}

// SheetRow is a row of a [Sheet].
type SheetRow struct {
	// Number is the one that a spreadsheet program shows beside the row.
	Number int `msgpack:"number"`
	// Cells has a value for each column.
	Cells []string `msgpack:"cells"`
	// Hidden says that the row is hidden or filtered out, so that its author may not have it in mind.
	Hidden bool `msgpack:"hidden,omitempty"`
	// Flaws is empty, or has for each column why its cell must not be used, as in "holds the error #N/A", or "".
	Flaws []string `msgpack:"flaws,omitempty"`
}

// The reasons for which a workbook gives no [Sheet].
const (
	ReasonSeveralSheets = "document-several-sheets"
	ReasonSeveralTables = "document-several-tables"
)
