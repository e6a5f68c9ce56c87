// Package redact masks the secrets that the host cannot know of, by their field's name and their look. It is a best
// effort, and spares what merely looks random, since ids do too.
//
// Masking happens as a site's data comes in, at [Message]. On the way out would be too late: select, find, where and
// every cut part a value from the name that gives it away, and the site's words are by then mixed with Airlock's own.
package redact

import (
	"reflect"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/secret"
)

// unmasked names the fields that [Message] leaves alone. Masking their text could break its syntax, so the one
// function that parses each masks what it has parsed.
var unmasked = map[string]bool{
	"Answer.Body": true, "Converted.Text": true, // replay.Reply
	"Exchange.Body": true, "Exchange.Response": true, // infer.Endpoints
	"Document.Nodes": true, // view.Render
	"Answer.Headers": true, // never shown, and the link to the next page must stay whole
	"SavedFile.Path": true, // of no use unless it is exact
}

// Message masks, in place, every string in the struct that message points to. A new field needs no change here.
func Message(message any) { maskStrings(reflect.ValueOf(message)) }

func maskStrings(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(Text(v.String()))
	case reflect.Pointer:
		maskStrings(v.Elem())
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			maskStrings(v.Index(i))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			copied := reflect.New(value.Type()).Elem()
			copied.Set(value)
			maskStrings(copied)
			v.SetMapIndex(key, copied)
		}
	case reflect.Struct:
		if c, ok := reflect.TypeAssert[*abi.Control](v.Addr()); ok {
			maskControl(c)
		}
		for field, value := range v.Fields() {
			if field.IsExported() && !unmasked[v.Type().Name()+"."+field.Name] {
				maskStrings(value)
			}
		}
	default:
	}
}

// maskControl masks a field's value by its name. That of a box or a button is only a choice, such as auth=ldap.
func maskControl(c *abi.Control) {
	isChoice := prose.OneOf(c.Type, "checkbox radio submit")
	if c.Value != "" && !isChoice && (secret.Named(c.Name) || isKey(c.Name, c.Value)) {
		c.Value = secret.Mask
	}
}

// Pair reports whether a header, a query key or a form field holds a secret, masked or not. The name may be empty.
func Pair(name, value string) bool {
	return secret.Named(name) || isKey(name, value) || strings.Contains(value, secret.Mask) || Text(value) != value
}

// keyNames are a secret's only where the value looks random.
const keyNames = "key keys tokens hash salt ticket code"

func isKey(name, value string) bool {
	if len(value) == 40 && prose.Fold(name) == "hash" && strings.Trim(value, "0123456789abcdef") == "" {
		return false // the SHA-1 by which a commit or a torrent goes
	}
	return len(value) >= 16 && prose.OneOf(prose.Fold(name), keyNames) && secret.Opaque(value)
}

// Value returns v with its secrets masked. The two share the parts that hold none.
func Value(v *tree.Value) *tree.Value { return names{}.value(v, false) }

// names remembers which names are a secret's, because the records of a list repeat theirs.
type names map[string]bool

func (n names) secret(name string) bool {
	isSecret, known := n[name]
	if !known {
		isSecret = secret.Named(name)
		n[name] = isSecret
	}
	return isSecret
}

// value masks v. Inside an object with a secret's name, long words are taken for secrets too.
func (n names) value(v *tree.Value, inside bool) *tree.Value {
	if v == nil {
		return nil
	}
	if v.Is(tree.String) {
		if inside && len(v.Text) >= 16 && !strings.Contains(v.Text, " ") {
			return tree.Text(secret.Mask)
		}
		if masked := Text(v.Text); masked != v.Text {
			return tree.Text(masked)
		}
	}
	out := v
	for i, item := range v.Items {
		var key string
		if v.Is(tree.Object) {
			key = v.Keys[i]
		}
		// Settings often come as {"name": "apiKey", "value": "…"}.
		isLabelled := key == "value" && (n.secret(v.Get("name").Scalar()) || n.secret(v.Get("key").Scalar()))
		var masked *tree.Value
		if isLabelled || n.secret(key) || isKey(key, item.Scalar()) {
			masked = n.mask(item)
		} else {
			masked = n.value(item, inside)
		}
		maskedKey := key
		if len(key) >= shortestLook {
			maskedKey = Text(key)
		}
		if out == v && (masked != item || maskedKey != key) {
			out = v.Map(func(_ string, item *tree.Value) *tree.Value { return item })
		}
		out.Items[i] = masked
		if maskedKey != key {
			out.Keys[i] = maskedKey
		}
	}
	return out
}

func (n names) mask(v *tree.Value) *tree.Value {
	switch {
	case v.Is(tree.Array):
		return v.Map(func(_ string, item *tree.Value) *tree.Value { return n.mask(item) })
	case v.Is(tree.Object):
		return n.value(v, true)
	case v.Is(tree.String) && v.Text != "", v.Is(tree.Number) && len(v.Text) >= 4:
		return tree.Text(secret.Mask)
	}
	return v
}
