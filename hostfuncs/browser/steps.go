package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"airlock/hostfuncs"
	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/hostfuncs/egress"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// elementWait is how long a step's element may take to appear.
const elementWait = 3 * time.Second

// keyCodes lists the keys that a step may press.
var keyCodes = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
	"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46,
}

// step takes the caller's next step. The guest chooses only when.
func (s *Session) step(ctx context.Context, c abi.Command) (*abi.Result, error) {
	if err := s.checkNavigated(); err != nil {
		return nil, err
	}
	if s.pass.seen != nil || c.Step != s.pass.steps+1 || c.Step > min(len(s.grant.Steps), abi.MaxSteps) {
		return nil, hostfuncs.Violation("not-the-callers-step", "only the caller's steps are taken: once each, in order, before the first look")
	}
	if err := s.allow("callers-step"); err != nil {
		return nil, err
	}
	egress.Doing(ctx, "taking a step in the page")
	s.pass.steps++
	step, t := s.grant.Steps[c.Step-1], s.pass.traffic
	if err := s.gatherSpots(ctx); err != nil { // the step may leave this page
		return nil, err
	}
	t.locked(func() { t.step, t.typed = c.Step, t.typed || step.Action == "type" })
	err := t.tab.perform(ctx, step)
	if problem, ok := errors.AsType[*fault.Error](err); ok && problem.Code == fault.InvalidArgs {
		s.pass.steps = abi.MaxSteps // later steps count on this one
		err = fault.New(problem.Code, problem.Reason, "step %d (%s): %s", c.Step, step.Action, problem.Message).Fix("%s", problem.Hint)
	}
	return &abi.Result{}, err
}

func (t *tab) perform(ctx context.Context, step abi.Step) error {
	if step.Action == "wait" {
		return sleep(ctx, time.Duration(step.Ms)*time.Millisecond)
	}
	var outcome struct {
		Problem string
		// Aim is where a click lands. It is absent where something covers the element, and the script has clicked.
		Aim *struct{ X, Y float64 }
	}
	w, target, err := t.await(ctx, step)
	if err == nil {
		err = w.run(ctx, "act", &outcome, target, step.Action, step.Value)
	}
	switch {
	case err != nil:
		return err
	case outcome.Problem != "":
		return stepProblem(outcome.Problem, step)
	case step.Action == "type":
		return t.call(ctx, "Input.insertText", cdp.Params{"text": step.Value}, nil)
	case step.Action == "press":
		return t.press(ctx, step)
	case outcome.Aim == nil:
		return nil
	}
	mouse := func(kind, button string) error {
		return t.call(ctx, "Input.dispatchMouseEvent", cdp.Params{"type": kind, "x": outcome.Aim.X, "y": outcome.Aim.Y, "button": button, "clickCount": 1}, nil)
	}
	return errors.Join(mouse("mouseMoved", "none"), mouse("mousePressed", "left"), mouse("mouseReleased", "left"))
}

func (t *tab) press(ctx context.Context, step abi.Step) error {
	code, known := keyCodes[step.Value]
	if !known {
		return stepProblem("unknown-key", step)
	}
	key := cdp.Params{"type": "keyDown", "key": step.Value, "code": step.Value, "windowsVirtualKeyCode": code}
	switch step.Value {
	case "Enter":
		key["text"] = "\r"
	case "Space":
		key["key"], key["text"] = " ", " "
	}
	if err := t.call(ctx, "Input.dispatchKeyEvent", key, nil); err != nil {
		return err
	}
	key["type"] = "keyUp"
	return t.call(ctx, "Input.dispatchKeyEvent", key, nil)
}

// await finds a step's element. A key needs none: it goes to whatever has the focus.
func (t *tab) await(ctx context.Context, step abi.Step) (w world, target element, err error) {
	optional := step.Action == "press" && step.Selector+step.Role+step.Name == ""
	for began := time.Now(); ; {
		err = t.inPage(ctx, func(current world) (err error) {
			if w = current; !optional {
				target, err = w.find(ctx, step)
			}
			return err
		})
		if err != nil || target != "" || optional {
			return w, target, err
		}
		if time.Since(began) > elementWait {
			return w, "", stepProblem("no-element", step)
		}
		if err := sleep(ctx, busyAfter); err != nil {
			return w, "", err
		}
	}
}

func (w world) find(ctx context.Context, step abi.Step) (target element, err error) {
	if step.Selector != "" {
		if err = w.run(ctx, "query", &target, step.Selector); errors.Is(err, errThrown) {
			err = stepProblem("bad-selector", step)
		}
		return target, err
	}
	nodes, _, err := w.accessibilityTree(ctx)
	if err != nil {
		return "", err
	}
	// A part of a name will do only if it fits one element: "Delete" must not pick one of several.
	var partial []int
	wanted := foldName(step.Name)
	for _, node := range nodes {
		switch name := foldName(node.Name); {
		case step.Role != "" && !strings.EqualFold(node.Role, step.Role):
		case name == wanted || wanted == "":
			return w.resolve(ctx, node.ID)
		case strings.Contains(name, wanted):
			partial = append(partial, node.ID)
		}
	}
	if len(partial) != 1 {
		return "", nil
	}
	return w.resolve(ctx, partial[0])
}

// foldName drops case, extra space, and the private-use characters of icon fonts.
func foldName(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Co, r) }), " "))
}

func stepProblem(reason string, step abi.Step) error {
	subject := strings.TrimSpace(step.Selector + " " + step.Role + " " + step.Name)
	problem := func(format string, args ...any) *fault.Error {
		return fault.New(fault.InvalidArgs, reason, format, args...)
	}
	const pick = "Pick a control from the playbook (web_playbook_get); only the main frame is searched."
	switch reason {
	case "no-element":
		return problem("no element matches %.200q", subject).Fix(pick)
	case "bad-selector":
		return problem("%.200q is not a CSS selector", subject).Fix(pick)
	case "password-field":
		return problem("Airlock never types into a password field").Fix("The user signs in themselves, with web_browser_login (airlock login).")
	case "not-editable":
		return problem("%.200q takes no text", subject).Fix(pick)
	case "no-option":
		return problem("%.200q is not a <select> that offers %.200q", subject, step.Value).Fix("Give an option's text or value. For a menu made of other elements, click it and then the option.")
	case "unknown-key":
		return problem("%.40q is not a key that can be pressed", step.Value).Fix("Use one of %s; for text, use type.", strings.Join(slices.Sorted(maps.Keys(keyCodes)), ", "))
	}
	return problem("there is no such action").Fix("Use click, type, choose, press or wait.")
}
