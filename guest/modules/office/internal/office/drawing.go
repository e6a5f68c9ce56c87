package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/numfmt"
	"airlock/guest/modules/office/internal/xmltree"
)

// chosenContent picks one of the forms that an AlternateContent offers, so that nothing is said twice.
func chosenContent(n *xmltree.Node) *xmltree.Node {
	return cmp.Or(n.Child("Choice"), n.Child("Fallback"))
}

// shapes writes the shapes under n, which all three kinds of file describe alike.
func (p *page) shapes(n *xmltree.Node) {
	for shape := range n.Elements() {
		switch shape.Name {
		case "AlternateContent":
			p.shapes(chosenContent(shape))
		case "sp":
			p.textShape(shape)
		case "pic":
			p.picture(descriptionOf(shape.Child("nvPicPr", "cNvPr")))
			media := shape.Child("nvPicPr", "nvPr")
			if media.Child("videoFile") != nil || media.Child("audioFile") != nil {
				p.omitted[recordings]++
			}
		case "contentPart":
			p.omitted[handwriting]++
		case "graphicData":
			p.graphic(shape)
		default:
			p.shapes(shape)
		}
	}
}

// descriptionOf reads the properties of a picture.
func descriptionOf(n *xmltree.Node) string { return cmp.Or(n.Attr("descr"), n.Attr("title")) }

func (p *page) graphic(data *xmltree.Node) {
	switch {
	case data.Child("tbl") != nil:
		p.drawnTable(data.Child("tbl"))
	case data.Child("chart") != nil:
		p.chart(p.part.byReference(data.Child("chart").PrefixedAttr("id")).tree().Child("chart"))
	case data.Child("relIds") != nil: // SmartArt
		for _, text := range p.part.byReference(data.Child("relIds").PrefixedAttr("dm")).tree().Find("p") {
			if content := p.drawnText(text); content != "" {
				p.item(0, 0, content)
			}
		}
	default:
		p.omitted[embeddedObjects]++
	}
}

// placeholder returns a shape's role on its slide, or "" if it has none.
func placeholder(shape *xmltree.Node) string {
	role := shape.Child("nvSpPr", "nvPr", "ph")
	if role == nil {
		return ""
	}
	return cmp.Or(role.Attr("type"), "body")
}

func (p *page) textShape(shape *xmltree.Node) {
	switch role := placeholder(shape); role {
	case "title", "ctrTitle", "sldNum", "dt":
	default:
		p.textBody(shape.Child("txBody"), role == "body" || role == "obj")
	}
}

// textBody writes a shape's paragraphs. bulleted says whether they have bullets unless they say otherwise.
func (p *page) textBody(body *xmltree.Node, bulleted bool) {
	var counts [9]int
	for paragraph := range body.All("p") {
		content := p.drawnText(paragraph)
		if strings.TrimSpace(content) == "" {
			continue
		}
		properties := paragraph.Child("pPr")
		level := min(max(properties.Int("lvl", 0), 0), len(counts)-1)
		count := counts[level]
		clear(counts[level:])
		switch numbering := properties.Child("buAutoNum"); {
		case numbering != nil:
			counts[level] = count + 1
			number := numbering.Int("startAt", 1) + count
			p.listItem(marker{level, number, drawnLabel(number, numbering.Attr("type"))}, content)
		case properties.Child("buNone") == nil && (bulleted || properties.Child("buChar") != nil):
			label := bulletLabel(properties.Child("buFont").Attr("typeface"), properties.Child("buChar").Attr("char"))
			p.listItem(marker{level: level, label: label}, content)
		default:
			p.block(element("p", content))
		}
	}
	p.closeDownTo(-1)
}

// drawnLabel writes a number in a scheme such as "alphaLcParenBoth".
func drawnLabel(number int, scheme string) string {
	formats := map[string]string{
		"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman",
	}
	label := numeral(number, formats[scheme[:min(len(scheme), len("alphaLc"))]])
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		return "(" + label + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		return label + ")"
	}
	return label + "."
}

