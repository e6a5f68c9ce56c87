//go:build bench

package bench_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
)

const (
	smallURL = "https://small.test/"
	sentence = "The harbour opened at dawn, and the boats went out to sea. "
)

func serveSmallPage(t *testing.T) {
	t.Helper()
	page := "<!doctype html><title>Harbour</title><h1>Harbour</h1>" + strings.Repeat("<p>"+strings.Repeat(sentence, 4)+"</p>", 8)
	lab.NewSite(t, "small.test", lab.Page("text/html; charset=utf-8", page))
}

func fetchSmallPage(t *testing.T, session *lab.Session) func() {
	return func() { lab.Contains(t, session.WebFetch(t, smallURL).OK(t).Text, sentence) }
}

func start(t *testing.T, figures *table) {
	serveSmallPage(t)
	var listings []float64
	for range 7 {
		uncached := &lab.Home{Dir: t.TempDir()}
		var session *lab.Session
		listings = append(listings, timed(func() {
			session = uncached.Serve(t, nil)
			_, err := session.ListTools(t.Context(), nil)
			lab.Check(t, err)
		}))
		lab.Check(t, session.Close())
	}
	figures.atMost("From start to the answer to tools/list, no compile cache", "%.0f ms", median(listings), 100)

	home := &lab.Home{Dir: t.TempDir()}
	command := func() { lab.Contains(t, home.Run(t, "fetch", smallURL).Want(t, 0).Stdout, sentence) }
	figures.note("The very first airlock fetch, which compiles (one run)", "%.0f ms", timed(command))
	figures.atMost("airlock fetch, cached", "%.0f ms", inTurns(11, command)[0], 300)

	for _, row := range []struct {
		name string
		home *lab.Home
	}{{"cached", home}, {"after compiling", &lab.Home{Dir: t.TempDir()}}} {
		session := row.home.Serve(t, nil)
		inTurns(10, fetchSmallPage(t, session))
		time.Sleep(2 * time.Second)
		figures.note("Resident 2 s after 11 fetches, "+row.name, "%.0f MB", lab.ResidentMB(t, session.Process.Pid))
		time.Sleep(time.Minute)
		figures.atMost("  idle for a minute", "%.0f MB", lab.ResidentMB(t, session.Process.Pid), 100)
	}
}

func smallPage(t *testing.T, figures *table) {
	serveSmallPage(t)
	session := lab.NewHome(t, nil).Serve(t, nil)
	times := inTurns(40, fetchSmallPage(t, session), func() {
		response, err := http.Get(smallURL)
		lab.Check(t, err)
		_, err = io.Copy(io.Discard, response.Body)
		lab.Check(t, err)
		lab.Check(t, response.Body.Close())
	})
	figures.note("2 KB page over https, warm: web_fetch over MCP", "%.2f ms", times[0])
	figures.note("  plain net/http", "%.2f ms", times[1])
	figures.atMost("  difference", "%.2f ms", times[0]-times[1], 3)
}

func proxied(t *testing.T, figures *table) {
	serveSmallPage(t)
	proxy, curl := lab.Squid(t, nil), lab.Need(t, "curl")
	session := lab.NewHome(t, lab.Object{"proxy": proxy.URL}).Serve(t, nil)
	times := inTurns(20, fetchSmallPage(t, session), func() {
		lab.Check(t, lab.Command(t, curl, "--silent", "--fail", "--max-time", "60", "--proxy", proxy.URL, smallURL).Run())
	})
	figures.atMost("2 KB page through squid, warm; the target is one run of curl", "%.1f ms", times[0], times[1])
}
