//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
)

// secondCall goes further into a page of 1 MB: the Python manual's os and stdtypes pages, cut to that size.
func secondCall(t *testing.T, figures *table) {
	var page []byte
	for _, name := range []string{"os.html", "stdtypes.html"} {
		source, err := os.ReadFile(filepath.Join(manualsDir(t), filepath.Dir(pythonManual.pages), name))
		lab.Check(t, err)
		page = append(page, source...)
	}
	prose := fill("<h1>Tides</h1>", "<p>"+strings.Repeat(sentence, 5), "<p>The last word.", 1e6)
	mux := http.NewServeMux()
	mux.Handle("/manual", lab.Page("text/html; charset=utf-8", string(page[:1e6])))
	mux.Handle("/prose", lab.Page("text/html; charset=utf-8", prose))
	lab.NewSite(t, "large.test", mux)
	session := lab.NewHome(t, nil).Serve(t, nil)
	for _, row := range []struct {
		path string
		args lab.Object
	}{
		{"/manual", nil},
		{"/manual", lab.Object{"offset": 100_000}},
		{"/manual", lab.Object{"find": "os.walk"}},
		{"/manual", lab.Object{"find": "how do I remove a directory and its files?"}},
		{"/manual", lab.Object{"section": "Process Parameters"}},
		{"/manual", lab.Object{"format": "outline"}},
		{"/prose", nil},
		{"/prose", lab.Object{"offset": 900_000}},
		{"/prose", lab.Object{"find": "last word"}},
	} {
		var result struct {
			Cached     bool
			TotalChars int
		}
		took := inTurns(9, func() { session.NetFetch(t, "https://large.test"+row.path, row.args).Decode(t, &result) })[0]
		lab.Equal(t, "cached", result.Cached, row.args != nil)
		if row.args == nil {
			figures.note(fmt.Sprintf("1 MB of %s, %d characters as main: first call", row.path[1:], result.TotalChars), "%.0f ms", took)
		} else {
			figures.atMost("  then "+strings.TrimPrefix(fmt.Sprint(row.args), "map"), "%.1f ms", took, 30)
		}
	}
}

// expiry fills the budget for copies, and waits out their five minutes.
func expiry(t *testing.T, figures *table) {
	const pages, lifetime = 30, 5 * time.Minute
	lab.NewSite(t, "large.test", lab.Page("text/html; charset=utf-8", fill("", "<p>"+strings.Repeat(sentence, 5), "", 2e6)))
	session := lab.NewHome(t, nil).Serve(t, nil)
	for n := range pages {
		session.NetFetch(t, fmt.Sprint("http://large.test/", n)).OK(t)
	}
	time.Sleep(10 * time.Second)
	figures.note("Resident when idle, with the budget for copies full", "%.0f MB", lab.ResidentMB(t, session.Process.Pid))
	time.Sleep(lifetime)
	figures.atMost("  once they have expired", "%.0f MB", lab.ResidentMB(t, session.Process.Pid), 100)
}
