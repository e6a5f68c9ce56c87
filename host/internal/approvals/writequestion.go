package approvals

import (
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/shared/effect"
	"airlock/shared/weburl"
)

const (
	// manyWrites is the number from which URLs that differ in one segment stand as one.
	manyWrites = 4
	// contextChars is how much is shown of a long text's unchanged parts.
	contextChars = 60
	// charsPerWrite is the room that each further write adds to a question, for its record and its change.
	charsPerWrite = 150
	// fewKept is how many kept fields a question lists in full.
	fewKept = 15
	// fewNames is how many records are named where there is no room for all.
	fewNames = 20
	// pageBodyChars is how much is shown of a page's body that has no room and cannot be compared.
	pageBodyChars = 3000
)

// brevity is how much a question leaves out so as to fit. None leaves out a value that the caller supplies.
type brevity int

const (
	inFull brevity = iota
	// withoutBulk only counts kept fields, and cuts a page's long body short.
	withoutBulk
	// withoutNames also leaves out the names and old values of all but the first records.
	withoutNames
)

// Writes asks about writes: first where they come from and what they change, last what they keep. What they all share
// stands once. Every line ends with a mark, since some clients join lines. private holds the site's non-public origins.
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
		return q.saying(say("Give this file to the page on %s? The site can then read it.", placed(site, private)),
			asIs(fileLine(writes[0].Files[0])))
	}
	if u, err := weburl.Parse(writes[0].URL); err == nil {
		q.target = audit.Target(u)
	}
	q.moreChars = charsPerWrite * (len(writes) - 1)
	review := newReview(site, writes)
	q.review, q.private = review, private
	for level := inFull; level <= withoutNames; level++ {
		q.text = "Send " + q.what + whereItIs(private[site]) + " from your signed-in browser?\n" +
			strings.Join(review.lines(private, level), "\n")
		if utf8.RuneCountInString(q.text) <= maxQuestionChars+q.moreChars {
			break
		}
	}
	return q
}

func (review *Review) lines(private map[string][]netip.Addr, level brevity) (lines []string) {
	if review.Partial {
		lines = append(lines, "WARNING: they come from a list that is incomplete, so other records may match too.")
	}
	count, kept := len(review.Records), 0
	if review.Repeats > 0 && count > 1 {
		lines = append(lines,
			fmt.Sprintf("WARNING: %d of them were sent before, and would be done twice.", review.Repeats))
	}
	for _, r := range review.Records {
		kept += len(r.Kept)
	}
	names, requests := make([]string, count), make([]string, count)
	first, last := make([][]string, count), make([][]string, count)
	for i, r := range review.Records {
		if level < withoutNames || i < fewNames {
			names[i] = r.name()
		}
		first[i], last[i] = r.changeLines(level < withoutNames), r.restLines(level, kept <= fewKept)
		requests[i] = requestLine(r.Method, r.URL)
		if u, err := weburl.Parse(r.URL); err == nil && u.Origin() != review.Site {
			requests[i] += whereItIs(private[u.Origin()])
		}
	}
	if count == 1 {
		if names[0] != "" {
			lines = append(lines, "   For"+names[0]+";")
		}
		return slices.Concat(lines, first[0], []string{"   by " + requests[0] + " ;"}, last[0])
	}
	sharedFirst, sharedLast := takeShared(first), takeShared(last)
	if len(sharedFirst) > 0 {
		lines = append(append(lines, "In all of them:"), sharedFirst...)
	}
	pattern, requests := takePattern(requests)
	if pattern != "" {
		lines = append(lines, "Each is "+pattern+", where … is:")
	}
	for i := range requests {
		requests[i] += names[i]
	}
	if pattern != "" && len(slices.Concat(first...))+len(slices.Concat(last...)) == 0 {
		lines = append(lines, "   "+strings.Join(requests, ", ")+".")
		requests = nil
	}
	for i, request := range requests {
		lines = append(append(append(lines, fmt.Sprintf("%d. %s ;", i+1, request)), first[i]...), last[i]...)
	}
	if len(sharedLast) > 0 {
		lines = append(append(lines, "All of them have:"), sharedLast...)
	}
	return lines
}

func (r Record) name() string {
	switch {
	case r.Name != "":
		return " " + quoted(shorten(r.Name))
	case r.Listed != "":
		return " (listed as " + quoted(shorten(r.Listed)) + ")"
	}
	return ""
}

