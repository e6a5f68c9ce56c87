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
	"airlock/shared/effect"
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
		for _, e := range group.endpoints {
			method := strings.ToLower(e.Method)
			if !prose.OneOf(method, "get put post delete options head patch") {
				omitted = append(omitted, e.ID)
			} else if item[method] == nil {
				item[method] = x.operation(group, e.Method)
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

func (x *exporter) operation(g *group, method string) object {
	isOther := func(e *playbook.Endpoint) bool { return e.Method != method }
	endpoints := slices.DeleteFunc(slices.Clone(g.endpoints), isOther)
	name := identifier(strings.ToLower(method) + " " + g.path)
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
		origins = prose.AppendNew(origins, e.Origin)
		if e.Body != nil && !e.IsGet() {
			mediaType := cmp.Or(effect.Request{Headers: e.Headers}.MediaType(), e.Body.MediaType())
			requests.add(mediaType, bodySchema(e), e.Operation)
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
			x.schemes[name] = object{"type": "apiKey", "in": token.In, "name": token.Name}
			requirement[name] = []string{}
		}
	}
}

func parameters(g *group, endpoints []*playbook.Endpoint) (list []object) {
	add := func(in, name string, param *playbook.Param) {
		param = cmp.Or(param, &playbook.Param{})
		required := in == playbook.InPath || param.Required && len(endpoints) == 1
		entry := object{"name": name, "in": in, "required": required, "schema": paramSchema(param)}
		list = append(list, described(entry, playbook.Lines(param.Notes)))
	}
	for i, name := range g.params {
		add(playbook.InPath, name, endpoints[0].Param(playbook.InPath, endpoints[0].PathParams()[i]))
	}
	seen := map[string]bool{"": true}
	for _, e := range endpoints {
		for _, name := range e.Query {
			if !seen[name] {
				seen[name] = true
				add(playbook.InQuery, name, e.Param(playbook.InQuery, name))
			}
		}
	}
	return list
}
