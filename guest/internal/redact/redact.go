// Package redact masks the secrets that the host cannot know of, by their field's name and their look.
// It is a best effort, and spares what merely looks random, since ids do too.
package redact

import (
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/secret"
)

// Value returns a copy of v with its secrets masked.
func Value(v *tree.Value) *tree.Value { return names{}.value(v, false) }

// Pair reports whether a header, a query key or a form field holds a secret.
func Pair(name, value string) bool {
	return secret.Named(name) || isKey(name, value) || strings.Contains(value, secret.Mask) || Text(value) != value
}

// isKey covers the names that are secret only when their value looks it.
func isKey(name, value string) bool {
	if len(value) == 40 && prose.Fold(name) == "hash" && strings.Trim(value, "0123456789abcdef") == "" {
		return false // the SHA-1 by which a commit or a torrent goes
	}
	return len(value) >= 16 && prose.OneOf(prose.Fold(name), "key keys tokens hash salt ticket code") &&
		secret.Opaque(value)
}

// names remembers verdicts, because the records of a list repeat their field names.
type names map[string]bool

func (n names) secret(name string) bool {
	verdict, known := n[name]
	if !known {
		verdict = secret.Named(name)
		n[name] = verdict
	}
	return verdict
}

// value masks v. Inside an object with a secret's name, long words are taken for secrets too.
func (n names) value(v *tree.Value, inside bool) *tree.Value {
	if v.Is(tree.String) {
		if inside && len(v.Text) >= 16 && !strings.Contains(v.Text, " ") {
			return tree.Text(secret.Mask)
		}
		if masked := Text(v.Text); masked != v.Text {
			return tree.Text(masked)
		}
	}
	out := v.Map(func(key string, item *tree.Value) *tree.Value {
		// Settings often come as {"name": "apiKey", "value": "…"}.
		labelled := key == "value" && (n.secret(v.Get("name").Scalar()) || n.secret(v.Get("key").Scalar()))
		if labelled || n.secret(key) || isKey(key, item.Scalar()) {
			return n.mask(item)
		}
		return n.value(item, inside)
	})
	if out.Is(tree.Object) {
		for i, key := range out.Keys {
			out.Keys[i] = maskLooks(key)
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
