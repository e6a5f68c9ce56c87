package office

import (
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/office/internal/xmltree"
)

// textDocument is a Word file while it is read.
type textDocument struct {
	*page
	styles styles
	lists  numbering
	// cited are the footnotes, endnotes and comments that the text has referred to, in order, by kind.
	cited map[string][]string
	// joined is the text of a paragraph whose end was deleted, and which so goes on in the next.
	joined  string
	inTable bool
}

func (d *document) convertText(main *part) {
	t := &textDocument{page: d.newPage(main), cited: map[string][]string{}}
	t.styles = readStyles(main.related("styles").tree())
	t.lists = readNumbering(main.related("numbering").tree())
	main.stream(2, func(n *xmltree.Node) bool {
		t.blockOf(n)
		return t.html.Len() < maxHTMLBytes
	})
	t.endJoined()
	whole := t.html.Len() < maxHTMLBytes
	t.citedParts(main.related("footnotes"), "footnote", "Footnotes")
	t.citedParts(main.related("endnotes"), "endnote", "Endnotes")
	t.citedParts(main.related("comments"), "comment", "Comments")
	t.margins(slices.Concat(main.allRelated("header"), main.allRelated("footer")))

	text := t.markdown()
	d.out.Text = mdtext.Head(text, d.in.MaxBytes)
	if !whole || len(d.out.Text) < len(text) {
		d.noteCut("The document is over the limit of length, so its text stops after %d bytes.", len(d.out.Text))
	}
	if text == "" {
		d.note("The document has no text.")
	}
}

func (t *textDocument) blocks(parent *xmltree.Node) {
	for n := range parent.Elements() {
		t.blockOf(n)
	}
	t.endJoined()
}

// endJoined writes a paragraph whose end was deleted, where no other follows it.
func (t *textDocument) endJoined() {
	if t.joined != "" {
		t.paragraph(nil)
	}
}

func (t *textDocument) blockOf(n *xmltree.Node) {
	switch n.Name {
	case "p":
		t.paragraph(n)
	case "tbl":
		t.endJoined()
		t.textTable(n)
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

func (t *textDocument) noteChanges() {
	t.note("The document has tracked changes. This is its text with all of them accepted.")
}

func (t *textDocument) paragraph(n *xmltree.Node) {
	properties := n.Child("pPr")
	styleID := properties.Child("pStyle").Attr("val")
	s := t.styles.named(styleID)
	s.applyProperties(properties)

	line := &line{textDocument: t, base: runStyle{hidden: s.run.hidden}, verbatim: s.code}
	line.read(n)
	content := t.joined + line.finish()
	t.joined = ""
	if mark := properties.Child("rPr"); mark.Child("del") != nil || mark.Child("moveFrom") != nil {
		t.noteChanges()
		if len(line.floating) == 0 {
			t.joined = content
			return
		}
	}
	t.write(s, styleID, content)
	for _, object := range line.floating {
		t.object(object)
	}
}

func (t *textDocument) write(s style, styleID, content string) {
	m, listed := t.lists.next(s.numbering, styleID)
	digits := strconv.Itoa(m.number)
	labelled := content
	if m.label != "" {
		labelled = escaped(m.label) + " " + content
	}
	switch {
	case s.code && !listed:
		t.code(content)
	case strings.TrimSpace(content) == "":
	case s.heading > 0 && !t.inTable:
		t.block(element("h"+strconv.Itoa(min(s.heading, 6)), labelled))
	case listed && m.number > 0 && (m.label == digits+"." || m.label == digits+")"):
		t.item(m.level, m.number, content)
	case listed:
		t.item(m.level, 0, labelled)
	case s.quote:
		t.block(element("blockquote", content))
	default:
		t.block(element("p", content))
	}
}

// object writes a drawing, in either of Word's two notations.
func (t *textDocument) object(n *xmltree.Node) {
	if boxes := n.Find("txbxContent"); len(boxes) > 0 {
		for _, box := range boxes {
			t.blocks(box)
		}
		return
	}
	graphics := n.Find("graphicData")
	switch {
	case len(n.Find("pic")) > 0:
		t.picture(append(n.Find("docPr"), nil)[0])
	case len(graphics) > 0 && (graphics[0].Child("chart") != nil || graphics[0].Child("relIds") != nil):
		t.graphic(graphics[0])
	case n.Name == "object":
		t.omitted["embedded objects"]++
	case len(n.Find("imagedata")) > 0:
		t.picture(nil)
	}
	for _, watermark := range n.Find("textpath") {
		t.block(element("p", escaped(watermark.Attr("string"))))
	}
}

func (t *textDocument) textTable(table *xmltree.Node) {
	wasInTable := t.inTable
	t.inTable = true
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
		for _, tc := range tr.Find("tc") {
			merge := tc.Child("tcPr", "vMerge")
			row = append(row, tableCell{
				content:   t.capture(func() { t.blocks(tc) }),
				span:      tc.Child("tcPr", "gridSpan").Int("val", 1),
				continued: merge != nil && merge.Attr("val") != "restart",
			})
		}
		rows = append(rows, row)
	}
	t.inTable = wasInTable
	t.table(rows)
}

// cite returns the mark of a footnote, an endnote or a comment.
func (t *textDocument) cite(kind, id string) string {
	t.cited[kind] = append(t.cited[kind], id)
	return " (" + kind + " " + strconv.Itoa(len(t.cited[kind])) + ")"
}

// citedParts writes the footnotes, endnotes or comments that the text referred to.
func (t *textDocument) citedParts(p *part, kind, title string) {
	if len(t.cited[kind]) == 0 {
		return
	}
	byID := map[string]*xmltree.Node{}
	for n := range p.tree().All(kind) {
		byID[n.Attr("id")] = n
	}
	t.part = p
	t.block(element("h2", title))
	for i, id := range t.cited[kind] {
		if author := byID[id].Attr("author"); author != "" {
			t.joined = escaped(author + ": ")
		}
		t.item(0, i+1, t.capture(func() { t.blocks(byID[id]) }))
		t.joined = ""
		delete(byID, id) // so that many marks cannot multiply one long note
	}
}

// margins writes each distinct header and footer once.
func (t *textDocument) margins(parts []*part) {
	seen := map[string]bool{"": true}
	for _, p := range parts {
		t.part = p
		content := t.capture(func() { t.blocks(p.tree()) })
		if !seen[content] {
			if len(seen) == 1 {
				t.block(element("h2", "Headers and footers"))
			}
			seen[content] = true
			t.block(content)
		}
	}
}
