package browser

import (
	"errors"
	"strings"
	"sync"

	"airlock/hostfuncs/audit"
	"airlock/shared/fault"
	"airlock/shared/secret"
	"airlock/shared/weburl"
)

// secrets holds the credentials that one call has met. All text for the guest passes through scrub.
// It is safe for concurrent use.
type secrets struct {
	mu  sync.Mutex
	set secret.Set
}

func (s *secrets) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		s.set.Add(value)
	}
}

func (s *secrets) addCookie(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.set.AddCookie(name, value)
}

// addHeaders takes the cookies and credentials of a request or a response.
func (s *secrets) addHeaders(headers map[string]string) {
	addPair := func(pair string) {
		name, value, found := strings.Cut(strings.TrimSpace(pair), "=")
		if !found {
			name, value = "", name
		}
		s.addCookie(name, strings.TrimSpace(value))
	}
	for name, value := range headers {
		for line := range strings.SplitSeq(value, "\n") {
			switch {
			case name == "cookie":
				for pair := range strings.SplitSeq(line, ";") {
					addPair(pair)
				}
			case name == "set-cookie":
				pair, _, _ := strings.Cut(line, ";")
				addPair(pair)
			case secret.Named(name):
				s.add(line)
			}
		}
	}
}

func (s *secrets) scrub(text string) string { return s.scrubPart(text, false) }

// scrubPart is scrub for text that may have been cut short.
func (s *secrets) scrubPart(text string, cut bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cut {
		return strings.ToValidUTF8(s.set.ScrubCut(text), "")
	}
	return s.set.Scrub(text)
}

// clip scrubs text and then shortens it, in that order, so that no part of a secret is left.
func (s *secrets) clip(text string, limit int) string {
	text = s.scrub(text)
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

func (s *secrets) holds(text string) bool { return s.scrub(text) != text }

func (s *secrets) scrubError(err error) error {
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	return fault.New(failure.Code, failure.Reason, "%s", s.scrub(failure.Message)).Fix("%s", s.scrub(failure.Hint))
}

// target is u for the audit log. A line is written before the pass has shown all its tokens, so a
// path segment that only looks like one is masked too.
func (s *secrets) target(u *weburl.URL) string {
	segments := strings.Split(s.scrub(u.Path), "/")
	for i, segment := range segments {
		if secret.Opaque(segment) {
			segments[i] = secret.Mask
		}
	}
	masked := *u
	masked.Path = strings.Join(segments, "/")
	return s.scrub(audit.Target(&masked))
}

// scrubHeader also masks a credential that is too short to be hunted in text.
func (s *secrets) scrubHeader(name, value string) string {
	if secret.Named(name) {
		return secret.Mask
	}
	return s.scrub(value)
}
