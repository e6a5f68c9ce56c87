package pdftest_test

import (
	"strings"
	"testing"

	"airlock/conformance/pdfkit"
)

// drawRows draws lines of cells, parted by "|", at 12 points from each other, the first at a height of 200.
func drawRows(page *pdfkit.Page, xs []float64, lines ...string) {
	for i, line := range lines {
		for column, text := range strings.Split(line, "|") {
			if text != "" {
				page.Lines(xs[column], float64(200+12*i), text)
			}
		}
	}
}

func markdownTable(rows ...string) string {
	lines := []string{rows[0], strings.Repeat("---|", strings.Count(rows[0], "|")) + "---"}
	lines = append(lines, rows[1:]...)
	table := "| " + strings.NewReplacer("|", " | ", "\n", " |\n| ").Replace(strings.Join(lines, "\n")) + " |"
	return strings.ReplaceAll(table, "  ", " ") // an empty cell has one space
}

func TestOneTableInEveryDress(t *testing.T) {
	level := func(page *pdfkit.Page, ys ...float64) {
		for _, y := range ys {
			page.Rule(70, y, 400, y)
		}
	}
	upright := func(page *pdfkit.Page, xs ...float64) {
		for _, x := range xs {
			page.Rule(x, 191, x, 263)
		}
	}
	for name, dress := range map[string]func(*pdfkit.Page){
		"no rules":    func(*pdfkit.Page) {},
		"three rules": func(p *pdfkit.Page) { level(p, 191, 215, 263) },
		"upright rules": func(p *pdfkit.Page) {
			level(p, 191, 215, 263)
			upright(p, 230, 320)
		},
		"a full grid": func(p *pdfkit.Page) {
			level(p, 191, 215, 227, 251, 263)
			upright(p, 70, 230, 320, 400)
		},
		"stripes": func(p *pdfkit.Page) { p.Content += "0.9 g 70 565 330 12 re 70 529 330 12 re f 0 g\n" },
	} {
		t.Run(name, func(t *testing.T) {
			var page pdfkit.Page
			dress(&page)
			page.Lines(72, 180, "Table 1. The catch")
			drawRows(&page, []float64{72, 240, 330},
				"|Weight|Price", "Fish|in tons|a ton", "Herring|1,204|$310",
				"Cod and other fish of the", "northern banks|87|$1,150", "Eel|-|$95")
			page.Lines(72, 276, "Source: the harbour office.")
			wantPage(t, page, "Table 1. The catch",
				markdownTable("Fish|Weight in tons|Price a ton", "Herring|1,204|$310",
					"Cod and other fish of the northern banks|87|$1,150", "Eel|-|$95"),
				"Source: the harbour office.")
		})
	}
}

func TestAStatisticalTable(t *testing.T) {
	var page pdfkit.Page
	page.Lines(218, 188, "Boats")
	page.Lines(338, 188, "Crews")
	drawRows(&page, []float64{72, 190, 250, 310, 370},
		"Port|1990|2000|1990|2000", "North", "Bergen ...............|41.5|38.0|20.1|18.6", "Hull ....................|12.0|(NA)|60.3|41.2",
		"South", "Cork ...................|17.2|19.9|81.0|90.4")
	wantPage(t, page, markdownTable("Port|Boats|Boats|Crews|Crews", "|1990|2000|1990|2000", "North||||",
		"Bergen|41.5|38.0|20.1|18.6", "Hull|12.0|(NA)|60.3|41.2", "South||||", "Cork|17.2|19.9|81.0|90.4"))
}

func TestATypedTable(t *testing.T) {
	var page pdfkit.Page
	for i, line := range []string{"Port       Boats  Crews", "-----------------------",
		"Bergen     1,041 20,100", "Hull          12    603", "Cork         172    810"} {
		page.Text(pdfkit.Mono, 10, 72, float64(200+12*i), line)
	}
	wantPage(t, page, markdownTable("Port|Boats|Crews", "Bergen|1,041|20,100", "Hull|12|603", "Cork|172|810"))
}

func TestAnUnruledTableOfProse(t *testing.T) {
	var page pdfkit.Page
	drawRows(&page, []float64{72, 150, 360}, "Flag|Meaning|Answer",
		"Alfa|A diver is down, so keep well clear|Slow down and pass on the far side", "|and go at low speed|of the buoy",
		"Bravo|Dangerous goods are being loaded|Put out all fires")
	wantPage(t, page, markdownTable("Flag|Meaning|Answer",
		"Alfa|A diver is down, so keep well clear and go at low speed|Slow down and pass on the far side of the buoy",
		"Bravo|Dangerous goods are being loaded|Put out all fires"))
}

func TestListsAndContentsAreNoTables(t *testing.T) {
	var list, contents pdfkit.Page
	drawRows(&list, []float64{72, 110}, "1.|Cast off", "2.|Set sail", "3.|Steer north")
	wantPage(t, list, "1. Cast off\n2. Set sail\n3. Steer north")
	drawRows(&contents, []float64{72, 200}, "Boats ..........|1", "Nets ...........|14", "Tides ..........|27")
	wantPage(t, contents, "Boats … 1", "Nets … 14", "Tides … 27")
}

func TestATableNoWiderThanItsText(t *testing.T) {
	rows := []string{"Boat|Trade|Port", "Tern|Herring|Hull", "Gannet|Mackerel|Cork", "Skua|Whiting|Bergen"}
	var page pdfkit.Page
	drawRows(&page, []float64{72, 108, 152}, rows...)
	wantPage(t, page, markdownTable(rows...))
}
