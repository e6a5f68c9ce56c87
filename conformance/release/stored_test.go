package release_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
	"airlock/host/settings"
)

// storedFiles gives each fixture's place in a home.
func (r release) storedFiles() map[string]string {
	places := map[string]string{
		"sites.json":    "web-recon/sites.json",
		"playbook.json": "web-recon/playbooks/http_shop.test_80.json",
		"audit.jsonl":   "airlock/audit.jsonl",
	}
	if r != first {
		places["held.txt"] = "web-recon/profile/airlock-held-800b25c44fc431cb1432afe82cde54e3"
	}
	return places
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	lab.Check(t, json.Unmarshal([]byte(text), &value))
	return value
}

// holds reports whether all of the JSON value part is in whole, which may have gained members and elements.
func holds(whole, part any) bool {
	switch part := part.(type) {
	case object:
		members, _ := whole.(object)
		for name, member := range part {
			if name != "updatedAt" && !holds(members[name], member) {
				return false
			}
		}
		return members != nil
	case []any:
		elements, _ := whole.([]any)
		return !slices.ContainsFunc(part, func(wanted any) bool {
			return !slices.ContainsFunc(elements, func(element any) bool { return holds(element, wanted) })
		})
	}
	return whole == part
}

func TestStoredFilesOpenWhole(t *testing.T) {
	t.Parallel()
	traffic := serveShop(t)
	eachRelease(t, func(t *testing.T, r release) { r.openStoredFiles(t, traffic) })
}

func (r release) openStoredFiles(t *testing.T, traffic *rig.Traffic) {
	if *recording != "" {
		r.recordStoredFiles(t)
	}
	home := rig.NewHome(t, nil)
	for name, place := range r.storedFiles() {
		lab.Check(t, os.MkdirAll(filepath.Dir(home.Path(place)), 0o700))
		lab.Check(t, os.WriteFile(home.Path(place), []byte(r.fixture(t, name)), 0o600))
	}
	agent := rig.NewAgent(t, home)
	survives := func(t *testing.T, name, news string) {
		rewritten := home.Read(t, r.storedFiles()[name])
		lab.Contains(t, rewritten, news)
		if !holds(decode(t, rewritten), decode(t, r.fixture(t, name))) {
			t.Errorf("%s lost something when it was written again:\n%s", name, rewritten)
		}
	}

	t.Run("the audit log", func(t *testing.T) {
		var shown struct{ Entries []any }
		home.Run(t, "audit", "--json").Decode(t, &shown)
		lines := strings.Split(strings.TrimSpace(r.fixture(t, "audit.jsonl")), "\n")
		if len(shown.Entries) < len(lines) {
			t.Fatalf("%d of %d entries are shown", len(shown.Entries), len(lines))
		}
		for i, line := range lines {
			if !holds(shown.Entries[i], decode(t, line)) {
				t.Errorf("%s is shown as %v", line, shown.Entries[i])
			}
		}
	})

	t.Run("the sites", func(t *testing.T) {
		lab.Contains(t, agent.Call(t, "web_site_list", nil).OK(t).Text, shop, shopAPI, intranet, retired, "POST /api/search")
		agent.Call(t, "web_recon", object{"url": retired}).Fails(t, "ORIGIN_NOT_AUTHORIZED")
		lab.NewSite(t, "another.test", lab.Page("text/html", ""))
		agent.Authorize(t, "http://another.test")
		survives(t, "sites.json", "another.test")
	})

	t.Run("the playbook", func(t *testing.T) {
		lab.Contains(t, agent.Call(t, "web_playbook_get", object{"site": shop}).OK(t).Text, "价格以分计", "names", "POST /orders")
		lab.Contains(t, agent.Describe(t, shop, "GET /api/items"), "Newest first.", "Counts from 1.")
		agent.Call(t, "web_playbook_note", object{"site": shop, "note": "Closed on Sundays."}).OK(t)
		survives(t, "playbook.json", "Closed on Sundays.")
	})

	t.Run("the saved flow, the token, the GraphQL URL and the standing approval still work", func(t *testing.T) {
		var flow rig.Flow
		agent.Call(t, "web_flow", object{"site": shop, "name": "names"}).Decode(t, &flow)
		lab.Equal(t, "the names", strings.Join(flow.Column("name"), " "), "Tea 茶壶")
		lab.Contains(t, shopPage, `content="`+traffic.Last(t, "GET /api/items/2").Header.Get("X-Csrf-Token")+`"`)
		agent.Replay(t, shop, "POST /graphql Me").Holds(t, "Ann")
		agent.Replay(t, shop, "POST /api/search", object{"allowWrite": true}).Holds(t, "Tea")
		lab.Contains(t, traffic.Last(t, "POST /api/search").Body, `"words":"tea"`)
	})
	if r == first {
		return
	}

	t.Run("the sign-in origin, the certificate, the read endpoint and the flow over a table", func(t *testing.T) {
		lab.Contains(t, agent.Call(t, "web_site_list", nil).OK(t).Text, signIn, appliance, "trusted certificate")
		agent.Replay(t, shop, "POST /api/totals", object{"body": "year=2024"}).Holds(t, "42")
		var flow rig.Flow
		agent.Call(t, "web_flow", object{"site": shop, "name": "titles"}).Decode(t, &flow)
		lab.Equal(t, "the titles", strings.Join(flow.Column("Title"), " "), "Cups Kettle")
	})

	t.Run("a write that the release held is still held when a page sends it at a load", func(t *testing.T) {
		agent.Recon(t, shop+"/outbox")
		traffic.Await(t, "POST /api/second")
		traffic.Saw(t, "POST /api/first", 0)
		lab.Contains(t, home.Read(t, r.storedFiles()["held.txt"]), strings.Fields(r.fixture(t, "held.txt"))...)
	})
}

func TestEverySettingKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	eachRelease(t, loadSettings)
}

func loadSettings(t *testing.T, r release) {
	dir, err := filepath.Abs(r.path(""))
	lab.Check(t, err)
	loaded, err := settings.Load(filepath.Join(dir, "config.yaml"), t.TempDir())
	lab.Check(t, err)
	for name, values := range map[string]settings.Settings{"settings.json": loaded, "defaults.json": settings.Default()} {
		values.Sources = nil
		current := strings.ReplaceAll(rig.JSON(t, values.Resolved("HOME")), dir, "TESTDATA")
		if *recording != "" {
			r.record(t, name, current+"\n")
		}
		got := decode(t, current).(object)
		for key, want := range decode(t, r.fixture(t, name)).(object) {
			if !reflect.DeepEqual(got[key], want) {
				t.Errorf("%s: %s is %v, want %v", name, key, got[key], want)
			}
		}
	}
}
