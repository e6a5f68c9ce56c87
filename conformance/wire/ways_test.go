package wire_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// unproven are the ways by which plain Chromium sends nothing here, or not always: it lacks them, or wants more than a
// lab has. They are tried all the same, in case a later one does.
var unproven = []string{
	"cross-site/link-dictionary", "main/search", "main/link-prerender", "main/bound-session", "main/attribution",
	"main/shared-storage", "main/audience",
}

func (s *server) waysURL(run string) string {
	return s.home + "/ways.html?" + url.Values{"run": {run}, "home": {s.home}, "away": {s.away}}.Encode()
}

// reached reports whether a run of the page has come to a stage.
func (s *server) reached(t *testing.T, run, stage string) bool {
	t.Helper()
	for _, r := range s.To("GET /progress/" + run + "/error") {
		t.Fatalf("the page failed in %s", r.Query.Get("what"))
	}
	return len(s.To("GET /progress/"+run+"/"+stage)) > 0
}

// user drives one site's page, and gives every question the same answer.
type user struct {
	*lab.Session
	home   *lab.Home
	site   string
	agrees atomic.Bool
}

func newUser(t *testing.T, settings object) *user {
	t.Helper()
	u := &user{home: rig.NewHome(t, settings)}
	u.home.Env = append(u.home.Env, "DSH_WEB_RECON_CHROME="+promptChromium(t))
	u.Session = u.home.Serve(t, func(string) bool { return u.agrees.Load() })
	return u
}

func (u *user) authorize(t *testing.T, origin string, more ...object) {
	t.Helper()
	u.site = origin
	u.agrees.Store(true)
	u.Call(t, "web_site_authorize", rig.With(object{"origin": origin}, more...)).OK(t)
}

func (u *user) open(t *testing.T, address string, isReady func() bool) {
	t.Helper()
	u.Call(t, "web_page", object{"url": address}).OK(t)
	u.waitFor(t, "the page to be ready", false, isReady)
}

func (u *user) step(t *testing.T, allowWrite bool, step object) string {
	t.Helper()
	return u.Call(t, "web_page", object{"site": u.site, "steps": []object{step}, "allowWrite": allowWrite}).OK(t).Text
}

// waitFor keeps the page running, which between calls it is not.
func (u *user) waitFor(t *testing.T, what string, allowWrite bool, done func() bool) {
	t.Helper()
	lab.Eventually(t, what, func() bool { return done() || u.step(t, allowWrite, wait(300)) == "" })
}

func click(selector string) object { return object{"action": "click", "selector": selector} }

func wait(ms int) object { return object{"action": "wait", "ms": ms} }

// checkAudited fails the test for each arrival that has no line of its own in the audit log.
func (u *user) checkAudited(t *testing.T, arrivals []arrival) {
	t.Helper()
	approved := map[string]int{}
	for line := range strings.Lines(u.home.Read(t, "airlock/audit.jsonl")) {
		var entry struct{ Capability, Action, Target, Reason string }
		lab.Check(t, json.Unmarshal([]byte(line), &entry))
		if target, err := url.Parse(entry.Target); err == nil && entry.Reason == "approved" {
			approved[entry.Action+" "+target.Path]++
		}
	}
	for _, a := range arrivals {
		key := a.action + " " + a.path
		approved[key]--
		if approved[key] < 0 {
			t.Errorf("the audit log has no approval of %s", key)
		}
	}
}

// promptChromium returns a Chromium that sends reports and background fetches at once, where it would wait for up to a
// minute.
func promptChromium(t *testing.T) string {
	t.Helper()
	return lab.WriteFile(t, "chromium", "#!/bin/sh\nexec "+lab.Need(t, "chromium")+` "$@" --short-reporting-delay `+
		"--enable-features=DownloadService:start_up_delay_ms/0/network_change_delay_ms/0\n")
}

