//go:build bench

package bench_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"

	"airlock/conformance/lab"
)

const rManuals = "usr/share/R/doc/manual"

func TestPDFFigures(t *testing.T) {
	var figures table
	t.Run("pdf-tables", func(t *testing.T) { pdfTables(t, &figures) })
	t.Run("pdf-printed", func(t *testing.T) { printedTables(t, &figures) })
	t.Run("pdf-text", func(t *testing.T) { pdfText(t, &figures) })
	t.Run("pdf-speed", func(t *testing.T) { pdfSpeed(t, &figures) })
	t.Run("pdf-long", func(t *testing.T) { pdfLong(t, &figures) })
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintf(out, "\nFIGURE\tMEASURED\tTARGET\tMET\n%s\n", figures.String())
	lab.Check(t, err)
	lab.Check(t, out.Flush())
}

// installedPDFs returns the folder into which install-pdfs unpacks Debian's packages.
func installedPDFs(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(os.Getenv("AIRLOCK_DEV"), "pdfs")
	if _, err := os.Stat(filepath.Join(dir, ".installed")); err != nil {
		lab.Missing(t, "Debian's PDF manuals: run conformance/bench/install-pdfs and source .ci/env")
	}
	return dir
}

// servePDFs serves a folder, and returns a function that reads one of its PDFs through a fresh server.
func servePDFs(t *testing.T, dir string) func(name string, args lab.Object) string {
	t.Helper()
	lab.NewSite(t, "pdf.test", http.FileServer(http.Dir(dir)))
	session := lab.NewHome(t, lab.Object{"maxBodyChars": wholePage}).Serve(t, nil)
	return func(name string, args lab.Object) string {
		fetched := session.NetFetch(t, "http://pdf.test/"+name, lab.Object{"maxChars": wholePage}, args).Fetched(t)
		if args["pages"] == nil && fetched.Truncated {
			t.Fatalf("%s was not read whole", name)
		}
		return fetched.Body
	}
}

// runScorer gives one of the public scorers a text and its truth, and reads two numbers from its answer.
func runScorer(t *testing.T, scorer, text, truth, format string) (first, second float64) {
	t.Helper()
	file := lab.WriteFile(t, "text.md", text)
	answer, err := lab.Command(t, lab.Need(t, "python3"), "-B", lab.Shared(t, "data", scorer), file, truth).Output()
	lab.Check(t, err)
	_, err = fmt.Sscanf(string(answer), format, &first, &second)
	lab.Check(t, err)
	return first, second
}

func pdfTables(t *testing.T, figures *table) {
	dir := lab.Shared(t, "data", "icdar2013")
	files, err := filepath.Glob(filepath.Join(dir, "*.pdf"))
	lab.Check(t, err)
	read := servePDFs(t, dir)
	var precisions, recalls []float64
	for _, file := range files {
		truth := strings.TrimSuffix(file, ".pdf") + "-str.xml"
		precision, recall := runScorer(t, "score_tables.py", read(filepath.Base(file), nil), truth, "precision %f recall %f")
		precisions, recalls = append(precisions, precision), append(recalls, recall)
	}
	precision, recall := mean(precisions), mean(recalls)
	figures.atLeast(fmt.Sprintf("Tables in %d PDFs of ICDAR 2013: F1", len(files)), "%.3f", 2*precision*recall/(precision+recall), 0.98)
	figures.note("  precision", "%.3f", precision)
	figures.note("  recall", "%.3f", recall)
}

func pdfText(t *testing.T, figures *table) {
	dir := installedPDFs(t)
	read := servePDFs(t, dir)
	recalls := func(pdf, twinFiles string) (ours, peers float64) {
		files, err := filepath.Glob(filepath.Join(dir, twinFiles))
		lab.Check(t, err)
		var html []byte
		for _, file := range files {
			part, err := os.ReadFile(file)
			lab.Check(t, err)
			html = append(html, part...)
		}
		twin := lab.WriteFile(t, "twin.html", string(html))
		plain, err := lab.Command(t, lab.Need(t, "pdftotext"), filepath.Join(dir, pdf), "-").Output()
		lab.Check(t, err)
		ours, _ = runScorer(t, "score.py", read(pdf, nil), twin, "recall %f size %f")
		peers, _ = runScorer(t, "score.py", string(plain), twin, "recall %f size %f")
		return ours, peers
	}
	var all []float64
	for _, name := range []string{"R-FAQ", "R-admin", "R-data", "R-exts", "R-intro", "R-ints", "R-lang"} {
		ours, peers := recalls(rManuals+"/"+name+".pdf", rManuals+"/"+name+".html")
		figures.note(fmt.Sprintf("Recall of the HTML twin: %s (pdftotext: %.3f)", name, peers), "%.3f", ours)
		all = append(all, ours)
	}
	figures.atLeast("  mean of R's manuals", "%.3f", mean(all), 0.89)
	const guide = "usr/share/doc/maint-guide-zh-cn/"
	ours, peers := recalls(guide+"maint-guide.zh-cn.pdf", guide+"html/*.html")
	figures.atLeast(fmt.Sprintf("Recall of the HTML twin: maint-guide-zh-cn (pdftotext: %.3f)", peers), "%.3f", ours, 0.89)
}

func pdfSpeed(t *testing.T, figures *table) {
	dir := filepath.Join(installedPDFs(t), rManuals)
	read, pdftotext := servePDFs(t, dir), lab.Need(t, "pdftotext")
	round := 0
	times := inTurns(7, func() {
		round++ // another URL, so that nothing is answered from the last fetch
		lab.Contains(t, read(fmt.Sprint("R-intro.pdf?", round), lab.Object{"pages": "1-100"}), "<!-- page 100 -->")
	}, func() {
		lab.Check(t, lab.Command(t, pdftotext, "-l", "100", filepath.Join(dir, "R-intro.pdf"), "-").Run())
	})
	figures.note("100 pages of R-intro.pdf, warm: net_fetch over MCP", "%.0f ms", times[0])
	figures.note("  pdftotext", "%.0f ms", times[1])
	figures.atMost("  ratio", "%.1f", times[0]/times[1], 8)
}

func pdfLong(t *testing.T, figures *table) {
	lab.NewSite(t, "pdf.test", http.FileServer(http.Dir(filepath.Join(installedPDFs(t), rManuals))))
	home := &lab.Home{Dir: t.TempDir()}
	firstResult := func() (ms, peakMB float64) {
		session := home.Serve(t, nil)
		ms = timed(func() {
			var result struct{ TotalPages int }
			session.NetFetch(t, "http://pdf.test/fullrefman.pdf").Decode(t, &result)
			if result.TotalPages < 2000 {
				t.Fatalf("the manual has %d pages", result.TotalPages)
			}
		})
		peakMB = lab.PeakMB(t, session.Process.Pid)
		lab.Check(t, session.Close())
		return ms, peakMB
	}
	ms, peakMB := firstResult()
	figures.note("First result of R's reference, over 2,000 pages: the very first call, which compiles", "%.0f ms", ms)
	figures.note("  peak memory", "%.0f MB", peakMB)
	var times, peaks []float64
	for range 5 {
		ms, peakMB := firstResult()
		times, peaks = append(times, ms), append(peaks, peakMB)
	}
	figures.atMost("  the first call of a later server", "%.0f ms", median(times), 2000)
	figures.atMost("  peak memory", "%.0f MB", median(peaks), 400)
}
