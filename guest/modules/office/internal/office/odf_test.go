package office

import (
	"strings"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

const openType = "application/vnd.oasis.opendocument."

func open(kind, body string) []byte {
	return zipped(map[string]string{
		"mimetype":      openType + kind,
		"content.xml":   "<content><body><" + kind + ">" + body + "</" + kind + "></body></content>",
		"f/content.xml": `<math><semantics><mi>x</mi><annotation encoding="StarMath 5.0">not TeX</annotation></semantics></math>`,
	})
}

func TestWhatOpenDocumentHolds(t *testing.T) {
	const formula = `<draw:frame anchor-type="as-char"><object href="./f"/></draw:frame>`
	for _, c := range [][2]string{
		{"<p>" + formula + formula + "</p>", "`x` `x`"},
		{`<p><a href="../other.odt">near</a> <a href="javascript:go()">no</a> <a href="https://example.com/">far</a></p>`, "near no [far](https://example.com/)"},
		{`<forms><form><checkbox id="a" current-state="checked" label="Paid"/><text id="b" current-value="Ann"/><password id="c" current-value="x"/></form></forms>
			<p><draw:control control="a"/> <draw:control control="b"/> <draw:control control="c"/></p>`, "☒ Paid Ann"},
		{`<section display="none"><p>a</p></section><p>b</p>`, "b\n[Text that is marked as hidden is left out.]"},
		{`<p>a<draw:frame><object-ole/><image/></draw:frame></p>`, "a\n[embedded objects (1)]"},
	} {
		text, _ := read(t, abi.ConvertInput{URL: "https://example.com/a.odt"}, open("text", c[0]))
		equal(t, c[0], text, c[1])
	}
}

func TestRepeatsStopAtTheLimit(t *testing.T) {
	repeated := func(content string) string {
		return `<table name="S"><table-row number-rows-repeated="2000000000"><table-cell number-columns-repeated="2000000000">` +
			content + "</table-cell></table-row></table>"
	}
	in := abi.ConvertInput{MaxBytes: 100_000}
	long := "<p>" + strings.Repeat("x", 20_000) + "</p>"
	for kind, body := range map[string]string{"spreadsheet": repeated("<p>x</p>"), "text": repeated(repeated(long))} {
		_, out := read(t, in, open(kind, body))
		equal(t, kind+" is cut", out.Cut, true)
	}
	text, _ := read(t, in, open("spreadsheet", repeated("")))
	equal(t, "empty cells", text, "## S\n\n(empty)")
}

func book(encryption string, chapters ...string) []byte {
	files := map[string]string{
		"META-INF/container.xml":  `<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>`,
		"META-INF/encryption.xml": `<encryption><CipherReference URI="` + encryption + `"/></encryption>`,
	}
	var items, spine string
	for i, chapter := range chapters {
		id := string(rune('z' - i))
		files["OPS/text/"+id+" 1.xhtml"] = `<?xml version="1.0"?><!DOCTYPE html><html><head><title/><script/></head><body>` + chapter + "</body></html>"
		items = `<item id="` + id + `" href="text/` + id + `%201.xhtml"/>` + items
		spine += `<itemref idref="` + id + `"/>`
	}
	files["OPS/book.opf"] = `<package><metadata><dc:title>Tides</dc:title><dc:creator>Harbour office</dc:creator>
		<dc:date opf:event="modification">2024-01-01</dc:date><dc:date>1999-05</dc:date></metadata>
		<manifest>` + items + "</manifest><spine>" + spine + "</spine></package>"
	return zipped(files)
}

func TestABookIsReadInItsOrder(t *testing.T) {
	chapters := []string{
		`<h1>One</h1><p>High&nbsp;<a id="n"/>tide<br/><a href="y%201.xhtml#n">next</a> <a href="https://example.com/">out</a></p><script/><img src="a.png"/>`,
		`<h1>Two</h1><ol start="3"><li><img src="b.png" alt="Map"/></li></ol><p><math><msup><mi>r</mi><mn>2</mn></msup></math></p>`,
	}
	text, out := read(t, abi.ConvertInput{URL: "https://example.com/a.epub"}, book("OPS/font.otf", chapters...))
	equal(t, "text", text, "# One\n\nHigh tide  \nnext [out](https://example.com/)\n\n# Two\n\n3. (picture: Map)\n\n`r^{2}`\n[pictures without a description (1)]")
	equal(t, "metadata", out.Title+", "+out.Author+", "+out.Published, "Tides, Harbour office, 1999-05")
	text, out = read(t, abi.ConvertInput{FirstPage: 2}, book("", chapters...))
	equal(t, "a chapter", out.TotalPages == 2 && strings.HasPrefix(text, "# Two"), true)
	_, err := convert(abi.ConvertInput{}, book("OPS/text/y%201.xhtml", chapters...))
	equal(t, "rights management", fault.From(err).Reason, abi.ReasonPassword)
}

// converts checks that anything gives an error, or text within the limit.
func converts(t *testing.T, data []byte) {
	for _, in := range []abi.ConvertInput{{MaxBytes: 500}, {MaxBytes: 500, Rows: true, Values: true}} {
		if out, err := convert(in, data); err == nil && len(out.Text) > in.MaxBytes {
			t.Errorf("%d bytes", len(out.Text))
		}
	}
}

func FuzzOpenDocument(f *testing.F) {
	for _, name := range []string{"report.odt", "form.odt", "kinds.ods", "talk.odp"} {
		a, _ := openArchive(sample(f, name))
		_, content, _ := strings.Cut(string(a.part("content.xml").all()), "<office:automatic-styles>")
		f.Add("<office:document-content><office:automatic-styles>" + content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, kind := range []string{"text", "spreadsheet", "presentation"} {
			converts(t, zipped(map[string]string{"mimetype": openType + kind, "content.xml": content, "Object 1/content.xml": content}))
		}
	})
}

func FuzzBook(f *testing.F) {
	f.Add(`<package><metadata><date>2020</date></metadata><manifest><item id="a" href="a"/></manifest><spine><itemref idref="a"/></spine></package>`,
		`<html><body><a href="https://a/">a</a><img alt="b"/><math><mfrac><mi>c</mi></mfrac></math></body></html>`)
	f.Fuzz(func(t *testing.T, contents, chapter string) {
		converts(t, zipped(map[string]string{
			bookContainer: `<container><rootfiles><rootfile full-path="p"/></rootfiles></container>`, "p": contents, "a": chapter,
		}))
	})
}
