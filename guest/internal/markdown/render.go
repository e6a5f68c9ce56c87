package markdown

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// renderer walks a page and tells a writer what it finds.
type renderer struct {
	*page
	writer
	main, noAddresses bool
	resolver          resolver
	decoder           decoder
	scratch           []byte
	address           []byte
	table             table
	// lists holds the open lists, as far as they are indented.
	lists []list
	// indented holds the elements that opened the writer's containers.
	indented []int32
	// heading and link are the open elements of those kinds, or zero.
	heading, link int32
	// lastImage is the address of the image that ends at lastImageEnd.
	lastImage    []byte
	lastImageEnd int
	// spacedSpan is the open span that stands apart from its neighbours, or zero.
	spacedSpan int32
	// linkEnd is the node after the last link that had text.
	linkEnd int32
	// formulaEnd is the node after the last formula.
	formulaEnd int32
	// skipped is the flag of the nodes that are not written, or zero.
	skipped flags
	// listing is the <pre> that is written as lines of links, or zero.
	listing int32
	// openAnchors holds the anchors of the open blocks. The last definition ends at termsEnd, in termsList.
	openAnchors         []openAnchor
	termsList, termsEnd int32
}

type list struct {
	element    int32
	next, step int
	// itemEnd is the length of the output when the last item with text ended.
	itemEnd int
}

func render(p *page, opts Options) *renderer {
	r := &renderer{
		page: p, main: opts.Main, noAddresses: opts.NoAddresses, resolver: newResolver(opts.URL, p.bytes(p.base)),
		skipped: dropped,
	}
	root := p.node(0)
	r.writer = writer{
		out:   make([]byte, 0, int(root.text)+3*int(root.link)+1024),
		spare: 2*len(p.source) + 256<<10,
		gap:   gapBlock, textAt: -1, marks: marks{fragmentAt: -1},
	}
	r.writeTitle()
	r.walk(1, root.end)
	r.finish()
	return r
}

// finish ends the last line, and places the marks that still wait.
func (r *renderer) finish() {
	r.endLine()
	r.wantFragment = false
	r.placeMarks(len(r.out))
}

// walk writes the siblings from one node up to another.
func (r *renderer) walk(from, to int32) {
	if from == to {
		return
	}
	p := r.page
	top := p.node(from).parent
	for i, open := from, top; ; {
		for open != top {
			n := p.node(open)
			if n.end > i {
				break
			}
			r.leave(open, n)
			open = n.parent
		}
		if len(r.openAnchors) > 0 {
			r.endAnchors(i)
		}
		if i >= to {
			return
		}
		n := p.node(i)
		holdsFragment := i <= p.target && p.target < n.end && r.fragmentAt < 0
		if holdsFragment && (i == p.target || n.flags&dropped != 0 || n.tag.is(verbatim)) {
			r.wantFragment = true
			r.markHere()
		}
		switch {
		case r.isBetweenCells(n):
		case n.flags&r.skipped != 0:
			r.skip(n)
		case n.tag == tagText && r.listing != 0 && n.parent == r.listing:
			r.writeLines(r.decoder.decode(p.textOf(n), false))
		case n.tag == tagText:
			r.text(r.decoder.decode(p.textOf(n), false))
		case r.enter(i, n):
			open = i
			i++
			continue
		}
		i = n.end
	}
}

// writeTitle starts with the title, unless a heading says the same.
func (r *renderer) writeTitle() {
	title := collapse(appendDecoded(nil, r.bytes(r.title), false))
	if len(title) > 0 && !r.repeatsTitle(title) {
		r.headingLevel = 1
		r.text(title)
		r.headingLevel, r.gap = 0, gapBlock
	}
}

