package egress

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/url"

	socks "golang.org/x/net/proxy"

	"airlock/shared/proxyconf"
)

const maxConnectReplyBytes = 64 << 10

// DialProxy connects to the proxy itself, with TLS if its scheme is https.
func (n *Network) DialProxy(ctx context.Context, proxy proxyconf.Proxy) (net.Conn, error) {
	Doing(ctx, "connecting to the proxy "+proxy.String())
	conn, err := n.dial(ctx, cmp.Or(proxy.Pinned, proxy.HostPort))
	if err != nil {
		return nil, proxyconf.NotListening(proxy, innermost(err))
	}
	if proxy.Scheme != "https" {
		return conn, nil
	}
	name, _, _ := net.SplitHostPort(proxy.HostPort)
	conn, err = n.Secure(ctx, conn, name)
	if err != nil {
		return nil, proxyconf.TLSFailed(proxy, err)
	}
	return conn, nil
}

// tunnel asks the path's proxy for a stream to target.
func (n *Network) tunnel(ctx context.Context, path Path, target string) (net.Conn, error) {
	conn, err := n.DialProxy(ctx, path.proxy)
	if err != nil {
		return nil, err
	}
	Doing(ctx, "waiting for the proxy "+path.proxy.String()+" to connect to "+target)
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	if path.proxy.Scheme == "socks5" {
		err = askSOCKS(conn, path.proxy, target)
	} else {
		err = askConnect(conn, path, target)
	}
	if !keep() {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func askConnect(conn net.Conn, path Path, target string) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{"User-Agent": nil},
	}
	if path.proxy.User != "" {
		login := base64.StdEncoding.EncodeToString([]byte(path.proxy.User + ":" + path.proxy.Password))
		request.Header.Set("Proxy-Authorization", "Basic "+login)
	}
	if err := request.Write(conn); err != nil {
		return proxyconf.Garbled(path.proxy)
	}
	// The buffer can hold nothing of the tunnel: in HTTP and TLS the client speaks first.
	reply := bufio.NewReader(io.LimitReader(conn, maxConnectReplyBytes))
	response, err := http.ReadResponse(reply, request) //nolint:bodyclose // the rest is the tunnel
	if err != nil {
		return proxyconf.Garbled(path.proxy)
	}
	if response.StatusCode/100 != 2 {
		return connectRefused(path, target, response)
	}
	return nil
}

func askSOCKS(conn net.Conn, proxy proxyconf.Proxy, target string) error {
	var login *socks.Auth
	if proxy.User != "" {
		login = &socks.Auth{User: proxy.User, Password: proxy.Password}
	}
	dialer, err := socks.SOCKS5("tcp", proxy.HostPort, login, opened{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", target)
	}
	if err != nil {
		return socksFailure(proxy, target, err)
	}
	return nil
}

// opened hands the SOCKS client a connection that is already open.
type opened struct{ conn net.Conn }

func (o opened) Dial(_, _ string) (net.Conn, error) { return o.conn, nil }
