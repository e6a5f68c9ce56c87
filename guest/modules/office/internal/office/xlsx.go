package office

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xmltree"
)

// xlsxBook is what the sheets of an XLSX file share.
type xlsxBook struct {
	strings []string
	styles  *cellStyles
	// richValues are what cells hold that is neither text nor number, from 1.
	richValues map[int]sheet.Cell
}

func (d *document) convertXLSX(main *part) error {
	root, w := main.tree(), d.newWorkbook()
	w.from1904 = root.Child("workbookPr").Bool("date1904", false)
	book := &xlsxBook{styles: readCellStyles(main.related("styles").tree()), richValues: readRichValues(main)}
	main.related("sharedStrings").stream(1, func(n *xmltree.Node) bool {
		book.strings = append(book.strings, richText(n))
		return true
	})
	for n := range root.Child("sheets").All("sheet") {
		p := main.byReference(n.PrefixedAttr("id"))
		hidden := n.Attr("state") == "hidden" || n.Attr("state") == "veryHidden"
		w.addSheet(unescapeCell(n.Attr("name")), hidden, func(s *worksheet) bool {
			return xlsxSheet{s, book, p}.read()
		})
	}
	return w.convert()
}

func readCellStyles(root *xmltree.Node) *cellStyles {
	styles := newCellStyles(map[int]string{})
	for n := range root.Child("numFmts").All("numFmt") {
		styles.codes[n.Int("numFmtId", -1)] = n.Attr("formatCode")
	}
	fonts := slices.Collect(root.Child("fonts").All("font"))
	for n := range root.Child("cellXfs").All("xf") {
		font := nth(fonts, n.Int("fontId", -1))
		styles.add(n.Int("numFmtId", 0), isOn(font.Child("b")), isOn(font.Child("strike")))
	}
	return styles
}

// nth returns nil for an index that nodes lacks.
func nth(nodes []*xmltree.Node, index int) *xmltree.Node {
	if 0 <= index && index < len(nodes) {
		return nodes[index]
	}
	return nil
}

// readRichValues finds the pictures in cells, and the names of linked data such as a country. For older programs,
// their cells hold #VALUE!.
func readRichValues(main *part) map[int]sheet.Cell {
	values := main.related("rdRichValue").tree().Find("rv")
	structures := main.related("rdRichValueStructure").tree().Find("s")
	metadata := main.related("sheetMetadata").tree()
	blocks, cells := metadata.Find("rvb"), map[int]sheet.Cell{}
	for i, record := range metadata.Child("valueMetadata").Find("rc") {
		value := nth(values, nth(blocks, record.Int("v", -1)).Int("i", -1))
		structure, texts := nth(structures, value.Int("s", -1)), value.Find("v")
		member := func(name string) string {
			isNamed := func(key *xmltree.Node) bool { return key.Attr("n") == name }
			return nth(texts, slices.IndexFunc(structure.Find("k"), isNamed)).Text()
		}
		if strings.HasSuffix(structure.Attr("t"), "mage") { // _localImage, _webimage
			cells[i+1] = pictureCell(member("Text"))
		} else if name := member("_DisplayString"); name != "" {
			cells[i+1] = sheet.Cell{Text: name}
		}
	}
	return cells
}

func pictureCell(description string) sheet.Cell {
	if description != "" {
		description = ": " + description
	}
	return flawedCell("(picture"+description+")", sheet.Picture)
}

// isOn reads a property such as <b/> or <b val="0"/>.
func isOn(property *xmltree.Node) bool { return property != nil && property.Bool("val", true) }

// richText joins the runs of a string, without their phonetic guides.
func richText(n *xmltree.Node) string {
	if n.Child("r") == nil {
		return unescapeCell(n.Child("t").Text())
	}
	var text strings.Builder
	text.WriteString(n.Child("t").Text())
	for run := range n.All("r") {
		raised := run.Child("rPr", "vertAlign").Attr("val") == "superscript"
		text.WriteString(sheet.Marked(run.Child("t").Text(), raised, isOn(run.Child("rPr", "strike"))))
	}
	return unescapeCell(text.String())
}

// unescapeCell reads the _x000D_ by which a workbook writes characters that XML cannot hold.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const length = len("_x000D_")
	var out strings.Builder
	for text != "" {
		if len(text) >= length && strings.HasPrefix(text, "_x") && text[length-1] == '_' {
			if code, err := strconv.ParseUint(text[2:length-1], 16, 16); err == nil {
				out.WriteRune(rune(code))
				text = text[length:]
				continue
			}
		}
		out.WriteByte(text[0])
		text = text[1:]
	}
	return out.String()
}