// repeatsTitle looks for the title in the first heading and the first few top headings. A title often
// adds the site's name before or after it. Main takes any top heading that is more than a name for the title.
func (r *renderer) repeatsTitle(title []byte) bool {
	const most, longest, headline = 4, 400, 20
	title = bytes.ToLower(title[:min(len(title), longest)])
	for i, seen := int32(1), 0; i < r.nodes.count && seen < most; {
		n := r.node(i)
		isCandidate := n.tag == tagH1 || seen == 0 && n.tag.is(heading)
		switch {
		case n.flags&dropped != 0, n.text == 0:
		case isCandidate:
			seen++
			text := bytes.ToLower(bytes.TrimRight(cutAt(r.appendPlain(nil, i), longest), "¶# "))
			// A short heading that only ends the title is the site's name.
			isHeadline := r.main && n.tag == tagH1 && len(text) >= headline
			isInTitle := startsWithWords(title, text) || len(text) > len(title)/2 && bytes.Contains(title, text)
			if len(text) > 0 && (isHeadline || isInTitle || bytes.HasPrefix(text, title)) {
				return true
			}
		case n.holds&holdsH1 != 0, seen == 0 && n.holds&holdsHeading != 0:
			i++
			continue
		}
		i = n.end
	}
	return false
}

// startsWithWords says whether title is text, and then a sign before whatever follows.
func startsWithWords(title, text []byte) bool {
	rest, found := bytes.CutPrefix(title, text)
	next, _ := utf8.DecodeRune(trim(rest))
	return found && !unicode.IsLetter(next) && !unicode.IsDigit(next)
}

// skip leaves an element out, but not the end of a style or a link that it may hold.
func (r *renderer) skip(n *node) {
	if n.tag == tagStop {
		r.endInline(n.a, r.node(n.a))
	}
	r.edge(n)
}

// edge separates an element's text from its neighbours'.
func (r *renderer) edge(n *node) {
	switch {
	case isCell(n) && r.isInlineCell(n), n.tag.is(spaced):
		r.separate(gapSpace)
	case n.tag.is(block):
		r.separate(gapBlock)
	}
}

var styles = [256]style{
	tagB: bold, tagStrong: bold, tagI: italic, tagEm: italic, tagS: struck, tagDel: struck, tagCode: code, tagKbd: code,
}

// enter starts an element, and reports whether to visit its children and then leave it.
func (r *renderer) enter(i int32, n *node) bool {
	if n.a != 0 && n.tag != tagStop {
		r.markAnchor(i, n)
	}
	if n.tag == tagSpan && (r.repeatsFormula(i, n) || n.a != 0 && !r.enterSpan(i, n)) {
		return false
	}
	if n.a != 0 && n.tag != tagStop && r.hasSource(n) {
		r.edge(n)
		r.writeFormula(i, n)
		r.edge(n)
		return false
	}
	if (n.tag == tagSpan && n.a != 0 || n.tag == tagMathJax) && r.isDrawing(i, n) {
		r.writeDrawing(i, n)
		return false
	}
	if r.table.element != 0 && r.enterTablePart(i, n) {
		return true
	}
	if n.tag.is(block | spaced) {
		r.edge(n)
	}
	if n.a != 0 && n.tag != tagStop {
		r.enterRole(i, n)
	}
	switch n.tag {
	case tagStop:
		r.endInline(n.a, r.node(n.a))
	case tagA:
		return r.enterLink(i, n)
	case tagBr:
		r.lineBreak()
	case tagHr:
		r.rule = len(r.containers) == 0 && !r.inCell && !r.oneLine
	case tagImg:
		r.writeImage(n)
	case tagFrame, tagIframe, tagMeta:
		r.writeEmbedded(n)
	case tagInput:
		r.writeInput(n)
	case tagSelect:
		if r.showsFields {
			r.writeChoice(i, n)
			return false
		}
	case tagH1, tagH2, tagH3, tagH4, tagH5, tagH6:
		r.enterHeading(i, n)
	case tagUl, tagOl:
		r.enterList(i, n)
	case tagLi:
		r.enterItem(i, n)
	case tagBlockquote:
		r.indentBy(i, container{number: quotation})
	case tagPre, tagXmp, tagPlaintext, tagTextarea:
		if r.isListing(i, n) {
			r.listing = i
			break
		}
		r.writeCodeBlock(i, n)
		return false
	case tagTable:
		if r.isNumberedCode(i, n) {
			r.writeCodeBlock(i, n)
			return false
		}
		r.enterTable(i, n)
	case tagMath:
		r.writeFormula(i, n)
		return false
	default:
		if !n.tag.is(block) {
			r.enterInline(i, n)
		}
	}
	return true
}

