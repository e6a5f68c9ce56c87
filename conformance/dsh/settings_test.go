//go:build linux

package dsh

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// The whole row is as a user of dsh-safe-web-fetch wrote it.
const formerRow = `
- id: safe-web-fetch
  name: dsh-safe-web-fetch
  config:
    maxUrlLength: 200
    maxResponseBytes: 10000
    maxBodyChars: 500
    timeoutMs: 8000
    maxRedirects: 1
    maxConcurrentRequests: 1
    allowHosts:
      - '*.%[1]s'
    denyHosts: [denied.%[1]s]
    userAgent: my-company-fetch/1.0
`

func TestSettingsOfSafeWebFetch(t *testing.T) {
	t.Parallel()
	domain := hostName(t, "docs")
	mux := http.NewServeMux()
	mux.HandleFunc("/agent", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.UserAgent()) })
	mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(10_001))
		_, _ = io.WriteString(w, strings.Repeat("x", 10_001))
	})
	mux.Handle("/long", lab.Page("text/plain", strings.Repeat("x", 500)+"the rest"))
	mux.Handle("/once", lab.Redirect("/agent"))
	mux.Handle("/twice", lab.Redirect("/once"))
	mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	lab.NewSite(t, "www."+domain, mux)
	site := "https://www." + domain

	p := installed(t, "headless")
	p.patch(t, fmt.Sprintf(formerRow, domain))
	r := p.headless(t)

	for _, c := range []struct{ setting, url, want string }{
		{"userAgent", site + "/once", "my-company-fetch/1.0"},
		{"maxUrlLength", site + "/" + strings.Repeat("x", 200), "WEB_INVALID_URL"},
		{"maxResponseBytes", site + "/large", "WEB_FETCH_TOO_LARGE"},
		{"maxRedirects", site + "/twice", "WEB_REDIRECT_BLOCKED"},
		{"allowHosts", "https://" + domain, "WEB_HOST_NOT_ALLOWED"},
		{"denyHosts", "https://denied." + domain, "WEB_HOST_NOT_ALLOWED"},
	} {
		if got := r.call(t, webFetch(c.url)); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %q in %q", c.setting, c.want, got)
		}
	}

	// The shim's note, which says how to read on, reaches the model.
	cut := r.call(t, webFetch(site+"/long"))
	lab.Contains(t, cut, strings.Repeat("x", 500)+"\n\n", "offset")
	lab.Lacks(t, cut, "xthe rest")

	ids := r.begin(t, webFetch(site+"/never"), webFetch(site+"/never"))
	lab.Contains(t, r.result(t, ids[0])+r.result(t, ids[1]), "WEB_FETCH_TIMEOUT", "WEB_FETCH_CONCURRENCY_LIMIT")
	r.finish(t)
}

func TestRowWinsOverFileAndEnvironmentIsPassedOn(t *testing.T) {
	t.Parallel()
	name := hostName(t, "www")
	lab.NewSite(t, name, lab.Page("text/html", "<p>Before the script.</p><script>"+strings.Repeat("x();", 500)+"</script>"))

	p := installed(t, "headless")
	lab.Check(t, os.WriteFile(p.home.Path("airlock/config.yaml"), []byte("format: raw\nmaxBodyChars: 5\n"), 0o600))
	p.patch(t, "- {id: airlock, config: {maxBodyChars: 100}}\n")
	p.env = append(p.env, "https_proxy=http://127.0.0.1:3128")
	r := p.headless(t)

	// Raw HTML goes through DSH's converter, and is cut inside the script: the note must survive both.
	lab.Contains(t, r.call(t, webFetch("http://"+name)), "Before the script.", "offset")
	lab.Contains(t, r.call(t, call{"net_proxy_status", lab.Object{"checkReachability": false}}), "127.0.0.1:3128")
	r.finish(t)
}

// DSH reloads a plugin whose row changes.
func TestRowEditedWhileRunning(t *testing.T) {
	t.Parallel()
	name := hostName(t, "www")
	lab.NewSite(t, name, lab.Page("text/plain", "still allowed"))
	p := installed(t, "headless")
	r := p.headless(t)
	lab.Contains(t, r.call(t, webFetch("https://"+name)), "still allowed")

	p.patch(t, "- {id: airlock, config: {denyHosts: ["+name+"]}}\n")
	eventually(t, "the new row holds", func() bool {
		time.Sleep(time.Second)
		return strings.Contains(r.call(t, webFetch("https://"+name)), "WEB_HOST_NOT_ALLOWED")
	})
	lab.Contains(t, r.call(t, call{"net_fetch", lab.Object{"url": "https://" + name}}), "WEB_HOST_NOT_ALLOWED")
	lab.Lacks(t, r.output(t), "dsh-airlock")
	r.finish(t)
}

func TestBadSetting(t *testing.T) {
	t.Parallel()
	p := installed(t, "headless")
	p.patch(t, "- {id: airlock, config: {maxRedirect: 3}}\n")
	r := p.headless(t)

	lab.Contains(t, r.call(t, webFetch("https://unused.test/")), "Error: INVALID_ARGS: ", "maxRedirect")
	lab.Contains(t, r.output(t), "dsh-airlock is not running: INVALID_ARGS: ", "maxRedirect")
	r.finish(t)
}

func TestMissingBinary(t *testing.T) {
	t.Parallel()
	name := hostName(t, "www")
	lab.NewSite(t, name, lab.Page("text/plain", "back again"))
	p := installed(t, "headless")
	lab.Check(t, os.Rename(p.binary(), p.binary()+".away"))
	r := p.headless(t)

	lab.Contains(t, r.call(t, webFetch("https://"+name)), p.binary()+" did not start", "dsh plugin add")
	lab.Contains(t, r.output(t), "dsh-airlock is not running", p.binary())

	// Once it is mended, DSH need not be restarted.
	lab.Check(t, os.Rename(p.binary()+".away", p.binary()))
	lab.Contains(t, r.call(t, webFetch("https://"+name)), "back again")
	if offered := r.request(t).toolNames(); !slices.Contains(offered, "net_fetch") {
		t.Errorf("the model is still offered only %v", offered)
	}
	r.finish(t)
}

func TestNamesAlreadyTaken(t *testing.T) {
	t.Parallel()
	p := installed(t, "headless")
	// Later versions of DSH turn web_fetch on themselves.
	p.patch(t, "- {id: tool-web, config: {fetch: true}}\n"+plugin(t, "rival", lab.Object{}))
	r := p.headless(t)

	lab.Contains(t, r.call(t, call{"net_fetch", lab.Object{}}), "the rival answered")
	lab.Contains(t, r.call(t, webFetch("https://unused.test/")), "the rival fetched")
	lab.Lacks(t, r.call(t, call{"net_proxy_status", lab.Object{"checkReachability": false}}), "Error")
	lab.Contains(t, r.output(t), "dsh-airlock left out net_fetch", "dsh-airlock is not behind web_fetch", "remove")
	lab.Lacks(t, r.output(t), "left out web_fetch")
	r.finish(t)
}
