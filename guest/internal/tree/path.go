package tree

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/fault"
)

// Path leads into a value: items[0].name, items[].id, items[10:20], ["key.with.dots"].
// The empty path is the value itself.
type Path []segment

type segment struct {
	// key is a member's name, or an index.
	key string
	// spread applies the rest of the path to each item in [from, to); to is negative for no end.
	spread   bool
	from, to int
}

// ParsePath reads a path. A leading "$" or "." is ignored, and "*" means "[]".
func ParsePath(text string) (Path, error) {
	var path Path
	rest := strings.TrimSpace(text)
	if rest == "$" || strings.HasPrefix(rest, "$.") || strings.HasPrefix(rest, "$[") {
		rest = rest[1:]
	}
	for rest != "" && rest != "." {
		var next segment
		var ok bool
		next, rest, ok = cutSegment(strings.TrimPrefix(rest, "."))
		if !ok {
			return nil, fault.New(fault.InvalidArgs, "bad-path", "%.200q is not a path", text).
				Fix(`Write it like items[0].name, items[].id, items[10:20] or ["key.with.dots"].`)
		}
		path = append(path, next)
	}
	return path, nil
}

func cutSegment(text string) (s segment, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(text, "[")
	if !bracketed {
		end := strings.IndexAny(text+".", ".[")
		return segment{key: text[:end], spread: text[:end] == "*", to: -1}, text[end:], end > 0
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, err := strconv.Unquote(quoted)
		rest, ok = strings.CutPrefix(inner[len(quoted):], "]")
		return segment{key: key}, rest, ok && err == nil
	}
	inner, rest, ok = strings.Cut(inner, "]")
	from, to, isRange := strings.Cut(inner, ":")
	if !isRange && inner != "" && inner != "*" {
		_, err := strconv.Atoi(inner)
		return segment{key: inner}, rest, ok && err == nil
	}
	s = segment{spread: true, to: -1}
	return s, rest, ok && (!isRange || readBound(from, &s.from) && readBound(to, &s.to))
}

func readBound(text string, bound *int) bool {
	if text == "" {
		return true
	}
	n, err := strconv.Atoi(text)
	*bound = n
	return err == nil && n >= 0
}

// Join returns the text of the path to a member of what parent leads to.
func Join(parent, key string) string {
	if key == "" || key == "*" || key == "$" || strings.ContainsAny(key, ".[] ") {
		return parent + "[" + strconv.Quote(key) + "]"
	}
	if parent == "" {
		return key
	}
	return parent + "." + key
}

// Head returns the name that the path starts with, and the rest.
func (p Path) Head() (string, Path) {
	if len(p) == 0 || p[0].spread {
		return "", p
	}
	return p[0].key, p[1:]
}

// StartsInList reports whether the path begins with an index or a range.
func (p Path) StartsInList() bool {
	if len(p) == 0 {
		return false
	}
	_, err := strconv.Atoi(p[0].key)
	return p[0].spread || err == nil
}

// Find returns what the path leads to in v, or nil.
func (p Path) Find(v *Value) *Value { return p.find(v, false) }

// Select is Find, but where the path ends in all the members of an object, each comes with its key.
func (p Path) Select(v *Value) *Value { return p.find(v, true) }

func (p Path) find(v *Value, keyed bool) *Value {
	if len(p) == 0 || v == nil {
		return v
	}
	if !p[0].spread {
		return p[1:].find(v.child(p[0].key), keyed)
	}
	if keyed && len(p) == 1 && v.Is(Object) {
		v = v.entries()
	}
	if !v.Is(Array) && !v.Is(Object) {
		return nil
	}
	to := len(v.Items)
	if p[0].to >= 0 {
		to = min(to, p[0].to)
	}
	flatten := slices.ContainsFunc(p[1:], func(later segment) bool { return later.spread })
	items, found := v.Items[min(p[0].from, to):to], List([]*Value{})
	found.Open = v.Open && (p[0].to < 0 || p[0].to > to || to > 0 && v.Items[to-1].Open)
	matched := len(items) == 0 && !found.Open
	for _, item := range items {
		if value := p[1:].find(item, keyed); value != nil && flatten {
			found.Items, matched = append(found.Items, value.Items...), true
		} else if value != nil {
			found.Items, matched = append(found.Items, value), true
		}
	}
	if !matched {
		return nil
	}
	return found
}

// entries lists an object's members: a record with "key" before its fields, anything else as "key" and "value".
func (v *Value) entries() *Value {
	name := "key"
	for slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Get(name) != nil }) {
		name = "_" + name
	}
	list := &Value{Kind: Array, Open: v.Open}
	for key, member := range v.Members {
		entry := &Value{
			Kind: Object, Open: member.Open, Keys: []string{name, "value"}, Items: []*Value{Text(key), member},
		}
		if member.Is(Object) {
			entry.Keys, entry.Items = append(entry.Keys[:1], member.Keys...), append(entry.Items[:1], member.Items...)
		}
		list.Items = append(list.Items, entry)
	}
	return list
}

func (v *Value) child(key string) *Value {
	if v.Kind != Array {
		return v.Get(key)
	}
	index, err := strconv.Atoi(key)
	if index < 0 && !v.Open { // the end of an open list is not known
		index += len(v.Items)
	}
	if err != nil || index < 0 || index >= len(v.Items) {
		return nil
	}
	return v.Items[index]
}

// Set returns a copy of v with member at the path, whose segments are all read as names.
func (p Path) Set(v, member *Value) *Value {
	if len(p) == 0 {
		return member
	}
	return v.With(p[0].key, p[1:].Set(v.Get(p[0].key), member))
}

// Nearest says what v holds where the path stops matching, for an error's hint.
func (p Path) Nearest(v *Value) string {
	for _, s := range p {
		if v == nil {
			break
		}
		next := v.child(s.key)
		if s.spread && len(v.Items) > 0 {
			next = v.Items[0]
		}
		if next == nil {
			break
		}
		v = next
	}
	switch {
	case v.IsOpen():
		return "The answer is too long, and only its start was read. Ask the site for less, or get all of it with save."
	case v.Is(Object):
		return "The nearest object has: " + prose.List(v.Keys, 400) + "."
	case v.Is(Array):
		return "The nearest value is a list of " + strconv.Itoa(len(v.Items)) + "; use [0] for one item or [] for all."
	}
	return "The nearest value has no members."
}

// At returns what the path's text leads to in v; nil if nothing, or if the text is no path.
// A member of that very name comes first, since a column may be called "No.".
func (v *Value) At(text string) *Value {
	if member := v.Get(text); member != nil && text != "" && text != "*" {
		return member
	}
	path, err := ParsePath(text)
	if err != nil {
		return nil
	}
	return path.Find(v)
}
