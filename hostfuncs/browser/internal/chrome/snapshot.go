package chrome

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"airlock/hostfuncs/browser/internal/cdp"
	"airlock/shared/abi"
)

// What one snapshot hands over.
const (
	maxSnapshotBytes  = 24 << 20
	maxAttributeBytes = 2 << 10
)

const elementNode, textNode = 1, 3

// These flags are not the ABI's. Nothing shows inside a box that conceals. Inside one that scrolls, what lies
// left of the page or above it is only scrolled away.
const (
	conceals = 1 << (20 + iota)
	scrolls
	leftOfPage
	abovePage
)

// snapshotStyles are asked for in this order.
var snapshotStyles = []string{
	"display", "visibility", "cursor", "position", "opacity", "-webkit-text-security", "overflow-y",
}

// Content is a frame's nodes, in the form of [abi.Document].
type Content struct {
	Title, Nodes string
	Cut          bool
	// Parent is the place among the frames of the one whose node Owner holds this one.
	// Owner is zero if that is not known.
	Parent, Owner int
}

// sparse is a value for some of a document's nodes.
type sparse struct{ Index, Value []int }

func (s sparse) at(node int) (value int, ok bool) {
	at, ok := slices.BinarySearch(s.Index, node)
	if !ok || at >= len(s.Value) {
		return -1, ok
	}
	return s.Value[at], true
}

// snapshot is what DOMSnapshot.captureSnapshot returns: columns of numbers, most of them places in Strings.
type snapshot struct {
	Documents []snapshotDocument
	Strings   []string
}

type snapshotDocument struct {
	Title, FrameID int
	ContentHeight  float64
	Nodes          struct {
		ParentIndex, NodeType, NodeName, NodeValue, BackendNodeID                    []int
		Attributes                                                                   [][]int
		TextValue, InputValue, InputChecked, OptionSelected, IsClickable, PseudoType sparse
		ContentDocumentIndex, ShadowRootType                                         sparse
	}
	Layout struct {
		NodeIndex []int
		Styles    [][]int
		Bounds    [][4]float64
	}
}

func (s *snapshot) text(at int) string {
	if at < 0 || at >= len(s.Strings) {
		return ""
	}
	return s.Strings[at]
}

// Snapshot returns the content of each frame. It turns the layout into flags, and leaves out only scripts, styles
// and the values of hidden and password fields.
func Snapshot(ctx context.Context, frames []Frame) ([]Content, error) {
	contents, room := make([]Content, len(frames)), maxSnapshotBytes
	for i, first := range frames {
		if slices.ContainsFunc(frames[:i], func(f Frame) bool { return f.tab == first.tab }) {
			continue
		}
		var s snapshot
		err := first.tab.call(ctx, "DOMSnapshot.captureSnapshot", cdp.Params{"computedStyles": snapshotStyles}, &s)
		if err != nil && (first.tab == first.tab.root || !first.tab.Gone()) {
			return nil, err
		}
		place := func(document int) int {
			return slices.IndexFunc(frames, func(f Frame) bool {
				return f.tab == first.tab && f.id == s.text(s.Documents[document].FrameID)
			})
		}
		for document, d := range s.Documents {
			at := place(document)
			if at < 0 {
				continue
			}
			contents[at].Title = s.text(d.Title)
			contents[at].Nodes, contents[at].Cut = s.write(&d, room)
			room -= len(contents[at].Nodes)
			for j, owner := range d.Nodes.ContentDocumentIndex.Index {
				if child := place(d.Nodes.ContentDocumentIndex.Value[j]); child >= 0 {
					contents[child].Parent, contents[child].Owner = at, d.Nodes.BackendNodeID[owner]
				}
			}
		}
	}
	return contents, nil
}

func (s *snapshot) write(d *snapshotDocument, room int) (text string, cut bool) {
	const dropped = -1 << 30
	nodes := &d.Nodes
	depths, flags := make([]int, len(nodes.ParentIndex)), make([]int, len(nodes.ParentIndex))
	for box, node := range slices.Backward(d.Layout.NodeIndex) {
		flags[node] = s.boxFlags(d.Layout.Styles[box], d.Layout.Bounds[box])
		if tag := s.text(nodes.NodeName[node]); tag == "HTML" || tag == "BODY" { // their overflow is the window's
			flags[node] &^= conceals
		}
	}
	s.markUndrawn(d, flags)
	var out []byte
	for node, parent := range nodes.ParentIndex {
		if parent < 0 {
			depths[node], flags[node] = -1, 0
			continue
		}
		tag, kind := strings.ToLower(s.text(nodes.NodeName[node])), nodes.NodeType[node]
		_, isPseudo := nodes.PseudoType.at(node)
		depths[node] = depths[parent] + 1
		if isPseudo || slices.Contains([]string{"head", "script", "style", "noscript", "template"}, tag) {
			depths[node] = dropped
		}
		flags[node] = inside(flags[parent], flags[node])
		shadow, _ := nodes.ShadowRootType.at(node)
		flags[node] |= flag(s.text(shadow) == "open", abi.NodeShadow)
		var fields []string
		switch {
		case depths[node] < 0:
			continue
		case kind == elementNode:
			fields, flags[node] = s.element(d, node, tag, flags[node])
		case kind == textNode && flags[parent]&abi.NodeSecret == 0 &&
			(flags[node]&abi.NodeVisible != 0 || strings.EqualFold(s.text(nodes.NodeName[parent]), "option")):
			fields = []string{"", s.text(nodes.NodeValue[node])}
		default:
			continue
		}
		before := len(out)
		out = appendNode(out, [3]int{depths[node], nodes.BackendNodeID[node], flags[node] % conceals}, fields)
		if len(out) > room {
			return string(out[:before]), true
		}
	}
	return string(out), false
}

