// Package shape describes JSON without its values, in a notation that is JSON itself:
//
//	{"items": [{"id": "integer", "note?": "null|string"}], "byId": {"*": "boolean"}}
//
// "?" marks a field that some records lack, "*" an object whose keys are data, and "any" what is not known.
package shape

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/secret"
)

const (
	maxDepth = 12
	// An object with more fields than this is taken for a dictionary.
	maxFields = 100
	// maxSamples bounds the elements of one list that are looked at.
	maxSamples = 200
	// Wildcard is the field that stands for all of a dictionary's keys.
	Wildcard = "*"
)

// Shape is the type of a value. Nil is the shape about which nothing is known. A Shape is never changed.
type Shape struct {
	// Kind is tree.Object, tree.Array, or tree.Null for a leaf.
	Kind tree.Kind
	// Types are a leaf's, in order: boolean, integer, null, number, string; or "mixed" alone.
	Types   []string
	Fields  map[string]Member
	Element *Shape
}

// Member is one field of an object.
type Member struct {
	Shape    *Shape
	Optional bool
}

// leaves holds the shapes of single values, which all answers share.
var leaves = map[string]*Shape{
	"null": {Types: []string{"null"}}, "boolean": {Types: []string{"boolean"}}, "integer": {Types: []string{"integer"}},
	"number": {Types: []string{"number"}}, "string": {Types: []string{"string"}},
}

// Of returns the shape of v.
func Of(v *tree.Value) *Shape { return of(v, 0) }

func of(v *tree.Value, depth int) *Shape {
	switch {
	case v == nil || depth > maxDepth || v.Text == secret.Mask: // a masked value may have been a number
		return nil
	case v.Kind == tree.Array:
		return &Shape{Kind: tree.Array, Element: common(v.Items, depth)}
	case v.Kind != tree.Object:
		return leaves[TypeOf(v)]
	case len(v.Keys) > maxFields || isDictionary(v.Keys):
		return dictionary(common(v.Items, depth))
	}
	fields := make(map[string]Member, len(v.Keys))
	for key, member := range v.Members {
		fields[strings.TrimRight(key, "?")] = Member{Shape: of(member, depth+1)}
	}
	return object(fields)
}

func common(items []*tree.Value, depth int) (s *Shape) {
	for _, item := range items[:min(len(items), maxSamples)] {
		s = Union(s, of(item, depth+1))
	}
	return s
}

// TypeOf names the type of v.
func TypeOf(v *tree.Value) string {
	if v.Kind == tree.Number && !strings.ContainsAny(v.Text, ".eE") {
		return "integer"
	}
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[v.Kind]
}

// isDictionary reports whether keys are data, such as ids, dates or addresses, and not a record's field names.
func isDictionary(keys []string) bool {
	data := 0
	for _, key := range keys {
		if IsID(key) || key != "" && prose.IsDigits(key[:1]) && len(key) > 3 || len(key) > 64 ||
			len(key) > 1 && strings.ContainsAny(key[1:], "@/[") {
			data++
		}
	}
	return data > 0 && data*3 >= len(keys)
}

func dictionary(values *Shape) *Shape {
	return &Shape{Kind: tree.Object, Fields: map[string]Member{Wildcard: {Shape: values}}}
}

// object folds the fields into a dictionary if one is the wildcard, or if they are too many.
func object(fields map[string]Member) *Shape {
	if _, isWild := fields[Wildcard]; !isWild && len(fields) <= maxFields {
		return &Shape{Kind: tree.Object, Fields: fields}
	}
	var values *Shape
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values = Union(values, fields[name].Shape)
	}
	return dictionary(values)
}

// Union returns the narrowest shape that covers both. Null gives way to an object or a list.
func Union(a, b *Shape) *Shape {
	switch {
	case a == nil || a.isOnly("null") && b != nil && b.Kind != tree.Null:
		return b
	case b == nil || b.isOnly("null") && a.Kind != tree.Null:
		return a
	case a.Kind != b.Kind || a.isOnly("mixed") || b.isOnly("mixed"):
		return &Shape{Types: []string{"mixed"}}
	case a.Kind == tree.Array:
		return &Shape{Kind: tree.Array, Element: Union(a.Element, b.Element)}
	case a.Kind == tree.Null && slices.Equal(a.Types, b.Types):
		return a
	case a.Kind == tree.Null:
		return leaf(slices.Concat(a.Types, b.Types))
	}
	fields := make(map[string]Member, len(a.Fields))
	for name, field := range a.Fields {
		other, shared := b.Fields[name]
		fields[name] = Member{Union(field.Shape, other.Shape), field.Optional || other.Optional || !shared}
	}
	for name, field := range b.Fields {
		if _, shared := a.Fields[name]; !shared {
			fields[name] = Member{field.Shape, true}
		}
	}
	return object(fields)
}

