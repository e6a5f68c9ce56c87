package fetch

import (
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

// omittedNote names the parts that the text lacks.
func (c *call) omittedNote(made *content) string {
	if len(made.Omitted) == 0 {
		return ""
	}
	names := make([]string, len(made.Omitted))
	for i, part := range made.Omitted {
		names[i] = part.Label
		if part.Chars > 0 {
			names[i] += " (" + prose.Count(part.Chars, "character") + ")"
		}
	}
	return "Left out: " + strings.Join(names, "; ") + "."
}
