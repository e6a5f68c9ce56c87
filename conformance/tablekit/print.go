package tablekit

import (
	"fmt"
	"strings"
)

// borders returns the CSS of a cell's rules and shade. OpenDocument has the same properties.
func (t *Table) borders(row int, cell Cell) (properties [][2]string) {
	draw := func(sides ...string) {
		for _, side := range sides {
			properties = append(properties, [2]string{"border-" + side, "0.75pt solid #000000"})
		}
	}
	end := row + cell.Rows
	switch t.Rules {
	case "grid", "boxes":
		draw("top", "bottom", "left", "right")
	case "rows":
		draw("bottom")
	case "stripes":
		if row < t.Header || (row-t.Header)%2 == 1 {
			properties = append(properties, [2]string{"background-color", "#e4e4e4"})
		}
	case "columns":
		draw("left", "right")
		fallthrough
	case "three":
		if row == 0 {
			draw("top")
		}
		if end <= t.Header || end == len(t.Rows) {
			draw("bottom")
		}
	}
	return properties
}

func (t *Table) align(row, column int) string {
	if row < t.Header && t.Rows[row][column].Columns > 1 {
		return "center"
	}
	if t.Rows[row][column].Columns > 1 && t.Columns[column].Align == "right" {
		return "left" // the name of a group
	}
	return t.Columns[column].Align
}

// apart splits an amount from the currency sign that stands before it.
func (t *Table) apart(column int, cell Cell) (sign, amount string, found bool) {
	sign = t.Columns[column].Currency
	amount, found = strings.CutPrefix(cell.Text, sign+" ")
	return sign, amount, found
}

// HTML returns a page for a browser to print, with each table on a new sheet.
func HTML(tables []*Table) string {
	var out strings.Builder
	out.WriteString(`<!doctype html><meta charset=utf-8><style>@page{size:A4;margin:42pt} tr{break-inside:avoid}
section{break-before:page} table{border-collapse:collapse;font:inherit;margin:14pt 0}</style>`)
	for _, t := range tables {
		style := ""
		if t.Wide {
			style = "width:100%"
		}
		if t.Rules == "boxes" {
			style += ";border-collapse:separate;border:0.75pt solid"
		}
		fmt.Fprintf(&out, `<section style="font:%gpt %s"><h2>%s</h2><p>%s<table style="%s">`,
			t.Size, t.Font, t.caption(), opening, style)
		for i := range t.Rows {
			if i == 0 && t.RepeatsHeader {
				out.WriteString("<thead>")
			} else if i == t.Header {
				out.WriteString("<tbody>")
			}
			out.WriteString("<tr>")
			for j := range t.Columns {
				t.writeHTMLCell(&out, i, j)
			}
		}
		fmt.Fprintf(&out, "</table><p>%s</section>", closing)
	}
	return out.String()
}

func (t *Table) writeHTMLCell(out *strings.Builder, row, column int) {
	cell, tag := t.Rows[row][column], "td"
	if cell.Columns == 0 {
		return
	}
	if row < t.Header && (cell.Bold || t.RepeatsHeader) {
		tag = "th"
	}
	style := fmt.Sprintf("padding:%gpt %gpt;text-align:%s;vertical-align:%s;font-weight:%s", t.PadY, t.PadX,
		t.align(row, column), t.VerticalAlign, weight(cell))
	for _, property := range t.borders(row, cell) {
		style += ";" + property[0] + ":" + property[1]
	}
	if sign, amount, found := t.apart(column, cell); found {
		cell.Text = fmt.Sprintf(`<div style="display:flex;justify-content:space-between;gap:4pt">`+
			`<span>%s</span><span>%s</span></div>`, sign, amount)
	}
	fmt.Fprintf(out, `<%s colspan=%d rowspan=%d style="%s">%s`, tag, cell.Columns, cell.Rows, style, cell.Text)
}

func weight(cell Cell) string {
	if cell.Bold {
		return "bold"
	}
	return "normal"
}

// writer collects the body of a flat OpenDocument text, and the styles that it names.
type writer struct {
	styles, body strings.Builder
	names        map[string]string
}

func (w *writer) style(family, format string, args ...any) string {
	properties := fmt.Sprintf(format, args...)
	if w.names[properties] == "" {
		w.names[properties] = fmt.Sprint("s", len(w.names))
		fmt.Fprintf(&w.styles, `<style:style style:name="%s" style:family="%s">%s</style:style>`,
			w.names[properties], family, properties)
	}
	return w.names[properties]
}

