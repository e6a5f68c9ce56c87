package markdown

// choice is which passages of a page to keep.
type choice struct {
	*evidence
	// chances gives the model's chance that each passage is content.
	chances []float32
	kept    []bool
	// least is the chance from which a passage is kept for its own sake.
	least float32
}

// fewPassages is the size up to which a page is judged by its markup alone. The model has seen few such pages,
// and there is little to gain on them.
const fewPassages = 60

// choose keeps what is likely enough, and then what a reader of that must not lose (complete.go).
func (e *evidence) choose(scores []int32) *choice {
	c := &choice{evidence: e, chances: make([]float32, len(scores)), kept: make([]bool, len(scores))}
	for i, score := range scores {
		c.chances[i] = chanceOf(score)
	}
	if len(scores) > fewPassages && c.keepLikely() {
		c.complete()
	} else {
		c.keepUnmarked()
	}
	if c.isArticle() {
		c.dropComments()
	}
	c.keepWarnings()
	c.keepPrice()
	c.keepAskedFor()
	return c
}

// keepLikely keeps what the model expects to be content, and asks less while next to nothing is kept. It reports
// false if that is still so, or if it is little of a page without sentences, which is an index or an app.
func (c *choice) keepLikely() bool {
	const lowest, enough = 0.02, 2 * proseRun
	var kept, unmarked int32
	for least := max(c.leastChance(), lowest); kept < enough && least >= lowest; least /= 2 {
		kept, unmarked, c.least = 0, 0, least
		for i, chance := range c.chances {
			isSuspect := c.isMarked(i) || c.boxes[c.passages[i].box].within&inControl != 0
			c.kept[i] = chance >= least && !isSuspect || chance >= 2*least
			kept += int32(bit(c.kept[i])) * c.passages[i].text
			unmarked += int32(bit(!c.isMarked(i))) * c.passages[i].text
		}
	}
	return kept >= enough && (kept > unmarked/3 || c.total().prose > 0)
}

// leastChance is the chance from which keeping a passage is expected to raise the page's F1 plus its weighted
// recall. It is 0.41 on the clearest page, and the less sure the model is of a page, the more is kept.
func (c *choice) leastChance() float32 {
	const recallWorth, usual, clearest = 0.8, 0.3, 1.15
	least := float32(0.2)
	for range 2 {
		var content, kept, both float32 = 1, 1, 1
		for i, chance := range c.chances {
			text := float32(c.passages[i].text)
			content += chance * text
			if chance >= least {
				kept, both = kept+text, both+chance*text
			}
		}
		f1 := 2 * both / (content + kept)
		least = f1 / (2 + (1+kept/content)*recallWorth/2)
	}
	// Where the model is unsure, it is wrong about many passages at once.
	least *= min(least/usual, clearest)
	if c.isForeign() {
		return least / 1.25 // the model is surer than it should be
	}
	return least
}

// keepUnmarked goes by the markup alone.
func (c *choice) keepUnmarked() {
	kept := int32(0)
	for i := range c.kept {
		c.kept[i] = !c.isMarked(i) && !c.isInMenu(i)
		kept += int32(bit(c.kept[i])) * c.passages[i].text
	}
	// Where all is navigation, the page is an index.
	if kept == 0 || kept < proseRun && c.total().prose == 0 && !c.shown.hasParagraph {
		c.keep(0, int32(len(c.kept)))
	}
}

// isInMenu says whether a passage is one of several links and nothing else, away from a long text.
func (c *choice) isInMenu(i int) bool {
	const several = 3
	b, core := &c.boxes[c.boxes[c.passages[i].box].parent], &c.boxes[c.core]
	n, top := c.node(b.element), core.first
	if c.passages[c.title].tag.is(heading) {
		top = min(top, c.title)
	}
	isInText := top <= b.first && b.first < core.end || b.within&inArticle != 0 ||
		b.within&inMain != 0 && !equalFold(c.bytes(c.meta[propertyType]), "article")
	return b.end-b.first >= several && n.link == n.text && !isInText && c.total().prose >= longText
}

// isArticle says that the page is read for one long text, and not for the discussion under it.
func (c *choice) isArticle() bool {
	isCalledOne := equalFold(c.bytes(c.meta[propertyType]), "article")
	if c.kinds[forumPage] > -weightUnit || c.kinds[articlePage] < weightUnit && !isCalledOne || c.showsFields {
		return false
	}
	prose := int32(0)
	for i := range c.passages {
		if g := &c.groups[c.passages[i].box]; !g.isInComments && !g.isMarked {
			prose += c.sums[i+1].prose - c.sums[i].prose
		}
	}
	return prose >= longText
}

// dropComments drops a whole thread, of which the model would keep what reads most like a forum.
func (c *choice) dropComments() {
	for i := range c.passages {
		c.kept[i] = c.kept[i] && !c.groups[c.passages[i].box].isInComments
	}
}

// keepAskedFor keeps the fields that are shown, the way to the next page, what is named as needed, and the
// fragment's target.
func (c *choice) keepAskedFor() {
	for i := range c.passages {
		p := &c.passages[i]
		if p.holds&holdsValue != 0 {
			c.keep(int32(max(i-1, 0)), int32(i+1)) // with its label
		}
		c.kept[i] = c.kept[i] || p.holds&holdsPager != 0
	}
	end := int32(0)
	for i := range c.boxes {
		b := &c.boxes[i]
		n := c.node(b.element)
		isPart := n.text < c.node(0).text/2 && (b.within&(inHeader|inFooter) == 0 || b.within&inArticle != 0)
		isNeeded := b.hints&hintNeeded != 0 || b.own&inNote != 0 || b.hints&hintPager != 0 && n.text < 3*proseRun
		if b.first >= end && (b.isUnplaced || isNeeded && isPart) {
			c.keep(b.first, b.end)
			end = b.end
		}
	}
	if c.target != 0 {
		c.keepTarget()
	}
}

// keepTarget keeps the element that the fragment names. For a heading or a mere place, that is the rest of its parent.
func (c *choice) keepTarget() {
	n := c.node(c.target)
	for n.parent != 0 && (n.text == 0 || n.tag.is(heading) || !n.tag.is(block)) {
		n = c.node(n.parent)
	}
	end := n.end
	if n.text > c.node(0).text/2 && n.holds&holdsH1 != 0 {
		end = 0 // the likes of "#top" name the whole page
	}
	isFirst := true
	for i := range c.passages {
		if p := &c.passages[i]; p.to > c.target && (isFirst || p.from < end) {
			c.kept[i], isFirst = true, false
		}
	}
}

func (c *choice) keep(first, end int32) {
	for i := first; i < end; i++ {
		c.kept[i] = true
	}
}

// keptBefore sums the text that is kept before each passage, and in all.
func (c *choice) keptBefore() []int32 {
	sums := make([]int32, len(c.kept)+1)
	for i, kept := range c.kept {
		sums[i+1] = sums[i] + int32(bit(kept))*c.passages[i].text
	}
	return sums
}
