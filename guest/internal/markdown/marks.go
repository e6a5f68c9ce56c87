package markdown

import "slices"

// marks are the places in the output that callers can ask for. Each waits for the next text, whose line it takes.
type marks struct {
	anchors []Anchor
	// placed counts the anchors that have their line, and ending lists those that wait for their End.
	placed int
	ending []int
	// closed lists the anchors that have an End, in its order.
	closed []int
	// fragmentAt is where the fragment's line starts, and wantFragment asks to set it.
	fragmentAt   int
	wantFragment bool
	// marksWait says that one of these is waiting.
	marksWait bool
}

// placeMarks gives the waiting marks a line.
func (m *marks) placeMarks(lineAt int) {
	if m.wantFragment {
		m.fragmentAt = lineAt
	}
	for ; m.placed < len(m.anchors); m.placed++ {
		m.anchors[m.placed].At = lineAt
	}
	for _, i := range m.ending {
		if anchor := &m.anchors[i]; lineAt > anchor.At {
			anchor.End = lineAt
			m.closed = append(m.closed, i)
		}
	}
	m.ending, m.wantFragment, m.marksWait = m.ending[:0], false, false
}

// moveMarks follows an insertion into the output.
func (m *marks) moveMarks(at, by int) {
	if m.fragmentAt > at {
		m.fragmentAt += by
	}
	for i := m.placed - 1; i >= 0 && m.anchors[i].At > at; i-- {
		m.anchors[i].At += by
	}
	for i := len(m.closed) - 1; i >= 0 && m.anchors[m.closed[i]].End > at; i-- {
		m.anchors[m.closed[i]].End += by
	}
}

// openAnchor is an anchor whose block goes on until the node end.
type openAnchor struct {
	index int
	end   int32
}

// markAnchor notes an element's id.
func (r *renderer) markAnchor(i int32, n *node) {
	id := r.attributes(n).id
	if id.empty() {
		return
	}
	if len(r.anchors) == cap(r.anchors) {
		r.anchors = slices.Grow(r.anchors, max(len(r.anchors), 32))
	}
	isTerm := n.tag == tagDt || r.node(n.b).tag == tagDt && r.node(n.b).holds&holdsBlock == 0
	if isTerm {
		i, n = n.b, r.node(n.b)
	}
	r.anchors = append(r.anchors, Anchor{ID: string(r.decoder.decode(r.bytes(id), true)), Term: isTerm})
	if n.tag.is(block) && !n.tag.is(heading) && n.text > 0 {
		r.openAnchors = append(r.openAnchors, openAnchor{len(r.anchors) - 1, r.blockEnd(i, n)})
	}
	r.markHere()
}

// markHere lets the new marks wait for text, unless they follow the text of a heading.
func (r *renderer) markHere() {
	r.marksWait = true
	if r.heading != 0 && r.headingLevel == 0 && r.textAt >= 0 {
		r.placeMarks(r.lineAt)
	}
}

// blockEnd is the node after a block, or after the definition that a term shares with its synonyms.
func (r *renderer) blockEnd(i int32, n *node) int32 {
	if n.tag != tagDt {
		return n.end
	}
	if r.termsList == n.parent && i < r.termsEnd {
		return r.termsEnd
	}
	const mostSynonyms = 32
	end, defined := n.end, false
	for seen := 0; end < r.node(n.parent).end; end = r.node(end).end {
		next := r.node(end).tag
		seen++
		if defined && next == tagDt || !defined && seen > 2*mostSynonyms {
			break
		}
		defined = defined || next == tagDd
	}
	r.termsList, r.termsEnd = n.parent, end
	return end
}

// endAnchors ends the anchors whose blocks lie before node i.
func (r *renderer) endAnchors(i int32) {
	for last := len(r.openAnchors) - 1; last >= 0 && r.openAnchors[last].end <= i; last-- {
		r.ending = append(r.ending, r.openAnchors[last].index)
		r.openAnchors, r.marksWait = r.openAnchors[:last], true
	}
}
