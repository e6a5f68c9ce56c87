//go:build linux

package dsh

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
)

// No later version of DSH is installed here, so these tests give the pinned one the rows and plugins that those have.

// withLaterRows returns a profile in which an earlier bundle has chosen both providers, as later versions of DSH do.
func withLaterRows(t *testing.T) *profile {
	t.Helper()
	stock, err := filepath.Abs("testdata/stock.mjs")
	lab.Check(t, err)
	manifest, err := json.Marshal(lab.Object{
		"name": "later-rows", "version": "1.0.0", "dsh": lab.Object{"bundle": lab.Object{"patch": "./patch.yml"}},
	})
	lab.Check(t, err)
	bundle := filepath.Dir(lab.WriteFile(t, "package.json", string(manifest)))
	lab.Check(t, os.WriteFile(filepath.Join(bundle, "patch.yml"), fmt.Appendf(nil, `
- {id: web, config: {searchProvider: by-route, fetchProvider: http}}
- insert:
    - {id: web-search-route, name: %[1]q, config: {searchId: by-route}}
    - {id: web-fetch-http, name: %[1]q, config: {fetchId: http}}
`, stock), 0o600))
	p := newProfile(t, "headless")
	p.mustAdd(t, bundle)
	p.mustAdd(t, tarball(t))
	return p
}

func TestLaterRowsKeepTheirSearchAndFetchThroughAirlock(t *testing.T) {
	t.Parallel()
	name := hostName(t, "www")
	lab.NewSite(t, name, lab.Page("text/plain", "fetched by the guest"))
	p := withLaterRows(t)
	lab.Check(t, os.WriteFile(p.home.Path("airlock/config.yaml"), []byte("results: text\n"), 0o600))
	p.patch(t, plugin(t, "acp", lab.Object{}))
	r := p.headless(t)

	lab.Contains(t, r.call(t, call{"web_search", lab.Object{"queries": []string{"tides"}}}), "found by by-route")
	page := r.call(t, webFetch("https://"+name))
	lab.Contains(t, page, "fetched by the guest")
	lab.Lacks(t, page, "Airlock")
	lab.Lacks(t, r.output(t), "dsh-airlock")

	fetch, site := privateFetch(t, "never seen")
	lab.Contains(t, r.call(t, fetch), "Error: APPROVAL_REQUIRED")
	wantUntouched(t, site)
	r.finish(t)
}

func TestAFetchThatSkipsAirlockIsAnnounced(t *testing.T) {
	t.Parallel()
	p := withLaterRows(t)
	p.patch(t, "- {id: web-fetch-http, disabled: false}\n")
	r := p.headless(t)

	lab.Contains(t, r.call(t, webFetch("https://unused.test/")), "fetched unguarded", "did not go through Airlock")
	lab.Contains(t, r.output(t), "dsh-airlock is not behind web_fetch", "fetchProvider: safe-http")
	r.finish(t)
}

func TestAnOldDenyListIsCarriedOverOrItsLossAnnounced(t *testing.T) {
	t.Parallel()
	if output, err := lab.Command(t, lab.Need(t, "node"), "--test", "testdata/former.test.mjs").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
