package office

import (
	"cmp"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/xmltree"
)

// styles are those of a text document, by id.
type styles map[string]*style

// style is a style with all that it inherits.
type style struct {
	// heading is a level from 1, or zero.
	heading     int
	quote, code bool
	// isDropCap says that the paragraph is the large first letter of the next.
	isDropCap bool
	numbering listReference
	run       runStyle
}

type runStyle struct {
	look
	hidden bool
	font   string
}

// listReference names a list, and a level of it if level is not negative.
type listReference struct {
	id    string
	level int
}

func readStyles(root *xmltree.Node) styles {
	nodes := map[string]*xmltree.Node{}
	for n := range root.All("style") {
		nodes[n.Attr("styleId")] = n
	}
	all := styles{}
	for id, n := range nodes {
		const longestChain = 20
		var chain []*xmltree.Node
		for ; n != nil && len(chain) < longestChain; n = nodes[n.Child("basedOn").Attr("val")] {
			chain = append(chain, n)
		}
		s := all.named("")
		for i := len(chain) - 1; i >= 0; i-- {
			s.applyProperties(chain[i].Child("pPr"))
			s.run.apply(chain[i].Child("rPr"))
			s.applyName(strings.ToLower(chain[i].Child("name").Attr("val")))
		}
		if id != "" {
			all[id] = &s
		}
	}
	return all
}

func (all styles) named(id string) style {
	if s := all[id]; s != nil {
		return *s
	}
	return style{numbering: listReference{level: -1}}
}

// applyName knows the built-in styles, whose names are saved in English in every language.
func (s *style) applyName(name string) {
	if number, isHeading := strings.CutPrefix(name, "heading "); isHeading {
		if level, err := strconv.Atoi(number); err == nil {
			s.heading = level
		}
	}
	switch name {
	case "title":
		s.heading = 1
	case "subtitle":
		s.heading = 0
	case "quote", "intense quote", "quotations", "block text":
		s.quote = true
	case "html preformatted", "preformatted text", "source code", "code", "html code", "source text", "verbatim char":
		s.code = true
	}
}

func (s *style) applyProperties(properties *xmltree.Node) {
	const bodyText = 9
	if outline := properties.Child("outlineLvl"); outline != nil {
		s.heading = (outline.Int("val", bodyText) + 1) % (bodyText + 1)
	}
	if dropCap := properties.Child("framePr").Attr("dropCap"); dropCap != "" {
		s.isDropCap = dropCap != "none"
	}
	if id := properties.Child("numPr", "numId"); id != nil {
		s.numbering.id = id.Attr("val")
	}
	s.numbering.level = properties.Child("numPr", "ilvl").Int("val", s.numbering.level)
}

func (s *runStyle) apply(properties *xmltree.Node) {
	for property := range properties.Elements() {
		switch property.Name {
		case "b":
			s.bold = isOn(property)
		case "i":
			s.italic = isOn(property)
		case "strike", "dstrike":
			s.struck = isOn(property) || s.struck && property.Name == "dstrike"
		case "rFonts":
			s.font = cmp.Or(property.Attr("ascii"), s.font)
		case "vanish":
			s.hidden = isOn(property)
		case "vertAlign":
			s.raised = property.Attr("val") == "superscript"
		case "position": // in half points; less only nudges a line
			s.raised = s.raised || property.Int("val", 0) >= 6
		}
	}
}
