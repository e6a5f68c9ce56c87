package extract

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
)

func attribute(n *html.Node, name string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == name {
			return n.Attr[i].Val
		}
	}
	return ""
}

func has(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

// walk visits the elements inside n in order. It enters one only if visit says so.
func walk(n *html.Node, visit func(*html.Node) bool) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.ElementNode && visit(child) {
			walk(child, visit)
		}
	}
}

func first(n *html.Node, accept func(*html.Node) bool) (found *html.Node) {
	walk(n, func(inner *html.Node) bool {
		if found == nil && accept(inner) {
			found = inner
		}
		return found == nil
	})
	return found
}

func children(n *html.Node) (all []*html.Node) {
	walk(n, func(child *html.Node) bool {
		all = append(all, child)
		return false
	})
	return all
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
}

func previousElement(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode; {
		n = n.PrevSibling
	}
	return n
}

// hinted reports whether the element's class or id has one of the words: "nav" is in "top-nav" and "navBar".
func hinted(n *html.Node, words string) bool {
	for _, name := range []string{withoutVariants(attribute(n, "class")), attribute(n, "id")} {
		start := 0
		for i := 1; i <= len(name); i++ {
			if i < len(name) && name[i] >= 'a' && name[i] <= 'z' ||
				i < len(name) && isUpper(name[i]) && isUpper(name[i-1]) {
				continue
			}
			if word := prose.Fold(name[start:i]); word != "" && prose.OneOf(word, words) {
				return true
			}
			start = i
		}
	}
	return false
}

// withoutVariants drops the classes that style a state which the element need not be in, as "disabled:opacity-50" does.
func withoutVariants(classes string) string {
	if !strings.Contains(classes, ":") {
		return classes
	}
	isVariant := func(class string) bool { return strings.Contains(class, ":") }
	return strings.Join(slices.DeleteFunc(strings.Fields(classes), isVariant), " ")
}

func isUpper(c byte) bool { return c >= 'A' && c <= 'Z' }

func isCode(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Template, atom.Head, atom.Noscript, atom.Datalist:
		return true
	}
	return false
}

// isUnseen knows only what the markup says, since no style sheet is read.
func isUnseen(n *html.Node) bool {
	if isCode(n) || has(n, "hidden") {
		return true
	}
	style := attribute(n, "style")
	return style != "" && strings.Contains(strings.ReplaceAll(strings.ToLower(style), " ", ""), "display:none")
}

func isSpinner(n *html.Node) bool {
	return attribute(n, "role") == "status" && hinted(n, "spinner loading")
}

func isControl(n *html.Node) bool {
	return n.DataAtom == atom.Select || n.DataAtom == atom.Textarea ||
		n.DataAtom == atom.Input && !prose.OneOf(inputType(n), "hidden submit button reset image file password")
}

func inputType(n *html.Node) string { return strings.ToLower(attribute(n, "type")) }

func isBox(n *html.Node) bool {
	return n.DataAtom == atom.Input && (inputType(n) == "checkbox" || inputType(n) == "radio")
}

func isInline(n *html.Node) bool {
	switch n.DataAtom {
	case atom.A, atom.Span, atom.B, atom.Strong, atom.I, atom.Em, atom.U, atom.S, atom.Small, atom.Big, atom.Sub,
		atom.Sup, atom.Code,
		atom.Abbr, atom.Time, atom.Font, atom.Mark, atom.Label, atom.Bdi, atom.Del, atom.Ins, atom.Tt, atom.Nobr,
		atom.Wbr, atom.Img:
		return true
	}
	return false
}

// textOf is what n shows, with a line for each block and the values of its fields. Where that is
// nothing, it is the description of an icon.
func textOf(n *html.Node) string {
	if isControl(n) {
		return controlValue(n).Scalar()
	}
	var w textWriter
	w.inside(n)
	return cmp.Or(w.String(), description(n))
}

// lineOf is the text of a label: on one line, and without the fields that it wraps.
func lineOf(n *html.Node) string {
	w := textWriter{skipsControls: true}
	w.inside(n)
	return strings.ReplaceAll(w.String(), "\n", " ")
}

func description(n *html.Node) string {
	own := func(n *html.Node) string {
		return cmp.Or(attribute(n, "alt"), attribute(n, "aria-label"), attribute(n, "title"))
	}
	if icon := first(n,
		func(inner *html.Node) bool { return own(inner) != "" && inner.DataAtom != atom.Input }); icon != nil {
		n = icon
	}
	return strings.Join(strings.Fields(own(n)), " ")
}

type textWriter struct {
	strings.Builder
	skipsControls bool
	skips         *html.Node
	// gap is the white space that is owed before the next word.
	gap byte
}

