package pdftest_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"airlock/conformance/pdfkit"
	"airlock/host/internal/modules"
	"airlock/host/internal/sandbox"
	"airlock/shared/abi"
	"airlock/shared/fault"
	"airlock/wasm"
)

func book() pdfkit.Document {
	document := pdfkit.Document{Title: "航海\nLog", Bookmarks: []pdfkit.Bookmark{
		{Title: "Out", Page: 1, Children: []pdfkit.Bookmark{{Title: "Day 3", Page: 3}}}, {Title: "Home", Page: 5},
	}}
	for day := 1; day <= 8; day++ {
		document.Pages = append(document.Pages, saying(fmt.Sprint("Day ", day)))
	}
	return document
}

func TestOnlyThePagesThatAreNeeded(t *testing.T) {
	for name, row := range map[string]struct {
		in                abi.ConvertInput
		first, last, next int
	}{
		"all":             {abi.ConvertInput{}, 1, 8, 0},
		"a range":         {abi.ConvertInput{FirstPage: 7, LastPage: 20}, 7, 8, 0},
		"enough to fill":  {abi.ConvertInput{FirstPage: 4, FillChars: 30}, 4, 5, 6},
		"what bytes hold": {abi.ConvertInput{MaxBytes: 50}, 1, 2, 3},
		"a section":       {abi.ConvertInput{Section: "day 3"}, 3, 5, 0},
		"the outline":     {abi.ConvertInput{OutlineOnly: true}, 0, 0, 0},
	} {
		got := convert(t, row.in, book())
		if got.FirstPage != row.first || got.LastPage != row.last || got.NextPage != row.next || got.TotalPages != 8 || got.Cut || got.Notes != nil {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if got := convert(t, abi.ConvertInput{MaxBytes: 20}, book()); !got.Cut || len(got.Text) != 20 || len(got.Notes) != 1 {
		t.Errorf("a page over the limit: %+v", got)
	}
}

func TestBookmarks(t *testing.T) {
	got := convert(t, abi.ConvertInput{FirstPage: 3, LastPage: 3}, book())
	want := []abi.Bookmark{{Level: 1, Title: "Out", Page: 1}, {Level: 2, Title: "Day 3", Page: 3}, {Level: 1, Title: "Home", Page: 5}}
	if !slices.Equal(got.Outline, want) || got.Title != "航海 Log" {
		t.Errorf("%+v", got)
	}
	wantText(t, got, "<!-- page 3 -->", "## Day 3")
	wantText(t, convert(t, abi.ConvertInput{Section: "Home", FillChars: 1}, book()), "<!-- page 5 -->", "# Home", "Day 5")
}

func wantFailure(t *testing.T, err error, reason, words string) {
	t.Helper()
	if err == nil || fault.From(err).Reason != reason || !strings.Contains(err.Error(), words) || fault.From(err).Hint == "" {
		t.Errorf("%#v, want %s with %q and a fix", err, reason, words)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	var scan pdfkit.Page
	scan.Picture()
	locked := book()
	locked.Locked = true
	for _, row := range []struct {
		file          []byte
		firstPage     int
		reason, words string
	}{
		{pages(scan, scan).Bytes(), 0, abi.ReasonScan, "the PDF is a scan"},
		{pages(saying("Cover"), scan).Bytes(), 2, abi.ReasonScan, "Try other pages"},
		{locked.Bytes(), 0, abi.ReasonPassword, "password"},
		{book().Bytes()[:600], 0, abi.ReasonDamaged, "damaged"},
		{[]byte("<html>Sign in"), 0, abi.ReasonOtherType, "not a PDF"},
		{book().Bytes(), 9, abi.ReasonNoPage, "from 1 to 8"},
	} {
		_, err := try(t, roomy, abi.ConvertInput{FirstPage: row.firstPage}, row.file)
		wantFailure(t, err, row.reason, row.words)
	}

	mixed := convert(t, abi.ConvertInput{}, pages(saying("Cover"), scan))
	wantText(t, mixed, "<!-- page 1 -->", "Cover", "<!-- page 2: a scan or a picture, not read -->")
	if !strings.Contains(fmt.Sprint(mixed.Notes), "missing here: page 2.") {
		t.Errorf("notes: %q", mixed.Notes)
	}
}

func TestARepairedFileSaysSo(t *testing.T) {
	file := book().Bytes()
	for name, broken := range map[string][]byte{
		"no index":    bytes.Replace(file, []byte("startxref"), []byte("startxxxx"), 1),
		"a lost page": bytes.Replace(file, []byte("7 0 obj\n<</Type/Page "), []byte("7 0 xxx\n<</Type/Page "), 1),
	} {
		got, err := try(t, roomy, abi.ConvertInput{}, broken)
		if err != nil || !strings.Contains(got.Text, "Day 8") || !strings.Contains(strings.ToLower(fmt.Sprint(got.Notes)), "damaged") {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestHostileFilesEndAtALimit(t *testing.T) {
	// A page that shows a long, empty drawing again and again.
	looping := pdfkit.Document{
		Forms: []string{strings.Repeat("n ", 1<<20)},
		Pages: []pdfkit.Page{{Content: strings.Repeat("/X0 Do ", 50_000)}},
	}
	// Each drawing shows the next ten times.
	growing := pages(pdfkit.Page{Content: "/X0 Do"})
	for i := range 12 {
		growing.Forms = append(growing.Forms, strings.Repeat(fmt.Sprintf("0 0 1 1 re f /X%d Do ", i+1), 10))
	}
	_, err := try(t, modules.Limits{Memory: roomy.Memory, Time: time.Second}, abi.ConvertInput{}, looping.Bytes())
	wantFailure(t, err, modules.ReasonTime, "1s")
	wantPage(t, saying("Still here"), "Still here")

	_, err = try(t, modules.Limits{Memory: 48 << 20, Time: roomy.Time}, abi.ConvertInput{}, growing.Bytes())
	wantFailure(t, err, modules.ReasonMemory, "48 MB")
	wantPage(t, saying("Still here"), "Still here")
}

// With no import that opens or reads, no configuration of the runtime can show PDFium a file.
func TestPDFiumCanReachNoFile(t *testing.T) {
	module, err := wasm.Modules()[abi.ModulePDFium]()
	if err != nil {
		t.Fatal(err)
	}
	surface, err := sandbox.Inspect(module)
	if err != nil || !surface.Metered || len(surface.Imports) != 1 || !strings.Contains(fmt.Sprint(surface.Imports), "sched_yield") {
		t.Errorf("imports %v, metered %v, %v", surface.Imports, surface.Metered, err)
	}
}