// enterRole writes what an element's ARIA attributes add to its text.
func (r *renderer) enterRole(i int32, n *node) {
	switch attrs := r.attributes(n); {
	case attrs.role == roleTab:
		r.separate(gapSpace)
	case attrs.role == roleTabPanel:
		r.writeTabLabel(i, n)
	case n.text == 0 && !attrs.label.empty() && (n.tag == tagSVG || n.tag == tagSpan || n.tag == tagI):
		r.separate(gapSpace)
		r.text(r.decoder.decode(r.bytes(attrs.label), true))
		r.separate(gapSpace)
	}
}

func (r *renderer) leave(i int32, n *node) {
	if !n.tag.is(block) {
		r.endInline(i, n)
		r.leaveInline(i, n)
		if n.tag.is(spaced) || i == r.spacedSpan {
			r.separate(gapSpace)
		}
		return
	}
	if r.table.element != 0 && r.leaveTablePart(i, n) {
		return
	}
	if i == r.heading {
		r.heading, r.headingLevel, r.oneLine = 0, 0, false
	}
	if last := len(r.indented) - 1; last >= 0 && r.indented[last] == i {
		r.indented = r.indented[:last]
		if n.tag == tagLi && len(r.lists) > 0 && r.started == len(r.containers) {
			r.lists[len(r.lists)-1].itemEnd = len(r.out)
		}
		r.pop()
	}
	if last := len(r.lists) - 1; last >= 0 && r.lists[last].element == i {
		r.lists = r.lists[:last]
	}
	r.edge(n)
}

// styleOf is an element's style. Code around blocks is a slip that would hide their structure.
func styleOf(n *node) style {
	if s := styles[n.tag]; s != code || n.holds&holdsBlock == 0 {
		return s
	}
	return plain
}

// endInline ends an element's link or style, once.
func (r *renderer) endInline(i int32, n *node) {
	if i == r.link {
		r.link = 0
		r.endLink()
	} else if n.flags&styling != 0 {
		n.flags &^= styling
		r.changeStyle(styleOf(n), -1)
	}
}

func (r *renderer) enterHeading(i int32, n *node) {
	const longest = 400 // a longer heading was never closed, and only its first line is one
	if r.heading == 0 && !r.inCell {
		r.heading, r.headingLevel = i, int(n.tag-tagH1)+1
		r.oneLine = n.text < longest && n.holds&(holdsTable|holdsList|holdsCode) == 0
	}
}

func (r *renderer) indentBy(i int32, c container) {
	if r.push(c) {
		r.indented = append(r.indented, i)
	}
}

func (r *renderer) enterList(i int32, n *node) {
	if len(r.lists) > maxNesting {
		return
	}
	l := list{element: i, next: bullet, itemEnd: -1}
	if n.tag == tagOl {
		attrs, first := r.attributes(n), 1
		l.step = 1
		if attrs.reversed {
			l.step, first = -1, 0
			for j := i + 1; j < n.end; j = r.node(j).end {
				if r.node(j).tag == tagLi {
					first++
				}
			}
		}
		l.next = number(r.bytes(attrs.value), first)
	}
	r.lists = append(r.lists, l)
}

func (r *renderer) enterItem(i int32, n *node) {
	item := container{number: bullet}
	if len(r.lists) > 0 {
		l := &r.lists[len(r.lists)-1]
		item.list = l.element
		if l.step != 0 {
			item.number = number(r.bytes(r.attributes(n).value), l.next)
			l.next = max(item.number+l.step, 0)
		}
		// Only a bullet or the number 1 can interrupt a paragraph.
		interrupts := item.number == bullet || item.number == 1
		inItem := len(r.containers) > 0 && r.containers[len(r.containers)-1].number != quotation
		item.tight = l.itemEnd == len(r.out) || inItem && interrupts
	}
	r.indentBy(i, item)
}
