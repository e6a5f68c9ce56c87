package chrome

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"strings"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/abi"
)

// chooserWait is how long a button may take to ask for a file.
const chooserWait = 3 * time.Second

// Problem names why a step could not be taken. scripts/act.js has most of the names.
type Problem string

func (p Problem) Error() string { return string(p) }

// Gesture is a step with its elements. For an upload, Value is the path of the file's copy.
type Gesture struct {
	abi.Step
	// Target is empty for a step at the focus. Goal, in GoalWorld, is where a drag ends.
	Target, Goal Element
	GoalWorld    World
	// Keyed says that the target is a code editor, whose text only its own keys can select.
	Keyed bool
	// Scrub masks the site's secrets in a text.
	Scrub func(string) string
}

// next is a script's answer. Do is what is left for the host: at X and Y if with the mouse, or a key's name.
type next struct {
	Problem         Problem
	Do, Text, Value string
	X, Y            float64
}

func (w World) ask(ctx context.Context, script string, args ...any) (n next, err error) {
	err = w.Run(ctx, script, &n, args...)
	if n.Problem != "" {
		err = n.Problem
	}
	return n, err
}

// Act takes a step with the mouse and the keyboard, as a person would. It returns what a field held before typing.
func (w World) Act(ctx context.Context, g Gesture) (before string, err error) {
	switch g.Action {
	case "upload":
		return "", w.upload(ctx, g)
	case "back":
		return "", w.back(ctx)
	}
	n, err := w.ask(ctx, "act", g.Target, g.Action, g.Value, g.At)
	switch {
	case err != nil || n.Do == "":
	case n.Do == "mouse" && g.Action == "drag":
		err = w.drag(ctx, g, n)
	case n.Do == "mouse":
		err = w.click(ctx, g.Action, n)
	case n.Do == "press":
		err = w.press(ctx, g.Value)
	case n.Do == "select":
		_, err = w.onText(ctx, n.Do, Gesture{Step: abi.Step{Old: g.Value}, Scrub: g.Scrub})
	case n.Do == "keys":
		for _, letter := range g.Value { // each is checked, since any may move the focus
			if err == nil {
				_, err = w.Act(ctx, Gesture{Step: abi.Step{Action: "press", Value: string(letter)}})
			}
		}
	case n.Do == "replace" || n.Do == "insert":
		return w.Edit(ctx, n.Do, g)
	default:
		err = w.press(ctx, n.Do)
	}
	return "", err
}

// Edit does a task of scripts/text.js in the field that the last step typed into, and returns what that held.
func (w World) Edit(ctx context.Context, task string, g Gesture) (string, error) {
	if g.Keyed {
		if err := w.press(ctx, cmp.Or(map[string]string{"darwin": "Meta+a"}[runtime.GOOS], "Control+a")); err != nil {
			return "", err
		}
	}
	n, err := w.onText(ctx, task, g)
	switch {
	case n.Do == "type":
		// Some pages read a field only when a key comes up.
		err = errors.Join(w.call(ctx, "Input.insertText", cdp.Params{"text": n.Value}, nil),
			w.call(ctx, "Input.dispatchKeyEvent", cdp.Params{"type": "keyUp", "key": "Unidentified"}, nil))
	case n.Do != "":
		err = w.press(ctx, n.Do)
	case g.Keyed && (task == "read" || err != nil): // or the next key would replace all
		err = cmp.Or(w.press(ctx, "ArrowRight"), err)
	}
	return n.Text, err
}

// onText looks for the old text only in what the guest may see, so that no secret can be spelled out by trying.
func (w World) onText(ctx context.Context, task string, g Gesture) (next, error) {
	if g.Old != "" && task != "read" {
		now, err := w.ask(ctx, "text", "read", "", "", g.Keyed)
		if err != nil || strings.Count(now.Text, g.Old) != strings.Count(g.Scrub(now.Text), g.Old) {
			return next{}, cmp.Or(err, error(Problem("no-text")))
		}
	}
	return w.ask(ctx, "text", task, g.Value, g.Old, g.Keyed)
}

