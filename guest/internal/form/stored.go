package form

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// wasField is a field that a filling changes, as it was before.
type wasField struct {
	state string
	// replaces says that the value was surely a record's. A form that makes a new record, or adds a note to one, is
	// the same again after it was sent.
	replaces bool
	edit     *abi.Edit
}

func isText(c abi.Control) bool {
	return !prose.OneOf(c.Type, "hidden submit file password select checkbox radio color range")
}

func (f *filler) changedFields() map[string]wasField {
	fields := map[string]wasField{}
	hasText := slices.ContainsFunc(f.Controls, func(c abi.Control) bool { return isText(c) && c.Value != "" })
	fillsEmpty := slices.ContainsFunc(f.changes, func(change abi.Change) bool {
		c := f.Controls[change.Control-1]
		return isText(c) && c.Value == ""
	})
	for _, change := range f.changes {
		c := f.Controls[change.Control-1]
		was := wasField{edit: change.Edit, replaces: hasText && !fillsEmpty && c.Type != "password"}
		for _, same := range f.Controls {
			if same.Name == c.Name {
				chosen := slices.DeleteFunc(slices.Clone(same.Options), func(o abi.Option) bool { return !o.Selected })
				was.state += fmt.Sprint(same.Checked, chosen, same.Value)
			}
		}
		fields[c.Name] = was
	}
	return fields
}

// Stored compares a filling with the same one made again on a fresh reading. A field that needs no change has the new
// value. It counts nothing where the form cannot tell.
func (filled *Filled) Stored(again *Filled) (stored abi.Stored) {
	isTelling := true
	for name, was := range filled.changed {
		switch now, needsChange := again.changed[name]; {
		case !needsChange || was.edit != nil && now.state != was.state && strings.Contains(now.state, was.edit.New):
			stored.New++
		case !was.replaces:
			isTelling = false
		case now.state == was.state:
			stored.Old++
		default:
			stored.Other++
		}
	}
	if !isTelling && stored.New == 0 {
		return abi.Stored{}
	}
	return stored
}
