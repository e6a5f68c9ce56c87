// Package merge lays changes over a JSON record. Start with [Parse]. What is not changed keeps its order and its exact
// text, so a long number or an escape goes back as it came. It has no I/O.
package merge

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth is the depth below which a value is taken as a whole.
const maxDepth = 16

// Value is a JSON value, and is never changed. nil stands for one that is absent.
type Value struct {
	raw jsontext.Value
	// members is set for an object, and items for a list.
	names   []string
	members map[string]*Value
	items   []*Value
}

// Parse returns nil unless text is valid JSON with no repeated name.
func Parse(text string) *Value {
	if raw := jsontext.Value(strings.TrimSpace(text)); raw.IsValid() {
		return parse(raw, 0)
	}
	return nil
}

// parse ignores errors, since raw is valid.
func parse(raw jsontext.Value, depth int) *Value {
	v, kind := &Value{raw: raw}, raw.Kind()
	if depth == maxDepth || kind != '{' && kind != '[' {
		return v
	}
	if kind == '{' {
		v.members = map[string]*Value{}
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(raw))
	_, _ = decoder.ReadToken()
	for decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		if kind == '[' {
			item, _ := decoder.ReadValue()
			v.items = append(v.items, parse(item.Clone(), depth+1))
			continue
		}
		token, _ := decoder.ReadToken()
		name := token.String()
		member, _ := decoder.ReadValue()
		v.names, v.members[name] = append(v.names, name), parse(member.Clone(), depth+1)
	}
	return v
}

// Text makes a string.
func Text(text string) *Value {
	raw, _ := jsontext.AppendQuote(nil, text) // it replaces what is not UTF-8
	return &Value{raw: raw}
}

// Nest puts v into objects, under these names from the outside in.
func Nest(v *Value, names ...string) *Value {
	for _, name := range slices.Backward(names) {
		v = object([]string{name}, map[string]*Value{name: v})
	}
	return v
}

// object leaves out the names that have no value.
func object(names []string, members map[string]*Value) *Value {
	v := &Value{members: members, raw: jsontext.Value("{")}
	for _, name := range names {
		if members[name] != nil {
			v.names = append(v.names, name)
			v.raw = append(append(append(append(v.raw, Text(name).raw...), ':'), members[name].raw...), ',')
		}
	}
	v.raw = append(bytes.TrimSuffix(v.raw, []byte(",")), '}')
	return v
}

func (v *Value) String() string {
	if v == nil {
		return ""
	}
	return string(v.raw)
}

// IsObject reports whether v has named members, or could have.
func (v *Value) IsObject() bool { return v != nil && v.members != nil }

// Names lists an object's members.
func (v *Value) Names() []string {
	if v == nil {
		return nil
	}
	return v.names
}

// Get returns the member at a path, or nil.
func (v *Value) Get(path ...string) *Value {
	for _, name := range path {
		if v == nil {
			break
		}
		v = v.members[name]
	}
	return v
}

// Plain is a string's text, or the JSON of any other value.
func (v *Value) Plain() (text string, isString bool) {
	if v == nil || v.raw.Kind() != '"' || json.Unmarshal(v.raw, &text) != nil {
		return v.String(), false
	}
	return text, true
}

// Objects lists v and all that lies in it, where those are objects.
func (v *Value) Objects() (found []*Value) {
	if v == nil {
		return nil
	}
	if v.IsObject() {
		found = []*Value{v}
	}
	for _, name := range v.names {
		found = append(found, v.members[name].Objects()...)
	}
	for _, item := range v.items {
		found = append(found, item.Objects()...)
	}
	return found
}

// Overlay lays over on base. Objects are merged, and any other value replaces what was there.
func Overlay(base, over *Value) *Value {
	if over == nil {
		return base
	}
	if !base.IsObject() || !over.IsObject() {
		return over
	}
	names, members := slices.Clone(base.names), maps.Clone(base.members)
	for _, name := range over.names {
		if members[name] == nil {
			names = append(names, name)
		}
		members[name] = Overlay(members[name], over.members[name])
	}
	return object(names, members)
}

// Pick returns the part of record that Overlay would replace by like.
func Pick(record, like *Value) *Value {
	if !record.IsObject() || !like.IsObject() {
		return record
	}
	members := map[string]*Value{}
	for _, name := range like.names {
		members[name] = Pick(record.members[name], like.members[name])
	}
	return object(like.names, members)
}

// Rebase takes into ours what theirs has changed since base. It fails where both have changed the same value. If ours
// is only a part of the record, it stays that part.
func Rebase(base, ours, theirs *Value) (merged *Value, ok bool) {
	switch {
	case same(base, theirs) || same(ours, theirs):
		return ours, true
	case !base.IsObject() || !ours.IsObject() || !theirs.IsObject():
		return theirs, same(base, ours)
	}
	names, members := slices.Clone(ours.names), map[string]*Value{}
	// An app may leave out a few members that it cannot set, such as the id.
	if isWhole := 2*len(ours.names) > len(base.names); isWhole {
		for _, name := range theirs.names {
			if base.members[name] == nil && ours.members[name] == nil {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		members[name], ok = Rebase(base.members[name], ours.members[name], theirs.members[name])
		if !ok {
			return nil, false
		}
	}
	return object(names, members), true
}

func same(a, b *Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	first, second, exact := a.raw.Clone(), b.raw.Clone(), jsontext.CanonicalizeRawInts(false)
	return first.Canonicalize(exact) == nil && second.Canonicalize(exact) == nil && bytes.Equal(first, second)
}
