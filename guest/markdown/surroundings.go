package markdown

// step is what the walk around an article does with an element.
type step uint8

const (
	lookInside step = iota
	keepWhole
	dropWhole
	// dropUnlessIndex is for links and teasers, which on an index are the content.
	dropUnlessIndex
)

// dropSurroundings drops the teasers, groups of links and labels around an article.
func (a *article) dropSurroundings() {
	var links []*node
	linksText := int32(0)
	for i := int32(1); i < a.nodes.count; {
		n := a.node(i)
		switch a.weigh(i, n) {
		case lookInside:
			i++
			continue
		case dropWhole:
			n.flags |= dropped
		case dropUnlessIndex:
			links = append(links, n)
			if a.contains(a.main, i) {
				linksText += n.text
			}
		}
		i = n.end
	}
	// Where they outweigh the text, it may only introduce them.
	if text := a.node(a.body).text; linksText < text+text/2 {
		for _, n := range links {
			n.flags |= dropped
		}
	}
	a.dropEmptiedHeadings()
	a.subtractDropped()
}

func (a *article) weigh(i int32, n *node) step {
	switch {
	case n.flags&dropped != 0, n.tag == tagText, n.text == 0 && n.holds&holdsImage == 0, i == a.title, i == a.target:
		return keepWhole
	case a.contains(i, a.body), a.contains(i, a.title), n.holds&holdsTarget != 0:
		return lookInside
	case n.tag.is(verbatim), n.tag == tagTable && a.isData(i, n):
		return keepWhole
	case a.contains(a.body, i):
		return a.weighInBody(n)
	case !n.tag.is(block) && n.holds&holdsBlock == 0:
		if a.isLabel(i, n) && a.node(n.b).flags&isProse == 0 {
			return dropWhole
		}
		return keepWhole
	case i < a.body && a.contains(a.story, i) && (i > a.title || a.contains(a.node(a.title).parent, i)):
		return keepWhole // the lead, byline and opening picture
	}
	return a.weighBesideBody(i, n)
}

// weighInBody drops only links that are named as teasers, since others there may be what the text is about.
func (a *article) weighInBody(n *node) step {
	switch {
	case n.holds&holdsHeadline == 0:
		return keepWhole
	case a.declared && mostlyLinks(n) && n.tag.is(block) && a.hintsOf(n)&hintExtra != 0:
		return dropUnlessIndex
	}
	return lookInside
}

func (a *article) weighBesideBody(i int32, n *node) step {
	hints := a.hintsOf(n)
	isLesser := n.text >= proseRun && n.prose < a.node(a.body).prose
	isSidebar := hints&hintSide != 0 && !a.contains(a.story, i) && n.link > n.text/8
	switch {
	case hints&(hintAppendix|hintContent|hintPager) != 0:
		return keepWhole
	case n.holds&(holdsCode|holdsPager) != 0, a.holdsContent(i, n):
		return lookInside
	case isLesser && (isSidebar || hints&hintChrome != 0), a.isLabel(i, n):
		return dropWhole
	case isLesser && hints&hintExtra != 0, a.declared && a.isTeaserGroup(i, n):
		return dropUnlessIndex
	case a.declared && mostlyLinks(n) && n.prose == 0:
		if isTeaser := n.holds&holdsHeadline != 0 && n.holds&holdsImage != 0; isTeaser || a.hasSeveralLinks(i, n) {
			return dropUnlessIndex
		}
		return keepWhole
	}
	return lookInside
}

// isLabel recognises a few words of the site's own: any before the story, and after it those with
// a short link or a button. Deeper in another element they may be a short reply.
func (a *article) isLabel(i int32, n *node) bool {
	return a.declared && n.prose == 0 && n.text < notice && !a.contains(a.story, i) && a.contains(n.parent, a.story) &&
		n.holds&holdsPager == 0 && (i < a.story || n.holds&(holdsLink|holdsControl) != 0 && n.holds&holdsHeadline == 0)
}

// holdsContent looks in an element for comments, notes and the like. Called in document order, it sees each node once.
func (a *article) holdsContent(i int32, n *node) bool {
	if a.foundContent >= i {
		return a.foundContent < n.end
	}
	for a.searched = max(a.searched, i); a.searched < n.end; a.searched++ {
		inner := a.node(a.searched)
		if inner.text == 0 {
			a.searched = inner.end - 1
		} else if hints := a.hintsOf(inner); hints&(hintContent|hintPager) != 0 || hints&hintAppendix != 0 && inner.text >= proseRun {
			a.foundContent = a.searched
			return true
		}
	}
	return false
}

// isTeaserGroup recognises a row of cards, each a headline that links to another page and a few lines at most.
func (a *article) isTeaserGroup(i int32, n *node) bool {
	const longest = 6 * proseRun
	if n.holds&holdsHeadline == 0 {
		return false
	}
	count, text := 0, int32(0)
	for j := i + 1; j < n.end; j = a.node(j).end {
		if card := a.node(j); card.holds&holdsHeadline != 0 && card.text > 0 && card.text-card.link < longest {
			count++
			text += card.text
		}
	}
	return count > 1 && n.text-text < proseRun+text/8
}

// dropEmptiedHeadings drops the short headings after the body whose sections have been dropped.
func (a *article) dropEmptiedHeadings() {
	var waiting *node
	emptied := false
	for i := a.node(a.body).end; i < a.nodes.count; {
		n := a.node(i)
		switch {
		case n.flags&dropped != 0:
			emptied = true
		case n.tag.is(heading) && n.text > 0:
			if waiting != nil && emptied && (n.tag <= waiting.tag || !a.contains(waiting.parent, i)) {
				waiting.flags |= dropped
			}
			if waiting, emptied = n, false; n.tag == tagH1 || n.text > proseRun || n.holds&(holdsTarget|holdsLink) != 0 {
				waiting = nil
			}
		case n.tag == tagText && n.text > 0, n.tag == tagImg, n.tag == tagIframe, n.tag == tagMath:
			waiting = nil
		default:
			i++
			continue
		}
		i = n.end
	}
	if waiting != nil && emptied {
		waiting.flags |= dropped
	}
}
