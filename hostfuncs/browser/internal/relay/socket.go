package relay

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"golang.org/x/sync/semaphore"

	"airlock/shared/weburl"
)

const (
	maxMessageBytes = 8 << 20
	// A socket is read no further while its messages that wait, for a verdict or for the server, weigh
	// maxWaitingBytes. Each weighs its length and messageWeight.
	maxWaitingBytes = 16 << 20
	messageWeight   = 16 << 10
)

// Message is a WebSocket's handshake, or one whole message of the browser's. It waits for Send or Drop, of which
// only the first counts. Neither blocks.
type Message struct {
	// URL is the socket's, with an http or https scheme. Header is nil except in a handshake.
	URL    *weburl.URL
	Header http.Header
	// Data is empty if the message is TooLong, and then it cannot be sent.
	Data    []byte
	TooLong bool

	socket  *socket
	write   func() (status int)
	decided sync.Once
}

// socket carries one WebSocket. The server's bytes pass untouched.
type socket struct {
	near, far net.Conn
	watch     func(*Message)
	waiting   *semaphore.Weighted

	mu sync.Mutex
	// written is closed when all that has been sent so far is with the server.
	written chan struct{}
}

// Send writes m after those sent before it. answered then gets the handshake's status, or 0 if m could not be written.
func (m *Message) Send(answered func(status int)) {
	m.decided.Do(func() {
		s := m.socket
		s.mu.Lock()
		defer s.mu.Unlock()
		earlier, written := s.written, make(chan struct{})
		s.written = written
		go func() {
			defer func() { _ = recover() }() // as net/http does for the rest of the relay
			defer m.release()
			defer close(written)
			<-earlier
			answered(m.write())
		}()
	})
}

// Drop forgets m. The socket stays open, unless m is its handshake.
func (m *Message) Drop() { m.decided.Do(m.release) }

func (m *Message) weight() int64 { return int64(len(m.Data) + messageWeight) }

func (m *Message) release() { m.socket.waiting.Release(m.weight()) }

// carrySocket returns when the socket has ended. Its caller closes both ends, then or when ctx is done.
func carrySocket(ctx context.Context, origin *weburl.URL, near, far net.Conn, watch func(*Message)) {
	s := &socket{
		near: near, far: far, watch: watch, waiting: semaphore.NewWeighted(maxWaitingBytes),
		written: make(chan struct{}),
	}
	close(s.written)
	request, err := http.ReadRequest(bufio.NewReader(io.LimitReader(near, http.DefaultMaxHeaderBytes)))
	if err != nil || request.Method != http.MethodGet || request.ContentLength != 0 {
		return
	}
	u, err := weburl.Parse(origin.Origin() + request.RequestURI)
	if err != nil {
		return
	}
	status := 0
	s.offer(ctx, &Message{URL: u, Header: request.Header.Clone(), write: func() int {
		status = s.shakeHands(request)
		return status
	}})
	if !s.drain(ctx) || status != http.StatusSwitchingProtocols {
		return
	}
	go func() {
		_, _ = io.Copy(near, far)
		_, _ = far.Close(), near.Close()
	}()
	err = s.read(ctx, u)
	// A page may close its socket right after a message that the user has yet to approve.
	if s.drain(ctx) && errors.Is(err, errClosing) {
		// The page's own code and reason would be a way to send.
		_ = s.writeFrame(ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusNormalClosure, "")))
		_, _ = io.Copy(io.Discard, near) // until the server has answered
	}
}

func (s *socket) offer(ctx context.Context, m *Message) {
	m.socket = s
	if s.waiting.Acquire(ctx, m.weight()) == nil {
		s.watch(m)
	}
}

// drain waits until every message is dropped or written.
func (s *socket) drain(ctx context.Context) bool {
	if s.waiting.Acquire(ctx, maxWaitingBytes) != nil {
		return false
	}
	s.waiting.Release(maxWaitingBytes)
	return true
}

func (s *socket) shakeHands(request *http.Request) (status int) {
	request.Header.Del("Sec-WebSocket-Extensions") // after a dropped message, compressed ones could not be read
	header := http.Header{}
	for name, values := range request.Header { // some servers know only the standard's spelling
		header[strings.Replace(name, "Websocket", "WebSocket", 1)] = values
	}
	request.Header = header
	if request.Write(s.far) != nil {
		return 0
	}
	passing := io.TeeReader(io.LimitReader(s.far, http.DefaultMaxHeaderBytes), s.near)
	response, err := http.ReadResponse(bufio.NewReader(passing), request) //nolint:bodyclose // it is never read
	if err != nil {
		return 0
	}
	return response.StatusCode
}

var errClosing = errors.New("the browser is closing the socket")

// read offers each of the browser's messages, until the browser closes the socket or breaks the protocol.
func (s *socket) read(ctx context.Context, u *weburl.URL) error {
	reader := &wsutil.Reader{Source: bufio.NewReader(s.near), State: ws.StateServerSide, OnIntermediate: s.control}
	for {
		header, err := reader.NextFrame()
		switch {
		case err != nil:
		case header.OpCode.IsControl():
			err = s.control(header, reader)
		default:
			err = s.readMessage(ctx, u, header.OpCode, reader)
		}
		if err != nil {
			return err
		}
	}
}

func (s *socket) readMessage(ctx context.Context, u *weburl.URL, kind ws.OpCode, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, maxMessageBytes+1))
	m := &Message{URL: u, TooLong: len(data) > maxMessageBytes}
	if m.TooLong && err == nil {
		data = nil
		_, err = io.Copy(io.Discard, content)
	}
	if err != nil {
		return err
	}
	m.Data, m.write = data, func() int {
		if m.TooLong || s.writeFrame(ws.NewFrame(kind, true, data)) != nil {
			return 0
		}
		return http.StatusSwitchingProtocols
	}
	s.offer(ctx, m)
	return nil
}

// control passes on a pong, in which the browser repeats the server's own ping. A page can send neither.
func (s *socket) control(header ws.Header, content io.Reader) error {
	payload, err := io.ReadAll(content)
	switch {
	case err != nil:
		return err
	case header.OpCode == ws.OpClose:
		return errClosing
	case header.OpCode == ws.OpPong:
		return s.writeFrame(ws.NewPongFrame(payload))
	}
	return s.writeFrame(ws.NewPingFrame(nil))
}

// writeFrame makes one write, which a connection does not mix with another goroutine's.
func (s *socket) writeFrame(frame ws.Frame) error {
	encoded, err := ws.CompileFrame(ws.MaskFrame(frame))
	if err == nil {
		_, err = s.far.Write(encoded)
	}
	return err
}
