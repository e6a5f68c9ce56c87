package chrome

import (
	"cmp"
	"slices"
	"strings"

	"airlock/shared/abi"
)

// drawnTags are the nodes that show something of their own.
var drawnTags = []string{"#text", "img", "svg", "canvas", "video", "iframe", "embed", "object", "textarea"}

type span struct{ top, bottom float64 }

// panel is a box that scrolls, or the window.
type panel struct {
	height float64
	// reach is how far it scrolls, and drawn where something shows.
	reach span
	drawn []span
}

// markUndrawn flags each panel that scrolls over a blank stretch longer than itself. The root element stands for
// the window.
func (s *snapshot) markUndrawn(d *snapshotDocument, flags []int) {
	const window = 0
	tagOf := func(node int) string { return strings.ToLower(s.text(d.Nodes.NodeName[node])) }
	// Where the window scrolls, it has taken the overflow of the root or the body.
	isPanel := func(node int) bool {
		return flags[node]&scrolls != 0 &&
			(d.ContentHeight <= d.Layout.Bounds[window][3] || tagOf(node) != "html" && tagOf(node) != "body")
	}
	around := make([]int, len(flags))
	for node, parent := range d.Nodes.ParentIndex {
		if parent > window && isPanel(parent) {
			around[node] = parent
		} else if parent > window {
			around[node] = around[parent]
		}
	}
	panels := map[int]*panel{}
	for box, node := range d.Layout.NodeIndex {
		y, height := d.Layout.Bounds[box][1], d.Layout.Bounds[box][3]
		own, outer := span{y, y + height}, panels[around[node]]
		switch {
		case node == window:
			panels[node] = &panel{height: height, reach: span{0, d.ContentHeight}}
			continue
		case outer == nil || flags[node]&abi.NodeVisible == 0 || height == 0:
			continue
		case isPanel(node):
			panels[node] = &panel{height: min(height, outer.height), reach: span{y, y}}
		}
		if isPanel(node) || slices.Contains(drawnTags, tagOf(node)) {
			outer.drawn = append(outer.drawn, own)
		}
		if around[node] != window {
			outer.reach.bottom = max(outer.reach.bottom, own.bottom)
		}
		// Other boxes above a panel's start are hidden there, and not scrolled away.
		if around[node] != window && around[node] == d.Nodes.ParentIndex[node] && flags[node]&abi.NodeFloating == 0 {
			outer.reach.top = min(outer.reach.top, own.top)
		}
	}
	for node, parent := range d.Nodes.ParentIndex {
		flags[node] |= flag(panels[node].hasBlank() || parent == window && panels[window].hasBlank(), abi.NodeUndrawn)
	}
}

func (p *panel) hasBlank() bool {
	if p == nil || len(p.drawn) == 0 {
		return false
	}
	slices.SortFunc(p.drawn, func(a, b span) int { return cmp.Compare(a.top, b.top) })
	end := p.reach.top
	for _, next := range p.drawn {
		if min(next.top, p.reach.bottom)-end > p.height {
			return true
		}
		end = max(end, next.bottom)
	}
	return p.reach.bottom-end > p.height
}
