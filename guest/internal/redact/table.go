package redact

import (
	"encoding/csv"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/secret"
)

// maskRow masks the cells that [Value] would mask by their column's name, and reports whether there were any.
func (n names) maskRow(header, row []string) (changed bool) {
	for i, cell := range row[:min(len(row), len(header))] {
		cell = strings.TrimSpace(cell)
		if cell != "" && (n.secret(header[i]) || isKey(header[i], cell)) {
			row[i], changed = secret.Mask, true
		}
	}
	return changed
}

// CSV masks the secret columns of a file whose header has those names. Rows without a secret stay as they are written.
func CSV(text string, columns []string) string {
	at := slices.IndexFunc(columns, func(name string) bool {
		return secret.Named(name) || prose.OneOf(prose.Fold(name), keyNames)
	})
	if at < 0 {
		return text
	}
	text = strings.TrimPrefix(text, "\ufeff")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	// Only the file's own separator makes a cell of that name.
	for _, separator := range ",;\t|" {
		if masked, found := maskBelow(text, separator, columns[at]); found {
			return masked
		}
	}
	return text
}

// maskBelow masks the rows that follow the header, which is the first row with a cell of that name.
func maskBelow(text string, separator rune, name string) (masked string, found bool) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.LazyQuotes, reader.TrimLeadingSpace = true, separator != '\t'
	var out strings.Builder
	writer := csv.NewWriter(&out)
	writer.Comma = separator
	var header []string
	isName := func(cell string) bool { return strings.TrimSpace(cell) == name }
	for known := (names{}); ; {
		start := reader.InputOffset()
		row, err := reader.Read()
		if err != nil { // with lazy quotes, the only error is the end
			return out.String(), header != nil
		}
		written := text[start:reader.InputOffset()]
		if known.maskRow(header, row) {
			writer.UseCRLF = strings.HasSuffix(written, "\r\n")
			_ = writer.WriteAll([][]string{row}) // a Builder cannot fail
		} else {
			out.WriteString(written)
		}
		if header == nil && slices.ContainsFunc(row, isName) {
			header = row
		}
	}
}

// MarkdownTables masks the secret columns of a converted document's tables.
func MarkdownTables(text string) string {
	const escapedBar, standIn = `\|`, "\x00"
	var out strings.Builder
	var header []string
	known := names{}
	for line := range strings.Lines(text) {
		row := strings.Split(strings.ReplaceAll(line, escapedBar, standIn), "|")
		switch {
		case !strings.HasPrefix(line, "|"):
			header = nil
		case header == nil:
			header = row
		case strings.Trim(line, "|-: \n") != "" && known.maskRow(header, row):
			line = strings.ReplaceAll(strings.Join(row, "|"), standIn, escapedBar)
		}
		out.WriteString(line)
	}
	return out.String()
}
