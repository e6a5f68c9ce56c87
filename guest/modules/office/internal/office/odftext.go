package office

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xmltree"
)

func (o *openDocument) blocks(parent *xmltree.Node) {
	for n := range parent.Elements() {
		o.blockOf(n)
	}
}

func (o *openDocument) blockOf(n *xmltree.Node) {
	switch {
	case o.isFull():
	case n.Name == "p", n.Name == "h":
		o.paragraph(n, nil, 0)
	case n.Name == "list":
		o.list(n, nil, 0)
	case n.Name == "table":
		o.openTable(n)
	case n.Name == "frame":
		o.frame(n)
	case n.Name == "control":
		o.write(style{}, marker{}, false, escaped(o.controlText(n)))
	case n.Name == "forms":
		o.learnControls(n)
	case n.Name == "tracked-changes":
		if n.Child("changed-region") != nil {
			o.noteChanges()
		}
	case n.Name == "section" && n.Attr("display") == "none":
		o.noteHidden()
	case n.Name == "notes", n.Name == "annotation": // a slide's, which follow its shapes
	default: // a section, an index, a shape or a group
		o.blocks(n)
	}
}

// list writes a list, which lies in outer unless that is nil.
func (o *openDocument) list(n *xmltree.Node, outer *numberedList, level int) {
	l, name := outer, n.Attr("style-name")
	if outer == nil {
		name = cmp.Or(name, o.style("paragraph", n.Child("list-item", "p").Attr("style-name")).list)
		l = &numberedList{counts: o.continued[n.Attr("continue-list")], restarts: map[int]int{}}
		if l.counts == nil && n.Bool("continue-numbering", false) {
			l.counts = o.lastOfStyle[name]
		}
		l.counts = cmp.Or(l.counts, &[listLevels]count{})
		o.lastOfStyle[name] = l.counts
		if id := n.Attr("id"); id != "" {
			o.continued[id] = l.counts
		}
	}
	if name != "" {
		l = &numberedList{*o.levelsOf(o.defined[[2]string{"", name}]), l.restarts, l.counts}
	}
	for item := range n.Elements() {
		isNumbered := item.Name == "list-item"
		if start := item.Int("start-value", -1); start >= 0 {
			l.restarts[level] = start
		}
		for child := range item.Elements() {
			switch {
			case child.Name == "list":
				o.list(child, l, clampLevel(level+1))
			case isNumbered && (child.Name == "p" || child.Name == "h"):
				o.paragraph(child, l, level)
				isNumbered = false
			default:
				o.blockOf(child)
			}
		}
	}
}

// paragraph writes a paragraph or a heading, as an item of l unless that is nil.
func (o *openDocument) paragraph(n *xmltree.Node, l *numberedList, level int) {
	named := o.style("paragraph", n.Attr("style-name"))
	s := named.style
	if n.Name == "h" {
		s.heading = max(n.Int("outline-level", 1), 1)
		if l == nil && !named.isUnnumbered && !n.Bool("is-list-header", false) {
			l, level = o.outline, clampLevel(s.heading-1)
		}
		if l != nil && n.Bool("restart-numbering", false) {
			l.restarts[level] = n.Int("start-value", l.levels[level].start)
		}
	}
	// A named style's weight is the document's design, but what is set on one paragraph is its author's emphasis.
	base := runStyle{hidden: s.run.hidden, look: look{struck: s.run.struck}}
	if own := o.defined[[2]string{"paragraph", n.Attr("style-name")}]; s.heading == 0 && o.isAutomatic[own] {
		base.applyOpen(own.Child("text-properties"))
	}
	line := &openLine{openDocument: o, verbatim: s.code}
	line.read(n, base, "")
	content := o.joined + line.text.String()
	o.joined = ""
	m, listed := marker{}, false
	if l != nil {
		m, listed = l.next(level)
	}
	o.write(s, m, listed && l != o.outline, content)
	for _, shape := range line.floating {
		o.blockOf(shape)
	}
}

// openLine is the text of one paragraph while it is read.
type openLine struct {
	*openDocument
	verbatim bool
	text     runs
	// floating is what is anchored to the paragraph, and written after it.
	floating []*xmltree.Node
}

func (l *openLine) read(parent *xmltree.Node, s runStyle, address string) {
	add := func(markup string) {
		switch {
		case s.hidden:
			l.noteHidden()
		case l.verbatim:
			l.text.add(look{}, address, markup)
		default:
			l.text.add(s.look, address, markup)
		}
	}
	for n := range parent.Nodes() {
		switch {
		case n.Name == "":
			add(escaped(inFont(s.font, unfolded(n.Text()))))
		case spacing(n) != "":
			add(escaped(spacing(n)))
		case n.Name == "span":
			l.read(n, l.style("text", n.Attr("style-name")).over(s), address)
		case n.Name == "a" && n.Prefix != "draw":
			l.read(n, s, l.outsideAddress(n.Attr("href")))
		case n.Name == "note":
			kind := map[bool]string{false: "footnote", true: "endnote"}[n.Attr("note-class") == "endnote"]
			l.text.add(look{}, "", l.cite(kind, func() { l.blocks(n.Child("note-body")) }))
		case n.Name == "annotation":
			l.text.add(look{}, "", l.cite("comment", func() {
				l.joined = byline(n.Child("creator").Text())
				l.blocks(n)
			}))
		case n.Name == "page-number", n.Name == "page-count":
			add("#")
		case n.Name == "hidden-text" && n.Bool("is-hidden", false):
			l.noteHidden()
		case n.Name == "fieldmark":
			add(escaped(fieldValue(n)))
		case n.Name == "control":
			add(escaped(l.controlText(n)))
		case n.Name == "frame" && n.Attr("anchor-type") == "as-char" && isFormula(l.objectOf(n)):
			l.text.gapBeforeFormula()
			add(l.markupOf(l.objectOf(n)))
		case n.Prefix == "draw":
			l.floating = append(l.floating, n)
		case n.Name != "ruby-text" && n.Name != "number" && n.Name != "script" && n.Name != "event-listeners":
			l.read(n, s, address)
		}
	}
}

