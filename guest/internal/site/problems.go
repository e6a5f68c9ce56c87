package site

import (
	"cmp"
	"fmt"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

const lookAgain = "web_page shows what can be acted on."

// problems words the host's reasons for not taking a step. ELEMENT, VALUE and OLD stand for the step's own.
var problems = map[string]struct{ what, fix string }{
	"no-element":    {"no element matches ELEMENT", lookAgain},
	"stale-element": {"ELEMENT is no longer on the page", lookAgain},
	"no-text":       {"ELEMENT does not hold OLD", "Give the text just as the view has it, within one paragraph."},
	"repeated-text": {"ELEMENT holds OLD more than once", "Give more of the text around it."},
	"clipboard":     {"Airlock never pastes the user's clipboard", "Use type."},
	"out-of-reach": {
		"the mouse cannot reach that point of ELEMENT, or of its target",
		"Close what lies over it. at and toAt count from the element's own corner, and must lie in the window.",
	},
	"disabled":      {"ELEMENT is disabled", "The page may want a field filled in first."},
	"not-editable":  {"ELEMENT takes no text", "For a slider, drag it or press arrow keys. " + lookAgain},
	"bad-value":     {"ELEMENT does not take VALUE", "Give a date as 2030-12-31, a time as 23:59, or a notch."},
	"not-checkable": {"ELEMENT is not a checkbox, a radio button or a switch", "Click it."},
	"bad-scroll":    {"VALUE is not a way to scroll", "Use up, down, top or bottom."},
	"no-history":    {"there is no earlier page", "Open one with url."},
	"no-chooser":    {"ELEMENT takes no file", "Name the file field, the button that opens it, or a drop zone."},
	"password-field": {
		"Airlock never types into a password field",
		"The user signs in themselves, with web_browser_login (airlock login).",
	},
	"no-option": {"ELEMENT does not offer VALUE", "Give an option's text or value."},
	"unknown-key": {
		"VALUE is not a key that can be pressed",
		"Give one character, or a name such as Enter, Space, PageUp, ArrowDown or F2, after any of Control+, Shift+, " +
			"Alt+ and Meta+. For text, use type.",
	},
}

// problem is one of problems, as the host would give it.
func problem(reason string) error { return fault.New(fault.InvalidArgs, reason, "%s", abi.StepProblem) }

// explainProblem words the host's refusal of the step with that index. Any other error stays as it is.
func explainProblem(err error, index int, step abi.Step) error {
	failure := fault.From(err)
	known, isKnown := problems[failure.Reason]
	if !isKnown || failure.Message != abi.StepProblem {
		return err
	}
	quote := func(text string) string { return fmt.Sprintf("%.200q", text) }
	words := strings.NewReplacer(
		"ELEMENT", quote(subjectOf(step)), "VALUE", quote(step.Value), "OLD", quote(cmp.Or(step.Old, step.Value)))
	if failure.Hint == "" {
		failure = failure.Fix("%s", known.fix)
	}
	failure.Message = fmt.Sprintf("step %d (%s): %s", index+1, step.Action, words.Replace(known.what))
	return failure
}
