package fetch

import (
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// boundOmissions makes a converter's list fit one line. What is too much for that becomes its last entry.
func boundOmissions(all []abi.Omission) (bounded []abi.Omission) {
	const most, longestLabel = 10, 100
	for i, part := range all {
		if i < most {
			bounded = append(bounded, abi.Omission{Label: prose.Line(part.Label, longestLabel), Chars: part.Chars})
			continue
		}
		last := &bounded[most-1]
		last.Label, last.Chars = prose.Count(len(all)-most+1, "other part"), last.Chars+part.Chars
	}
	return bounded
}

// omittedNote names the parts that the text lacks. A find has searched those of a page, so it need not.
func (c *call) omittedNote(made *content) string {
	canRead := len(made.Appended) > 0
	if len(made.Omitted) == 0 || canRead && c.in.Find != "" {
		return ""
	}
	names, unit := make([]string, len(made.Omitted)), " characters"
	for i, part := range made.Omitted {
		names[i] = part.Label
		if canRead {
			names[i] = strconv.Quote(part.Label) // these are the page's words
		}
		if part.Chars > 0 {
			names[i], unit = names[i]+" ("+strconv.Itoa(part.Chars)+unit+")", ""
		}
	}
	note := "Left out: " + strings.Join(names, "; ") + "."
	if canRead {
		note += " To read one, give net_fetch its label as section."
	}
	return note
}
