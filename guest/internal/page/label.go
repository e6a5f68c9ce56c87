package page

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/internal/markup"
	"airlock/guest/internal/prose"
)

// The most text, in bytes, that is gathered for a name, and that a label has which nothing ties to its field.
const (
	maxName  = 300
	maxLabel = 80
)

// Name is what a person would call the element: for a field, its label. Where the page gives no words, it is a hint
// from the markup.
func (n *Node) Name() string {
	if name := n.ariaName(); name != "" {
		return name
	}
	switch {
	case n.Tag == "input" && n.Role == "button":
		return Tidy(cmp.Or(n.Text, n.Attr("alt"), n.Attr("title"), n.Attr("type")))
	case n.Is(codeEditor) && n.Input().ariaName() != "":
		return n.Input().ariaName()
	case n.IsField():
		if label := n.Label(); label != nil {
			return TrimLabel(label.start())
		}
		if n.IsSwitch() && n.Size > 0 {
			return n.start()
		}
		return Tidy(cmp.Or(n.Attr("placeholder"), n.Attr("title"), n.Attr("name")))
	}
	const longestBadge = 3
	text, title := n.start(), Tidy(n.Attr("title"))
	isBadge := utf8.RuneCountInString(text) <= longestBadge && !strings.ContainsFunc(text, unicode.IsLetter)
	switch {
	case text == "" || n.Is(Picture):
		return Tidy(n.pictureName())
	case title == "" || !n.Acts || !isBadge:
		return text
	case markup.HasWords(text) && !strings.Contains(title, text):
		return title + " (" + text + ")"
	}
	return title
}

// TrimLabel removes a label's colon, and the star of a required field.
func TrimLabel(text string) string { return strings.Trim(text, ":：* ") }

// start is as much of [Node.Line] as a name needs.
func (n *Node) start() string {
	if n.Size == 0 {
		return ""
	}
	return Writer{Limit: maxName}.Inside(n)
}

func (n *Node) ariaName() string {
	var name []byte
	for id := range strings.FieldsSeq(n.Attr("aria-labelledby")) {
		if label := n.Document.index().byID[id]; label != nil && len(name) < maxName {
			name = AppendText(name, label.start()+" ")
		}
	}
	return cmp.Or(TrimLabel(string(name)), Tidy(n.Attr("aria-label")))
}

// index fills byID and labels when they are first needed.
func (d *Document) index() *Document {
	if d.byID != nil {
		return d
	}
	d.byID, d.labels = map[string]*Node{}, map[string]*Node{}
	for i := len(d.nodes) - 1; i > 0; i-- { // the first of two with one id counts
		n := &d.nodes[i]
		if id := n.Attr("id"); id != "" {
			d.byID[id] = n
		}
		if n.Tag == "label" && n.Attr("for") != "" {
			d.labels[n.Attr("for")] = n
		}
	}
	return d
}

// control returns the field that a label is for, or nil.
func (n *Node) control() *Node {
	if id := n.Attr("for"); id != "" {
		return n.Document.index().byID[id]
	}
	return n.Find(func(inner *Node) bool {
		return inner.Tag == "input" && inner.Type() != "hidden" || inner.Tag == "select" || inner.Tag == "textarea"
	})
}

// Label returns the node whose text names a field, or nil.
func (n *Node) Label() *Node {
	if id := n.Attr("id"); id != "" {
		if label := n.Document.index().labels[id]; label != nil && label.Size > 0 {
			return label
		}
	}
	if label := n.Closest(func(at *Node) bool { return at.Tag == "label" }); label != nil && label.Size > 0 {
		return label
	}
	if n.Has("aria-label") || n.Has("aria-labelledby") || n.IsSwitch() && n.Tag != "input" {
		return nil
	}
	// Words in the same line stand after a box, and before any other field.
	beside := n.sibling(n.IsBox(), isContent)
	if beside != nil && beside.mayBeLabel() && (beside.Tag == "label" || beside.Is(Inline) && !n.Has("placeholder")) {
		return beside
	}
	if n.Role == "radio" {
		return nil
	}
	return n.LabelBefore()
}

// LabelBefore returns the label that stands just before a field or the boxes around it, or nil. For a radio button it
// is that of its group.
func (n *Node) LabelBefore() *Node {
	const levels = 4
	isOther := func(other *Node) bool {
		return isContent(other) && (n.Role != "radio" || !other.Holds((*Node).IsBox) && !other.FollowsBox())
	}
	for at, level := n, 0; level < levels && !at.IsRoot() && at.Role != "row"; at, level = at.Parent, level+1 {
		before := at.sibling(false, isOther)
		if before == nil {
			continue
		}
		isLabel := before.mayBeLabel() && !before.FollowsBox() &&
			(before.IsLabel() || before.Tag == "td" && !before.isInList() ||
				before.Tag == "legend" && !n.Has("placeholder"))
		if !isLabel {
			return nil
		}
		return before
	}
	return nil
}

