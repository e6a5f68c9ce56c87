// Package realapp starts real web apps in the lab. [Start] runs one, and [Server.Front] puts the test's own handler
// between it and the browser. [Django] and [Redmine] come filled with the 120 records that [Title] names.
package realapp

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// Every app has this account.
const (
	User     = "admin"
	Password = "correct-horse-battery"
)

// Python is the interpreter that has Debian's packages.
const Python = "/usr/bin/python3"

// Server is a running app.
type Server struct {
	// Origin is where the browser finds the app, and Direct where the app itself listens.
	Origin, Direct string
	port           uint16
}

// Origin is that of the app whose usual port this is.
func Origin(port uint16) string { return fmt.Sprint("http://127.0.0.1:", port) }

// InnerPort is where the app itself must listen, while the front has its usual port.
func InnerPort(port uint16) string { return fmt.Sprint(port + 10000) }

// Env is the environment from which the scripts that seed and serve an app take their settings.
func Env(dir string, port uint16, more ...string) []string {
	return append(append(os.Environ(), "APP_DIR="+dir, "PORT="+InnerPort(port), "APP_ORIGIN="+Origin(port),
		"APP_USER="+User, "APP_PASSWORD="+Password), more...)
}

// Installed returns the path of something that conformance/apps/install has fetched, or calls [lab.Missing].
func Installed(t testing.TB, name string) string {
	t.Helper()
	caches, err := os.UserCacheDir()
	lab.Check(t, err)
	path := filepath.Join(caches, "airlock-dev", name)
	if _, err := os.Stat(path); err != nil {
		lab.Missing(t, "conformance/apps/install to have run")
	}
	return path
}

// Run runs cmd until the test ends, and then stops it with its Cancel.
func Run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	lab.Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Cancel()
		_ = cmd.Wait() // The signal makes it fail.
		if t.Failed() && output.Len() > 0 {
			t.Logf("%s printed:\n%.1500s", filepath.Base(cmd.Path), output.String())
		}
	})
}

// Start is [Run] for an app that listens on the [InnerPort] of port. It returns once the app answers.
func Start(t testing.TB, port uint16, cmd *exec.Cmd) *Server {
	t.Helper()
	Run(t, cmd)
	s := &Server{Origin: Origin(port), Direct: "http://127.0.0.1:" + InnerPort(port), port: port}
	// A redirect may lead to the front, which is not there yet.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answers := func() bool {
		response, err := client.Get(s.Direct)
		return err == nil && response.Body.Close() == nil
	}
	if !rig.Within(5*time.Minute, answers) { // RabbitMQ takes a minute even on an idle machine.
		t.Fatal("the app did not start")
	}
	return s
}

// Proxy passes requests on to the app.
func (s *Server) Proxy() *httputil.ReverseProxy {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + InnerPort(s.port)})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}

// Front serves the app's origin with handler until the test ends.
func (s *Server) Front(t testing.TB, handler http.Handler) {
	t.Helper()
	listener := lab.Listen(t, netip.MustParseAddr("127.0.0.1"), s.port)
	front := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	front.Start()
	t.Cleanup(func() { _ = front.Config.Close() })
}
