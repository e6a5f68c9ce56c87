// Package schema describes a tool's arguments once, for the model and for the host that checks them.
// It keeps to the part of JSON Schema that DSH accepts, so bounds are checked but not published.
package schema

import (
	"maps"
	"slices"
	"strings"
)

// Schema describes one value. It has a Type or OneOf, since Codex drops the description of one with neither.
type Schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	OneOf       []*Schema          `json:"oneOf,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
	// Open is false for an object that takes only its Properties.
	Open *bool `json:"additionalProperties,omitempty"`

	least int
	// anything is set where OneOf only names the usual forms.
	anything bool
	then     func(path string, value []byte) ([]byte, error)
}

// Fields are the members of an object, by name. A name that ends in "?" is optional.
type Fields map[string]*Schema

// Object accepts an object with the given members and no others.
func Object(fields Fields) *Schema {
	s := &Schema{Type: "object", Properties: map[string]*Schema{}, Open: new(false)}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		name, optional := strings.CutSuffix(key, "?")
		s.Properties[name] = fields[key]
		if !optional {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

// Map accepts any object.
func Map(description string) *Schema {
	return &Schema{Type: "object", Description: description, Open: new(true)}
}

// String accepts a string: one of options, if any are given.
func String(description string, options ...string) *Schema {
	return &Schema{Type: "string", Description: description, Enum: options}
}

// Integer accepts a whole number of at least least.
func Integer(description string, least int) *Schema {
	return &Schema{Type: "integer", Description: description, least: least}
}

// Boolean accepts true and false. A member named allow… or trust… asks for authority, so it takes no "true" in quotes.
func Boolean(description string) *Schema { return &Schema{Type: "boolean", Description: description} }

// List accepts an array of items.
func List(description string, items *Schema) *Schema {
	return &Schema{Type: "array", Description: description, Items: items}
}

// OneOf accepts a value as the first of forms that it can be read as. Put a string last, since a list can come as text.
func OneOf(description string, forms ...*Schema) *Schema {
	return &Schema{Description: description, OneOf: forms}
}

// Any accepts every value, and leaves text as text.
func Any(description string) *Schema {
	usual := []*Schema{Map(""), List("", &Schema{}), String("")}
	return &Schema{Description: description, OneOf: usual, anything: true}
}

// Then adds a check that is not published. It gets a value that fits s, and returns what to use in its place.
func (s *Schema) Then(check func(path string, value []byte) ([]byte, error)) *Schema {
	s.then = check
	return s
}

// Usage lists an object's members, the required first and the optional with a "?".
func (s *Schema) Usage() string {
	names := slices.Clone(s.Required)
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if !slices.Contains(s.Required, name) {
			names = append(names, name+"?")
		}
	}
	if len(names) == 0 {
		return "no arguments"
	}
	return strings.Join(names, ", ")
}

// Takes says whether an object has an optional member of that name.
func (s *Schema) Takes(name string) bool {
	return s.Properties[name] != nil && !slices.Contains(s.Required, name)
}
