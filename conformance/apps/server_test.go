package apps_test

import (
	"encoding/json"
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
	"slices"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	user     = "admin"
	password = "correct-horse-battery"
)

// server is a running app. The browser reaches it through a recorder, and the test directly.
type server struct {
	rig.Traffic
	origin, direct string
	// secrets are the app's own, beside those that the browser sends.
	secrets []string
}

// innerPort is where the app itself listens, while the recorder has its usual port.
func innerPort(port uint16) string { return fmt.Sprint(port + 10000) }

// serve runs cmd until the test ends, and returns once it answers.
func serve(t *testing.T, port uint16, cmd *exec.Cmd) *server {
	t.Helper()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	// Syncthing starts a child, which ends only if the parent is asked to.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	lab.Check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Cancel()
		_ = cmd.Wait() // The signal makes it fail.
		if t.Failed() {
			t.Logf("the app printed:\n%.1500s", output.String())
		}
	})

	inner := &url.URL{Scheme: "http", Host: "127.0.0.1:" + innerPort(port)}
	s := &server{origin: fmt.Sprint("http://127.0.0.1:", port), direct: inner.String()}
	answers := func() bool {
		response, err := http.Get(s.direct)
		return err == nil && response.Body.Close() == nil
	}
	if !rig.Within(5*time.Minute, answers) { // RabbitMQ takes a minute even on an idle machine
		t.Fatal("the app did not start")
	}
	proxy := httputil.NewSingleHostReverseProxy(inner)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	recorder := &httptest.Server{Listener: lab.Listen(t, netip.MustParseAddr("127.0.0.1"), port), Config: &http.Server{Handler: s.Record(proxy)}}
	recorder.Start()
	t.Cleanup(func() { _ = recorder.Config.Close() })
	return s
}

// nodeApp prepares Node.js with the packages that the install script fetched.
func nodeApp(t *testing.T, port uint16, args func(modules string) []string) *exec.Cmd {
	t.Helper()
	caches, err := os.UserCacheDir()
	lab.Check(t, err)
	modules := filepath.Join(caches, "airlock-dev", "apps", "node_modules")
	if _, err := os.Stat(modules); err != nil {
		lab.Missing(t, "conformance/apps/install to have run")
	}
	cmd := lab.Command(t, lab.Need(t, "node"), args(modules)...)
	cmd.Env = append(os.Environ(), "NODE_PATH="+modules, "PORT="+innerPort(port), "APP_USER="+user, "APP_PASSWORD="+password)
	return cmd
}

// ask calls the app directly, and decodes its JSON answer unless into is nil.
func (s *server) ask(t *testing.T, route string, header http.Header, body, into any) http.Header {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	var content io.Reader
	if body != nil {
		content = strings.NewReader(rig.JSON(t, body))
	}
	request, err := http.NewRequestWithContext(t.Context(), method, s.direct+path, content)
	lab.Check(t, err)
	if header != nil {
		request.Header = header.Clone()
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	lab.Check(t, err)
	defer response.Body.Close()
	if into != nil {
		lab.Check(t, json.NewDecoder(response.Body).Decode(into))
	}
	return response.Header
}

// credentials lists the password, the app's secrets, and every cookie and token that the browser sent.
func (s *server) credentials() []string {
	all := append([]string{password}, s.secrets...)
	for _, request := range s.Requests() {
		for _, cookie := range (&http.Request{Header: request.Header}).Cookies() {
			all = append(all, cookie.Value)
		}
		for name, values := range request.Header {
			if name == "Authorization" || strings.Contains(name, "Csrf") || strings.Contains(name, "Session") {
				all = append(all, values[0][strings.LastIndexByte(values[0], ' ')+1:])
			}
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(value string) bool { return len(value) < 16 })
}

// awaitQuiet returns once the browser has asked for nothing for a while.
func (s *server) awaitQuiet(t *testing.T, quiet time.Duration) {
	t.Helper()
	lab.Eventually(t, "the page to load", func() bool {
		requests := s.Requests()
		return len(requests) > 0 && time.Since(requests[len(requests)-1].At) > quiet
	})
}

// signInForm says how a person signs in.
type signInForm struct {
	// toUser holds the keys that lead to the field for the user's name.
	toUser string
	// signedIn recognises a request that only a signed-in page makes.
	signedIn func(rig.Request) bool
}

func (f signInForm) fill(t *testing.T, desktop *rig.Desktop, title string, s *server) {
	t.Helper()
	// Nothing outside the window shows when the form is ready, so a slow machine gets longer tries.
	for quiet := time.Second; quiet < 10*time.Second; quiet *= 2 {
		desktop.Focus(t, title)
		s.awaitQuiet(t, quiet)
		desktop.Type(t, f.toUser+user+"\t"+password+"\n")
		if rig.Within(8*quiet, func() bool { return slices.ContainsFunc(s.Requests(), f.signedIn) }) {
			return
		}
		desktop.Press(t, "F5")
		time.Sleep(quiet)
	}
	t.Fatal("could not sign in")
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", name))
	lab.Check(t, err)
	return path
}
