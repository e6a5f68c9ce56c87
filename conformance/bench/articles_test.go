//go:build bench

package bench_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"airlock/conformance/lab"
)

const (
	// wholePage lifts a limit on characters, and dshCut is where DSH's providers cut the HTML.
	wholePage = 10_000_000
	dshCut    = 100_000
)

type article struct{ name, url, expected string }

// serveArticles serves Readability's test pages from memory.
func serveArticles(t *testing.T) (articles []article) {
	t.Helper()
	sources, err := filepath.Glob(filepath.Join(lab.Shared(t, "data", "readability"), "*", "source.html"))
	lab.Check(t, err)
	mux := http.NewServeMux()
	for _, source := range sources {
		page, err := os.ReadFile(source)
		lab.Check(t, err)
		name := filepath.Base(filepath.Dir(source))
		mux.Handle("/"+name, lab.Page("text/html; charset=utf-8", string(page)))
		articles = append(articles, article{name, "http://pages.test/" + name, filepath.Join(filepath.Dir(source), "expected.html")})
	}
	lab.NewSite(t, "pages.test", mux)
	return articles
}

// startDSH returns DSH's converter behind Node's fetch. Its time is taken inside Node, so it pays for no transport.
func startDSH(t *testing.T) func(url string, sourceChars int) (text string, ms float64) {
	t.Helper()
	module := filepath.Join(os.Getenv("AIRLOCK_TEST_DSH"), "node_modules/.pnpm/node_modules/@deepseek-ai/dsh-tool-web/lib/index.js")
	if _, err := os.Stat(module); err != nil {
		lab.Missing(t, "DSH: run `task setup` and source .ci/env")
	}
	node := lab.Command(t, lab.Need(t, "node"), "testdata/dsh.mjs", module)
	node.Stderr = os.Stderr
	stdin, err := node.StdinPipe()
	lab.Check(t, err)
	stdout, err := node.StdoutPipe()
	lab.Check(t, err)
	lab.Check(t, node.Start())
	t.Cleanup(func() {
		lab.Check(t, stdin.Close())
		lab.Check(t, node.Wait())
	})
	requests, answers := json.NewEncoder(stdin), json.NewDecoder(stdout)
	return func(url string, sourceChars int) (string, float64) {
		var answer struct {
			Text string
			Ms   float64
		}
		lab.Check(t, requests.Encode(lab.Object{"url": url, "sourceChars": sourceChars}))
		lab.Check(t, answers.Decode(&answer))
		return answer.Text, answer.Ms
	}
}

// score runs score.py on what read makes of each article.
func score(t *testing.T, label string, articles []article, read func(url string) string) (recalls, sizes []float64) {
	t.Helper()
	python, script := lab.Need(t, "python3"), lab.Shared(t, "data", "score.py")
	for _, a := range articles {
		output, err := lab.Command(t, python, script, lab.WriteFile(t, "page.md", read(a.url)), a.expected).Output()
		lab.Check(t, err)
		var recall, size float64
		_, err = fmt.Sscanf(string(output), "recall %f size %f", &recall, &size)
		lab.Check(t, err)
		if recall < 0.9 {
			t.Logf("%s: recall %.3f on %s", label, recall, a.name)
		}
		recalls, sizes = append(recalls, recall), append(sizes, size)
	}
	return recalls, sizes
}

func quality(t *testing.T, figures *table) {
	articles := serveArticles(t)
	airlock := func(format string) (recalls, sizes []float64) {
		session := lab.NewHome(t, lab.Object{"format": format, "maxBodyChars": wholePage}).Serve(t, nil)
		return score(t, format, articles, func(url string) string { return session.WebFetch(t, url).WebContent(t) })
	}
	recalls, sizes := airlock("main")
	figures.atLeast(fmt.Sprintf("%d articles, format main: mean recall", len(articles)), "%.3f", mean(recalls), 0.99)
	figures.atLeast("  lowest recall", "%.3f", slices.Min(recalls), 0.8)
	figures.atMost("  median size", "%.2f", median(sizes), 1.5)
	recalls, sizes = airlock("full")
	figures.atLeast("Format full: mean recall", "%.3f", mean(recalls), 0.98)
	figures.note("  median size", "%.2f", median(sizes))

	dsh := startDSH(t)
	for _, row := range []struct {
		label string
		chars int
	}{{"DSH as shipped", dshCut}, {"DSH given the whole page", wholePage}} {
		recalls, sizes = score(t, row.label, articles, func(url string) string {
			text, _ := dsh(url, row.chars)
			return text
		})
		figures.note(row.label+": mean recall", "%.3f", mean(recalls))
		figures.note("  lowest recall", "%.3f", slices.Min(recalls))
		figures.note("  median size", "%.2f", median(sizes))
	}
}

func speed(t *testing.T, figures *table) {
	const warmUps, rounds = 3, 5
	articles, dsh := serveArticles(t), startDSH(t)
	session := lab.NewHome(t, lab.Object{"maxBodyChars": wholePage}).Serve(t, nil)
	for _, a := range slices.Repeat(articles, warmUps) {
		session.WebFetch(t, a.url).OK(t)
		dsh(a.url, wholePage)
	}
	var ours, theirs []float64
	for _, a := range articles {
		var our, their []float64
		for range rounds {
			our = append(our, timed(func() { session.WebFetch(t, a.url).OK(t) }))
			time.Sleep(pause)
			_, ms := dsh(a.url, wholePage)
			their = append(their, ms)
		}
		ours, theirs = append(ours, median(our)), append(theirs, median(their))
		t.Logf("%-24s Airlock %6.1f ms, DSH %6.1f ms", a.name, median(our), median(their))
	}
	figures.note("The median article, whole, warm: web_fetch over MCP", "%.1f ms", median(ours))
	figures.note("  DSH", "%.1f ms", median(theirs))
	figures.atMost("  ratio", "%.2f", median(ours)/median(theirs), 0.35)
}
