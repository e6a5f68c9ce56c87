package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func convert(in abi.ConvertInput, data []byte) (*abi.Converted, error) {
	in.MaxBytes = cmp.Or(in.MaxBytes, abi.MaxConvertedBytes)
	return Convert(in, data)
}

// read returns the text, and then each note and omission in brackets.
func read(t *testing.T, in abi.ConvertInput, data []byte) (string, *abi.Converted) {
	t.Helper()
	out, err := convert(in, data)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.TrimSpace(out.Text)
	for _, note := range slices.Sorted(slices.Values(out.Notes)) {
		text += "\n[" + note + "]"
	}
	for _, part := range out.Omitted {
		text += "\n[" + part.Label + "]"
	}
	return text, out
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n%v\nwant:\n%v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// testdata/make has LibreOffice write each file in its new, old and OpenDocument form.
func TestEachFormGivesTheSameContent(t *testing.T) {
	// A .doc file holds a formula as an object, and LibreOffice saves no picture's description in one.
	lostInDoc := strings.NewReplacer("`\\frac{d+1}{v^{2}}`", "(object left out)", "Picture: Map of the quays\n\n", "",
		"[pictures without a description (1)]", "[embedded objects (1)]\n[pictures without a description (2)]")
	for _, c := range []struct {
		name, forms, want string
		rows              bool
	}{
		{"report", "docx doc odt", "report", false}, {"form", "docx doc odt", "form", false},
		{"sales", "xlsx xls ods", "sales", false}, {"sales", "xlsx xls ods", "sales-rows", true},
		{"kinds", "xlsx xls ods", "kinds", false}, {"talk", "pptx odp", "talk", false},
	} {
		for form := range strings.FieldsSeq(c.forms) {
			want := strings.ReplaceAll(string(sample(t, "want/"+c.want+".txt")), "\r\n", "\n")
			if form == "doc" {
				want = lostInDoc.Replace(want)
			}
			text, _ := read(t, abi.ConvertInput{Rows: c.rows}, sample(t, c.name+"."+form))
			equal(t, c.want+" from "+form, text+"\n", want)
		}
	}
	for _, file := range []string{"report.docx", "report.doc", "report.odt"} {
		text, out := read(t, abi.ConvertInput{Plain: true}, sample(t, file))
		equal(t, file+": its creation is no publication", out.Title+", "+out.Author+", "+out.Published, "Harbour report, Harbour office, ")
		equal(t, file+": an address in plain text", strings.Contains(text, "https:"), false)
	}
}

func TestPagesChooseSheetsAndSlides(t *testing.T) {
	text, _ := read(t, abi.ConvertInput{FirstPage: 2, LastPage: 2}, sample(t, "sales.xlsx"))
	equal(t, "a hidden sheet", text, "## Salaries\n\n| Role | Pay |\n| --- | --- |\n| Pilot | 100 |")
	text, _ = read(t, abi.ConvertInput{FirstPage: 3, LastPage: 3, Rows: true}, sample(t, "sales.xlsx"))
	contains(t, text, "Product,2024 H1,2024 H2,2025 H1,2025 H2\nRope,1,2,3,4\n", `left out: 7 "Staff", 8 "Role", 9 "Pilot".`)
	text, out := read(t, abi.ConvertInput{FirstPage: 3, LastPage: 9}, sample(t, "talk.pptx"))
	equal(t, "slides", fmt.Sprint(out.FirstPage, out.LastPage, out.TotalPages, out.NextPage, " "+text[:10]), "3 3 3 0 ## Slide 3")
}

func TestNothingIsCutInSilence(t *testing.T) {
	for _, c := range []struct {
		file       string
		limit      int
		rows       bool
		want, says string
	}{
		{"report.docx", 100, false, "true 0", "its text stops after"},
		{"sales.xlsx", 250, false, "true 3", `Sheet 1 "Orders" stops after row 5, at the limit of 250 bytes`},
		{"report.doc", 100, false, "true 0", "its text stops after"},
		{"report.odt", 100, false, "true 0", "its text stops after"},
		{"sales.xls", 250, false, "true 3", `Sheet 1 "Orders" stops after row 5`},
		{"sales.ods", 250, false, "true 3", `Sheet 1 "Orders" stops after row 5`},
		{"talk.odp", 200, false, "false 2", "Start with the tide."},
		{"sales.xlsx", 130, true, "true 0", `Sheet 1 "Orders" stops after row 5`},
		{"talk.pptx", 40, false, "true 2", "slide 1 stops"},
		{"talk.pptx", 200, false, "false 2", "Start with the tide."},
	} {
		text, out := read(t, abi.ConvertInput{MaxBytes: c.limit, Rows: c.rows}, sample(t, c.file))
		equal(t, c.file+": cut, and the next page", fmt.Sprint(out.Cut, out.NextPage), c.want)
		equal(t, c.file+": within the limit", len(out.Text) <= c.limit, true)
		contains(t, text, c.says)
	}
}

// pack writes a file whose main part is main. Each other part is related to that, with its name as kind and id.
func pack(main string, parts map[string]string) []byte {
	relations := ""
	files := map[string]string{
		"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="/main.xml"/></Relationships>`, "main.xml": main,
	}
	for name, content := range parts {
		relations += fmt.Sprintf(`<Relationship Id="%[1]s" Type="x/%[1]s" Target="%[1]s.xml"/>`, name)
		files[name+".xml"] = content
	}
	files["_rels/main.xml.rels"] = "<Relationships>" + relations + "</Relationships>"
	return zipped(files)
}

func zipped(files map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		size := uint64(len(content))
		header := &zip.FileHeader{Name: name, CRC32: crc32.ChecksumIEEE([]byte(content)), CompressedSize64: size, UncompressedSize64: size}
		if content == "huge" {
			header.UncompressedSize64 = 1 << 30
		}
		file, _ := archive.CreateRaw(header)
		_, _ = file.Write([]byte(content))
	}
	_ = archive.Close()
	return data.Bytes()
}

