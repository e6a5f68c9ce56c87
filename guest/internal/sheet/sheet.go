// Package sheet writes a flow's items as a file: [CSV] for a spreadsheet, [JSONLines] for a program.
package sheet

import (
	"iter"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// JSONLines writes each item on a line, with its numbers as the site wrote them.
func JSONLines(items iter.Seq[*tree.Value]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for item := range items {
			if !yield(append(item.Raw(), '\n')) {
				return
			}
		}
	}
}

// CSV writes a header and a row for each item. A nested field's column is its path, and a list is
// JSON. The byte-order mark is what makes Excel read UTF-8.
func CSV(items iter.Seq[*tree.Value]) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		t := table{columns: map[string]int{}}
		for item := range items { // the last item may bring a new column
			t.read(item)
		}
		if !yield(t.appendLine([]byte("\ufeff"), t.header)) {
			return
		}
		for item := range items {
			if !yield(t.appendLine(nil, t.read(item))) {
				return
			}
		}
	}
}

type table struct {
	header []string
	// columns finds a path's place in a row.
	columns map[string]int
	row     []string
}

// read returns an item's cells, and adds any column that is new.
func (t *table) read(item *tree.Value) []string {
	t.row = nil
	if item.Is(tree.Object) {
		t.addMembers("", item)
	} else {
		t.set("value", item)
	}
	return t.row
}

func (t *table) appendLine(out []byte, row []string) []byte {
	for i := range t.header {
		if i > 0 {
			out = append(out, ',')
		}
		if i < len(row) && row[i] != "" || len(t.header) == 1 {
			out = appendCell(out, append(row, "")[i])
		}
	}
	return append(out, "\r\n"...)
}

func (t *table) addMembers(parent string, object *tree.Value) {
	for key, member := range object.Members {
		path := key
		if parent != "" {
			path = tree.Join(parent, key)
		}
		if member.Is(tree.Object) && len(member.Keys) > 0 {
			t.addMembers(path, member)
		} else {
			t.set(path, member)
		}
	}
}

func (t *table) set(path string, value *tree.Value) {
	at, known := t.columns[path]
	if !known {
		at = len(t.header)
		t.columns[path], t.header = at, append(t.header, path)
	}
	t.row = append(t.row, make([]string, max(at+1-len(t.row), 0))...)
	switch {
	case t.row[at] != "": // "a.b" is both a key and a path
		t.set(path+" 2", value)
	case value.IsScalar():
		t.row[at] = value.Text
	case !value.Is(tree.Null):
		t.row[at] = value.String()
	}
}

// appendCell quotes all text, so that a spreadsheet that splits at semicolons or tabs cannot start a cell inside it.
func appendCell(out []byte, text string) []byte {
	// A spreadsheet keeps 15 digits of a number, and no zeros before it.
	const keptDigits = 15
	digits := strings.TrimPrefix(text, "-")
	isMangled := prose.IsDigits(digits) && (len(digits) > keptDigits || len(digits) > 1 && digits[0] == '0')
	// It also takes the code 12E3 for a number, and 3-4 for a date.
	if at := strings.IndexAny(text, "Ee-/"); at > 0 && prose.IsDigits(text[:at]) && prose.IsDigits(text[at+1:]) {
		before, after := text[:at], text[at+1:]
		isMangled = text[at] == 'E' || text[at] == 'e' || isDate(before, after) || isDate(after, before)
	}
	_, err := strconv.ParseFloat(text, 64)
	isNumber := err == nil && strings.Trim(digits, "0123456789.") == ""
	switch {
	case isMangled && digits == text:
		text += "\t"
	case isNumber && !isMangled:
		return append(out, text...)
	case startsFormula(text):
		text = "'" + text
	}
	return append(append(append(out, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// isDate reports whether a spreadsheet would read two numbers as a month, and a day or a year.
func isDate(month, other string) bool {
	const firstYear = "1900"
	number, _ := strconv.Atoi(month) // too long a number is no month
	return len(month) <= 2 && number >= 1 && number <= 12 &&
		(len(other) <= 2 || len(other) == len(firstYear) && other >= firstYear)
}

func startsFormula(text string) bool {
	for _, sign := range []string{"=", "+", "-", "@", "＝", "＋", "－", "＠"} {
		if strings.HasPrefix(strings.TrimSpace(text), sign) {
			return true
		}
	}
	return strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r")
}
