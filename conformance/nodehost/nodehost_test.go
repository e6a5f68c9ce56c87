// Package nodehost_test runs the Node host, with the real guest, against the lab's servers.
package nodehost_test

import (
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"airlock/conformance/lab"
)

func TestMain(m *testing.M) { lab.Main(m) }

// node returns all that a script printed, once it has ended with the given status.
func node(t *testing.T, status int, args ...string) string {
	t.Helper()
	for _, needed := range []string{"node_modules/@extism/extism", "../../wasm/airlock.wasm"} {
		if _, err := os.Stat(needed); err != nil {
			lab.Missing(t, needed+": run `task setup wasm`")
		}
	}
	command := lab.Command(t, lab.Need(t, "node"), args...)
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		t.Fatalf("%v, want status %d:\n%.3000s", err, status, output)
	}
	return string(output)
}

func TestItFetchesAPageAsMarkdown(t *testing.T) {
	lab.NewSite(t, "old.test", lab.Redirect("https://new.test/page"))
	lab.NewSite(t, "new.test", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		lab.Page("text/html; charset=gbk", fmt.Sprintf("<h1>\xD6\xD0\xCE\xC4</h1><p>\x1b[2J%s by %s", r.Host, r.TLS.ServerName))(w, r)
	}))
	output := node(t, 0, "fetch.js", "http://old.test/")
	lab.Contains(t, output, "[200] https://new.test/page (direct)", "# 中文", "new.test by new.test")
	lab.Lacks(t, output, "\x1b")
}

func TestTheConnectionGoesToTheCheckedAnswer(t *testing.T) {
	site, inner := lab.NewSite(t, "first.test", lab.Page("text/plain", "the public one")), lab.PrivateIP()
	lab.Tripwire(t, inner, 80)
	var lookups atomic.Int32
	lab.ResolveFunc(t, "rebind.test", func(query lab.Query) []netip.Addr {
		if query.IPv6 || lookups.Add(1) == 1 {
			return []netip.Addr{site.IP}
		}
		return []netip.Addr{inner}
	})
	lab.Contains(t, node(t, 0, "fetch.js", "http://rebind.test/"), "the public one")
}

func TestFailures(t *testing.T) {
	inner := lab.PrivateIP()
	lab.Tripwire(t, inner, 80)
	site := lab.NewSite(t, "bounce.test", lab.Redirect("http://mixed.test/"))
	lab.Resolve(t, "mixed.test", site.IP, inner)
	lab.Resolve(t, "misnamed.test", site.IP)
	lab.NewSite(t, "silent.test", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))

	lab.Contains(t, node(t, 1, "fetch.js", "https://bounce.test/"), "WEB_PRIVATE_ADDRESS_BLOCKED", "mixed.test")
	lab.Contains(t, node(t, 1, "fetch.js", "https://misnamed.test/"), "WEB_TLS_FAILED")
	lab.Contains(t, node(t, 1, "fetch.js", "https://nowhere.test/"), "WEB_DNS_RESOLUTION_FAILED")
	lab.Contains(t, node(t, 1, "fetch.js", "https://silent.test/", "2000"), "WEB_FETCH_TIMEOUT")
}

func TestALongBodyIsCut(t *testing.T) {
	lab.NewSite(t, "long.test", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.Repeat("line\n", 2_000_000)) // the client hangs up
	}))
	lab.Contains(t, node(t, 0, "fetch.js", "http://long.test/", "120000"), "of 5000000", "cut at the limit")
}

func TestTheFloorHoldsWithoutTheGuest(t *testing.T) {
	inner := lab.PrivateIP()
	lab.Tripwire(t, inner, 80)
	lab.Resolve(t, "inner.test", inner)
	lab.NewSite(t, "open.test", lab.Page("text/plain", "open"))
	lab.Contains(t, node(t, 0, "testdata/floor.test.js", inner.String()), "pass 4")
}
