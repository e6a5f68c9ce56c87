package documents_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

// sheetOf has ten cells a row: text, dates, money and plain numbers, in the styles of the sample.
func sheetOf(b *testing.B, count int) string {
	rows := []string{"<worksheet><sheetData>"}
	for i := 1; i <= count; i++ {
		var row strings.Builder
		fmt.Fprintf(&row, `<row r="%[1]d"><c r="A%[1]d" t="s"><v>%d</v></c>`, i, i%10)
		for column := range 9 {
			fmt.Fprintf(&row, `<c r="%c%d" s="%d"><v>%d.25</v></c>`, 'B'+column, i, column, 40000+i*(column+1)%9973)
		}
		rows = append(rows, row.String()+"</row>")
	}
	return replaced(b, "sales.xlsx", "xl/worksheets/sheet1.xml", append(rows, "</sheetData></worksheet>")...)
}

// openOf is an OpenDocument sample whose body is count times one piece.
func openOf(b *testing.B, name, start, piece, end string, count int) string {
	return replaced(b, name, "content.xml", "<content><body>"+start, strings.Repeat(piece, count), end+"</body></content>")
}

// BenchmarkFetch times a whole net_fetch on a warm server. A plain fetch never uses a kept copy.
func BenchmarkFetch(b *testing.B) {
	run := `<w:r><w:rPr><w:lang w:val="en-GB"/></w:rPr><w:t>The boats, one after another, went out to sea. </w:t></w:r>`
	paragraphs := slices.Repeat([]string{"<w:p>" + strings.Repeat(run, 10) + "</w:p>"}, 2000)
	text := slices.Concat([]string{"<w:document><w:body>"}, paragraphs, []string{"</w:body></w:document>"})
	files := [][2]string{
		{"small.docx", sample(b, "report.docx")},
		{"180000-words.docx", replaced(b, "report.docx", "word/document.xml", text...)},
		{"10000-rows.xlsx", sheetOf(b, 10_000)},
		{"400000-rows.xlsx", sheetOf(b, 400_000)},
	}
	cell := `<table:table-cell office:value-type="float" office:value="40.25"><text:p>40.25</text:p></table:table-cell>`
	row := "<table:table-row>" + strings.Repeat(cell, 10) + "</table:table-row>"
	paragraph := "<text:p>" + strings.Repeat("<text:span>The boats, one after another, went out to sea. </text:span>", 10) + "</text:p>"
	for _, count := range []int{2000, 20_000} {
		files = append(files,
			[2]string{fmt.Sprint(count, "-rows.ods"), openOf(b, "sales.ods", "<spreadsheet><table>", row, "</table></spreadsheet>", count)},
			[2]string{fmt.Sprint(count*9, "-words.odt"), openOf(b, "report.odt", "<text>", paragraph, "</text>", count/10)})
	}
	handlers := map[string]http.HandlerFunc{}
	for _, file := range files {
		handlers["/"+file[0]] = lab.Page(binary, file[1])
	}
	session := serve(b, handlers)
	session.NetFetch(b, site+"/small.docx").OK(b)
	for _, file := range files {
		b.Run(file[0], func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(session.NetFetch(b, site+"/"+file[0]).Fetched(b).TotalChars), "chars")
			}
		})
	}
}
