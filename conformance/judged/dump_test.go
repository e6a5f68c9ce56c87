package judged_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// dump is an app's data, with a line for each record: its table, and then a tab and NAME=VALUE for each field.
// Tabs and line breaks in values are escaped.
type dump []string

// ignored is a part of a dump that is not the user's data.
type ignored struct {
	// what says what it is, for whoever reviews the list.
	what string
	// record matches the lines concerned, and fields what is dropped from them. If that is nil, all is.
	record, fields *regexp.Regexp
}

// records ignores the lines whose start matches a pattern.
func records(what, pattern string) ignored {
	return ignored{what: what, record: regexp.MustCompile(`^(?:` + pattern + `)`)}
}

// fields ignores some fields of a table.
func fields(what, table string, names ...string) ignored {
	part := records(what, table+`\t`)
	part.fields = regexp.MustCompile(`\t(?:` + strings.Join(names, "|") + `)=[^\t]*`)
	return part
}

func (d dump) without(parts []ignored) (kept dump) {
	for _, line := range d {
		for _, part := range parts {
			switch {
			case !part.record.MatchString(line):
			case part.fields == nil:
				line = ""
			default:
				line = part.fields.ReplaceAllString(line, "")
			}
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// difference holds the records that only the earlier dump has, and those that only the later one has.
type difference struct{ gone, added dump }

func compare(before, after dump) difference {
	return difference{gone: before.minus(after), added: after.minus(before)}
}

func (d dump) minus(other dump) (rest dump) {
	counts := map[string]int{}
	for _, line := range other {
		counts[line]++
	}
	for _, line := range d {
		counts[line]--
		if counts[line] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}

func (d difference) isEmpty() bool { return len(d.gone)+len(d.added) == 0 }

// String shows the first records, and of one that has changed only its key and the fields that differ.
func (d difference) String() string {
	const most = 12
	var lines []string
	added := slices.Clone(d.added)
	for _, line := range d.gone {
		at := slices.IndexFunc(added, func(other string) bool { return recordKey(other) == recordKey(line) })
		if at < 0 {
			lines = append(lines, fmt.Sprintf("- %.300s", line))
			continue
		}
		change := compare(strings.Split(line, "\t"), strings.Split(added[at], "\t"))
		lines = append(lines, fmt.Sprintf("~ %s: %.150q → %.150q", recordKey(line), change.gone, change.added))
		added = slices.Delete(added, at, at+1)
	}
	for _, line := range added {
		lines = append(lines, fmt.Sprintf("+ %.300s", line))
	}
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("… and %d more", len(lines)-most))
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\t", " ")
}

// recordKey is a record's table and first field.
func recordKey(line string) string {
	table, rest, _ := strings.Cut(line, "\t")
	first, _, _ := strings.Cut(rest, "\t")
	return table + " " + first
}
