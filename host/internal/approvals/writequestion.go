package approvals

import (
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/shared/weburl"
)

const (
	// manyWrites is the number from which URLs that differ in one segment stand as one.
	manyWrites = 4
	// contextChars is how much is shown of a long text's unchanged parts.
	contextChars = 60
)

// Writes shows each write's fields, decoded, and what they all share only once. Every line ends
// with a mark, since some clients join lines. private holds the site's non-public origins.
func Writes(site string, private map[string][]netip.Addr, writes []browser.Write) Question {
	q := Question{action: "write", target: site, what: "a write to " + site}
	q.otherwise = "The user can run the same command with --allow-write at a terminal, or give one endpoint a " +
		"standing approval with `airlock site allow " + ShellWord(site) + " ENDPOINT`."
	if len(writes) > 1 {
		q.what = fmt.Sprintf("%d writes to %s", len(writes), site)
	}
	if slices.ContainsFunc(writes, func(w browser.Write) bool { return len(w.Files) > 0 }) {
		q.otherwise = "The user can run the same command with --allow-write at a terminal."
	}
	if writes[0].Method == "" {
		q.action, q.what = "upload", "an upload to "+site
		q.text = "Give this file to the page on " + site + whereItIs(private[site]) + "? The site can then read it.\n" +
			fileLine(writes[0].Files[0])
		return q
	}
	lines := []string{"Send " + q.what + whereItIs(private[site]) + " from your signed-in browser?"}
	if writes[0].Partial {
		lines = append(lines, "WARNING: they come from a list that is incomplete, so other records may match too.")
	}
	requests, details := make([]string, len(writes)), make([][]string, len(writes))
	for i, write := range writes {
		requests[i], details[i] = requestLine(write), detailLines(write)
		if u, err := weburl.Parse(write.URL); err == nil && u.Origin() != site {
			requests[i] += whereItIs(private[u.Origin()])
		}
	}
	if u, err := weburl.Parse(writes[0].URL); err == nil {
		q.target = audit.Target(u)
	}
	shared := takeShared(details)
	pattern, requests := takePattern(requests)
	if pattern != "" {
		lines = append(lines, "Each is "+pattern+", where … is:")
	}
	if pattern != "" && len(slices.Concat(details...)) == 0 {
		lines = append(lines, "   "+strings.Join(requests, ", ")+".")
		requests = nil
	}
	for i, request := range requests {
		lines = append(append(lines, fmt.Sprintf("%d. %s ;", i+1, request)), details[i]...)
	}
	if len(shared) > 0 {
		lines = append(append(lines, "All of them have:"), shared...)
	}
	q.text = strings.Join(lines, "\n")
	return q
}

// takeShared removes the lines that several writes all have once, and returns them.
func takeShared(details [][]string) (shared []string) {
	if len(details) < 2 {
		return nil
	}
	counts := make([]map[string]int, len(details))
	for i, lines := range details {
		counts[i] = map[string]int{}
		for _, line := range lines {
			counts[i][line]++
		}
	}
	isShared := func(line string) bool {
		return !slices.ContainsFunc(counts, func(count map[string]int) bool { return count[line] != 1 })
	}
	shared = slices.DeleteFunc(slices.Clone(details[0]), func(line string) bool { return !isShared(line) })
	for i := range details {
		details[i] = slices.DeleteFunc(details[i], isShared)
	}
	return shared
}

// takePattern finds many requests that differ in one segment of their path at most, and leaves only that of each.
func takePattern(requests []string) (pattern string, rest []string) {
	first := strings.Split(requests[0], "/")
	for at := len(first) - 1; at > 2 && len(requests) >= manyWrites; at-- { // the origin is never left out
		before, after := strings.Join(first[:at], "/")+"/", strings.Join(append([]string{""}, first[at+1:]...), "/")
		rest = nil
		for _, request := range requests {
			segment, hasBefore := strings.CutPrefix(request, before)
			segment, hasAfter := strings.CutSuffix(segment, after)
			if hasBefore && hasAfter && !strings.Contains(segment, "/") {
				rest = append(rest, plain(segment))
			}
		}
		if len(rest) == len(requests) {
			return before + "…" + after, rest
		}
	}
	return "", requests
}

