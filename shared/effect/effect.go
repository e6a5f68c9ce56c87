// Package effect tells reads from writes. The guest uses it to describe endpoints and plan replays;
// the host uses it to gate them. Whatever is not plainly a read is a write.
package effect

import (
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"

	"airlock/shared/weburl"
)

// The guest must not link net/http for its constants.
const methodGet, methodHead, methodPost = "GET", "HEAD", "POST"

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
	// Reads holds the ids, each with its origin, of the POST endpoints that the user says only read.
	Reads []string `msgpack:"reads,omitempty"`
}

// Effect names what a request does and why it is thought to.
type Effect string

// The effects.
const (
	SafeMethod      Effect = "safe-method"
	GraphQLQuery    Effect = "graphql-query"
	DeclaredRead    Effect = "read-endpoint"
	UnsafeMethod    Effect = "unsafe-method"
	MethodOverride  Effect = "method-override"
	GraphQLMutation Effect = "graphql-mutation"
)

// IsRead reports whether the request may be sent without approval.
func (e Effect) IsRead() bool { return e == SafeMethod || e == GraphQLQuery || e == DeclaredRead }

// Classify returns the effect of r.
func (rules Rules) Classify(r Request) Effect {
	if r.overridesMethod() {
		return MethodOverride
	}
	switch r.Method {
	case methodGet, methodHead:
		for _, query := range r.query()["query"] {
			if document, ok := ParseGraphQL(query); ok && !document.OnlyQueries {
				return GraphQLMutation
			}
		}
		return SafeMethod
	case methodPost:
		if rules.lists(rules.Reads, "", r) {
			return DeclaredRead
		}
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
	return rules.lists(rules.Allowed, origin, r)
}

// lists reports whether r is, to any server, a call of one of the endpoints.
func (rules Rules) lists(ids []string, origin string, r Request) bool {
	if len(ids) == 0 || r.overridesMethod() || !r.plainlyEncoded() {
		return false
	}
	// A GraphQL operation's name is the sender's to choose, so it counts only for the document that the page sent.
	if rules.graphQLIndex(r) >= 0 || r.SpeaksGraphQL() {
		known := rules.graphQLAt(r)
		document, ok := r.plainGraphQL()
		if !ok || known == nil || known.Mutations[document.Operation] != document.Digest {
			return false
		}
	}
	operation := r.Operation()
	if operation != "" && !r.namesOnly(operation) {
		return false
	}
	return slices.ContainsFunc(ids, func(text string) bool {
		id, err := ParseID(origin, text)
		return err == nil && id.Method == r.Method && id.Origin == r.URL.Origin() && id.Operation == operation &&
			id.MatchesPath(r.URL.Path)
	})
}

func (r Request) overridesMethod() bool {
	for name := range r.Headers {
		name = strings.ToLower(name)
		if strings.Contains(name, "method") && name != "access-control-request-method" {
			return true
		}
	}
	for _, key := range slices.AppendSeq(slices.AppendSeq(r.jsonKeys(), maps.Keys(r.query())), maps.Keys(r.form())) {
		// PHP reads ".method" and " _method" as "_method", and ends a name at a NUL.
		if end := strings.IndexAny(key, "[\x00"); end >= 0 {
			key = key[:end]
		}
		switch strings.ToLower(strings.Replace(strings.TrimSpace(key), ".", "_", 1)) {
		case "_method", "_httpmethod", "$httpmethod", "x-http-method-override", "x-http-method", "x-method-override":
			return true
		}
	}
	return false
}

// MediaType is the request's content type in lower case, without parameters.
func (r Request) MediaType() string {
	mediaType, _, _ := strings.Cut(r.Headers["content-type"], ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// plainlyEncoded reports whether a server reads the body's characters and fields as this package does.
// Another charset (UTF-7, EBCDIC), a second content type or a multipart boundary could hide an operation.
func (r Request) plainlyEncoded() bool {
	contentType := strings.NewReplacer(" ", "", `"`, "").Replace(strings.ToLower(r.Headers["content-type"]))
	for parameter := range strings.SplitSeq(contentType, ";") {
		if strings.Contains(parameter, "charset") && parameter != "charset=utf-8" ||
			strings.Contains(parameter, "boundary") {
			return false
		}
	}
	return !strings.Contains(contentType, ",") && r.Headers["content-encoding"] == ""
}

func (r Request) query() url.Values { return parsePairs(r.URL.Query) }

// form reads any body that is not declared JSON as a form, since some server will.
func (r Request) form() url.Values {
	if strings.HasSuffix(r.MediaType(), "json") {
		return nil
	}
	return parsePairs(r.Body)
}

// parsePairs keeps the pairs that net/url drops and other servers accept. Some split at semicolons
// and some do not, so it gives both readings.
func parsePairs(text string) url.Values {
	values := url.Values{}
	add := func(pair string) {
		if key, value, _ := strings.Cut(pair, "="); pair != "" {
			values.Add(unescape(key), unescape(value))
		}
	}
	for pair := range strings.SplitSeq(text, "&") {
		add(pair)
		if strings.Contains(pair, ";") {
			for part := range strings.SplitSeq(pair, ";") {
				add(part)
			}
		}
	}
	return values
}

// unescape leaves a stray % as it is and decodes the rest, as most servers do; net/url gives up.
func unescape(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, "+", " "), "%")
	for i := 1; i < len(parts); i++ {
		if c, err := hex.DecodeString(parts[i][:min(2, len(parts[i]))]); err == nil && len(c) == 1 {
			parts[i] = string(c) + parts[i][2:]
		} else {
			parts[i] = "%" + parts[i]
		}
	}
	return strings.Join(parts, "")
}
