package shape

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/secret"
)

// TypeOfText infers the type of a value in a URL or a form: integer, number, boolean, uuid, date,
// date-time or string.
func TypeOfText(text string) string {
	switch {
	case prose.IsDigits(strings.TrimPrefix(text, "-")) && len(text) < 20:
		return "integer"
	case text == "true" || text == "false":
		return "boolean"
	case fits(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"):
		return "uuid"
	case fits(text, "9999-99-99"):
		return "date"
	case len(text) >= 16 && fits(text[:16], "9999-99-99T99:99"):
		return "date-time"
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
		return "number"
	}
	return "string"
}

// fits compares text with a pattern in which 9 is a digit and x a hexadecimal one.
func fits(text, pattern string) bool {
	if len(text) != len(pattern) {
		return false
	}
	for i := range len(text) {
		c := text[i : i+1]
		if pattern[i] == '9' && !prose.IsDigits(c) || pattern[i] == 'x' && !isHex(c) ||
			pattern[i] != '9' && pattern[i] != 'x' && pattern[i] != c[0] {
			return false
		}
	}
	return true
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdefABCDEF") == "" }

// IsID reports whether text names a record and not a route or a field: 42, a UUID, a date, a hash,
// ORD-1042 or an address, but not me, v2, oauth2 or sha256.
func IsID(text string) bool {
	digits, runs := 0, 0
	for i := range len(text) {
		if prose.IsDigits(text[i : i+1]) {
			digits++
			if i == 0 || !prose.IsDigits(text[i-1:i]) {
				runs++
			}
		}
	}
	number := text[strings.LastIndexAny(text, "-_")+1:]
	switch {
	case digits == 0:
		return len(text) >= 16 && isHex(text) ||
			len(text) >= 20 && secret.Opaque(text) && !strings.ContainsAny(text, "-_") && HasFewVowels(text)
	case text[0] == 'v' && len(text) > 1 && prose.IsDigits(text[1:2]) && len(text) <= 10:
		return false // v2, v1.1, v1beta1
	case digits == len(text), len(text) >= 7 && isHex(text), secret.Opaque(text):
		return true
	case len(number) < len(text) && prose.IsDigits(number):
		return !prose.OneOf(strings.ToLower(text[:len(text)-len(number)-1]), "utf sha iso http tls top")
	}
	return digits >= 4 || runs >= 3 || runs == 2 && len(text) >= 8 && HasFewVowels(text)
}

// IsIDName reports whether a field is called like one that holds a record's id: id, note_id, noteId, note[id].
func IsIDName(name string) bool {
	endsIn := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return prose.OneOf(strings.ToLower(name), "id ids pk uuid") ||
		slices.ContainsFunc([]string{"Id", "ID", "_id", "[id]"}, endsIn)
}

// HasFewVowels tells random letters from words run together.
func HasFewVowels(text string) bool {
	vowels := 0
	for _, r := range text {
		if strings.ContainsRune("aeiouAEIOU", r) {
			vowels++
		}
	}
	return vowels*4 < len(text)
}
