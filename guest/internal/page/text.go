package page

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"airlock/guest/internal/tree"
	"airlock/shared/abi"
)

// AppendText adds text to a line. Each run of space becomes one, and what could steer a terminal counts as space. So
// does the glyph of an icon font: a private-use character that is not part of a word.
func AppendText(line []byte, text string) []byte {
	previous := ' '
	for i := 0; i < len(text); {
		if c := text[i]; c > ' ' && c < 0x7f {
			line, previous = append(line, c), rune(c)
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		isGap := r <= unicode.MaxASCII || unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control) ||
			unicode.Is(unicode.Co, r) && !unicode.IsLetter(previous)
		if !isGap {
			line = utf8.AppendRune(line, r)
		} else if last := len(line) - 1; last >= 0 && line[last] != ' ' && line[last] != '\n' {
			line = append(line, ' ')
		}
		i, previous = i+size, r
	}
	return line
}

// Tidy is text as [AppendText] writes it.
func Tidy(text string) string {
	return strings.TrimRight(string(AppendText(make([]byte, 0, len(text)), text)), " ")
}

// Line is the visible text inside the node, on one line, and without the values of fields.
func (n *Node) Line() string { return Writer{}.Inside(n) }

// Lines is the visible text inside the node, with a line for each block and the values of its fields. Where that is
// nothing, it is the description of an icon.
func (n *Node) Lines() string {
	if n.HoldsValue() {
		return n.Value().Scalar()
	}
	if text := (Writer{Breaks: true, Values: true}).Inside(n); text != "" {
		return text
	}
	return n.Description()
}

// Writer gathers visible text. The zero value writes what [Node.Line] gives.
type Writer struct {
	// Breaks gives each block a line, Values adds those of fields, and Pictures adds their descriptions.
	Breaks, Values, Pictures bool
	// Limit, if set, ends the text soon after so many bytes.
	Limit int
	// Omit is a node to leave out.
	Omit *Node

	text  []byte
	inPre bool
}

// Inside returns the text inside a node. It does not ask whether that node shows.
func (w Writer) Inside(n *Node) string {
	if n.Tag == "" {
		return Tidy(n.Text)
	}
	w.text = make([]byte, 0, min(int(n.Size)+8, maxName))
	w.children(n)
	return w.String()
}

// String is what was added.
func (w *Writer) String() string { return strings.TrimRight(string(w.text), " \n") }

func (w *Writer) children(n *Node) {
	wasInPre := w.inPre
	w.inPre = w.inPre || w.Breaks && n.Tag == "pre"
	for child := n.First; child != nil && (w.Limit == 0 || len(w.text) < w.Limit); child = child.Next {
		w.Add(child)
	}
	w.inPre = wasInPre
}

// Add adds a node's text, if it shows.
func (w *Writer) Add(n *Node) {
	switch {
	case !n.Shows && !n.IsGap() || n == w.Omit || n.IsBox() || n.Role == "status" && n.Hinted("spinner loading"):
	case n.Tag == "" && w.inPre:
		w.text = append(w.text, n.Text...)
	case n.Tag == "":
		w.text = AppendText(w.text, n.Text)
	case n.Tag == "img" && w.Pictures:
		w.text = AppendText(w.text, " "+n.Attr("alt")+" ")
	case n.HoldsValue():
		w.text = AppendText(w.text, " ")
		if w.Values {
			w.addValue(n.Value())
		}
	case n.IsCell() || n.Tag == "button" || n.Is(Spoken):
		w.text = AppendText(w.text, " ")
		w.children(n)
		w.text = AppendText(w.text, " ")
	case n.Tag == "br" || n.IsBlock():
		w.endLine()
		w.children(n)
		w.endLine()
	default:
		w.children(n)
	}
}

func (w *Writer) addValue(value *tree.Value) {
	for i, part := range value.Elements() {
		if i > 0 {
			w.text = append(w.text, ", "...)
		}
		w.text = append(w.text, part.Text...)
	}
	w.text = AppendText(w.text, " ")
}

func (w *Writer) endLine() {
	w.text = AppendText(w.text, " ")
	if last := len(w.text) - 1; w.Breaks && last >= 0 {
		w.text[last] = '\n'
	}
}

// Value is a field's value as it is shown: its text, an option's label, a list of them, or whether a box is ticked.
func (n *Node) Value() *tree.Value {
	switch {
	case n.IsBox():
		return tree.Bool(n.Is(abi.NodeChecked))
	case n.Tag == "input" || n.Tag == "textarea":
		return tree.Text(n.Text)
	case n.Is(codeEditor):
		return tree.Text(n.code())
	case n.IsEditable():
		return tree.Text(n.richText())
	case n.Has("aria-valuenow"):
		return tree.Text(cmp.Or(n.Attr("aria-valuetext"), n.Attr("aria-valuenow")))
	case n.Tag != "select":
		return tree.Text(n.Line())
	}
	options := n.Options()
	var chosen []*tree.Value
	for _, option := range options {
		if option.Is(abi.NodeChecked) {
			chosen = append(chosen, tree.Text(option.OptionText()))
		}
	}
	switch {
	case n.Has("multiple"):
		return tree.List(chosen)
	case len(chosen) > 0:
		return chosen[len(chosen)-1]
	case len(options) > 0:
		return tree.Text(options[0].OptionText())
	}
	return tree.Text("")
}

// Options returns the options of a select.
func (n *Node) Options() (options []*Node) {
	n.Walk(func(inner *Node) bool {
		if inner.Tag == "option" {
			options = append(options, inner)
		}
		return true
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

// Caption is the words that an element offers in place of its picture.
func (n *Node) Caption() string {
	caption := cmp.Or(n.Attr("aria-label"), n.Attr("alt"), n.Attr("title"))
	if caption != "" || n.Tag != "svg" && n.Tag != "g" && !n.isDrawnShape() {
		return caption
	}
	for _, child := range n.Children() {
		if child.Tag == "title" && child.First != nil {
			return child.First.Text
		}
	}
	return ""
}

// Description is the caption of an icon inside the element, or else its own.
func (n *Node) Description() string {
	icon := n.Find(func(inner *Node) bool { return inner.Tag != "input" && inner.Caption() != "" })
	return Tidy(cmp.Or(icon, n).Caption())
}
