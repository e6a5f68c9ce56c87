package server_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const questionTitle = "^Airlock asks"

// inWindow makes a call, and repeats the user's answer until that ends, since nothing says when the window takes one.
func inWindow(
	t *testing.T, screen *rig.Desktop, session *lab.Session, tool string, args lab.Object, first, answer func(),
) lab.Result {
	t.Helper()
	done := make(chan lab.Result, 1)
	go func() {
		result, err := session.Try(t.Context(), tool, args)
		if err != nil {
			t.Error(err)
		}
		done <- result
	}()
	screen.Focus(t, questionTitle)
	for act := first; ; act = answer {
		act()
		select {
		case result := <-done:
			lab.Eventually(t, "the window to close", func() bool { return len(screen.Windows(t, questionTitle)) == 0 })
			return result
		case <-time.After(1200 * time.Millisecond):
		}
	}
}

func TestAClientThatCannotAskGetsAWindow(t *testing.T) {
	t.Parallel()
	d, screen := newDesk(t, "window.test", nil), rig.NewDesktop(t)
	d.home.Env = append(d.home.Env, screen.Env, "LANGUAGE=en")
	var reminders atomic.Int32
	session := lab.Connect(t, d.home.Command(t, "serve"), "lab", &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
			if strings.Contains(note.Params.Message, "window") {
				reminders.Add(1)
			}
		},
	})
	keys := func(keys ...string) func() {
		return func() { screen.Press(t, append([]string{"--delay", "0"}, keys...)...) }
	}
	clickApprove := func() { screen.ClickFromCorner(t, questionTitle, 70, 30) }

	// What is typed first would give the other answer, were it taken.
	for id, row := range []struct {
		first, answer func()
		writes        int
	}{
		{keys("o", "k", "Return"), clickApprove, 1},
		{keys("o", "k", "Escape", "space"), keys("Tab", "Return"), 1},
		{keys("o", "k", "Tab", "space"), keys("Return"), 0},
		{func() {}, keys("ctrl+w"), 0},
	} {
		result := inWindow(t, screen, session, "web_replay", d.closing(id), row.first, row.answer)
		if row.writes == 0 {
			result.Fails(t, "APPROVAL_DENIED")
		} else {
			result.OK(t)
		}
		d.wasClosed(t, id, row.writes)
	}

	// The client is kept waiting by a browser that has no socket, until it gives up.
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	params := &mcp.CallToolParams{Name: "web_replay", Arguments: d.closing(9), Meta: mcp.Meta{"progressToken": "p"}}
	go func() { _, _ = session.CallTool(ctx, params) }()
	screen.Focus(t, questionTitle)
	lab.Eventually(t, "progress", func() bool { return reminders.Load() > 0 })
	profiles := d.home.Path("*/throw-away-*")
	hasNoSocket(t, profiles)
	giveUp()
	lab.Eventually(t, "the window and its profile to go", func() bool {
		left, _ := filepath.Glob(profiles)
		return len(left)+len(screen.Windows(t, questionTitle)) == 0
	})
	lab.Check(t, session.Close())
	d.wasClosed(t, 9, 0)
}

// hasNoSocket checks every process of the browser whose profile matches a pattern.
func hasNoSocket(t *testing.T, pattern string) {
	t.Helper()
	profiles, _ := filepath.Glob(pattern)
	if len(profiles) != 1 {
		t.Fatalf("profiles: %q", profiles)
	}
	sockets, err := lab.Command(t, lab.Need(t, "ss"), "--tcp", "--udp", "--all", "--numeric", "--processes").Output()
	lab.Check(t, err)
	lab.Contains(t, string(sockets), "pid=")
	for _, owner := range regexp.MustCompile(`pid=(\d+)`).FindAllStringSubmatch(string(sockets), -1) {
		command, _ := os.ReadFile("/proc/" + owner[1] + "/cmdline") // It may have ended.
		lab.Lacks(t, string(command), profiles[0])
	}
}

func TestTheSignInWindowIsNoRobot(t *testing.T) {
	t.Parallel()
	d, screen := newDesk(t, "robots.test", nil), rig.NewDesktop(t)
	d.home.Env = append(d.home.Env, screen.Env)
	seen := make(chan string, 1)
	d.Handle("/login", lab.Page("text/html",
		`<script>fetch("/seen?" + [navigator.webdriver, /Headless/.test(navigator.userAgent)])</script>`))
	d.HandleFunc("/seen", func(_ http.ResponseWriter, r *http.Request) { seen <- r.URL.RawQuery })
	d.home.Serve(t, nil).Call(t, "web_browser_login", lab.Object{"url": d.origin + "/login"}).OK(t)
	lab.Eventually(t, "the page's report", func() bool { return len(seen) > 0 })
	lab.Equal(t, "webdriver and headless", <-seen, "false,false")
}