func word(body string) []byte {
	return pack("<w:document><w:body>"+body+"</w:body></w:document>", map[string]string{
		"styles": `<styles><style styleId="1"><name val="heading 2"/></style><style styleId="Own"><basedOn val="1"/></style>
			<style styleId="Loop"><basedOn val="Loop"/></style></styles>`,
		"numbering": `<numbering><abstractNum abstractNumId="0">
			<lvl ilvl="0"><start val="10"/><numFmt val="chineseCounting"/><lvlText val="第%1条"/></lvl>
			<lvl ilvl="1"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%2."/></lvl></abstractNum>
			<abstractNum abstractNumId="1">
			<lvl ilvl="0"><numFmt val="bullet"/><lvlText val="&#xF0A8;"/><rPr><rFonts ascii="Wingdings"/></rPr></lvl>
			<lvl ilvl="1"><numFmt val="bullet"/><lvlText val="☒"/></lvl>
			<lvl ilvl="2"><numFmt val="bullet"/><lvlText val="o"/></lvl></abstractNum>
			<num numId="3"><abstractNumId val="1"/></num>
			<num numId="1"><abstractNumId val="0"/></num>
			<num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="101"/></lvlOverride></num></numbering>`,
	})
}

func excel(properties, rows string) []byte {
	return pack(`<workbook>`+properties+`<sheets><sheet name="S" r:id="sheet"/></sheets></workbook>`, map[string]string{
		"sheet":                "<x:worksheet><x:sheetData>" + rows + "</x:worksheet>",
		"styles":               `<styleSheet><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="4"/></cellXfs></styleSheet>`,
		"sheetMetadata":        `<metadata><futureMetadata><bk><rvb i="0"/></bk></futureMetadata><valueMetadata><bk><rc v="0"/></bk></valueMetadata></metadata>`,
		"rdRichValue":          `<rvData><rv s="0"><v>0</v><v>A crane</v></rv></rvData>`,
		"rdRichValueStructure": `<rvStructures><s t="_localImage"><k n="_rvRel:LocalImageIdentifier"/><k n="Text"/></s></rvStructures>`,
		"sharedStrings":        `<sst><si><r><t>東</t></r><r><t>京_x000D__x005F_x0041_</t></r><rPh><t>とう</t></rPh></si></sst>`,
	})
}

