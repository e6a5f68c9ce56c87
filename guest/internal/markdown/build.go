package markdown

// builder grows a page from tags and text, closing elements where browsers would. The open elements
// are current and its ancestors; a deeper one has a higher index, so each question of scope is a comparison.
type builder struct {
	page
	current int32
	// open is the innermost open element with each tag, or zero.
	open [256]int32
	// hiddenFrom is the outermost open hidden element, or zero.
	hiddenFrom int32
	// lastItem is the list item that closed last.
	lastItem int32
	// codeFrom is the open element whose children are lines of code, or zero.
	codeFrom int32

	progress
	concealed   concealed
	hiddenTexts []hiddenText
	controls
	stream
}

// progress is what the builder has counted of the visible text.
type progress struct {
	// inLine says that something has come since the last edge of a block, so that white space counts.
	inLine bool
	// plainRun and linkRun count the text since that edge, and prose all that read as sentences.
	plainRun, linkRun, prose int32
	// noscriptText counts the text in <noscript>, and hasParagraph says that a <p> elsewhere had some.
	noscriptText int
	hasParagraph bool
}

// proseRun is the length in bytes from which a run of text reads as a sentence rather than a label.
// Scripts that need fewer characters for a sentence spend more bytes on each.
const proseRun = 80

func (b *builder) begin(source []byte) {
	b.source, b.byID, b.tabOfPanel = source, map[string]int32{}, map[int32]int32{}
	b.nodes.add()
	b.attrs.add()
}

func (b *builder) finish() {
	b.closeInside(0)
	b.endRun()
	b.node(0).end = b.nodes.count
	b.settleHiddenTexts()
	if len(b.segments) > 0 {
		b.placeSegments()
	}
	b.shown = b.progress
}

func (b *builder) inDrawing() bool {
	return b.open[tagSVG] != 0 && b.open[tagSVG] > max(b.open[tagSVGText], b.open[tagForeignObject])
}

func (b *builder) inCode() bool {
	return b.open[tagPre]|b.open[tagXmp]|b.open[tagTextarea]|b.open[tagPlaintext]|b.codeFrom != 0
}

func (b *builder) inCell() bool { return b.open[tagTd]|b.open[tagTh] != 0 }

// labelIcon gives an element in a table's cell the description that stands for it if it has no text.
func (b *builder) labelIcon(n *node, label span) {
	if n.a == 0 {
		n.a = b.attrs.count
		*b.attrs.add() = attributes{}
	}
	if attrs := b.attributes(n); attrs.label.empty() {
		attrs.label = label
		n.holds |= holdsImage
	}
}

func (b *builder) text(from, to int) {
	if from == to || b.hiddenFrom != 0 || b.inDrawing() {
		return
	}
	visible := trim(b.source[from:to])
	size := int32(len(visible))
	if size == 0 && (!b.inLine && !b.inCode() || b.open[tagMath] != 0 || b.current == b.codeFrom && b.codeFrom != 0) {
		return
	}
	if string(visible) == "&nbsp;" || string(visible) == "\u00a0" {
		size = 0
	}
	n := b.nodes.add()
	*n = node{tag: tagText, parent: b.current, end: b.nodes.count, a: int32(from), b: int32(to), text: size}
	b.inLine = true
	if size == 1 && visible[0] == '=' {
		n.holds = holdsEquals
	}
	if link := b.open[tagA]; link != 0 && b.node(link).flags&linked != 0 {
		n.link = size
		b.linkRun += size
	} else {
		b.plainRun += size
	}
	if b.open[tagNoscript] != 0 {
		b.noscriptText += int(size)
	} else if b.open[tagP] != 0 && size > 0 {
		b.hasParagraph = true
	}
}

// endRun credits the text since the last edge of a block to its block, if it reads as prose.
func (b *builder) endRun() {
	if b.plainRun >= proseRun {
		b.creditRun()
	}
	b.inLine, b.plainRun, b.linkRun = false, 0, 0
}

// creditRun is apart so that endRun is inlined.
func (b *builder) creditRun() {
	if b.plainRun > b.linkRun/2 {
		b.node(b.node(b.current).b).prose += b.plainRun
		b.prose += b.plainRun
	}
}

