package proxy_test

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"airlock/conformance/lab"
)

const tlsFailed = "WEB_TLS_FAILED"

// answering reads one request and sends these bytes.
func answering(answer string) func(net.Conn) {
	return func(conn net.Conn) {
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.WriteString(conn, answer)
		}
	}
}

// tlsSite serves hello over HTTP/1.1 at https://name, with exactly this configuration.
func tlsSite(t *testing.T, name string, config *tls.Config) {
	t.Helper()
	ip := lab.PublicIP()
	lab.Resolve(t, name, ip)
	lab.Listen(t, ip, 443).Handle(func(conn net.Conn) {
		answering("HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\nhello")(tls.Server(conn, config))
	})
}

func TestOldTLSIsSpokenAsFarAsBrowsersDo(t *testing.T) {
	session := serve(t, nil)
	certificates := lab.TrustedCA().RSA(t, "*.old.test").Certificates
	offering := func(name string, version, suite uint16) string {
		tlsSite(t, name+".old.test", &tls.Config{
			Certificates: certificates, MinVersion: version, MaxVersion: version, CipherSuites: []uint16{suite},
		})
		return "https://" + name + ".old.test"
	}
	wantWay(t, session.NetFetch(t, offering("gcm", tls.VersionTLS12, tls.TLS_RSA_WITH_AES_128_GCM_SHA256)), false, "pinned")
	wantWay(t, session.NetFetch(t, offering("cbc", tls.VersionTLS12, tls.TLS_RSA_WITH_AES_256_CBC_SHA)), false, "pinned")
	session.NetFetch(t, offering("des", tls.VersionTLS12, tls.TLS_RSA_WITH_3DES_EDE_CBC_SHA)).Fails(t, tlsFailed, "outdated ciphers")
	session.NetFetch(t, offering("ten", tls.VersionTLS10, tls.TLS_RSA_WITH_AES_128_CBC_SHA)).Fails(t, tlsFailed, "older than 1.2")
	sites(t, "plain")
	session.NetFetch(t, "https://plain.test:80").Fails(t, tlsFailed, "the port speaks https")
}

func TestAMalformedHeaderIsNamed(t *testing.T) {
	session := serve(t, nil)
	for header, name := range map[string]string{
		"X-Trace: marker\x01": "X-Trace", "Set-Cookie: id=marker\x00": "Set-Cookie", "X Bad\x7f: marker": "X Bad",
		"Content-Length: five": "Content-Length", "Content-Length: 1\r\nContent-Length: 2": "Content-Length",
		"Transfer-Encoding: deflate": "Transfer-Encoding",
	} {
		ip := lab.PublicIP()
		lab.Listen(t, ip, 80).Handle(answering("HTTP/1.1 200 OK\r\n" + header + "\r\n\r\nhello"))
		result := session.NetFetch(t, "http://"+ip.String())
		result.Fails(t, "WEB_PROVIDER_ERROR", "malformed response header", name)
		lab.Lacks(t, result.Text, "Try again", "marker")
	}
	t.Run("in HTTP/2", func(t *testing.T) {
		ip := lab.PublicIP()
		config := lab.TrustedCA().TLS(t, ip.String())
		config.NextProtos = []string{"h2"}
		lab.Listen(t, ip, 443).Handle(func(conn net.Conn) { answerInHTTP2(tls.Server(conn, config), "x-trace", "marker\x01") })
		result := session.NetFetch(t, "https://"+ip.String())
		result.Fails(t, "WEB_PROVIDER_ERROR", "malformed response header", "x-trace")
		lab.Lacks(t, result.Text, "Try again", "marker")
	})
}

// answerInHTTP2 sends a header that net/http's own server would leave out.
func answerInHTTP2(conn net.Conn, name, value string) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	framer := http2.NewFramer(conn, conn)
	_, err := io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
	err = errors.Join(err, framer.WriteSettings(),
		encoder.WriteField(hpack.HeaderField{Name: ":status", Value: "200"}), encoder.WriteField(hpack.HeaderField{Name: name, Value: value}))
	for err == nil {
		var frame http2.Frame
		frame, err = framer.ReadFrame()
		if request, ok := frame.(*http2.HeadersFrame); ok && err == nil {
			err = framer.WriteHeaders(http2.HeadersFrameParam{StreamID: request.StreamID, BlockFragment: block.Bytes(), EndHeaders: true})
		}
	}
}

func TestPoisonedDNSSuggestsTheProxysDNS(t *testing.T) {
	private := untouchable(t, "poisoned.test", lab.PrivateIP())
	public := lab.PublicIP()
	lab.Tripwire(t, public, 443)
	lab.Resolve(t, "filtered.test", public, netip.IPv6Unspecified())
	proxy := lab.Tinyproxy(t, nil)
	proxied, direct := serve(t, lab.Object{"proxy": proxy.URL}), serve(t, nil)

	for _, target := range []string{"https://poisoned.test", "http://poisoned.test", "https://filtered.test"} {
		result := proxied.NetFetch(t, target)
		result.Fails(t, blocked, "proxyDns: remote")
		lab.Lacks(t, result.Text, private)
		result = direct.NetFetch(t, target)
		result.Fails(t, blocked)
		lab.Lacks(t, result.Text, "proxyDns")
	}
	lab.Lacks(t, proxied.NetFetch(t, "http://"+private).Text+proxied.NetFetch(t, "http://wiki.internal").Text, "proxyDns")
	lab.Equal(t, "the proxy's requests", requests(t, proxy), "")
}

func TestARangeInNoProxyCoversOnlyAddressesInURLs(t *testing.T) {
	site := lab.NewSite(t, "a.test", hello)
	session := serve(t, nil, "all_proxy="+lab.Tinyproxy(t, nil).URL, "NO_PROXY="+site.IP.String()+"/32")
	wantWay(t, session.NetFetch(t, "http://"+site.IP.String()), false, "pinned")
	wantWay(t, session.NetFetch(t, "http://a.test"), true, "pinned")
}

func TestAProxysOwnErrorPageIsNotTheSites(t *testing.T) {
	lab.NewSite(t, "guarded.test", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="site"`)
		http.Error(w, "members only", http.StatusUnauthorized)
	}))
	down := lab.PublicIP()
	lab.Own(t, down)
	lab.Resolve(t, "down.test", down)
	for name, start := range map[string]starter{"tinyproxy": lab.Tinyproxy, "squid": lab.Squid} {
		t.Run(name, func(t *testing.T) {
			proxy := start(t, url.UserPassword("staff", "right"))
			wrong := serve(t, lab.Object{"proxy": "http://staff:wrong@" + proxy.HostPort, "proxyDns": "remote"})
			wrong.NetFetch(t, "http://guarded.test").Fails(t, proxyFailed, "rejected the user name or password")

			right := serve(t, lab.Object{"proxy": proxy.URL, "proxyDns": "remote"})
			right.NetFetch(t, "http://down.test").Fails(t, proxyFailed, "did not get http://down.test")
			page := right.NetFetch(t, "http://guarded.test").Fetched(t)
			lab.Equal(t, "the site's own status", page.Status, http.StatusUnauthorized)
			lab.Contains(t, page.Body, "members only")
		})
	}
}
