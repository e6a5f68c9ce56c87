package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Check returns value as its sender meant it, in a form that decodes into Go's types. Models send null or ""
// for "not given", a list, an object, a number or a boolean as text, and 5.0 for 5.
// path names the value in errors; it is empty for a tool's whole arguments.
func (s *Schema) Check(path string, value []byte) ([]byte, error) {
	checked, err := s.check(path, value)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(checked)
	return wholeNumbers(encoded), err
}

func (s *Schema) check(path string, raw json.RawMessage) (any, error) {
	checked, err := s.checkType(path, raw)
	if err != nil || s.then == nil {
		return checked, err
	}
	raw, err = json.Marshal(checked)
	if err == nil {
		raw, err = s.then(path, raw)
	}
	return raw, err
}

func (s *Schema) checkType(path string, raw json.RawMessage) (any, error) {
	wrong := func(wanted string) (any, error) {
		return nil, fmt.Errorf("%s must be %s", cmp.Or(path, "the arguments"), wanted)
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
		if json.Unmarshal(unquoted(raw), &number) != nil || number != math.Trunc(number) || number < float64(s.least) {
			return wrong(fmt.Sprintf("a whole number of at least %d", s.least))
		}
		return int(min(number, math.MaxInt32)), nil // above every limit, so it means the same
	case "array":
		var items []json.RawMessage
		if json.Unmarshal(unquoted(raw), &items) != nil {
			return wrong("a list")
		}
		return s.checkItems(path, items)
	case "object":
		raw = unquoted(raw)
		var members map[string]json.RawMessage
		if json.Unmarshal(raw, &members) != nil {
			return wrong("an object")
		}
		if s.Properties != nil {
			return s.checkMembers(path, members)
		}
	default:
		return s.checkForms(path, raw)
	}
	return raw, nil
}

// checkForms gives the first form's complaint where none fits.
func (s *Schema) checkForms(path string, raw json.RawMessage) (any, error) {
	if s.anything {
		return raw, nil
	}
	var first error
	for _, form := range s.OneOf {
		checked, err := form.check(path, raw)
		if err == nil {
			return checked, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}

func (s *Schema) checkItems(path string, items []json.RawMessage) (_ any, err error) {
	checked := make([]any, len(items))
	for i, item := range items {
		checked[i], err = s.Items.check(fmt.Sprintf("%s[%d]", path, i), item)
		if err != nil {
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
		field, raw := s.Properties[name], members[name]
		if field == nil {
			return nil, fmt.Errorf("%.60q is not an argument", path+name)
		}
		if s.Takes(name) {
			raw = field.asMeant(name, raw)
		}
		if string(raw) == "null" {
			continue
		}
		checked[name], err = field.check(path+name, raw)
		if err != nil {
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

// asMeant mends the value of an optional member.
func (s *Schema) asMeant(name string, raw json.RawMessage) json.RawMessage {
	takesAnyText := s.Type == "" || s.Type == "string" && len(s.Enum) == 0
	asksForAuthority := strings.HasPrefix(name, "allow") || strings.HasPrefix(name, "trust")
	switch {
	case string(raw) == `""` && !takesAnyText:
		return json.RawMessage("null")
	case s.Type == "boolean" && !asksForAuthority:
		return unquoted(raw)
	case s.Type == "string" && isNumber(raw): // as in pages: 3
		return json.RawMessage(`"` + string(wholeNumbers(raw)) + `"`)
	}
	return raw
}

func isNumber(raw json.RawMessage) bool { return raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9' }

// unquoted returns the JSON that a string holds, and any other value as it is.
func unquoted(raw json.RawMessage) json.RawMessage {
	var text string
	if json.Unmarshal(raw, &text) != nil || !json.Valid([]byte(text)) {
		return raw
	}
	return json.RawMessage(strings.TrimSpace(text))
}

var stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[0-9][0-9.eE+-]*`)

// wholeNumbers writes 5.0 as 5, since an id ends up in a path. It works on the text, which keeps long numbers exact.
func wholeNumbers(encoded []byte) []byte {
	if !bytes.Contains(encoded, []byte(".0")) {
		return encoded
	}
	return stringOrNumber.ReplaceAllFunc(encoded, func(token []byte) []byte {
		if whole, found := bytes.CutSuffix(bytes.TrimRight(token, "0"), []byte(".")); found {
			return whole
		}
		return token
	})
}
