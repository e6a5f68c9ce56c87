package chrome

import (
	"context"
	"errors"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
)

// chooserWait is how long a button may take to ask for a file.
const chooserWait = 3 * time.Second

// Problem names why a step could not be taken. scripts/act.js has most of the names.
type Problem string

func (p Problem) Error() string { return string(p) }

var keyCodes = map[string]int{
	"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "PageUp": 33, "PageDown": 34, "End": 35,
	"Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46,
}

// Act takes a step with the mouse and the keyboard, as a person would. For an upload, value is the file's path.
func (w World) Act(ctx context.Context, target Element, action, value string) error {
	var next struct {
		Problem Problem
		// Do is what is left for the host to do, at X and Y if with the mouse.
		Do   string
		X, Y float64
	}
	select {
	case <-w.root.chooser: // the page opened one by itself
	default:
	}
	given := value
	if action == "upload" {
		given = ""
	}
	err := w.Run(ctx, "act", &next, target, action, given)
	switch {
	case err != nil:
		return err
	case next.Problem != "":
		return next.Problem
	case next.Do == "type":
		// Some pages read a field only when a key comes up.
		return errors.Join(w.call(ctx, "Input.insertText", cdp.Params{"text": value}, nil),
			w.call(ctx, "Input.dispatchKeyEvent", cdp.Params{"type": "keyUp", "key": "Unidentified"}, nil))
	case next.Do == "press":
		return w.press(ctx, value)
	case next.Do == "attach":
		return w.Attach(ctx, target, value)
	case next.Do == "mouse":
		err = w.mouse(ctx, action, next.X, next.Y)
	}
	if err != nil || action != "upload" {
		return err
	}
	select {
	case input := <-w.root.chooser:
		if input.tab == w.Tab {
			return w.call(ctx, "DOM.setFileInputFiles",
				cdp.Params{"backendNodeId": input.node, "files": []string{value}}, nil)
		}
	case <-time.After(chooserWait):
	}
	return Problem("no-chooser")
}

// Attach puts a file into a file input.
func (w World) Attach(ctx context.Context, input Element, path string) error {
	return w.call(ctx, "DOM.setFileInputFiles", cdp.Params{"objectId": input, "files": []string{path}}, nil)
}

func (t *Tab) mouse(ctx context.Context, action string, x, y float64) error {
	button, clicks := "left", 1
	switch action {
	case "hover":
		clicks = 0
	case "dblclick":
		clicks = 2
	case "rightclick":
		button = "right"
	}
	events := []cdp.Params{{"type": "mouseMoved"}}
	for count := 1; count <= clicks; count++ {
		for _, kind := range []string{"mousePressed", "mouseReleased"} {
			events = append(events, cdp.Params{"type": kind, "button": button, "clickCount": count})
		}
	}
	for _, event := range events {
		event["x"], event["y"] = x, y
		if err := t.input(ctx, "Input.dispatchMouseEvent", event); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tab) press(ctx context.Context, name string) error {
	code, known := keyCodes[name]
	if !known {
		return Problem("unknown-key")
	}
	key := cdp.Params{"type": "keyDown", "key": name, "code": name, "windowsVirtualKeyCode": code}
	switch name {
	case "Enter":
		key["text"] = "\r"
	case "Space":
		key["key"], key["text"] = " ", " "
	}
	if err := t.input(ctx, "Input.dispatchKeyEvent", key); err != nil {
		return err
	}
	key["type"] = "keyUp"
	return t.input(ctx, "Input.dispatchKeyEvent", key)
}

// input sends an event. That a popup closes itself on it is no failure.
func (t *Tab) input(ctx context.Context, method string, event cdp.Params) error {
	err := t.call(ctx, method, event, nil)
	if t != t.root && (errors.Is(err, errPageGone) || IsRefusal(err)) {
		return nil
	}
	return err
}
