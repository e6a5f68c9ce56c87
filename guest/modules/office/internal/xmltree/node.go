// Package xmltree reads XML into a tree, by local names: call [Parse], or [Stream] for a long document.
// It expands no entity that a document declares, and is several times faster than encoding/xml in Wasm.
package xmltree

import (
	"iter"
	"strconv"
	"strings"
)

// Node is an element, or text if it has no name. A nil Node is an element that is absent, and has nothing.
type Node struct {
	Prefix, Name string

	text        string
	attributes  []attribute
	first, next *Node
}

type attribute struct{ prefix, name, value string }

// Child follows a path of names, by the first child of each.
func (n *Node) Child(path ...string) *Node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		n = n.first
		for n != nil && n.Name != name {
			n = n.next
		}
	}
	return n
}

// Elements gives the child elements.
func (n *Node) Elements() iter.Seq[*Node] { return n.All("") }

// All gives the child elements of this name, or of any name for "".
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for child := n.first; child != nil; child = child.next {
			if child.Name != "" && (name == "" || child.Name == name) && !yield(child) {
				return
			}
		}
	}
}

// Find returns the outermost elements of this name at any depth.
func (n *Node) Find(name string) (found []*Node) {
	for child := range n.Elements() {
		if child.Name == name {
			found = append(found, child)
		} else {
			found = append(found, child.Find(name)...)
		}
	}
	return found
}

// Attr returns an attribute with any prefix or none.
func (n *Node) Attr(name string) string { return n.attr(name, false) }

// PrefixedAttr tells r:id from id.
func (n *Node) PrefixedAttr(name string) string { return n.attr(name, true) }

func (n *Node) attr(name string, prefixed bool) string {
	if n == nil {
		return ""
	}
	for _, a := range n.attributes {
		if a.name == name && (!prefixed || a.prefix != "") {
			return a.value
		}
	}
	return ""
}

// Attrs gives the name and value of each attribute.
func (n *Node) Attrs() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for i := 0; n != nil && i < len(n.attributes); i++ {
			if !yield(n.attributes[i].name, n.attributes[i].value) {
				return
			}
		}
	}
}

// Int returns an attribute that is a whole number, or else otherwise.
func (n *Node) Int(name string, otherwise int) int {
	if text := n.Attr(name); text != "" {
		if value, err := strconv.ParseInt(text, 10, 32); err == nil {
			return int(value)
		}
	}
	return otherwise
}

// Bool returns an attribute that is true or false, or else otherwise.
func (n *Node) Bool(name string, otherwise bool) bool {
	switch n.Attr(name) {
	case "1", "true", "on":
		return true
	case "0", "false", "off":
		return false
	}
	return otherwise
}

// Text returns all the text inside.
func (n *Node) Text() string {
	switch {
	case n == nil:
		return ""
	case n.first == nil:
		return n.text
	case n.first.next == nil:
		return n.first.Text()
	}
	var text strings.Builder
	for child := n.first; child != nil; child = child.next {
		text.WriteString(child.Text())
	}
	return text.String()
}

// Nodes gives the children, text included.
func (n *Node) Nodes() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		child := n.first
		for child != nil && yield(child) {
			child = child.next
		}
	}
}
