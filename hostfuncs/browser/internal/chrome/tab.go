package chrome

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/weburl"
)

// scripts holds every script that is ever run in a page. Each file is one function.
//
//go:embed scripts/*.js
var scripts embed.FS

//go:embed scripts/streams.js
var streamsScript string

//go:embed scripts/timers.js
var timersScript string

const (
	retryAfter = 100 * time.Millisecond
	maxFrames  = 100
)

var (
	errPageGone = errors.New("the page crashed or closed itself")
	// ErrThrown says that a page script threw. Its text may quote the page, so it is left out.
	ErrThrown = errors.New("the script threw an exception")
)

// Attendant serves a page while a call waits for it. A page may itself be waiting, for the verdict on a
// synchronous request, or it may spin.
type Attendant struct {
	// Serve is called whenever Wake is signalled.
	Wake  <-chan struct{}
	Serve func()
	// Stuck is asked each second of a wait whether to stop the script that is running, and whether for good.
	Stuck func(waited time.Duration) (stop, forGood bool)
}

type attendantKey struct{}

// WithAttendant has a attend the page calls that are made with the returned context, on their own goroutine.
func WithAttendant(ctx context.Context, a Attendant) context.Context {
	return context.WithValue(ctx, attendantKey{}, a)
}

func (t *Tab) post(method string, params cdp.Params) { t.chrome.conn.Post(t.session, method, params) }

// call ends when the page goes, since Chrome leaves the calls of a crashed page unanswered.
func (t *Tab) call(ctx context.Context, method string, params cdp.Params, result any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	done := make(chan error, 1)
	go func() { done <- t.chrome.conn.Call(ctx, t.session, method, params, result) }()

	a, _ := ctx.Value(attendantKey{}).(Attendant)
	// These two take long for the server's or the browser's own reasons.
	mayStick := a.Stuck != nil && method != "Page.navigate" && method != "DOMSnapshot.captureSnapshot"
	for began := time.Now(); ; {
		select {
		case err := <-done:
			return err
		case <-t.gone:
			cancel(errPageGone)
			return <-done
		case <-a.Wake:
			a.Serve()
			began = time.Now()
		case <-time.After(time.Second):
			if mayStick && t.unstick(a, time.Since(began)) {
				began = time.Now()
			}
		}
	}
}

func (t *Tab) unstick(a Attendant, waited time.Duration) (stopped bool) {
	stop, forGood := a.Stuck(waited)
	if forGood {
		t.post("Emulation.setScriptExecutionDisabled", cdp.Params{"value": true})
	}
	if stop {
		t.post("Runtime.terminateExecution", nil)
	}
	return stop
}

// Gone reports whether the page has closed or crashed.
func (t *Tab) Gone() bool { return isClosed(t.gone) || t.chrome.Gone() }

// Navigate returns once the page begins to arrive, with Chrome's name for the failure if it does not.
func (t *Tab) Navigate(ctx context.Context, url string) (failure string, err error) {
	var result struct{ ErrorText string }
	err = t.call(ctx, "Page.navigate", cdp.Params{"url": url}, &result)
	return result.ErrorText, err
}

// Show starts a navigation and does not wait, as an HTTP sign-in holds it until the user has typed.
func (t *Tab) Show(url string) { t.post("Page.navigate", cdp.Params{"url": url}) }

// WatchTimers lets scripts/fill.js see the timers of the page's later documents.
func (t *Tab) WatchTimers() { t.runFirst(timersScript) }

func (t *Tab) runFirst(script string) {
	t.post("Page.addScriptToEvaluateOnNewDocument", cdp.Params{"source": "(" + script + ")()"})
}

// back is no script's job, since the document may be gone before a script can answer.
func (t *Tab) back(ctx context.Context) error {
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	err := t.call(ctx, "Page.getNavigationHistory", nil, &history)
	if err != nil || history.CurrentIndex < 1 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
		return cmp.Or(err, error(Problem("no-history")))
	}
	earlier := history.Entries[history.CurrentIndex-1]
	return t.call(ctx, "Page.navigateToHistoryEntry", cdp.Params{"entryId": earlier.ID}, nil)
}

// Frame is one document of a page or of its popups.
type Frame struct {
	tab *Tab
	// Loader names the document: the frame's next has another.
	id, Loader string
	// Origin is the one that the document's scripts have, or empty for the browser's own pages.
	URL, Origin string
	Popup       bool
}

