// Package cdp starts a browser and speaks the DevTools protocol to it over a pair of pipes.
// It sends no method that [Methods] does not list.
package cdp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// Methods lists every method that may be sent.
func Methods() []string {
	return []string{
		"Accessibility.getFullAXTree",
		"Browser.close", "Browser.getVersion", "Browser.setDownloadBehavior",
		"DOM.resolveNode",
		"Fetch.continueRequest", "Fetch.continueWithAuth", "Fetch.enable", "Fetch.failRequest", "Fetch.fulfillRequest", "Fetch.getResponseBody",
		"Input.dispatchKeyEvent", "Input.dispatchMouseEvent", "Input.insertText",
		"Network.deleteCookies", "Network.enable", "Network.setBypassServiceWorker", "Network.setUserAgentOverride",
		"Page.createIsolatedWorld", "Page.enable", "Page.getFrameTree", "Page.handleJavaScriptDialog", "Page.navigate",
		"Runtime.callFunctionOn",
		"Storage.clearDataForOrigin", "Storage.getCookies",
		"Target.attachToTarget", "Target.closeTarget", "Target.createTarget", "Target.setDiscoverTargets",
	}
}

// ErrClosed says that the browser has gone.
var ErrClosed = errors.New("the browser has closed")

// Params holds a method's parameters.
type Params map[string]any

// Event is a message that answers no call.
type Event struct {
	Session string          `json:"sessionId"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
}

// Error is the browser's refusal of a call.
type Error struct {
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

type message struct {
	Event
	ID     int             `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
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
		return json.Unmarshal(m.Result, result)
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
		Params  Params `json:"params,omitempty"`
	}{id, session, method, params})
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

// Read delivers answers, and events in their order, until in ends. Pages decide how long messages
// are, so one over limit bytes is dropped, and fails the call that it answers.
func (c *Conn) Read(in io.Reader, limit int, handle func(Event)) {
	defer close(c.closed)
	reader := bufio.NewReaderSize(in, 64<<10)
	for {
		text, err := readMessage(reader, limit)
		if err != nil {
			return
		}
		var m message
		if len(text) > limit || json.Unmarshal(text, &m) != nil {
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

// readMessage reads past the next NUL, and keeps little more than limit bytes.
func readMessage(reader *bufio.Reader, limit int) (text []byte, err error) {
	for {
		part, err := reader.ReadSlice(0)
		if err == nil {
			part = part[:len(part)-1]
		}
		if len(text) <= limit {
			text = append(text, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, err
		}
	}
}
