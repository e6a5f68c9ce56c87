package egress_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"airlock/hostfuncs/egress"
	"airlock/shared/fault"
	"airlock/shared/policy"
	"airlock/shared/proxyconf"
	"airlock/shared/weburl"
)

var plainSite = &weburl.URL{Scheme: "http", Host: "a.test", Port: 80, Path: "/"}

func scripted(choice string) *egress.Rules {
	return &egress.Rules{
		Policy:  policy.Policy{MaxURLLength: 100, ProxyDNS: policy.DNSRemote},
		Proxies: proxyconf.Config{Sources: []proxyconf.Source{{Script: &proxyconf.Script{}}}},
		Script: func(context.Context, *weburl.URL) ([]proxyconf.Config, string, error) {
			return proxyconf.ParseChoice(choice, nil), "", nil
		},
	}
}

// fakeNetwork has hosts that do as their names say. Any other echoes a request's body.
func fakeNetwork(dialed *[]string) *egress.Network {
	network := egress.New(nil)
	network.Resolve = func(context.Context, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.MustParseAddr("93.185.0.1")}, nil
	}
	network.Dial = func(ctx context.Context, hostPort string) (net.Conn, error) {
		*dialed = append(*dialed, hostPort)
		switch hostPort {
		case "silent:1":
			<-ctx.Done()
			return nil, ctx.Err()
		case "refusing:1":
			return nil, errors.New("connection refused")
		}
		ours, theirs := net.Pipe()
		go func() {
			defer theirs.Close()
			request, err := http.ReadRequest(bufio.NewReader(theirs))
			if err != nil {
				return
			}
			body, _ := io.ReadAll(request.Body)
			if hostPort != "dropping:1" {
				_, _ = io.WriteString(theirs, "HTTP/1.0 200 OK\r\n\r\n"+string(body))
			}
		}()
		return ours, nil
	}
	return network
}

func post(t *testing.T, network *egress.Network, rules *egress.Rules) (echo string, err error) {
	t.Helper()
	path, err := network.Find(t.Context(), rules, plainSite)
	if err != nil {
		return "", err
	}
	body, writer := io.Pipe() // it cannot be read once it is closed
	go func() {
		_, err := io.WriteString(writer, "a=1")
		writer.CloseWithError(err)
	}()
	request := &http.Request{Method: http.MethodPost, Header: http.Header{}, Body: body, ContentLength: 3}
	response, err := network.RoundTrip(path, request.WithContext(t.Context()))
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	return string(answer), err
}

func TestAWriteFallsOverOnlyWhileNothingWasSent(t *testing.T) {
	var dialed []string
	network := fakeNetwork(&dialed)
	defer network.Close()
	echo, err := post(t, network, scripted("PROXY refusing:1; PROXY working:1; DIRECT"))
	if err != nil || echo != "a=1" {
		t.Errorf("got %q, %v", echo, err)
	}
	_, err = post(t, network, scripted("PROXY dropping:1; PROXY working:1; DIRECT"))
	if got := strings.Join(dialed, " "); err == nil || got != "refusing:1 working:1 dropping:1" {
		t.Errorf("got %v after dialing %s", err, got)
	}
}

func TestASilentProxyIsWaitedForOnceAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dialed []string
		network := fakeNetwork(&dialed)
		defer network.Close()
		for i, want := range []time.Duration{3 * time.Second, 0, 3 * time.Second} {
			started := time.Now()
			echo, err := post(t, network, scripted("PROXY silent:1; DIRECT"))
			if waited := time.Since(started); err != nil || echo != "a=1" || waited != want {
				t.Errorf("request %d: %q, %v after %v, want a wait of %v", i, echo, err, waited, want)
			}
			time.Sleep(40 * time.Second)
		}
	})
}

func TestNoPathIsPlannedAroundAScript(t *testing.T) {
	_, err := scripted("PROXY working:1").Plan(plainSite, policy.Lookup{Addresses: []string{"93.185.0.1"}})
	if !fault.Is(err, fault.ProxyFailed) {
		t.Errorf("got %v", err)
	}
}
