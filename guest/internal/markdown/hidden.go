package markdown

import "airlock/guest/internal/markup"

// A page hides three things that are content: what a control opens, such as a tab's panel or an accordion's
// answer; a footnote; and a whole text that waits for a script to show it. All else that is hidden stays out.

// concealed is the open hidden block that may turn out to be the page's text.
type concealed struct {
	// element is zero when none is open.
	element int32
	// before is the builder's state outside it.
	before progress
}

// hiddenText is a closed block that had some prose.
type hiddenText struct{ element, prose int32 }

// controls remembers the tabs and buttons that open something.
type controls struct {
	// byID gives a control by its own id and by that of what it opens.
	byID map[string]int32
	// tabs holds those of the last row of tabs whose panels are yet to come.
	tabs []int32
	// closed is the last control that says that it is closed.
	closed int32
}

// noteControl remembers element i if it opens something.
func (b *builder) noteControl(i int32, start *startTag) {
	if start.isClosed {
		b.closed = i
	}
	if start.role == roleTab {
		if last := len(b.tabs) - 1; last >= 0 && !b.isSameRow(b.tabs[last], i) {
			b.tabs = nil
		}
		b.tabs = append(b.tabs, i)
		b.rememberControl(start.id, i)
	}
	b.rememberControl(start.opens, i)
}

func (b *builder) rememberControl(id span, i int32) {
	const most = 10_000
	if !id.empty() && len(b.byID) < most {
		b.byID[string(b.bytes(id))] = i
	}
}

func (b *builder) isSameRow(tab, other int32) bool {
	first, second := b.node(tab).parent, b.node(other).parent
	return first == second || b.node(first).parent == b.node(second).parent
}

// tabOf finds the tab of a panel: by their ids, or else by their order.
func (b *builder) tabOf(panel *startTag) (tab int32) {
	if len(b.tabs) > 0 {
		tab, b.tabs = b.tabs[0], b.tabs[1:]
	}
	for _, id := range [...]span{panel.labelledBy, panel.id} {
		if named := b.byID[string(b.bytes(id))]; named != 0 {
			return named
		}
	}
	return tab
}

// opensOnRequest says whether a hidden block is one that the reader can open in its place.
func (b *builder) opensOnRequest(start *startTag) bool {
	switch {
	case start.role == roleTabPanel:
		return true
	case start.role == roleNavigation, start.role == roleChrome:
		return false
	case b.byID[string(b.bytes(start.id))] != 0, b.followsClosedControl():
		return true
	}
	class := b.bytes(start.class)
	return mentions(class, "accordion", "collaps", "faq", "answer", "tab-pane", "tabpanel",
		"tab-content", "tabcontent") ||
		mentions(b.bytes(b.attributes(b.node(b.current)).class), "accordion", "faq")
}

// isFootnote says whether a hidden element is named as a footnote, or lies right within one.
func (b *builder) isFootnote(start *startTag) bool {
	if t := start.tag; t != tagSpan && t != tagDiv && t != tagAside && t != tagP && t < tagOther {
		return false
	}
	isNamed := func(attrs *attributes) bool {
		return attrs.role == roleNote || hasPrefixFold(b.bytes(attrs.id), "footnote") ||
			mentions(b.bytes(attrs.class), "footnote", "sidenote", "marginnote", "endnote", "fn-text", "fn-content")
	}
	parent := b.node(b.current)
	return isNamed(&start.attributes) || !parent.tag.is(block) && isNamed(b.attributes(parent))
}

// followsClosedControl says whether nothing but white space has come since a closed control ended.
func (b *builder) followsClosedControl() bool {
	if b.closed == 0 || b.closed >= b.nodes.count || b.closed == b.current {
		return false
	}
	end := b.node(b.closed).end
	return end > b.closed && (end == b.nodes.count || end == b.nodes.count-1 && b.node(end).text == 0)
}

// conceal starts to read a hidden block as if it were shown.
func (b *builder) conceal(i int32) {
	b.concealed = concealed{i, b.progress}
	b.progress = progress{}
}

// endConcealed closes that block, and forgets it unless it has some sentences.
func (b *builder) endConcealed() {
	i, prose := b.concealed.element, b.prose
	b.progress, b.concealed = b.concealed.before, concealed{}
	if prose >= 2*proseRun {
		b.hiddenTexts = append(b.hiddenTexts, hiddenText{i, prose})
		return
	}
	b.forget(i)
}

// forget removes the nodes from i on.
func (b *builder) forget(i int32) {
	b.nodes.count, b.target = i, min(b.target, i)
	if b.lastItem >= i {
		b.lastItem = 0
	}
	if b.closed >= i {
		b.closed = 0
	}
}

// settleHiddenTexts shows those that have most of the page's prose, and blanks the others.
func (b *builder) settleHiddenTexts() {
	for _, hidden := range b.hiddenTexts {
		n := b.node(hidden.element)
		if role := b.attributes(n).role; hidden.prose > 2*b.prose && role != roleChrome && role != roleNavigation {
			n.flags |= revealed
			b.hasParagraph = true
			continue
		}
		for j, end, parent := hidden.element, n.end, n.parent; j < end; j++ {
			*b.node(j) = node{tag: tagVoid, parent: parent, end: j + 1, b: b.node(parent).b}
		}
	}
}

// enterSpan reports whether a span is read, and sets it apart from its neighbours if need be.
func (r *renderer) enterSpan(i int32, n *node) bool {
	attrs := r.attributes(n)
	audience := markup.AudienceOf(asString(r.bytes(attrs.class)), r.inCell)
	if audience == markup.Nobody || audience == markup.ScreenReaders && r.hasVisibleTwin(i, n) {
		return false
	}
	if audience == markup.ScreenReaders || attrs.isLine {
		r.separate(gapSpace)
		r.spacedSpan = i
	}
	return true
}

// hasVisibleTwin says whether an aria-hidden element with words stands beside element i.
func (r *renderer) hasVisibleTwin(i int32, n *node) bool {
	const mostNodes = 32
	isBlank := func(j int32) bool {
		return r.node(j).tag == tagText && r.node(j).text == 0 && r.node(j).parent == n.parent
	}
	isTwin := func(j int32) bool {
		twin := r.node(j)
		return j != n.parent && twin.parent == n.parent && twin.tag != tagText && twin.tag != tagStop &&
			twin.end-j <= mostNodes && r.attributes(twin).ariaHidden && markup.HasWords(string(r.appendPlain(nil, j)))
	}
	before, after := i-1, n.end
	if before > n.parent && isBlank(before) {
		before--
	}
	for before > n.parent && r.node(before).parent != n.parent && i-before < mostNodes {
		before = r.node(before).parent
	}
	if after < r.nodes.count && isBlank(after) {
		after++
	}
	return isTwin(before) || after < r.nodes.count && isTwin(after)
}

// writeTabLabel starts a panel with the text of its tab.
func (r *renderer) writeTabLabel(i int32, n *node) {
	const longest, mostNodes = 80, 32
	tab := r.tabOfPanel[i]
	if tab == 0 || tab >= i || n.text == 0 {
		return
	}
	label := r.node(tab)
	isJustWritten := label.end >= i-1 && label.flags&dropped == 0 && r.node(label.parent).text == label.text+n.text
	if isJustWritten || label.tag == tagText || label.end > min(i, tab+mostNodes) || label.text > longest {
		return
	}
	r.scratch = r.appendPlain(r.scratch[:0], tab)
	r.changeStyle(bold, 1)
	r.text(r.scratch)
	r.changeStyle(bold, -1)
	r.separate(gapBlock)
}
