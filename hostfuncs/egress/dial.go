package egress

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// nextAddressDelay is how long one address has before the next is tried beside it (RFC 8305).
const nextAddressDelay = 250 * time.Millisecond

// Connect opens a TCP stream to the path's origin: to a checked address, or through its proxy.
func (n *Network) Connect(ctx context.Context, path Path) (net.Conn, error) {
	return fallOver(ctx, n, path, n.connect)
}

func (n *Network) connect(ctx context.Context, path Path) (net.Conn, error) {
	switch {
	case !path.way.Proxied:
		Doing(ctx, "connecting to "+path.url.HostPort())
		conn, err := firstToConnect(ctx, path, n.dial)
		if err != nil {
			return nil, connectFailure(path.url, err)
		}
		return conn, nil
	case len(path.way.Addrs) == 0:
		return n.tunnel(ctx, path, path.url.HostPort())
	}
	return firstToConnect(ctx, path, func(ctx context.Context, target string) (net.Conn, error) {
		return n.tunnel(ctx, path, target)
	})
}

func (n *Network) dial(ctx context.Context, hostPort string) (net.Conn, error) {
	if ctx.Value(shortDial{}) == true {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, shortDialTimeout)
		defer cancel()
	}
	return n.Dial(ctx, hostPort)
}

// firstToConnect tries the path's addresses in turn, without waiting out a silent one.
func firstToConnect(
	ctx context.Context, path Path, dial func(context.Context, string) (net.Conn, error),
) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts, decided := make(chan attempt), make(chan struct{})
	defer close(decided)

	var firstErr error
	for waiting, running := alternate(path.way.Addrs), 0; len(waiting) > 0 || running > 0; {
		var next <-chan time.Time
		if len(waiting) > 0 && ctx.Err() == nil {
			target := netip.AddrPortFrom(waiting[0], uint16(path.url.Port)).String()
			waiting, running, next = waiting[1:], running+1, time.After(nextAddressDelay)
			go func() {
				conn, err := dial(ctx, target)
				select {
				case attempts <- attempt{conn, err}:
				case <-decided:
					if err == nil {
						conn.Close()
					}
				}
			}()
		}
		select {
		case result := <-attempts:
			if result.err == nil {
				return result.conn, nil
			}
			running--
			firstErr = cmp.Or(firstErr, result.err)
		case <-next:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	return nil, firstErr
}

// alternate takes the two families in turns, so that a broken one costs a single delay.
func alternate(addrs []netip.Addr) []netip.Addr {
	addrs = slices.Clone(addrs)
	for i := 1; i < len(addrs); i++ {
		other := slices.IndexFunc(addrs[i:], func(a netip.Addr) bool { return a.Is4() != addrs[i-1].Is4() })
		if other > 0 {
			next := addrs[i+other]
			addrs = slices.Insert(slices.Delete(addrs, i+other, i+other+1), i, next)
		}
	}
	return addrs
}

// cipherSuites adds to Go's own the four with RSA key exchange that browsers still offer. Go ranks them last.
func cipherSuites() []uint16 {
	ids := []uint16{
		tls.TLS_RSA_WITH_AES_128_GCM_SHA256, tls.TLS_RSA_WITH_AES_256_GCM_SHA384,
		tls.TLS_RSA_WITH_AES_128_CBC_SHA, tls.TLS_RSA_WITH_AES_256_CBC_SHA,
	}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
}

// Secure does the TLS handshake with the path's origin over conn, and closes conn if that fails.
func (n *Network) Secure(ctx context.Context, conn net.Conn, path Path, protocols ...string) (net.Conn, error) {
	return n.handshake(ctx, conn, path.rules, strings.Trim(path.url.Name(), "[]"), protocols...)
}

// handshake does the TLS handshake with the named peer, and closes conn if that fails. rules is as for verify.
func (n *Network) handshake(
	ctx context.Context, conn net.Conn, rules *Rules, name string, protocols ...string,
) (net.Conn, error) {
	Doing(ctx, "in the TLS handshake with "+name)
	secured := tls.Client(conn, &tls.Config{
		ServerName: name, NextProtos: protocols, MinVersion: tls.VersionTLS12, CipherSuites: cipherSuites(),
		InsecureSkipVerify: true, // VerifyConnection takes its place: crypto/tls accepts no further intermediates
		VerifyConnection: func(state tls.ConnectionState) error {
			return n.verify(ctx, rules, name, state.PeerCertificates)
		},
	})
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, tlsFailure(name, err)
	}
	return secured, nil
}
