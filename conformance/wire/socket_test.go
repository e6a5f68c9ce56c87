package wire_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
)

func (s *server) contents() string {
	var all []string
	for _, a := range s.arrived() {
		all = append(all, a.content)
	}
	return strings.Join(all, " ")
}

// converse opens a socket at origin, and has the user decline one message and approve others.
func converse(t *testing.T, u *user, s *server, origin string) {
	t.Helper()
	u.open(t, origin+"/socket.html", func() bool { return s.reached(t, "socket", "ready") })
	u.agrees.Store(false)
	u.step(t, true, click("#one"))
	u.step(t, false, click("#huge"))
	lab.Equal(t, "after a no, the server has", s.contents(), "")

	u.agrees.Store(true)
	u.step(t, true, click("#long"))
	u.waitFor(t, "the echo", false, func() bool { return s.reached(t, "socket", "echo7000") })
	u.step(t, true, click("#last"))
	lab.Eventually(t, "the message before the close", func() bool { return len(s.arrived()) > 1 })
	lab.Equal(t, "the server has", s.contents(), strings.Repeat("delete ", 1000)+` {"op":"delete","id":"last"}`)
	u.checkAudited(t, s.arrived())

	s.Saw(t, "GET /socket/main/message", 1)
	lab.Equal(t, "extensions", s.Last(t, "GET /socket/main/message").Header.Get("Sec-WebSocket-Extensions"), "")
}

func TestSocketsThroughAProxy(t *testing.T) {
	proxy := lab.Tinyproxy(t, nil)
	u := newUser(t, object{"proxy": proxy.URL, "caFile": lab.TrustedCA().File})

	t.Run("ws", func(t *testing.T) {
		s := newServer(t, "ws")
		u.authorize(t, "http://ws.test")
		converse(t, u, s, u.site)
		lab.Contains(t, proxy.Log(t), ":80 HTTP")
	})

	s := newServer(t, "wss")
	u.authorize(t, s.home)
	t.Run("wss", func(t *testing.T) { converse(t, u, s, s.home) })

	t.Run("a long message passes whole as the page loads", func(t *testing.T) {
		u.open(t, s.home+"/socket.html?greet", func() bool { return s.reached(t, "socket", "echo600000") })
	})

	t.Run("the certificate that the user trusts is accepted", func(t *testing.T) {
		own := newServerWith(t, "self-made", lab.NewCA(t, "Self-made"))
		defer func() { u.site = s.home }()
		u.authorize(t, own.home, object{"trustCertificate": true})
		u.open(t, own.home+"/socket.html?greet", func() bool { return own.reached(t, "socket", "echo600000") })
	})

	t.Run("a certificate that nobody vouches for is refused", func(t *testing.T) {
		ip := lab.PublicIP()
		lab.Resolve(t, "forged.test", ip)
		forged := lab.Serve(t, ip, lab.NewCA(t, "Forger").TLS(t, "forged.test"),
			http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the handshake arrived") }))
		u.open(t, s.home+"/connect.html?wss://forged.test/", func() bool { return s.reached(t, "connect", "closed") })
		lab.Equal(t, "it was tried", forged.Connections() > 0, true)
	})

	t.Run("a rendered page has sockets", func(t *testing.T) {
		u.NetFetch(t, s.home+"/connect.html?wss://wss.test/socket/main/rendered", object{"render": true}).OK(t)
		s.Saw(t, "GET /progress/connect/opened", 1)
	})

	t.Run("workers are silent between calls", func(t *testing.T) {
		u.Call(t, "web_page", object{"url": s.home + "/ticking.html"}).OK(t)
		u.waitFor(t, "heartbeats", false, func() bool { return s.has("shared/heartbeat") && s.has("service/heartbeat") })
		time.Sleep(time.Second) // what the call let go is still on its way
		before := len(s.arrived())
		time.Sleep(time.Second)
		lab.Equal(t, "messages between calls", len(s.arrived())-before, 0)
	})
}
