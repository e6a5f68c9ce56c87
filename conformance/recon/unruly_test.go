package recon_test

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf16"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

func TestUnrulyPages(t *testing.T) {
	agent := newAgent(t, nil)
	a := authorizedApp(t, agent, "unruly.test")

	t.Run("a popup asks to confirm", func(t *testing.T) {
		a.show("/popup", `<script>if (confirm("Sure?")) fetch("/api/confirmed")</script>`)
		agent.Recon(t, a.show("/opener", `<button onclick="window.open('/popup')">Open</button>`), click("button")).Has(t, "GET /api/confirmed")
	})

	t.Run("a handler spins", func(t *testing.T) {
		page := a.show("/spinning", `<button onclick="for (;;);">Spin</button><script>fetch("/api/before")</script>`)
		lab.Contains(t, agent.Recon(t, page, click("button")).Has(t, "GET /api/before").Text, "was stopped")
	})

	t.Run("headers that all look like tokens", func(t *testing.T) {
		page := a.show("/tokens", `<script>
			const headers = () => Array.from({length: 300}, (_, i) => ["x-token-" + i, "v" + Math.random().toString(36) + Math.random().toString(36)]);
			for (let i = 0; i < 20; i++) fetch("/api/tokens/" + "abcdefghijklmnopqrst"[i], {headers: headers()});
			</script>`)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			rig.Within(time.Minute, func() bool { return len(a.To("GET /api/tokens/t")) > 0 })
			cancel()
		}()
		_, _ = agent.Session.Try(ctx, "web_recon", object{"url": page})
		agent.Recon(t, page)
		agent.KeptSecret(t, a.Last(t, "GET /api/tokens/t").Header.Get("X-Token-299"))
	})

	t.Run("a private target is no endpoint", func(t *testing.T) {
		ip := lab.PrivateIP()
		lab.Tripwire(t, ip, 80)
		lab.Resolve(t, "router.test", ip)
		pass := agent.Recon(t, a.show("/probing", `<script>fetch("http://router.test/api/status")</script>`))
		lab.Lacks(t, rig.JSON(t, []any{pass.Endpoints, pass.UnauthorizedHosts, pass.APIHosts})+agent.Home.Read(t, a.playbook()), "router.test")
		lab.Contains(t, pass.Text, "Refused, as private")
	})
}

func TestTheQueueForTheBrowserIsBounded(t *testing.T) {
	agent := newAgent(t, object{"timeoutMs": 120_000})
	a := authorizedApp(t, agent, "crowded.test")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	a.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { <-ctx.Done() })
	const admitted, queued, more = 4, 256, 20
	var calls sync.WaitGroup
	var turnedAway atomic.Int32
	for range admitted + queued + more {
		calls.Go(func() {
			result, _ := agent.Session.Try(ctx, "web_replay", object{"site": a.origin, "url": "/slow"})
			if strings.HasPrefix(result.Text, "WEB_FETCH_CONCURRENCY_LIMIT") {
				turnedAway.Add(1)
			}
		})
	}
	a.Await(t, "GET /slow")
	lab.Eventually(t, "the calls beyond the queue to be turned away", func() bool { return turnedAway.Load() >= more })
	a.Saw(t, "GET /slow", 1)
	cancel()
	calls.Wait()
	lab.Equal(t, "calls turned away", turnedAway.Load(), more)
	lab.Eventually(t, "the queue to empty", func() bool {
		return !agent.Call(t, "web_replay", object{"site": a.origin, "url": "/api/items"}).IsError
	})
}

func TestRevokingLeavesNothingInTheProfile(t *testing.T) {
	agent := newAgent(t, nil)
	a, kept := authorizedApp(t, agent, "leaving.test"), newMembersApp(t, "staying.test")
	agent.Authorize(t, kept.origin)
	agent.Recon(t, kept.origin+"/enter")
	a.Handle("/cached.js", cacheable("text/javascript", `// marker-of-a-script`))
	a.Handle("/notes", cacheable("text/html", `<title>marker-of-a-title</title><script src=/cached.js></script>
		<form action=/found><input name=email></form><script>
		localStorage.key = "marker-in-storage"; sessionStorage.key = "marker-in-a-session"; document.cookie = "key=marker-in-a-cookie; max-age=9999";
		indexedDB.open("notes").onupgradeneeded = event => event.target.result.createObjectStore("all").put("marker-in-a-database", 1);
		</script>`))
	agent.Recon(t, a.origin+"/notes", interact(
		object{"action": "type", "selector": "input", "value": "marker-that-was-typed"}, object{"action": "press", "value": "Enter"}))
	agent.Call(t, "web_browser_close", nil).OK(t)
	traces := func() (found []string) {
		var wide []byte
		for _, unit := range utf16.Encode([]rune("marker-")) {
			wide = append(wide, byte(unit), 0)
		}
		lab.Check(t, filepath.WalkDir(agent.Home.Path("web-recon/profile"), func(path string, _ fs.DirEntry, _ error) error {
			content, _ := os.ReadFile(path) // a folder holds none
			if strings.Contains(string(content), "marker-") || strings.Contains(string(content), string(wide)) {
				found = append(found, path)
			}
			return nil
		}))
		return found
	}
	if len(traces()) == 0 {
		t.Fatal("the page left nothing to clear")
	}
	agent.Call(t, "web_site_revoke", object{"origin": a.origin}).OK(t)
	if left := traces(); len(left) > 0 {
		t.Errorf("the site is still in %q", left)
	}
	agent.Replay(t, kept.origin, "GET /api/me").Holds(t, member)
}

func cacheable(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "max-age=9999")
		lab.Page(contentType, body)(w, r)
	}
}