type frameTree struct {
	Frame       struct{ ID, LoaderID, URL, URLFragment string }
	ChildFrames []frameTree
}

// Frames lists the documents of the page, its main frame first, and of its popups.
func (t *Tab) Frames(ctx context.Context) (frames []Frame, err error) {
	var add func(member *Tab, tree frameTree, inherited string)
	add = func(member *Tab, tree frameTree, inherited string) {
		f := Frame{
			tab: member, id: tree.Frame.ID, Loader: tree.Frame.LoaderID, URL: tree.Frame.URL + tree.Frame.URLFragment,
		}
		f.Popup = member != t && member.kind == "page" && member.ID == f.id
		if u, err := weburl.Parse(strings.TrimPrefix(tree.Frame.URL, "blob:")); err == nil {
			f.Origin = u.Origin()
		} else if strings.HasPrefix(cmp.Or(f.URL, "about:"), "about:") {
			f.Origin = inherited
		}
		if len(frames) == maxFrames {
			return
		}
		frames = append(frames, f)
		for _, child := range tree.ChildFrames {
			add(member, child, f.Origin)
		}
	}
	for _, member := range t.family() {
		var got struct{ FrameTree frameTree }
		if member.kind == "worker" {
			continue
		}
		switch err := member.call(ctx, "Page.getFrameTree", nil, &got); {
		case err != nil && member == t:
			return nil, err
		case err != nil: // it has just gone
		case member.kind == "page" && member != t && len(frames) > 0:
			add(member, got.FrameTree, frames[0].Origin)
		default:
			add(member, got.FrameTree, "")
		}
	}
	if len(frames) == 0 || frames[0].tab != t {
		return nil, errPageGone
	}
	return frames, nil
}

// World is an isolated world: it shares a document's DOM, and none of its scripts' variables or patches.
type World struct {
	*Tab
	context int
}

// Element is a script's handle on a DOM node.
type Element string

// World returns a world that is good until the frame navigates.
func (f Frame) World(ctx context.Context) (World, error) {
	var created struct{ ExecutionContextID int }
	err := f.tab.call(ctx, "Page.createIsolatedWorld", cdp.Params{"frameId": f.id, "worldName": "airlock"}, &created)
	return World{f.tab, created.ExecutionContextID}, err
}

// InPage runs work in the main frame's world, and again if the page navigates under it.
func (t *Tab) InPage(ctx context.Context, work func(World) error) error {
	return Retry(ctx, func() error {
		w, err := Frame{tab: t, id: t.ID}.World(ctx)
		if err != nil {
			return err
		}
		return work(w)
	})
}

// Retry runs work again, a few times, while Chrome turns its calls down.
func Retry(ctx context.Context, work func() error) error {
	for tries := 1; ; tries++ {
		if err := work(); !IsRefusal(err) || tries == 5 {
			return err
		}
		if err := Sleep(ctx, retryAfter); err != nil {
			return err
		}
	}
}

// Run calls a script with args, and decodes what it returns into result, which may be nil or an *Element.
func (w World) Run(ctx context.Context, script string, result any, args ...any) error {
	source, err := scripts.ReadFile("scripts/" + script + ".js")
	if err != nil {
		return err
	}
	arguments := make([]cdp.Params, len(args))
	for i, arg := range args {
		arguments[i] = cdp.Params{"value": arg}
		if handle, ok := arg.(Element); ok && handle != "" {
			arguments[i] = cdp.Params{"objectId": handle}
		}
	}
	handle, wantsHandle := result.(*Element)
	var outcome struct {
		Result struct {
			Value    jsontext.Value
			ObjectID Element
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
	case outcome.ExceptionDetails != nil:
		return fmt.Errorf("%s.js: %w", script, ErrThrown)
	case wantsHandle:
		*handle = outcome.Result.ObjectID
	case result != nil:
		return cdp.Decode(outcome.Result.Value, result)
	}
	return nil
}

// Resolve returns the element for a node of a snapshot.
func (w World) Resolve(ctx context.Context, node int) (Element, error) {
	var resolved struct{ Object struct{ ObjectID Element } }
	err := w.call(ctx, "DOM.resolveNode", cdp.Params{"backendNodeId": node, "executionContextId": w.context}, &resolved)
	return resolved.Object.ObjectID, err
}

// IsRefusal reports whether Chrome itself turned a call down, as when the page navigated under it.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[*cdp.Error](err)
	return refused
}
