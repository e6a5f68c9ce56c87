package redact

import (
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/secret"
)

// Text masks the secrets in prose, URLs, markup and settings files.
func Text(text string) string {
	if len(text) < secret.MinLength {
		return text
	}
	return maskAssignments(maskLooks(maskURLPasswords(maskPrivateKeys(text))), false)
}

// Source is Text for a GraphQL document, where only a quoted value can be a secret.
func Source(text string) string { return maskAssignments(maskLooks(text), true) }

// rewrite masks the spans that find reports. Given an offset, find returns the next span that starts
// at or after it, or a negative start. An empty span is passed over.
func rewrite(text string, find func(from int) (start, end int)) string {
	var out strings.Builder
	copied := 0
	for from := 0; from < len(text); {
		start, end := find(from)
		if start < 0 {
			break
		}
		if end > start {
			out.WriteString(text[copied:start] + secret.Mask)
			copied = end
		}
		from = max(end, from+1)
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// after returns the offset just past the next marker, or -1.
func after(text string, from int, marker string) int {
	at := strings.Index(text[from:], marker)
	if at < 0 {
		return -1
	}
	return from + at + len(marker)
}

// until returns the offset of the next of the stop characters, or the text's end.
func until(text string, from int, stops string) int {
	at := strings.IndexAny(text[from:], stops)
	if at < 0 {
		return len(text)
	}
	return from + at
}

func maskPrivateKeys(text string) string {
	const marker = "PRIVATE KEY-----"
	return rewrite(text, func(from int) (int, int) {
		start := after(text, from, marker)
		if start < 0 {
			return -1, -1
		}
		if end := after(text, start, marker); end >= 0 {
			return start, end
		}
		return start, len(text)
	})
}

func maskURLPasswords(text string) string {
	return rewrite(text, func(from int) (int, int) {
		start := after(text, from, "://")
		if start < 0 {
			return -1, -1
		}
		authority := text[start:until(text, start, "/?# \n\"'<")]
		colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
		if colon < 0 || at < colon {
			return start, start
		}
		return start + colon + 1, start + at
	})
}

func isNameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-'
}

// shortestLook is the length of the shortest word that its format gives away.
const shortestLook = 16

// maskLooks masks the words whose format gives them away.
func maskLooks(text string) string {
	if len(text) < shortestLook {
		return text
	}
	return rewrite(text, func(start int) (int, int) {
		end, isHash := start, text[start] == '$'
		for end < len(text) &&
			(isNameByte(text[end]) || text[end] == '.' || isHash && strings.IndexByte("$/+=,", text[end]) >= 0) {
			end++
		}
		word := text[start:end]
		if len(word) >= shortestLook && (hasSecretFormat(word) || strings.HasSuffix(text[:start], "Bearer ")) {
			return start, end
		}
		return end, end
	})
}

var (
	hashPrefixes = strings.Fields("$2a$ $2b$ $2y$ $argon2 $scrypt$ $pbkdf2 $6$")
	keyPrefixes  = strings.Fields("sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghs_ ghu_ github_pat_ glpat- xoxb- " +
		"xoxp- npm_ AKIA AIza")
)

func hasSecretFormat(word string) bool {
	if strings.HasPrefix(word, "eyJ") {
		return strings.Count(word, ".") >= 2 // a JWT; a cursor that is base64 JSON has no dots
	}
	for _, prefix := range hashPrefixes {
		if strings.HasPrefix(word, prefix) {
			return true
		}
	}
	for _, prefix := range keyPrefixes {
		if strings.HasPrefix(word, prefix) {
			return secret.Opaque(word) || prefix == "AKIA" && len(word) == 20
		}
	}
	return false
}

// maskAssignments masks the value in name=value, "name": "value" and <name>value, where the name is a secret's.
func maskAssignments(text string, quotedOnly bool) string {
	return rewrite(text, func(from int) (int, int) {
		sign := until(text, from, "=:>")
		if sign == len(text) {
			return -1, -1
		}
		name, start := nameBefore(text[from:sign]), sign+1
		for start < len(text) && (text[start] == ' ' || text[start] == '\\') {
			start++
		}
		before := text[:sign-min(sign, len(name))]
		if len(name) < 3 || start == len(text) || text[sign] == '>' && !strings.HasSuffix(before, "<") ||
			text[sign] == ':' && endsInHost(before) {
			return start, start
		}
		isNamed, isQuoted := secret.Named(name), text[start] == '"' || text[start] == '\''
		if !isNamed && !prose.OneOf(name, "key code ticket") || quotedOnly && !isQuoted {
			return start, start
		}
		stops := " \t\r\n&;,\"'<>)}#|"
		if isQuoted {
			stops, start = text[start:start+1]+"\n", start+1
		}
		end := until(text, start, stops)
		// After a colon, a short bare word is more likely prose than a secret.
		isProse := text[sign] == ':' && !isQuoted && end-start < secret.MinLength
		if isProse || !isNamed && !isKey(name, text[start:end]) {
			return end, end
		}
		return start, end
	})
}

// endsInHost reports whether text ends within a URL's host, where a colon starts the port: https://auth:8443/login.
func endsInHost(text string) bool {
	inHost := func(r rune) bool { return r == '.' || r < 0x80 && isNameByte(byte(r)) }
	return strings.HasSuffix(strings.TrimRightFunc(text, inHost), "://")
}

func nameBefore(text string) string {
	text = strings.TrimRight(text, "\"'\\ *")
	start := len(text)
	for start > 0 && isNameByte(text[start-1]) {
		start--
	}
	if prose.OneOf(strings.ToLower(text[start:]), "key token") &&
		strings.HasSuffix(strings.ToLower(text[:start]), "api ") {
		start -= len("api ")
	}
	return text[start:]
}
