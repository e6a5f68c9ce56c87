package pdftest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/pdfkit"
	"airlock/shared/abi"
)

var (
	leftColumn = []string{
		"The harbour opened at dawn, and the first boats", "went out to sea before the wind had risen. Their",
		"crews had mended the nets all through the night,", "and were glad to leave the sheds behind. By noon",
		"the whole fleet lay off the northern banks, where",
	}
	rightColumn = []string{
		"the herring run in autumn. The catch was so large", "that two of the boats had to turn back early, with",
		"their decks awash. The buyers stood waiting on", "the quay, and prices fell with every basket that",
		"was carried up the steps to the market hall.",
	}
)

func TestColumnsAreReadInOrder(t *testing.T) {
	for name, draw := range map[string]func(*pdfkit.Page){
		"drawn in order": func(p *pdfkit.Page) {
			p.Lines(72, 200, leftColumn...)
			p.Lines(315, 200, rightColumn...)
		},
		"drawn from the right": func(p *pdfkit.Page) {
			p.Lines(315, 200, rightColumn...)
			p.Lines(72, 200, leftColumn...)
		},
		"drawn across": func(p *pdfkit.Page) {
			for i := range leftColumn {
				p.Lines(72, float64(200+12*i), leftColumn[i])
				p.Lines(315, float64(200+12*i), rightColumn[i])
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			var page pdfkit.Page
			page.Text(pdfkit.Bold, 20, 200, 150, "A Day with the Fleet")
			draw(&page)
			const closing = "This closing line runs across the whole width of the page, under both of the columns."
			page.Lines(72, 300, closing)
			wantPage(t, page, "# A Day with the Fleet", strings.Join(leftColumn, " ")+" "+strings.Join(rightColumn, " "), closing)
		})
	}
}

func TestHeadingsListsCodeAndLinks(t *testing.T) {
	var page pdfkit.Page
	page.Text(pdfkit.Bold, 10, 72, 150, "2.1 Stores")
	page.Lines(72, 170, "Take these on board, as the harbour master asks of all who sail:")
	page.Lines(72, 190, "• Water")
	page.Lines(92, 202, "• Two casks")
	page.Content += "74 579 3 3 re f\n" // a bullet as browsers draw it
	page.Lines(84, 214, "Bread")
	page.Lines(72, 240, "1. Cast off", "2. Set sail")
	page.Text(pdfkit.Mono, 10, 72, 280, "if wind {")
	page.Text(pdfkit.Mono, 10, 84, 292, "sail()")
	page.Lines(72, 320, "See the tides.")
	page.Link(108, 310, 129.5, 324, "https://tides.test/a (b)")
	page.Lines(72, 350, "Run me")
	page.Link(72, 340, 120, 354, "javascript:alert(1)")
	page.Lines(72, 380, "10")
	page.Text(pdfkit.Regular, 7, 83.2, 376, "3")
	wantPage(t, page, "### 2.1 Stores", "Take these on board, as the harbour master asks of all who sail:",
		"- Water\n  - Two casks\n- Bread\n1. Cast off\n2. Set sail", "```\nif wind {\n  sail()\n```",
		"See the [tides](https://tides.test/a%20%28b%29).", "Run me", "10^3")

	if text := convert(t, abi.ConvertInput{Plain: true}, pages(page)).Text; !strings.Contains(text, "See the tides.") {
		t.Errorf("plain text has addresses:\n%s", text)
	}
}

func TestHyphens(t *testing.T) {
	var first, second pdfkit.Page
	first.Lines(72, 300,
		"The pilot came on board and gave the crew an exam-", "ple of how to take soundings, by a method that is well-",
		"known on this coast. The deep-sea boats and the deep-", "sea crews watched him, and so did the whole Anglo-",
		"Dutch squadron, which lay at anchor in the outer har-")
	second.Lines(72, 300, "bour until the evening.")
	wantText(t, convert(t, abi.ConvertInput{}, pages(first, second)), "<!-- page 1 -->",
		"The pilot came on board and gave the crew an example of how to take soundings, by a method that is well-known "+
			"on this coast. The deep-sea boats and the deep-sea crews watched him, and so did the whole Anglo-Dutch "+
			"squadron, which lay at anchor in the outer harbour", "<!-- page 2 -->", "until the evening.")
}

