// Package effect tells reads from writes. The guest uses it to describe endpoints and plan replays;
// the host uses it to gate them. Whatever is not plainly a read is a write.
package effect

import (
	"net/url"
	"slices"
	"strings"

	"airlock/shared/weburl"
)

// Request is what decides a request's effect.
type Request struct {
	Method string
	URL    *weburl.URL
	// Headers has lower-case names.
	Headers map[string]string
	Body    string
}

// Rules is what the host knows of a site that bears on its writes.
type Rules struct {
	GraphQL []GraphQLURL `msgpack:"graphql,omitempty"`
	// Allowed holds the endpoint ids that have a standing approval.
	Allowed []string `msgpack:"allowed,omitempty"`
}

// Effect names what a request does and why it is thought to.
type Effect string

// The effects.
const (
	SafeMethod      Effect = "safe-method"
	GraphQLQuery    Effect = "graphql-query"
	UnsafeMethod    Effect = "unsafe-method"
	MethodOverride  Effect = "method-override"
	GraphQLMutation Effect = "graphql-mutation"
)

// IsRead reports whether the request may be sent without approval.
func (e Effect) IsRead() bool { return e == SafeMethod || e == GraphQLQuery }

// Classify returns the effect of r.
func (rules Rules) Classify(r Request) Effect {
	if r.overridesMethod() {
		return MethodOverride
	}
	switch r.Method {
	case "GET", "HEAD":
		for _, query := range r.query()["query"] {
			if document, ok := ParseGraphQL(query); ok && !document.OnlyQueries {
				return GraphQLMutation
			}
		}
		return SafeMethod
	case "POST":
		if document, ok := r.plainGraphQL(); ok && rules.graphQLAt(r) != nil {
			if document.OnlyQueries {
				return GraphQLQuery
			}
			return GraphQLMutation
		}
	}
	return UnsafeMethod
}

// Standing reports whether a standing approval covers r. origin is the site's.
func (rules Rules) Standing(origin string, r Request) bool {
	if len(rules.Allowed) == 0 || r.overridesMethod() {
		return false
	}
	// A GraphQL operation's name is the sender's to choose, so it counts only for the document that the page sent.
	if known := rules.graphQLAt(r); known != nil || r.SpeaksGraphQL() {
		document, ok := r.plainGraphQL()
		if !ok || known == nil || known.Mutations[document.Operation] != document.Digest {
			return false
		}
	}
	operation := r.Operation()
	return slices.ContainsFunc(rules.Allowed, func(text string) bool {
		id, err := ParseID(origin, text)
		return err == nil && id.Method == r.Method && id.Origin == r.URL.Origin() && id.Operation == operation && id.MatchesPath(r.URL.Path)
	})
}

func (r Request) overridesMethod() bool {
	for name := range r.Headers {
		if strings.Contains(name, "method") && name != "access-control-request-method" {
			return true
		}
	}
	for _, values := range []url.Values{r.query(), r.form(), r.jsonStrings()} {
		for key := range values {
			// PHP reads ".method" and " _method" as "_method".
			switch strings.ToLower(strings.Replace(strings.TrimSpace(key), ".", "_", 1)) {
			case "_method", "_httpmethod", "$httpmethod", "x-http-method-override", "x-http-method", "x-method-override":
				return true
			}
		}
	}
	return false
}

// MediaType is the request's content type in lower case, without parameters.
func (r Request) MediaType() string {
	mediaType, _, _ := strings.Cut(r.Headers["content-type"], ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func (r Request) query() url.Values { return parsePairs(r.URL.Query) }

// form reads any body that is not declared JSON as a form, since some server will.
func (r Request) form() url.Values {
	if strings.HasSuffix(r.MediaType(), "json") {
		return nil
	}
	return parsePairs(r.Body)
}

// parsePairs keeps the pairs that net/url drops and other servers accept.
func parsePairs(text string) url.Values {
	values := url.Values{}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' || r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		values.Add(unescape(key), unescape(value))
	}
	return values
}

func unescape(text string) string {
	if decoded, err := url.QueryUnescape(text); err == nil {
		return decoded
	}
	return text
}