func TestWhatWordWrites(t *testing.T) {
	const accepted = "\n[The document has tracked changes. This is its text with all of them accepted.]"
	run := func(text string) string { return "<r><t>" + text + "</t></r>" }
	mark := func(kind string) string { return `<r><fldChar fldCharType="` + kind + `"/></r>` }
	item := func(list, level int) string {
		return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="%d"/></numPr></pPr>%s</p>`, level, list, run("x"))
	}
	box := "<txbxContent><p>" + run("box") + "</p></txbxContent>"
	for _, c := range [][2]string{
		{`<p><pPr><pStyle val="Own"/></pPr>` + run("Head") + `</p><p><pPr><pStyle val="Loop"/></pPr>` + run("a") + "</p>", "## Head\n\na"},
		{"<p><r><rPr><b/></rPr><t>sp</t></r><proofErr/><r><rPr><b/></rPr><t>lit</t></r></p>", "**split**"},
		{item(1, 0) + item(1, 1) + item(1, 0) + item(1, 1) + item(2, 0), "- 第十条 x\n  - IV. x\n- 第十一条 x\n  - IV. x\n- 第一百零一条 x"},
		{"<p><pPr><rPr><del/></rPr></pPr>" + run("one ") + "</p><p>" + run("line") + "</p>", "one line" + accepted},
		{"<p><moveFrom>" + run("old") + "</moveFrom><moveTo>" + run("new") + "</moveTo></p>", "new" + accepted},
		{"<tbl><tr><trPr><del/></trPr><tc><p>" + run("gone") + "</p></tc></tr></tbl><p>" + run("a") + "</p>", "a" + accepted},
		{"<sdt><sdtPr><alias/></sdtPr><sdtContent><p>" + run("inside") + "</p></sdtContent></sdt>", "inside"},
		{"<p><r><AlternateContent><Choice><drawing>" + box + "</drawing></Choice><Fallback><pict>" + box + "</pict></Fallback></AlternateContent></r></p>", "box"},
		{"<p>" + mark("begin") + "</p><p>" + run("after a broken field") + "</p>", "after a broken field"},
		{`<p><fldSimple instr='HYPERLINK "javascript:go()"'>` + run("no link") + "</fldSimple></p>", "no link"},
		{`<p><r><fldChar fldCharType="begin"><ffData><checkBox><checked/></checkBox></ffData></fldChar></r>` + mark("end") + run(" yes") + "</p>", "☒ yes"},
		{`<p>` + run("5 ") + `<r><sym font="Symbol" char="F06D"/></r>` + run("g") + "</p>", "5 μg"},
		{"<p>" + run("10") + `<r><rPr><position val="8"/></rPr><t>6</t></r></p>`, "10^6"},
		{"<p>" + run("10") + `<r><rPr><position val="1"/></rPr><t>6</t></r></p>`, "106"},
		{"<altChunk/>", "\n[The document has no text.]\n[embedded documents (1)]"},
		{`<p><pPr><framePr dropCap="drop"/></pPr>` + run("D") + "</p><p>" + run("rop cap") + "</p>", "Drop cap"},
		{item(3, 0) + item(3, 1) + item(3, 2), "- ☐ x\n  - ☒ x\n    - x"},
		{`<p><r><sym font="Wingdings 2" char="0052"/></r><r><rPr><rFonts ascii="Wingdings"/></rPr><t>&#xF0A8;</t></r></p>`, "☑☐"},
		{"<p>" + run("so") + `<r><object><OLEObject ProgID="Equation.3"/></object></r></p>`, "so (formula left out)\n[embedded objects (1)]"},
		{"<p><r><drawing><wgp>" + box + `<pic><nvPicPr><cNvPr descr="Map"/></nvPicPr></pic><pic/></wgp></drawing></r></p>`, "box\n\nPicture: Map\n[pictures without a description (1)]"},
	} {
		text, _ := read(t, abi.ConvertInput{}, word(c[0]))
		equal(t, c[0], text, c[1])
	}
}

