package secret

import (
	"net/url"
	"slices"
	"strings"
)

// MinLength is the length below which a value is too short to be a secret, and is not hunted in content.
const MinLength = 8

// Set holds secret values and removes them from text. The zero value is empty. It is not safe for
// concurrent use.
type Set struct {
	forms map[string]struct{}
}

// Add remembers a token, with and without its scheme: "Bearer x" is also found as "x".
func (s *Set) Add(value string) {
	s.addForms(value)
	if _, credential, found := strings.Cut(value, " "); found {
		s.addForms(credential)
	}
}

// AddCookie remembers a cookie's value, unless it is one plain word such as "ascending": hunting that
// would deface every answer that uses the word.
func (s *Set) AddCookie(name, value string) {
	isWord := len(value) < 12 && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
	if !isWord || Named(name) {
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
		s.forms = map[string]struct{}{}
	}
	inJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
	// Scrub undoes any URL encoding; the usual one is held too, for a cut that falls inside it.
	for _, form := range []string{value, inJSON, strings.ReplaceAll(inJSON, "/", `\/`), strings.ReplaceAll(value, "&", "&amp;"), url.QueryEscape(value)} {
		s.forms[form] = struct{}{}
	}
}

// Len counts the spellings held.
func (s *Set) Len() int { return len(s.forms) }

// Scrub replaces each secret in text with [Mask], however much of it is URL-encoded or \u-escaped.
func (s *Set) Scrub(text string) string {
	if len(text) < MinLength {
		return text
	}
	var found []span
	// Twice over, for a URL that travels inside another's query.
	for view, depth := (decoded{text: text}), 0; depth <= 2; depth++ {
		for form := range s.forms {
			found = view.find(form, found)
			if strings.Contains(form, " ") {
				found = view.find(strings.ReplaceAll(form, " ", "+"), found)
			}
		}
		var changed bool
		if view, changed = view.unescape(); !changed {
			break
		}
	}
	return mask(text, found)
}

// ScrubCut is Scrub for text that was cut short, which may end inside a secret.
func (s *Set) ScrubCut(text string) string {
	text = s.Scrub(text)
	keep := len(text)
	for form := range s.forms {
		for n := min(len(form)-1, len(text)); n >= MinLength/2; n-- {
			if strings.HasSuffix(text, form[:n]) {
				keep = min(keep, len(text)-n)
				break
			}
		}
	}
	return text[:keep]
}

type span struct{ start, end int }

func mask(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}
