package effect

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const (
	// maxGraphQLTokens also bounds the parser's recursion.
	maxGraphQLTokens = 15000
	maxGraphQLURLs   = 50
	maxMutations     = 500
)

// GraphQLURL records a URL where the host saw the page speak GraphQL.
type GraphQLURL struct {
	// URL is the origin and the path.
	URL       string   `msgpack:"url" json:"url"`
	QueryKeys []string `msgpack:"queryKeys,omitempty" json:"queryKeys,omitempty"`
	// Mutations maps each mutation that the page sent to its document's digest.
	Mutations map[string]string `msgpack:"mutations,omitempty" json:"mutations,omitempty"`
}

// Document describes a GraphQL document.
type Document struct {
	// Operation is the operation's name or, where it has none, its first field.
	Operation string
	// A subscription is neither.
	OnlyQueries, Mutates bool
	Digest               string
}

// ParseGraphQL describes a document by its first operation; ok is false if text is none.
func ParseGraphQL(text string) (document Document, ok bool) {
	if !strings.Contains(text, "{") {
		return Document{}, false
	}
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxGraphQLTokens)
	if err != nil || len(parsed.Operations) == 0 {
		return Document{}, false
	}
	digest := sha256.Sum256([]byte(text))
	first := parsed.Operations[0]
	document = Document{Operation: first.Name, Digest: hex.EncodeToString(digest[:16])}
	if document.Operation == "" && len(first.SelectionSet) > 0 {
		if field, isField := first.SelectionSet[0].(*ast.Field); isField {
			document.Operation = field.Name
		}
	}
	document.OnlyQueries = true
	for _, o := range parsed.Operations {
		document.OnlyQueries = document.OnlyQueries && o.Operation == ast.Query
		document.Mutates = document.Mutates || o.Operation == ast.Mutation
	}
	return document, true
}

type graphQLBody struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     jsontext.Value `json:"variables"`
}

func (b graphQLBody) document() (Document, bool) {
	document, ok := ParseGraphQL(b.Query)
	if b.OperationName != "" {
		document.Operation = b.OperationName
	}
	return document, ok
}

// plainGraphQL accepts only a body that every server reads the same way: declared JSON, with no
// repeated names and no members but the standard three.
func (r Request) plainGraphQL() (Document, bool) {
	var body graphQLBody
	if r.MediaType() != "application/json" || !r.plainlyEncoded() ||
		json.Unmarshal([]byte(r.Body), &body, json.RejectUnknownMembers(true)) != nil {
		return Document{}, false
	}
	return body.document()
}

// documents returns the GraphQL documents of a body or of a batch.
func (r Request) documents() []Document {
	if !strings.Contains(r.Body, `"query"`) {
		return nil
	}
	text := strings.TrimSpace(r.Body)
	if !strings.HasPrefix(text, "[") {
		text = "[" + text + "]"
	}
	var bodies []graphQLBody
	if json.Unmarshal([]byte(text), &bodies) != nil {
		return nil
	}
	var documents []Document
	for _, body := range bodies {
		if document, ok := body.document(); ok {
			documents = append(documents, document)
		}
	}
	return documents
}

// onlyQueries reports whether r is plainly a GraphQL query, to a URL where the page speaks GraphQL.
func (rules Rules) onlyQueries(r Request) bool {
	if r.Method != methodPost || rules.graphQLAt(r) == nil {
		return false
	}
	document, ok := r.plainGraphQL()
	return ok && document.OnlyQueries
}

// mutates reports whether r holds a GraphQL mutation: in its query, its body, or the payload of a socket's message.
func (r Request) mutates() bool {
	documents := r.documents()
	for _, text := range r.query()["query"] {
		if document, ok := ParseGraphQL(text); ok {
			documents = append(documents, document)
		}
	}
	var message struct {
		Payload graphQLBody `json:"payload"`
	}
	if r.Method == MethodSocket && json.Unmarshal([]byte(r.Body), &message) == nil {
		if document, ok := message.Payload.document(); ok && document.Mutates {
			return true
		}
	}
	return slices.ContainsFunc(documents, func(d Document) bool { return !d.OnlyQueries })
}

// SpeaksGraphQL reports whether r's body holds a GraphQL document.
func (r Request) SpeaksGraphQL() bool { return len(r.documents()) > 0 }

func (rules Rules) graphQLIndex(r Request) int {
	return slices.IndexFunc(rules.GraphQL, func(g GraphQLURL) bool { return g.URL == r.URL.Origin()+r.URL.Path })
}

// graphQLAt returns the record for r's URL, unless r's query string could change what the server does.
func (rules Rules) graphQLAt(r Request) *GraphQLURL {
	at := rules.graphQLIndex(r)
	if at < 0 {
		return nil
	}
	for key := range r.query() {
		if !slices.Contains(rules.GraphQL[at].QueryKeys, key) || selectsDocument(key) || isOperationKey(key) {
			return nil
		}
	}
	return &rules.GraphQL[at]
}

// selectsDocument reports whether a query key can stand in for the body's document, or name a stored one.
func selectsDocument(key string) bool {
	switch strings.ToLower(key) {
	case "query", "extensions", "id", "queryid", "documentid", "doc_id", "operationid":
		return true
	}
	return false
}

// Learn returns the rules with r's URL on record, if r is a page speaking GraphQL.
func (rules Rules) Learn(r Request) Rules {
	documents := r.documents()
	if r.Method != methodPost || len(documents) == 0 {
		return rules
	}
	seen := GraphQLURL{URL: r.URL.Origin() + r.URL.Path, QueryKeys: slices.Collect(maps.Keys(r.query())),
		Mutations: map[string]string{}}
	for _, document := range documents {
		if !document.OnlyQueries && isOperationName(document.Operation) {
			seen.Mutations[document.Operation] = document.Digest
		}
	}
	rules.GraphQL = MergeGraphQL(rules.GraphQL, seen)
	return rules
}

// MergeGraphQL returns a copy of known with the records added.
func MergeGraphQL(known []GraphQLURL, records ...GraphQLURL) []GraphQLURL {
	known = slices.Clone(known)
	for _, seen := range records {
		at := slices.IndexFunc(known, func(g GraphQLURL) bool { return g.URL == seen.URL })
		if at < 0 && len(known) >= maxGraphQLURLs {
			continue
		}
		if at < 0 {
			at, known = len(known), append(known, GraphQLURL{URL: seen.URL})
		}
		keys := slices.Compact(slices.Sorted(slices.Values(slices.Concat(known[at].QueryKeys, seen.QueryKeys))))
		if len(keys) <= 20 { // a cache-buster in the key would grow the list for ever
			known[at].QueryKeys = keys
		}
		mutations := map[string]string{}
		maps.Copy(mutations, known[at].Mutations)
		if len(mutations) < maxMutations {
			maps.Copy(mutations, seen.Mutations)
		}
		known[at].Mutations = mutations
	}
	return known
}