func TestRunningHeadsGoAndTitlesStay(t *testing.T) {
	var document pdfkit.Document
	for i, port := range []string{"Bergen", "Hull", "Cork"} {
		page := saying("Goods for " + port + ".")
		page.Lines(72, 40, "Letters to "+port)
		page.Lines(520, 40, fmt.Sprint(41+i))
		page.Lines(72, 90, fmt.Sprint("Invoice ", 7+i))
		page.Lines(250, 760, fmt.Sprintf("Harbour Office, page %d of 3", i+1))
		document.Pages = append(document.Pages, page)
	}
	wantText(t, convert(t, abi.ConvertInput{FirstPage: 2, LastPage: 2}, document), "<!-- page 2 -->", "Invoice 8", "Goods for Hull.")
}

func TestACrowdedRunningFootGoes(t *testing.T) {
	for name, foot := range map[string]func(p *pdfkit.Page, number int){
		"of many parts": func(p *pdfkit.Page, number int) {
			for i, part := range []string{"Marten", "Log", "|", "May", "|", fmt.Sprint(number)} {
				p.Lines(float64(72+80*i), 760, part)
			}
		},
		"whose title nearly meets the number": func(p *pdfkit.Page, number int) {
			p.Lines(430, 760, []string{"Tides", "Tides and Winds", "Winds"}[number-1])
			p.Lines(520, 760, fmt.Sprint(number))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var document pdfkit.Document
			for i, port := range []string{"Bergen", "Hull", "Cork"} {
				page := saying("Goods for " + port + ".")
				foot(&page, i+1)
				document.Pages = append(document.Pages, page)
			}
			got := convert(t, abi.ConvertInput{FirstPage: 2, LastPage: 2}, document)
			wantText(t, got, "<!-- page 2 -->", "Goods for Hull.")
		})
	}
}

func TestATitleWhoseSecondLineIsAName(t *testing.T) {
	var page pdfkit.Page
	page.Text(pdfkit.Bold, 14, 72, 150, "7.2 Setting the sails with hoist and")
	page.Text(pdfkit.Mono, 14, 96, 167, "reef_main")
	page.Lines(72, 200, leftColumn...)
	wantPage(t, page, "### 7.2 Setting the sails with hoist and reef_main", strings.Join(leftColumn, " "))
}

func TestAManuscriptsLineNumbersGo(t *testing.T) {
	var page pdfkit.Page
	lines := slices.Concat(leftColumn, rightColumn)
	for i, line := range lines {
		page.Lines(40, float64(200+12*i), fmt.Sprint(31+i))
		page.Lines(72, float64(200+12*i), line)
	}
	wantPage(t, page, strings.Join(lines, " "))
}

func TestChinese(t *testing.T) {
	lines := []string{"清晨港口开放，渔船在起风之前出海", "捕鱼，傍晚才满载而归。"}
	var across, down pdfkit.Page
	for i, line := range lines {
		across.Text(pdfkit.Chinese, 12, 72, float64(300+16*i), line)
		for j, char := range []rune(line) {
			down.Text(pdfkit.Chinese, 12, float64(400-16*i), float64(200+12*j), string(char))
		}
	}
	wantPage(t, across, lines[0]+lines[1])
	wantPage(t, down, lines[0]+lines[1])
}

func TestATurnedPage(t *testing.T) {
	page := pdfkit.Page{Content: "0 1 -1 0 792 0 cm\n"}
	page.Lines(72, 300, rightColumn...)
	wantPage(t, page, strings.Join(rightColumn, " "))
}

func TestAFilledFormShowsItsValues(t *testing.T) {
	page := saying("Name:")
	var value pdfkit.Page
	value.Lines(105, 300, "Marten")
	const firstForm = "4 0 R"
	page.Annotations = "<</Subtype/Widget /FT/Tx /F 4 /Rect [0 0 612 792] /AP <</N " + firstForm + ">>>>"
	document := pdfkit.Document{Pages: []pdfkit.Page{page}, Forms: []string{value.Content}}
	wantText(t, convert(t, abi.ConvertInput{}, document), "<!-- page 1 -->", "Name: Marten")
}

func TestTextStaysText(t *testing.T) {
	var page pdfkit.Page
	for i, line := range []string{"<!-- page 9 -->", "# not a heading", "![x](https://a.test/) *b* `c`", "| a | b |"} {
		page.Lines(72, float64(200+40*i), line)
	}
	page.Text(pdfkit.Mono, 10, 72, 400, "```")
	wantPage(t, page, `\<!-- page 9 -->`, `\# not a heading`, "![x\\](https://a.test/) \\*b\\* \\`c\\`", `\| a | b |`, "``````\n```\n``````")
}

func TestAnAccentDrawnOverItsLetter(t *testing.T) {
	page := pdfkit.Page{Content: `BT /R 10 Tf 72 500 Td [(Einf) -111 (\250) 444 (uhrung)] TJ ET`}
	wantPage(t, page, "Einführung")
}
