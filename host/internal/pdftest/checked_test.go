package pdftest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/pdfkit"
	"airlock/shared/abi"
)

func TestCurrencySignsStayWithTheirAmounts(t *testing.T) {
	var page pdfkit.Page
	page.Lines(296, 188, "2024")
	page.Lines(386, 188, "2023")
	drawRows(&page, []float64{72, 260, 300, 350, 390}, "Revenue|$|4,120|$|3,870", "Wages||1,310||1,250",
		"Fuel||2,400||2,350", "Net income|$|1,410|$|1,270")
	wantPage(t, page, markdownTable("|2024|2023", "Revenue|$ 4,120|$ 3,870", "Wages|1,310|1,250", "Fuel|2,400|2,350",
		"Net income|$ 1,410|$ 1,270"))
}

func TestASignNearerToTheAmountBeforeStillOpensItsOwn(t *testing.T) {
	var page pdfkit.Page
	drawRows(&page, []float64{72, 260, 300, 328, 390}, "Item||Now||Then", "Revenue|$|4,120|$|3,870", "Wages||1,310||1,250",
		"Net income|$|2,810|$|2,620")
	wantPage(t, page, markdownTable("Item|Now|Then", "Revenue|$ 4,120|$ 3,870", "Wages|1,310|1,250", "Net income|$ 2,810|$ 2,620"))
}

func TestTheOrderOfDrawingShowsWrappedCells(t *testing.T) {
	var page pdfkit.Page
	drawRows(&page, []float64{72, 200, 300}, "Boat|Tons|Port")
	page.Lines(72, 212, "Star Of The", "Western Isles")
	page.Lines(200, 218, "410")
	page.Lines(300, 218, "Oban")
	page.Lines(72, 242, "Tern")
	page.Lines(200, 242, "125")
	page.Lines(300, 236, "Kingston", "Upon Hull")
	wantPage(t, page, markdownTable("Boat|Tons|Port", "Star Of The Western Isles|410|Oban", "Tern|125|Kingston Upon Hull"))
}

func TestAListBesideProseIsNoTable(t *testing.T) {
	var page pdfkit.Page
	var items []string
	prose := slices.Concat(leftColumn, rightColumn[:3])
	for i, store := range strings.Fields("Water Bread Salt Rope Oil Nets Tar Charts") {
		page.Lines(72, float64(200+12*i), "• "+store)
		page.Lines(250, float64(200+12*i), prose[i])
		items = append(items, "- "+store)
	}
	wantPage(t, page, strings.Join(items, "\n"), strings.Join(prose, " "))
}

func TestATableKeepsItsHeaderOnLaterPages(t *testing.T) {
	var document pdfkit.Document
	for number := range 5 {
		var page pdfkit.Page
		for row := range 50 {
			cells, font := []string{fmt.Sprint("Boat ", number, row), "Hull", fmt.Sprint(100 + row)}, pdfkit.Regular
			if number+row == 0 {
				cells, font = []string{"Name", "Port", "Tons"}, pdfkit.Bold
			}
			for column, text := range cells {
				page.Text(font, 10, float64(72+120*column), float64(100+12*row), text)
			}
		}
		document.Pages = append(document.Pages, page)
	}
	last := convert(t, abi.ConvertInput{FirstPage: 5}, document).Text
	if !strings.HasPrefix(last, "<!-- page 5 -->\n\n"+markdownTable("Name|Port|Tons", "Boat 4 0|Hull|100")) {
		t.Errorf("the last page alone:\n%.200s", last)
	}
	if !strings.HasSuffix(convert(t, abi.ConvertInput{}, document).Text, last) {
		t.Error("the last page reads differently after the others")
	}
}

func TestDataNeverStandsAsTheHeader(t *testing.T) {
	var page pdfkit.Page
	drawRows(&page, []float64{72, 200, 300}, "Bergen|1,041|20.1", "Hull|120|60.3", "Cork|172|81.0")
	wantPage(t, page, markdownTable("||", "Bergen|1,041|20.1", "Hull|120|60.3", "Cork|172|81.0"))

	var form pdfkit.Page
	drawRows(&form, []float64{72, 200}, "Name:|Ann Lee", "Port:|Hull", "Boat:|Tern")
	wantPage(t, form, markdownTable("|", "Name:|Ann Lee", "Port:|Hull", "Boat:|Tern"))
}

