package fetch_test

import (
	"net/http"
	"regexp"
	"testing"

	"airlock/conformance/lab"
)

// The files are public ones that converters are known to get wrong.
func TestHardPDFs(t *testing.T) {
	lab.NewSite(t, "pdf.test", http.FileServer(http.Dir(lab.Shared(t, "data", "documents"))))
	session := lab.NewHome(t, nil).Serve(t, nil)
	const warn, paper = "WARN-Report-for-7-1-2015-to-03-25-2016", "2408.02509v1"
	const warnHeader = "| Notice Date | Effective | Received | Company | City | No. Of | Layoff/Closure |\n| --- |"
	for _, row := range []struct {
		file string
		args lab.Object
		has  []string
		// lacks is a regular expression.
		lacks string
	}{
		{"senate-expenditures", nil, []string{
			"| | | SMITH, ALVARO R | | | LEGISLATIVE CORRESPONDENT | 21,000.00 |",
			"AIRFARE FOR E JOHNSON KANSAS CITY TO WASHINGTON DC AND RETURN | 920.68 |\n| DHAW20190002 |",
		}, ""},
		{"issue-336-conto-economico-bialetti", nil, []string{
			"| 16) Altri proventi finanziari | 57.000 | 461.000 | 1.466.000 | 635.000 |", "| Imprese collegate | | | | |",
			"| Altri | | | | |\n| b) Proventi da titoli", "| Altri proventi finanziari | 57.000 |",
		}, `\.000( |<br>)\d`},
		{warn, lab.Object{"find": "Yahoo"}, []string{warnHeader, "| Yahoo! Inc. | Sunnyvale | 107 |"}, `\d \|[^\n]*\n\| --- `},
		{warn, lab.Object{"pages": "9"}, []string{warnHeader}, ""},
		{"12s0324", lab.Object{"find": "Vagrancy"}, []string{
			"| Offense charged | Total | Total | Total | Male | Male | Male | Female | Female | Female |",
			"| | Total | Under 18 years | 18 years and over | Total | Under 18 years |", "| Vagrancy | 26.6 | 2.2 | 24.4 |",
		}, ""},
		{"budget", nil, []string{
			"| Ministry/Demand | Plan | Plan | Plan | Non-Plan | Non-Plan | Non-Plan | Total Plan & Non-Plan | Page No. |",
			"| | Revenue | Capital | Total | Revenue | Capital | Total | | |\n| MINISTRY OF AGRICULTURE | 28130.48 |",
		}, ""},
		{paper, lab.Object{"pages": "7-10"}, []string{"<!-- a chart", "StarCoder-3B", "chart on pages 7-9"}, `\| --- `},
		{paper, lab.Object{"section": "Abstract"}, []string{"Modern code completion engines"}, "Introduction"},
		{"libreoffice-form", nil, []string{"First Name Alice", ": Bob", "☐ Agree to privacy policy"}, ""},
		{"PDFUA-Ref-2-02_Invoice", nil, []string{"| 1 | Super Kite | 2 | 20.00 | 40.00 |", "Photo of sales rep", "picture on page 1"}, ""},
		{"right_to_left_01", nil, []string{"تحسين الإنتاجية وحل المشكلات من خلال البرمجة بلغة R وPython", "أيضًا"}, ""},
		{"right_to_left_03", nil, []string{"| استاندارد اجباری است؟ | ☐ بلی ☒ خير |", "| 1403/09/19 |"}, "Page 7"},
		{"strikethrough", nil, []string{"This text has a ~~strikethrough~~."}, ""},
		{"annotations", nil, []string{"~~Dummy PDF file~~", ": A popup note"}, ""},
	} {
		t.Run(row.file, func(t *testing.T) {
			text := session.NetFetch(t, "http://pdf.test/"+row.file+".pdf", row.args).Text
			lab.Contains(t, text, row.has...)
			if found := regexp.MustCompile(row.lacks).FindString(text); found != "" {
				t.Errorf("want no %q in:\n%.2000s", found, text)
			}
		})
	}
}
