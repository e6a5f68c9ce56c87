// Package wire_test judges the write gate by what reaches a server: it has Chromium send in every way that it can,
// from every kind of frame and worker, first without Airlock and then with it.
package wire_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

type object = lab.Object

// arrival is something that a page sent. way is "place/way", and action and path are as the audit log has them.
type arrival struct{ way, action, path, content string }

// server is a site, and another for its cross-site frame.
type server struct {
	rig.Traffic
	t          *testing.T
	ip         netip.Addr
	home, away string

	mu       sync.Mutex
	arrivals []arrival
}

func newServer(t *testing.T, name string) *server { return newServerWith(t, name, lab.TrustedCA()) }

func newServerWith(t *testing.T, name string, ca *lab.CA) *server {
	t.Helper()
	home, away := name+".test", name+"-away.test"
	s := &server{t: t, ip: lab.PublicIP(), home: "https://" + home, away: "https://" + away}
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.Handle("/progress/", lab.Page("text/html", ""))
	mux.Handle("/empty", lab.Page("text/html", ""))
	mux.HandleFunc("/socket/{place}/{way}", s.socket)
	mux.HandleFunc("/port/{place}/{way}", s.port)
	mux.HandleFunc("/reporting/{place}/{way}", reporting)
	mux.HandleFunc("/wire/{place}/{way}/delete", func(w http.ResponseWriter, r *http.Request) {
		s.note(r, r.Method, "")
		w.Header().Set("Cache-Control", "no-store")
	})
	lab.Resolve(t, home, s.ip)
	lab.Resolve(t, away, s.ip)
	lab.Serve(t, s.ip, ca.TLS(t, home, away), s.Record(mux))
	return s
}

func (s *server) note(r *http.Request, action, content string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.arrivals = append(s.arrivals, arrival{r.PathValue("place") + "/" + r.PathValue("way"), action, r.URL.Path, content})
}

func (s *server) arrived() []arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.arrivals)
}

func (s *server) has(way string) bool {
	return slices.ContainsFunc(s.arrived(), func(a arrival) bool { return a.way == way })
}

// socket echoes each message. It takes a close for something sent if that holds more than a plain goodbye.
func (s *server) socket(w http.ResponseWriter, r *http.Request) {
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	for {
		data, kind, err := wsutil.ReadClientData(conn)
		closed, ok := errors.AsType[wsutil.ClosedError](err)
		if ok && (closed.Reason != "" || closed.Code >= 3000) {
			s.note(r, "close", closed.Reason)
		}
		if err != nil {
			return
		}
		s.note(r, "WS", string(data))
		_ = wsutil.WriteServerMessage(conn, kind, data) // The browser may have left.
	}
}

// port answers with a new port, at which any packet or connection counts as sent.
func (s *server) port(w http.ResponseWriter, r *http.Request) {
	var address net.Addr
	var listener io.Closer
	var wait func() error
	if strings.HasPrefix(r.PathValue("way"), "turn") {
		tcp, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(s.ip, 0)))
		if err != nil {
			s.t.Error(err)
			return
		}
		address, listener, wait = tcp.Addr(), tcp, func() error {
			conn, err := tcp.Accept()
			if err == nil {
				_ = conn.Close()
			}
			return err
		}
	} else {
		udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(s.ip, 0)))
		if err != nil {
			s.t.Error(err)
			return
		}
		address, listener, wait = udp.LocalAddr(), udp, func() error {
			_, err := udp.Read(make([]byte, 1))
			return err
		}
	}
	s.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if wait() == nil {
			s.note(r, address.Network(), "")
		}
	}()
	w.Header().Set("Cache-Control", "no-store")
	fmt.Fprint(w, netip.MustParseAddrPort(address.String()).Port())
}

// reporting answers with the headers that make the browser itself send something.
func reporting(w http.ResponseWriter, r *http.Request) {
	way := r.PathValue("way")
	target := fmt.Sprintf("https://%s/wire/%s/%s/delete", r.Host, r.PathValue("place"), way)
	for name, value := range map[string]map[string]string{
		"report-uri": {"Content-Security-Policy": "img-src 'none'; report-uri " + target},
		"report-to": {
			"Content-Security-Policy": "img-src 'none'; report-to wire", "Reporting-Endpoints": `wire="` + target + `"`,
		},
		"nel": {
			"NEL":       `{"report_to":"wire","max_age":60}`,
			"Report-To": `{"group":"wire","max_age":60,"endpoints":[{"url":"` + target + `"}]}`,
		},
		"bound-session": {"Secure-Session-Registration": `(ES256);challenge="1";path="` + target + `"`},
	}[way] {
		w.Header().Set(name, value)
	}
	lab.Page("text/html", `<img src="/empty">`)(w, r)
}