// lineList collects a record's lines.
type lineList []string

func (l *lineList) add(format string, args ...any) {
	*l = append(*l, "   "+fmt.Sprintf(format, args...)+";")
}

// changeLines says where a write comes from and what it changes.
func (r Record) changeLines(withOld bool) (lines lineList) {
	page := r.Page
	if !strings.Contains(page, r.Heading) {
		page = strings.TrimSuffix(r.Heading+" – "+page, " – ")
	}
	if page != "" {
		lines.add("On the page %s", quoted(page))
	}
	if r.Action != "" {
		lines.add("Step: %s", strings.TrimSuffix(escape(r.Action)+" "+quoted(r.Label), ` ""`))
	}
	if len(r.Records) > 0 {
		var names []string
		for _, name := range r.Records {
			names = append(names, quoted(name))
		}
		lines.add("For %s", strings.Join(names, ", "))
	}
	if r.Box != "" {
		lines.add("The page asked %s", quoted(r.Box))
	}
	for _, row := range r.Changes {
		old, next := withoutSharedEnds(row.Old, row.New)
		switch {
		case !withOld:
			lines.add("SETS %s: %s", fieldName(row), plain(row.New))
		case row.IsNew:
			lines.add("ADDS %s: %s", fieldName(row), plain(row.New))
		default:
			lines.add("CHANGES %s: %s → %s", fieldName(row), plain(old), plain(next))
		}
	}
	for _, row := range r.Typed {
		lines.add("TYPED %s: %s", plain(row.Name), plain(row.New))
	}
	for _, file := range r.Files {
		lines = append(lines, fileLine(file))
	}
	for _, note := range r.Notes {
		lines.add("NOTE: %s", note)
	}
	return lines
}

// restLines has all else that a write sends.
func (r Record) restLines(level brevity, isShort bool) (lines lineList) {
	for _, row := range r.Query {
		lines.add("in the URL, %s: %s", plain(row.Name), plain(row.New))
	}
	shown := 0
	for i, row := range r.Sent {
		if level >= withoutBulk && r.FromPage {
			row.New = shorten(row.New)
			if shown > pageBodyChars {
				lines.add("WARNING: the page sends %d more fields, for which there is no room here", len(r.Sent)-i)
				break
			}
		}
		lines.add("%s: %s", plain(row.Name), plain(row.New))
		shown += len(lines[len(lines)-1])
	}
	if len(r.LeftOut) > 0 {
		lines.add("leaves out, so the site may empty: %s", plain(strings.Join(r.LeftOut, ", ")))
	}
	for _, row := range r.Headers {
		lines.add("header %s: %s", plain(row.Name), plain(row.New))
	}
	// What a person cannot check on the page is listed while there is room.
	folded := 0
	for _, row := range r.Kept {
		if isShort || level == inFull && (row.Hidden || len(r.Changes) == 0) {
			lines.add("keeps %s: %s", fieldName(row), plain(shorten(row.New)))
		} else {
			folded++
		}
	}
	if folded > 0 {
		lines.add("keeps the values of other fields, %d in all", folded)
	}
	return lines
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

// requestLine is the method and the URL without its query, which has lines of its own.
func requestLine(method, address string) string {
	address, _, _ = strings.Cut(address, "?")
	if method == effect.MethodSocket {
		method = "a WebSocket message to"
	}
	return escape(method + " " + encodedText.ReplaceAllStringFunc(address, func(encoded string) string {
		if decoded, _ := url.PathUnescape(encoded); utf8.ValidString(decoded) {
			return decoded
		}
		return encoded
	}))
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

func fieldName(field Row) string {
	label := strings.TrimRight(field.Label, ":：* ")
	if label == "" || label == field.Name {
		return plain(field.Name)
	}
	return plain(shorten(label)) + " (" + plain(field.Name) + ")"
}

// plain is text on one line, in quotes where it could be taken for the question's own words.
func plain(text string) string {
	if text != "" && text == strings.TrimSpace(text) && !strings.ContainsAny(text, ";→") &&
		!strings.Contains(text, ": ") {
		return escape(text)
	}
	return quoted(text)
}

func quoted(text string) string { return `"` + strings.ReplaceAll(escape(text), `"`, `\"`) + `"` }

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