func (b *builder) start(start *startTag) {
	t := start.tag
	switch t {
	case tagIgnored:
		if !start.class.empty() {
			b.bodyClass = start.class
		}
		return
	case tagVoid:
		return
	case tagBase:
		if b.base.empty() {
			b.base = start.value
		}
		return
	case tagMeta:
		if start.property == propertyRefresh && b.open[tagNoscript] != 0 {
			return
		}
		b.noteMeta(start)
		if start.property != propertyRefresh {
			return
		}
	case tagInput:
		b.node(b.current).holds |= start.holds & holdsField
		if b.showsFields && start.field != fieldHidden {
			b.showField(start)
		} else if start.field != fieldBox || b.open[tagLi] == 0 {
			return
		}
	case tagSelect:
		if b.showsFields {
			b.showField(start)
		}
	case tagAnnotation:
		start.hidden = !start.isTeX
	case tagDialog:
		start.hidden = true
	}
	b.closeImplied(t)
	b.push(start)
	// XHTML closes any element with "/>". In HTML that is a slip, which on a link would lose its address.
	if t.is(void) || start.selfClosed && start.flags&linked == 0 {
		b.pop()
	}
}

func (b *builder) push(start *startTag) {
	t, i := start.tag, b.nodes.count
	hidden := (start.hidden || t.is(unseen)) && !start.shown
	if hidden && b.hiddenFrom == 0 && b.isFootnote(start) {
		hidden, start.flags = false, start.flags|revealed
	}
	if hidden && b.hiddenFrom == 0 && t.is(block) && !t.is(void) && t != tagDialog {
		if b.opensOnRequest(start) {
			hidden, start.flags = false, start.flags|revealed
		} else if b.concealed.element == 0 && b.open[tagTable] <= max(b.open[tagTd], b.open[tagTh]) {
			hidden = false
			b.conceal(i)
		}
	}
	if start.isStreamed && !hidden && b.hiddenFrom|b.concealed.element == 0 {
		b.noteStreamed(i, start)
	}
	if !start.class.empty() && (t == tagDiv || t == tagSpan && b.node(b.current).tag == tagCode) && b.hiddenFrom == 0 {
		b.noteLine(start)
	}
	nearestBlock := b.node(b.current).b
	if t.is(block | apart) {
		if !hidden && b.hiddenFrom == 0 {
			b.endRun()
		}
		nearestBlock = i
	} else if t == tagImg || t == tagMath || t == tagMathJax || start.isFormula {
		b.inLine = true
	}
	n := b.nodes.add()
	*n = node{tag: t, flags: start.flags, holds: start.holds, parent: b.current, end: b.open[t], b: nearestBlock}
	b.current, b.open[t] = i, i
	if hidden && b.hiddenFrom == 0 {
		b.hiddenFrom = i
	}
	if b.hiddenFrom != 0 {
		if start.holds&holdsTarget != 0 {
			b.target = b.hiddenFrom // whatever comes next
		}
		return
	}
	if start.holds&holdsTarget != 0 {
		b.target = i
	}
	if start.role == roleTabPanel {
		b.tabOfPanel[i] = b.tabOf(start)
	} else if (start.role == roleTab || start.isClosed || !start.opens.empty()) && b.concealed.element == 0 {
		b.noteControl(i, start)
	}
	if t == tagA {
		start.label = start.spoken
	}
	if t == tagMain || start.role == roleMain {
		n.holds |= holdsMain
	}
	if start.flags&linked != 0 {
		n.holds |= holdsLink
	}
	if t == tagMath && !start.label.empty() {
		n.text = start.label.to - start.label.from
	} else if start.isFormula || t == tagMathJax {
		n.text = 1 // it may be drawn without any
	}
	if start.holds&holdsValue != 0 {
		n.text, b.inLine = 1, true
	}
	if !start.empty() {
		n.a = b.attrs.count
		*b.attrs.add() = start.attributes
	}
	if !start.spoken.empty() && (t == tagSVG || t == tagSpan || t == tagI) && b.inCell() {
		b.labelIcon(n, start.spoken)
	}
}

// pop closes the current element, and forgets it if it is hidden.
func (b *builder) pop() {
	i := b.current
	n := b.node(i)
	if n.tag.is(block|apart) && b.hiddenFrom == 0 {
		b.endRun()
	}
	if n.flags&stopped == 0 {
		b.open[n.tag] = n.end
	}
	b.current, n.end = n.parent, b.nodes.count
	switch {
	case i == b.hiddenFrom:
		b.forget(i)
		b.hiddenFrom = 0
	case i == b.concealed.element:
		b.endConcealed()
	case i == b.codeFrom:
		n.tag, b.codeFrom = tagPre, 0
	case n.tag == tagLi && b.hiddenFrom == 0:
		b.lastItem = i
	}
}

func (b *builder) closeInside(i int32) {
	for b.current > i {
		b.pop()
	}
}

