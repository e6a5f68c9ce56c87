package judged_test

import (
	"slices"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

// The lookup finds a record that is on no list's first page, and the edit renames another.
var (
	soughtTitle, soughtSerial = realapp.Title(42), "SN-1554"
	oldTitle, newTitle        = realapp.Title(14), "改名 14"
)

// lookup is how a person who starts on a page gets soughtSerial to show.
type lookup struct {
	page  string
	steps []object
}

// edit is how a person who starts on a page changes oldTitle to newTitle.
type edit struct {
	page  string
	steps []object
	// stamps are what the app itself records of each change.
	stamps []ignored
}

func step(action, role, name string) object {
	if role == "" {
		return object{"action": action, "name": name}
	}
	return object{"action": action, "role": role, "name": name}
}

func click(role, name string) object { return step("click", role, name) }

func typeInto(name, text string) object { return object{"action": "type", "name": name, "value": text} }

// typeAt is for a field that has no name of its own.
func typeAt(selector, text string) object {
	return object{"action": "type", "selector": selector, "value": text}
}

var enter = object{"action": "press", "value": "Enter"}

// countQuestions does two everyday jobs for a user who says yes, and fails if they cost too much attention.
func countQuestions(t *testing.T, in *instance) {
	a := in.newAgent(t)
	before := len(a.session.Questions())
	a.nameReads(t)
	// Either job could be the first, so each counts this question.
	forReads := a.session.Questions()[before:]

	do := func(t *testing.T, path string, steps []object, most int) shown {
		before := len(a.session.Questions())
		page := a.takeSteps(t, path, steps)
		questions := slices.Concat(forReads, a.session.Questions()[before:])
		for i, question := range questions {
			t.Logf("question %d:\n%s", i+1, question)
		}
		if len(questions) > most {
			t.Errorf("the user was asked %d questions, want at most %d", len(questions), most)
		}
		page.OK(t)
		return page
	}
	t.Run("lookup", func(t *testing.T) {
		do(t, in.lookup.page, in.lookup.steps, 1)
		lab.Contains(t, a.wholeView(t, shown{Truncated: true}), soughtSerial)
		if changes := in.changes(t); !changes.isEmpty() {
			t.Errorf("the lookup changed the data:\n%s", changes)
			in.reset(t)
		}
	})
	t.Run("edit", func(t *testing.T) {
		page := do(t, in.edit.page, in.edit.steps, 2)
		changes := compare(in.seed.without(in.edit.stamps), in.dump(t).without(in.edit.stamps))
		if len(changes.gone) != 1 || len(changes.added) != 1 ||
			changes.added[0] != strings.Replace(changes.gone[0], oldTitle, newTitle, 1) {
			t.Errorf("want only the title changed to %q, got:\n%s\nafter: %.1500s", newTitle, changes, page.Text)
		}
	})
}
