package browser_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/hostfuncs/browser"
	"airlock/shared/fault"
)

// pid is that of the browser that the rig started.
func (r *rig) pid() int {
	holder, err := os.Readlink(filepath.Join(r.config.Profile, "SingletonLock"))
	lab.Check(r, err)
	pid, err := strconv.Atoi(holder[strings.LastIndexByte(holder, '-')+1:])
	lab.Check(r, err)
	return pid
}

func signInApp() *app {
	site := newApp(`<script>localStorage.kept = "yes"; fetch("/done")</script>`)
	site.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "no-expiry", HttpOnly: true})
		http.Redirect(w, r, "/", http.StatusFound)
	})
	site.Handle("/storage", lab.Page("text/html", `<script>fetch("/stored/" + localStorage.kept)</script>`))
	return site
}

func TestProfileIsSharedAndSurvives(t *testing.T) {
	site := signInApp()
	lab.NewSite(t, "turns.test", site)
	r := newRig(t, "http://turns.test")
	c := r.visit("/login")
	c.until(site.got("GET /done"))
	c.finish()
	check := func(path string) {
		t.Helper()
		c := r.replayer()
		defer c.Close()
		c.get("http://turns.test" + path)
		lab.Contains(t, site.last("GET "+path), "sid=no-expiry")
	}

	first := r.browser
	r.browser = r.another()
	check("/second-process")
	r.browser = first
	check("/first-again")

	process, err := os.FindProcess(r.pid())
	lab.Check(t, err)
	lab.Check(t, process.Kill())
	check("/after-kill")

	lab.Check(t, r.browser.Close())
	lab.Check(t, os.Symlink("another-host-4194000", filepath.Join(r.config.Profile, "SingletonLock")))
	check("/after-stale-lock")

	lab.Check(t, r.browser.Forget(r.ctx, r.grant))
	r.visit("/storage").until(site.got("GET /stored/"))
	site.expect(t, "GET /stored/undefined", 1)
	lab.Lacks(t, site.last("GET /storage"), "sid=")
}

func TestGateServesOnlyItsBrowser(t *testing.T) {
	site := newApp("")
	lab.NewSite(t, "guarded.test", site)
	r := newRig(t, "http://guarded.test")
	r.replayer()
	arguments, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", r.pid()))
	lab.Check(t, err)
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(arguments), "\x00", " "), ";socks=")
	proxy, err := url.Parse(strings.Fields(rest)[0])
	lab.Check(t, err)
	for _, proxy.User = range []*url.Userinfo{nil, url.UserPassword("airlock", "wrong")} {
		client := http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy), DisableKeepAlives: true}}
		request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, "http://guarded.test/", nil)
		lab.Check(t, err)
		response, err := client.Do(request)
		lab.Check(t, err)
		lab.Check(t, response.Body.Close())
		lab.Contains(t, response.Status, "407")
	}
	site.expect(t, "", 0)
}

func TestSignInWindow(t *testing.T) {
	site := signInApp()
	site.HandleFunc("/basic", func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "opensesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.URL.RawQuery == "" {
			http.Redirect(w, r, "/login", http.StatusFound)
		}
		fmt.Fprint(w, r.Header.Get("Authorization"))
	})
	lab.NewSite(t, "window.test", site)
	r := newRig(t, "http://window.test")
	grant := r.grant
	grant.URL = "http://window.test/basic"
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	if _, err := r.browser.Login(r.ctx, grant); err == nil || fault.From(err).Reason != "no-display" {
		t.Fatalf("without a display: %v", err)
	}

	display := lab.Command(t, lab.Need(t, "Xvfb"), "-displayfd", "1", "-nolisten", "unix", "-screen", "0", "1280x900x24")
	out, err := display.StdoutPipe()
	lab.Check(t, err)
	lab.Check(t, display.Start())
	number, err := bufio.NewReader(out).ReadString('\n')
	lab.Check(t, err)
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(number))
	// user repeats an action until it has had its effect, since nothing says when the window is ready for it.
	user := func(done func() bool, actions ...string) {
		for ; !done(); time.Sleep(time.Second) {
			lab.Check(t, r.ctx.Err())
			for _, action := range actions {
				lab.Check(t, lab.Command(t, lab.Need(t, "xdotool"), strings.Fields(action)...).Run())
			}
		}
	}

	closed, err := r.browser.Login(r.ctx, grant)
	lab.Check(t, err)
	for _, b := range []*browser.Browser{r.browser, r.another()} {
		if _, err := b.Open(r.ctx, grant); !fault.Is(err, fault.BrowserBusy) {
			t.Errorf("while the window is open: %v", err)
		}
	}
	user(site.got("GET /basic"))
	user(site.got("GET /done"), "sleep 1 mousemove 500 200", "key u Tab o p e n s e s a m e Return")
	user(func() bool {
		select {
		case <-closed:
			return true
		default:
			return false
		}
	}, "mousemove 500 500 click 1 key ctrl+w")

	c := r.replayer()
	lab.Contains(t, dump(c.get("http://window.test/basic?headless")), `"Status":200`, `"Body":"[redacted]"`)
	lab.Contains(t, site.last("GET /basic?headless"), "sid=no-expiry")
	c.Close()

	var revoked atomic.Bool
	grant.Check = func() error {
		if revoked.Load() {
			return browser.Revoked(grant.Site.Origin)
		}
		return nil
	}
	closed, err = r.browser.Login(r.ctx, grant)
	lab.Check(t, err)
	revoked.Store(true)
	<-closed
}

func TestMissingOrBrokenBrowser(t *testing.T) {
	r := newRig(t, "http://unused.test")
	for program, reason := range map[string]string{filepath.Join(t.TempDir(), "absent"): "bad-browser-path", lab.Need(t, "false"): "browser-exited"} {
		t.Setenv("DSH_WEB_RECON_CHROME", program)
		if _, err := r.browser.Open(r.ctx, r.grant); !fault.Is(err, fault.BrowserNotFound) || fault.From(err).Reason != reason {
			t.Errorf("%s: %v", program, err)
		}
	}
}
