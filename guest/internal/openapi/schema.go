package openapi

import (
	"slices"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

// content holds the schemas of each media type.
type content map[string][]object

func (c content) add(mediaType string, schema object, title string) {
	if title != "" {
		schema["title"] = title
	}
	c[mediaType] = append(c[mediaType], schema)
}

func (c content) encode() object {
	out := object{}
	for mediaType, schemas := range c {
		out[mediaType] = object{"schema": schemas[0]}
		if len(schemas) > 1 {
			out[mediaType] = object{"schema": object{"anyOf": schemas}}
		}
	}
	return out
}

func schema(s *shape.Shape) object {
	switch {
	case s == nil:
		return object{}
	case s.Kind == tree.Array:
		return object{"type": "array", "items": schema(s.Element)}
	case s.Kind == tree.Object:
		if values, isDictionary := s.Fields[shape.Wildcard]; isDictionary {
			return object{"type": "object", "additionalProperties": schema(values.Shape)}
		}
		// A few answers cannot show that a field is always there, so none is required.
		properties := object{}
		for name, field := range s.Fields {
			properties[name] = schema(field.Shape)
		}
		return object{"type": "object", "properties": properties}
	}
	out := object{}
	types := slices.DeleteFunc(slices.Clone(s.Types), func(name string) bool { return name == "null" })
	switch isNullable := len(types) < len(s.Types); {
	case len(types) == 1 && prose.OneOf(types[0], "boolean integer number string"):
		out["type"] = types[0]
		if isNullable {
			out["nullable"] = true
		}
	case isNullable:
		// Ajv refuses nullable without a type, and kin-openapi refuses null without nullable.
		out["anyOf"] = []object{{}, {"type": "string", "nullable": true}}
	}
	return out
}

func paramSchema(param *playbook.Param) object {
	out := object{"type": "string"}
	switch {
	case prose.OneOf(param.Type, "integer number boolean"):
		out["type"] = param.Type
	case prose.OneOf(param.Type, "uuid date date-time email"):
		out["format"] = param.Type
	case param.Type == "file":
		out["format"] = "binary"
	}
	if param.Default.Is(tree.Array) {
		return object{"type": "array", "items": out}
	}
	return out
}

func bodySchema(e *playbook.Endpoint) object {
	given := schema(shape.Read(tree.From(e.Body.Shape)))
	switch e.Body.Kind {
	case playbook.BodyText:
		return object{"type": "string"}
	case playbook.BodyGraphQL:
		return object{"type": "object", "required": []string{"query"}, "properties": object{
			"query": object{"type": "string", "default": e.Body.Document}, "operationName": object{"type": "string"},
			"variables": given,
		}}
	case playbook.BodyForm, playbook.BodyMultipart:
		return formSchema(e)
	}
	properties, _ := given["properties"].(object)
	for name, member := range properties {
		field, _ := member.(object)
		if param := e.Param(playbook.InBody, name); param != nil {
			described(field, playbook.Lines(param.Notes))
		}
		if e.Operation != "" && e.Body.Default.Get(name).Scalar() == e.Operation {
			field["enum"] = []string{e.Operation}
		}
	}
	return given
}

func formSchema(e *playbook.Endpoint) object {
	properties, out := object{}, object{"type": "object"}
	var required []string
	for _, param := range e.Params {
		if param.In != playbook.InForm {
			continue
		}
		properties[param.Name] = described(paramSchema(&param), playbook.Lines(param.Notes))
		if param.Required {
			required = prose.AppendNew(required, param.Name)
			out["required"] = required
		}
	}
	for _, token := range e.Tokens {
		if token.In == abi.InForm {
			properties[token.Name] = object{"type": "string", "description": "A token from the form's page."}
		}
	}
	out["properties"] = properties
	return out
}