// encodedText finds the escapes of characters beyond ASCII, which can be decoded without changing a path's parts.
var encodedText = regexp.MustCompile(`(%[89A-Fa-f][0-9A-Fa-f])+`)

// requestLine is the method and the URL without its query, which detailLines gives.
func requestLine(write browser.Write) string {
	address, _, _ := strings.Cut(write.URL, "?")
	return escape(write.Method + " " + encodedText.ReplaceAllStringFunc(address, func(encoded string) string {
		if decoded, _ := url.PathUnescape(encoded); utf8.ValidString(decoded) {
			return decoded
		}
		return encoded
	}))
}

// detailLines has one line for each thing that a write sends, the changes first.
func detailLines(write browser.Write) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, "   "+fmt.Sprintf(format, args...)+";") }
	if write.HeldBefore {
		add("NOTE: the page tried this before and was held back, and now tries again by itself")
	}
	for _, change := range write.Changes {
		old, next := withoutSharedEnds(change.Old, change.Value)
		add("CHANGES %s: %s → %s", fieldName(change.Field), plain(old), plain(next))
	}
	for _, file := range write.Files {
		lines = append(lines, fileLine(file))
	}
	if write.Button != "" {
		add("by the button %s", plain(write.Button))
	}
	if write.Binary {
		add("a body that cannot be shown, most likely the file that you gave to this page")
	}
	for _, field := range write.Query {
		add("in the URL, %s: %s", plain(field.Name), plain(field.Value))
	}
	for _, field := range write.Fields {
		if write.IsForm {
			add("keeps %s: %s", fieldName(field), plain(shorten(field.Value)))
		} else {
			add("%s: %s", plain(field.Name), plain(field.Value))
		}
	}
	if write.ContentType != "" && !write.IsForm {
		add("header content-type: %s", plain(write.ContentType))
	}
	for _, name := range slices.Sorted(maps.Keys(write.Headers)) {
		add("header %s: %s", plain(name), plain(write.Headers[name]))
	}
	return lines
}

func fileLine(file browser.File) string {
	line := "   FILE " + plain(file.Name)
	if file.Path != "" {
		line = fmt.Sprintf("   FILE %s, %d bytes, SHA-256 %s", plain(file.Path), file.Bytes, file.SHA256)
	}
	if file.Field != "" {
		line += ", as " + plain(file.Field)
	}
	return line + ";"
}

func fieldName(field browser.Field) string {
	label := strings.TrimRight(field.Label, ":：* ")
	if label == "" || label == field.Name {
		return plain(field.Name)
	}
	return plain(shorten(label)) + " (" + plain(field.Name) + ")"
}

// plain is text on one line, in quotes where it could be taken for the question's own words.
func plain(text string) string {
	escaped := escape(text)
	if text != "" && text == strings.TrimSpace(text) && !strings.ContainsAny(text, ";→") &&
		!strings.Contains(text, ": ") {
		return escaped
	}
	return `"` + strings.ReplaceAll(escaped, `"`, `\"`) + `"`
}

// shorten is for text that stays as it is.
func shorten(text string) string {
	if length := utf8.RuneCountInString(text); length > 2*contextChars {
		return fmt.Sprintf("%.*s… (%d characters)", contextChars, text, length)
	}
	return text
}

// withoutSharedEnds leaves out what a long text's old and new forms both begin and end with.
func withoutSharedEnds(old, next string) (string, string) {
	a, b := []rune(old), []rune(next)
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	trim := func(text []rune) string {
		var before, after string
		if end > 2*contextChars {
			text, after = text[:len(text)-end+contextChars], "…(the rest is the same)"
		}
		if start > 2*contextChars {
			text, before = text[start-contextChars:], "(the start is the same)…"
		}
		return before + string(text) + after
	}
	return trim(a), trim(b)
}
