package effect

import (
	"maps"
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
	case "jsonrpc", "id", "tag", "version", "params", "parameters", "arguments", "args", "data",
		"payload", "auth", "token":
		return true
	}
	return isOperationKey(key)
}

// Operation names what r asks for where one URL serves several operations: a GraphQL operation, or
// an RPC method in the query, a form or a JSON envelope. Several join with "+". It is empty for others.
func (r Request) Operation() string { return r.operation(r.isEnvelope) }

// namesOnly reports whether no server can find another operation in r. The body must be of a kind that
// this package reads, and every JSON object in it counts as an envelope.
func (r Request) namesOnly(operation string) bool {
	objects, _ := r.jsonObjects()
	isForm := r.MediaType() == "application/x-www-form-urlencoded" || r.MediaType() == "multipart/form-data"
	readable := r.Body == "" || len(objects) > 0 || isForm && strings.Trim(r.Body, formAlphabet) == ""
	return readable && r.operation(func(object) bool { return true }) == operation
}

// formAlphabet is what URL-encoding leaves of a form.
const formAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%&=+-_.~*!'()[],:/@$"

func (r Request) operation(isEnvelope func(object) bool) string {
	objects, ok := r.jsonObjects()
	if !ok {
		return Unclear
	}
	var names []string
	for _, document := range r.documents() {
		names = append(names, document.Operation)
	}
	for _, values := range []url.Values{r.query(), r.form()} {
		for key := range values {
			// PHP and Rack read action[] as action.
			if name, _, indexed := strings.Cut(key, "["); isOperationKey(name) && !indexed {
				names = append(names, values[key]...)
			} else if isOperationKey(name) {
				return Unclear
			}
		}
	}
	for _, members := range objects {
		if !isEnvelope(members) {
			continue
		}
		for key, member := range members {
			if !isOperationKey(key) || member.Kind() == 'n' {
				continue
			}
			name, err := jsontext.AppendUnquote(nil, member)
			if err != nil {
				name = member // a number can be an operation; a list or an object is unclear
			}
			names = append(names, string(name))
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	operation := strings.Join(slices.Compact(names), "+")
	if !isOperationName(operation) {
		return Unclear
	}
	return operation
}

// isEnvelope tells {"method":"torrent-get","arguments":{}} from a record that has a field named method.
func (r Request) isEnvelope(members object) bool {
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

type object = map[string]jsontext.Value

// jsonObjects returns the body's object, or those of a batch. It ignores the content type, as RPC
// servers do. ok is false where one is malformed or repeats a name.
func (r Request) jsonObjects() (objects []object, ok bool) {
	text := strings.TrimSpace(strings.TrimPrefix(r.Body, "\uFEFF"))
	if strings.HasPrefix(text, "{") {
		text = "[" + text + "]"
	}
	if !strings.HasPrefix(text, "[") || !strings.Contains(text, "{") {
		return nil, true
	}
	var elements []jsontext.Value
	if json.Unmarshal([]byte(text), &elements) != nil {
		return nil, false
	}
	for _, element := range elements {
		var members object
		if json.Unmarshal(element, &members) == nil {
			objects = append(objects, members)
		}
	}
	return objects, true
}

func (r Request) jsonKeys() []string {
	var keys []string
	objects, _ := r.jsonObjects()
	for _, members := range objects {
		keys = slices.AppendSeq(keys, maps.Keys(members))
	}
	return keys
}

func isOperationName(name string) bool {
	return len(name) <= 200 && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') &&
			!strings.ContainsRune("_-.:/+$", r)
	})
}
