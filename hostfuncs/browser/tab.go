package browser

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"airlock/hostfuncs/browser/internal/cdp"
)

// scripts holds every script that is ever run in a page. Each file is one function.
//
//go:embed scripts/*.js
var scripts embed.FS

const busyAfter = 100 * time.Millisecond

var (
	errPageGone = errors.New("the page crashed or closed itself")
	errThrown   = errors.New("the script threw an exception")
)

// tab is a top-level page. Its id is also its main frame's.
type tab struct {
	chrome      *chrome
	id, session string
	gone        <-chan struct{}
}

// element is a script's handle on a DOM node.
type element string

func (c *chrome) newTab(ctx context.Context) (*tab, error) {
	var ids struct{ TargetID, SessionID string }
	if err := c.Call(ctx, "", "Target.createTarget", cdp.Params{"url": "about:blank", "newWindow": true}, &ids); err != nil {
		return nil, err
	}
	if err := c.Call(ctx, "", "Target.attachToTarget", cdp.Params{"targetId": ids.TargetID, "flatten": true}, &ids); err != nil {
		return nil, err
	}
	c.mu.Lock()
	t := &tab{chrome: c, id: ids.TargetID, session: ids.SessionID, gone: c.pages[ids.TargetID]}
	c.mu.Unlock()
	if c.visible {
		return t, nil
	}
	return t, errors.Join(t.call(ctx, "Page.enable", nil, nil), t.call(ctx, "Network.setUserAgentOverride", cdp.Params{"userAgent": c.userAgent}, nil))
}

// lifetime ends when the page goes, since Chrome leaves the calls of a crashed page unanswered.
func (t *tab) lifetime(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		select {
		case <-t.gone:
			cancel(errPageGone)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

func (t *tab) call(ctx context.Context, method string, params cdp.Params, result any) error {
	ctx, cancel := t.lifetime(ctx)
	defer cancel()
	return t.chrome.Call(ctx, t.session, method, params, result)
}

// busy reports whether the page's main thread is slow to answer.
func (t *tab) busy(ctx context.Context) (bool, error) {
	ping, cancel := context.WithTimeout(ctx, busyAfter)
	defer cancel()
	_, err := t.address(ping)
	if ctx.Err() == nil && ping.Err() != nil || isRefusal(err) {
		return true, nil
	}
	return false, err
}

func (t *tab) address(ctx context.Context) (string, error) {
	var tree struct {
		FrameTree struct{ Frame struct{ URL string } }
	}
	err := t.call(ctx, "Page.getFrameTree", nil, &tree)
	return tree.FrameTree.Frame.URL, err
}

// navigate returns Chrome's name for the failure, if the page did not load.
func (t *tab) navigate(ctx context.Context, url string) (failure string, err error) {
	var result struct{ ErrorText string }
	err = t.call(ctx, "Page.navigate", cdp.Params{"url": url}, &result)
	return result.ErrorText, err
}

// world is an isolated world: it shares the page's DOM, and none of its scripts' variables or patches.
type world struct {
	*tab
	context int
}

// world is good until the page navigates.
func (t *tab) world(ctx context.Context) (world, error) {
	var created struct{ ExecutionContextID int }
	err := t.call(ctx, "Page.createIsolatedWorld", cdp.Params{"frameId": t.id, "worldName": "airlock"}, &created)
	return world{t, created.ExecutionContextID}, err
}

// inPage runs f in the page's world, and again if the page navigates under it.
func (t *tab) inPage(ctx context.Context, f func(world) error) error {
	for tries := 1; ; tries++ {
		w, err := t.world(ctx)
		if err == nil {
			err = f(w)
		}
		if !isRefusal(err) || tries == 5 {
			return err
		}
		if err := sleep(ctx, busyAfter); err != nil {
			return err
		}
	}
}

// run calls a script with args, and decodes what it returns into result, which may be an *element.
func (w world) run(ctx context.Context, script string, result any, args ...any) error {
	source, err := scripts.ReadFile("scripts/" + script + ".js")
	if err != nil {
		return err
	}
	arguments := make([]cdp.Params, len(args))
	for i, arg := range args {
		arguments[i] = cdp.Params{"value": arg}
		if handle, ok := arg.(element); ok && handle != "" {
			arguments[i] = cdp.Params{"objectId": handle}
		}
	}
	handle, wantsHandle := result.(*element)
	var outcome struct {
		Result struct {
			Value    json.RawMessage
			ObjectID element
		}
		ExceptionDetails *struct{}
	}
	err = w.call(ctx, "Runtime.callFunctionOn", cdp.Params{
		"functionDeclaration": string(source), "executionContextId": w.context, "arguments": arguments,
		"awaitPromise": true, "returnByValue": !wantsHandle,
	}, &outcome)
	switch {
	case err != nil:
		return err
	case outcome.ExceptionDetails != nil: // its text may quote the page
		return fmt.Errorf("%s.js: %w", script, errThrown)
	case wantsHandle:
		*handle = outcome.Result.ObjectID
		return nil
	}
	return json.Unmarshal(outcome.Result.Value, result)
}

// resolve returns the element for a node of the accessibility tree.
func (w world) resolve(ctx context.Context, node int) (element, error) {
	var resolved struct{ Object struct{ ObjectID element } }
	err := w.call(ctx, "DOM.resolveNode", cdp.Params{"backendNodeId": node, "executionContextId": w.context}, &resolved)
	return resolved.Object.ObjectID, err
}

// isRefusal reports whether Chrome itself turned a call down, as when the page navigated under it.
func isRefusal(err error) bool {
	_, refused := errors.AsType[*cdp.Error](err)
	return refused
}
