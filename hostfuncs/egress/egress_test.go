package egress_test

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/weburl"
)

// These tests open no socket. Those in conformance/fetch and conformance/proxy do.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func find(t *testing.T, network *egress.Network) (egress.Path, error) {
	t.Helper()
	u, err := weburl.Parse("https://a.test/")
	if err != nil {
		t.Fatal(err)
	}
	return network.Find(t.Context(), &egress.Rules{Policy: policy.Policy{MaxURLLength: 100}}, u)
}

func TestASilentFamilyIsNotWaitedOut(t *testing.T) {
	var mu sync.Mutex
	var dialed []string
	network := egress.New(nil)
	network.Resolve = func(context.Context, string) (addrs []netip.Addr, _ error) {
		for _, text := range []string{"2606:2800::1", "2606:2800::2", "2606:2800::3", "93.185.0.1"} {
			addrs = append(addrs, netip.MustParseAddr(text))
		}
		return addrs, nil
	}
	network.Dial = func(ctx context.Context, hostPort string) (net.Conn, error) {
		mu.Lock()
		dialed = append(dialed, hostPort)
		mu.Unlock()
		if strings.HasPrefix(hostPort, "[") {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		conn, _ := net.Pipe()
		return conn, nil
	}
	path, err := find(t, network)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := network.Connect(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	mu.Lock()
	defer mu.Unlock()
	if !strings.Contains(strings.Join(dialed[:2], " "), "93.185.0.1:443") {
		t.Errorf("dialed %v, want the IPv4 address second", dialed)
	}
}

func TestALookupFailureDoesNotNameTheDNSServer(t *testing.T) {
	network := egress.New(nil)
	network.Resolve = func(context.Context, string) ([]netip.Addr, error) {
		return nil, &net.DNSError{Err: "dial udp 192.168.1.1:53: connect: network is unreachable", Server: "192.168.1.1:53"}
	}
	_, err := find(t, network)
	if !fault.Is(err, fault.DNSFailed) || strings.Contains(err.Error(), "192.168") || !strings.Contains(err.Error(), "network is unreachable") {
		t.Errorf("got %v", err)
	}
}
