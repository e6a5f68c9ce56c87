// Package fetch_test holds the built binary to its promises about direct fetches.
package fetch_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"testing"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

var hello = lab.Page("text/plain", "hello")

// serve starts a server whose client has nobody to ask.
func serve(t *testing.T, settings lab.Object) *lab.Session {
	t.Helper()
	return lab.NewHome(t, settings).Serve(t, nil)
}

// routes is a handler by exact path, which, unlike a ServeMux, never cleans one.
type routes map[string]http.HandlerFunc

func (routes routes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler, ok := routes[r.URL.Path]; ok {
		handler(w, r)
	} else {
		http.NotFound(w, r)
	}
}

// rawServer answers each request with these bytes, hangs up, and returns its URL.
func rawServer(t *testing.T, answer string) string {
	t.Helper()
	listener := lab.Listen(t, lab.PublicIP(), 80).Handle(func(conn net.Conn) {
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.WriteString(conn, answer)
		}
	})
	return "http://" + listener.Addr().String() + "/"
}

// stall announces each request and never answers it; left tells when its client has gone.
func stall() (handler http.HandlerFunc, arrived, left chan struct{}) {
	arrived, left = make(chan struct{}, 64), make(chan struct{}, 64)
	return func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
		left <- struct{}{}
	}, arrived, left
}

func await(t *testing.T, what string, events chan struct{}, count int) {
	t.Helper()
	lab.Eventually(t, what, func() bool { return len(events) >= count })
}
