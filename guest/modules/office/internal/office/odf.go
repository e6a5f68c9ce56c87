package office

import (
	"bytes"
	"slices"
	"strings"

	"airlock/guest/modules/office/internal/xmltree"
)

// openDocument is an OpenDocument file while it is read. Its three kinds share their text, tables and drawings.
type openDocument struct {
	*story
	*openStyles
	// controls are the fields of forms, by id.
	controls map[string]*xmltree.Node
	// continued are the counts of the lists so far, by id, and those of the last list of each style.
	continued, lastOfStyle map[string]*[listLevels]count
	// joined is the start of the next paragraph.
	joined string
}

func (d *document) convertOpenDocument(kind string) error {
	if bytes.Contains(d.optional("META-INF/manifest.xml").all(), []byte("encryption-data")) {
		return encrypted()
	}
	switch {
	case kind != "text" && kind != "presentation" && kind != "spreadsheet":
		return otherType()
	case kind != "spreadsheet" && d.in.Rows:
		return noRows()
	}
	d.describe(d.optional("meta.xml").tree().Child("meta"), "initial-creator")
	o := &openDocument{
		story: d.newStory(nil), openStyles: newOpenStyles(), controls: map[string]*xmltree.Node{},
		continued: map[string]*[listLevels]count{}, lastOfStyle: map[string]*[listLevels]count{},
	}
	shared := d.optional("styles.xml").tree()
	o.learn(shared)
	if kind == "spreadsheet" {
		return o.convertSheets(shared.Child("master-styles"))
	}
	content := d.part("content.xml").tree()
	o.learn(content)
	if kind == "presentation" {
		return o.convertSlides(content.Child("body", kind))
	}
	o.blocks(content.Child("body", kind))
	o.writeCited()
	o.learn(shared) // a name may mean another style there
	for _, place := range []string{"header", "footer"} {
		for master := range shared.Child("master-styles").All("master-page") {
			for n := range master.Elements() {
				if strings.HasPrefix(n.Name, place) && n.Bool("display", true) {
					o.margin(func() { o.blocks(n) })
				}
			}
		}
	}
	o.finish()
	return nil
}

func (o *openDocument) convertSlides(body *xmltree.Node) error {
	slides := slices.Collect(body.All("page"))
	footers := map[string]string{}
	for n := range body.All("footer-decl") {
		footers[n.Attr("name")] = n.Text()
	}
	return o.writePages(len(slides), "slide", func(number int) (string, bool) {
		slide := slides[number-1]
		o.page = o.newPage(nil)
		var titles []string
		for frame := range slide.All("frame") {
			if frame.Attr("class") == "title" {
				titles = append(titles, strings.Join(strings.Fields(o.plainText(frame.Child("text-box"))), " "))
			}
		}
		look := o.style("drawing-page", slide.Attr("style-name"))
		o.slideHeading(number, look.hidden, titles)
		o.blocks(slide)
		if footer := footers[slide.Attr("use-footer-name")]; footer != "" {
			o.block(element("p", escaped(footer)))
		}
		o.speakerNotes(func() { o.blocks(slide.Child("notes")) })
		for comment := range slide.All("annotation") {
			o.slideComment(o.plainText(comment))
		}
		return o.markdown(), !o.isFull()
	})
}

// frame writes the first of the forms that a frame offers.
func (o *openDocument) frame(n *xmltree.Node) {
	if slices.Contains([]string{"title", "page-number", "date-time"}, n.Attr("class")) || n.Bool("placeholder", false) {
		return
	}
	switch {
	case n.Child("text-box") != nil:
		o.blocks(n.Child("text-box"))
	case n.Child("table") != nil:
		o.openTable(n.Child("table"))
	case n.Child("object") != nil:
		o.embedded(o.objectOf(n))
	case n.Child("plugin") != nil:
		o.omitted[recordings]++
	case n.Child("object-ole") != nil, n.Child("floating-frame") != nil:
		o.omitted[embeddedObjects]++
	case n.Child("image") != nil:
		description := n.Child("desc").Text()
		if description == "" {
			description = n.Child("title").Text()
		}
		o.picture(description)
		o.blocks(n.Child("image"))
	}
}

// objectOf returns the root of the document that a frame holds, or nil.
func (o *openDocument) objectOf(frame *xmltree.Node) *xmltree.Node {
	if folder := frame.Child("object").Attr("href"); folder != "" {
		if name := o.resolve("", folder+"/content.xml"); name != "content.xml" {
			return o.optional(name).tree()
		}
	}
	return frame.Child("object", "math")
}

func isFormula(root *xmltree.Node) bool { return root != nil && root.Name == "math" }

func (o *openDocument) embedded(root *xmltree.Node) {
	switch chart := root.Child("body", "chart", "chart"); {
	case isFormula(root):
		o.block(element("p", o.markupOf(root)))
	case chart != nil:
		o.openChart(chart)
	default:
		o.omitted[embeddedObjects]++
	}
}

func (o *openDocument) openChart(chart *xmltree.Node) {
	titles := []string{o.plainText(chart.Child("title"))}
	for _, title := range chart.Child("plot-area").Find("title") {
		titles = append(titles, o.plainText(title))
	}
	var rows [][]tableCell
	for _, tr := range chart.Child("table").Find("table-row") {
		var row []tableCell
		for cell := range tr.All("table-cell") {
			text := o.plainText(cell)
			if text == "NaN" { // a point without a value
				text = ""
			}
			row = append(row, tableCell{content: escaped(text)})
		}
		rows = append(rows, row)
	}
	o.chartTable(titles, rows)
}