// closeWithin closes element i, if it is open inside scope.
func (b *builder) closeWithin(i, scope int32) {
	if i <= scope {
		return
	}
	b.closeInside(i - 1)
	for b.node(b.current).flags&stopped != 0 {
		b.pop()
	}
}

// scope is the innermost element that end tags do not reach out of.
func (b *builder) scope() int32 {
	return max(b.open[tagTd], b.open[tagTh], b.open[tagTable], b.open[tagTemplate])
}

// closeImplied closes what a start tag ends.
func (b *builder) closeImplied(t tag) {
	if b.inDrawing() && t != tagA && t != tagSVG && t != tagSVGText && t != tagForeignObject {
		b.closeWithin(b.open[tagSVG], 0)
	}
	if t.is(block) && t != tagTextarea {
		scope := b.scope()
		if b.open[tagSelect]|b.open[tagDatalist]|b.open[tagMath] != 0 {
			b.closeWithin(max(b.open[tagSelect], b.open[tagDatalist], b.open[tagMath]), scope)
		}
		if b.open[tagP] != 0 && (t == tagP || b.open[tagA] < b.open[tagP]) {
			b.closeWithin(b.open[tagP], max(scope, b.open[tagButton], b.open[tagForeignObject]))
		}
	}
	switch t {
	case tagA, tagButton, tagOption:
		if b.open[t] != 0 {
			b.end(t)
		}
	case tagRt, tagRp:
		if open := b.node(b.current).tag; open == tagRt || open == tagRp {
			b.pop()
		}
	case tagLi:
		b.closeWithin(b.open[tagLi], max(b.scope(), b.open[tagUl], b.open[tagOl]))
	case tagDt, tagDd:
		b.closeWithin(max(b.open[tagDt], b.open[tagDd]), max(b.scope(), b.open[tagDl]))
	case tagUl, tagOl:
		b.reopenItem()
	case tagH1, tagH2, tagH3, tagH4, tagH5, tagH6:
		if b.node(b.current).tag.is(heading) {
			b.pop()
		}
	case tagTable, tagCaption, tagThead, tagTbody, tagTr, tagTd, tagTh:
		b.closeTablePart(t)
	}
}

// reopenItem puts a list that directly follows an item into that item, where browsers seem to show it.
func (b *builder) reopenItem() {
	item := b.node(b.lastItem)
	if item.tag == tagLi && item.parent == b.current && item.end == b.nodes.count {
		b.current, item.end, b.open[tagLi] = b.lastItem, b.open[tagLi], b.lastItem
	}
}

func (b *builder) closeTablePart(t tag) {
	table := b.open[tagTable]
	if table <= b.open[tagTemplate] {
		return
	}
	switch t {
	case tagTable:
		if max(b.open[tagTd], b.open[tagTh], b.open[tagCaption]) < table {
			b.closeWithin(table, 0)
		}
	case tagCaption, tagThead, tagTbody:
		b.closeInside(table)
	case tagTr:
		b.closeInside(max(table, b.open[tagThead], b.open[tagTbody]))
	default:
		b.closeInside(max(table, b.open[tagThead], b.open[tagTbody], b.open[tagTr]))
		if b.open[tagTr] < table {
			b.push(&startTag{tag: tagTr})
		}
	}
}

func (b *builder) end(t tag) {
	i, scope := b.open[t], b.scope()
	switch {
	case t == tagTemplate:
		scope = 0
	case t == tagTable:
		scope = b.open[tagTemplate]
	case t == tagTd || t == tagTh || t == tagTr || t == tagThead || t == tagTbody:
		scope = max(b.open[tagTable], b.open[tagTemplate])
	case t.is(heading):
		i = max(b.open[tagH1], b.open[tagH2], b.open[tagH3], b.open[tagH4], b.open[tagH5], b.open[tagH6])
	case t == tagBr || t == tagP && i <= scope:
		b.start(&startTag{tag: t, selfClosed: true})
		return
	case t == tagLi:
		scope = max(scope, b.open[tagUl], b.open[tagOl])
	case i > scope && i < b.node(b.current).b && !t.is(block|spaced) && t != tagSVG:
		b.stop(i)
		return
	}
	b.closeWithin(i, scope)
}

// stop ends the effect of an inline element while a block inside it goes on. It closes with that block.
func (b *builder) stop(i int32) {
	n := b.node(i)
	n.flags |= stopped
	b.open[n.tag] = n.end
	marker := b.nodes.add()
	*marker = node{tag: tagStop, parent: b.current, end: b.nodes.count, a: i}
}
