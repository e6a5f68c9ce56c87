package page

import (
	"cmp"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
)

// The classes that Monaco, CodeMirror 5 and 6, and Ace give an editor and its lines. Nothing else tells them apart
// from the text around them.
const (
	editorClasses = "monaco-editor CodeMirror cm-editor ace_editor"
	lineClasses   = "view-line CodeMirror-line cm-line ace_line"
)

// spaces undoes what editors put in to keep their spaces and their empty lines open.
var spaces = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufeff", "")

// PlainSpaces is an editor's text as it was typed.
func PlainSpaces(text string) string { return spaces.Replace(text) }

// IsEditable reports whether the element is the root of a rich text that can be typed into.
func (n *Node) IsEditable() bool {
	editable, found := n.Lookup("contenteditable")
	return found && editable != "false"
}

func (n *Node) hasClassOf(classes string) bool {
	for class := range strings.FieldsSeq(n.Attr("class")) {
		if prose.OneOf(class, classes) {
			return true
		}
	}
	return false
}

// judgeCodeEditor makes one field of an editor's many parts.
func (n *Node) judgeCodeEditor() {
	if n.Tag != "div" || n.style == 0 || n.First == nil || !n.hasClassOf(editorClasses) || n.Find(takesKeys) == nil {
		return
	}
	n.Role, n.flags, n.HasControl, n.HasField = "textbox", n.flags|codeEditor, false, false
	n.Walk(func(inner *Node) bool {
		inner.Acts, inner.flags = false, inner.flags&^(Picture|Shape)
		return true
	})
}

func takesKeys(n *Node) bool { return n.Role == "textbox" }

// CodeEditor returns the code editor that the node is in, or nil.
func (n *Node) CodeEditor() *Node { return n.Closest(func(at *Node) bool { return at.Is(codeEditor) }) }

// Input returns the element that takes the keys for the node: its code editor's, or itself.
func (n *Node) Input() *Node {
	if editor := n.CodeEditor(); editor != nil && (n == editor || !n.IsField()) {
		return editor.Find(takesKeys)
	}
	return n
}

// codeLines returns the lines that an editor has drawn, from the top. Monaco keeps them in any order.
func (n *Node) codeLines() (lines []*Node) {
	n.Walk(func(inner *Node) bool {
		isLine := inner.hasClassOf(lineClasses)
		if isLine && inner.Shows {
			lines = append(lines, inner)
		}
		return !isLine
	})
	slices.SortStableFunc(lines, func(a, b *Node) int { return cmp.Compare(a.Box.Y, b.Box.Y) })
	return lines
}

func (n *Node) code() string {
	var lines []string
	for _, line := range n.codeLines() {
		lines = append(lines, strings.TrimSuffix(string(line.appendTyped(nil, true)), "\n"))
	}
	return PlainSpaces(strings.Join(lines, "\n"))
}

// DrawsPartOfItsText reports whether the node is a code editor that may have more lines than it has drawn.
func (n *Node) DrawsPartOfItsText() bool {
	if !n.Is(codeEditor) {
		return false
	}
	lines := n.codeLines()
	if len(lines) == 0 {
		return true
	}
	last := lines[len(lines)-1].Box
	around := lines[0].Closest(func(at *Node) bool { return at == n || at.Box.Y < n.Box.Y-1 && at.style != 0 })
	return around != n || last.Y+last.Height > n.Box.Y+n.Box.Height ||
		n.Find(func(inner *Node) bool { return inner.hasClassOf("cm-gap") }) != nil
}

func (n *Node) richText() string {
	return strings.TrimRight(PlainSpaces(string(n.appendTyped(nil, false))), "\n")
}

// appendTyped writes the text inside an editor, with its empty lines and its indents.
func (n *Node) appendTyped(text []byte, isCode bool) []byte {
	endLine := func() {
		if len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(text, '\n')
		}
	}
	for child := n.First; child != nil; child = child.Next {
		switch {
		case !child.Shows && !child.IsGap() && !child.Holds((*Node).IsGap):
		case child.Tag == "br":
			text = append(text, '\n')
		case child.Tag == "" && (isCode || child.Is(keepsSpace)):
			text = append(text, child.Text...)
		case child.Tag == "":
			for i, part := range strings.Split(child.Text, "\u00a0") {
				if i > 0 {
					text = append(text, "\u00a0"...)
				}
				text = AppendText(text, part)
			}
		case child.IsBlock() && !isCode:
			endLine()
			text = child.appendTyped(text, isCode)
			endLine()
		default:
			text = child.appendTyped(text, isCode)
		}
	}
	return text
}
