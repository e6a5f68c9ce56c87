package signedin

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// piece is a stretch of a URL's letters and digits. isWhole says that it starts and ends where words do.
type piece struct {
	text    string
	isWhole bool
}

// piecesOf returns, by its fingerprint, each stretch of each reading of text that could be a word or two.
func piecesOf(text string) map[uint64]piece {
	pieces := map[uint64]piece{}
	for _, reading := range readings(unescape(text)) {
		var joined strings.Builder
		isEdge := map[int]bool{0: true}
		for current := range split(reading) {
			joined.WriteString(current)
			isEdge[joined.Len()] = true
		}
		letters := joined.String()
		for start := range letters {
			for end := start + 1; end <= min(len(letters), start+2*maxWordBytes); end++ {
				if end == len(letters) || utf8.RuneStart(letters[end]) {
					key := fingerprint(letters[start:end])
					pieces[key] = piece{letters[start:end], pieces[key].isWhole || isEdge[start] && isEdge[end]}
				}
			}
		}
	}
	return pieces
}

var (
	notBase64 = regexp.MustCompile(`[^A-Za-z0-9+/]`)
	notHex    = regexp.MustCompile(`[^A-Fa-f0-9]`)
)

// readings returns text as it is, and decoded from each place at which base64 or hex could start. What was not
// encoded turns into noise, which matches nothing.
func readings(text string) []string {
	all := []string{text}
	digits := notBase64.ReplaceAllString(strings.NewReplacer("-", "+", "_", "/").Replace(text), "")
	for shift := range min(4, len(digits)) {
		decoded, _ := base64.RawStdEncoding.DecodeString(digits[shift:]) // it returns what came before an odd end
		all = append(all, unescape(string(decoded)))
	}
	digits = notHex.ReplaceAllString(text, "")
	for shift := range min(2, len(digits)) {
		decoded, _ := hex.DecodeString(digits[shift:])
		all = append(all, unescape(string(decoded)))
	}
	return all
}

var (
	percentEscape = regexp.MustCompile(`%(25)*[0-9A-Fa-f]{2}`)
	jsonEscape    = regexp.MustCompile(`\\+(u[0-9A-Fa-f]{4}|[nrt/])`)
)

// unescape undoes the escapes of URLs and of JSON, however often they were applied.
func unescape(text string) string {
	return unquote(percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		decoded, _ := hex.DecodeString(escape[len(escape)-2:])
		return string(decoded)
	}))
}

// unquote undoes the escapes of JSON.
func unquote(text string) string {
	return jsonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		escape = strings.TrimLeft(escape, `\`)
		if decoded, err := strconv.Unquote(`"\` + escape + `"`); err == nil {
			return decoded
		}
		return escape
	})
}
