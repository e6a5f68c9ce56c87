package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"airlock/host/internal/store"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func parse(t *testing.T, url string) *weburl.URL {
	t.Helper()
	u, err := weburl.Parse(url)
	check(t, err)
	return u
}

func withSites(t *testing.T, content string) (s store.Store, path string) {
	t.Helper()
	s = store.Store{Dir: t.TempDir()}
	path = filepath.Join(s.Dir, "sites.json")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return s, path
}

// The fixture is a released format: it never changes.
func TestVersion1OpensWhole(t *testing.T) {
	released := strings.ReplaceAll(read(t, "testdata/sites-v1.json"), "\r", "")
	for _, saved := range []string{released, "\uFEFF" + strings.ReplaceAll(released, "\n", "\r\n")} {
		s, path := withSites(t, saved)
		sites, err := s.Sites()
		check(t, err)
		if len(sites) != 2 || !sites[0].Active() || sites[1].Active() || sites[0].Record().Tokens[0].Source.Prefix != "Bearer " {
			t.Errorf("%+v", sites)
		}
		check(t, s.ChangeSite("https://old.test", func(*store.Site) error { return nil }))
		if got := read(t, path); got != released {
			t.Errorf("rewritten as\n%s", got)
		}
	}
}

func TestUnreadableSitesAreReportedAndKept(t *testing.T) {
	for content, want := range map[string]string{
		"{\n  \"format\": \"airlock-sites\",\n  oops": "line 3, column 3",
		`{"format":"airlock-sites","version":2}`:      "newer Airlock",
		`{"sites":{"https://a.test":{}}}`:             "not Airlock's",
		`[{"origin":"https://a.test"}]`:               "not Airlock's",
		`{"format":"airlock-sites","sites":7}`:        "/sites",
		"":                                            "line 1",
	} {
		s, path := withSites(t, content)
		err := s.ChangeSite("https://a.test", func(*store.Site) error { return nil })
		if err == nil || !strings.Contains(err.Error(), want) || read(t, path) != content {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestWritersLoseNothing(t *testing.T) {
	const writers = 12
	dir, site := t.TempDir(), parse(t, "https://a.test")
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			s, line := store.Store{Dir: dir}, fmt.Sprintln(i)
			if err := s.ChangeSite(fmt.Sprintf("https://%d.test", i), func(*store.Site) error { return nil }); err != nil {
				t.Error(err)
			}
			// Each made its change from no file, so all but the first must merge.
			if err := s.SavePlaybook(site, abi.File{}, line, func(current abi.File) (string, error) { return string(current.Content) + line, nil }); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	s := store.Store{Dir: dir}
	sites, err := s.Sites()
	if lines := strings.Count(read(t, s.PlaybookPath(site)), "\n"); err != nil || len(sites) != writers || lines != writers {
		t.Errorf("%d sites, %d lines, %v", len(sites), lines, err)
	}
	if info, _ := os.Stat(s.PlaybookPath(site)); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestWhatACrashLeftIsNoPlaybook(t *testing.T) {
	s, site := store.Store{Dir: t.TempDir()}, parse(t, "https://a.test")
	check(t, s.SavePlaybook(site, abi.File{}, "old", nil))
	dir := filepath.Dir(s.PlaybookPath(site))
	check(t, os.WriteFile(filepath.Join(dir, ".airlock.tmp"), []byte("half of a long"), 0o600))
	playbooks, problems := s.Playbooks()
	if len(playbooks) != 1 || string(playbooks[0].Content) != "old" || problems != nil {
		t.Fatalf("%q, %v", playbooks, problems)
	}
	check(t, s.SavePlaybook(site, playbooks[0], "new", nil))
	if left, _ := os.ReadDir(dir); len(left) != 1 || read(t, s.PlaybookPath(site)) != "new" {
		t.Errorf("left %v", left)
	}
}

func TestOversizedPlaybookIsReportedAndKept(t *testing.T) {
	s, site := store.Store{Dir: t.TempDir()}, parse(t, "https://a.test")
	huge := strings.Repeat(" ", abi.MaxPlaybookBytes+1)
	check(t, s.SavePlaybook(site, abi.File{}, huge, nil))
	if err := s.SavePlaybook(site, abi.File{}, "{}", nil); !fault.Is(err, fault.PlaybookInvalid) || read(t, s.PlaybookPath(site)) != huge {
		t.Error(err)
	}
}

func TestPlaybookNames(t *testing.T) {
	for url, want := range map[string]string{
		"https://App.Example.com/x": "https_app.example.com_443.json",
		"http://[::1]:8080":         "http_[--1]_8080.json",
		"http://bücher.test":        "http_xn--bcher-kva.test_80.json",
		`http://a*"b`:               "http_a%2A%22b_80.json",
	} {
		if got := filepath.Base((store.Store{}).PlaybookPath(parse(t, url))); got != want {
			t.Errorf("%s: %s", url, got)
		}
	}
	long := "https://" + strings.Repeat("a.", 124)
	one, other := (store.Store{}).PlaybookPath(parse(t, long+"com")), (store.Store{}).PlaybookPath(parse(t, long+"org"))
	if one == other || len(filepath.Base(one)) > 255 {
		t.Errorf("%s and %s", one, other)
	}
}
