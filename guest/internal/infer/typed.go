package infer

import (
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
)

// Input is a value that a step typed or chose. It is the caller's and not the app's, so no playbook keeps it.
type Input struct {
	Text string `msgpack:"text"`
	// Label is what the page calls the field.
	Label  string `msgpack:"label"`
	Chosen bool   `msgpack:"chosen"`
	// Step counts from 1. It is zero for a step of an earlier call on the same page.
	Step int `msgpack:"-"`
}

// shortestQuote is the length from which typed text is recognised inside a longer value, as in <p>text</p>.
const shortestQuote = 4

// inputIn returns the latest input that a value carries, or nil.
func (l *learner) inputIn(value string) *Input {
	for _, input := range slices.Backward(l.Inputs) {
		text := strings.TrimSpace(input.Text)
		isQuoted := !input.Chosen && len(text) >= shortestQuote && strings.Contains(value, text)
		if text != "" && (strings.TrimSpace(value) == text || isQuoted) {
			return &input
		}
	}
	return nil
}

// wasTyped also covers the start of typed text, which a search box sends as it grows.
func (l *learner) wasTyped(value string) bool {
	startsInput := func(input Input) bool { return !input.Chosen && strings.HasPrefix(input.Text, value) }
	return l.inputIn(value) != nil ||
		value != "" && !prose.IsDigits(value) && slices.ContainsFunc(l.Inputs, startsInput)
}

// typedInPath returns the segments of c's path that a step had typed. Where the text also travels in the query or
// the body, it may only happen to spell a route, as when "users" is searched for at /api/users.
func (l *learner) typedInPath(c *Sighting) (typed []string) {
	if slices.ContainsFunc(splitPairs(c.url.Query), func(p pair) bool { return l.wasTyped(p.value) }) {
		return nil
	}
	segments := strings.Split(c.url.Path, "/")
	for i, segment := range segments {
		text := Unescape(segment)
		wasTyped := slices.ContainsFunc(l.Inputs, func(input Input) bool {
			return !input.Chosen && input.Step <= c.Step && strings.EqualFold(input.Text, text)
		})
		if text == "" || !wasTyped {
			continue
		}
		isCollection := c.Method == "POST" && strings.Contains(c.Body, text) && isAPIRoot(segments[i-1])
		if !isCollection && !l.isKnownRoute(c.url.Origin(), segments[:i+1]) {
			typed = append(typed, text)
		}
	}
	return typed
}

func isAPIRoot(segment string) bool {
	return prose.OneOf(segment, "api rest") || prose.IsDigits(strings.TrimPrefix(segment, "v"))
}

// isKnownRoute reports whether the playbook has an endpoint whose path starts with these very segments.
func (l *learner) isKnownRoute(origin string, segments []string) bool {
	prefix := strings.Join(segments, "/") + "/"
	return slices.ContainsFunc(l.Known.Endpoints, func(e *playbook.Endpoint) bool {
		return e.Origin == origin && strings.HasPrefix(e.Path+"/", prefix)
	})
}
