// Package tree holds a JSON value with its members in order and its numbers as written, so that a
// 64-bit id survives the way from one answer to the next request. Start with [Parse].
package tree

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/prose"
)

// Kind is a value's JSON type.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Boolean
	Number
	String
	Array
	Object
)

// Beyond these a value counts as cut short. They bound the guest's memory and stack.
const (
	maxValues = 500_000
	maxDepth  = 200
)

var errTooLarge = errors.New("the JSON value is too large or too deep")

// Value is a JSON value. A nil *Value stands for one that is absent, and can be read.
type Value struct {
	Kind Kind
	// Open marks an array or object whose end was not read, so that it may have more items.
	Open bool
	// Text is a string's content, or a number or boolean as written.
	Text string
	// Keys names an object's Items.
	Keys  []string
	Items []*Value
}

// Text returns a string value.
func Text(text string) *Value { return &Value{Kind: String, Text: text} }

// Int returns a number value.
func Int(n int) *Value { return &Value{Kind: Number, Text: strconv.Itoa(n)} }

// Bool returns a boolean value.
func Bool(b bool) *Value { return &Value{Kind: Boolean, Text: strconv.FormatBool(b)} }

// List returns an array value.
func List(items []*Value) *Value { return &Value{Kind: Array, Items: items} }

// Parse reads text. Where the JSON breaks off, it returns what came before and whole is false.
// Text that is not JSON gives nil.
func Parse(text string) (value *Value, whole bool) {
	text = strings.TrimPrefix(text, "\ufeff")
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	p := parser{decoder: jsontext.NewDecoder(strings.NewReader(text), lenient...), size: int64(len(text))}
	value, err := p.value(0)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, errTooLarge) {
		return value, false
	}
	if err != nil || strings.TrimSpace(text[p.decoder.InputOffset():]) != "" {
		return nil, false
	}
	return value, true
}

// From reads JSON that is known to be valid or empty.
func From(raw jsontext.Value) *Value {
	if len(raw) == 0 {
		return nil
	}
	value, _ := Parse(string(raw))
	return value
}

type parser struct {
	decoder *jsontext.Decoder
	size    int64
	values  int
}

func (p *parser) value(depth int) (*Value, error) {
	p.values++
	if p.values > maxValues || depth > maxDepth {
		return nil, errTooLarge
	}
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return p.container(&Value{Kind: Object}, '}', depth)
	case '[':
		return p.container(&Value{Kind: Array}, ']', depth)
	case '"':
		return Text(token.String()), nil
	case '0':
		if depth > 0 && p.decoder.InputOffset() == p.size {
			return nil, io.ErrUnexpectedEOF // more digits may have followed
		}
		return &Value{Kind: Number, Text: token.String()}, nil
	case 't', 'f':
		return &Value{Kind: Boolean, Text: token.String()}, nil
	default:
		return &Value{}, nil
	}
}

func (p *parser) container(v *Value, end jsontext.Kind, depth int) (*Value, error) {
	v.Open = true
	for p.decoder.PeekKind() != end {
		var key string
		if v.Kind == Object {
			token, err := p.decoder.ReadToken()
			if err != nil {
				return v, err
			}
			key = token.String()
		}
		item, err := p.value(depth + 1)
		// Half a record would look like one that lacks fields, so it is kept only if it is the first.
		if err == nil || item != nil && (v.Kind == Object || len(v.Items) == 0) {
			v.Items = append(v.Items, item)
			if v.Kind == Object {
				v.Keys = append(v.Keys, key)
			}
		}
		if err != nil {
			return v, err
		}
	}
	_, err := p.decoder.ReadToken()
	v.Open = err != nil
	return v, err
}

// Is reports whether v is present and of that kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// IsScalar reports whether v is a string, a number or a boolean.
func (v *Value) IsScalar() bool { return v.Is(String) || v.Is(Number) || v.Is(Boolean) }

// IsOpen reports whether v is present and lacks its end.
func (v *Value) IsOpen() bool { return v != nil && v.Open }

