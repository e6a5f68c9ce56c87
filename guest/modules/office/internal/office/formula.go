package office

import (
	"bytes"
	"cmp"
	"strings"

	"airlock/guest/internal/tex"
	"airlock/guest/modules/office/internal/xmltree"
)

// formula translates Office's notation for mathematics (OMML) into TeX.
func formula(n *xmltree.Node) string {
	var w formulaWriter
	w.write(n)
	return string(w.Out)
}

type formulaWriter struct {
	tex.Writer
	// inEquations says that an "&" only marks where the lines are aligned.
	inEquations bool
	// inName says that the next run is the name of a function.
	inName bool
}

func (w *formulaWriter) write(n *xmltree.Node) {
	if n == nil {
		return
	}
	part := func(name string) tex.Part { return func() { w.write(n.Child(name)) } }
	property := func(name, otherwise string) string {
		if p := n.Child(n.Name+"Pr", name); p != nil {
			return p.Attr("val")
		}
		return otherwise
	}
	nextRow := func() { w.Separator(tex.NextRow) }
	switch n.Name {
	case "t":
		if w.inEquations {
			w.Text(strings.ReplaceAll(n.Text(), "&", ""))
		} else {
			w.Text(n.Text())
		}
	case "r":
		w.run(n)
		w.inName = false
	case "sym":
		w.Text(symbol(n.Attr("font"), n.Attr("char")))
	case "del", "moveFrom":
	case "phant": // it may only hold a place
		if show := n.Child("phantPr", "show"); show == nil || isOn(show) {
			w.write(n.Child("e"))
		}
	case "borderBox":
		command := tex.Boxed
		for _, strike := range []string{"strikeH", "strikeV", "strikeBLTR", "strikeTLBR"} {
			if isOn(n.Child("borderBoxPr", strike)) {
				command = tex.Cancelled
			}
		}
		w.Apply(command, part("e"))
	case "groupChr":
		w.Stretched(property("chr", "⏟"), property("pos", "bot") == "top", part("e"))
	case "f":
		w.Fraction(part("num"), part("den"), property("type", "bar") != "noBar")
	case "sSub", "sSup", "sSubSup":
		w.Scripts(part("e"), part("sub"), part("sup"))
	case "sPre":
		w.Scripts(func() {}, part("sub"), part("sup"))
		w.write(n.Child("e"))
	case "limLow":
		w.Scripts(part("e"), part("lim"), nil)
	case "limUpp":
		w.Scripts(part("e"), nil, part("lim"))
	case "rad":
		w.Root(part("deg"), part("e"))
	case "nary": // a sum, an integral or the like
		w.Scripts(func() { w.Text(property("chr", "∫")) }, part("sub"), part("sup"))
		w.Text(" ")
		w.write(n.Child("e"))
	case "acc":
		w.Accent(property("chr", "\u0302"), part("e"))
	case "bar":
		mark := "\u0332"
		if property("pos", "bot") == "top" {
			mark = "\u0305"
		}
		w.Accent(mark, part("e"))
	case "func":
		w.inName = true
		w.write(n.Child("fName"))
		w.inName = false
		if !bytes.HasSuffix(w.Out, []byte(" ")) {
			w.Text(" ")
		}
		w.write(n.Child("e"))
	case "d": // brackets
		if f := binomialIn(n); f != nil && property("begChr", "(") == "(" {
			w.Binomial(func() { w.write(f.Child("num")) }, func() { w.write(f.Child("den")) })
			return
		}
		w.Text(property("begChr", "("))
		w.writeAll(n, "e", func() { w.Text(cmp.Or(property("sepChr", "|"), " ")) })
		w.Text(property("endChr", ")"))
	case "m":
		if n.Child("mr") == nil { // a slide's wrapper has the same name as a matrix
			w.writeAll(n, "", nil)
		} else {
			w.Matrix(func() { w.writeAll(n, "mr", nextRow) })
		}
	case "mr":
		w.writeAll(n, "e", func() { w.Separator(tex.NextCell) })
	case "eqArr":
		outer := w.inEquations
		w.inEquations = true
		if len(n.Find("e")) > 1 {
			w.Matrix(func() { w.writeAll(n, "e", nextRow) })
		} else {
			w.write(n.Child("e"))
		}
		w.inEquations = outer
	case "oMathPara":
		w.writeAll(n, "oMath", nextRow)
	default:
		w.writeAll(n, "", nil)
	}
}

// binomialIn returns the fraction without a bar that is all that brackets hold, or nil.
func binomialIn(brackets *xmltree.Node) *xmltree.Node {
	f := brackets.Child("e", "f")
	if f.Child("fPr", "type").Attr("val") != "noBar" || f.Text() != brackets.Text() {
		return nil
	}
	return f
}

// alphabets are those that tell one variable from another, as ℝ from R.
var alphabets = map[string]tex.Command{"double-struck": tex.DoubleStruck, "script": tex.Script, "fraktur": tex.Fraktur}

func (w *formulaWriter) run(n *xmltree.Node) {
	if w.inName && tex.IsName(n.Text()) {
		w.Function(n.Text())
		w.Text(" ")
		return
	}
	var command tex.Command
	for properties := range n.All("rPr") { // the formula's own, and the document's
		if isOn(properties.Child("nor")) && strings.Contains(strings.TrimSpace(n.Text()), " ") {
			command = tex.Words
		} else if weight := properties.Child("sty").Attr("val"); weight == "b" || weight == "bi" {
			command = tex.Bold
		}
		command = cmp.Or(alphabets[properties.Child("scr").Attr("val")], command)
	}
	w.Apply(command, func() { w.writeAll(n, "", nil) })
}

// writeAll writes the children of a name, or all for "". between may be nil.
func (w *formulaWriter) writeAll(n *xmltree.Node, name string, between tex.Part) {
	isFirst := true
	for child := range n.All(name) {
		if !isFirst && between != nil {
			between()
		}
		isFirst = false
		w.write(child)
	}
}
