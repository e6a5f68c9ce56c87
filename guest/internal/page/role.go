package page

import (
	"strings"

	"airlock/guest/internal/markup"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// The roles of elements that answer clicks or can be dragged, and do not say what they are.
const (
	Clickable = "clickable"
	Draggable = "draggable"
)

// The most text, in bytes, of an element whose clicks mean one thing. A larger one only listens for what is inside.
const (
	maxListenerText = 120
	maxCardText     = 600
)

// judge fills in what follows from a node and all inside it.
func (n *Node) judge() {
	isSeen := n.isSeen()
	if n.Tag == "" {
		if isSeen {
			n.Size = int32(len(strings.TrimSpace(n.Text)))
			n.Shows = true
		}
		return
	}
	n.Role = n.role()
	n.Shows = isSeen
	if n.IsFrame() && !isSeen || n.isRawText() { // a hidden frame still lays its document out
		return
	}
	for child := n.First; child != nil; child = child.Next {
		child.judge()
	}
	for child := n.First; child != nil; child = child.Next {
		if child.Tag == "span" && child.attributes != "" {
			child.judgeSpoken()
		}
		if !child.Shows {
			continue
		}
		n.Shows = !n.Is(withheld)
		n.Size += child.Size
		n.HasControl = n.HasControl || child.HasControl || child.Acts
		n.HasField = n.HasField || child.HasField || child.IsField() && !child.IsSwitch()
		n.HasStructure = n.HasStructure || child.HasStructure || child.isStructure()
	}
	n.judgeStyledField()
	if !n.Shows {
		return
	}
	n.judgeCodeEditor()
	n.Acts = n.IsControl() || !n.splitIntoOptions() && n.answersClicks()
	if n.Acts && n.Role == "" {
		n.Role = Clickable
	}
	if !n.Acts && n.isDraggable() {
		n.Acts, n.Role = true, Draggable
	}
	n.judgePicture()
}

func (n *Node) isSeen() bool { return n.flags&(Visible|empty) == Visible }

// judgeSpoken hides a span for screen readers that only repeats what stands beside it.
func (n *Node) judgeSpoken() {
	if markup.AudienceOf(n.Attr("class"), false) != markup.ScreenReaders {
		return
	}
	n.flags |= Spoken | Inline
	for _, after := range [...]bool{false, true} {
		twin := n.sibling(after, func(other *Node) bool { return other.Tag != "" || other.Size > 0 })
		if twin != nil && twin.Shows && twin.Attr("aria-hidden") == "true" && markup.HasWords(twin.start()) {
			n.Shows, n.Size = false, 0
			n.Find(func(inner *Node) bool {
				inner.Shows, inner.Size = false, 0
				return false
			})
		}
	}
}

func (n *Node) role() string {
	if n.attributes != "" {
		switch given, _, _ := strings.Cut(n.Attr("role"), " "); given {
		case "", "none", "presentation", "generic":
		case "document", "application", "group", "region":
			if !n.IsEditable() {
				return given
			}
		default:
			if len(given) <= 20 && strings.Trim(given, "abcdefghijklmnopqrstuvwxyz") == "" {
				return given
			}
		}
		if n.IsEditable() {
			return "textbox"
		}
	}
	switch n.Tag {
	case "td":
		return "cell"
	case "tr":
		return "row"
	case "th":
		return "columnheader"
	case "a", "area":
		if n.Has("href") {
			return "link"
		}
	case "li":
		return "listitem"
	case "button", "table", "dialog", "form", "img":
		return n.Tag
	case "summary":
		return "button"
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return "heading"
	case "textarea":
		return "textbox"
	case "select":
		if n.Has("multiple") {
			return "listbox"
		}
		return "combobox"
	case "input":
		return inputRole(n.Type())
	}
	return ""
}

func inputRole(kind string) string {
	switch kind {
	case "hidden":
		return ""
	case "checkbox", "radio", "file":
		return kind
	case "submit", "button", "reset", "image":
		return "button"
	case "search":
		return "searchbox"
	case "number":
		return "spinbutton"
	case "range":
		return "slider"
	}
	return "textbox"
}

// IsSwitch reports whether the element is checked or not.
func (n *Node) IsSwitch() bool {
	switch n.Role {
	case "checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio":
		return true
	}
	return false
}

// IsField reports whether the element holds a value of the user's.
func (n *Node) IsField() bool {
	switch n.Role {
	case "textbox", "searchbox", "combobox", "spinbutton", "slider", "file":
		return true
	}
	return n.Tag == "select" || n.IsSwitch()
}

// isTextField reports whether the element is a field that is typed into.
func (n *Node) isTextField() bool {
	return n.IsField() && !n.IsSwitch() && n.Tag != "select" && n.Role != "file"
}

// IsBox reports whether the element is an input that is ticked: a checkbox or a radio button.
func (n *Node) IsBox() bool { return n.Tag == "input" && n.IsSwitch() }

// HoldsValue reports whether the element is an input, a select or a textarea whose value can be read.
func (n *Node) HoldsValue() bool {
	return n.Tag == "select" || n.Tag == "textarea" ||
		n.Tag == "input" && n.IsField() && n.Role != "file" && !n.IsPassword()
}

// IsBlock reports whether the element takes lines of its own.
func (n *Node) IsBlock() bool { return n.Is(Visible) && !n.Is(Inline) }

// IsControl reports whether the element's role says that it can be worked.
func (n *Node) IsControl() bool {
	switch n.Role {
	case "":
		return false
	case "link", "button", "tab", "menuitem", "option", "treeitem":
		return true
	}
	return n.IsField()
}

// IsGap reports whether the node is a line break or a space, which parts words even where it has no area.
func (n *Node) IsGap() bool {
	return n.Is(Visible) && (n.Tag == "br" || n.Tag == "" && strings.TrimSpace(n.Text) == "")
}

// IsFrame reports whether the element holds a document.
func (n *Node) IsFrame() bool { return n.Tag == "iframe" || n.Tag == "frame" }

func (n *Node) isStructure() bool {
	switch n.Tag {
	case "table", "form", "ul", "ol", "pre", "iframe", "frame":
		return true
	}
	return false
}

func (n *Node) answersClicks() bool {
	pointerStarts := n.Is(pointer) && !n.Parent.Is(pointer)
	if n.Role == "row" {
		if n.IsWrapper() || n.Size == 0 && !n.HasControl {
			return false
		}
		// Tables often listen for their rows.
		table := n.Parent.Parent
		return n.Is(abi.NodeClickable|pointer) || n.Parent.Is(abi.NodeClickable) ||
			table != nil && table.Tag == "table" && table.Is(abi.NodeClickable)
	}
	if !pointerStarts && !n.Is(abi.NodeClickable) {
		return false
	}
	switch n.Tag {
	case "html", "body", "form", "table", "thead", "tbody", "iframe", "frame", "option":
		return false
	case "label":
		control := n.control()
		return control == nil && n.Size > 0 && !n.HasControl || control != nil && !control.Is(Visible)
	}
	if n.HasControl {
		// A card is clicked beside its buttons; a wrapper has nothing but its link.
		return pointerStarts && n.Size <= maxCardText && !n.HasStructure && n.Size > n.controlText()
	}
	if n.Size == 0 {
		const largestButton = 100
		isSmall := n.style != 0 && max(n.Box.Width, n.Box.Height) <= largestButton
		return pointerStarts || isSmall || n.Is(Inline) || n.Has("title") || n.Has("aria-label")
	}
	return n.Size <= maxListenerText || pointerStarts && n.Size <= maxCardText
}

// IsWrapper reports whether the element holds one button and no other words, as a row that is there for layout does.
func (n *Node) IsWrapper() bool {
	if !n.HasControl {
		return false
	}
	first := n.Find(func(inner *Node) bool { return inner.Acts && inner.IsControl() })
	return first != nil && first.Role == "button" && first.Size == n.Size &&
		n.Find(func(inner *Node) bool { return inner.Acts && inner.IsControl() && inner != first }) == nil
}

func (n *Node) controlText() (size int32) {
	for child := n.First; child != nil; child = child.Next {
		if child.Acts {
			size += child.Size
		} else if child.HasControl {
			size += child.controlText()
		}
	}
	return size
}

// IsDisabled reports whether the element, or a group around it, is switched off.
func (n *Node) IsDisabled() bool {
	if n.Has("disabled") || n.Attr("aria-disabled") == "true" {
		return true
	}
	isForm := n.IsField() || n.Tag == "button" || n.Tag == "input"
	return isForm && n.Closest(func(at *Node) bool { return at.Tag == "fieldset" && at.Has("disabled") }) != nil
}

// HasClass reports whether one of the element's classes is one of the words, or ends in it, as is-active does.
func (n *Node) HasClass(words ...string) bool {
	classes := n.Attr("class")
	if classes == "" {
		return false
	}
	for class := range strings.FieldsSeq(strings.ToLower(classes)) {
		last := class[strings.LastIndexAny(class, "-_")+1:]
		for _, word := range words {
			if last == word && !strings.Contains(class, ":") { // hover:is-active styles a state that it need not be in
				return true
			}
		}
	}
	return false
}

// Hinted reports whether the element's class or id has one of the words anywhere: "nav" is in "top-nav" and "navBar".
func (n *Node) Hinted(words string) bool {
	if n.attributes == "" {
		return false
	}
	isUpper := func(c byte) bool { return c >= 'A' && c <= 'Z' }
	for name := range strings.FieldsSeq(n.Attr("class") + " " + n.Attr("id")) {
		if strings.Contains(name, ":") && name != n.Attr("id") { // as in HasClass
			continue
		}
		for start, i := 0, 1; i <= len(name); i++ {
			if i < len(name) && (name[i] >= 'a' && name[i] <= 'z' || isUpper(name[i]) && isUpper(name[i-1])) {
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

// IsDialog reports whether the element lies over the page and wants an answer first.
func (n *Node) IsDialog() bool {
	if n.IsRoot() {
		return n.Document.Popup
	}
	if n.Size == 0 && !n.HasControl {
		return false
	}
	if n.Role == "dialog" || n.Role == "alertdialog" {
		return true
	}
	if !n.Is(floating) || n.Acts {
		return false
	}
	return n.Role == "menu" || n.HasClass("modal", "dialog", "popup", "contextmenu", "window") || n.isWindow()
}

// isWindow recognises a dialog that is a frame with a title bar around it.
func (n *Node) isWindow() bool {
	const maxTitleBar = 100
	if !n.HasStructure {
		return false
	}
	frame := n.Find(func(inner *Node) bool { return inner.IsFrame() && inner.Shows })
	return frame != nil && n.Size > frame.Size && n.Size-frame.Size <= maxTitleBar
}

// IsAlert reports whether the element tells how something went.
func (n *Node) IsAlert() bool {
	const maxMessage = 600
	switch {
	case n.Size == 0 || n.Size > maxMessage || n.attributes == "" || n.HasField || n.Acts && n.Role != Clickable:
		return false
	case n.Role == "alert" || n.Role == "status":
		return true
	}
	return n.Role != "row" && !n.IsCell() &&
		n.HasClass("alert", "error", "errors", "errornote", "errorlist", "flash", "toast", "snackbar", "messagelist")
}
