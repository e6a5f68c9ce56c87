package markdown

// The model judges each passage by itself, and has learned from references that leave out much that a reader
// needs. These rules keep a part from passing for the whole.

// isPossible says whether a passage has enough of a chance for its likes or its neighbours to speak for it.
func (c *choice) isPossible(i int) bool { return c.chances[i] >= c.least/3 }

func (c *choice) complete() {
	c.keepSiblings()
	c.keepLead()
	c.keepGrid()
	c.keepLikes()
	c.keepGaps()
	c.keepWholeLists()
	if c.isForeign() {
		c.keepAllInText()
	}
	c.settleRepeats()
	c.keepLabels()
}

// keepSiblings keeps the posts, answers or sections that are of one kind with a kept one of some length.
func (c *choice) keepSiblings() {
	kept, found := c.keptBefore(), newTally(len(c.boxes))
	for i := 1; i < len(c.boxes); i++ {
		b := &c.boxes[i]
		text := c.node(b.element).text
		if b.isNamed && b.end-b.first > 1 && text >= 2*proseRun && kept[b.end]-kept[b.first] > text/2 {
			*found.of(b.family()) = 1
		}
	}
	end := int32(0)
	for i := 1; i < len(c.boxes); i++ {
		b := &c.boxes[i]
		if b.first < end || c.groups[i].siblings < 2 || *found.of(b.family()) == 0 || kept[b.end] > kept[b.first] {
			continue
		}
		for j := b.first; j < b.end; j++ {
			c.kept[j] = !c.isMarked(int(j)) && c.isPossible(int(j))
		}
		end = b.end
	}
}

// keepLead keeps the top heading, and the first sentence and the first price that closely follow it.
func (c *choice) keepLead() {
	const near = 8
	title := int(c.title)
	if c.passages[title].tag != tagH1 || c.isMarked(title) {
		return
	}
	c.kept[title] = true
	hasPrice, hasProse := false, false
	for i := title + 1; i < min(title+near, len(c.kept)); i++ {
		if p := &c.passages[i]; !c.isMarked(i) {
			c.kept[i] = c.kept[i] || p.hasPrice && !hasPrice || c.isProse(i) && !hasProse
			hasPrice, hasProse = hasPrice || p.hasPrice, hasProse || c.isProse(i)
		}
	}
}

// keepGrid keeps the names and prices of cards between the top heading and the longest text, which is about them.
func (c *choice) keepGrid() {
	const several = 3
	end := c.title + 1
	for i := 1; i < len(c.boxes); i++ {
		b, g := &c.boxes[i], &c.groups[i]
		from, to := &c.sums[b.first], &c.sums[b.end]
		isCard := g.siblings >= several && b.end-b.first > 1 && c.node(b.element).link > 0 && to.prices > from.prices
		isBeforeText := b.end <= c.boxes[c.core].end && from.prose-c.sums[c.title].prose < c.total().prose/4
		if !isCard || !isBeforeText || g.isMarked || b.first < end {
			continue
		}
		for j := b.first; j < b.end; j++ {
			c.kept[j] = c.kept[j] || j == b.first || c.passages[j].hasPrice || c.passages[j].tag.is(heading)
		}
		end = b.end
	}
}

// keepLikes keeps a part of every post, result or card, where it is kept of half of them.
func (c *choice) keepLikes() {
	lead := newTally(len(c.kept))
	for i := range c.passages {
		*lead.of(c.boxes[c.passages[i].box].kind) += 2*int32(bit(c.kept[i])) - 1
	}
	for i := range c.passages {
		c.kept[i] = c.kept[i] || *lead.of(c.boxes[c.passages[i].box].kind) >= 0 && c.isPossible(i)
	}
}

