// Package page is the one model of a web page. [FromSnapshot] builds it from a running page, and [FromHTML] from what a
// server sent. Either way it says of each [Node] what a person would:
//
//   - whether it shows: [Node.Shows]
//   - what it reads: [Node.Line], [Node.Lines] and [Node.Value]
//   - what it is, and is called: [Node.Role] and [Node.Name]
//
// [Page.AsksForSignIn] recognises a sign-in page, [Page.LinkActs] a link that changes something, and a [Selector] finds
// elements by CSS. What a label calls a secret is masked as the page is built, so no reader can show it.
package page

import (
	"iter"
	"strings"

	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// Page is the main document with its frames inside it, and then the popups.
type Page struct {
	Documents []*Document
	// URL is the main document's address, and base what its links are relative to. Both are nil where it is unknown.
	URL, base *weburl.URL
	links     linkMemory
}

// Document is the main frame, a frame or a popup.
type Document struct {
	abi.Document
	// Root stands above the document's nodes. In a frame, its parent is the frame's element.
	Root *Node
	// nodes is one allocation, since a long table has a hundred thousand.
	nodes        []Node
	styles       []style
	byID, labels map[string]*Node
}

// Node is an element or a text.
type Node struct {
	// Tag is empty for a text. Text is a text's content, or the value of an input or a textarea.
	Tag, Text string
	// Role is the element's ARIA role, given or implied, or [Clickable].
	Role     string
	Document *Document

	Parent, First, Next, Previous *Node

	// attributes holds names and values, with [abi.FieldEnd] after each.
	attributes string
	// id is the host's number for the node, and order its place in the document.
	id, order, flags int32
	// style counts the document's styles from 1.
	style int32
	// Box is where a running page has laid the node out.
	Box Box
	// Size counts the bytes of visible text inside.
	Size int32
	// Shows says that the node or something inside it can be seen. In served HTML it speaks for the node alone, not
	// for those around it, so that a closed tab can still be read.
	Shows bool
	// Acts says that a step can work it.
	Acts bool
	// HasControl and HasField say what is inside. HasStructure is a table, a list, a form or a frame.
	HasControl, HasField, HasStructure bool
}

// The flags that layout gives a node, beside those of the host such as [abi.NodeChecked].
const (
	Visible    = 1 << (8 + iota) // it has a box, and its visibility is visible
	Inline                       // it flows within a line
	Undrawn                      // it scrolls over a blank stretch, as a list does that draws only the rows on screen
	Spoken                       // it is meant for screen readers, and read as a word of its own
	Overflows                    // it scrolls, and has more than fits
	Picture                      // it is an image, a canvas or a drawing that is too large for an icon
	Shape                        // it is a part of a drawing, or a patch of colour
	codeEditor                   // it draws its text itself, and takes keys through a field inside
	keepsSpace                   // its line breaks and spaces show as they are
	grabbed                      // its cursor says that it can be dragged, which its children inherit
	fallback                     // it stands in for a canvas
	pointer                      // its cursor is the pointer, which its children inherit
	floating                     // its position is fixed or absolute
	empty                        // it has no area, is transparent or off the page, or is inside one that conceals
	conceals                     // nothing shows inside it
	scrolls                      // it scrolls its content, or is inside one that does
	withheld                     // its markup hides it, and all inside it
)

func newDocument(given abi.Document, size int) *Document {
	d := &Document{Document: given, nodes: make([]Node, 1, 1+size)}
	d.Root = &d.nodes[0]
	*d.Root = Node{Tag: "#document", Document: d, id: -1}
	return d
}

// add makes a node, after previous or else as its parent's first child.
func (d *Document) add(parent, previous *Node) *Node {
	d.nodes = d.nodes[:len(d.nodes)+1]
	n := &d.nodes[len(d.nodes)-1]
	n.Document, n.Parent, n.Previous, n.order = d, parent, previous, int32(len(d.nodes))
	if previous == nil {
		parent.First = n
	} else {
		previous.Next = n
	}
	return n
}

// finish works out all that does not depend on where the nodes came from.
func (p *Page) finish() *Page {
	for root := range p.Roots() {
		root.judge()
		new(masker).visit(root)
	}
	if len(p.Documents) > 0 {
		p.URL, _ = weburl.Parse(p.Documents[0].URL) // without one, links stay as they are written
		p.base = p.URL
	}
	return p
}

// Root is the main document's.
func (p *Page) Root() *Node { return p.Documents[0].Root }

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

// Is reports whether the node has one of the flags, such as [Inline].
func (n *Node) Is(flags int32) bool { return n.flags&flags != 0 }

// IsRoot reports whether the node stands for a document.
func (n *Node) IsRoot() bool { return n == n.Document.Root }

// Lookup returns an attribute, and whether it is there. An input's value is its present one, never a password.
func (n *Node) Lookup(name string) (value string, found bool) {
	if n.Tag == "input" && name == "value" && n.Text != "" {
		return n.Text, true
	}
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

// cutField is strings.Cut without the calls, which are slow in Wasm.
func cutField(fields string) (field, rest string) {
	for i := range len(fields) {
		if fields[i] == abi.FieldEnd {
			return fields[:i], fields[i+1:]
		}
	}
	return fields, ""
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

// AttributeCount is how many attributes the element has.
func (n *Node) AttributeCount() int {
	return (strings.Count(n.attributes, string(abi.FieldEnd)) + 1) / 2
}

// Type is the type attribute, in lower case.
func (n *Node) Type() string { return strings.ToLower(n.Attr("type")) }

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

// Find returns the first element or text inside that fits, or nil.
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

// Holds reports whether the node, or one inside it, fits.
func (n *Node) Holds(fits func(*Node) bool) bool { return fits(n) || n.Find(fits) != nil }

// Walk visits the elements inside in order. It enters one only if visit says so.
func (n *Node) Walk(visit func(*Node) bool) {
	for child := n.First; child != nil; child = child.Next {
		if child.Tag != "" && visit(child) {
			child.Walk(visit)
		}
	}
}

// Children returns the elements directly inside.
func (n *Node) Children() (all []*Node) {
	n.Walk(func(child *Node) bool {
		all = append(all, child)
		return false
	})
	return all
}

// NextElement returns the next sibling that is no text, or nil.
func (n *Node) NextElement() *Node { return n.sibling(true, isElement) }

// PreviousElement returns the previous sibling that is no text, or nil.
func (n *Node) PreviousElement() *Node { return n.sibling(false, isElement) }

func isElement(n *Node) bool { return n.Tag != "" }

// sibling returns the nearest one that fits, after or before the node, or nil.
func (n *Node) sibling(after bool, fits func(*Node) bool) *Node {
	for {
		if after {
			n = n.Next
		} else {
			n = n.Previous
		}
		if n == nil || fits(n) {
			return n
		}
	}
}
