//go:build soak

package soak_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
)

var replays = flag.Int("replays", 200, "how many replays to make")

const (
	app       = "http://app.test"
	killEvery = 20
)

func serveApp(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		lab.Page("text/html", `<h1>Items</h1><script>fetch("/api/items/41"); fetch("/api/items/42")</script>`)(w, r)
	})
	mux.HandleFunc("/api/items/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		lab.Page("application/json", fmt.Sprintf(`{"name":"item number %d."}`, n))(w, r)
	})
	lab.NewSite(t, "app.test", mux)
}

// browsers returns the server's children: it starts nothing else that stays.
func (s *server) browsers(t *testing.T) (children []*os.Process) {
	t.Helper()
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	lab.Check(t, err)
	for _, file := range stats {
		stat, err := os.ReadFile(file)
		if err != nil {
			continue // It has ended.
		}
		// The fields are the id, the name in brackets, the state and the parent's id.
		if strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')'):]))[2] == strconv.Itoa(s.Process.Pid) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			lab.Check(t, err)
			child, err := os.FindProcess(pid)
			lab.Check(t, err)
			children = append(children, child)
		}
	}
	return children
}

func TestReplays(t *testing.T) {
	t.Setenv("DSH_WEB_RECON_CHROME", lab.Need(t, "chromium"))
	serveApp(t)
	s := startServer(t)
	lab.Check(t, s.call(t.Context(), "web_site_authorize", lab.Object{"origin": app}, nil))
	lab.Check(t, s.call(t.Context(), "web_recon", lab.Object{"url": app}, nil))

	var early usage
	var kills, lost int
	for n := range *replays {
		// Kills fall before, during and after a replay. Only the call that one meets may fail.
		killed := make(chan struct{})
		if n%killEvery == killEvery/2 {
			running := s.browsers(t)
			if len(running) != 1 {
				t.Fatalf("%d browsers are running before replay %d", len(running), n)
			}
			time.AfterFunc(time.Duration(kills*kills)*3*time.Millisecond, func() {
				_ = running[0].Kill() // The count of browsers shows a failure.
				_ = running[0].Release()
				close(killed)
			})
			kills++
		}
		var answer struct{ Excerpt string }
		err := s.call(t.Context(), "web_replay", lab.Object{"site": app, "endpoint": "GET /api/items/{id}", "params": lab.Object{"id": n}}, &answer)
		switch {
		case err == nil:
			lab.Contains(t, answer.Excerpt, fmt.Sprintf("item number %d.", n))
		case n%killEvery == killEvery/2:
			lost++
			t.Logf("replay %d met a kill: %v", n, err)
		default:
			t.Fatalf("replay %d: %v", n, err)
		}
		if n%killEvery == killEvery/2 {
			<-killed
			time.Sleep(500 * time.Millisecond) // A process takes a moment to die.
		}
		if n == killEvery-1 {
			early = s.atRest(t)
		}
	}
	t.Logf("%d replays, %d kills, %d calls lost to a kill", *replays, kills, lost)
	wantFlat(t, early, s.atRest(t), 4)
	lab.Check(t, s.call(t.Context(), "web_browser_close", lab.Object{}, nil))
	lab.Equal(t, "browsers left", len(s.browsers(t)), 0)
	s.wantFewGoroutines(t, 4)
}
