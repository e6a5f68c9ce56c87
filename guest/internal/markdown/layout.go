package markdown

// layout is a page as main sees it: passages of text, in nested boxes.
type layout struct {
	*page
	passages []passage
	// boxes lie in document order, and the first is the page.
	boxes []box
	// terms holds the words of passages and the names of boxes (terms.go).
	terms []term
	// own is the range of the terms for the page as a whole.
	own span
	// title and description are the words of the page's own.
	title, description wordSet
	// hints gathers those of the names that are being read.
	hints   hint
	scratch []byte
}

// passage is what is kept or dropped as one: the text between two edges of blocks, a code block, or a table of data.
type passage struct {
	// from and to are its range of nodes, and box the innermost that holds it.
	from, to, box int32
	text, link    int32
	holds         holds
	// tag is that of its nearest block.
	tag tag
	// hints are those of its first elements, if it is short.
	hints hint
	wording
}

// box is an element with text, together with those inside it that have no less.
type box struct {
	element, parent int32
	// first and end are its range of passages.
	first, end int32
	names      span
	// within is what the box and those around it are.
	within place
	// shape is the same for boxes with the same tag and class in such a parent, as posts and cards are.
	shape uint32
	// kind is like shape, but the same only where all boxes around are alike too.
	kind  uint32
	hints hint
	// isUnplaced marks a streamed segment that has no place in the page.
	isUnplaced bool
	// own is what the box itself is. isNamed says that it has a class, or a tag that names a part of a text.
	own     place
	isNamed bool
}

// family is the same for the boxes of one shape in one parent.
func (b *box) family() uint32 { return b.shape*hashFactor + uint32(b.parent) }

// place is a set of the kinds of element that say what their text is for.
type place uint16

const (
	inNavigation place = 1 << iota
	inHeader
	inFooter
	inAside
	inForm
	inMain
	inArticle
	inItem
	inQuotation
	inRevealed
	inUnspoken
	inControl
	// inLinks is navigation proper, where inNavigation also takes in banners and dialogs.
	inLinks
	inAlert
	inNote
)

var placeOfTag = [256]place{
	tagNav: inNavigation | inLinks, tagSearch: inNavigation, tagHeader: inHeader, tagFooter: inFooter,
	tagAside: inAside, tagForm: inForm, tagMain: inMain, tagArticle: inArticle,
	tagLi: inItem, tagDd: inItem, tagDt: inItem,
	tagBlockquote: inQuotation, tagFigure: inQuotation, tagButton: inControl, tagLabel: inControl, tagSelect: inControl,
	tagNoscript: inUnspoken, tagVideo: inUnspoken, tagAudio: inUnspoken,
}

var placeOfRole = [256]place{
	roleMain: inMain, roleNavigation: inNavigation | inLinks, roleChrome: inNavigation, roleAside: inAside,
	roleNote: inNote, roleAlert: inAlert,
}

func (p *page) placeOf(n *node) place {
	attrs := p.attributes(n)
	found := placeOfTag[n.tag] | placeOfRole[attrs.role]
	if n.flags&revealed != 0 {
		found |= inRevealed
	}
	if attrs.ariaHidden {
		found |= inUnspoken
	}
	return found
}

// mostPassages bounds the time and memory that judging takes. Few pages but whole books have more.
const mostPassages = 20_000

// layOut divides a page, and reports false if it has too many parts.
func (p *page) layOut() (*layout, bool) {
	guess := min(p.nodes.count/4, mostPassages) + 1
	l := &layout{
		page: p, passages: make([]passage, 0, guess), boxes: make([]box, 1, guess), terms: make([]term, 0, 16*guess),
	}
	l.readOwn()
	// open is the innermost box, and edge the node at which the last passage can no longer grow.
	open, edge := int32(0), int32(0)
	for i := int32(1); i < p.nodes.count; {
		for open != 0 && p.node(l.boxes[open].element).end <= i {
			l.boxes[open].end = int32(len(l.passages))
			open = l.boxes[open].parent
		}
		if max(len(l.passages), len(l.boxes)/2) > mostPassages {
			return nil, false
		}
		n := p.node(i)
		isBox := n.tag.is(block|apart) || n.holds&holdsBlock != 0
		switch {
		case !isBox && i < edge:
			l.passages[len(l.passages)-1].add(n)
		case n.text == 0:
			edge = 0
		case !isBox:
			parent := p.node(n.parent)
			l.startPassage(i, n, open, p.node(parent.b).tag)
			edge = parent.end
		default:
			open, edge = l.enterBox(i, n, open), 0
			if !p.isIndivisible(i, n) {
				i++
				continue
			}
			l.startPassage(i, n, open, n.tag)
		}
		i = n.end
	}
	for ; open != 0; open = l.boxes[open].parent {
		l.boxes[open].end = int32(len(l.passages))
	}
	l.boxes[0].end = int32(len(l.passages))
	for i := range l.passages {
		l.readPassage(&l.passages[i])
	}
	return l, true
}

// isIndivisible says whether a part of an element would pass for the whole, or could not be written alone.
func (p *page) isIndivisible(i int32, n *node) bool {
	return n.tag.is(verbatim) || n.tag == tagSelect || n.tag == tagMath || p.hasSource(n) ||
		n.tag == tagTable && (p.isNumberedCode(i, n) || p.isData(i, n))
}

func (l *layout) startPassage(i int32, n *node, box int32, t tag) {
	l.passages = append(l.passages, passage{from: i, box: box, tag: t})
	l.passages[len(l.passages)-1].add(n)
}

func (p *passage) add(n *node) {
	p.to, p.text, p.link = n.end, p.text+n.text, p.link+n.link
	p.holds |= n.holds | holdsOf[n.tag]
}

// enterBox returns the box of an element within the box open.
func (l *layout) enterBox(i int32, n *node, open int32) int32 {
	if around := &l.boxes[open]; open == 0 || n.text < l.node(around.element).text {
		at := int32(len(l.terms))
		l.boxes = append(l.boxes, box{
			element: i, parent: open, first: int32(len(l.passages)), names: span{at, at}, within: around.within,
			shape: around.shape << 16, kind: around.kind,
		})
		open = int32(len(l.boxes) - 1)
	}
	b := &l.boxes[open]
	b.own |= l.placeOf(n)
	b.within |= b.own
	b.isNamed = b.isNamed || n.tag == tagSection || n.tag == tagArticle || !l.attributes(n).class.empty()
	l.hints = 0
	name := l.readNames(n, nameTerms)
	b.shape, b.kind = b.shape&^0xffff|(b.shape*31+name)&0xffff, (b.kind^name)*hashFactor
	b.hints, b.isUnplaced = b.hints|l.hints, b.isUnplaced || n.flags&unplaced != 0
	b.names.to = int32(len(l.terms))
	return open
}
