//go:build bench

package bench_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/tablekit"
)

// The layout rules were developed on seeds below 200,000.
var firstTableSeed = flag.Uint64("table-seed", 200_000, "the first seed of the printed tables")

// printedTables prints random tables to PDF, with tags and without, and judges what comes back.
func printedTables(t *testing.T, figures *table) {
	const perFile = 250
	dir := t.TempDir()
	read := servePDFs(t, dir)
	total, seed := map[tablekit.Verdict]float64{}, *firstTableSeed
	for _, printer := range []struct {
		name  string
		print func(t *testing.T, tables []*tablekit.Table, path string, tagged bool)
	}{{"Chromium", printWithChromium}, {"LibreOffice", printWithLibreOffice}} {
		for _, tagged := range []bool{true, false} {
			var tables []*tablekit.Table
			for range perFile {
				tables, seed = append(tables, tablekit.Random(seed)), seed+1
			}
			name := fmt.Sprint(seed)
			printer.print(t, tables, filepath.Join(dir, name), tagged)
			markdown, verdicts := read(name+".pdf", nil), map[tablekit.Verdict]float64{}
			for _, table := range tables {
				verdict, _ := table.Judge(markdown, "its lines as laid out")
				verdicts[verdict]++
				total[verdict]++
				if verdict != tablekit.Exact {
					t.Logf("seed %d: %s", table.Seed, verdict)
				}
			}
			label := fmt.Sprintf("%d tables by %s, tagged %v", perFile, printer.name, tagged)
			figures.note(label+": exact", "%.0f", verdicts[tablekit.Exact])
			figures.note("  wrong with no note", "%.0f", verdicts[tablekit.Wrong])
		}
	}
	percent := 100 / float64(seed-*firstTableSeed)
	figures.atLeast("All printed tables: exact", "%.1f%%", percent*total[tablekit.Exact], 95)
	figures.atMost("  wrong with no note", "%.2f%%", percent*total[tablekit.Wrong], 0.99)
}

func printWithChromium(t *testing.T, tables []*tablekit.Table, path string, tagged bool) {
	lab.Check(t, os.WriteFile(path+".html", []byte(tablekit.HTML(tables)), 0o600))
	args := []string{
		"--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=" + t.TempDir(), "--no-pdf-header-footer",
		"--print-to-pdf=" + path + ".pdf", "file://" + path + ".html",
	}
	if !tagged {
		args = append(args, "--disable-pdf-tagging")
	}
	lab.Check(t, lab.Command(t, lab.Need(t, "chromium"), args...).Run())
	wantTags(t, path+".pdf", tagged)
}

func printWithLibreOffice(t *testing.T, tables []*tablekit.Table, path string, tagged bool) {
	lab.Check(t, os.WriteFile(path+".fodt", []byte(tablekit.OpenDocument(tables)), 0o600))
	filter := fmt.Sprintf(`pdf:writer_pdf_Export:{"UseTaggedPDF":{"type":"boolean","value":"%v"}}`, tagged)
	lab.Check(t, lab.Command(t, lab.Need(t, "soffice"), "-env:UserInstallation=file://"+t.TempDir(), "--headless",
		"--convert-to", filter, "--outdir", filepath.Dir(path), path+".fodt").Run())
	wantTags(t, path+".pdf", tagged)
}

func wantTags(t *testing.T, file string, tagged bool) {
	t.Helper()
	data, err := os.ReadFile(file)
	lab.Check(t, err)
	lab.Equal(t, "whether the file has tags", bytes.Contains(data, []byte("/StructTreeRoot")), tagged)
}
