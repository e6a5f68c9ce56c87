package egress

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

const (
	maxTransports  = 64
	maxHeaderBytes = 256 << 10
)

// poolKey ties connections to the very answers that were checked, so that a kept-alive one is never
// reused for a hop whose answers differ.
type poolKey struct {
	origin, addrs string
	proxy         proxyconf.Proxy
}

type pooled struct {
	key       poolKey
	transport *http.Transport
}

// dialer is the key under which a request carries its own way to dial. A pooled transport outlives the call's rules,
// and net/http would let a dial outlive its request.
type dialer struct{}

// RoundTrip sends request along path, to the path's URL.
func (n *Network) RoundTrip(path Path, request *http.Request) (*http.Response, error) {
	if len(path.list.left) > 0 && request.Body != nil && request.Body != http.NoBody {
		// net/http closes the body when its dial fails, and the next way still needs it.
		body := request.Body
		context.AfterFunc(request.Context(), func() { body.Close() })
		request = request.WithContext(request.Context())
		request.Body = io.NopCloser(body)
	}
	return fallOver(request.Context(), n, path, func(ctx context.Context, path Path) (*http.Response, error) {
		return n.roundTrip(ctx, path, request)
	})
}

func (n *Network) roundTrip(ctx context.Context, path Path, request *http.Request) (*http.Response, error) {
	dial := func() (net.Conn, error) { return n.dialForHTTP(ctx, path) }
	traced := httptrace.WithClientTrace(context.WithValue(ctx, dialer{}, dial), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { Doing(ctx, "waiting for the answer of "+path.url.Authority()) },
	})
	request = request.WithContext(traced)
	request.URL, request.Host = wireURL(path.url, path.forwarded()), path.url.Authority()
	if path.forwarded() {
		return n.forward(path, request)
	}
	response, err := n.transport(path).RoundTrip(request)
	if err != nil {
		return nil, requestFailure(ctx, path, err)
	}
	return response, nil
}

// forwarded reports whether the proxy is handed the request itself. Many allow CONNECT to port 443 only.
func (p Path) forwarded() bool {
	return p.way.Proxied && len(p.way.Addrs) == 0 && p.url.Scheme == "http" && p.proxy.Scheme != "socks5"
}

// wireURL makes net/http send the path as a browser would, without escaping it again.
func wireURL(u *weburl.URL, absolute bool) *url.URL {
	wire := &url.URL{Scheme: u.Scheme, Host: u.Authority(), Opaque: u.Path, RawQuery: u.Query, ForceQuery: u.HasQuery}
	switch {
	case absolute:
		wire.Opaque = "//" + u.Authority() + u.Path
	case strings.HasPrefix(u.Path, "//"): // as Opaque, net/http would take its first segment for the host
		wire.Opaque, wire.RawPath = "", u.Path
		var err error
		wire.Path, err = url.PathUnescape(u.Path)
		if err != nil {
			wire.Path = u.Path
		}
	}
	return wire
}

func (n *Network) transport(path Path) *http.Transport {
	addrs := slices.SortedFunc(slices.Values(path.way.Addrs), netip.Addr.Compare)
	key := poolKey{path.url.Origin(), fmt.Sprint(addrs), path.proxy}
	n.mu.Lock()
	defer n.mu.Unlock()
	entry := pooled{key: key}
	if at := slices.IndexFunc(n.transports, func(p pooled) bool { return p.key == key }); at >= 0 {
		entry = n.transports[at]
		n.transports = slices.Delete(n.transports, at, at+1)
	} else {
		entry.transport = newTransport(path)
	}
	n.transports = append(n.transports, entry)
	if len(n.transports) > maxTransports {
		n.transports[0].transport.CloseIdleConnections()
		n.transports = slices.Delete(n.transports, 0, 1)
	}
	return entry.transport
}

func (n *Network) dialForHTTP(ctx context.Context, path Path) (net.Conn, error) {
	if path.forwarded() {
		return n.DialProxy(ctx, path.proxy)
	}
	conn, err := n.connect(ctx, path)
	if err != nil || path.url.Scheme == "http" {
		return conn, err
	}
	return n.Secure(ctx, conn, path, "h2", "http/1.1")
}

func newTransport(path Path) *http.Transport {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return ctx.Value(dialer{}).(func() (net.Conn, error))()
	}
	transport := &http.Transport{
		DialContext: dial, DialTLSContext: dial, ForceAttemptHTTP2: true, DisableCompression: true,
		MaxResponseHeaderBytes: maxHeaderBytes, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute,
		HTTP2: &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
	}
	if path.forwarded() {
		transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: path.proxy.HostPort}) // DialProxy adds any TLS
	}
	return transport
}

// Close closes the idle connections.
func (n *Network) Close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, entry := range n.transports {
		entry.transport.CloseIdleConnections()
	}
	n.transports = nil
}
