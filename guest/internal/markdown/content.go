package markdown

import (
	_ "embed"

	"airlock/guest/internal/markdown/internal/forest"
)

// Main divides a page into passages (layout.go), describes each (terms.go, features.go), and has a learned model
// score it. Rules then decide how much to keep, and keep what a reader must not lose (keep.go, vital.go).
// The rest is navigation, or is named and written apart (omitted.go).

// model is written by train_test.go: a lexicon, and then a forest.
//
//go:embed model.bin
var model []byte

// keepContent marks what surrounds the content as dropped. It returns nil if no passages were judged.
func (p *page) keepContent() *choice {
	l, ok := p.layOut()
	if !ok {
		p.dropNavigation()
	}
	if !ok || len(l.passages) == 0 {
		return nil
	}
	e := l.describe((*lexicon)(model))
	c := e.choose(e.score(forest.Forest(model[len(lexicon{}):])))
	e.drop(c.kept)
	return c
}

// dropNavigation is all that a very large page loses.
func (p *page) dropNavigation() {
	for i := int32(1); i < p.nodes.count; i++ {
		n := p.node(i)
		isNavigation := n.tag.is(block) && p.placeOf(n)&inLinks != 0
		if isNavigation && n.text < p.node(0).text/4 && n.holds&(holdsTarget|holdsValue) == 0 {
			n.flags |= dropped
			i = n.end - 1
		}
	}
}

// drop marks the passages that are not kept, the boxes that have no other, and the pictures among them.
func (e *evidence) drop(kept []bool) {
	// keptBefore counts the kept passages before each.
	keptBefore := make([]int32, len(kept)+1)
	for i := range e.passages {
		keptBefore[i+1] = keptBefore[i] + int32(bit(kept[i]))
		if p := &e.passages[i]; !kept[i] {
			for j := p.from; j < p.to; j = e.node(j).end {
				e.node(j).flags |= dropped
			}
		}
	}
	for i := 1; i < len(e.boxes); i++ {
		if b := &e.boxes[i]; keptBefore[b.first] == keptBefore[b.end] {
			e.node(b.element).flags |= dropped
		}
	}
	e.dropPictures(kept)
}

// dropPictures drops what has no text and lies between passages, unless it is beside a kept one. A link, which
// may be a logo or a banner, needs one on both sides.
func (e *evidence) dropPictures(kept []bool) {
	next := 0
	for i := int32(1); i < e.nodes.count; {
		n := e.node(i)
		switch {
		case next < len(kept) && e.passages[next].from <= i:
			i = e.passages[next].to
			next++
			continue
		case n.flags&dropped != 0:
			for next < len(kept) && e.passages[next].from < n.end {
				next++
			}
		case n.text > 0:
			i++
			continue
		case n.tag != tagText && n.tag != tagStop && n.tag != tagMeta && n.holds&(holdsTarget|holdsPager) == 0:
			before, after := next > 0 && kept[next-1], next < len(kept) && kept[next]
			isChrome := n.holds&holdsLink != 0 || e.placeOf(n)&inChrome != 0
			if !before && !after || isChrome && before != after {
				n.flags |= dropped
			}
		}
		i = n.end
	}
}
