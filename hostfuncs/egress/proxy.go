package egress

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"

	socks "golang.org/x/net/proxy"

	"airlock/shared/proxyconf"
)

const maxProxyReplyBytes = 64 << 10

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
	conn, err = n.handshake(ctx, conn, nil, name)
	if err != nil {
		return nil, proxyconf.TLSFailed(proxy, err)
	}
	return conn, nil
}

// tunnel asks the path's proxy for a stream to target.
func (n *Network) tunnel(ctx context.Context, path Path, target string) (net.Conn, error) {
	var conn net.Conn
	hangUp := func() {
		if conn != nil {
			conn.Close()
		}
	}
	err := path.signIn(ctx, func(leg Leg) (err error) {
		if !leg.Continues {
			hangUp()
			conn, err = n.DialProxy(ctx, path.proxy)
			if err != nil {
				return err
			}
		}
		return ask(ctx, conn, path, leg, target)
	})
	if err != nil {
		hangUp()
		return nil, err
	}
	return conn, nil
}

func ask(ctx context.Context, conn net.Conn, path Path, leg Leg, target string) (err error) {
	Doing(ctx, "waiting for the proxy "+path.proxy.String()+" to connect to "+target)
	keep := context.AfterFunc(ctx, func() { conn.Close() })
	if path.proxy.Scheme == "socks5" {
		err = askSOCKS(conn, path.proxy, leg, target)
	} else {
		err = askConnect(conn, path, leg, target)
	}
	if !keep() {
		return context.Cause(ctx)
	}
	return err
}

func askConnect(conn net.Conn, path Path, leg Leg, target string) error {
	request := &http.Request{
		Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{"User-Agent": nil},
	}
	leg.addTo(request.Header)
	if err := request.Write(conn); err != nil {
		return proxyconf.Garbled(path.proxy)
	}
	// The buffer can hold nothing of the tunnel: in HTTP and TLS the client speaks first.
	reply := bufio.NewReader(io.LimitReader(conn, maxProxyReplyBytes))
	response, err := http.ReadResponse(reply, request) //nolint:bodyclose // the rest is the tunnel
	if err != nil {
		return proxyconf.Garbled(path.proxy)
	}
	if response.StatusCode/100 != 2 {
		return connectRefused(path, leg, target, response)
	}
	return nil
}

func askSOCKS(conn net.Conn, proxy proxyconf.Proxy, leg Leg, target string) error {
	var login *socks.Auth
	if leg.Authorization != "" {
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
