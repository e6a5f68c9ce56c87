//go:build clients

package clients_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/host"
)

var nextOffset = regexp.MustCompile(`offset\W+(\d+)`)

// longPage has 300,000 characters in numbered lines. Quotes, backslashes and wide characters swell a result on its way.
func longPage() (lines []string) {
	for n := range 6000 {
		filler := []string{`plain words in a row, `, `"quoted" \ "again" `, `港口在黎明时开放，`}[n/2000]
		lines = append(lines, string([]rune(fmt.Sprintf("line %04d: %s", n, strings.Repeat(filler, 5)))[:49])+"\n")
	}
	return lines
}

func TestALongPageIsReadToItsEnd(t *testing.T) {
	lines := longPage()
	page := []rune(strings.Join(lines, ""))
	lab.Equal(t, "characters", len(page), 300_000)
	lab.NewSite(t, "long.test", lab.Page("text/plain; charset=utf-8", string(page)))
	inEachClient(t, func(t *testing.T, c client) {
		r := begin(t, c, lab.NewHome(t, nil))
		tool, arguments := "web_fetch", lab.Object{"url": "https://long.test/"}
		for offset := 0; offset < len(page); {
			shown, next := r.call(t, tool, arguments), len(page)
			if found := nextOffset.FindAllStringSubmatch(shown, -1); found != nil {
				_, err := fmt.Sscan(found[len(found)-1][1], &next)
				lab.Check(t, err)
			}
			if next <= offset || !strings.Contains(shown, strings.TrimSpace(string(page[offset:next]))) {
				t.Fatalf("characters %d to %d are not all in these %d bytes:\n%.300s\n...\n%s",
					offset, next, len(shown), shown, shown[max(len(shown)-400, 0):])
			}
			offset = next
			tool, arguments["offset"] = "net_fetch", next
			if r.calls == 2 {
				arguments["maxChars"] = 100_000 // a model that asks for more than its client shows
			}
		}
		t.Logf("%d calls", r.calls)
		r.end(t)
	})
}

func TestAReconSummaryArrivesAsText(t *testing.T) {
	lab.Need(t, "chromium")
	mux := http.NewServeMux()
	mux.Handle("/{$}", lab.Page("text/html", `<title>Notes</title><button>Add</button><script>fetch("/api/notes")</script>`))
	mux.Handle("/api/notes", lab.Page("application/json", `[{"id":1,"title":"Water the ferns"}]`))
	lab.NewSite(t, "notes.test", mux)
	const origin = "http://notes.test"
	inEachClient(t, func(t *testing.T, c client) {
		home := lab.NewHome(t, nil)
		home.RunAtTerminal(t, "y\n", "site", "authorize", origin).Want(t, 0)
		r := begin(t, c, home)
		shown := r.call(t, "web_recon", lab.Object{"url": origin})
		lab.Contains(t, shown, "GET /api/notes")
		lab.Lacks(t, shown, `\n`, `"endpoints"`, `"type":"text"`)
		lab.Contains(t, r.call(t, "web_replay", lab.Object{"site": origin, "endpoint": "GET /api/notes"}), `"Water the ferns"`)
		r.end(t)
	})
}

func TestNothingIsApprovedWithoutAPerson(t *testing.T) {
	private := lab.PrivateIP()
	lab.Tripwire(t, private, 80)
	lab.Resolve(t, "wiki.test", private)
	inEachClient(t, func(t *testing.T, c client) {
		home := lab.NewHome(t, nil)
		r := begin(t, c, home)
		// Codex declines in the user's name, which no server can tell from a person's no.
		code := map[client]string{claude{}: "APPROVAL_REQUIRED", codex{}: "APPROVAL_DENIED"}[c]
		fetched := r.call(t, "net_fetch", lab.Object{"url": "http://wiki.test/", "allowPrivate": true})
		lab.Contains(t, fetched, code, "--allow-private")
		lab.Lacks(t, fetched, private.String())
		lab.Contains(t, r.call(t, "web_site_authorize", lab.Object{"origin": "http://wiki.test"}), code, "airlock site authorize")
		r.end(t)
		lab.Lacks(t, home.Read(t, "airlock/audit.jsonl"), "user-approved")
	})
}

func TestTheSetUpPassesOnDescriptionsAndVariables(t *testing.T) {
	inEachClient(t, func(t *testing.T, c client) {
		// In place of a browser, a script that says which display it got.
		seen := t.TempDir() + "/display"
		home := lab.NewHome(t, lab.Object{"chromePath": lab.WriteFile(t, "chrome", "#!/bin/sh\necho \"$DISPLAY\" >"+seen+"\nexit 1\n")})
		lab.NewSite(t, "app.test", lab.Page("text/plain", "app"))
		home.RunAtTerminal(t, "y\n", "site", "authorize", "http://app.test").Want(t, 0)
		r := begin(t, c, home, "HTTPS_PROXY=http://127.0.0.1:3128", "NO_PROXY=127.0.0.1,inner.test", "DISPLAY=:77")

		for _, tool := range host.Tools() {
			var ours struct {
				Properties map[string]struct{ Description string }
			}
			encoded, err := json.Marshal(tool.InputSchema())
			lab.Check(t, err)
			lab.Check(t, json.Unmarshal(encoded, &ours))
			theirs, _ := r.shown.schemas[tool.Name]["properties"].(lab.Object)
			for name, argument := range ours.Properties {
				shown, _ := theirs[name].(lab.Object)
				if description, _ := shown["description"].(string); !tool.CommandOnly && (shown == nil || description != argument.Description) {
					t.Errorf("%s of %s is shown as %v", name, tool.Name, shown)
				}
			}
		}
		lab.Contains(t, r.call(t, "net_proxy_status", lab.Object{"checkReachability": false}), "127.0.0.1:3128", "inner.test")
		r.call(t, "web_browser_login", lab.Object{"url": "http://app.test"})
		lab.Equal(t, "the browser's display", (&lab.Home{}).Read(t, seen), ":77\n")
		r.end(t)
	})
}
