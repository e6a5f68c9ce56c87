package site

import (
	"fmt"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

const lookAgain = "web_page shows what can be acted on."

// problems words the host's reasons for not taking a step. ELEMENT and VALUE stand for the step's own.
var problems = map[string]struct{ what, fix string }{
	"no-element":     {"no element matches ELEMENT", lookAgain},
	"stale-element":  {"ELEMENT is no longer on the page", lookAgain},
	"bad-selector":   {"ELEMENT is not a CSS selector", lookAgain},
	"disabled":       {"ELEMENT is disabled", "The page may want a field filled in first."},
	"not-editable":   {"ELEMENT takes no text", lookAgain},
	"bad-value":      {"ELEMENT does not take VALUE", "Give a date as 2030-12-31, and a time as 23:59."},
	"not-checkable":  {"ELEMENT is not a checkbox, a radio button or a switch", "Click it."},
	"bad-scroll":     {"VALUE is not a way to scroll", "Use up, down, top or bottom."},
	"no-history":     {"there is no earlier page", "Open one with url."},
	"no-chooser":     {"ELEMENT did not ask for a file", "Name the file field, or the button that opens the chooser."},
	"unknown-action": {"there is no such action", "See the tool's description."},
	"password-field": {
		"Airlock never types into a password field",
		"The user signs in themselves, with web_browser_login (airlock login).",
	},
	"no-option": {
		"ELEMENT is not a <select> that offers VALUE",
		"Give an option's text or value. For a menu made of other elements, click it and then the option.",
	},
	"unknown-key": {
		"VALUE is not a key that can be pressed",
		"Use Enter, Tab, Escape, Space, Backspace, Delete, Home, End, PageUp, PageDown or an arrow such as " +
			"ArrowDown. For text, use type.",
	},
}

// explainProblem words the host's refusal of the step with that index. Any other error stays as it is.
func explainProblem(err error, index int, step abi.Step) error {
	failure := fault.From(err)
	problem, isKnown := problems[failure.Reason]
	if !isKnown || failure.Message != abi.StepProblem {
		return err
	}
	element := strings.Join(strings.Fields(step.Ref+" "+step.Selector+" "+step.Role+" "+step.Name), " ")
	words := strings.NewReplacer("ELEMENT", fmt.Sprintf("%.200q", element), "VALUE", fmt.Sprintf("%.200q", step.Value))
	if failure.Hint == "" {
		failure = failure.Fix("%s", problem.fix)
	}
	failure.Message = fmt.Sprintf("step %d (%s): %s", index+1, step.Action, words.Replace(problem.what))
	return failure
}
