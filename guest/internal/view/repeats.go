package view

import (
	"strings"

	"airlock/guest/internal/page"
)

// So many siblings that look alike are rows: blocks; things within a line; and blocks with fields, which in smaller
// numbers are a form.
const (
	minRows       = 6
	minInlineRows = 12
	minFieldRows  = 30
	// menuRows are never folded in a dialog or a menu, whose rows are its choices.
	menuRows = 25
	// maxItemText is the most text of a list's item that is written as one line.
	maxItemText = 300
)

// look is equal for siblings that are rows of one list.
type look struct{ tag, class string }

func lookOf(n *page.Node) (look, bool) {
	switch {
	case n.Tag == "" || !n.Shows || n.Size == 0 && !n.HasControl && !n.HasRef() || n.Role == "heading":
		return look{}, false
	case n.Role == "row" || n.Role == "listitem":
		return look{tag: n.Tag}, true
	}
	// Paragraphs and the words inside them are prose, unless they are only there for their controls.
	isProse := (n.Tag == "p" || n.Is(page.Inline)) && !n.HasRef() && (!n.HasControl || n.Size > maxNameText)
	class, _, _ := strings.Cut(n.Attr("class"), " ")
	return look{n.Tag, class}, !isProse
}

// countRows returns how many children there are of each look that repeats.
func countRows(parent *page.Node) map[look]int {
	children, ownText := 0, int32(0)
	for child := parent.First; child != nil; child = child.Next {
		if child.Tag == "" {
			ownText += child.Size
		} else {
			children++
		}
	}
	if children < minRows {
		return nil
	}
	counts, needed := map[look]int{}, map[look]int{}
	for child := parent.First; child != nil; child = child.Next {
		l, isRow := lookOf(child)
		// Links with sentences between them are prose too.
		if !isRow || child.Is(page.Inline) && ownText > parent.Size/2 {
			continue
		}
		counts[l]++
		if child.HasField || child.IsField() {
			needed[l] = minFieldRows
		} else if child.Is(page.Inline) && needed[l] == 0 {
			needed[l] = minInlineRows
		}
	}
	for l, count := range counts {
		if count < max(needed[l], minRows) {
			delete(counts, l)
		}
	}
	return counts
}

// children writes what is inside a node, and notes which lines belong to which row.
func (r *renderer) children(parent *page.Node) {
	if r.oneLine > 0 {
		for child := parent.First; child != nil; child = child.Next {
			r.node(child)
		}
		return
	}
	counts := countRows(parent)
	var written map[look]int
	var list uint32
	for child := parent.First; child != nil; child = child.Next {
		l, isRow := lookOf(child)
		repeats := isRow && counts[l] > 0
		if !repeats && (!isRow || child.Role != "row" && child.Role != "listitem") {
			r.node(child)
			continue
		}
		if list == 0 {
			list, written = placeOf(parent), map[look]int{}
		}
		r.endLine()
		outer := r.current
		r.current.list = list
		if repeats {
			r.current.item = &item{index: written[l], count: counts[l], least: r.leastRows, outer: outer.item}
			written[l]++
			r.rows++
		}
		if child.Size <= maxItemText && !child.HasStructure && child.Role != "row" && !r.hoisted[child] {
			r.inOneLine(func() { r.node(child) })
		} else {
			r.node(child)
			r.endLine()
		}
		r.current.list, r.current.item = outer.list, outer.item
	}
}

// placeOf is the same for an element and for the one that a script puts in its place.
func placeOf(n *page.Node) uint32 {
	h := newHash()
	for ; n != nil; n = n.Parent {
		h = h.add(n.Tag).add(n.Attr("id"))
	}
	return uint32(h) | 1
}

// hash is FNV-1a, without the allocations of hash/fnv.
type hash uint32

func newHash() hash { return 2166136261 }

func (h hash) add(text string) hash {
	const prime = 16777619
	for i := range len(text) {
		h = (h ^ hash(text[i])) * prime
	}
	return (h ^ 0xff) * prime
}
