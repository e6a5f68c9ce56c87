package office

import (
	"cmp"
	"slices"

	"airlock/guest/modules/office/internal/xmltree"
)

// wordDocument is a Word file while it is read.
type wordDocument struct {
	*story
	main   *part
	styles styles
	lists  numbering
	// notes are the footnotes, endnotes and comments that are yet to be written, by kind and id.
	notes map[string]map[string]*xmltree.Node
	// joined is the start of the next paragraph: a drop cap, or a paragraph whose end was deleted.
	joined string
}

func (d *document) convertWord(main *part) {
	t := &wordDocument{story: d.newStory(main), main: main, notes: map[string]map[string]*xmltree.Node{}}
	t.styles = readStyles(main.related("styles").tree())
	t.lists = readNumbering(main.related("numbering").tree())
	main.stream(2, func(n *xmltree.Node) bool {
		t.blockOf(n)
		return !t.isFull()
	})
	t.endJoined()
	t.writeCited()
	for _, p := range slices.Concat(main.allRelated("header"), main.allRelated("footer")) {
		t.part = p
		t.margin(func() { t.blocks(p.tree()) })
	}
	t.finish()
}

func (t *wordDocument) blocks(parent *xmltree.Node) {
	for n := range parent.Elements() {
		t.blockOf(n)
	}
	t.endJoined()
}

// endJoined writes the start of a paragraph that never came.
func (t *wordDocument) endJoined() {
	if t.joined != "" {
		t.paragraph(nil)
	}
}

func (t *wordDocument) blockOf(n *xmltree.Node) {
	switch n.Name {
	case "p":
		t.paragraph(n)
	case "tbl":
		t.endJoined()
		t.textTable(n)
	case "oMathPara", "oMath":
		t.block(element("p", element("code", escaped(formula(n)))))
	case "altChunk":
		t.omitted["embedded documents"]++
	case "AlternateContent":
		t.blocks(chosenContent(n))
	case "del", "moveFrom":
		t.noteChanges()
	case "sdt", "sdtContent", "customXml", "ins", "moveTo":
		t.blocks(n)
	}
}

func (t *wordDocument) paragraph(n *xmltree.Node) {
	properties := n.Child("pPr")
	styleID := properties.Child("pStyle").Attr("val")
	s := t.styles.named(styleID)
	s.applyProperties(properties)

	line := &line{wordDocument: t, base: runStyle{hidden: s.run.hidden}, verbatim: s.code}
	line.read(n)
	content := t.joined + line.text.String()
	t.joined = ""
	if mark := properties.Child("rPr"); mark.Child("del") != nil || mark.Child("moveFrom") != nil {
		t.noteChanges()
		if len(line.floating) == 0 {
			t.joined = content
			return
		}
	}
	if s.isDropCap && len(line.floating) == 0 {
		t.joined = content
		return
	}
	m, listed := t.lists.next(s.numbering, styleID)
	t.write(s, m, listed, content)
	for _, object := range line.floating {
		t.object(object, "")
	}
}

// object writes a drawing, in either of Word's two notations. description is that of what holds it.
func (t *wordDocument) object(parent *xmltree.Node, description string) {
	for n := range parent.Elements() {
		switch {
		case n.Name == "docPr":
			description = descriptionOf(n)
		case n.Name == "txbxContent":
			t.blocks(n)
		case n.Name == "pic":
			t.picture(cmp.Or(description, descriptionOf(n.Child("nvPicPr", "cNvPr"))))
		case n.Name == "imagedata":
			t.picture(parent.Attr("alt"))
		case n.Name == "textpath":
			t.block(element("p", escaped(n.Attr("string"))))
		case n.Name == "contentPart":
			t.omitted[handwriting]++
		case n.Name == "graphicData" && (n.Child("chart") != nil || n.Child("relIds") != nil):
			t.graphic(n)
		case n.Name == "AlternateContent":
			t.object(chosenContent(n), description)
		case n.Name == "wgp" || n.Name == "wpc": // a group, whose pictures have descriptions of their own
			t.object(n, "")
		default:
			t.object(n, description)
		}
	}
}

func (t *wordDocument) textTable(table *xmltree.Node) {
	var rows [][]tableCell
	for _, tr := range table.Find("tr") {
		if tr.Child("trPr", "del") != nil {
			t.noteChanges()
			continue
		}
		var row []tableCell
		if skipped := tr.Child("trPr", "gridBefore").Int("val", 0); skipped > 0 {
			row = append(row, tableCell{span: skipped})
		}
		cells := tr.Find("tc")
		for _, tc := range cells {
			merge := tc.Child("tcPr", "vMerge")
			row = append(row, tableCell{
				content:   t.cell(len(cells), func() { t.blocks(tc) }),
				span:      tc.Child("tcPr", "gridSpan").Int("val", 1),
				continued: merge != nil && merge.Attr("val") != "restart",
			})
		}
		rows = append(rows, row)
	}
	t.table(rows)
}

// citeByID returns the mark of a footnote, an endnote or a comment.
func (t *wordDocument) citeByID(kind, id string) string {
	return t.cite(kind, func() {
		t.part = t.main.related(kind + "s")
		if t.notes[kind] == nil {
			t.notes[kind] = map[string]*xmltree.Node{}
			for n := range t.part.tree().All(kind) {
				t.notes[kind][n.Attr("id")] = n
			}
		}
		note := t.notes[kind][id]
		delete(t.notes[kind], id) // so that many marks cannot multiply one long note
		t.joined = byline(note.Attr("author"))
		t.blocks(note)
	})
}
