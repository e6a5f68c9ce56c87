package extract

import (
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

const (
	maxLabel  = 40
	maxFields = 2000
)

// Fields returns one item of the page's labels and their values, from its forms, its definition
// lists, its tables of two columns, and text such as "Owner: Ann". whole is false where they are too many.
func (p *Page) Fields(hidden Hidden) (item *tree.Value, whole bool) {
	f := fieldReader{item: newRecord(), hidden: hidden}
	f.read(p.Root())
	if len(f.item.Keys) == 0 { // the dialog is all that there is
		f.unseen = append(f.unseen, f.dialogs...)
	}
	// Closed tabs and folded forms come last, so that what is shown keeps the plain names. A snapshot lacks their text.
	f.addsOnlyNew = true
	for i := 0; i < len(f.unseen) && p.Root().Document.Nodes == ""; i++ {
		if f.visit(f.unseen[i]) {
			f.read(f.unseen[i])
		}
	}
	return &f.item.Value, len(f.item.Keys) < maxFields
}

// Hidden holds the kinds of element that a site's style sheets or scripts hide.
type Hidden map[string]bool

// HiddenIn compares a served page with itself as it runs. The result serves for other pages of its kind.
func (p *Page) HiddenIn(running *Page) Hidden {
	shows, hidden := map[string]bool{}, Hidden{}
	for n := range running.All {
		if kind := kindOf(n); kind != "" {
			shows[kind] = shows[kind] || n.Shows
		}
	}
	for n := range p.All {
		kind := kindOf(n)
		if isShown, isThere := shows[kind]; isThere && !isShown && n.Shows && (n.Size > 0 || n.HasField) {
			hidden[kind] = true
		}
	}
	return hidden
}

// kindOf is what a style sheet would know a box by. A field has none, since a widget may stand in its place.
func kindOf(n *node) string {
	if n.Tag == "" || n.IsField() || !n.Has("id") && !n.Has("class") {
		return ""
	}
	return n.Tag + "#" + n.Attr("id") + "." + n.Attr("class")
}

// isServedDialog recognises a dialog in HTML that has not run. Those are closed until a script opens them.
func isServedDialog(n *node) bool {
	isNamedSo := n.Tag == "div" && n.HasClass("modal", "dialog", "popup")
	isDialog := n.Role == "dialog" || n.Role == "alertdialog" || isNamedSo
	return isDialog && !n.Has("open") && n.Document.Nodes == ""
}

func isFold(n *node) bool {
	return n.Attr("role") == "tabpanel" || n.Hinted("tab pane collapse collapsed accordion")
}

type fieldReader struct {
	item            *record
	hidden          Hidden
	unseen, dialogs []*node
	addsOnlyNew     bool
}

func (f *fieldReader) read(n *node) {
	n.Walk(func(inner *node) bool {
		if inner.IsCode() || IsSurrounding(inner) || len(f.item.Keys) >= maxFields {
			return false
		}
		switch isHidden := len(f.hidden) > 0 && f.hidden[kindOf(inner)]; {
		case isServedDialog(inner):
			f.dialogs = append(f.dialogs, inner)
		case !inner.Shows, isHidden && isFold(inner):
			f.unseen = append(f.unseen, inner)
		case !isHidden:
			return f.visit(inner)
		}
		return false
	})
}

// visit reports whether there is more to read inside n.
func (f *fieldReader) visit(n *node) bool {
	switch {
	case n.HoldsValue():
		f.addControl(n)
		return false
	case n.IsTable():
		return !isList(n)
	case n.IsLabel() && !n.Holds((*node).HoldsValue):
		return !f.addPair(n)
	case n.Tag == "li" || n.Tag == "p":
		f.addSentence(n)
	}
	return true
}

func (f *fieldReader) add(label string, value *tree.Value) {
	label = page.TrimLabel(label)
	known := f.item.Get(label)
	if label != "" && (known == nil || !f.addsOnlyNew && known.String() != value.String()) {
		f.item.add(label, value)
	}
}

// addPair adds a label with what follows it. One that is followed by a field is left to that field.
func (f *fieldReader) addPair(label *node) bool {
	w := page.Writer{Breaks: true, Values: true}
	flows := func(n *node) bool { return n.Is(page.Inline) && n.Tag != "button" && !n.HoldsValue() }
	var last *node
	for n := label.Next; n != nil; n = n.Next {
		if n.Tag == "" {
			w.Add(n)
			continue
		}
		isEmpty := w.String() == ""
		continues := last == nil && (isEmpty || n.HoldsValue()) || flows(n) && (last == nil || flows(last)) ||
			n.Tag == "dd"
		if !continues || n.Tag == "br" && !isEmpty || n.Tag != "td" && n.Tag != "dd" && n.IsLabel() {
			break
		}
		if n.Holds((*node).HoldsValue) {
			return false
		}
		if n.Tag != "br" {
			w.Add(n)
			last = n
		}
	}
	switch text := w.String(); {
	case last == nil && text == "", label.Tag == "label" && label.FollowsBox():
		return false
	case text == "":
		f.add(label.Line(), valueOf(last))
	default:
		f.add(label.Line(), tree.Text(text))
	}
	return true
}

// addSentence reads "Owner: Ann", where no markup sets the label apart.
func (f *fieldReader) addSentence(n *node) {
	const maxWords = 4
	if n.First == nil || n.First.Tag != "" || n.Find((*node).HoldsValue) != nil {
		return
	}
	for _, colon := range []string{": ", "："} {
		label, value, found := strings.Cut(n.Lines(), colon)
		if found && strings.Contains(n.First.Text, strings.TrimSpace(colon)) && len(label) <= maxLabel &&
			len(strings.Fields(label)) <= maxWords {
			f.add(label, tree.Text(strings.TrimSpace(value)))
			return
		}
	}
}

// addControl adds a field. A group of radio buttons is one, whose value is the label of the chosen button.
func (f *fieldReader) addControl(n *node) {
	if n.Role != "radio" {
		f.add(n.Name(), n.Value())
	} else if n.Is(abi.NodeChecked) {
		group, choice := n.Attr("name"), n.Name()
		if choice == group {
			choice = n.Text
		}
		if label := n.LabelBefore(); label != nil {
			group = label.Line()
		}
		f.add(group, tree.Text(choice))
	}
}
