package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/xmltree"
)

// line is the text of one paragraph of a Word file while it is read.
type line struct {
	*wordDocument
	base runStyle
	// verbatim says that the paragraph is code, which keeps its tabs and takes no styles.
	verbatim bool
	text     runs
	// linkedTo is the address of the <hyperlink> that is being read.
	linkedTo string
	// fields are those that are open. Ending them with the paragraph keeps a broken one from hiding the rest.
	fields []field
	// floating is what is anchored to the paragraph, and written after it: text boxes, pictures, charts.
	floating []*xmltree.Node
}

// field is an instruction such as HYPERLINK or PAGE, followed by the text that it last gave.
type field struct {
	instruction string
	inResult    bool
}

// linkOf reads the words of HYPERLINK "address" \l "fragment".
func linkOf(words []string) string {
	if len(words) < 2 || strings.HasPrefix(words[1], `\`) {
		return ""
	}
	fragment := ""
	if at := slices.Index(words, `\l`); at > 0 && at+1 < len(words) {
		fragment = words[at+1]
	}
	return withFragment(strings.Trim(words[1], `"`), strings.Trim(fragment, `"`))
}

func (l *line) add(s runStyle, markup string) {
	target := l.linkedTo
	for _, f := range l.fields {
		words := strings.Fields(f.instruction)
		switch {
		case !f.inResult:
			return
		case len(words) == 0:
		case words[0] == "PAGE", words[0] == "NUMPAGES", words[0] == "SECTIONPAGES":
			markup = "#" // a header has one saved number for all of its pages
		case words[0] == "HYPERLINK":
			target = linkOf(words)
		}
	}
	if s.hidden {
		l.noteHidden()
		return
	}
	if l.verbatim {
		s.look = look{}
	}
	l.text.add(s.look, l.address(target), markup)
}

func (l *line) read(parent *xmltree.Node) {
	for n := range parent.Elements() {
		switch n.Name {
		case "r":
			named := l.styles.named(n.Child("rPr", "rStyle").Attr("val"))
			s := named.run
			s.code, s.hidden = named.code, s.hidden || l.base.hidden
			s.apply(n.Child("rPr"))
			l.run(n, s)
		case "hyperlink":
			l.linkedTo = withFragment(l.part.link(n.PrefixedAttr("id")), n.Attr("anchor"))
			l.read(n)
			l.linkedTo = ""
		case "fldSimple":
			outer := l.fields
			l.fields = append(l.fields, field{n.Attr("instr"), true})
			l.read(n)
			l.fields = outer
		case "oMath", "oMathPara":
			l.text.gapBeforeFormula()
			l.add(runStyle{look: look{code: true}}, escaped(formula(n)))
		case "del", "moveFrom":
			l.noteChanges()
		case "ins", "moveTo":
			l.noteChanges()
			l.read(n)
		case "AlternateContent":
			l.read(chosenContent(n))
		case "pPr", "sdtPr":
		default:
			l.read(n)
		}
	}
}

func (l *line) run(run *xmltree.Node, s runStyle) {
	for n := range run.Elements() {
		switch n.Name {
		case "t":
			l.add(s, escaped(inFont(s.font, n.Text())))
		case "tab", "ptab":
			l.add(s, "\t")
		case "br", "cr":
			if kind := n.Attr("type"); kind == "page" || kind == "column" {
				l.add(s, " ")
			} else {
				l.add(s, "<br>")
			}
		case "noBreakHyphen":
			l.add(s, "-")
		case "sym":
			l.add(s, escaped(symbol(n.Attr("font"), n.Attr("char"))))
		case "ruby":
			l.read(n.Child("rubyBase"))
		case "footnoteReference", "endnoteReference", "commentReference":
			l.add(l.base, l.citeByID(strings.TrimSuffix(n.Name, "Reference"), n.Attr("id")))
		case "fldChar":
			l.fieldMark(n)
		case "instrText":
			if len(l.fields) > 0 {
				l.fields[len(l.fields)-1].instruction += n.Text()
			}
		case "object":
			l.omitted[embeddedObjects]++
			if strings.HasPrefix(n.Child("OLEObject").Attr("ProgID"), "Equation") {
				l.add(l.base, " (formula left out)")
			} else {
				l.add(l.base, " (object left out)")
			}
		case "drawing", "pict":
			l.floating = append(l.floating, n)
		case "contentPart":
			l.omitted[handwriting]++
		case "AlternateContent":
			l.run(chosenContent(n), s)
		}
	}
}

func (l *line) fieldMark(n *xmltree.Node) {
	last := len(l.fields) - 1
	switch kind := n.Attr("fldCharType"); {
	case kind == "begin":
		if value := formValue(n.Child("ffData")); value != "" {
			l.add(l.base, escaped(value))
		}
		l.fields = append(l.fields, field{})
	case last < 0:
	case kind == "separate":
		l.fields[last].inResult = true
	case kind == "end":
		l.fields = l.fields[:last]
	}
}

// formValue reads a form's check box or drop-down list, which saves no text of its own.
func formValue(data *xmltree.Node) string {
	if n := data.Child("checkBox"); n != nil {
		return box(isOn(cmp.Or(n.Child("checked"), n.Child("default"))))
	}
	return nth(data.Child("ddList").Find("listEntry"), data.Child("ddList", "result").Int("val", 0)).Attr("val")
}

// symbol reads a character that is saved by its place in a font of symbols. One that is unknown stays visible as such.
func symbol(font, hex string) string {
	code, _ := strconv.ParseUint(hex, 16, 16)
	if sign := []rune(inFont(font, string(rune(code))))[0]; sign >= ' ' && sign < 0xE000 {
		return string(sign)
	}
	return "\uFFFD"
}