// unfolded reads a line break in the XML as the space that it stands for.
func unfolded(text string) string { return strings.ReplaceAll(text, "\n", " ") }

// spacing returns the white space that an element stands for, or "".
func spacing(n *xmltree.Node) string {
	const mostSpaces = 100
	switch n.Name {
	case "s":
		return strings.Repeat(" ", min(max(n.Int("c", 1), 1), mostSpaces))
	case "tab":
		return "\t"
	case "line-break":
		return "\n"
	}
	return ""
}

// plainText returns the paragraphs of a cell, a title or a comment, each as a line.
func (o *openDocument) plainText(parent *xmltree.Node) string {
	var lines []string
	for n := range parent.Elements() {
		switch n.Name {
		case "p", "h":
			lines = append(lines, o.plainLine(n))
		case "list", "list-item":
			lines = append(lines, o.plainText(n))
		}
	}
	return strings.Join(lines, "\n")
}

func (o *openDocument) plainLine(parent *xmltree.Node) string {
	var text strings.Builder
	for n := range parent.Nodes() {
		switch n.Name {
		case "":
			text.WriteString(unfolded(n.Text()))
		case "span":
			s := o.style("text", n.Attr("style-name")).run
			text.WriteString(sheet.Marked(o.plainLine(n), s.raised, s.struck))
		case "ruby-text":
		default:
			text.WriteString(spacing(n) + o.plainLine(n))
		}
	}
	return text.String()
}

func (o *openDocument) learnControls(parent *xmltree.Node) {
	for n := range parent.Elements() {
		if id := n.Attr("id"); id != "" {
			o.controls[id] = n
		}
		o.learnControls(n)
	}
}

// controlText gives the label and the value of a form's field, once. A password's is never given.
func (o *openDocument) controlText(place *xmltree.Node) string {
	n := o.controls[place.Attr("control")]
	delete(o.controls, place.Attr("control"))
	switch {
	case n == nil || n.Name == "password":
		return ""
	case n.Name == "checkbox" || n.Name == "radio":
		isChecked := cmp.Or(n.Attr("current-state"), n.Attr("state")) == "checked" || n.Bool("current-selected", false)
		return box(isChecked) + " " + n.Attr("label")
	}
	var chosen []string
	for option := range n.All("option") {
		if option.Bool("current-selected", false) {
			chosen = append(chosen, option.Attr("label"))
		}
	}
	return cmp.Or(n.Attr("current-value"), strings.Join(chosen, ", "), n.Attr("label"), n.Attr("value"))
}

// fieldValue reads a check box or a drop-down list of the kind that Word's forms have.
func fieldValue(n *xmltree.Node) string {
	var choices []*xmltree.Node
	chosen := 0
	for parameter := range n.All("param") {
		switch parameter.Attr("name") {
		case "Checkbox_Checked":
			return box(parameter.Bool("value", false))
		case "Dropdown_ListEntry":
			choices = append(choices, parameter)
		case "Dropdown_Selected":
			chosen = parameter.Int("value", 0)
		}
	}
	if strings.HasSuffix(n.Attr("type"), "FORMCHECKBOX") {
		return box(false)
	}
	return nth(choices, chosen).Attr("value")
}

// mostColumns bounds the cells that a row of a text's table may repeat.
const mostColumns = 1024

func (o *openDocument) openTable(table *xmltree.Node) {
	var rows [][]tableCell
	size := 0
	for _, tr := range table.Find("table-row") {
		var row []tableCell
		rowSize := len("<tr></tr>")
		cells := slices.Collect(tr.All("table-cell"))
		for _, tc := range cells {
			cell := tableCell{
				span: tc.Int("number-columns-spanned", 1), rowsBelow: tc.Int("number-rows-spanned", 1) - 1,
			}
			cell.content = o.cell(len(cells), func() { o.blocks(tc) })
			repeats := min(repeatsOf(tc, "number-columns-repeated"), max(mostColumns-len(row), 1))
			row = append(row, slices.Repeat([]tableCell{cell}, repeats)...)
			rowSize += repeats * (len("<td></td>") + len(cell.content))
		}
		for repeats := repeatsOf(tr, "number-rows-repeated"); repeats > 0 && !o.full; repeats-- {
			rows, size = append(rows, row), size+rowSize
			o.full = size > maxHTMLBytes
		}
	}
	o.table(rows)
}

func repeatsOf(n *xmltree.Node, attribute string) int { return max(n.Int(attribute, 1), 1) }