func (w *writer) paragraph(t *Table, cell Cell, attributes, tabs string) {
	font := map[string]string{"serif": "Times New Roman", "sans-serif": "Arial"}[t.Font]
	fmt.Fprintf(&w.body, `<text:p text:style-name="%s">%s</text:p>`, w.style("paragraph",
		`<style:paragraph-properties %s>%s</style:paragraph-properties>`+
			`<style:text-properties fo:font-family="%s" fo:font-size="%gpt" fo:font-weight="%s" `+
			`style:font-size-asian="%[4]gpt" style:font-weight-asian="%[5]s"/>`,
		attributes, tabs, font, t.Size, weight(cell)), cell.Text)
}

// OpenDocument returns a flat text document (.fodt) for a word processor to print, with each table on a new sheet.
func OpenDocument(tables []*Table) string {
	w := writer{names: map[string]string{}}
	for _, t := range tables {
		w.paragraph(t, Cell{Text: t.caption(), Bold: true}, `fo:break-before="page"`, "")
		w.paragraph(t, Cell{Text: opening}, `fo:margin-top="10pt" fo:margin-bottom="14pt"`, "")
		w.table(t)
		w.paragraph(t, Cell{Text: closing}, `fo:margin-top="14pt"`, "")
	}
	spaces := `xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"`
	for _, name := range []string{"office", "style", "text", "table"} {
		spaces += fmt.Sprintf(` xmlns:%s="urn:oasis:names:tc:opendocument:xmlns:%[1]s:1.0"`, name)
	}
	return fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<office:document %s office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles>%s<style:page-layout style:name="sheet">
<style:page-layout-properties fo:page-width="595pt" fo:page-height="842pt" fo:margin="42pt"/></style:page-layout>
</office:automatic-styles><office:master-styles>
<style:master-page style:name="Standard" style:page-layout-name="sheet"/></office:master-styles>
<office:body><office:text>%s</office:text></office:body></office:document>`, spaces, &w.styles, &w.body)
}

func (w *writer) table(t *Table) {
	scale := 1.0
	if t.Wide {
		scale = textWidth / t.width()
	}
	fmt.Fprintf(&w.body, `<table:table table:style-name="%s">`, w.style("table",
		`<style:table-properties style:width="%.1fpt" table:align="left" table:border-model="collapsing"/>`,
		scale*t.width()))
	for _, column := range t.Columns {
		fmt.Fprintf(&w.body, `<table:table-column table:style-name="%s"/>`, w.style("table-column",
			`<style:table-column-properties style:column-width="%.1fpt"/>`, scale*t.columnWidth(column)))
	}
	for i := range t.Rows {
		if t.RepeatsHeader && i == 0 {
			w.body.WriteString("<table:table-header-rows>")
		} else if t.RepeatsHeader && i == t.Header {
			w.body.WriteString("</table:table-header-rows>")
		}
		fmt.Fprintf(&w.body, `<table:table-row table:style-name="%s">`,
			w.style("table-row", `<style:table-row-properties fo:keep-together="always"/>`))
		for j, column := range t.Columns {
			w.cell(t, i, j, scale*t.columnWidth(column)-2*t.PadX)
		}
		w.body.WriteString("</table:table-row>")
	}
	w.body.WriteString("</table:table>")
}

func (w *writer) cell(t *Table, row, column int, room float64) {
	cell := t.Rows[row][column]
	if cell.Columns == 0 {
		w.body.WriteString("<table:covered-table-cell/>")
		return
	}
	attributes := fmt.Sprintf(`style:vertical-align="%s" fo:padding-top="%gpt" fo:padding-bottom="%[2]gpt" `+
		`fo:padding-left="%gpt" fo:padding-right="%[3]gpt"`, t.VerticalAlign, t.PadY, t.PadX)
	for _, property := range t.borders(row, cell) {
		attributes += fmt.Sprintf(` fo:%s="%s"`, property[0], property[1])
	}
	fmt.Fprintf(&w.body,
		`<table:table-cell table:style-name="%s" table:number-columns-spanned="%d" table:number-rows-spanned="%d">`,
		w.style("table-cell", `<style:table-cell-properties %s/>`, attributes), cell.Columns, cell.Rows)
	align, tabs := t.align(row, column), ""
	if sign, amount, found := t.apart(column, cell); found {
		cell.Text, align = sign+"<text:tab/>"+amount, "left"
		tabs = fmt.Sprintf(`<style:tab-stops><style:tab-stop style:position="%.1fpt" style:type="right"/>`+
			`</style:tab-stops>`, room-1)
	}
	w.paragraph(t, cell, `fo:text-align="`+align+`"`, tabs)
	w.body.WriteString("</table:table-cell>")
}
