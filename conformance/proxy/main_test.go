// Package proxy_test holds the built binary to its promises about proxies, through real ones.
package proxy_test

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

const (
	blocked     = "WEB_PRIVATE_ADDRESS_BLOCKED"
	proxyFailed = "WEB_PROXY_FAILED"
)

var hello = lab.Page("text/plain", "hello")

// redirector sends its client to the URL in its query.
var redirector = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { lab.Redirect(r.URL.RawQuery)(w, r) })

type starter func(testing.TB, *url.Userinfo) *lab.Proxy

// serve starts a server, with these environment variables, whose client has nobody to ask.
func serve(t *testing.T, settings lab.Object, environment ...string) *lab.Session {
	t.Helper()
	home := lab.NewHome(t, settings)
	home.Env = environment
	return home.Serve(t, nil)
}

// wantWay checks that a fetch worked, whether it went through a proxy, and its guarantee.
func wantWay(t *testing.T, result lab.Result, proxied bool, guarantee string) {
	t.Helper()
	page := result.Fetched(t)
	lab.Equal(t, "the body of "+page.URL, page.Body, "hello")
	lab.Equal(t, "proxy for "+page.URL, page.Proxy, proxied)
	lab.Equal(t, "the guarantee for "+page.URL, page.Guarantee, guarantee)
	lab.Contains(t, result.Text, map[bool]string{true: "(via proxy)", false: "(direct)"}[proxied])
}

// requests lists the request lines in tinyproxy's own log, such as "CONNECT a.test:443".
func requests(t *testing.T, tinyproxy *lab.Proxy) string {
	t.Helper()
	var seen []string
	for line := range strings.Lines(tinyproxy.Log(t)) {
		if _, request, found := strings.Cut(line, "Request (file descriptor "); found {
			seen = append(seen, strings.Join(strings.Fields(request)[1:3], " "))
		}
	}
	return strings.Join(seen, ", ")
}

// deadProxy returns an address of the test's own at which nothing listens.
func deadProxy(t *testing.T) string {
	t.Helper()
	ip := lab.PrivateIP()
	lab.Own(t, ip)
	return netip.AddrPortFrom(ip, 3128).String()
}

// untouchable gives name a server that fails the test if anything connects.
func untouchable(t *testing.T, name string, ip netip.Addr) string {
	t.Helper()
	lab.Resolve(t, name, ip)
	lab.Tripwire(t, ip, 80)
	lab.Tripwire(t, ip, 443)
	return ip.String()
}
