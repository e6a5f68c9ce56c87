package apps_test

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	user     = realapp.User
	password = realapp.Password
)

// server is a running app. The browser reaches it through a recorder, and the test directly.
type server struct {
	rig.Traffic
	origin, direct string
	// secrets are the app's own, beside those that the browser sends.
	secrets []string
}

// serve runs cmd until the test ends, and returns once it answers.
func serve(t *testing.T, port uint16, cmd *exec.Cmd) *server {
	t.Helper()
	// Syncthing starts a child, which ends only if the parent is asked to.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return record(t, realapp.Start(t, port, cmd))
}

// record puts the recorder in front of an app.
func record(t *testing.T, running *realapp.Server) *server {
	t.Helper()
	s := &server{origin: running.Origin, direct: running.Direct}
	running.Front(t, s.Record(running.Proxy()))
	return s
}

// nodeApp prepares Node.js with the packages that the install script fetched.
func nodeApp(t *testing.T, port uint16, args func(modules string) []string) *exec.Cmd {
	t.Helper()
	modules := realapp.Installed(t, "apps/node_modules")
	cmd := lab.Command(t, lab.Need(t, "node"), args(modules)...)
	cmd.Env = realapp.Env(t.TempDir(), port, "NODE_PATH="+modules)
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
