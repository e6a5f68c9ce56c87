package effect

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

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

// routingValue returns the route that a pair chooses, as in index.php?route=/sql, without its ids.
func (r Request) routingValue(key, value string, inQuery bool) string {
	keys := ""
	isScript := among(path.Ext(r.URL.Path), scriptExtensions) || r.URL.Path == "/"
	if inQuery || isScript {
		keys = "route do act func fn oper"
	}
	if isScript {
		keys += " task"
	}
	if isScript && inQuery {
		keys += " r page controller module action2"
	}
	isPath := inQuery && isScript && strings.HasPrefix(value, "/") && strings.HasSuffix(strings.ToLower(key), "route")
	if !isPath && !among(strings.ToLower(key), keys) || !strings.ContainsFunc(value, unicode.IsLetter) {
		return ""
	}
	if strings.Contains(value, "/") {
		return strings.ReplaceAll(PathShape(value), "*", "_")
	}
	return value
}

// Operation names what r asks for where one URL serves several operations: a GraphQL operation, a routing value, or
// an RPC method in the query, a form or a JSON envelope. Several join with "+". It is empty for others.
func (r Request) Operation() string { return joinNames(r.operationNames(r.isEnvelope, true)) }

// RPCMethod is Operation without routing values.
func (r Request) RPCMethod() string { return joinNames(r.operationNames(r.isEnvelope, false)) }

// namesOnly reports whether no server can find another operation in r. The body must be of a kind that
// this package reads, and every JSON object in it counts as an envelope.
func (r Request) namesOnly(operation string) bool {
	objects, _ := r.jsonObjects()
	isForm := r.MediaType() == "application/x-www-form-urlencoded" || r.MediaType() == "multipart/form-data"
	readable := r.Body == "" || r.socketEvent() != "" || len(objects) > 0 ||
		isForm && strings.Trim(r.Body, formAlphabet) == ""
	return readable && joinNames(r.operationNames(func(object) bool { return true }, true)) == operation
}

// formAlphabet is what URL-encoding leaves of a form.
const formAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%&=+-_.~*!'()[],:/@$"

// operationNames lists them. isClear is false where servers may read r differently.
func (r Request) operationNames(isEnvelope func(object) bool, withRoutes bool) (names []string, isClear bool) {
	objects, isClear := r.jsonObjects()
	names = append(names, r.socketEvent())
	for _, document := range r.documents() {
		names = append(names, document.Operation)
	}
	for i, values := range []url.Values{r.query(), r.form()} {
		for key, list := range values {
			name, _, isIndexed := strings.Cut(key, "[") // PHP and Rack read action[] as action
			for _, value := range list {
				if isOperationKey(name) {
					names, isClear = append(names, value), isClear && !isIndexed
				} else if withRoutes {
					names = append(names, r.routingValue(name, value, i == 0))
				}
			}
		}
	}
	for _, members := range objects {
		for key, member := range members {
			isKey := isOperationKey(key) || r.Method == MethodSocket && among(key, "type event msg command_type")
			if !isKey || member.Kind() == 'n' || !isEnvelope(members) {
				continue
			}
			name, err := jsontext.AppendUnquote(nil, member)
			if err != nil {
				name = member // a number can be an operation; a list or an object is unclear
			}
			names = append(names, string(name))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), isClear
}

func joinNames(names []string, isClear bool) string {
	slices.Sort(names)
	if operation := strings.Join(slices.Compact(names), "+"); isClear && isOperationName(operation) {
		return operation
	}
	return Unclear
}

// socketEvent returns the name in a message such as 42["rename", …], as Socket.IO and many others write them.
func (r Request) socketEvent() string {
	rest, isList := strings.CutPrefix(strings.TrimLeft(r.Body, "0123456789"), `["`)
	if r.Method != MethodSocket || !isList {
		return ""
	}
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

// isEnvelope tells {"method":"torrent-get","arguments":{}} from a record that has a field named method.
func (r Request) isEnvelope(members object) bool {
	last := strings.ToLower(r.URL.Path[strings.LastIndexByte(strings.TrimSuffix(r.URL.Path, "/"), '/')+1:])
	if r.Method == MethodSocket || strings.Contains(last, "rpc") || strings.Contains(last, "api") ||
		strings.Contains(last, "ajax") {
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
