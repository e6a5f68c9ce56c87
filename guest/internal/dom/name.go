package dom

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/shared/abi"
)

// maxName bounds the text that is gathered for a name, in bytes.
const maxName = 300

// AppendText adds text to a line. Each run of space becomes one, and what could steer a terminal, or is a glyph of an
// icon font, counts as space.
func AppendText(line []byte, text string) []byte {
	for i := 0; i < len(text); {
		c := text[i]
		if c > ' ' && c < 0x7f {
			line = append(line, c)
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		if r > unicode.MaxASCII && !unicode.IsSpace(r) && !unicode.In(r, unicode.Cc, unicode.Co, unicode.Bidi_Control) {
			line = utf8.AppendRune(line, r)
		} else if len(line) > 0 && line[len(line)-1] != ' ' {
			line = append(line, ' ')
		}
	}
	return line
}

// Tidy is text as [AppendText] writes it.
func Tidy(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimRight(string(AppendText(make([]byte, 0, len(text)), text)), " ")
}

// Content is the start of the visible text inside the node, without the values of fields.
func (n *Node) Content() string { return n.content(false) }

func (n *Node) content(withPictures bool) string {
	if n.Size == 0 && !withPictures {
		return ""
	}
	return strings.TrimRight(string(n.appendContent(make([]byte, 0, min(n.Size+8, maxName)), withPictures)), " ")
}

func (n *Node) appendContent(text []byte, withPictures bool) []byte {
	if n.Tag == "" {
		return AppendText(text, n.Text)
	}
	if withPictures && n.Tag == "img" {
		return AppendText(text, " "+n.Attr("alt")+" ")
	}
	for child := n.First; child != nil && len(text) < maxName; child = child.Next {
		switch {
		case child.IsGap():
			text = AppendText(text, " ")
		case !child.Shows || child.Tag == "select" || child.Tag == "textarea":
		case child.Tag == "" || child.Is(abi.NodeInline):
			text = child.appendContent(text, withPictures)
		default:
			text = AppendText(child.appendContent(AppendText(text, " "), withPictures), " ")
		}
	}
	return text
}

func (d *Document) index() {
	if d.byID != nil {
		return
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
}

// Control returns the field that a label is for, or nil.
func (n *Node) Control() *Node {
	if id := n.Attr("for"); id != "" {
		n.Document.index()
		return n.Document.byID[id]
	}
	return n.Find(func(inner *Node) bool {
		return inner.Tag == "input" && inner.Attr("type") != "hidden" || inner.Tag == "select" ||
			inner.Tag == "textarea"
	})
}

// Label returns the node whose text names a field, or nil.
func (n *Node) Label() *Node {
	if id := n.Attr("id"); id != "" {
		n.Document.index()
		if label := n.Document.labels[id]; label != nil && label.Size > 0 {
			return label
		}
	}
	if label := n.Closest(func(at *Node) bool { return at.Tag == "label" }); label != nil && label.Size > 0 {
		return label
	}
	if n.Has("aria-label") || n.Has("aria-labelledby") || n.IsSwitch() && n.Tag != "input" {
		return nil
	}
	return n.neighbour()
}

// neighbour returns the text that stands beside a field as its label would: after a checkbox, and before any other.
func (n *Node) neighbour() *Node {
	const maxLabel, maxLevels = 60, 3
	at := n
	for range maxLevels {
		beside := at.beside(n.IsSwitch())
		if beside != nil {
			isLabel := beside.Tag == "label" || beside.Tag == "th" || strings.HasSuffix(beside.Content(), ":")
			isPlain := beside.Size <= maxLabel && !beside.Acts && !beside.HasControl && beside.Role != "heading"
			isInline := at == n && (beside.Tag == "" || beside.Is(abi.NodeInline)) && !n.Has("placeholder")
			if isPlain && (isLabel || isInline) {
				return beside
			}
			return nil
		}
		at = at.Parent
		if at.IsRoot() || at.Role == "row" || n.IsSwitch() {
			return nil
		}
	}
	return nil
}

func (n *Node) beside(after bool) *Node {
	for {
		if after {
			n = n.Next
		} else {
			n = n.Previous
		}
		if n == nil || n.Size > 0 || n.Acts || n.HasControl {
			return n
		}
	}
}

// Name is what a person would call the element. Where the page gives no words, it is a hint from the markup.
func (n *Node) Name() string {
	if name := n.givenName(); name != "" {
		return name
	}
	switch {
	case n.Tag == "input" && n.Role == "button":
		return Tidy(cmp.Or(n.Text, n.Attr("value"), n.Attr("alt"), n.Attr("title"), n.Attr("type")))
	case n.IsField():
		if label := n.Label(); label != nil {
			return strings.TrimRight(label.Content(), ":：* ")
		}
		if n.IsSwitch() && n.Size > 0 {
			return n.Content()
		}
		return Tidy(cmp.Or(n.Attr("placeholder"), n.Attr("title"), n.Attr("name")))
	}
	if content := n.Content(); content != "" {
		return content
	}
	return Tidy(n.pictureName())
}

func (n *Node) givenName() string {
	if ids := n.Attr("aria-labelledby"); ids != "" {
		n.Document.index()
		var name []byte
		for id := range strings.FieldsSeq(ids) {
			if label := n.Document.byID[id]; label != nil && len(name) < maxName {
				name = AppendText(name, label.Content()+" ")
			}
		}
		if len(name) > 0 {
			return Tidy(string(name))
		}
	}
	return Tidy(n.Attr("aria-label"))
}

// Caption is the words that an element offers in place of its picture.
func (n *Node) Caption() string { return cmp.Or(n.Attr("aria-label"), n.Attr("alt"), n.Attr("title")) }

func (n *Node) pictureName() string {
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
	return ""
}

// iconName finds the trash in fa-trash, icon-trash and trash.svg.
func (n *Node) iconName() string {
	name := ""
	for class := range strings.FieldsSeq(n.Attr("class")) {
		for _, prefix := range []string{"icon-", "fa-", "bi-", "mdi-", "ti-"} {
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

// Options returns the options of a select.
func (n *Node) Options() (options []*Node) {
	n.Find(func(inner *Node) bool {
		if inner.Tag == "option" {
			options = append(options, inner)
		}
		return false
	})
	return options
}

// OptionText is what a person reads for an option, which has no box while its list is closed.
func (n *Node) OptionText() string {
	if text := n.Find(func(inner *Node) bool { return inner.Tag == "" }); text != nil && !n.Has("label") {
		return Tidy(text.Text)
	}
	return Tidy(n.Attr("label"))
}