func leaf(types []string) *Shape {
	if slices.Contains(types, "mixed") {
		types = []string{"mixed"}
	}
	if slices.Contains(types, "number") {
		types = slices.DeleteFunc(types, func(name string) bool { return name == "integer" })
	}
	slices.Sort(types)
	return &Shape{Types: slices.Compact(types)}
}

func (s *Shape) isOnly(name string) bool { return len(s.Types) == 1 && s.Types[0] == name }

// Equal reports whether two shapes say the same.
func Equal(a, b *Shape) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && slices.Equal(a.Types, b.Types) && Equal(a.Element, b.Element) &&
		maps.EqualFunc(a.Fields, b.Fields, func(x, y Member) bool {
			return x.Optional == y.Optional && Equal(x.Shape, y.Shape)
		})
}

// Names lists an object's fields in order.
func (s *Shape) Names() []string { return slices.Sorted(maps.Keys(s.Fields)) }

// Notation writes the shape. It is nil for the nil shape.
func (s *Shape) Notation() *tree.Value {
	if s == nil {
		return nil
	}
	switch s.Kind {
	case tree.Array:
		if s.Element == nil {
			return tree.List(nil)
		}
		return tree.List([]*tree.Value{s.Element.Notation()})
	case tree.Object:
		out := &tree.Value{Kind: tree.Object}
		for _, name := range s.Names() {
			field := s.Fields[name]
			if field.Optional {
				name += "?"
			}
			member := cmp.Or(field.Shape.Notation(), tree.Text("any"))
			out.Keys, out.Items = append(out.Keys, name), append(out.Items, member)
		}
		return out
	default:
		return tree.Text(strings.Join(s.Types, "|"))
	}
}

// OfArguments writes the shape of a request's body. A short list of mixed types, as an RPC's parameters are, gets the
// type of each position.
func OfArguments(v *tree.Value) *tree.Value { return arguments(v, 0) }

func arguments(v *tree.Value, depth int) *tree.Value {
	const mostPositions = 20
	s := of(v, depth)
	switch {
	case s == nil || s.Kind == tree.Null:
		return s.Notation()
	case s.Kind == tree.Object:
		return s.Notation().Map(func(key string, member *tree.Value) *tree.Value {
			return cmp.Or(arguments(v.Get(key), depth+1), member)
		})
	case len(v.Items) > mostPositions || len(v.Items) != 1 && (s.Element == nil || !s.Element.isMixed()):
		return s.Notation()
	}
	return v.Map(func(_ string, item *tree.Value) *tree.Value {
		return cmp.Or(arguments(item, depth+1), tree.Text("any"))
	})
}

func (s *Shape) isMixed() bool {
	return s.isOnly("mixed") || len(s.Types) > 1 || s.Element != nil && s.Element.isMixed()
}

// Read is the reverse of [Shape.Notation]. What it cannot read counts as unknown.
func Read(notation *tree.Value) *Shape {
	switch {
	case notation.Is(tree.Array):
		s := &Shape{Kind: tree.Array}
		for _, item := range notation.Items {
			s.Element = Union(s.Element, Read(item))
		}
		return s
	case notation.Is(tree.Object):
		fields := make(map[string]Member, len(notation.Keys))
		for key, member := range notation.Members {
			fields[strings.TrimRight(key, "?")] = Member{Read(member), strings.HasSuffix(key, "?")}
		}
		return object(fields)
	case notation.Is(tree.String) && leaves[notation.Text] != nil:
		return leaves[notation.Text]
	case notation.Is(tree.String) && notation.Text != "any":
		return leaf(strings.Split(notation.Text, "|"))
	}
	return nil
}