func TestFormulasBecomeTeX(t *testing.T) {
	part := func(name, text string) string { return "<" + name + "><r><t>" + text + "</t></r></" + name + ">" }
	for source, want := range map[string]string{
		"<sSup><e><f>" + part("num", "x-c") + part("den", "v") + "</f></e>" + part("sup", "2") + "</sSup>":                     `{\frac{x-c}{v}}^{2}`,
		`<d><e><f><fPr><type val="noBar"/></fPr>` + part("num", "n") + part("den", "k") + "</f></e></d>":                       `\binom{n}{k}`,
		"<func>" + part("fName", "sin") + part("e", "x") + "</func>":                                                           `\sin x`,
		`<r><rPr><scr val="double-struck"/></rPr><t>R</t></r><r><rPr><nor/></rPr><t>if so</t></r>`:                             `\mathbb{R}\text{if so}`,
		"<groupChr>" + part("e", "a+b") + `</groupChr><phant><phantPr><show val="0"/></phantPr>` + part("e", "z") + "</phant>": `\underbrace{a+b}`,
		`<borderBox><borderBoxPr><strikeBLTR/></borderBoxPr>` + part("e", "2") + "</borderBox>":                                `\cancel{2}`,
		part("e", "a=b") + "</oMath><oMath>" + part("e", "c=d"):                                                                "a=b` `c=d",
		`<nary><naryPr><chr val="∑"/></naryPr>` + part("sub", "k=0") + "<sup/>" + part("e", "k") + "</nary>":                   `∑_{k=0} k`,
		"<rad><deg/>" + part("e", "x") + "</rad><rad>" + part("deg", "3") + part("e", "8") + "</rad>":                          `\sqrt{x}\sqrt[3]{8}`,
		"<sPre>" + part("sub", "6") + part("sup", "14") + part("e", "C") + "</sPre>":                                           `{}_{6}^{14}C`,
		"<acc>" + part("e", "x") + "</acc>" + part("e", "5%"):                                                                  `\hat{x}5\%`,
		"<m><mr>" + part("e", "1") + part("e", "2") + "</mr><mr>" + part("e", "3") + "</mr></m>":                               `\begin{matrix}1 & 2 \\ 3\end{matrix}`,
		"<eqArr>" + part("e", "x&amp;=1") + part("e", "y&amp;=2") + "</eqArr>":                                                 `\begin{matrix}x=1 \\ y=2\end{matrix}`,
	} {
		text, _ := read(t, abi.ConvertInput{}, word("<p><oMath>"+source+"</oMath></p>"))
		equal(t, source, text, "`"+want+"`")
	}
}

func TestASlideKeepsItsFormulas(t *testing.T) {
	shape := func(role string) string {
		return `<AlternateContent><Choice><sp><nvSpPr><nvPr>` + role + `</nvPr></nvSpPr><txBody><p><r><t>Area </t></r>
			<m><oMath><sSup><e><r><t>r</t></r></e><sup><r><t>2</t></r></sup></sSup></oMath></m></p></txBody></sp></Choice>
			<Fallback><sp><nvSpPr><nvPr>` + role + `</nvPr></nvSpPr><txBody><p><r><t>?</t></r></p></txBody></sp></Fallback></AlternateContent>`
	}
	text, _ := read(t, abi.ConvertInput{}, pack(`<presentation><sldIdLst><sldId r:id="slide"/></sldIdLst></presentation>`,
		map[string]string{"slide": "<sld><cSld><spTree>" + shape(`<ph type="title"/>`) + shape("") + "</spTree></cSld></sld>"}))
	equal(t, "slide", text, "## Slide 1: Area r^{2}\n\nArea `r^{2}`")
}

func TestAMergedCellIsRepeatedInEachRow(t *testing.T) {
	cell := func(properties, text string) string {
		return "<tc><tcPr>" + properties + "</tcPr><p><r><t>" + text + "</t></r></p></tc>"
	}
	top, lower := `<vMerge val="restart"/>`, cell("<vMerge/>", "")
	text, _ := read(t, abi.ConvertInput{}, word("<tbl><tr>"+lower+cell("", "h")+"</tr><tr>"+cell("", "1")+cell(top, "x")+
		"</tr><tr>"+cell("", "2")+lower+"</tr><tr>"+cell("", "3")+cell("", "y")+"</tr></tbl>"))
	equal(t, "table", text, "| | h |\n| --- | --- |\n| 1 | x |\n| 2 | x |\n| 3 | y |")
}

