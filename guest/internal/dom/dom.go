// Package dom reads the host's snapshot of a page, and says of each element what a person would: what it is, what it
// is called, and whether it shows. Start with [Parse].
package dom

import (
	"iter"
	"strings"

	"airlock/shared/abi"
)

// maxDepth bounds the recursion of all that walks a page. Deeper nodes become siblings.
const maxDepth = 400

// Page is the main document with its frames inside it, and then the popups.
type Page struct {
	Documents []*Document
}

// Document is the main frame, a frame or a popup.
type Document struct {
	abi.Document
	// Root stands above the document's nodes. In a frame, its parent is the frame's element.
	Root   *Node
	nodes  []Node
	byID   map[string]*Node
	labels map[string]*Node
}

// Node is an element or a text.
type Node struct {
	// Tag is empty for a text. Text is a text's content, or a field's value.
	Tag, Text string
	// Role is the element's ARIA role, given or implied, or [Clickable].
	Role     string
	Document *Document

	Parent, First, Next, Previous *Node

	attributes string
	id         int32
	flags      int32
	// Size counts the bytes of visible text inside.
	Size int32
	// Shows says that the node or something inside it can be seen, and Acts that a step can work it.
	Shows, Acts bool
	// HasControl and HasField say what is inside. HasStructure is a table, a list, a form or a frame.
	HasControl, HasField, HasStructure bool
}

// Parse reads a snapshot.
func Parse(documents []abi.Document) *Page {
	page := &Page{}
	for _, given := range documents {
		document := &Document{Document: given}
		document.parse()
		page.Documents = append(page.Documents, document)
	}
	for _, frame := range page.Documents {
		if frame.Owner == nil {
			continue
		}
		if owner := page.Node(*frame.Owner); owner != nil && !frame.Root.Contains(owner) {
			owner.First, frame.Root.Parent = frame.Root, owner
		}
	}
	for root := range page.Roots() {
		root.judge()
	}
	return page
}

func (d *Document) parse() {
	type open struct {
		node, last *Node
		depth      int32
	}
	// One allocation holds all nodes, since a long table has a hundred thousand.
	d.nodes = make([]Node, 1, 1+strings.Count(d.Nodes, string(abi.NodeEnd)))
	d.Root = &d.nodes[0]
	*d.Root = Node{Tag: "#document", Document: d, id: -1}
	stack := []open{{node: d.Root, depth: -1}}
	for rest := d.Nodes; len(d.nodes) < cap(d.nodes); {
		end := strings.IndexByte(rest, abi.NodeEnd)
		fields := rest[:end]
		rest = rest[end+1:]

		d.nodes = d.nodes[:len(d.nodes)+1]
		n := &d.nodes[len(d.nodes)-1]
		var depth int32
		depth, fields = cutNumber(fields)
		n.id, fields = cutNumber(fields)
		n.flags, fields = cutNumber(fields)
		n.Tag, fields = cutField(fields)
		n.Text, n.attributes = cutField(fields)

		for len(stack) > 1 && (stack[len(stack)-1].depth >= depth || len(stack) > maxDepth) {
			stack = stack[:len(stack)-1]
		}
		parent := &stack[len(stack)-1]
		n.Document, n.Parent, n.Previous = d, parent.node, parent.last
		if parent.last == nil {
			parent.node.First = n
		} else {
			parent.last.Next = n
		}
		parent.last = n
		if n.Tag != "" {
			stack = append(stack, open{node: n, depth: depth})
		}
	}
}

func cutField(fields string) (field, rest string) {
	for i := range len(fields) {
		if fields[i] == abi.FieldEnd {
			return fields[:i], fields[i+1:]
		}
	}
	return fields, ""
}

func cutNumber(fields string) (number int32, rest string) {
	for i := range len(fields) {
		if fields[i] == abi.FieldEnd {
			return number, fields[i+1:]
		}
		number = number*10 + int32(fields[i]-'0')
	}
	return number, ""
}

// Roots yields the main document, and those that no element holds.
func (p *Page) Roots() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for _, document := range p.Documents {
			if document.Root.Parent == nil && !yield(document.Root) {
				return
			}
		}
	}
}

// All yields every node, document by document.
func (p *Page) All(yield func(*Node) bool) {
	for _, document := range p.Documents {
		for i := range document.nodes {
			if !yield(&document.nodes[i]) {
				return
			}
		}
	}
}

// Main is the id of the main document, or zero.
func (p *Page) Main() int {
	if len(p.Documents) == 0 {
		return 0
	}
	return p.Documents[0].ID
}

// Node returns the node that the host knows by that name, or nil.
func (p *Page) Node(element abi.Element) *Node {
	for n := range p.All {
		if n.Element() == element {
			return n
		}
	}
	return nil
}

// Element is the host's name for the node.
func (n *Node) Element() abi.Element { return abi.Element{Document: n.Document.ID, Node: int(n.id)} }

// Is reports whether the node has one of the flags, such as [abi.NodeInline].
func (n *Node) Is(flags int32) bool { return n.flags&flags != 0 }

// IsRoot reports whether the node stands for a document.
func (n *Node) IsRoot() bool { return n == n.Document.Root }

// Lookup returns an attribute, and whether it is there.
func (n *Node) Lookup(name string) (value string, found bool) {
	for rest := n.attributes; rest != ""; {
		var key string
		key, rest = cutField(rest)
		value, rest = cutField(rest)
		if key == name {
			return value, true
		}
	}
	return "", false
}

// Attr returns an attribute, or nothing.
func (n *Node) Attr(name string) string {
	value, _ := n.Lookup(name)
	return value
}

// Has reports whether an attribute is there.
func (n *Node) Has(name string) bool {
	_, found := n.Lookup(name)
	return found
}

// Contains reports whether other is the node, or inside it.
func (n *Node) Contains(other *Node) bool {
	return other.Closest(func(at *Node) bool { return at == n }) != nil
}

// Closest returns the node or its nearest ancestor that fits, or nil.
func (n *Node) Closest(fits func(*Node) bool) *Node {
	for n != nil && !fits(n) {
		n = n.Parent
	}
	return n
}

// Find returns the first node inside that fits, or nil.
func (n *Node) Find(fits func(*Node) bool) *Node {
	for child := n.First; child != nil; child = child.Next {
		if fits(child) {
			return child
		}
		if found := child.Find(fits); found != nil {
			return found
		}
	}
	return nil
}
