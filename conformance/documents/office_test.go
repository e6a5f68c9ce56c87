// Package documents_test holds the built binary to its promises about Office files, feeds and notebooks.
package documents_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/host/inspect"
)

func TestMain(m *testing.M) { lab.Main(m, lab.WithBinary) }

const (
	site   = "https://files.test"
	binary = "application/octet-stream"
	ooxml  = "application/vnd.openxmlformats-officedocument."
)

// sample reads a file that LibreOffice wrote, or the text that it should give.
func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join(lab.Root(t), "guest/modules/office/internal/office/testdata", name))
	lab.Check(t, err)
	return string(data)
}

// serve puts files on the site, and starts a server.
func serve(t testing.TB, files map[string]http.HandlerFunc) *lab.Session {
	mux := http.NewServeMux()
	for path, handler := range files {
		mux.Handle(path, handler)
	}
	lab.NewSite(t, "files.test", mux)
	return lab.NewHome(t, nil).Serve(t, nil)
}

// replaced returns a sample with other content in one part.
func replaced(t testing.TB, name, part string, content ...string) string {
	original := sample(t, name)
	from, err := zip.NewReader(strings.NewReader(original), int64(len(original)))
	lab.Check(t, err)
	var data bytes.Buffer
	to := zip.NewWriter(&data)
	for _, file := range from.File {
		if file.Name != part {
			lab.Check(t, to.Copy(file))
		}
	}
	file, err := to.Create(part)
	lab.Check(t, err)
	for _, piece := range content {
		_, err = io.WriteString(file, piece)
		lab.Check(t, err)
	}
	lab.Check(t, to.Close())
	return data.String()
}

func TestOfficeFilesAreReadLikePages(t *testing.T) {
	const open = "application/vnd.oasis.opendocument."
	files := map[string][2]string{
		"/report.docx": {ooxml + "wordprocessingml.document", "report.docx"}, "/report.odt": {open + "text", "report.odt"},
		"/sales.xlsx": {"application/vnd.ms-excel", "sales.xlsx"}, "/sales.xls": {"application/vnd.ms-excel", "sales.xls"},
		"/talk.pptx": {binary, "talk.pptx"}, "/talk.odp": {open + "presentation", "talk.odp"},
		"/form.doc": {"application/msword", "form.doc"},
		"/download": {binary, "sales.xlsx"}, "/export": {binary, "sales.ods"},
	}
	handlers := map[string]http.HandlerFunc{}
	for path, file := range files {
		handlers[path] = lab.Page(file[0], sample(t, file[1]))
	}
	session := serve(t, handlers)
	for path, file := range files {
		want, _, _ := strings.Cut(file[1], ".")
		text, notes, _ := strings.Cut(strings.TrimSpace(sample(t, "want/"+want+".txt")), "\n[")
		result := session.NetFetch(t, site+path)
		lab.Equal(t, path, strings.TrimSpace(result.Fetched(t).Body), text)
		lab.Contains(t, result.Text, strings.Split(strings.TrimSuffix(notes, "]"), "]\n[")...)
		lab.Equal(t, "web_fetch of "+path, strings.TrimSpace(session.WebFetch(t, site+path).WebContent(t)), text)
	}

	body := func(path string, arguments lab.Object) string {
		return session.NetFetch(t, site+path, arguments).Fetched(t).Body
	}
	section := body("/report.docx", lab.Object{"section": "Berthing"})
	lab.Contains(t, section, "1. Call the pilot")
	lab.Lacks(t, section, "Cargo", "Quay")
	lab.Contains(t, body("/report.docx", lab.Object{"format": "outline"}), "1 Traffic", "1.1 Berthing", "2 Quays")
	lab.Lacks(t, body("/report.docx", lab.Object{"format": "text"}), "https:")
	lab.Contains(t, body("/talk.pptx", lab.Object{"find": "dredge"}), "Slide 3", "1. Dredge")
	lab.Lacks(t, body("/talk.pptx", lab.Object{"pages": "2"}), "Slide 1", "Slide 3")
	lab.Contains(t, body("/sales.xlsx", lab.Object{"section": "Plan"}), "| Rope | 1 |")
	lab.Contains(t, body("/sales.xlsx", lab.Object{"pages": "2"}), "| Pilot | 100 |")
}

func TestFormulasThatWordWrote(t *testing.T) {
	folder := http.FileServer(http.Dir(lab.Shared(t, "data", "documents")))
	session := serve(t, map[string]http.HandlerFunc{"/": folder.ServeHTTP})
	for name, want := range map[string][]string{
		"equations.docx":                     {`∑_{k=0}^{n} \binom{n}{k}x^{k}a^{n-k}`, `a_{n}\cos `, `\underbrace{`},
		"omml_frac_superscript.docx":         {`{\frac{(x-c)}{v}}^{2}`},
		"omml_multi_equation_paragraph.docx": {"`a=b` `c=d` `e=f`"},
	} {
		lab.Contains(t, session.NetFetch(t, site+"/"+name).Fetched(t).Body, want...)
	}
}

