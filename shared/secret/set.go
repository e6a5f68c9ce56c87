package secret

import (
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
)

const (
	// MinLength is the length from which a value is hunted anywhere in content. A shorter cookie, down to minWord,
	// is found only where it stands as a word.
	MinLength = 8
	minWord   = 5
	// maxIDDigits is the length of the largest 64-bit number.
	maxIDDigits = 20
	// workPerByte bounds a search. Only secrets and text that were made to defeat it come near.
	workPerByte = 64
)

// Set holds secret values and removes them from text, in time linear in the text. The zero value is
// empty. It is not safe for concurrent use.
type Set struct {
	forms map[string]struct{}
	// byStart lists the forms by their first eight bytes, and starts says cheaply which those may be.
	byStart map[uint64][]string
	starts  []bool
	// words holds the short cookies.
	words map[string]bool
	bytes int
}

// Add remembers a token, with and without its scheme: "Bearer x" is also found as "x".
func (s *Set) Add(value string) {
	s.addForms(value)
	if _, credential, found := strings.Cut(value, " "); found {
		s.addForms(credential)
	}
}

// AddCookie remembers a cookie's value, unless it is one plain word such as "ascending" or a number such
// as a record's id: hunting that would deface every answer that uses it.
func (s *Set) AddCookie(name, value string) {
	isWord := len(value) < 12 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
	isNumber := len(value) < maxIDDigits && strings.Trim(value, "0123456789") == ""
	if (isWord || isNumber) && !Named(name) {
		return
	}
	s.addForms(value)
	value = strings.Trim(value, `"`)
	s.addForms(value)
	looksRandom := strings.ContainsAny(value, "0123456789") && strings.Trim(value, wordBytes) == ""
	isState := slices.Contains([]string{"false", "active", "deleted", "expired"}, strings.ToLower(value))
	if len(value) >= minWord && len(value) < MinLength && (looksRandom || Named(name) && !isState) {
		if s.words == nil {
			s.words = map[string]bool{}
		}
		s.words[strings.Clone(value)] = true
	}
}

const wordBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

func inWord(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return c >= '0' && c <= '9' || c|' ' >= 'a' && c|' ' <= 'z'
}

// findWords returns where the short cookies stand.
func (s *Set) findWords(view decoded) (found []span) {
	for at := 0; at < len(view.text) && len(s.words) > 0; at++ {
		for end := at + minWord; !inWord(view.text, at-1) && end < at+MinLength && end <= len(view.text); end++ {
			if !inWord(view.text, end) && s.words[view.text[at:end]] {
				found = append(found, span{view.original(at), view.original(end)})
			}
		}
	}
	return found
}

func (s *Set) addForms(value string) {
	if len(value) < MinLength {
		return
	}
	s.add(value)
	if decoded, err := url.PathUnescape(value); err == nil {
		s.add(decoded)
	}
}

func (s *Set) add(value string) {
	if _, known := s.forms[value]; known || len(value) < MinLength {
		return
	}
	if s.forms == nil {
		s.forms, s.byStart, s.starts = map[string]struct{}{}, map[uint64][]string{}, make([]bool, 1<<16)
	}
	inJSON := strings.ReplaceAll(strings.ReplaceAll(value, `\`, `\\`), `"`, `\"`)
	// Scrub undoes any URL encoding; the usual one is held too, for a cut that falls inside it.
	for _, form := range []string{
		value, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), strings.ReplaceAll(value, "&", "&amp;"),
		strings.ReplaceAll(value, " ", "+"), url.QueryEscape(value),
	} {
		if _, known := s.forms[form]; known {
			continue
		}
		form = strings.Clone(form) // or it would keep a whole header alive
		start, hash := startOf(form)
		s.forms[form], s.starts[hash] = struct{}{}, true
		s.byStart[start] = append(s.byStart[start], form)
		s.bytes += len(form)
	}
}

func startOf(text string) (start uint64, hash uint16) {
	start = binary.LittleEndian.Uint64([]byte(text[:MinLength]))
	return start, uint16(start * 0x9E3779B97F4A7C15 >> 48)
}

// Len counts the spellings held.
func (s *Set) Len() int { return len(s.forms) + len(s.words) }

// Bytes is their length in all.
func (s *Set) Bytes() int { return s.bytes }

// Scrub replaces each secret in text with [Mask], however much of it is URL-encoded or \u-escaped.
func (s *Set) Scrub(text string) string { return mask(text, s.find(text)) }

// DropOpenEnd removes the end of text if a secret begins with it.
func (s *Set) DropOpenEnd(text string) string {
	keep := len(text)
	for form := range s.forms {
		for n := min(len(form)-1, len(text)); n >= MinLength/2; n-- {
			// A long match of the start is enough, and keeps the search linear.
			if strings.HasPrefix(text[len(text)-n:], form[:min(n, 8*MinLength)]) {
				keep = min(keep, len(text)-n)
				break
			}
		}
	}
	return text[:keep]
}

type span struct{ start, end int }

// find returns where the secrets stand, in order and without overlap. If the search runs out of work,
// all of the text counts as one.
func (s *Set) find(text string) []span {
	if s.Len() == 0 {
		return nil
	}
	var found []span
	work := workPerByte*len(text) + 4096
	// Twice over, for a URL that travels inside another's query.
	for view, depth := (decoded{text: text}), 0; depth <= 2; depth++ {
		found = append(found, s.findWords(view)...)
		for at := 0; at+MinLength <= len(view.text) && len(s.forms) > 0; at++ {
			start, hash := startOf(view.text[at:])
			if !s.starts[hash] {
				continue
			}
			for _, form := range s.byStart[start] {
				work -= 1 + len(form)/64
				if work < 0 {
					return []span{{0, len(text)}}
				}
				if strings.HasPrefix(view.text[at:], form) {
					found = join(found, span{view.original(at), view.original(at + len(form))})
				}
			}
		}
		var changed bool
		view, changed = view.unescape()
		if !changed {
			break
		}
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var joined []span
	for _, next := range found {
		joined = join(joined, next)
	}
	return joined
}

// join appends next, or lengthens the last span if next begins inside it.
func join(spans []span, next span) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].start <= next.start && next.start < spans[last].end {
		spans[last].end = max(spans[last].end, next.end)
		return spans
	}
	return append(spans, next)
}

func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	done := 0
	for _, s := range spans {
		out.WriteString(text[done:s.start])
		out.WriteString(Mask)
		done = s.end
	}
	out.WriteString(text[done:])
	return out.String()
}