func isContent(n *Node) bool { return n.Shows && (n.Size > 0 || n.Acts || n.HasControl) }

func (n *Node) mayBeLabel() bool {
	return n.Size <= maxLabel && !n.Acts && !n.HasControl && n.Role != "heading"
}

// FollowsBox reports whether the node stands just after a checkbox or a radio button, and so names that.
func (n *Node) FollowsBox() bool {
	before := n.sibling(false, isContent)
	return before != nil && before.IsBox()
}

// IsLabel reports whether the node names what follows it, be that a field or a text.
func (n *Node) IsLabel() bool {
	if n.Tag == "dt" || n.Tag == "th" || n.Tag == "label" {
		return true
	}
	if n.Size == 0 || n.Size > 4*maxLabel || n.Find((*Node).IsBlock) != nil {
		return false
	}
	text, next := n.Line(), n.NextElement()
	isPlainPair := n.Tag == "td" && n.PreviousElement() == nil && next != nil && next.NextElement() == nil &&
		!n.Holds((*Node).IsLink) && !n.isInList()
	// A class named label is also how badges are styled, and those stand in a line of text.
	isNamed := n.Hinted("label key term") && (!n.Is(Inline) || next != nil && next.Hinted("value"))
	return len(text) <= maxLabel && (EndsInColon(text) || isPlainPair || isNamed || n.isBoldTitle())
}

// EndsInColon passes over the star of a required field.
func EndsInColon(text string) bool {
	text = strings.TrimRight(text, " *")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// isBoldTitle recognises a paragraph that is all bold, above the text that it names.
func (n *Node) isBoldTitle() bool {
	bold, next := n.Find(isBold), n.NextElement()
	return n.Tag == "p" && bold != nil && bold.Size == n.Size &&
		next != nil && (next.Tag == "div" || next.Tag == "pre") && !next.Holds((*Node).IsTable)
}

func isBold(n *Node) bool { return n.Tag == "b" || n.Tag == "strong" }

func (n *Node) pictureName() string {
	if n.Is(Picture) && n.Tag != "img" { // what is inside names its parts
		return n.Caption()
	}
	for _, describe := range []func(*Node) string{(*Node).Caption, (*Node).iconName} {
		if name := describe(n); name != "" {
			return name
		}
		if inner := n.Find(func(inner *Node) bool { return describe(inner) != "" }); inner != nil {
			return describe(inner)
		}
	}
	if id := n.Attr("id"); isLasting(id) {
		return id
	}
	if inner := n.Find(func(inner *Node) bool { return inner.className() != "" }); inner != nil && n.className() == "" {
		return inner.className()
	}
	return n.className()
}

// className is the last class that is a plain word, and does not only say how the element looks.
func (n *Node) className() (name string) {
	const looks = "btn button icon only active disabled hidden primary secondary default small large link left right " +
		"flex block inline relative absolute rounded border pointer item fas far fab svg img"
	for class := range strings.FieldsSeq(n.Attr("class")) {
		words := strings.FieldsFunc(class, func(r rune) bool { return r == '-' || r == '_' })
		words = slices.DeleteFunc(words, func(word string) bool { return prose.OneOf(word, looks) })
		if len(words) > 0 && len(words[0]) > 2 && words[0] != "cursor" && isWord(class) && isLasting(class) {
			name = strings.Join(words, " ")
		}
	}
	return name
}

// iconName finds the trash in fa-trash, icon-trash and trash.svg.
func (n *Node) iconName() string {
	name := cmp.Or(n.Attr("data-icon"), n.Attr("data-tooltip"), n.Attr("data-original-title"))
	if n.Tag == "use" {
		_, name, _ = strings.Cut(n.Attr("href")+n.Attr("xlink:href"), "#")
		name = strings.TrimPrefix(name, "icon-")
	}
	for class := range strings.FieldsSeq(n.Attr("class")) {
		for prefix := range strings.FieldsSeq("icon- fa- bi- mdi- ti- glyphicon- dashicons- codicon- lucide-") {
			_, icon, found := strings.Cut("-"+class, "-"+prefix)
			if found && len(icon) > 2 && !slices.Contains([]string{"only", "button", "btn"}, icon) {
				name = icon
			}
		}
	}
	if file := path.Base(n.Attr("src")); name == "" && n.Tag == "img" && isLasting(file) {
		return strings.TrimSuffix(file, path.Ext(file))
	}
	return name
}
