package page

import (
	"cmp"
	"slices"
	"strings"

	"airlock/shared/abi"
)

// maxDepth bounds the recursion of all that walks a snapshot. Deeper nodes become siblings.
const maxDepth = 400

// FromSnapshot builds a page from the host's snapshot of it.
func FromSnapshot(documents []abi.Document) *Page {
	p := &Page{}
	for _, given := range documents {
		p.Documents = append(p.Documents, readDocument(given))
	}
	for _, frame := range p.Documents {
		if frame.Owner == nil {
			continue
		}
		if owner := p.Node(*frame.Owner); owner != nil && !frame.Root.Contains(owner) {
			owner.First, frame.Root.Parent = frame.Root, owner
		}
	}
	return p.finish()
}

func readDocument(given abi.Document) *Document {
	type open struct {
		node, last *Node
		depth      int32
		// panel is what scrolls the node's children.
		panel *panel
	}
	d := newDocument(given, strings.Count(given.Nodes, string(abi.NodeEnd)))
	l := newLayout(d)
	stack := []open{{node: d.Root, depth: -1, panel: l.panels[0]}}
	for rest := d.Nodes; len(d.nodes) < cap(d.nodes); {
		end := strings.IndexByte(rest, abi.NodeEnd)
		var numbers [8]int32
		fields := cutNumbers(rest[:end], &numbers)
		rest = rest[end+1:]

		depth := numbers[0]
		for len(stack) > 1 && (stack[len(stack)-1].depth >= depth || len(stack) > maxDepth) {
			stack = stack[:len(stack)-1]
		}
		parent := &stack[len(stack)-1]
		n := d.add(parent.node, parent.last)
		parent.last, n.id, n.flags = n, numbers[1], numbers[2]
		n.Tag, fields = cutField(fields)
		n.Text, n.attributes = cutField(fields)
		n.style, n.Box = numbers[3], Box{numbers[4], numbers[5], numbers[6], numbers[7]}
		inner := l.place(n, parent.panel)
		if n.Tag != "" {
			stack = append(stack, open{node: n, depth: depth, panel: inner})
		}
	}
	for _, p := range l.panels {
		if p.element != nil {
			p.element.flags |= flag(p.hasBlank(), Undrawn) | flag(p.reach.bottom-p.reach.top > p.height+1, Overflows)
		}
	}
	return d
}

// cutNumbers reads the numbers that start a node, in [abi.NumberBase]. strconv would take several times as long.
func cutNumbers(fields string, numbers *[8]int32) (rest string) {
	at, sign := 0, int32(1)
	for i := range len(fields) {
		switch c := fields[i]; {
		case c >= 'a':
			numbers[at] = numbers[at]*abi.NumberBase + sign*int32(c-'a'+10)
		case c >= '0':
			numbers[at] = numbers[at]*abi.NumberBase + sign*int32(c-'0')
		case c == '-':
			sign = -1
		case at == len(numbers)-1:
			return fields[i+1:]
		default:
			at, sign = at+1, 1
		}
	}
	return ""
}

// Box is in CSS pixels, from the corner of the document.
type Box struct{ X, Y, Width, Height int32 }

// style is what a box's computed style means.
type style struct {
	flags int32
	clips bool
	// background and fill are colours, such as "rgb(0, 0, 0)".
	background, fill string
}

func readStyle(text string) style {
	values := append(strings.Split(text, ";"), make([]string, 8)...) // in the order of [abi.SnapshotStyles]
	display, visibility, cursor, position := values[0], values[1], values[2], values[3]
	opacity, overflow := values[4], values[5]
	return style{
		clips: overflow != "visible", background: values[7], fill: values[8],
		flags: flag(visibility == "visible", Visible) | flag(strings.HasPrefix(display, "inline"), Inline) |
			flag(cursor == "pointer", pointer) | flag(position == "fixed" || position == "absolute", floating) |
			flag(opacity == "0", conceals|empty) | flag(overflow == "auto" || overflow == "scroll", scrolls) |
			flag(cursor == "move" || cursor == "grab", grabbed) |
			flag(values[6] == "preserve" || values[6] == "break-spaces", keepsSpace),
	}
}

func flag(applies bool, value int32) int32 {
	if applies {
		return value
	}
	return 0
}