func TestALongSheetIsPagedAndSearched(t *testing.T) {
	rows := []string{`<worksheet><sheetData><row><c t="str"><v>Order</v></c><c t="str"><v>Weight</v></c></row>`}
	for i := range 6000 {
		rows = append(rows, fmt.Sprintf(`<row><c t="str"><v>order%d</v></c><c><v>%d.5</v></c></row>`, i, i))
	}
	long := replaced(t, "sales.xlsx", "xl/worksheets/sheet1.xml", append(rows, "</sheetData></worksheet>")...)
	session := serve(t, map[string]http.HandlerFunc{"/long.xlsx": lab.Page(binary, long)})

	page := session.NetFetch(t, site+"/long.xlsx").Fetched(t)
	lab.Equal(t, "the first result is cut", page.Truncated, true)
	whole := page.Body
	for calls := 0; page.NextOffset > 0 && calls < 20; calls++ {
		page = session.NetFetch(t, site+"/long.xlsx", lab.Object{"offset": page.NextOffset}).Fetched(t)
		whole += page.Body
	}
	lab.Equal(t, "rows", strings.Count(whole, ".5 |\n| order"), 5999)
	found := session.NetFetch(t, site+"/long.xlsx", lab.Object{"find": "order4321"}).Fetched(t).Body
	lab.Contains(t, found, "| Order | Weight |", "| order4321 | 4321.5 |")
}

func TestFeedsAndNotebooksKeepTheirSource(t *testing.T) {
	const (
		feed     = `<?xml version="1.0"?><rss><channel><title>Log</title><item><title>Tide</title><link>/1</link></item></channel></rss>`
		notebook = `{"cells": [{"cell_type": "code", "source": "plot()", "outputs": [{"data": {"image/png": "iVBORw0KGgo="}}]}]}`
		other    = `<?xml version="1.0"?><urlset/>`
	)
	session := serve(t, map[string]http.HandlerFunc{
		"/feed": lab.Page("text/xml", feed), "/a.ipynb": lab.Page("text/plain", notebook),
		"/map": lab.Page("text/xml", other), "/broken.ipynb": lab.Page("text/plain", notebook[:30]),
	})
	body := func(path string, more ...lab.Object) string {
		return strings.TrimSpace(session.NetFetch(t, site+path, more...).Fetched(t).Body)
	}
	lab.Equal(t, "feed", body("/feed"), "# Log\n\n- [Tide](https://files.test/1)")
	lab.Equal(t, "notebook", body("/a.ipynb"), "```\nplot()\n```\n\n(Output left out: image/png)")
	lab.Equal(t, "raw feed", body("/feed", lab.Object{"format": "raw"}), feed)
	lab.Equal(t, "raw notebook", body("/a.ipynb", lab.Object{"format": "raw"}), notebook)
	lab.Equal(t, "other XML", body("/map"), other)
	lab.Equal(t, "broken notebook", body("/broken.ipynb"), notebook[:30])
}

func TestAFileThatCannotBeReadIsNamedAndTheNextCallWorks(t *testing.T) {
	spaces := slices.Repeat([]string{strings.Repeat(" ", 1<<20)}, 100)
	// One paragraph has more elements than the module's memory holds.
	greedy := "<document><body><p>" + strings.Repeat("<a/>", 7<<20) + "</p></body></document>"
	cases := map[string][2]string{
		"/bomb.docx":   {replaced(t, "report.docx", "word/document.xml", append([]string{"<document>"}, spaces...)...), "limit of 96 MB"},
		"/bomb.xlsx":   {replaced(t, "sales.xlsx", "xl/worksheets/sheet1.xml", spaces...), "limit of 96 MB"},
		"/greedy.docx": {replaced(t, "report.docx", "word/document.xml", greedy), "ran out of its 512 MB"},
		"/bomb.ods":    {replaced(t, "sales.ods", "content.xml", spaces...), "limit of 96 MB"},
		"/greedy.odt":  {replaced(t, "report.odt", "content.xml", greedy), "limit of 2 million XML tags"},
		"/half.doc":    {sample(t, "report.doc")[:9000], "damaged"},
		"/half.xls":    {sample(t, "sales.xls")[:5000], "damaged"},
		"/locked.docx": {sample(t, "locked.docx"), "encrypted"},
		"/half.docx":   {sample(t, "report.docx")[:5000], "damaged"},
	}
	files := map[string]http.HandlerFunc{"/talk.pptx": lab.Page(binary, sample(t, "talk.pptx"))}
	for path, c := range cases {
		files[path] = lab.Page(binary, c[0])
	}
	session := serve(t, files)
	for path, c := range cases {
		lab.Contains(t, session.NetFetch(t, site+path).Text, c[1])
		lab.Contains(t, session.NetFetch(t, site+"/talk.pptx").Fetched(t).Body, "Slide 1: Goals")
	}
}

func TestCapabilitiesListTheModules(t *testing.T) {
	home := lab.NewHome(t, nil)
	var described inspect.Capabilities
	home.Run(t, "capabilities", "--json").Decode(t, &described)
	listed := map[string]string{}
	for _, module := range described.Modules {
		listed[module.Name] = fmt.Sprint(module.Types, slices.Sorted(maps.Keys(module.Imports)), module.Refused)
	}
	lab.Equal(t, "office", listed["office"], "[office feed notebook] [wasi_snapshot_preview1]")
	lab.Equal(t, "pdf", listed["pdf"], "[pdf] [pdfium wasi_snapshot_preview1]")
	lab.Equal(t, "pdfium", listed["pdfium"], "[pdf] [wasi_snapshot_preview1]")
	lab.Contains(t, home.Run(t, "capabilities").Want(t, 0).Stdout, "Separate module "+described.Modules[0].Name+": sha256 "+described.Modules[0].SHA256)
}
