// Package linkheader finds the next page in a Link header (RFC 8288): call [Next].
package linkheader

import (
	"slices"
	"strings"
)

// Next returns the target of the link with rel=next, as written, or "".
func Next(header string) string {
	// Quotes may hold any of the separators.
	isQuoted, target, start := false, "", 0
	header += ";"
	for i := 0; i < len(header); i++ {
		switch c := header[i]; {
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '<':
			target, _, _ = strings.Cut(header[i+1:], ">")
			i += len(target) + 1
			start = i + 1
		case c == ';' || c == ',':
			name, value, _ := strings.Cut(strings.ToLower(header[start:i]), "=")
			if strings.TrimSpace(name) == "rel" && slices.Contains(strings.Fields(strings.Trim(value, ` "`)), "next") {
				return target
			}
			start = i + 1
		}
	}
	return ""
}