// keepGaps keeps what stands between kept passages in a box that is mostly kept, and code or a table beside one.
func (c *choice) keepGaps() {
	kept := c.keptBefore()
	for i := range c.passages {
		p := &c.passages[i]
		if c.kept[i] || c.isMarked(i) {
			continue
		}
		parent := &c.boxes[c.boxes[p.box].parent]
		isData := p.holds&(holdsCode|holdsTable) != 0 && p.link < p.text-p.text/4
		isBetween := kept[parent.first] < kept[i] && kept[i] < kept[parent.end]
		isMostlyKept := kept[parent.end]-kept[parent.first] > 2*(c.node(parent.element).text/3)
		c.kept[i] = isData && kept[parent.first] < kept[parent.end] || isBetween && isMostlyKept && c.isPossible(i)
	}
}

// keepWholeLists keeps every item of a list of which a fifth is kept.
func (c *choice) keepWholeLists() {
	kept := c.keptBefore()
	for i := range c.passages {
		if p := &c.passages[i]; !c.kept[i] && (p.tag == tagLi || p.tag == tagDt || p.tag == tagDd) {
			list := &c.boxes[c.boxes[p.box].parent]
			c.kept[i] = kept[list.end]-kept[list.first] > c.node(list.element).text/5
		}
	}
}

// keepAllInText keeps all but links from the top heading to just after the longest text.
func (c *choice) keepAllInText() {
	const after = 3
	core := &c.boxes[c.core]
	first := core.first
	if c.passages[c.title].tag.is(heading) {
		first = min(first, c.title)
	}
	for i := int(first); i < min(int(core.end)+after, len(c.kept)); i++ {
		c.kept[i] = c.kept[i] || !c.isMarked(i) && c.passages[i].link <= c.passages[i].text/2
	}
}

// settleRepeats is for text that is kept earlier too. In a place of the same kind it describes another thing, so
// a sentence stays. Elsewhere it is a copy for another size of screen or a quotation, and a box of nothing else goes.
func (c *choice) settleRepeats() {
	const sure = 0.7
	// firsts gives the number, from 1, of the first kept passage with each text.
	firsts := newTally(len(c.kept))
	// copied sums the kept copies before each passage.
	copied := make([]int32, len(c.kept)+1)
	for i := range c.passages {
		p := &c.passages[i]
		copied[i+1] = copied[i]
		number := firsts.of(p.hash)
		if *number == 0 {
			*number = int32(bit(c.kept[i])) * int32(i+1)
			continue
		}
		switch first := &c.passages[*number-1]; {
		case first.hash != p.hash || first.text != p.text:
		case c.boxes[first.box].kind == c.boxes[p.box].kind:
			c.kept[i] = c.kept[i] || c.isProse(i)
		case c.kept[i] && c.chances[i] < sure && p.holds&(holdsCode|holdsTable) == 0:
			copied[i+1] += p.text
		}
	}
	kept, end := c.keptBefore(), int32(0)
	for i := range c.boxes {
		b := &c.boxes[i]
		text := copied[b.end] - copied[b.first]
		if b.first >= end && text >= proseRun && text == kept[b.end]-kept[b.first] {
			clear(c.kept[b.first:b.end])
			end = b.end
		}
	}
}

// keepLabels keeps what says what a kept passage is: the heading just before it, and who wrote a post.
func (c *choice) keepLabels() {
	for i := len(c.kept) - 2; i >= 0; i-- {
		p := &c.passages[i]
		if p.tag.is(heading) && c.kept[i+1] && c.boxes[c.boxes[p.box].parent].end > int32(i+1) && !c.isMarked(i) {
			c.kept[i] = true
		}
	}
	kept := c.keptBefore()
	for i := 1; i < len(c.boxes); i++ {
		b := &c.boxes[i]
		first := &c.passages[b.first]
		isLabel := first.text < proseRun && c.boxes[first.box].within&(inControl|inNavigation) == 0
		if isLabel && c.groups[i].siblings > 1 && kept[b.end]-kept[b.first] >= proseRun {
			c.kept[b.first] = true
		}
	}
}
