package lab

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/netip"
	"testing"
	"time"
)

// Site is a web server on ports 80 and 443 of one address. It stops when the test ends.
type Site struct {
	// IP is where it listens.
	IP netip.Addr

	plain, secure *Listener
}

// NewSite serves handler at http://name and https://name, on a public address of its own and with
// a trusted certificate.
func NewSite(t testing.TB, name string, handler http.Handler) *Site {
	t.Helper()
	return NewSiteAt(t, name, PublicIP(), handler)
}

// NewSiteAt is [NewSite] on a given address.
func NewSiteAt(t testing.TB, name string, ip netip.Addr, handler http.Handler) *Site {
	t.Helper()
	Resolve(t, name, ip)
	return Serve(t, ip, trusted.TLS(t, name, ip.String()), handler)
}

// Serve starts a site and leaves DNS alone. Over TLS it offers HTTP/2.
func Serve(t testing.TB, ip netip.Addr, config *tls.Config, handler http.Handler) *Site {
	t.Helper()
	site := &Site{IP: ip, plain: Listen(t, ip, 80), secure: Listen(t, ip, 443)}
	newServer := func() *http.Server {
		server := &http.Server{Handler: handler, TLSConfig: config.Clone(), ReadHeaderTimeout: time.Minute,
			ErrorLog: log.New(io.Discard, "", 0)}
		t.Cleanup(func() { _ = server.Close() })
		return server
	}
	plain, secure := newServer(), newServer()
	// Both return only when they are closed.
	go func() { _ = plain.Serve(site.plain) }()
	go func() { _ = secure.ServeTLS(site.secure, "", "") }()
	return site
}

// Connections counts those accepted on both ports.
func (s *Site) Connections() int { return s.plain.Connections() + s.secure.Connections() }

// Page answers every request with one body.
func Page(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body) // A client may hang up.
	}
}

// Redirect answers every request with a 302 to exactly this location.
func Redirect(location string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", location)
		w.WriteHeader(http.StatusFound)
	}
}
