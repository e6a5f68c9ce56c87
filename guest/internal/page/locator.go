package page

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"airlock/shared/abi"
)

// namingAttributes are those that may single an element out, the most lasting first.
const namingAttributes = "id data-testid data-test name aria-label href title placeholder"

// mark is one attribute's value, or one class, on one kind of element.
type mark struct{ tag, attribute, value string }

// Locator writes CSS selectors that will find the same elements at the page's next load.
type Locator struct{ counts map[mark]int }

// NewLocator counts the marks of a page, in all its frames, since the host searches them all.
func NewLocator(p *Page) Locator {
	s := Locator{map[mark]int{}}
	for n := range p.All {
		for _, m := range n.marks() {
			s.counts[m]++
		}
	}
	return s
}

func (n *Node) marks() (marks []mark) {
	if n.attributes == "" {
		return nil
	}
	for name := range strings.SplitSeq(namingAttributes, " ") {
		switch value := n.Attr(name); {
		case value == "":
		case name == "id":
			marks = append(marks, mark{"", name, value})
		default:
			marks = append(marks, mark{n.Tag, name, value})
		}
	}
	for class := range strings.FieldsSeq(n.Attr("class")) {
		marks = append(marks, mark{n.Tag, "class", class})
	}
	return marks
}

// For returns the selector of an element, or nothing where none would reach it alone.
func (s Locator) For(n *Node) string {
	below := ""
	for at := n; !at.IsRoot(); {
		parent, crossesShadow := at.markupParent()
		own := s.unique(at)
		switch {
		case !isWord(at.Tag):
			return ""
		case own != "" && !at.Is(abi.NodeShadow):
			return own + below
		case own != "":
			return s.inShadow(at, own+below)
		case crossesShadow:
			return s.inShadow(at, at.place()+below)
		case at.Tag == "body" && at.Document.Root.Parent == nil && !at.Document.Popup:
			return "body" + below
		}
		below = " > " + at.place() + below
		at = parent
	}
	return ""
}

func (s Locator) inShadow(n *Node, selector string) string {
	for crossesShadow := false; !crossesShadow && !n.IsRoot(); {
		n, crossesShadow = n.markupParent()
	}
	if host := s.For(n); host != "" {
		return host + " >>> " + selector
	}
	return ""
}

// markupParent undoes the flattening of shadow trees: it passes over the slot that shows an element, and says
// whether the parent is the host of the element's tree.
func (n *Node) markupParent() (parent *Node, isHost bool) {
	if !n.Is(abi.NodeShadow) {
		return n.Parent.Closest(func(at *Node) bool { return !at.Is(abi.NodeShadow) }), false
	}
	return n.Parent, !n.Parent.Is(abi.NodeShadow) || strings.Contains(n.Parent.Tag, "-")
}

func (n *Node) place() string {
	before, after := 0, 0
	for sibling := n.Previous; sibling != nil; sibling = sibling.Previous {
		if sibling.Tag == n.Tag {
			before++
		}
	}
	for sibling := n.Next; sibling != nil && before+after == 0; sibling = sibling.Next {
		if sibling.Tag == n.Tag {
			after++
		}
	}
	if before+after == 0 {
		return n.Tag
	}
	return n.Tag + ":nth-of-type(" + strconv.Itoa(before+1) + ")"
}

func (s Locator) unique(n *Node) string {
	marks := slices.DeleteFunc(n.marks(), func(m mark) bool { return s.counts[m] != 1 || !m.lasts() })
	if len(marks) == 0 {
		return ""
	}
	m := marks[0]
	// A server reads a field's name, so that lasts. An id beside it counts only if it says the same.
	named := slices.IndexFunc(marks, func(m mark) bool { return m.attribute == "name" })
	if named >= 0 && m.attribute == "id" && m.value != marks[named].value {
		m = marks[named]
	}
	switch {
	case m.attribute == "id" && isWord(m.value):
		return "#" + m.value
	case m.attribute == "class":
		return n.Tag + "." + m.value
	}
	return n.Tag + "[" + m.attribute + `="` + m.value + `"]`
}

func (m mark) lasts() bool {
	if len(m.value) > 60 || strings.ContainsAny(m.value, "\"\\\n\r\f?") || strings.Contains(m.value, ">>>") {
		return false
	}
	switch m.attribute {
	case "class":
		isState := slices.ContainsFunc([]string{"ng-", "active", "focus", "hover", "selected", "open"},
			func(state string) bool { return strings.Contains(m.value, state) })
		return isWord(m.value) && isLasting(m.value) && !isState
	case "id":
		return isLasting(m.value)
	}
	return true
}

// isWord reports whether text needs no escaping in a selector.
func isWord(text string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return text != "" && strings.Contains(letters, text[:1]) && strings.Trim(text, letters+"0123456789-_") == ""
}

// isLasting tells a name that a person wrote from one that a counter or chance gives at each load.
func isLasting(name string) bool {
	const maxConsonants = 5
	if name == "" || len(name) > 60 || strings.ContainsAny(name, "0123456789:«") {
		return false
	}
	consonants, capitals := 0, 0
	for _, r := range name {
		if unicode.IsUpper(r) {
			consonants = 0
			capitals++
		}
		consonants++
		if r > unicode.MaxASCII || !unicode.IsLetter(r) || strings.ContainsRune("aeiouy", unicode.ToLower(r)) {
			consonants = 0
		}
		if consonants > maxConsonants {
			return false
		}
	}
	return capitals*3 <= len(name)
}
