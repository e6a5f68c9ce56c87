package page

import (
	"cmp"
	"slices"
	"strings"

	"airlock/shared/abi"
)

// judgeStyledField finds a field that the page draws in its own way: one that is transparent and lies over its
// picture, or a box that is not laid out at all, for which its label stands.
func (n *Node) judgeStyledField() {
	switch {
	case n.Tag == "label" && n.Shows && n.Role == "" && n.style != 0:
		if box := n.control(); box != nil && box.Tag == "input" && !box.Is(Visible) {
			if kind := box.Type(); kind == "checkbox" || kind == "radio" {
				n.Role, n.flags = kind, n.flags|box.flags&abi.NodeChecked
			}
		}
	case !n.Shows && n.Is(Visible) && (n.Tag == "select" || n.Tag == "input" && !n.isTyped()):
		outer := n.Parent
		for n.Role == "file" && !outer.isSeen() && outer.Is(Visible) && len(outer.Children()) == 1 {
			outer = outer.Parent
		}
		n.Shows = outer.isSeen() && (n.Tag == "input" || n.Box.Width > 0 && n.Box.X >= 0)
	}
}

func (n *Node) isTyped() bool { return !n.IsSwitch() && n.Role != "file" && n.Role != "slider" }

// splitIntoOptions makes each row of a layer clickable, where the layer takes their clicks. It reports whether it did.
func (n *Node) splitIntoOptions() bool {
	const leastItems, leastBlocks = 2, 5
	isLayer := n.Is(pointer) && !n.Parent.Is(pointer) || n.Is(abi.NodeClickable) && n.Size <= maxListenerText
	if !isLayer || n.HasControl || n.Size == 0 || n.Tag == "body" || n.Tag == "html" || n.Role == "row" {
		return false
	}
	list, rows := n, []*Node(nil)
	for {
		rows = slices.DeleteFunc(list.Children(), func(row *Node) bool { return !row.Shows || row.Size == 0 })
		if len(rows) != 1 || rows[0].Size != n.Size {
			break
		}
		list = rows[0]
	}
	isOdd := func(row *Node) bool { return !row.LooksLike(rows[0]) || row.Is(Inline) || row.Size > maxCardText }
	if len(rows) < leastItems || len(rows) < leastBlocks && rows[0].Tag != "li" || slices.ContainsFunc(rows, isOdd) {
		return false
	}
	for _, row := range rows {
		row.Acts, row.Role = true, cmp.Or(row.Role, Clickable)
	}
	for ; list != n.Parent; list = list.Parent {
		list.HasControl = true
	}
	return true
}

// LooksLike reports whether two elements have one tag and one first class, or neither has a class to go by.
func (n *Node) LooksLike(other *Node) bool {
	first := func(n *Node) string {
		class, _, _ := strings.Cut(n.Attr("class"), " ")
		return class
	}
	own, others := first(n), first(other)
	return n.Tag == other.Tag && (own == others || own == "" && other.HasClass("selected", "active") ||
		others == "" && n.HasClass("selected", "active"))
}

func (n *Node) isDraggable() bool {
	isMarked := n.Is(grabbed) && !n.Parent.Is(grabbed) || n.attributes != "" && n.Attr("draggable") == "true"
	return isMarked && n.style != 0 && n.Size <= maxCardText && !n.HasField && n.Role != "row" && n.Role != "heading"
}

// ShowsLoading reports whether the element says that the page is at work: a spinner, a placeholder or a busy region.
func (n *Node) ShowsLoading() bool {
	if n.attributes == "" {
		return false
	}
	if n.Attr("aria-busy") == "true" || n.Role == "progressbar" && !n.Has("aria-valuenow") && n.Size == 0 {
		return true
	}
	return n.Size == 0 && !n.HasControl && !n.Acts && n.HasClass("spinner", "skeleton")
}

// LoadsOnScroll reports whether a panel has the marks of a list that grows at its end.
func (n *Node) LoadsOnScroll() bool {
	return n.Holds(func(at *Node) bool {
		return at.attributes != "" && at.Is(Visible) && (at.Role == "feed" || at.Has("onscroll") ||
			at.Tag == "div" && at.Hinted("sentinel infinite"))
	})
}

// OffersOptions reports whether the element is a list of options, or opens one.
func (n *Node) OffersOptions() bool {
	return n.Role == "combobox" || n.Role == "listbox" || n.Acts && n.Has("aria-haspopup")
}

// Says reports whether a text shows anywhere.
func (p *Page) Says(text string) bool {
	for root := range p.Roots() {
		if strings.Contains(strings.ToLower(root.Line()), fold(text)) {
			return true
		}
	}
	return false
}
