package shape

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

// Change is one difference between a known shape and a new answer's.
type Change struct {
	Text string
	// Breaking says that a field went or changed its type. A new field breaks nothing.
	Breaking bool
	// Absent says that a field is missing beside others that are still there, as an optional one would be.
	Absent bool
}

// Diff lists field by field how now differs from known. Nulls, empty lists and absent optional
// fields say nothing about the API, so they are no change.
func Diff(known, now *Shape) []Change { return diff("", known, now) }

func diff(path string, known, now *Shape) []Change {
	was, is := known.family(), now.family()
	switch {
	case len(was) == 0 || len(is) == 0:
		return nil
	case !slices.ContainsFunc(is, func(name string) bool { return slices.Contains(was, name) }):
		types := " from " + strings.Join(was, "|") + " to " + strings.Join(is, "|")
		return []Change{{Text: "changed " + cmp.Or(path, "the answer") + types, Breaking: true}}
	case known.Kind == tree.Array:
		return diff(path+"[]", known.Element, now.Element)
	}
	knownValues, wasDictionary := known.Fields[Wildcard]
	values, isDictionary := now.Fields[Wildcard]
	if wasDictionary || isDictionary {
		return diff(strings.TrimPrefix(path+".*", "."), knownValues.Shape, values.Shape)
	}
	var changes []Change
	overlaps := len(now.Fields) == 0 || slices.ContainsFunc(now.Names(), func(name string) bool {
		_, present := known.Fields[name]
		return present
	})
	for _, name := range known.Names() {
		at := tree.Join(path, name)
		if field, present := now.Fields[name]; present {
			changes = append(changes, diff(at, known.Fields[name].Shape, field.Shape)...)
		} else if !known.Fields[name].Optional {
			changes = append(changes, Change{Text: "removed " + at, Breaking: true, Absent: overlaps})
		}
	}
	for _, name := range now.Names() {
		if _, present := known.Fields[name]; !present {
			changes = append(changes, Change{Text: "added " + tree.Join(path, name)})
		}
	}
	return changes
}

// family names the types that a reader must tell apart. It is empty where any value would do.
func (s *Shape) family() (names []string) {
	switch {
	case s == nil:
		return nil
	case s.Kind == tree.Array:
		return []string{"array"}
	case s.Kind == tree.Object:
		return []string{"object"}
	}
	for _, name := range s.Types {
		if name == "integer" {
			name = "number"
		}
		if prose.OneOf(name, "boolean number string") {
			names = append(names, name)
		}
	}
	return names
}