// tagged draws cells, parted by "|", at some places, and tags them as a table. It draws each in the column that order
// gives.
func tagged(xs []float64, order func(row, column int) int, rows ...string) pdfkit.Document {
	var page pdfkit.Page
	objects := []string{"root", "table"}
	var rowTags, cellTags string
	content := 0
	for i, row := range rows {
		rowTag, kids := len(objects), ""
		objects, rowTags = append(objects, "row"), rowTags+fmt.Sprintf("@%d ", rowTag)
		for column, text := range strings.Split(row, "|") {
			page.Content += fmt.Sprintf("/TD <</MCID %d>> BDC\n", content)
			page.Lines(xs[order(i, column)], float64(200+12*i), text)
			page.Content += "EMC\n"
			kids += fmt.Sprintf("@%d ", len(objects))
			objects, content = append(objects, fmt.Sprintf("<</S/TD /P @%d /Pg @page /K %d>>", rowTag, content)), content+1
		}
		objects[rowTag], cellTags = "<</S/TR /P @1 /K ["+kids+"]>>", cellTags+kids
	}
	objects[0] = "<</Type/StructTreeRoot /K [@1] /ParentTree <</Nums [0 [" + cellTags + "]]>>>>"
	objects[1] = "<</S/Table /P @0 /K [" + rowTags + "]>>"
	return pdfkit.Document{Pages: []pdfkit.Page{page}, Objects: objects, Catalog: "/MarkInfo <</Marked true>> /StructTreeRoot @0"}
}

func TestTagsAreUsedWhereThePageBearsThemOut(t *testing.T) {
	// Only a space parts these columns.
	rows := []string{"No|Boat", "10|Tern", "11|Skua"}
	inOrder := func(_, column int) int { return column }
	wantText(t, convert(t, abi.ConvertInput{}, tagged([]float64{72, 87}, inOrder, rows...)), "<!-- page 1 -->", markdownTable(rows...))

	swapsOneRow := func(row, column int) int {
		if row == 2 && column > 0 {
			return 3 - column
		}
		return column
	}
	wrong := tagged([]float64{72, 200, 300}, swapsOneRow, "Boat|Tons|Crew", "Tern|410|12", "Skua|9|125", "Auk|300|10")
	wantText(t, convert(t, abi.ConvertInput{}, wrong), "<!-- page 1 -->",
		markdownTable("Boat|Tons|Crew", "Tern|410|12", "Skua|125|9", "Auk|300|10"))
}

func TestATableThatDoesNotHoldIsGivenAsLines(t *testing.T) {
	var page pdfkit.Page
	for _, y := range []float64{191, 203, 215, 227, 239} {
		page.Rule(70, y, 400, y)
	}
	for _, x := range []float64{70, 200, 400} {
		page.Rule(x, 191, x, 239)
	}
	drawRows(&page, []float64{72, 210, 330}, "Port|Catch", "Bergen|410", "Hull|125|980", "Cork|300")
	got := convert(t, abi.ConvertInput{}, pages(page))
	if strings.Contains(got.Text, "|") || !strings.Contains(got.Text, "its lines as laid out -->\n```\nPort   ") ||
		!strings.Contains(got.Text, "125            ") || !strings.Contains(fmt.Sprint(got.Notes), "laid out: page 1.") {
		t.Errorf("%s\n%q", got.Text, got.Notes)
	}
}

func TestAChartIsNoTable(t *testing.T) {
	var page pdfkit.Page
	for i, tons := range []float64{40, 75, 60, 90} {
		left := float64(110 + 60*i)
		page.Fill(0.5, left, 300-tons, left+30, 300)
		page.Lines(left+8, 296-tons, fmt.Sprint(tons))
		page.Lines(left+4, 312, fmt.Sprint(2020+i))
	}
	got := convert(t, abi.ConvertInput{}, pages(page))
	if strings.Contains(got.Text, "|") || !strings.Contains(got.Text, "<!-- a chart") || !strings.Contains(got.Text, "2023") {
		t.Error(got.Text)
	}
	wantOmitted(t, got, "chart on page 1")
}
