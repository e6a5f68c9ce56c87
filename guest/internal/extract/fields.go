package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/tree"
)

const (
	maxLabel  = 80
	maxFields = 2000
)

// Fields returns one item of the page's labels and their values, from its forms, its definition
// lists, its tables of two columns, and text such as "Owner: Ann". whole is false where they are too many.
func (p *Page) Fields() (item *tree.Value, whole bool) {
	f := fieldReader{item: newRecord(), labels: map[string]*html.Node{}}
	walk(p.root, func(n *html.Node) bool {
		if target := attribute(n, "for"); n.DataAtom == atom.Label && target != "" && f.labels[target] == nil {
			f.labels[target] = n
		}
		return true
	})
	f.read(p.root)
	// Closed tabs and folded forms come last, so that what is shown keeps the plain names.
	f.addsOnlyNew = true
	for i := 0; i < len(f.unseen); i++ {
		if f.visit(f.unseen[i]) {
			f.read(f.unseen[i])
		}
	}
	return &f.item.Value, len(f.item.Keys) < maxFields
}

type fieldReader struct {
	item *record
	// labels holds the label elements by the id that they are for.
	labels      map[string]*html.Node
	unseen      []*html.Node
	addsOnlyNew bool
}

func (f *fieldReader) read(n *html.Node) {
	walk(n, func(inner *html.Node) bool {
		if isCode(inner) || isSurrounding(inner) && !isControl(inner) || len(f.item.Keys) >= maxFields {
			return false
		}
		if isUnseen(inner) {
			f.unseen = append(f.unseen, inner)
			return false
		}
		return f.visit(inner)
	})
}

// visit reports whether there is more to read inside n.
func (f *fieldReader) visit(n *html.Node) bool {
	switch {
	case isControl(n):
		f.addControl(n)
		return false
	case isTable(n):
		return len(readTable(n).head) == 0 // its rows are a list
	case isLabel(n) && first(n, isControl) == nil:
		return !f.addPair(n)
	case n.DataAtom == atom.Li || n.DataAtom == atom.P:
		f.addSentence(n)
	}
	return true
}

func (f *fieldReader) add(label string, value *tree.Value) {
	label = strings.Trim(label, " :：*")
	known := f.item.Get(label)
	if label != "" && (known == nil || !f.addsOnlyNew && known.String() != value.String()) {
		f.item.add(label, value)
	}
}

func endsInColon(text string) bool {
	text = strings.TrimRight(text, " *")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

func isLabel(n *html.Node) bool {
	if n.DataAtom == atom.Dt || n.DataAtom == atom.Th || n.DataAtom == atom.Label {
		return true
	}
	if first(n, func(inner *html.Node) bool { return !isInline(inner) }) != nil {
		return false
	}
	text := lineOf(n)
	isPlainPair := n.DataAtom == atom.Td && previousElement(n) == nil && len(children(n.Parent)) == 2 &&
		first(n, leadsToPage) == nil
	// A class named label is also how badges are styled, and those stand in a line of text.
	isNamed := hinted(n, "label key term") && (!isInline(n) || nextElement(n) != nil && hinted(nextElement(n), "value"))
	return text != "" && len(text) <= maxLabel && (endsInColon(text) || isPlainPair || isNamed || isCaption(n, text))
}

// isCaption recognises a paragraph that is all bold, above the text that it names.
func isCaption(n *html.Node, text string) bool {
	bold, next := children(n), nextElement(n)
	return n.DataAtom == atom.P && len(bold) == 1 && (bold[0].DataAtom == atom.B || bold[0].DataAtom == atom.Strong) &&
		lineOf(bold[0]) == text &&
		next != nil && (next.DataAtom == atom.Div || next.DataAtom == atom.Pre) && first(next, isTable) == nil
}

// addPair adds a label with what follows it. One that is followed by a field is left to that field.
func (f *fieldReader) addPair(label *html.Node) bool {
	var w textWriter
	var last *html.Node
	for n := label.NextSibling; n != nil; n = n.NextSibling {
		if n.Type != html.ElementNode {
			w.node(n)
			continue
		}
		continues := last == nil && w.Len() == 0 || last == nil && isControl(n) ||
			isInline(n) && (last == nil || isInline(last)) || n.DataAtom == atom.Dd
		isCell := n.DataAtom == atom.Td || n.DataAtom == atom.Dd
		if !continues || n.DataAtom == atom.Br && w.Len() > 0 || !isCell && isLabel(n) {
			break
		}
		if isControl(n) || first(n, isControl) != nil {
			return false
		}
		if n.DataAtom != atom.Br {
			w.node(n)
			last = n
		}
	}
	switch {
	case last == nil && w.Len() == 0, label.DataAtom == atom.Label && followsBox(label):
		return false
	case w.Len() == 0:
		f.add(lineOf(label), valueOf(last))
	default:
		f.add(lineOf(label), tree.Text(w.String()))
	}
	return true
}

func followsBox(n *html.Node) bool {
	before := previousElement(n)
	return before != nil && isBox(before)
}

// addSentence reads "Owner: Ann", where no markup sets the label apart.
func (f *fieldReader) addSentence(n *html.Node) {
	const maxWords = 4
	if n.FirstChild == nil || n.FirstChild.Type != html.TextNode || first(n, isControl) != nil {
		return
	}
	for _, colon := range []string{": ", "："} {
		label, value, found := strings.Cut(textOf(n), colon)
		if found && strings.Contains(n.FirstChild.Data, strings.TrimSpace(colon)) && len(label) <= maxLabel/2 &&
			len(strings.Fields(label)) <= maxWords {
			f.add(label, tree.Text(strings.TrimSpace(value)))
			return
		}
	}
}

func (f *fieldReader) addControl(n *html.Node) {
	own := f.ownLabel(n)
	if inputType(n) != "radio" {
		f.add(cmp.Or(own, labelBefore(n), attribute(n, "placeholder"), attribute(n, "name")), controlValue(n))
	} else if has(n, "checked") {
		f.add(cmp.Or(labelBefore(n), attribute(n, "name")), tree.Text(cmp.Or(own, attribute(n, "value"))))
	}
}

func (f *fieldReader) ownLabel(n *html.Node) string {
	if label := f.labels[attribute(n, "id")]; label != nil {
		return lineOf(label)
	}
	for outer := n.Parent; outer != nil; outer = outer.Parent {
		if outer.DataAtom == atom.Label {
			return lineOf(outer)
		}
	}
	return attribute(n, "aria-label")
}

// labelBefore finds the label that stands just before a field or its group, with nothing to tie them.
func labelBefore(n *html.Node) string {
	const levels = 4
	isRadio := inputType(n) == "radio"
	isChoice := func(other *html.Node) bool { return isBox(other) || first(other, isBox) != nil || followsBox(other) }
	for range levels {
		before := previousElement(n)
		for isRadio && before != nil && isChoice(before) {
			before = previousElement(before)
		}
		switch {
		case before == nil && n.Parent != nil:
			n = n.Parent
		case before != nil && first(before, isControl) == nil &&
			(isLabel(before) || slices.Contains([]atom.Atom{atom.Td, atom.Legend}, before.DataAtom)):
			return lineOf(before)
		default:
			return ""
		}
	}
	return ""
}