func (w *textWriter) inside(n *html.Node) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		w.node(child)
	}
}

func (w *textWriter) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode && n.Parent.DataAtom == atom.Pre:
		w.word(strings.TrimRight(n.Data, "\n"))
	case n.Type == html.TextNode:
		w.words(n.Data)
	case n.Type != html.ElementNode || isUnseen(n) || isBox(n) || n == w.skips || isSpinner(n):
	case isControl(n):
		if !w.skipsControls {
			w.space(' ')
			w.word(joined(controlValue(n)))
			w.space(' ')
		}
	case isInline(n):
		w.inside(n)
	case n.DataAtom == atom.Td || n.DataAtom == atom.Th || n.DataAtom == atom.Button:
		w.space(' ')
		w.inside(n)
		w.space(' ')
	default:
		w.space('\n')
		w.inside(n)
		w.space('\n')
	}
}

func (w *textWriter) words(text string) {
	for text != "" {
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 {
			end = len(text)
		}
		w.word(text[:end])
		if end < len(text) {
			w.space(' ')
		}
		text = strings.TrimLeftFunc(text[end:], unicode.IsSpace)
	}
}

func (w *textWriter) space(gap byte) {
	if w.gap != '\n' {
		w.gap = gap
	}
}

func (w *textWriter) word(text string) {
	if text == "" {
		return
	}
	if w.gap != 0 && w.Len() > 0 {
		w.WriteByte(w.gap)
	}
	w.gap = 0
	w.WriteString(text)
}

func joined(v *tree.Value) string {
	var parts []string
	for _, part := range v.Elements() {
		parts = append(parts, part.Text)
	}
	return strings.Join(parts, ", ")
}

// controlValue is a field's value as it is shown: an option's label, a list of them, or whether a box is ticked.
func controlValue(n *html.Node) *tree.Value {
	switch {
	case isBox(n):
		return tree.Bool(has(n, "checked"))
	case n.DataAtom == atom.Input:
		return tree.Text(attribute(n, "value"))
	case n.DataAtom == atom.Textarea && n.FirstChild != nil:
		return tree.Text(n.FirstChild.Data)
	}
	var chosen []*tree.Value
	walk(n, func(option *html.Node) bool {
		if option.DataAtom == atom.Option && has(option, "selected") {
			chosen = append(chosen, tree.Text(lineOf(option)))
		}
		return true
	})
	if has(n, "multiple") {
		return tree.List(chosen)
	}
	if len(chosen) > 0 {
		return chosen[len(chosen)-1]
	}
	if option := first(n, func(option *html.Node) bool { return option.DataAtom == atom.Option }); option != nil {
		return tree.Text(lineOf(option))
	}
	return tree.Text("")
}

// valueOf is the value of a cell, or of what follows a label: its text, or else the state of its box.
func valueOf(n *html.Node) *tree.Value {
	if isControl(n) {
		return controlValue(n)
	}
	// A form that repeats the text beside it is that text's editor.
	if editor := first(n, func(inner *html.Node) bool { return inner.DataAtom == atom.Form }); editor != nil {
		beside := textWriter{skips: editor}
		beside.inside(n)
		if beside.Len() > 0 && strings.HasPrefix(textOf(editor), beside.String()) {
			return tree.Text(beside.String())
		}
	}
	text := textOf(n)
	if text == "" {
		if box := first(n, isBox); box != nil {
			return controlValue(box)
		}
	}
	return tree.Text(text)
}

// leadsToPage leaves out the links that script works, and those that act: a flow may follow what it is given.
func leadsToPage(n *html.Node) bool {
	if n.DataAtom != atom.A || has(n, "data-method") || has(n, "data-turbo-method") || has(n, "data-confirm") {
		return false
	}
	href := strings.ToLower(strings.TrimSpace(attribute(n, "href")))
	scheme, _, hasScheme := strings.Cut(href, ":")
	if href == "" || href[0] == '#' ||
		hasScheme && !strings.ContainsAny(scheme, "/?") && scheme != "http" && scheme != "https" {
		return false
	}
	for word := range strings.FieldsFuncSeq(href, func(r rune) bool { return strings.ContainsRune("/?&=._", r) }) {
		if prose.OneOf(word, "delete del remove destroy logout signout") {
			return false
		}
	}
	return true
}

func (p *Page) addLink(r *record, n *html.Node) {
	if !leadsToPage(n) {
		n = first(n, leadsToPage)
	}
	if n != nil {
		r.add("link", tree.Text(p.absolute(attribute(n, "href"))))
	}
}
