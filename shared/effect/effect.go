// Package effect tells reads from writes: start at [Rules.Classify]. The host applies it to whatever leaves the
// browser, and the guest uses it to describe endpoints and plan replays.
//
// A GET is a read unless there is evidence that it changes something (evidence.go). Anything else is a write unless
// there is evidence that it only reads: it is a GraphQL query, a socket's routine message, or the user has said so.
package effect

import (
	"cmp"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strings"

	"airlock/shared/weburl"
)

// The guest must not link net/http for its constants.
const methodGet, methodHead, methodPost = "GET", "HEAD", "POST"

// MethodSocket stands as the method of a WebSocket message, whose text is the body.
const MethodSocket = "WS"

// Request is what decides a request's effect.
type Request struct {
	Method string
	URL    *weburl.URL
	// Headers has lower-case names.
	Headers map[string]string
	Body    string
	Cause   Cause
}

func (r Request) isGet() bool { return r.Method == methodGet || r.Method == methodHead }

// Rules is what the host knows of a site that bears on its writes.
type Rules struct {
	GraphQL []GraphQLURL `msgpack:"graphql,omitempty"`
	// Allowed holds the endpoint ids that have a standing approval.
	Allowed []string `msgpack:"allowed,omitempty"`
	// Reads holds the ids, each with its origin, of the endpoints that the user says only read. An operation may
	// hold "*".
	Reads []string `msgpack:"reads,omitempty"`
}

// Effect names what a request does and why it is thought to.
type Effect string

// The effects of reads.
const (
	SafeMethod   Effect = "safe-method"
	GraphQLQuery Effect = "graphql-query"
	DeclaredRead Effect = "read-endpoint"
	Routine      Effect = "routine-message"
)

// The effects of writes. Nothing but their method speaks against the first two.
const (
	UnsafeMethod    Effect = "unsafe-method"
	SessionRenewal  Effect = "session-renewal"
	MethodOverride  Effect = "method-override"
	GraphQLMutation Effect = "graphql-mutation"
	NamedChange     Effect = "names-a-change"
	AfterBox        Effect = "after-confirm"
	ControlActs     Effect = "control-names-a-change"
	CarriesToken    Effect = "carries-form-token"
	KnownWrite      Effect = "known-write"
	SelfSubmitted   Effect = "form-submits-itself"
)

// IsRead reports whether the request may be sent without approval.
func (e Effect) IsRead() bool {
	return e == SafeMethod || e == GraphQLQuery || e == DeclaredRead || e == Routine
}

// Classify returns the effect of r.
func (rules Rules) Classify(r Request) Effect {
	switch {
	case r.overridesMethod():
		return MethodOverride
	case !r.isGet() && r.Method != methodPost && r.Method != MethodSocket:
		return UnsafeMethod
	case rules.onlyQueries(r):
		return GraphQLQuery
	}
	evidence := r.evidence("")
	if r.mutates() {
		evidence = GraphQLMutation
	}
	if evidence == "" && r.isGet() {
		return SafeMethod
	}
	switch grant := rules.listed(rules.Reads, "", r); {
	case grant != "" && evidence != GraphQLMutation && r.evidence(grant) == "":
		return DeclaredRead
	case r.Method == methodPost && (r.Cause.SigningIn || r.renewsSession()):
		return SessionRenewal
	case r.Method == MethodSocket && r.named("") < opensForm && !r.mutates() && (r.Cause.Routine || r.isPing()):
		return Routine
	}
	return cmp.Or(evidence, UnsafeMethod)
}

// Standing reports whether a standing approval covers r. origin is the site's.
func (rules Rules) Standing(origin string, r Request) bool {
	id := rules.listed(rules.Allowed, origin, r)
	return id != "" && !strings.Contains(id, "*")
}

// listed returns the id of the endpoint of which r is a call, to any server, or nothing.
func (rules Rules) listed(ids []string, origin string, r Request) string {
	// Binary messages cannot be told apart.
	if len(ids) == 0 || r.overridesMethod() || !r.plainlyEncoded() || r.Method == MethodSocket && r.Body == "" {
		return ""
	}
	// A GraphQL operation's name is the sender's to choose, so it counts only for the document that the page sent.
	if rules.graphQLIndex(r) >= 0 || r.SpeaksGraphQL() {
		known := rules.graphQLAt(r)
		document, ok := r.plainGraphQL()
		if !ok || known == nil || known.Mutations[document.Operation] != document.Digest {
			return ""
		}
	}
	operation := r.Operation()
	if operation != "" && !r.namesOnly(operation) {
		return ""
	}
	for _, text := range ids {
		if id, err := ParseID(origin, text); err == nil && id.Matches(r.Method, r.URL, operation) {
			return text
		}
	}
	return ""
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
	if strings.HasSuffix(r.MediaType(), "json") || r.Method == MethodSocket {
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
