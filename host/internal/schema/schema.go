// Package schema describes a tool's arguments once, for the model and for the host that checks them.
// It keeps to the part of JSON Schema that DSH accepts, so bounds are checked but not published.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Schema describes one value. With no Type it accepts any, and then needs a Description.
type Schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
	// Open is false for an object that takes only its Properties.
	Open *bool `json:"additionalProperties,omitempty"`

	least int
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

// Boolean accepts true and false.
func Boolean(description string) *Schema { return &Schema{Type: "boolean", Description: description} }

// List accepts an array of items.
func List(description string, items *Schema) *Schema {
	return &Schema{Type: "array", Description: description, Items: items}
}

// Any accepts every value.
func Any(description string) *Schema { return &Schema{Description: description} }

// Check returns value in a form that decodes into Go's types: without the null members that
// models send for "not given", and with 1e3 as 1000.
// path names the value in errors; it is empty for a tool's whole arguments.
func (s *Schema) Check(path string, value []byte) ([]byte, error) {
	checked, err := s.check(path, value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(checked)
}

func (s *Schema) check(path string, raw json.RawMessage) (any, error) {
	wrong := func(wanted string) (any, error) {
		if path == "" {
			path = "the arguments"
		}
		return nil, fmt.Errorf("%s must be %s", path, wanted)
	}
	switch s.Type {
	case "string":
		var text string
		err := json.Unmarshal(raw, &text)
		if len(s.Enum) > 0 && !slices.Contains(s.Enum, text) {
			return wrong("one of " + strings.Join(s.Enum, ", "))
		} else if err != nil {
			return wrong("a string")
		}
	case "boolean":
		if json.Unmarshal(raw, new(bool)) != nil {
			return wrong("true or false")
		}
	case "integer":
		var number float64
		if json.Unmarshal(raw, &number) != nil || number != math.Trunc(number) || number < float64(s.least) {
			return wrong(fmt.Sprintf("a whole number of at least %d", s.least))
		}
		return int(min(number, math.MaxInt32)), nil // above every limit, so it means the same
	case "array":
		var items []json.RawMessage
		if json.Unmarshal(raw, &items) != nil {
			return wrong("a list")
		}
		return s.checkItems(path, items)
	case "object":
		var members map[string]json.RawMessage
		if json.Unmarshal(raw, &members) != nil {
			return wrong("an object")
		}
		if s.Properties != nil {
			return s.checkMembers(path, members)
		}
	}
	return raw, nil
}

func (s *Schema) checkItems(path string, items []json.RawMessage) (_ any, err error) {
	checked := make([]any, len(items))
	for i, item := range items {
		if checked[i], err = s.Items.check(fmt.Sprintf("%s[%d]", path, i), item); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

func (s *Schema) checkMembers(path string, members map[string]json.RawMessage) (_ any, err error) {
	if path != "" {
		path += "."
	}
	checked := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		field := s.Properties[name]
		if field == nil {
			return nil, fmt.Errorf("%.60q is not an argument", path+name)
		}
		if string(members[name]) == "null" {
			continue
		}
		if checked[name], err = field.check(path+name, members[name]); err != nil {
			return nil, err
		}
	}
	for _, name := range s.Required {
		if checked[name] == nil {
			return nil, fmt.Errorf("%s%s is missing", path, name)
		}
	}
	return checked, nil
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
