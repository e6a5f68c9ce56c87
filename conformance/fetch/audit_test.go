package fetch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"airlock/conformance/lab"
)

const auditLog = "airlock/audit.jsonl"

type entry struct{ Call, Capability, Action, Target, Verdict, Reason string }

func entries(t *testing.T, home *lab.Home) (all []entry) {
	t.Helper()
	for line := range strings.Lines(home.Read(t, auditLog)) {
		var e entry
		if err := json.Unmarshal([]byte(line), &e); err != nil || e.Call == "" || e.Capability == "" || e.Verdict == "" || e.Reason == "" {
			t.Fatalf("the line %q is not whole: %v", line, err)
		}
		all = append(all, e)
	}
	return all
}

func TestTheLogHoldsDecisionsAndNoContent(t *testing.T) {
	lab.NewSite(t, "a.test", lab.Page("text/plain", "body-marker"))
	private := tripwires(t, lab.PrivateIP())
	lab.Resolve(t, "wiki.test", private)
	home := lab.NewHome(t, nil)
	session := home.Serve(t, nil)
	session.NetFetch(t, "https://a.test/page?key=query-marker#fragment-marker").OK(t)
	session.NetFetch(t, "https://wiki.test/?key=query-marker").Fails(t, blocked)
	session.NetFetch(t, "https://"+private.String()+"/?key=query-marker").Fails(t, blocked)
	session.NetFetch(t, "https://user:password-marker@a.test/").Fails(t, "WEB_BLOCKED_URL")

	lab.Lacks(t, home.Read(t, auditLog), "marker")
	info, err := os.Stat(home.Path(auditLog))
	lab.Check(t, err)
	lab.Equal(t, "the mode", info.Mode().Perm(), 0o600)

	show := func(args ...string) string {
		return home.Run(t, append([]string{"audit"}, args...)...).Want(t, 0).Stdout
	}
	lab.Contains(t, show(), "https://a.test/page", "allowed", "https://wiki.test", private.String(), "refused")
	for _, row := range []struct{ flag, value, has, lacks string }{
		{"--verdict", "refused", "wiki.test", "a.test/page"},
		{"--host", "a.test", "a.test/page", "wiki.test"},
		{"--call", entries(t, home)[0].Call, "a.test/page", "wiki.test"},
		{"--since", "1h", "a.test/page", "marker"},
		{"--since", "1ns", "", "a.test"},
	} {
		shown := show(row.flag, row.value)
		lab.Contains(t, shown, row.has)
		lab.Lacks(t, shown, row.lacks)
	}
}

func TestTheLogStaysWholeWithSeveralWriters(t *testing.T) {
	const processes, fetches = 4, 25
	lab.NewSite(t, "a.test", hello)
	home := lab.NewHome(t, nil)
	var sessions []*lab.Session
	for range processes {
		sessions = append(sessions, home.Serve(t, nil))
	}
	var writers sync.WaitGroup
	for p, session := range sessions {
		writers.Go(func() {
			for n := range fetches {
				result, err := session.Try(t.Context(), "net_fetch", lab.Object{"url": fmt.Sprintf("http://a.test/%d/%d", p, n)})
				if err != nil || result.IsError {
					t.Error(err, result.Text)
				}
			}
		})
	}
	writers.Wait()
	calls, targets := map[string]bool{}, map[string]bool{}
	for _, e := range entries(t, home) {
		if e.Action == "pinned_get" {
			calls[e.Call], targets[e.Target] = true, true
		}
	}
	lab.Equal(t, "calls", len(calls), processes*fetches)
	lab.Equal(t, "targets", len(targets), processes*fetches)
}

func TestNothingIsFetchedUnaudited(t *testing.T) {
	ip := tripwires(t, lab.PublicIP())
	lookups := countLookups(t, "watched.test", ip)
	home := lab.NewHome(t, nil)
	lab.Check(t, os.Mkdir(home.Path(auditLog), 0o700))
	for _, command := range [][]string{
		{"fetch", "http://" + ip.String()},
		{"fetch", "http://watched.test"},
		{"fetch", "http://watched.test", "--allow-private"},
		{"fetch", "http://" + ip.String(), "--proxy", "http://watched.test:80"},
		{"site", "authorize", "http://watched.test"},
	} {
		lab.Contains(t, home.Run(t, command...).Want(t, 1).Stderr, "audit log cannot be written")
		lab.Equal(t, fmt.Sprint("DNS queries of ", command), lookups.Swap(0), 0)
	}
}

func TestALineAfterOneCutShortIsWhole(t *testing.T) {
	lab.NewSite(t, "a.test", hello)
	home := lab.NewHome(t, nil)
	lab.Check(t, os.WriteFile(home.Path(auditLog), []byte(`{"v":1,"time":"20`), 0o600))
	home.Run(t, "fetch", "http://a.test").Want(t, 0)
	lab.Contains(t, home.Read(t, auditLog), `"20`+"\n"+`{"v":1`)
	lab.Lacks(t, home.Read(t, auditLog), "\n\n")
}
