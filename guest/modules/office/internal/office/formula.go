package office

import (
	"cmp"
	"strings"
	"unicode"

	"airlock/guest/modules/office/internal/xmltree"
)

// formula writes Office's mathematics in a line, as a/(b^2).
func formula(n *xmltree.Node) string {
	if n == nil {
		return ""
	}
	operand := func(name string) string { return grouped(formula(n.Child(name))) }
	script := func(sign, name string) string {
		if text := operand(name); text != "" {
			return sign + text
		}
		return ""
	}
	sign := func(name, otherwise string) string {
		if property := n.Child(n.Name+"Pr", name); property != nil {
			return property.Attr("val")
		}
		return otherwise
	}
	switch n.Name {
	case "t":
		return n.Text()
	case "del", "moveFrom":
		return ""
	case "f":
		return operand("num") + "/" + operand("den")
	case "sSub", "sSup", "sSubSup":
		return formula(n.Child("e")) + script("_", "sub") + script("^", "sup")
	case "limLow":
		return formula(n.Child("e")) + script("_", "lim")
	case "limUpp":
		return formula(n.Child("e")) + script("^", "lim")
	case "rad":
		return script("^", "deg") + "√(" + formula(n.Child("e")) + ")"
	case "nary":
		return sign("chr", "∫") + script("_", "sub") + script("^", "sup") + " " + formula(n.Child("e"))
	case "acc":
		return operand("e") + sign("chr", "\u0302")
	case "bar":
		return operand("e") + "\u0305"
	case "func":
		return formula(n.Child("fName")) + " " + formula(n.Child("e"))
	case "d":
		return sign("begChr", "(") + joinFormulas(n, "e", cmp.Or(sign("sepChr", "|"), " ")) + sign("endChr", ")")
	case "m":
		if n.Child("mr") != nil { // a matrix; a slide's wrapper has the same name
			return joinFormulas(n, "mr", "; ")
		}
	case "mr":
		return joinFormulas(n, "e", ", ")
	case "eqArr":
		return joinFormulas(n, "e", "; ")
	case "oMathPara":
		return joinFormulas(n, "oMath", "; ")
	}
	return joinFormulas(n, "", "")
}

func joinFormulas(n *xmltree.Node, name, separator string) string {
	var parts []string
	for child := range n.All(name) {
		parts = append(parts, formula(child))
	}
	return strings.Join(parts, separator)
}

// grouped brackets all but a number or one character.
func grouped(text string) string {
	if len([]rune(text)) <= 1 || strings.TrimFunc(text, unicode.IsDigit) == "" {
		return text
	}
	return "(" + text + ")"
}
