package secret

import (
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
)

const (
	// MinLength is the length below which a value is too short to be a secret, and is not hunted in content.
	MinLength = 8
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
	bytes   int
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
	if !isWord && !isNumber || Named(name) {
		s.addForms(value)
		s.addForms(strings.Trim(value, `"`))
	}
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
func (s *Set) Len() int { return len(s.forms) }

// Bytes is their length in all.
func (s *Set) Bytes() int { return s.bytes }

// Scrub replaces each secret in text with [Mask], however much of it is URL-encoded or \u-escaped.
func (s *Set) Scrub(text string) string { return mask(text, s.find(text)) }

// ScrubCut is Scrub for text that was cut short, which may end inside a secret.
func (s *Set) ScrubCut(text string) string { return s.DropOpenEnd(s.Scrub(text)) }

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
	if len(s.forms) == 0 {
		return nil
	}
	var found []span
	work := workPerByte*len(text) + 4096
	// Twice over, for a URL that travels inside another's query.
	for view, depth := (decoded{text: text}), 0; depth <= 2; depth++ {
		for at := 0; at+MinLength <= len(view.text); at++ {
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
