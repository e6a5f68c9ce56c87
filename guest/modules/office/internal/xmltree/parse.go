package xmltree

import (
	"errors"
	"html"
	"strings"
	"unsafe"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// maxDepth bounds nesting, so that code may recurse on a tree.
const maxDepth = 256

// The ways in which a document is not read to its end.
var (
	ErrUnfinished = errors.New("its XML ends early")
	ErrTooDeep    = errors.New("its XML nests more than 256 levels deep")
)

// Parse returns the root element of UTF-8 XML, and with an error what was read before it. An end tag closes all
// that is open inside its element. The tree shares data's memory.
func Parse(data []byte) (*Node, error) { return Stream(data, -1, nil) }

// Stream is [Parse], but hands each whole element at a depth to visit in place of keeping it, until visit
// returns false. The root's children are at depth 1. visit may keep an element's strings, but none of its nodes.
func Stream(data []byte, depth int, visit func(*Node) bool) (*Node, error) {
	b := builder{open: []opened{{node: &Node{}}}, streamed: depth, visit: visit}
	document := b.open[0].node
	input := parse.NewInputBytes(data)
	defer input.Restore()
	lexer := xml.NewLexer(input)
	for inTag := false; !b.done; {
		switch kind, _ := lexer.Next(); kind {
		case xml.ErrorToken:
			return document.first, ErrUnfinished
		case xml.StartTagToken:
			if len(b.open) > maxDepth {
				return document.first, ErrTooDeep
			}
			b.start(asString(lexer.Text()))
			inTag = true
		case xml.AttributeToken:
			if inTag { // else it is a processing instruction's
				b.attribute(asString(lexer.Text()), asString(lexer.AttrVal()))
			}
		case xml.StartTagCloseToken:
			inTag = false
		case xml.StartTagCloseVoidToken:
			if inTag {
				b.closeDownTo(len(b.open) - 1)
			}
			inTag = false
		case xml.EndTagToken:
			b.end(asString(lexer.Text()))
		case xml.TextToken:
			b.text(unescape(asString(lexer.Text())))
		case xml.CDATAToken:
			b.text(asString(lexer.Text()))
		}
	}
	return document.first, nil
}

// Split returns the source of each outermost element of a name, and what stands before the first. It builds no tree.
func Split(data []byte, name string) (before []byte, elements [][]byte, err error) {
	input := parse.NewInputBytes(data)
	defer input.Restore()
	lexer := xml.NewLexer(input)
	before = data
	for depth, inside, start := 0, 0, 0; ; {
		switch kind, source := lexer.Next(); kind {
		case xml.ErrorToken:
			return before, elements, ErrUnfinished
		case xml.StartTagToken:
			depth++
			if _, local := splitName(asString(lexer.Text())); inside == 0 && local == name {
				inside, start = depth, input.Offset()-len(source)
				before = before[:min(start, len(before))]
			}
		case xml.EndTagToken, xml.StartTagCloseVoidToken:
			if depth == inside && inside > 0 {
				elements, inside = append(elements, data[start:input.Offset()]), 0
			}
			depth--
			if depth <= 0 {
				return before, elements, nil
			}
		}
	}
}

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

type opened struct{ node, lastChild *Node }

type builder struct {
	// open starts with the document, whose only child is the root.
	open     []opened
	streamed int
	visit    func(*Node) bool
	done     bool
	// Nodes and attributes are allocated many at a time, and used again after each visit, since allocation is what
	// costs most in Wasm.
	nodes      []Node
	attributes []attribute
}

const (
	smallestBatch = 64
	largestBatch  = 4096
)

// withRoom returns batch, or a new and larger one if it lacks room for count more.
func withRoom[T any](batch []T, count int) []T {
	if cap(batch)-len(batch) >= count {
		return batch
	}
	return make([]T, 0, max(min(2*cap(batch), largestBatch), smallestBatch, 2*count))
}

// isKept says whether a node at this depth outlives the visits.
func (b *builder) isKept(depth int) bool { return depth < b.streamed }

func (b *builder) newNode() *Node {
	if b.isKept(len(b.open) - 1) {
		return &Node{}
	}
	b.nodes = append(withRoom(b.nodes, 1), Node{})
	return &b.nodes[len(b.nodes)-1]
}

func (b *builder) add() *Node {
	node, parent := b.newNode(), &b.open[len(b.open)-1]
	switch {
	case len(b.open)-1 == b.streamed:
		return node
	case parent.lastChild == nil:
		parent.node.first = node
	default:
		parent.lastChild.next = node
	}
	parent.lastChild = node
	return node
}

func (b *builder) start(name string) {
	node := b.add()
	node.Prefix, node.Name = splitName(name)
	b.open = append(b.open, opened{node: node})
}

func (b *builder) attribute(name, quoted string) {
	if len(quoted) >= 2 && (quoted[0] == '"' || quoted[0] == '\'') {
		quoted = quoted[1 : len(quoted)-1]
	}
	prefix, name := splitName(name)
	node, a := b.open[len(b.open)-1].node, attribute{prefix, name, unescape(quoted)}
	switch count := len(node.attributes) + 1; {
	case prefix == "xmlns":
	case b.isKept(len(b.open) - 2):
		node.attributes = append(node.attributes, a)
	default:
		if len(b.attributes) == cap(b.attributes) {
			b.attributes = append(withRoom(b.attributes, count), node.attributes...)
		}
		b.attributes = append(b.attributes, a)
		node.attributes = b.attributes[len(b.attributes)-count:]
	}
}

func (b *builder) text(text string) {
	if len(b.open) > 1 {
		b.add().text = text
	}
}

func (b *builder) end(name string) {
	prefix, name := splitName(name)
	for level := len(b.open) - 1; level > 0; level-- {
		if node := b.open[level].node; node.Name == name && node.Prefix == prefix {
			b.closeDownTo(level)
			return
		}
	}
}

func (b *builder) closeDownTo(level int) {
	if at := b.streamed + 1; level <= at && at < len(b.open) {
		b.done = !b.visit(b.open[at].node)
		b.nodes, b.attributes = b.nodes[:0], b.attributes[:0]
	}
	b.open = b.open[:level]
	b.done = b.done || level == 1
}

func splitName(name string) (prefix, local string) {
	for i := range len(name) {
		if name[i] == ':' {
			return name[:i], name[i+1:]
		}
	}
	return "", name
}

// unescape also knows HTML's entities, which feeds use. An "&" that starts none, as in an address, stays.
func unescape(text string) string {
	if strings.IndexByte(text, '&') < 0 {
		return text
	}
	const longestEntity = 32
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "&")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		end := strings.IndexAny(after[:min(len(after), longestEntity)], ";&= ")
		if end < 0 || after[end] != ';' {
			end = -1
		}
		out.WriteString(html.UnescapeString(text[len(before) : len(before)+end+2]))
		text = after[end+1:]
	}
}
