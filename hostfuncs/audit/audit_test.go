package audit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/hostfuncs/audit"
	"airlock/shared/weburl"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func onlyEntry(t *testing.T, file string) (entry audit.Entry) {
	t.Helper()
	content, err := os.ReadFile(file)
	check(t, err)
	check(t, json.Unmarshal(content, &entry))
	return entry
}

func TestAFullLogReplacesTheOlderOne(t *testing.T) {
	log := audit.Open(filepath.Join(t.TempDir(), "audit.jsonl"))
	older, current := log.Files()[0], log.Files()[1]
	check(t, os.WriteFile(older, []byte("oldest\n"), 0o600))
	check(t, os.WriteFile(current, nil, 0o600))
	check(t, os.Truncate(current, 32<<20))

	check(t, log.Trail("tool").Allow("dial", "get", "", "newest"))
	info, err := os.Stat(older)
	check(t, err)
	if reason := onlyEntry(t, current).Reason; info.Size() != 32<<20 || reason != "newest" {
		t.Errorf("the older file has %d bytes, and the current one %q", info.Size(), reason)
	}
}

func TestATargetIsAnOriginAndTheStartOfAPath(t *testing.T) {
	for given, want := range map[string]string{
		"https://a.test/cart;jsessionid=secret?key=secret#secret": "https://a.test/cart",
		"https://a.test/" + strings.Repeat("x", 1000):             "https://a.test/" + strings.Repeat("x", 285),
	} {
		u, err := weburl.Parse(given)
		check(t, err)
		log := audit.Open(filepath.Join(t.TempDir(), "audit.jsonl"))
		check(t, log.Trail("tool").Allow("dial", "get", audit.Target(u), "public"))
		if got := onlyEntry(t, log.Files()[1]).Target; got != want {
			t.Errorf("%.60s is logged as %s", given, got)
		}
	}
}