// inside returns a box's flags, given its parent's.
func inside(parent, own int) int {
	const movedAside = leftOfPage | abi.NodeFloating
	switch {
	case parent&conceals != 0, parent&scrolls != 0 && own&movedAside == movedAside:
		return own | conceals | abi.NodeEmpty
	case parent&scrolls == 0 && own&(leftOfPage|abovePage) != 0:
		return own&^scrolls | abi.NodeEmpty
	}
	return own | parent&scrolls
}

func (s *snapshot) boxFlags(styles []int, box [4]float64) int {
	if len(styles) < len(snapshotStyles) {
		return 0
	}
	display, position, security := s.text(styles[0]), s.text(styles[3]), s.text(styles[5])
	x, y, width, height := box[0], box[1], box[2], box[3]
	return flag(s.text(styles[1]) == "visible", abi.NodeVisible) |
		flag(strings.HasPrefix(display, "inline"), abi.NodeInline) |
		flag(s.text(styles[2]) == "pointer", abi.NodePointer) |
		flag(position == "fixed" || position == "absolute", abi.NodeFloating) |
		flag(security != "none" && security != "", abi.NodeSecret) |
		flag(s.text(styles[4]) == "0" || width*height == 0 && s.text(styles[6]) != "visible", conceals) |
		flag(s.text(styles[6]) == "auto" || s.text(styles[6]) == "scroll", scrolls) |
		flag(x < 0 && x+width <= 0, leftOfPage) | flag(y < 0 && y+height <= 0, abovePage) |
		flag(width == 0 || height == 0 || s.text(styles[4]) == "0", abi.NodeEmpty)
}

// element returns the tag, the value and the attributes.
func (s *snapshot) element(d *snapshotDocument, node int, tag string, flags int) (fields []string, _ int) {
	nodes := &d.Nodes
	input, _ := nodes.InputValue.at(node)
	area, _ := nodes.TextValue.at(node)
	_, checked := nodes.InputChecked.at(node)
	_, selected := nodes.OptionSelected.at(node)
	_, clickable := nodes.IsClickable.at(node)
	fields = []string{tag, s.text(input) + s.text(area)}
	hidden := false
	for pair := range slices.Chunk(nodes.Attributes[node], 2) {
		name, value := s.text(pair[0]), s.text(pair[len(pair)-1])
		hidden = hidden || name == "type" && strings.EqualFold(value, "hidden")
		if tag == "input" && (name == "type" || name == "autocomplete") &&
			strings.Contains(strings.ToLower(value), "password") {
			flags |= abi.NodeSecret
		}
		clickable = clickable || name == "onclick"
		// An input's value stands in a field of its own, which is emptied below if need be.
		unwanted := name == "style" || name == "srcdoc" || strings.HasPrefix(name, "on") ||
			name == "value" && tag == "input"
		if !unwanted && len(value) <= maxAttributeBytes {
			fields = append(fields, name, value)
		}
	}
	if hidden || flags&abi.NodeSecret != 0 {
		fields[1] = ""
	}
	return fields, flags | flag(checked || selected, abi.NodeChecked) | flag(clickable, abi.NodeClickable)
}

func flag(is bool, value int) int {
	if is {
		return value
	}
	return 0
}

var withoutSeparators = strings.NewReplacer(string(abi.NodeEnd), " ", string(abi.FieldEnd), " ")

func appendNode(out []byte, numbers [3]int, fields []string) []byte {
	for _, number := range numbers {
		out = append(strconv.AppendInt(out, int64(number), 10), abi.FieldEnd)
	}
	for _, field := range fields {
		out = append(append(out, withoutSeparators.Replace(field)...), abi.FieldEnd)
	}
	out[len(out)-1] = abi.NodeEnd
	return out
}
