// Package openapi writes a playbook as an OpenAPI 3.0 document.
package openapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

type object = map[string]any

type exporter struct {
	site    string
	schemes object
	ids     map[string]bool
}

// Export returns the document. OpenAPI has one operation for each method and path, so endpoints
// that share both, as in GraphQL and RPC, become alternatives of one.
func Export(p *playbook.Playbook) (string, error) {
	x := exporter{site: p.Site, schemes: object{}, ids: map[string]bool{}}
	paths, omitted := object{}, []string{}
	for _, group := range groups(p.Endpoints) {
		item := object{}
		for method, endpoints := range byMethod(group.endpoints) {
			if prose.OneOf(method, "GET PUT POST DELETE OPTIONS HEAD PATCH") {
				item[strings.ToLower(method)] = x.operation(group, endpoints)
				continue
			}
			for _, e := range endpoints {
				omitted = append(omitted, e.ID)
			}
		}
		paths[group.path] = item
	}
	document := struct {
		OpenAPI    string   `json:"openapi"`
		Info       object   `json:"info"`
		Servers    []object `json:"servers"`
		Paths      object   `json:"paths"`
		Components object   `json:"components"`
		Omitted    []string `json:"x-airlock-omitted,omitempty"`
	}{
		"3.0.3", described(object{"title": p.Site, "version": cmp.Or(p.UpdatedAt, "unknown")}, playbook.Lines(p.Notes)),
		[]object{{"url": p.Site}}, paths, object{"securitySchemes": x.schemes}, omitted,
	}
	return playbook.Marshal(document, jsontext.WithIndent("  "))
}

// group holds the endpoints whose paths differ at most in their parameters' names.
type group struct {
	path      string
	params    []string
	endpoints []*playbook.Endpoint
}

func groups(endpoints []*playbook.Endpoint) (all []*group) {
	byPattern := map[string]*group{}
	for _, e := range endpoints {
		pattern := playbook.FillPath(e.Path, func(string) string { return "{}" })
		g := byPattern[pattern]
		if g == nil {
			g = &group{}
			g.path = playbook.FillPath(e.Path, func(name string) string {
				for name = identifier(name); slices.Contains(g.params, name); {
					name += "_"
				}
				g.params = append(g.params, name)
				return "{" + name + "}"
			})
			byPattern[pattern], all = g, append(all, g)
		}
		g.endpoints = append(g.endpoints, e)
	}
	return all
}

// byMethod iterates in the playbook's order, so that the names made on the way are stable.
func byMethod(endpoints []*playbook.Endpoint) func(func(string, []*playbook.Endpoint) bool) {
	return func(yield func(string, []*playbook.Endpoint) bool) {
		for rest := slices.Clone(endpoints); len(rest) > 0; {
			method := rest[0].Method
			same := slices.DeleteFunc(slices.Clone(rest), func(e *playbook.Endpoint) bool { return e.Method != method })
			rest = slices.DeleteFunc(rest, func(e *playbook.Endpoint) bool { return e.Method == method })
			if !yield(method, same) {
				return
			}
		}
	}
}

func identifier(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r > 'z' || prose.Fold(string(r)) == "" })
	return cmp.Or(strings.Join(words, "_"), "_")
}

func described(o object, lines []string) object {
	if len(lines) > 0 {
		o["description"] = strings.Join(lines, "\n\n")
	}
	return o
}

func (x *exporter) operation(g *group, endpoints []*playbook.Endpoint) object {
	name := identifier(strings.ToLower(endpoints[0].Method) + " " + g.path)
	for base, n := name, 2; x.ids[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	x.ids[name] = true

	var ids, notes, origins []string
	requests, responses, security := content{}, content{}, object{}
	for _, e := range endpoints {
		ids = append(ids, e.ID)
		for _, note := range playbook.Lines(e.Notes) {
			if len(endpoints) > 1 {
				note = e.ID + ": " + note
			}
			notes = append(notes, note)
		}
		if !slices.Contains(origins, e.Origin) {
			origins = append(origins, e.Origin)
		}
		if e.Body != nil && e.Method != "GET" && e.Method != "HEAD" {
			requests.add(mediaType(e), bodySchema(e), e.Operation)
		}
		if e.Response != nil && e.Response.ContentType != "" {
			responses.add(e.Response.ContentType, schema(shape.Read(tree.From(e.Response.Shape))), e.Operation)
		}
		x.secure(e, security)
	}
	operation := described(object{
		"operationId": name, "x-airlock-endpoints": ids, "parameters": parameters(g, endpoints),
		"responses": object{"2XX": object{"description": "A successful answer.", "content": responses.encode()}},
	}, notes)
	if len(requests) > 0 {
		operation["requestBody"] = object{"content": requests.encode()}
	}
	if len(security) > 0 {
		operation["security"] = []object{security}
	}
	if !slices.ContainsFunc(endpoints, func(e *playbook.Endpoint) bool { return e.Stale == "" }) {
		operation["deprecated"] = true
	}
	if !slices.Equal(origins, []string{x.site}) {
		var servers []object
		for _, origin := range origins {
			servers = append(servers, object{"url": origin})
		}
		operation["servers"] = servers
	}
	return operation
}

// secure adds the endpoint's credentials to an operation's requirement. The guest never learns a cookie's name.
func (x *exporter) secure(e *playbook.Endpoint, requirement object) {
	if strings.HasPrefix(e.Auth, "cookie") {
		x.schemes["cookies"] = object{"type": "apiKey", "in": "cookie", "name": "session",
			"description": "The signed-in browser's cookies. Their names are not recorded."}
		requirement["cookies"] = []string{}
	}
	for _, token := range e.Tokens {
		if (token.In == abi.InHeader || token.In == abi.InQuery) && token.Name != "" {
			name := identifier(token.In + " " + token.Name)
			x.schemes[name], requirement[name] = object{
				"type": "apiKey", "in": token.In, "name": token.Name,
			}, []string{}
		}
	}
}

func parameters(g *group, endpoints []*playbook.Endpoint) (list []object) {
	for i, name := range g.params {
		param := cmp.Or(endpoints[0].Param(playbook.InPath, endpoints[0].PathParams()[i]), &playbook.Param{})
		list = append(list,
			described(object{"name": name, "in": "path", "required": true, "schema": paramSchema(param)},
				playbook.Lines(param.Notes)))
	}
	seen := map[string]bool{"": true}
	for _, e := range endpoints {
		for _, name := range e.Query {
			if param := cmp.Or(e.Param(playbook.InQuery, name), &playbook.Param{}); !seen[name] {
				seen[name] = true
				required := param.Required && len(endpoints) == 1
				list = append(list,
					described(object{"name": name, "in": "query", "required": required, "schema": paramSchema(param)},
						playbook.Lines(param.Notes)))
			}
		}
	}
	return list
}
