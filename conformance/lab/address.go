package lab

import (
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"testing"
)

var exampleAddress = netip.MustParseAddr("93.184.215.14")

var addressesGiven atomic.Uint32

// PublicIP returns an unused IPv4 address that Airlock takes for public.
func PublicIP() netip.Addr { return fresh("93.185.0.0") }

// PublicIPv6 returns an unused IPv6 address that Airlock takes for public.
func PublicIPv6() netip.Addr { return fresh("2606:2800:220::") }

// PrivateIP returns an unused address in 10.0.0.0/8.
func PrivateIP() netip.Addr { return fresh("10.77.0.0") }

// PrivateIPv6 returns an unused address in fc00::/7.
func PrivateIPv6() netip.Addr { return fresh("fd77::") }

func fresh(base string) netip.Addr {
	n := addressesGiven.Add(1)
	bytes := netip.MustParseAddr(base).AsSlice()
	bytes[len(bytes)-2], bytes[len(bytes)-1] = byte(n/250), byte(n%250+1)
	ip, _ := netip.AddrFromSlice(bytes)
	return ip
}

// Own gives the lab an address of any kind, so that another program can listen on it.
func Own(t testing.TB, ip netip.Addr) {
	t.Helper()
	requireLab(t)
	if !ip.IsLoopback() && !ip.IsUnspecified() {
		// A running Chromium drops its connections when the interface's list changes, and IPv4 binds without it.
		Check(t, addAddress(ip, ip.Is6()))
	}
}

func requireLab(t testing.TB) {
	t.Helper()
	if os.Getenv(scratchVariable) == "" {
		t.Fatal("call lab.Main from TestMain")
	}
}

// Listener counts the connections that it accepts.
type Listener struct {
	net.Listener
	accepted atomic.Int64
}

// Listen owns ip and listens on it until the test ends. Port 0 picks a free one.
func Listen(t testing.TB, ip netip.Addr, port uint16) *Listener {
	t.Helper()
	Own(t, ip)
	listener, err := net.Listen("tcp", netip.AddrPortFrom(ip, port).String())
	Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return &Listener{Listener: listener}
}

// Accept implements [net.Listener].
func (l *Listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.accepted.Add(1)
	}
	return conn, err
}

// Connections returns the count so far.
func (l *Listener) Connections() int { return int(l.accepted.Load()) }

// Handle runs handle for each connection, and closes the connection when it returns.
func (l *Listener) Handle(handle func(net.Conn)) *Listener {
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				handle(conn)
				_ = conn.Close()
			}()
		}
	}()
	return l
}

// Tripwire listens where nothing may connect, and fails the test if anything does.
func Tripwire(t testing.TB, ip netip.Addr, port uint16) *Listener {
	t.Helper()
	listener := Listen(t, ip, port).Handle(func(net.Conn) {})
	t.Cleanup(func() {
		if n := listener.Connections(); n > 0 {
			t.Errorf("%s saw %d connections, want none", listener.Addr(), n)
		}
	})
	return listener
}
