package markdown

// A server that streams its page sends a placeholder, <template id="B:1"> with a fallback, and later the content as
// <div hidden id="S:1"> for a script to move there. Both are parsed where they stand, and the nodes then reordered.

// isStreamID recognises the id of a placeholder or a segment by its letter.
func isStreamID(id []byte, letter byte) bool { return len(id) > 2 && id[0] == letter && id[1] == ':' }

// stream is what the builder has seen of that.
type stream struct {
	// placeholders gives each one's node by its number, and segments each segment's by its placeholder's.
	placeholders map[string]int32
	segments     map[int32]int32
	// boundaries holds the placeholder within each open <!--$--> comment, or zero.
	boundaries []int32
	// fallbackEnds gives the node after each placeholder's fallback.
	fallbackEnds map[int32]int32
}

// noteStreamed notes a placeholder or a segment that is about to become node i.
func (b *builder) noteStreamed(i int32, start *startTag) {
	id := b.bytes(start.id)
	number := string(id[2:])
	if b.placeholders == nil {
		b.placeholders, b.segments, b.fallbackEnds = map[string]int32{}, map[int32]int32{}, map[int32]int32{}
	}
	if start.tag == tagTemplate {
		b.placeholders[number] = i
		if last := len(b.boundaries) - 1; last >= 0 && id[0] == 'B' {
			b.boundaries[last] = i
		}
	} else if placeholder := b.placeholders[number]; placeholder != 0 {
		b.segments[placeholder] = i
	} else {
		start.flags |= unplaced
	}
}

// noteBoundary reads a comment from its first character on.
func (b *builder) noteBoundary(comment []byte) {
	last := len(b.boundaries) - 1
	if hasPrefixFold(comment, "$") {
		b.boundaries = append(b.boundaries, 0)
	} else if last >= 0 && hasPrefixFold(comment, "/$") {
		if placeholder := b.boundaries[last]; placeholder != 0 {
			b.fallbackEnds[placeholder] = b.nodes.count
		}
		b.boundaries = b.boundaries[:last]
	}
}

// placeSegments copies the tree, with each segment instead of its placeholder and fallback.
func (b *builder) placeSegments() {
	// A visit copies the siblings from next up to end into the new node parent.
	type visit struct{ next, end, parent int32 }
	old := b.nodes
	moved := make([]int32, old.count)
	b.nodes = chunks[node]{}
	*b.nodes.add() = *old.at(0)
	visits := []visit{{1, old.count, 0}}
	for len(visits) > 0 {
		v := &visits[len(visits)-1]
		if v.next >= v.end {
			b.node(v.parent).end = b.nodes.count
			visits = visits[:len(visits)-1]
			continue
		}
		i := v.next
		v.next = old.at(i).end
		if moved[i] != 0 {
			continue
		}
		if segment := b.segments[i]; segment > i && segment < old.count && moved[segment] == 0 {
			for v.next < min(b.fallbackEnds[i], v.end) && old.at(v.next).end <= segment {
				v.next = old.at(v.next).end
			}
			i = segment
		}
		at := b.nodes.count
		n := b.nodes.add()
		*n, moved[i] = *old.at(i), at
		n.parent = v.parent
		if n.tag == tagStop {
			n.a = moved[n.a]
		} else if n.tag != tagText {
			n.b = moved[n.b]
		}
		visits = append(visits, visit{i + 1, old.at(i).end, at})
	}
	if b.target < old.count {
		b.target = moved[b.target]
	} else {
		b.target = 0
	}
	panels := b.tabOfPanel
	b.tabOfPanel = map[int32]int32{}
	for panel, tab := range panels {
		if max(panel, tab) < old.count {
			b.tabOfPanel[moved[panel]] = moved[tab]
		}
	}
}
