package pdftest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/pdfkit"
	"airlock/shared/abi"
)

func wantOmitted(t *testing.T, converted *abi.Converted, labels ...string) {
	t.Helper()
	var got []string
	for _, omission := range converted.Omitted {
		got = append(got, omission.Label)
	}
	if !slices.Equal(got, labels) {
		t.Errorf("omitted %q, want %q", got, labels)
	}
}

func TestAFieldGivesItsValueAndNotItsOldLook(t *testing.T) {
	long := strings.Repeat("long ", 4000) + "end"
	for name, row := range map[string]struct{ field, want string }{
		"text":               {"/FT/Tx /V (New)", "Answer: New"},
		"a long text":        {"/FT/Tx /V (" + long + ")", "Answer: " + long},
		"cleared":            {"/FT/Tx /V ()", "Answer:"},
		"a choice":           {"/FT/Ch /Ff 131072 /Opt [[(1) (Hull)] [(2) (Cork)]] /V (2)", "Answer: Cork"},
		"several choices":    {"/FT/Ch /Ff 2097152 /Opt [(Hull) (Oban) (Cork)] /V [(Hull) (Cork)]", "Answer: Hull, Cork"},
		"a ticked box":       {"/FT/Btn /V/Yes /AS/Off", "Answer: ☒"},
		"an empty box":       {"/FT/Btn /V/Off /AS/Off", "Answer: ☐"},
		"a chosen button":    {"/FT/Btn /Ff 32768 /V/A /AS/A", "Answer: ☒"},
		"a password's stars": {"/FT/Tx /Ff 8192 /V (secret)", "Answer: Old"},
		"a hidden field":     {"/FT/Tx /F 2 /V (New)", "Answer:"},
	} {
		t.Run(name, func(t *testing.T) {
			page := saying("Answer:")
			page.Annotations = "@0"
			document := pdfkit.Document{
				Pages: []pdfkit.Page{page}, Forms: []string{"BT /R 10 Tf 2 4 Td (Old) Tj ET"}, Catalog: "/AcroForm <</Fields [@0]>>",
				Objects: []string{"<</Subtype/Widget /T (a) /Rect [112 488 200 502] /AP <</N @1>> " + row.field + ">>",
					"<</Subtype/Form /BBox [0 0 88 14] /Resources 2 0 R /Length 9>>\nstream\n/X0 Do   \nendstream"},
			}
			wantText(t, convert(t, abi.ConvertInput{}, document), "<!-- page 1 -->", row.want)
		})
	}
}

func TestDrawnBoxesShowTheirState(t *testing.T) {
	var page pdfkit.Page
	page.Content = "72 491 9 9 re 72 471 9 9 re S 73 473 m 76 472 l 80 479 l S\n"
	page.Lines(86, 300, "By sea")
	page.Lines(86, 320, "By road")
	wantPage(t, page, "- ☐ By sea\n- ☒ By road")
}

func TestALineThroughTextStrikesIt(t *testing.T) {
	var page pdfkit.Page
	page.Lines(72, 300, "Pay")
	page.Lines(92, 300, "300")
	page.Lines(111.5, 300, "400 now")
	page.Rule(92, 297, 108.7, 297)
	page.Rule(111.5, 301.5, 128, 301.5) // an underline
	wantPage(t, page, "Pay ~~300~~ 400 now")
}

func TestARemarkStaysText(t *testing.T) {
	page := saying("Sail at dawn.")
	page.Annotations = `<</Subtype/Highlight /T (Ann) /Contents (Too early\n# [no]\(x\)) /Rect [102 488 130 502]
		/QuadPoints [102 502 130 502 102 488 130 488]>> <</Subtype/Ink /Rect [10 10 50 50]>>`
	got := convert(t, abi.ConvertInput{}, pages(page))
	wantText(t, got, "<!-- page 1 -->", "Sail at dawn.", `> Highlight by Ann on “dawn.”: Too early # [no\](x)`)
	wantOmitted(t, got, "annotation without text on page 1")
}

func TestWhatHasNoTextIsNamed(t *testing.T) {
	page := saying("Please wait...")
	page.Content += "q 100 0 0 80 72 300 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID ff8080ff> EI Q\n"
	got := convert(t, abi.ConvertInput{}, pdfkit.Document{
		Pages:   []pdfkit.Page{page},
		Catalog: "/NeedsRendering true /AcroForm <</Fields [] /XFA []>> /Names <</EmbeddedFiles <</Names [(a.xml) <</F (a.xml)>>]>>>>",
	})
	wantOmitted(t, got, "picture on page 1", "attached files: a.xml", "XFA form")
	if !strings.Contains(fmt.Sprint(got.Notes), "XFA form, which Airlock cannot read") {
		t.Errorf("notes: %q", got.Notes)
	}
}

func TestASinglePageLosesItsHeadAndFoot(t *testing.T) {
	var page pdfkit.Page
	page.Lines(72, 40, "Journal of Harbours")
	page.Lines(520, 40, "417")
	page.Lines(72, 100, leftColumn...)
	page.Text(pdfkit.Regular, 8, 72, 730, "* Counted in spring.")
	page.Text(pdfkit.Regular, 8, 72, 765, "Copyright 2020 The Harbour Press")
	got := convert(t, abi.ConvertInput{}, pages(page))
	wantText(t, got, "<!-- page 1 -->", strings.Join(leftColumn, " "), `\* Counted in spring.`)
	wantOmitted(t, got, "page head “Journal of Harbours 417”", "page foot “Copyright 2020 The Harbour Press”")

	var letter pdfkit.Page
	letter.Lines(72, 40, "Invoice 7")
	letter.Lines(72, 100, leftColumn...)
	letter.Lines(72, 765, "Total due: 400")
	wantPage(t, letter, "Invoice 7", strings.Join(leftColumn, " "), "Total due: 400")
}

func TestATitleThatRunsInStartsASection(t *testing.T) {
	var page pdfkit.Page
	page.Lines(72, 200, "Abstract: We sailed.")
	page.Text(pdfkit.Bold, 10, 72, 240, "Method.")
	page.Lines(114, 240, "We used nets.")
	wantPage(t, page, "### Abstract", "We sailed.", "Method. We used nets.")
	wantText(t, convert(t, abi.ConvertInput{Section: "Method"}, pages(page)), "<!-- page 1 -->",
		"### Abstract", "We sailed.", "### Method", "We used nets.")
}
