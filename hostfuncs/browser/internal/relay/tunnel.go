package relay

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"slices"

	"airlock/shared/weburl"
)

const tlsHandshake = 0x16

type tunnel struct {
	// hostPort is empty for a WebSocket, which Chrome never repeats, and which only its site's cut ends.
	hostPort, site string
	cut            context.CancelFunc
}

// connect serves https and WebSockets. The rules differ for https, whose certificate binds the peer
// to its name, and only the client's first byte tells which this is.
func (y *Relay) connect(w http.ResponseWriter, r *http.Request, o *opening) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	ctx, cut := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cut()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	t := &tunnel{site: o.site, cut: func() { cut(); _ = client.Close() }}
	isSocket := client.LocalAddr().String() == y.Address
	if !isSocket {
		t.hostPort = r.Host
	}
	if !y.enter(t, o) {
		return
	}
	defer y.leave(t)

	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	first, err := buffered.Peek(1)
	if err != nil {
		return
	}
	scheme := "http://"
	if first[0] == tlsHandshake {
		scheme = "https://"
	}
	var hello bytes.Buffer
	u, err := weburl.Parse(scheme + r.Host)
	if err != nil || !isSocket && !offersHTTP(ctx, io.TeeReader(buffered, &hello)) {
		return
	}
	path, err := y.admit(ctx, o, u)
	if err != nil {
		return
	}
	server, err := y.network.Connect(ctx, path)
	if err != nil {
		_ = y.failed(ctx, o, u, err)
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	whole := peeked{client, io.MultiReader(&hello, buffered)}
	near, far, err := y.bridge(ctx, u, path, o.trusted[u.Origin()], whole, server, isSocket)
	if err != nil {
		_ = y.failed(ctx, o, u, err)
		return
	}
	if isSocket {
		carrySocket(ctx, u, near, far, func(m *Message) { y.watch(o.site, m) })
		return
	}
	go func() {
		defer cut()
		_, _ = io.Copy(far, near)
	}()
	_, _ = io.Copy(near, far)
}

// offersHTTP reports whether a client begins with a TLS hello that offers HTTP. WebRTC, which also reaches its TURN
// servers and peers through the proxy, and which nothing pauses, never does.
func offersHTTP(ctx context.Context, client io.Reader) (offers bool) {
	nobody, _ := net.Pipe()
	_ = nobody.Close()
	config := &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		offers = slices.Contains(hello.SupportedProtos, "http/1.1")
		return nil, io.EOF
	}}
	_ = tls.Server(peeked{nobody, client}, config).HandshakeContext(ctx) // it only reads the hello
	return offers
}

// peeked is a connection whose first bytes are in a buffer.
type peeked struct {
	net.Conn
	buffered io.Reader
}

func (p peeked) Read(into []byte) (int, error) { return p.buffered.Read(into) }

func (y *Relay) enter(t *tunnel, o *opening) bool {
	y.mu.Lock()
	defer y.mu.Unlock()
	left, rationed := y.rations[t.hostPort]
	if y.opening != o || rationed && left == 0 {
		return false
	}
	if rationed {
		y.rations[t.hostPort]--
	}
	y.tunnels[t] = true
	return true
}

func (y *Relay) leave(t *tunnel) {
	y.mu.Lock()
	defer y.mu.Unlock()
	delete(y.tunnels, t)
}

// Cut closes the https tunnels to a host and port.
func (y *Relay) Cut(hostPort string) { y.cutIf(func(t *tunnel) bool { return t.hostPort == hostPort }) }

// CutSite closes the tunnels and WebSockets that were made for a site.
func (y *Relay) CutSite(site string) { y.cutIf(func(t *tunnel) bool { return t.site == site }) }

func (y *Relay) cutIf(matches func(*tunnel) bool) {
	y.mu.Lock()
	defer y.mu.Unlock()
	for t := range y.tunnels {
		if matches(t) {
			t.cut()
		}
	}
}

// Ration closes the tunnels to a host and port and allows one more, until [Relay.Unration]. Chrome
// silently repeats any request, even a POST, when a connection that it has used before breaks.
func (y *Relay) Ration(hostPort string) {
	y.Cut(hostPort)
	y.mu.Lock()
	defer y.mu.Unlock()
	y.rations[hostPort] = 1
}

// Unration lifts every ration.
func (y *Relay) Unration() {
	y.mu.Lock()
	defer y.mu.Unlock()
	clear(y.rations)
}
