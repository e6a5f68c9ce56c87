// Package secret recognises credentials by name and look, and removes known ones from text.
package secret

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mask stands where a secret was. It needs no escaping in JSON or HTML.
const Mask = "[redacted]"

var (
	// secretWords say that a value is secret, wherever they stand in a name.
	secretWords = strings.Fields(`password passwd passphrase passcode apikey accesskey privatekey secretkey authkey
		signingkey encryptionkey licensekey subscriptionkey presharedkey recoverykey recoverycode backupcode otpseed
		passwort kennwort motdepasse contraseña wachtwoord hasło пароль 密码 密碼 口令 密钥 私钥 恢复码 パスワード 暗証番号 비밀번호`)
	// secretEndings say so as a name's last word. Elsewhere they are a part of "pinned" or "secretary".
	secretEndings = strings.Fields("secret secrets pin psk otp totp pwd cvv cvc senha")
	// protocolWords and protocolEndings name a credential in a request. On a page they may mean anything.
	protocolWords = strings.Fields("csrf xsrf antiforgery authorization credential sessionid sessid " +
		"sessionkey sesskey")
	protocolEndings = strings.Fields("auth authentication jwt bearer cookie session sid pass signature sig")
)

// Named reports whether a header, field or cookie is named like a credential: apiKey, X-CSRF-Token, passwd.
func Named(name string) bool {
	words := Words(name)
	if len(words) == 0 {
		return false
	}
	joined, last := strings.Join(words, ""), words[len(words)-1]
	isPart := func(word string) bool { return strings.Contains(joined, word) }
	// A page token is a cursor: paging needs it, and it opens nothing.
	isCursor := slices.ContainsFunc([]string{"page", "paging", "pagination", "next", "continuation", "skip"},
		func(kind string) bool { return strings.HasSuffix(joined, kind+"token") })
	return slices.ContainsFunc(secretWords, isPart) || slices.ContainsFunc(protocolWords, isPart) ||
		slices.Contains(secretEndings, last) || slices.Contains(protocolEndings, last) ||
		isPart("secret") && !isPart("secretar") ||
		strings.HasSuffix(last, "token") && !isCursor || strings.HasSuffix(last, "nonce")
}

// Label reports whether words on a page say that the value beside them is a secret, whatever it looks like:
// "Password:", "Your API key", "Recovery codes". It is narrower than [Named]: "Password changed" and "Session" are no
// such labels.
func Label(text string) bool {
	const longest, mostWords = 60, 4
	if text == "" || len(text) > longest {
		return false
	}
	if last := text[len(text)-1]; last < '0' || last == ':' || last >= utf8.RuneSelf {
		text, _, _ = strings.Cut(text, " (")
		text = strings.TrimRight(text, " :：*\u00a0")
	}
	if !labelEnds[endOf(strings.TrimSuffix(text, "s"))] {
		return false // most texts of a page, at little cost
	}
	words := Words(text)
	if len(words) == 0 || len(words) > mostWords ||
		slices.Contains(strings.Fields("change reset forgot show hide require invalid wrong"), words[0]) {
		return false
	}
	joined, last := strings.TrimSuffix(strings.Join(words, ""), "s"), words[len(words)-1]
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.HasSuffix(joined, word) }) ||
		slices.Contains(secretEndings, last) || last == "token" && Named(text)
}

// labelEnds marks how a [Label] can end.
var labelEnds = func() (ends [1 << 10]bool) {
	for _, word := range slices.Concat(secretWords, secretEndings, []string{"token"}) {
		ends[endOf(word)], ends[endOf(strings.ToUpper(word))] = true, true
	}
	return ends
}()

// endOf numbers a text by its last two bytes, whatever their case.
func endOf(text string) (end int) {
	for _, c := range []byte(text[max(len(text)-2, 0):]) {
		end = end<<5 | int(c&31)
	}
	return end
}

// Words splits at punctuation and at camel case, and lowers the case.
func Words(name string) []string {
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
