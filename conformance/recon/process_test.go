package recon_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// browserCommands returns the command lines of the processes that use home's profile.
func browserCommands(t *testing.T, home *lab.Home) []string {
	t.Helper()
	files, err := filepath.Glob("/proc/[0-9]*/cmdline")
	lab.Check(t, err)
	var commands []string
	for _, file := range files {
		command, _ := os.ReadFile(file) // The process may have ended.
		if strings.Contains(string(command), "--user-data-dir="+home.Path("web-recon/profile")) {
			commands = append(commands, strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return commands
}

func TestBrowserProcess(t *testing.T) {
	agent := newAgent(t, nil)
	home := agent.Home
	a := newMembersApp(t, "process.test")
	agent.Authorize(t, a.origin)
	agent.Recon(t, a.origin+"/enter").Has(t, "GET /api/me")
	noBrowser := func() bool { return len(browserCommands(t, home)) == 0 }

	t.Run("another program cannot use its proxy", func(t *testing.T) {
		commands := strings.Join(browserCommands(t, home), "\n")
		lab.Contains(t, commands, "--remote-debugging-pipe")
		lab.Lacks(t, commands, "--remote-debugging-port")
		found := regexp.MustCompile(`--proxy-server=http=(127\.0\.0\.1:\d+)`).FindStringSubmatch(commands)
		if found == nil {
			t.Fatalf("no loopback proxy in: %s", commands)
		}
		for _, user := range []*url.Userinfo{nil, url.UserPassword("airlock", "guess")} {
			transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: found[1], User: user})}
			for _, scheme := range []string{"http", "https"} {
				response, err := (&http.Client{Transport: transport}).Get(scheme + "://" + a.host + "/borrowed")
				if _, unreachable := errors.AsType[*net.OpError](err); unreachable {
					t.Fatal(err)
				}
				if err == nil {
					lab.Check(t, response.Body.Close())
				}
			}
		}
		a.Saw(t, "GET /borrowed", 0)
	})

	t.Run("closing ends it", func(t *testing.T) {
		agent.Call(t, "web_browser_close", nil).OK(t)
		lab.Eventually(t, "the browser to end", noBrowser)
	})

	t.Run("a killed server leaves none, and its lock does no harm", func(t *testing.T) {
		doomed := rig.NewAgent(t, home)
		doomed.Replay(t, a.origin, "GET /api/me").Holds(t, member)
		if noBrowser() {
			t.Fatal("found no browser to watch")
		}
		lab.Check(t, doomed.Session.Process.Kill())
		lab.Eventually(t, "the browser to end", noBrowser)

		lock := home.Path("web-recon/profile/SingletonLock")
		if err := os.Remove(lock); !errors.Is(err, fs.ErrNotExist) {
			lab.Check(t, err)
		}
		machine, err := os.Hostname()
		lab.Check(t, err)
		lab.Check(t, os.Symlink(fmt.Sprintf("%s-%d", machine, doomed.Session.Process.Pid), lock))
		agent.Replay(t, a.origin, "GET /api/me").Holds(t, member)
	})

	t.Run("two servers take turns and lose nothing", func(t *testing.T) {
		var writers sync.WaitGroup
		var want []string
		for name, session := range map[string]*lab.Session{"left": agent.Session, "right": home.Serve(t, nil)} {
			want = append(want, "GET /api/"+name, "remark of "+name)
			writers.Go(func() {
				for tool, args := range map[string]object{
					"web_recon":         {"url": a.calling("/api/" + name)},
					"web_playbook_note": {"site": a.origin, "endpoint": "GET /api/me", "note": "remark of " + name},
					"web_replay":        rig.Target(a.origin, "GET /api/me"),
				} {
					if result, err := session.Try(t.Context(), tool, args); err != nil || result.IsError {
						t.Errorf("%s of %s: %v %s", tool, name, err, result.Text)
					}
				}
			})
		}
		writers.Wait()
		lab.Contains(t, home.Read(t, a.playbook()), want...)
	})
}