// layout turns a document's boxes into flags.
type layout struct {
	styles []style
	// panels starts with the window.
	panels []*panel
}

// panel is a box that scrolls, or the window, for which the root element stands.
type panel struct {
	element *Node
	height  int32
	// reach is how far it scrolls, and drawn where something shows.
	reach stretch
	drawn []stretch
}

type stretch struct{ top, bottom int32 }

func newLayout(d *Document) *layout {
	window := &panel{height: int32(d.WindowHeight), reach: stretch{0, int32(d.ContentHeight)}}
	l := &layout{styles: []style{{}}, panels: []*panel{window}}
	for _, text := range d.Styles {
		l.styles = append(l.styles, readStyle(text))
	}
	d.styles = l.styles
	return l
}

// place gives a node its flags. It returns the panel that scrolls the node's children.
func (l *layout) place(n *Node, outer *panel) *panel {
	if n.style <= 0 || int(n.style) >= len(l.styles) {
		n.style = 0
		n.flags |= n.Parent.flags & (conceals | scrolls)
		isFallback := n.Parent.Is(fallback) || n.Parent.Tag == "canvas" && n.Parent.isSeen()
		if isFallback && !n.Has("hidden") && n.Type() != "hidden" {
			n.flags |= fallback | Visible | flag(!isBlockTag(n.Tag), Inline)
		}
		return outer
	}
	b, s, window := n.Box, l.styles[n.style], l.panels[0]
	hasNoArea := b.Width == 0 || b.Height == 0
	n.flags |= s.flags | flag(n.Tag == "", Inline) | flag(hasNoArea, empty) | flag(hasNoArea && s.clips, conceals)
	isPanel := n.Is(scrolls) && n.Tag != ""
	if n.Tag == "html" || n.Tag == "body" { // their overflow is the window's, where that scrolls
		n.flags &^= conceals
		isPanel = isPanel && window.reach.bottom <= window.height
		window.element = cmp.Or(window.element, n)
	}

	// Inside a box that scrolls, what lies left of the page or above it is only scrolled away, unless it was moved.
	isLeft, isAbove := b.X < 0 && b.X+b.Width <= 0, b.Y < 0 && b.Y+b.Height <= 0
	switch inScroller := n.Parent.Is(scrolls); {
	case n.Parent.Is(conceals), inScroller && isLeft && n.Is(floating):
		n.flags |= conceals | empty
	case !inScroller && (isLeft || isAbove):
		n.flags = n.flags&^scrolls | empty
	case inScroller:
		n.flags |= scrolls
	}

	if !n.Is(Visible) || b.Height == 0 {
		return outer
	}
	own := stretch{b.Y, b.Y + b.Height}
	if isPanel || n.drawsItself() {
		outer.draw(own)
	}
	if outer != window {
		outer.reach.bottom = max(outer.reach.bottom, own.bottom)
		// Other boxes above a panel's start are hidden there, and not scrolled away.
		if outer.element == n.Parent && !n.Is(floating) {
			outer.reach.top = min(outer.reach.top, own.top)
		}
	}
	if isPanel {
		outer = &panel{element: n, height: min(b.Height, outer.height), reach: stretch{b.Y, b.Y}}
		l.panels = append(l.panels, outer)
	}
	return outer
}

func (n *Node) drawsItself() bool {
	switch n.Tag {
	case "", "img", "svg", "canvas", "video", "iframe", "embed", "object", "textarea":
		return true
	}
	return false
}

// draw joins stretches that are too close to leave a blank, so that a long table has only one.
func (p *panel) draw(s stretch) {
	if last := len(p.drawn) - 1; last >= 0 && s.top >= p.drawn[last].top && s.top <= p.drawn[last].bottom+p.height {
		p.drawn[last].bottom = max(p.drawn[last].bottom, s.bottom)
	} else {
		p.drawn = append(p.drawn, s)
	}
}

// hasBlank reports whether the panel scrolls over a blank stretch that is longer than itself.
func (p *panel) hasBlank() bool {
	slices.SortFunc(p.drawn, func(a, b stretch) int { return cmp.Compare(a.top, b.top) })
	end := p.reach.top
	for _, next := range p.drawn {
		if min(next.top, p.reach.bottom)-end > p.height {
			return true
		}
		end = max(end, next.bottom)
	}
	return len(p.drawn) > 0 && p.reach.bottom-end > p.height
}
