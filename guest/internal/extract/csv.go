package extract

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/fault"
)

const (
	// maxCells keeps a file's rows within the guest's memory.
	maxCells = 500_000
	// maxCSVColumns is Excel's own limit.
	maxCSVColumns = 16_384
	// sampleLines is how many lines decide the separator and the header.
	sampleLines = 50
)

// TotalWords start a row that sums the others up. They are folded, and apart by spaces.
const TotalWords = "total totals grandtotal sum 合计 总计 合計"

// CSV returns an item for each row of a file, by its header's names. The separator is a comma, a
// semicolon, a tab or a bar. Titles above the header and empty rows are passed over. Where the file
// was cut, so is its last row. whole is false where rows are missing.
func CSV(text string, cut bool) (rows Rows, whole bool, err error) {
	lines, _, whole, err := readCSV(text)
	if broken, ok := errors.AsType[*csv.ParseError](err); ok && errors.Is(err, csv.ErrQuote) && !cut {
		return rows, false, unclosedQuote(broken).Fix("Read the file as text with web_replay, or save it.")
	} else if err != nil {
		return underHeader(lines), false, nil //nolint:nilerr // the cut fell inside quotes, and lines lacks that row
	}
	if cut && len(lines) > 0 {
		lines = lines[:len(lines)-1]
	}
	return underHeader(lines), whole && !cut, nil
}

// CSVLines returns all of a file's rows that are not empty, or an error. numbers has the number that a spreadsheet
// shows beside each, and header is the index of the likeliest header.
func CSVLines(text string) (lines [][]string, numbers []int, header int, err error) {
	lines, numbers, whole, err := readCSV(text)
	if broken, ok := errors.AsType[*csv.ParseError](err); ok {
		err = unclosedQuote(broken)
	} else if !whole {
		err = fault.New(fault.TooLarge, "bad-csv", "the CSV has over %d cells", maxCells)
	}
	return lines, numbers, headerLine(lines), err
}

// unclosedQuote is an error since such a quote would swallow the rows after it.
func unclosedQuote(broken *csv.ParseError) *fault.Error {
	return fault.New(fault.ProviderError, "bad-csv",
		"the CSV has a quote that is not closed, in the row that starts at line %d", broken.StartLine)
}

func readCSV(text string) (lines [][]string, numbers []int, whole bool, err error) {
	text = strings.TrimSuffix(strings.TrimPrefix(text, "\ufeff"), "\x1a")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	separator, text := separatorOf(text)
	lines, numbers, whole, err = readLines(text, separator, false)
	if errors.Is(err, csv.ErrBareQuote) {
		return readLines(text, separator, true) // as in 5" nail
	}
	return lines, numbers, whole, err
}

// readLines returns the rows that are not empty, with their cells trimmed and the empty ones at the end dropped.
func readLines(text string, separator rune, lazy bool) (lines [][]string, numbers []int, whole bool, err error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1,
		lazy, separator != '\t'
	for widest, breaksInCells := 1, 0; len(lines)*widest < maxCells; {
		line, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return lines, numbers, true, nil
		} else if err != nil {
			return lines, numbers, false, err
		}
		number, _ := reader.FieldPos(0)
		number -= breaksInCells
		for i, cell := range line {
			line[i], breaksInCells = plainCell(cell), breaksInCells+strings.Count(cell, "\n")
		}
		for len(line) > 0 && line[len(line)-1] == "" {
			line = line[:len(line)-1]
		}
		if len(line) > maxCSVColumns {
			break
		} else if len(line) > 0 {
			lines, numbers, widest = append(lines, line), append(numbers, number), max(widest, len(line))
		}
	}
	return lines, numbers, false, nil
}

// plainCell also undoes ="007", by which exports keep Excel from reading text as a number.
func plainCell(cell string) string {
	cell = strings.TrimSpace(cell)
	if inner, found := strings.CutPrefix(cell, `="`); found &&
		strings.IndexByte(inner, '"') == len(inner)-1 && inner != "" {
		return inner[:len(inner)-1]
	}
	return cell
}

// separatorOf takes Excel's "sep=" line, or else the separator that splits the most lines into the same number of
// cells.
func separatorOf(text string) (best rune, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	if named, found := strings.CutPrefix(strings.TrimRight(line, "\r"), "sep="); found && len(named) == 1 &&
		strings.ContainsAny(named, ",;\t|") {
		return rune(named[0]), rest
	}
	best, bestScore := ',', 0
	for _, separator := range "\t;,|" {
		lines, _, _, _ := readLines(prose.Clip(text, 64<<10), separator, true) // a sample may end anywhere
		lines = lines[:min(len(lines), sampleLines)]
		if len(lines) == 0 {
			continue
		}
		// Only a separator splits the header too; a decimal comma does not.
		header := headerLine(lines)
		width, score := len(lines[header]), 0
		for _, line := range lines[header:] {
			if width > 1 && len(line) > 1 && len(line) <= width {
				score += 1 + len(line)/width
			}
		}
		if score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best, text
}

// headerLine is the first line that has more than half as many cells as the widest of the sample.
func headerLine(lines [][]string) int {
	filled := func(line []string) (count int) {
		for _, cell := range line {
			if cell != "" {
				count++
			}
		}
		return count
	}
	widest := 0
	for _, line := range lines[:min(len(lines), sampleLines)] {
		widest = max(widest, filled(line))
	}
	isTitle := func(line []string) bool {
		return filled(line)*2 <= widest || len(line) < widest && page.EndsInColon(line[0])
	}
	return max(slices.IndexFunc(lines, func(line []string) bool { return !isTitle(line) }), 0)
}

func underHeader(lines [][]string) (rows Rows) {
	if len(lines) == 0 {
		return rows
	}
	at := headerLine(lines)
	header, body := lines[at], lines[at+1:]
	if at > 0 {
		rows.Notes = append(rows.Notes,
			fmt.Sprintf("the header is taken to be %q; what stands above it is not read: %s",
				prose.Line(strings.Join(header, ", "), 100),
				prose.Line(strings.Join(slices.Concat(lines[:at]...), " "), 100)))
	}
	headers := slices.Clone(header)
	for _, line := range body {
		if len(line) > len(headers) {
			headers = append(headers, make([]string, len(line)-len(headers))...)
		}
	}
	if len(headers) > len(header) {
		rows.Notes = append(rows.Notes, "some rows have more cells than the header has names")
	}
	// A column with neither a name nor a value is a margin.
	var columns []int
	var names []string
	for i, name := range distinct(headers) {
		if headers[i] != "" || slices.ContainsFunc(body, func(line []string) bool {
			return i < len(line) && line[i] != ""
		}) {
			columns, names = append(columns, i), append(names, name)
		}
	}
	empty := tree.Text("")
	for _, line := range body {
		if slices.Equal(line, header) {
			continue // files that were joined repeat it
		}
		item := &tree.Value{Kind: tree.Object, Keys: names, Items: slices.Repeat([]*tree.Value{empty}, len(names))}
		for at, column := range columns {
			if column < len(line) {
				item.Items[at] = tree.Text(line[column])
			}
		}
		rows.Items = append(rows.Items, item)
	}
	if len(body) > 1 && prose.OneOf(prose.Fold(body[len(body)-1][0]), TotalWords) {
		rows.Notes = append(rows.Notes, "the last row looks like a total of the others")
	}
	rows.Layout = strings.Join(names, "\n")
	return rows
}
