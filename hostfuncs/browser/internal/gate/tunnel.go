package gate

import (
	"context"
	"io"
	"net/http"

	"airlock/shared/weburl"
)

const tlsHandshake = 0x16

type tunnel struct {
	hostPort string
	cut      context.CancelFunc
}

// connect serves https and WebSockets. The rules differ for https, whose certificate binds the peer
// to its name, and only the client's first byte tells which this is.
func (g *Gate) connect(w http.ResponseWriter, r *http.Request, o *opening) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	ctx, cut := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cut()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	t := &tunnel{r.Host, func() { cut(); _ = client.Close() }}
	if !g.enter(t, o) {
		return
	}
	defer g.leave(t)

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
	u, err := weburl.Parse(scheme + r.Host)
	if err != nil {
		return
	}
	path, err := g.admit(ctx, o, u)
	if err != nil {
		return
	}
	server, err := g.network.Connect(ctx, path)
	if err != nil {
		_ = g.failed(ctx, o, u, err)
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		defer cut()
		_, _ = io.Copy(server, buffered)
	}()
	_, _ = io.Copy(client, server)
}

func (g *Gate) enter(t *tunnel, o *opening) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	left, rationed := g.rations[t.hostPort]
	if g.opening != o || rationed && left == 0 {
		return false
	}
	if rationed {
		g.rations[t.hostPort]--
	}
	g.tunnels[t] = true
	return true
}

func (g *Gate) leave(t *tunnel) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.tunnels, t)
}

// Cut closes the tunnels to a host and port, or all if that is empty.
func (g *Gate) Cut(hostPort string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for t := range g.tunnels {
		if hostPort == "" || t.hostPort == hostPort {
			t.cut()
		}
	}
}

// Ration closes the tunnels to a host and port and allows one more, until [Gate.Unration]. Chrome
// silently repeats any request, even a POST, when a connection that it has used before breaks.
func (g *Gate) Ration(hostPort string) {
	g.Cut(hostPort)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.rations[hostPort] = 1
}

// Unration lifts every ration.
func (g *Gate) Unration() {
	g.mu.Lock()
	defer g.mu.Unlock()
	clear(g.rations)
}
