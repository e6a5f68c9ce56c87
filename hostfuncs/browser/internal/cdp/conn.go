// Package cdp starts a browser and speaks the DevTools protocol to it over a pair of pipes.
// It sends no method that [Methods] does not list.
package cdp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Methods lists every method that may be sent.
func Methods() []string {
	return []string{

		"Browser.cancelDownload", "Browser.close", "Browser.getVersion", "Browser.setDownloadBehavior",
		"DOM.getContentQuads", "DOM.scrollIntoViewIfNeeded",
		"DOM.resolveNode", "DOM.setFileInputFiles", "DOMSnapshot.captureSnapshot",
		"Debugger.disable", "Debugger.enable", "Debugger.pause",
		"Emulation.setFocusEmulationEnabled", "Emulation.setScriptExecutionDisabled",
		"Fetch.continueRequest", "Fetch.continueResponse", "Fetch.continueWithAuth", "Fetch.enable",
		"Fetch.failRequest",
		"Fetch.fulfillRequest", "Fetch.getResponseBody", "Fetch.takeResponseBodyAsStream",
		"IO.close", "IO.read",
		"Input.dispatchKeyEvent", "Input.dispatchMouseEvent", "Input.insertText",
		"Network.deleteCookies", "Network.disable", "Network.enable",
		"Network.setBypassServiceWorker", "Network.setUserAgentOverride",
		"Page.addScriptToEvaluateOnNewDocument", "Page.captureScreenshot", "Page.getLayoutMetrics",
		"Page.createIsolatedWorld", "Page.enable", "Page.getFrameTree", "Page.handleJavaScriptDialog", "Page.navigate",
		"Page.getNavigationHistory", "Page.navigateToHistoryEntry", "Page.setInterceptFileChooserDialog",
		"Runtime.callFunctionOn", "Runtime.enable", "Runtime.runIfWaitingForDebugger", "Runtime.terminateExecution",
		"Storage.clearDataForOrigin", "Storage.getCookies",
		"Target.closeTarget", "Target.createBrowserContext", "Target.createTarget", "Target.disposeBrowserContext",
		"Target.detachFromTarget", "Target.setAutoAttach", "Target.setDiscoverTargets",
	}
}

// ErrClosed says that the browser has gone.
var ErrClosed = errors.New("the browser has closed")

// Params holds a method's parameters.
type Params map[string]any

// Event is a message that answers no call.
type Event struct {
	Session string         `json:"sessionId"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params"`
}

// Error is the browser's refusal of a call.
type Error struct {
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

type message struct {
	Event
	ID     int            `json:"id"`
	Result jsontext.Value `json:"result"`
	Error  *Error         `json:"error"`
}

// Decode reads an event's parameters or a result, whose strings a page may have filled with anything.
func Decode(text []byte, value any) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("a message cannot be read: %v", bug)
		}
	}()
	return json.Unmarshal(text, value, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true))
}

// Conn is one end of the protocol. It is safe for concurrent use.
type Conn struct {
	writing sync.Mutex
	out     io.Writer
	closed  chan struct{}

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
}

// NewConn returns a connection that writes to out. Nothing is answered until [Conn.Read] runs.
func NewConn(out io.Writer) *Conn {
	return &Conn{out: out, closed: make(chan struct{}), waiting: map[int]chan message{}}
}

// Closed is closed once the browser has gone.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// Call runs a method in a session, or in the browser if that is empty, and decodes any result.
func (c *Conn) Call(ctx context.Context, session, method string, params Params, result any) error {
	answer := make(chan message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, id)
	}()
	if err := c.send(id, session, method, params); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.closed:
		return ErrClosed
	case m := <-answer:
		if m.Error != nil {
			return fmt.Errorf("%s: %w", method, m.Error)
		}
		if result == nil {
			return nil
		}
		return Decode(m.Result, result)
	}
}

// Post runs a method whose outcome does not matter. An event handler may use it, unlike [Conn.Call].
func (c *Conn) Post(session, method string, params Params) {
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.mu.Unlock()
	_ = c.send(id, session, method, params) // a dead browser is noticed by the next Call
}

func (c *Conn) send(id int, session, method string, params Params) error {
	if !slices.Contains(Methods(), method) {
		return fmt.Errorf("%s is not an allowed CDP method", method)
	}
	text, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  Params `json:"params,omitzero"`
	}{id, session, method, params}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := c.out.Write(append(text, 0)); err != nil {
		return ErrClosed
	}
	return nil
}

// Read delivers answers, and events in their order, until in ends. Pages decide how long messages are,
// so an answer over limit bytes fails its call, and a long event is dropped or loses its request's body.
// If handle panics the connection ends, and with it the browser, but not the process.
func (c *Conn) Read(in io.Reader, limit int, handle func(Event)) {
	defer close(c.closed)
	defer func() { _ = recover() }()
	reader := bufio.NewReaderSize(in, 64<<10)
	for {
		text, err := readMessage(reader, limit)
		if err != nil {
			return
		}
		var m message
		if Decode(text, &m) != nil {
			m = message{Error: &Error{fmt.Sprintf("the answer is malformed or over the limit of %d bytes", limit)}}
			_, _ = fmt.Sscanf(string(text[:min(len(text), 32)]), `{"id":%d`, &m.ID) // an event has none
		}
		if m.Method != "" {
			handle(m.Event)
			continue
		}
		c.mu.Lock()
		if answer, ok := c.waiting[m.ID]; ok {
			delete(c.waiting, m.ID)
			answer <- m
		}
		c.mu.Unlock()
	}
}

const (
	maxEventBytes = 8 << 20
	// keptEnd holds all that follows a paused request's body.
	keptEnd = 512 << 10
)

// readMessage reads past the next NUL, and keeps little more than limit bytes.
func readMessage(reader *bufio.Reader, limit int) (text []byte, err error) {
	var end []byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = reader.ReadSlice(0)
		part = bytes.TrimSuffix(part, []byte{0})
		if bytes.HasPrefix(text, []byte(`{"method"`)) {
			limit = min(limit, maxEventBytes)
		}
		if len(text) <= limit {
			text = append(text, part...)
		} else if end = append(end, part...); len(end) > 2*keptEnd {
			end = end[:copy(end, end[len(end)-keptEnd:])]
		}
	}
	if len(text) <= limit {
		return text, err
	}
	return withoutBody(text, append(bytes.Clone(text[max(0, len(text)-keptEnd):]), end...)), err
}

// withoutBody joins the start and the end of a paused request that was too long, so that it still gets a
// verdict. Of any other message it leaves only the first bytes.
func withoutBody(start, end []byte) []byte {
	from, to := bytes.Index(start, []byte(`},"postData`)), bytes.LastIndex(end, []byte(`,"initialPriority"`))
	if from < 0 {
		from = bytes.Index(start, []byte(`},"hasPostData"`))
	}
	if from < 0 || to < 0 {
		return start[:min(len(start), 32)]
	}
	return slices.Concat(start[:from], []byte(`},"hasPostData":true`), end[to:])
}
