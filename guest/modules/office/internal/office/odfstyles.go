package office

import (
	"cmp"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/xmltree"
)

// openStyles are the styles of an OpenDocument file.
type openStyles struct {
	// defined has each style by its family and name. That of a list or a number format has no family.
	defined map[[2]string]*xmltree.Node
	// isAutomatic marks those that hold what was set on a paragraph or a run itself.
	isAutomatic map[*xmltree.Node]bool
	// resolved and listLevels keep what has been worked out from them.
	resolved   map[[2]string]*openStyle
	listLevels map[*xmltree.Node]*[listLevels]listLevel
	// outline numbers the headings.
	outline *numberedList
}

// openStyle is a style with all that it inherits.
type openStyle struct {
	style
	// looks are the changes that it makes to a run, in order.
	looks []*xmltree.Node
	// hidden is for a slide or a sheet.
	hidden bool
	// list, numberFormat and masterPage name other styles. isUnnumbered is for a heading.
	list, numberFormat, masterPage string
	isUnnumbered                   bool
}

func newOpenStyles() *openStyles {
	return &openStyles{
		defined: map[[2]string]*xmltree.Node{}, isAutomatic: map[*xmltree.Node]bool{},
		listLevels: map[*xmltree.Node]*[listLevels]listLevel{},
		outline:    &numberedList{counts: &[listLevels]count{}, restarts: map[int]int{}},
	}
}

func (s *openStyles) learn(root *xmltree.Node) {
	s.resolved = map[[2]string]*openStyle{}
	for _, group := range []string{"styles", "automatic-styles"} {
		for n := range root.Child(group).Elements() {
			s.defined[[2]string{n.Attr("family"), n.Attr("name")}], s.isAutomatic[n] = n, group != "styles"
			if n.Name == "outline-style" {
				s.outline.levels = *s.levelsOf(n)
			}
		}
	}
}

func (s *openStyles) style(family, name string) *openStyle {
	const longestChain = 20
	if found := s.resolved[[2]string{family, name}]; found != nil {
		return found
	}
	var chain []*xmltree.Node
	for next := name; next != "" && len(chain) < longestChain; next = chain[len(chain)-1].Attr("parent-style-name") {
		chain = append(chain, s.defined[[2]string{family, next}])
	}
	found := &openStyle{}
	for i := len(chain) - 1; i >= 0; i-- {
		found.inherit(chain[i])
	}
	s.resolved[[2]string{family, name}] = found
	return found
}

func (s *openStyle) inherit(n *xmltree.Node) {
	s.applyName(strings.ToLower(strings.ReplaceAll(n.Attr("name"), "_20_", " ")))
	if look := n.Child("text-properties"); look != nil {
		s.looks = append(s.looks, look)
		s.run.applyOpen(look)
	}
	s.hidden = !n.Child("table-properties").Bool("display", !s.hidden) ||
		n.Child("drawing-page-properties").Attr("visibility") == "hidden"
	for name, value := range n.Attrs() {
		switch name {
		case "list-style-name":
			s.list, s.isUnnumbered = value, value == ""
		case "data-style-name":
			s.numberFormat = value
		case "master-page-name":
			s.masterPage = value
		}
	}
}

// over returns the look of a run in this style, inside one that looks like outer.
func (s *openStyle) over(outer runStyle) runStyle {
	for _, look := range s.looks {
		outer.applyOpen(look)
	}
	outer.code = outer.code || s.code
	return outer
}

func (s *runStyle) applyOpen(properties *xmltree.Node) {
	for name, value := range properties.Attrs() {
		switch name {
		case "font-weight":
			s.bold = value == "bold" || value >= "600" && value <= "900"
		case "font-style":
			s.italic = value != "normal"
		case "text-line-through-style", "text-line-through-type":
			s.struck = value != "none" && properties.Attr("text-line-through-style") != "none"
		case "display":
			s.hidden = value == "none"
		case "font-name":
			s.font = value
		case "text-position":
			height, _, _ := strings.Cut(value, "%")
			percent, _ := strconv.ParseFloat(height, 64)
			s.raised = strings.HasPrefix(value, "super") || percent >= 25
		}
	}
}

// openFormats are Word's names for the ways to number a list, by how OpenDocument's name starts.
var openFormats = map[string]string{
	"": "none", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "01": "decimalZero",
	"①": "decimalEnclosedCircle", "一": "chineseCounting",
}

// levelsOf reads a list's style.
func (s *openStyles) levelsOf(style *xmltree.Node) *[listLevels]listLevel {
	if s.listLevels[style] != nil {
		return s.listLevels[style]
	}
	levels := &[listLevels]listLevel{}
	for n := range style.Elements() {
		level := n.Int("level", 1) - 1
		if level != clampLevel(level) {
			continue
		}
		if n.Name == "list-level-style-bullet" || n.Name == "list-level-style-image" {
			font := cmp.Or(n.Child("text-properties").Attr("font-name"), n.Child("text-properties").Attr("font-family"))
			levels[level].label = bulletLabel(strings.Trim(font, "'"), n.Attr("bullet-char"))
			continue
		}
		var numbers []string
		for shown := max(level+1-n.Int("display-levels", 1), 0); shown <= level; shown++ {
			if shown == level || levels[shown].format != "none" {
				numbers = append(numbers, "%"+strconv.Itoa(shown+1))
			}
		}
		format, _, _ := strings.Cut(n.Attr("num-format"), ",")
		levels[level] = listLevel{
			format: cmp.Or(openFormats[format], "decimal"), start: n.Int("start-value", 1),
			label: n.Attr("num-prefix") + strings.Join(numbers, ".") + n.Attr("num-suffix"),
		}
		if exact := n.Attr("num-list-format"); exact != "" { // LibreOffice's, as in "%1%-%2%"
			levels[level].label = placeholderEnds.Replace(exact)
		}
	}
	s.listLevels[style] = levels
	return levels
}

var placeholderEnds = strings.NewReplacer(
	"%1%", "%1", "%2%", "%2", "%3%", "%3", "%4%", "%4", "%5%", "%5", "%6%", "%6", "%7%", "%7", "%8%", "%8", "%9%", "%9")
