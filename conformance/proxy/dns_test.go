package proxy_test

import (
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

func TestWhatEachModeSendsToTheProxy(t *testing.T) {
	ip := lab.NewSite(t, "a.test", hello).IP.String()
	for _, row := range []struct{ mode, https, http, sent string }{
		{"check", "checked", "pinned", "CONNECT a.test:443, CONNECT " + ip + ":80"},
		{"pin", "pinned", "pinned", "CONNECT " + ip + ":443, CONNECT " + ip + ":80"},
		{"remote", "proxy-resolved", "proxy-resolved", "CONNECT a.test:443, GET http://a.test/"},
	} {
		t.Run(row.mode, func(t *testing.T) {
			proxy := lab.Tinyproxy(t, nil)
			session := serve(t, lab.Object{"proxy": proxy.URL, "proxyDns": row.mode})
			wantWay(t, session.NetFetch(t, "https://a.test"), true, row.https)
			wantWay(t, session.NetFetch(t, "http://a.test"), true, row.http)
			lab.Equal(t, "the proxy's log", requests(t, proxy), row.sent)
		})
	}
}

func TestAResultNamesItsWeakestHop(t *testing.T) {
	lab.NewSite(t, "a.test", redirector)
	lab.NewSite(t, "b.test", hello)
	session := serve(t, nil, "https_proxy="+lab.Tinyproxy(t, nil).URL)
	wantWay(t, session.NetFetch(t, "http://b.test"), false, "pinned")
	wantWay(t, session.NetFetch(t, "https://a.test/?http://b.test"), true, "checked")
}

// knownToTheProxy starts a tinyproxy that can resolve a.test, while anyone else gets local's answer.
// The two share a DNS server, so the proxy's turn is told by the request in its log.
func knownToTheProxy(t *testing.T, local func() []netip.Addr) *lab.Proxy {
	t.Helper()
	proxy := lab.Tinyproxy(t, nil)
	site := lab.Serve(t, lab.PublicIP(), lab.TrustedCA().TLS(t, "a.test"), hello)
	lab.ResolveFunc(t, "a.test", func(lab.Query) []netip.Addr {
		if log := proxy.Log(t); strings.Count(log, "Request (") > strings.Count(log, "Established connection") {
			return []netip.Addr{site.IP}
		}
		return local()
	})
	return proxy
}

func TestLocalDNSFailsAndTheProxyWorks(t *testing.T) {
	var localLookups atomic.Int32
	proxy := knownToTheProxy(t, func() []netip.Addr {
		localLookups.Add(1)
		return nil
	})
	session := serve(t, lab.Object{"proxy": proxy.URL, "proxyDns": "remote"})
	wantWay(t, session.NetFetch(t, "http://a.test"), true, "proxy-resolved")
	wantWay(t, session.NetFetch(t, "https://a.test"), true, "proxy-resolved")
	lab.Equal(t, "local lookups", localLookups.Load(), 0)

	session = serve(t, lab.Object{"proxy": proxy.URL})
	wantWay(t, session.NetFetch(t, "https://a.test"), true, "proxy-resolved")
	session.NetFetch(t, "http://a.test").Fails(t, "WEB_DNS_RESOLUTION_FAILED", "proxyDns: remote")
	serve(t, lab.Object{"proxy": proxy.URL, "proxyDns": "pin"}).NetFetch(t, "https://a.test").Fails(t, "WEB_DNS_RESOLUTION_FAILED", "proxyDns")
}

func TestASilentDNSServerDoesNotHoldUpHTTPS(t *testing.T) {
	proxy := knownToTheProxy(t, func() []netip.Addr {
		<-t.Context().Done()
		return nil
	})
	wantWay(t, serve(t, lab.Object{"proxy": proxy.URL}).NetFetch(t, "https://a.test"), true, "proxy-resolved")
}

var fakeAddresses = []netip.Addr{netip.MustParseAddr("198.18.1.110"), netip.MustParseAddr("fdfe:dcba:9876::152")}

// fakeIPNetwork acts as a proxy in TUN mode does: every name has a fake address, which leads to the site.
func fakeIPNetwork(t *testing.T) (connections func() int) {
	t.Helper()
	lab.Resolve(t, "*", fakeAddresses...)
	config := lab.TrustedCA().TLS(t, "a.test")
	four, six := lab.Serve(t, fakeAddresses[0], config, hello), lab.Serve(t, fakeAddresses[1], config, hello)
	return func() int { return four.Connections() + six.Connections() }
}

func TestFakeIPDNS(t *testing.T) {
	connections := fakeIPNetwork(t)
	session := serve(t, lab.Object{"probeUrl": "https://a.test/"})
	lenient := serve(t, lab.Object{"fakeIp": "allow"})

	session.NetFetch(t, "http://a.test").Fails(t, blocked, "fakeIp: allow")
	serve(t, lab.Object{"fakeIp": "deny"}).NetFetch(t, "https://a.test").Fails(t, blocked, "fakeIp")
	for _, host := range []string{"198.18.1.110", "[fdfe:dcba:9876::152]", "printer.local", "intranet"} {
		session.NetFetch(t, "https://"+host).Fails(t, blocked)
		lenient.NetFetch(t, "http://"+host).Fails(t, blocked)
	}
	lab.Equal(t, "connections", connections(), 0)

	wantWay(t, session.NetFetch(t, "https://a.test"), false, "proxy-resolved")
	wantWay(t, lenient.NetFetch(t, "http://a.test"), false, "proxy-resolved")
	lab.Equal(t, "fakeIp", session.Call(t, "net_proxy_status", nil).OK(t).Structured["fakeIp"], true)

	proxy := lab.Tinyproxy(t, nil)
	wantWay(t, serve(t, lab.Object{"proxy": proxy.URL}).NetFetch(t, "https://a.test"), true, "proxy-resolved")
	lab.Equal(t, "the proxy's log", requests(t, proxy), "CONNECT a.test:443")
}

func TestOneFakeAnswerIsNotFakeIPDNS(t *testing.T) {
	untouchable(t, "a.test", fakeAddresses[0])
	serve(t, lab.Object{"fakeIp": "allow"}).NetFetch(t, "https://a.test").Fails(t, blocked, "benchmarking")
}