func TestWhatExcelAndExportersWrite(t *testing.T) {
	const header = `<row><c t="inlineStr"><is><t>a</t></is></c><c t="str"><v>b</v></c></row>`
	for _, c := range [][3]string{
		{"", `<row><c t="s"><v>0</v></c><c t="b"><v>1</v></c></row></x:sheetData>`, "| 東京_x0041\\_ | TRUE |"},
		{`<workbookPr date1904="1"/>`, `<row><c s="1"><v>1</v></c><c s="1" t="d"><v>2025-01-15T00:00:00Z</v></c></row></x:sheetData>`, "| 1904-01-02 | 2025-01-15 |"},
		{"", `<row><c t="d"><v>PT36H</v></c><c s="1" t="d"><v>1850-01-02</v></c></row></x:sheetData>`, "| 36:00:00 | 1850-01-02 |"},
		{"", `<row><c t="d"><v>08:30:15</v></c><c s="1" t="d"><v>1900-01-15</v></c></row></x:sheetData>`, "| 8:30:15 | 1900-01-15 |"},
		{"", `<row><c t="e" vm="1"><v>#VALUE!</v></c><c t="e"><v>#VALUE!</v></c></row></x:sheetData>`, "| (picture: A crane) | #VALUE! |"},
		{"", `<row><c><v>1234567890123456789</v></c></row></x:sheetData>`, "| 1234567890123456789 |"},
		{"", `</x:sheetData><headerFooter><oddFooter>&amp;L&amp;"Arial,Bold"&amp;12In €&amp;RPage &amp;P</oddFooter></headerFooter>`, "each page: In €"},
		{"", `<row><c><f>SUM(C1:C2)</f></c></row></x:sheetData>`, "| =SUM(C1:C2) | |\n[Some formulas were saved without a result"},
		{"", `<row><c t="str"><f>HYPERLINK("https://example.com/a b","go")</f><v>go</v></c></row></x:sheetData>`, "[go](https://example.com/a%20b)"},
		{"", `<row r="1048576"><c r="A1048576"><v>1</v></c><c r="XFD1048576"><v>2</v></c></row></x:sheetData>`, "| a | b | XFD |\n| --- | --- | --- |\n| 1 | | 2 |"},
		{"", `<row><c><v>1</v></c><c><v>7</v></c></row><row><c><v>2</v></c><c><v>99</v></c></row></x:sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>`,
			"| 1 | 7 |\n| 2 | 7 |\n[A number that is merged over several rows is repeated in each, so count it once.]"},
	} {
		text, _ := read(t, abi.ConvertInput{}, excel(c[0], header+c[1]))
		contains(t, text, c[2])
	}
}

func TestALinkFormulaGivesItsAddressOrANote(t *testing.T) {
	for _, name := range []string{"links.xlsx", "links.xls", "links.ods"} {
		text, _ := read(t, abi.ConvertInput{}, sample(t, name))
		for _, want := range []string{
			"[订单](https://example.com/a)", "[https://example.com/b](https://example.com/b)",
			"](https://example.com/%E4%B8%9C)", "Some links are computed by formulas",
		} {
			contains(t, text, want)
		}
		if strings.Contains(text, "(https://example.com/)") {
			t.Errorf("%s gives a part of a computed address:\n%s", name, text)
		}
	}
}

func TestRowsPassOverACoverSheet(t *testing.T) {
	row := func(cells string) string {
		return "<row>" + strings.ReplaceAll(cells, "x", `<c t="str"><v>x</v></c>`) + "</row>"
	}
	text, _ := read(t, abi.ConvertInput{Rows: true}, pack(
		`<workbook><sheets><sheet name="Cover" r:id="a"/><sheet name="Data" r:id="b"/></sheets></workbook>`, map[string]string{
			"a": "<worksheet><sheetData>" + row("x") + row("x") + "</sheetData></worksheet>",
			"b": "<worksheet><sheetData>" + row("xx") + row("xx") + "</sheetData></worksheet>",
		}))
	equal(t, "rows", text, "x,x\nx,x\n"+`[These are the rows of sheet 2 "Data". The other sheets are 1 "Cover".]`)
}