func (p *page) drawnText(paragraph *xmltree.Node) string {
	var text runs
	for n := range paragraph.Elements() {
		switch n.Name {
		case "r", "fld":
			properties := n.Child("rPr")
			l := look{bold: properties.Bool("b", false), italic: properties.Bool("i", false)}
			l.raised = properties.Int("baseline", 0) > 0
			l.struck = properties.Attr("strike") == "sngStrike" || properties.Attr("strike") == "dblStrike"
			target := p.part.link(properties.Child("hlinkClick").PrefixedAttr("id"))
			text.add(l, p.address(target), escaped(n.Child("t").Text()))
		case "br":
			text.add(look{}, "", "<br>")
		case "m":
			text.gapBeforeFormula()
			text.add(look{code: true}, "", escaped(formula(n)))
		}
	}
	return text.String()
}

// drawnPlainText returns the paragraphs under n as one line.
func drawnPlainText(n *xmltree.Node) string {
	var text strings.Builder
	for _, paragraph := range n.Find("p") {
		for run := range paragraph.Elements() {
			text.WriteString(run.Child("t").Text())
			switch run.Name {
			case "br":
				text.WriteByte(' ')
			case "m":
				text.WriteString(formula(run))
			}
		}
		text.WriteByte(' ')
	}
	return strings.TrimSpace(text.String())
}

func (p *page) drawnTable(table *xmltree.Node) {
	var rows [][]tableCell
	for tr := range table.All("tr") {
		var row []tableCell
		for tc := range tr.All("tc") {
			cell := tableCell{continued: tc.Bool("vMerge", false)}
			if !tc.Bool("hMerge", false) {
				cell.content = p.cell(1, func() { p.textBody(tc.Child("txBody"), false) })
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	p.table(rows)
}

// chart writes the values that a chart was last drawn from, with a column for each series.
func (p *page) chart(chart *xmltree.Node) {
	all := chart.Find("ser")
	rows := [][]tableCell{{{}}}
	var labels []string
	for i, series := range all {
		values := points(cmp.Or(series.Child("val"), series.Child("yVal")))
		own := points(cmp.Or(series.Child("cat"), series.Child("xVal")))
		name := cmp.Or(strings.Join(points(series.Child("tx")), " "), series.Child("tx", "v").Text())
		if i == 0 {
			labels = own
		} else if len(own) > 0 && !slices.Equal(own, labels) {
			rows = addColumn(rows, "", own)
		}
		rows = addColumn(rows, cmp.Or(name, "Series "+strconv.Itoa(i+1)), values)
	}
	for i, label := range labels[:min(len(labels), len(rows)-1)] {
		rows[i+1][0].content = escaped(label)
	}
	titles := []string{drawnPlainText(chart.Child("title"))}
	for _, title := range chart.Child("plotArea").Find("title") {
		titles = append(titles, drawnPlainText(title))
	}
	p.chartTable(titles, rows)
}

func addColumn(rows [][]tableCell, name string, values []string) [][]tableCell {
	for len(rows) <= len(values) {
		rows = append(rows, make([]tableCell, len(rows[0])))
	}
	column := make([]string, len(rows))
	copy(column, append([]string{name}, values...))
	for i, text := range column {
		rows[i] = append(rows[i], tableCell{content: escaped(text)})
	}
	return rows
}

// points returns the saved values of a series' name, labels or numbers. Labels of several levels are joined.
func points(n *xmltree.Node) (values []string) {
	const most = 1 << 20 // a sheet's rows
	var format *numfmt.Format
	if cache := cmp.Or(n.Child("numRef", "numCache"), n.Child("numLit")); cache != nil {
		format = numfmt.Parse(cache.Child("formatCode").Text())
	}
	for _, point := range n.Find("pt") {
		index, text := point.Int("idx", len(values)), point.Child("v").Text()
		if index < 0 || index >= most {
			continue
		}
		if number, err := strconv.ParseFloat(text, 64); err == nil && format != nil {
			text = format.Number(number, false)
		}
		values = append(values, make([]string, max(index+1-len(values), 0))...)
		values[index] = strings.TrimSpace(text + " " + values[index])
	}
	return values
}
