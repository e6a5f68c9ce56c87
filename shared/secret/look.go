// Package secret recognises credentials by name and look, and removes known ones from text.
package secret

import (
	"slices"
	"strings"
	"unicode"
)

// Mask stands where a secret was. It needs no escaping in JSON or HTML.
const Mask = "[redacted]"

// Named reports whether a header, field or cookie is named like a credential: apiKey, X-CSRF-Token, passwd.
func Named(name string) bool {
	words := splitWords(name)
	joined := strings.Join(words, "")
	for _, part := range []string{"password", "passwd", "passphrase", "secret", "csrf", "xsrf", "antiforgery",
		"apikey", "accesskey",
		"privatekey", "authkey", "signingkey", "encryptionkey", "licensekey", "subscriptionkey", "authorization",
		"credential", "sessionid", "sessid", "sessionkey", "sesskey"} {
		if strings.Contains(joined, part) {
			return true
		}
	}
	if len(words) == 0 {
		return false
	}
	switch last := words[len(words)-1]; last {
	case "auth", "authentication", "jwt", "bearer", "cookie", "session", "sid", "pwd", "pass", "otp",
		"signature", "sig":
		return true
	default:
		// A page token is a cursor: paging needs it, and it opens nothing.
		isCursor := slices.ContainsFunc([]string{"page", "paging", "pagination", "next", "continuation", "skip"},
			func(kind string) bool { return strings.HasSuffix(joined, kind+"token") })
		return strings.HasSuffix(last, "token") && !isCursor || strings.HasSuffix(last, "nonce")
	}
}

// splitWords splits at punctuation and at camel case, and lowers the case.
func splitWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) {
			r = ' '
		}
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Fields(spaced.String())
}

// Opaque reports whether value holds a run that no person would write: sixteen or more characters of
// an encoding's alphabet that keep changing between digits and the two cases. Ids pass too.
func Opaque(value string) bool {
	length, changes, previous := 0, 0, 0
	for i := range len(value) {
		kind := previous
		switch c := value[i]; {
		case c >= '0' && c <= '9':
			kind = 1
		case c >= 'a' && c <= 'z':
			kind = 2
		case c >= 'A' && c <= 'Z':
			kind = 3
		case c != '-' && c != '_' && c != '+' && c != '=':
			length, changes, previous = 0, 0, 0
			continue
		}
		// A capital that starts a word is no sign of randomness.
		if previous != 0 && kind != previous && (previous != 3 || kind != 2) {
			changes++
		}
		length, previous = length+1, kind
		if length >= 16 && changes*4 > length {
			return true
		}
	}
	return false
}