// upload gives a file to a file input, or to the one that a click opens, or else drops it on the element.
func (w World) upload(ctx context.Context, g Gesture) error {
	select {
	case <-w.root.chooser: // the page opened one by itself
	default:
	}
	n, err := w.ask(ctx, "act", g.Target, g.Action, "", g.At)
	if n.Do == "mouse" {
		err = w.click(ctx, g.Action, n)
	}
	if err == nil && n.Do != "attach" {
		select {
		case input := <-w.root.chooser:
			if input.tab == w.Tab {
				g.Target, err = w.Resolve(ctx, input.node)
			}
		case <-time.After(chooserWait):
		}
	}
	var source Element
	var isTaken bool
	if err == nil {
		err = cmp.Or(w.Run(ctx, "input", &source, ""), w.Attach(ctx, source, g.Value))
	}
	if err == nil {
		err = w.Run(ctx, "files", &isTaken, g.Target, source)
	}
	if err == nil && !isTaken {
		return Problem("no-chooser")
	}
	return err
}

// Attach puts a file into a file input.
func (w World) Attach(ctx context.Context, input Element, path string) error {
	return w.call(ctx, "DOM.setFileInputFiles", cdp.Params{"objectId": input, "files": []string{path}}, nil)
}

func (t *Tab) mouse(ctx context.Context, kind, button string, count int, x, y float64) error {
	return t.input(ctx, "Input.dispatchMouseEvent",
		cdp.Params{"type": "mouse" + kind, "button": button, "clickCount": count, "x": x, "y": y})
}

func (t *Tab) click(ctx context.Context, action string, at next) error {
	button := cmp.Or(map[string]string{"rightclick": "right"}[action], "left")
	clicks := 1 + map[string]int{"hover": -1, "dblclick": 1}[action]
	err := t.mouse(ctx, "Moved", "none", 0, at.X, at.Y)
	for count := 1; count <= clicks && err == nil; count++ {
		err = cmp.Or(t.mouse(ctx, "Pressed", button, count, at.X, at.Y),
			t.mouse(ctx, "Released", button, count, at.X, at.Y))
	}
	return err
}

// drag serves both kinds: Chrome starts a native drag by itself where the page has one.
func (w World) drag(ctx context.Context, g Gesture, from next) error {
	const nudge, strides, pause = 6, 10, 25 * time.Millisecond
	at := from
	err := cmp.Or(w.click(ctx, "hover", at), w.mouse(ctx, "Pressed", "left", 1, at.X, at.Y))
	if g.To != "" { // it must be under way before the page scrolls to its goal
		err = cmp.Or(err, w.mouse(ctx, "Moved", "left", 0, at.X+nudge, at.Y), Sleep(ctx, pause))
	}
	to, problem := g.GoalWorld.ask(ctx, "act", g.Goal, "drop", "", g.ToAt)
	// It rests at the goal for a few strides, since lists make room on a timer.
	for stride := 1.0; stride <= strides+4 && err == nil && problem == nil; stride++ {
		share := min(stride/strides, 1)
		at.X, at.Y = from.X+(to.X-from.X)*share, from.Y+(to.Y-from.Y)*share
		err = cmp.Or(w.mouse(ctx, "Moved", "left", 0, at.X, at.Y), Sleep(ctx, pause))
	}
	if problem != nil { // the page may have scrolled, so it lets go outside the window
		at.X, at.Y = -1, -1
	}
	return cmp.Or(problem, err, w.mouse(ctx, "Released", "left", 1, at.X, at.Y))
}

// input sends an event. That a popup closes itself on it is no failure.
func (t *Tab) input(ctx context.Context, method string, event cdp.Params) error {
	err := t.call(ctx, method, event, nil)
	if t != t.root && (errors.Is(err, errPageGone) || IsRefusal(err)) {
		return nil
	}
	return err
}
