package chrome

import (
	"context"
	"math"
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

// askedStyles ends with the one that the host reads itself.
var askedStyles = append(strings.Fields(abi.SnapshotStyles), "-webkit-text-security")

// Content is a frame's part of an [abi.Document].
type Content struct {
	abi.Document
	// Parent is the place among the frames of the one whose node OwnerNode holds this one.
	// OwnerNode is zero if that is not known.
	Parent, OwnerNode int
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
	Title, FrameID                              int
	BaseURL                                     int
	ContentHeight, ScrollOffsetX, ScrollOffsetY float64
	Nodes                                       struct {
		ParentIndex, NodeType, NodeName, NodeValue, BackendNodeID                    []int
		Attributes                                                                   [][]int
		TextValue, InputValue, InputChecked, OptionSelected, IsClickable, PseudoType sparse
		ContentDocumentIndex, ShadowRootType                                         sparse
	}
	Layout struct {
		NodeIndex, Text []int
		Styles          [][]int
		Bounds          [][4]float64
	}
}

func (s *snapshot) text(at int) string {
	if at < 0 || at >= len(s.Strings) {
		return ""
	}
	return s.Strings[at]
}

// Snapshot returns the content of each frame. It leaves out scripts, style sheets, the values of hidden and password
// fields, and text that is drawn as dots. What the layout means is for the guest to say.
func Snapshot(ctx context.Context, frames []Frame) ([]Content, error) {
	contents, room := make([]Content, len(frames)), maxSnapshotBytes
	for i, first := range frames {
		if slices.ContainsFunc(frames[:i], func(f Frame) bool { return f.tab == first.tab }) {
			continue
		}
		var s snapshot
		err := first.tab.call(ctx, "DOMSnapshot.captureSnapshot", cdp.Params{"computedStyles": askedStyles}, &s)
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
			contents[at].Title, contents[at].Base = s.text(d.Title), s.text(d.BaseURL)
			s.write(&d, room, &contents[at].Document)
			room -= len(contents[at].Nodes)
			for j, owner := range d.Nodes.ContentDocumentIndex.Index {
				if child := place(d.Nodes.ContentDocumentIndex.Value[j]); child >= 0 {
					contents[child].Parent, contents[child].OwnerNode = at, d.Nodes.BackendNodeID[owner]
				}
			}
		}
	}
	return contents, nil
}

// write fills in a document's nodes, in at most room bytes.
func (s *snapshot) write(d *snapshotDocument, room int, to *abi.Document) {
	const dropped = -1 << 30
	nodes, boxes := &d.Nodes, s.boxes(d, to)
	depths, flags := make([]int, len(nodes.ParentIndex)), make([]int, len(nodes.ParentIndex))
	unboxed := make([]bool, len(depths))
	var out []byte
	for node, parent := range nodes.ParentIndex {
		if parent < 0 {
			depths[node] = -1
			continue
		}
		tag, kind, b := strings.ToLower(s.text(nodes.NodeName[node])), nodes.NodeType[node], boxes[node]
		_, isPseudo := nodes.PseudoType.at(node)
		depths[node] = depths[parent] + 1
		if isPseudo || slices.Contains([]string{"head", "script", "style", "noscript", "template"}, tag) {
			depths[node] = dropped
		}
		shadow, _ := nodes.ShadowRootType.at(node)
		flags[node] = flag(s.text(shadow) == "open", abi.NodeShadow) | flag(b.isSecret, abi.NodeSecret)
		// These have text that is read although it has no box.
		unboxed[node] = unboxed[parent] || tag == "option" || tag == "canvas" || tag == "title"
		var fields []string
		switch {
		case depths[node] < 0:
			continue
		case kind == elementNode:
			fields, flags[node] = s.element(d, node, tag, flags[node])
		case kind == textNode && (flags[parent]|flags[node])&abi.NodeSecret == 0 && (b.style != 0 || unboxed[node]):
			fields = []string{"", s.text(nodes.NodeValue[node])}
		default:
			continue
		}
		before, id := len(out), nodes.BackendNodeID[node]
		out = appendNode(out, [8]int{depths[node], id, flags[node], b.style, b.x, b.y, b.width, b.height}, fields)
		if len(out) > room {
			out, to.Cut = out[:before], true
			break
		}
	}
	to.Nodes, to.ContentHeight = string(out), int(d.ContentHeight)
	to.ScrollX, to.ScrollY = int(d.ScrollOffsetX), int(d.ScrollOffsetY)
	if len(boxes) > 0 {
		to.WindowHeight = boxes[0].height
	}
}

// box is where a node is laid out. Its style is zero if it is not.
type box struct {
	style, x, y, width, height int
	isSecret                   bool
}

// boxes returns each node's first box, and lists the distinct styles in the document.
func (s *snapshot) boxes(d *snapshotDocument, to *abi.Document) []box {
	const styleCount = 10
	boxes, numbers := make([]box, len(d.Nodes.ParentIndex)), map[[styleCount]int]int{}
	for i, node := range slices.Backward(d.Layout.NodeIndex) {
		bounds, b := d.Layout.Bounds[i], &boxes[node]
		*b = box{
			x: int(bounds[0]), y: int(bounds[1]), width: int(math.Ceil(bounds[2])), height: int(math.Ceil(bounds[3])),
		}
		if len(d.Layout.Styles[i]) < styleCount {
			continue
		}
		style := [styleCount]int(d.Layout.Styles[i])
		if numbers[style] == 0 {
			var values []string
			for _, value := range style[:styleCount-1] {
				values = append(values, keyword(s.text(value)))
			}
			to.Styles = append(to.Styles, strings.Join(values, ";"))
			numbers[style] = len(to.Styles)
		}
		security := s.text(style[styleCount-1])
		b.style, b.isSecret = numbers[style], security != "none" && security != ""
	}
	return boxes
}

// keyword leaves out the pictures that a cursor may list first, which are the page's own text.
func keyword(value string) string {
	if strings.HasPrefix(value, "rgb") {
		return value
	}
	return strings.TrimSpace(value[strings.LastIndexByte(value, ',')+1:])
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
		unwanted := name == "srcdoc" || name == "value" && tag == "input"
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

func appendNode(out []byte, numbers [8]int, fields []string) []byte {
	for _, number := range numbers {
		out = append(strconv.AppendInt(out, int64(number), abi.NumberBase), abi.FieldEnd)
	}
	for _, field := range fields {
		out = append(append(out, withoutSeparators.Replace(field)...), abi.FieldEnd)
	}
	out[len(out)-1] = abi.NodeEnd
	return out
}