// Scalar is the text of a string, a number or a boolean, and empty for all else.
func (v *Value) Scalar() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// Plain is the text of a scalar, and the JSON of any other value.
func (v *Value) Plain() string {
	if v.IsScalar() {
		return v.Text
	}
	return v.String()
}

// Get returns an object's member, or nil.
func (v *Value) Get(key string) *Value {
	if v != nil {
		if at := slices.Index(v.Keys, key); at >= 0 {
			return v.Items[at]
		}
	}
	return nil
}

// Members iterates over an object's members.
func (v *Value) Members(yield func(string, *Value) bool) {
	for i := 0; v != nil && i < len(v.Keys); i++ {
		if !yield(v.Keys[i], v.Items[i]) {
			return
		}
	}
}

// Elements returns an array's elements; any other value that is present stands for itself alone.
func (v *Value) Elements() []*Value {
	switch {
	case v == nil || v.Kind == Null:
		return nil
	case v.Kind == Array:
		return v.Items
	}
	return []*Value{v}
}

// With returns a copy of the object v with one member set. Any other v counts as an empty object.
func (v *Value) With(key string, member *Value) *Value {
	out := &Value{Kind: Object}
	if v.Is(Object) {
		out.Keys, out.Items = slices.Clone(v.Keys), slices.Clone(v.Items)
	}
	if at := slices.Index(out.Keys, key); at >= 0 {
		out.Items[at] = member
	} else {
		out.Keys, out.Items = append(out.Keys, key), append(out.Items, member)
	}
	return out
}

// Map returns a copy of a container with each item replaced by change's result, or dropped for nil.
// The key is empty in an array. Other values come back as they are.
func (v *Value) Map(change func(key string, item *Value) *Value) *Value {
	if !v.Is(Object) && !v.Is(Array) {
		return v
	}
	out := &Value{Kind: v.Kind, Open: v.Open}
	out.Keys, out.Items = slices.Grow(out.Keys, len(v.Keys)), slices.Grow(out.Items, len(v.Items))
	for i, item := range v.Items {
		key := ""
		if v.Kind == Object {
			key = v.Keys[i]
		}
		item = change(key, item)
		if item == nil {
			continue
		}
		out.Items = append(out.Items, item)
		if v.Kind == Object {
			out.Keys = append(out.Keys, key)
		}
	}
	return out
}

// Only returns a copy of the object v with the members that keep accepts.
func (v *Value) Only(keep func(key string, member *Value) bool) *Value {
	return v.Map(func(key string, member *Value) *Value {
		if keep(key, member) {
			return member
		}
		return nil
	})
}

// Overlay returns base with over laid on it: objects merge member by member, all else is replaced.
func Overlay(base, over *Value) *Value {
	if over == nil {
		return base
	}
	if !base.Is(Object) || !over.Is(Object) {
		return over
	}
	for key, member := range over.Members {
		base = base.With(key, Overlay(base.Get(key), member))
	}
	return base
}

// IsBigInteger reports whether text is a whole number that a float64, and so JavaScript, may round.
func IsBigInteger(text string) bool {
	const largestSafe = "9007199254740991"
	digits := strings.TrimPrefix(text, "-")
	return (len(digits) > len(largestSafe) || len(digits) == len(largestSafe) && digits > largestSafe) &&
		digits[0] != '0' && prose.IsDigits(digits)
}

// Portable returns v with its big integers as strings, which every client reads exactly.
func (v *Value) Portable() *Value {
	if v.Is(Number) && IsBigInteger(v.Text) {
		return Text(v.Text)
	}
	return v.Map(func(_ string, item *Value) *Value { return item.Portable() })
}

// UnmarshalJSONFrom lets a Value stand in a struct that is decoded.
func (v *Value) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	parsed, err := (&parser{decoder: decoder}).value(0)
	if err == nil {
		*v = *parsed
	}
	return err
}

// MarshalJSON lets a Value stand in a struct that is encoded.
func (v *Value) MarshalJSON() ([]byte, error) { return v.Raw(), nil }