func TestASlowSheetGivesTheRowsThatItHas(t *testing.T) {
	slow := excel("", strings.Repeat("<row><c><v>1</v></c></row>", 1000)+"</x:sheetData>")
	text, out := read(t, abi.ConvertInput{SoftLimitMs: 1}, slow)
	equal(t, "cut", out.Cut, true)
	contains(t, text, "stops after row 255, at the limit of time.")
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	report := sample(t, "report.docx")
	for name, c := range map[string]struct {
		data   []byte
		in     abi.ConvertInput
		reason string
	}{
		"Word 95":           {data: bytes.Replace(sample(t, "report.doc"), []byte("\xEC\xA5"), []byte("\xDC\xA5"), 1), reason: abi.ReasonLegacy},
		"half a .doc":       {data: sample(t, "report.doc")[:9000], reason: abi.ReasonDamaged},
		"half an .xls":      {data: sample(t, "sales.xls")[:5000], reason: abi.ReasonDamaged},
		"a locked .doc":     {data: sample(t, "locked.doc"), reason: abi.ReasonPassword},
		"a locked .odt":     {data: sample(t, "locked.odt"), reason: abi.ReasonPassword},
		"rows of a .doc":    {sample(t, "report.doc"), abi.ConvertInput{Rows: true}, abi.ReasonOtherType},
		"rows of an .odt":   {sample(t, "report.odt"), abi.ConvertInput{Rows: true}, abi.ReasonOtherType},
		"half a sheet":      {data: zipped(map[string]string{"mimetype": openType + "spreadsheet", "content.xml": "<a><table>"}), reason: abi.ReasonDamaged},
		"too many tags":     {data: open("text", strings.Repeat("<p/>", maxTreeTags)), reason: abi.ReasonTooLarge},
		"a password":        {data: sample(t, "locked.docx"), reason: abi.ReasonPassword},
		"a drawing":         {data: open("graphics", ""), reason: abi.ReasonOtherType},
		"a sign-in page":    {data: []byte("<html>"), reason: abi.ReasonOtherType},
		"nothing":           {reason: abi.ReasonOtherType},
		"half a file":       {data: report[:len(report)/2], reason: abi.ReasonDamaged},
		"a changed byte":    {data: bytes.Replace(word("<p>100</p>"), []byte("<p>100"), []byte("<p>900"), 1), reason: abi.ReasonDamaged},
		"unfinished XML":    {data: pack("<document><body><p>", nil), reason: abi.ReasonDamaged},
		"endless nesting":   {data: word(strings.Repeat("<sdt>", 100_000)), reason: abi.ReasonDamaged},
		"a missing string":  {data: excel("", `<row><c t="s"><v>5</v></c></row></x:sheetData>`), reason: abi.ReasonDamaged},
		"a missing sheet":   {data: pack(`<workbook><sheets><sheet/></sheets></workbook>`, nil), reason: abi.ReasonDamaged},
		"a missing slide":   {data: pack(`<presentation><sldIdLst><sldId/></sldIdLst></presentation>`, nil), reason: abi.ReasonDamaged},
		"a huge part":       {data: pack("<document/>", map[string]string{"styles": "huge"}), reason: abi.ReasonTooLarge},
		"a slide past them": {sample(t, "talk.pptx"), abi.ConvertInput{FirstPage: 4}, abi.ReasonNoPage},
		"rows of a text":    {report, abi.ConvertInput{Rows: true}, abi.ReasonOtherType},
		"rows of no table":  {excel("", "</x:sheetData>"), abi.ConvertInput{Rows: true}, abi.ReasonNoPage},
	} {
		if _, err := convert(c.in, c.data); err == nil || fault.From(err).Reason != c.reason || fault.From(err).Hint == "" {
			t.Errorf("%s: %v, want %s with a fix", name, err, c.reason)
		}
	}
}

func FuzzParts(f *testing.F) {
	for _, name := range []string{"report.docx", "sales.xlsx", "talk.pptx"} {
		a, _ := openArchive(sample(f, name))
		for _, name := range []string{"word/document.xml", "xl/worksheets/sheet1.xml", "ppt/slides/slide2.xml"} {
			if p := a.part(name); p.size() > 0 {
				data, _ := p.start(maxPartBytes)
				f.Add(string(data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		parts := map[string]string{"part": content, "styles": content, "numbering": content}
		for _, main := range []string{
			content, `<workbook><sheets><sheet r:id="part"/></sheets></workbook>`, `<presentation><sldIdLst><sldId r:id="part"/></sldIdLst></presentation>`,
		} {
			if out, err := convert(abi.ConvertInput{MaxBytes: 500}, pack(main, parts)); err == nil && len(out.Text) > 500 {
				t.Errorf("%d bytes", len(out.Text))
			}
		}
	})
}
