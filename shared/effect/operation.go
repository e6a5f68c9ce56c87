package effect

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Unclear is the operation of a request that names one in a way that servers may read differently.
// No endpoint id can hold it, so no standing approval covers it.
const Unclear = "?"

func isOperationKey(key string) bool {
	switch strings.ToLower(key) {
	case "method", "action", "op", "operation", "cmd", "command":
		return true
	}
	return false
}

func isEnvelopeKey(key string) bool {
	switch key {
	case "jsonrpc", "id", "tag", "version", "params", "parameters", "arguments", "args", "data", "payload", "auth", "token":
		return true
	}
	return isOperationKey(key)
}

// Operation names what r asks for where one URL serves several operations: a GraphQL operation, or
// an RPC method in the query, a form or a JSON envelope. Several join with "+". It is empty for others.
func (r Request) Operation() string {
	var names []string
	for _, document := range r.documents() {
		names = append(names, document.Operation)
	}
	sources := []url.Values{r.query(), r.form()}
	if members := r.jsonMembers(); members == nil && r.looksLikeJSONObject() {
		return Unclear
	} else if r.isEnvelope(members) {
		sources = append(sources, r.jsonStrings())
	}
	for _, values := range sources {
		for key := range values {
			if isOperationKey(key) {
				names = append(names, values[key]...)
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	operation := strings.Join(slices.Compact(names), "+")
	if operation != "" && !isOperationName(operation) {
		return Unclear
	}
	return operation
}

// isEnvelope tells {"method":"torrent-get","arguments":{}} from a record that has a field named method.
func (r Request) isEnvelope(members map[string]jsontext.Value) bool {
	last := strings.ToLower(r.URL.Path[strings.LastIndexByte(strings.TrimSuffix(r.URL.Path, "/"), '/')+1:])
	if strings.Contains(last, "rpc") || strings.Contains(last, "api") || strings.Contains(last, "ajax") {
		return true
	}
	for key := range members {
		if !isEnvelopeKey(key) {
			return false
		}
	}
	return true
}

func (r Request) looksLikeJSONObject() bool { return strings.HasPrefix(strings.TrimSpace(r.Body), "{") }

// jsonMembers ignores the content type, as RPC servers do. It is nil for an object with repeated names.
func (r Request) jsonMembers() map[string]jsontext.Value {
	var members map[string]jsontext.Value
	if !r.looksLikeJSONObject() || json.Unmarshal([]byte(r.Body), &members) != nil {
		return nil
	}
	return members
}

func (r Request) jsonStrings() url.Values {
	values := url.Values{}
	for key, member := range r.jsonMembers() {
		if text, err := jsontext.AppendUnquote(nil, member); err == nil {
			values.Add(key, string(text))
		}
	}
	return values
}

func isOperationName(name string) bool {
	return len(name) <= 200 && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_-.:/+$", r)
	})
}