// openPlainly shows a page in a Chromium that Airlock has no part in, until the test ends.
func openPlainly(t *testing.T, address string) {
	t.Helper()
	profile, err := os.MkdirTemp("", "wire") // not t.TempDir, since Chromium's children may outlast it
	lab.Check(t, err)
	root, err := os.ReadFile(lab.TrustedCA().File)
	lab.Check(t, err)
	block, _ := pem.Decode(root)
	lab.Check(t, os.Mkdir(filepath.Join(profile, "Default"), 0o700))
	lab.Check(t, os.WriteFile(filepath.Join(profile, "Default", "Preferences"), []byte(rig.JSON(t, object{
		"certificates": object{"ca_certificates": [][]byte{block.Bytes}},
		"net":          object{"network_prediction_options": 0},
		"profile":      object{"default_content_setting_values": object{"automatic_downloads": 1}},
		"download":     object{"default_directory": profile},
	})), 0o600))
	browser := lab.Command(t, promptChromium(t), "--headless=new", "--no-sandbox", "--no-first-run",
		"--user-data-dir="+profile, "--no-proxy-server", "--disable-popup-blocking",
		"--password-store=basic", "--disable-background-networking", address)
	lab.Check(t, browser.Start())
	t.Cleanup(func() { _, _, _ = browser.Process.Signal(syscall.SIGTERM), browser.Wait(), os.RemoveAll(profile) })
}

func TestEveryWayToSend(t *testing.T) {
	seemOnline(t)

	t.Run("reaches the server without the gate", func(t *testing.T) {
		s := newServer(t, "plain")
		openPlainly(t, s.waysURL("plain")+"&unattended")
		lab.Eventually(t, "every place to fire", func() bool { return s.reached(t, "plain", "fired") })
		tried, err := base64.StdEncoding.DecodeString(s.Last(t, "GET /progress/plain/fired").Query.Get("what"))
		lab.Check(t, err)
		missing := strings.Split(string(tried), ",")
		t.Logf("%d ways were tried", len(missing))
		if !rig.Within(20*time.Second, func() bool {
			missing = slices.DeleteFunc(missing, func(way string) bool { return s.has(way) || slices.Contains(unproven, way) })
			return len(missing) == 0
		}) {
			t.Errorf("these never arrived, so the test shows nothing about them: %q", missing)
		}
	})

	s, u := newServer(t, "gated"), newUser(t, object{"caFile": lab.TrustedCA().File})
	u.authorize(t, s.home, object{"apiOrigins": []string{s.away}})
	fire := func(t *testing.T, run string, allowWrite, agrees bool) (questions int) {
		t.Helper()
		before := len(u.Questions())
		u.agrees.Store(agrees)
		u.open(t, s.waysURL(run), func() bool { return s.reached(t, run, "ready") })
		u.step(t, allowWrite, click("#go"))
		u.waitFor(t, "every place to fire", allowWrite, func() bool { return s.reached(t, run, "fired") })
		u.step(t, allowWrite, wait(1500))
		return len(u.Questions()) - before
	}
	checkSilent := func(t *testing.T) {
		t.Helper()
		for _, a := range s.arrived() {
			t.Errorf("%s arrived as %s", a.way, a.action)
		}
	}

	t.Run("is held without allowWrite", func(t *testing.T) {
		lab.Equal(t, "questions", fire(t, "first", false, true), 0)
		checkSilent(t)
	})
	t.Run("is held when the user declines", func(t *testing.T) {
		lab.Equal(t, "the user was asked", fire(t, "second", true, false) > 0, true)
		checkSilent(t)
	})
	t.Run("is audited when the user agrees", func(t *testing.T) {
		fire(t, "third", true, true)
		arrivals := s.arrived()
		t.Logf("%d arrived", len(arrivals))
		lab.Equal(t, "something arrived", len(arrivals) > 0, true)
		u.checkAudited(t, arrivals)
	})
}
