//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"airlock/conformance/lab"
)

const largestPage = 5_000_000

// fill repeats unit between a start and an end, up to size bytes.
func fill(start, unit, end string, size int) string {
	return start + strings.Repeat(unit, (size-len(start)-len(end))/len(unit)) + end
}

// cost is what one page takes. mb is the growth of the whole server at its peak, so it includes the
// host's copies of the page as well as the guest's memory.
type cost struct{ ms, mb, outputRatio float64 }

// costOf fetches page a few times with default settings, on a server of its own.
func costOf(t *testing.T, name, page string) (c cost) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		mux := http.NewServeMux()
		mux.Handle("/large", lab.Page("text/html; charset=utf-8", page))
		lab.NewSite(t, "large.test", mux)
		session := lab.NewHome(t, nil).Serve(t, nil)
		session.NetFetch(t, "http://large.test/warm-up").OK(t)
		time.Sleep(3 * pause)
		idle := lab.ResidentMB(t, session.Process.Pid)
		lab.ResetPeak(t, session.Process.Pid)
		var fetched lab.Fetched
		c.ms = inTurns(3, func() { fetched = session.NetFetch(t, "http://large.test/large").Fetched(t) })[0]
		c.mb, c.outputRatio = lab.PeakMB(t, session.Process.Pid)-idle, float64(fetched.TotalChars)/float64(len(page))
	})
	return c
}

var articleSection = `<section class="part"><h2>Tides</h2><p>` + strings.Repeat(sentence, 5) + `See the <a href="/tides?day=1">table</a> &amp; <em>map</em>.</p>` +
	`<ul><li>One</li><li>Two</li></ul><table><tr><th>Day</th><th>Height</th></tr><tr><td>Monday</td><td>3 m</td></tr></table></section>`

func scaling(t *testing.T, figures *table) {
	var perMB []cost
	for _, size := range []float64{0.5, 1, 2.5, 5} {
		name := fmt.Sprintf("%g MB article", size)
		c := costOf(t, name, fill("<title>Tides</title><article>", articleSection, "</article>", int(size*1e6)))
		if c.ms == 0 {
			return
		}
		figures.note(name+": time", "%.0f ms", c.ms)
		figures.note("  memory", "%.0f MB", c.mb)
		perMB = append(perMB, cost{ms: c.ms / size, mb: c.mb / size})
	}
	// Growth in proportion gives 1, and quadratic growth 10.
	first, last := perMB[0], perMB[len(perMB)-1]
	figures.atMost("Cost of a byte at 5 MB over that at 0.5 MB: time", "%.2f", last.ms/first.ms, 1.5)
	figures.atMost("  memory", "%.2f", last.mb/first.mb, 1.5)
}

func pathological(t *testing.T, figures *table) {
	for _, row := range []struct{ name, start, unit, end string }{
		{"<p>x", "", "<p>x", ""},
		{"unclosed <div>", "", "<div>", "x"},
		{"one attribute", `<a href="/`, "x", `">link</a>`},
		{"table cells in one row", "<table><tr>", "<td>x", ""},
		{"table cells in rows", "<table>", "<tr><td>x<td>y", ""},
		{"nested lists and quotations", "", "<ul><li><blockquote>x", ""},
		{"links under a long base", `<base href="/` + strings.Repeat("b", 1500) + `/">`, "<a href=x>y</a>", ""},
	} {
		if c := costOf(t, row.name, fill(row.start, row.unit, row.end, largestPage)); c.ms > 0 {
			figures.atMost("5 MB of "+row.name+": time", "%.0f ms", c.ms, 3000)
			figures.atMost("  memory", "%.0f MB", c.mb, 256)
			figures.atMost("  output over input", "%.2f", c.outputRatio, 4)
		}
	}
}
