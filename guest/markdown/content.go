package markdown

import "bytes"

// Losing content is much worse than keeping some chrome, so nothing is dropped for lying outside a
// chosen element. An element goes when its markup says that it is chrome, or when the page has a clear
// core of prose and the element is a group of links away from it.

// selection is the state of keepContent.
type selection struct {
	*page
	// main is the element that the page declares as its main content, or the root.
	main int32
	// text and prose are those of main before anything was dropped.
	text, prose int32
}

// keepContent marks what surrounds the content as dropped, and reports whether any text was.
func (p *page) keepContent() bool {
	root := p.node(0)
	before := root.text
	s := selection{page: p, main: p.declaredMain()}
	s.text, s.prose = p.node(s.main).text, p.node(s.main).prose
	s.dropChrome()
	if core := s.findCore(); core != 0 {
		s.dropLinksAround(core)
	}
	return root.text < before
}

// declaredMain finds the innermost element that holds all that is marked as main, if that has text.
func (p *page) declaredMain() int32 {
	for i := int32(0); ; {
		n, only := p.node(i), int32(0)
		if i != 0 && (n.tag == tagMain || p.attributes(n).role == roleMain) {
			return i
		}
		for j := i + 1; j < n.end; j = p.node(j).end {
			if child := p.node(j); child.holds&holdsMain != 0 && child.text > 0 {
				if only != 0 {
					return i
				}
				only = j
			}
		}
		if only == 0 {
			return 0
		}
		i = only
	}
}

func (p *page) contains(outer, inner int32) bool { return outer <= inner && inner < p.node(outer).end }

// dropChrome drops what the markup calls chrome. If next to nothing would be left, as on a page that
// is one list of links, the largest such part is the content.
func (s *selection) dropChrome() {
	var largest *node
	var lost int32
	sectionEnd := int32(0)
	for i := int32(1); i < s.nodes.count; {
		n := s.node(i)
		if n.tag == tagText || n.tag == tagStop || n.text == 0 && n.holds&holdsImage == 0 {
			i = n.end
			continue
		}
		if s.isChrome(i, n, i < sectionEnd) {
			n.flags |= dropped
			if s.contains(s.main, i) {
				if lost += n.text; largest == nil || n.text > largest.text {
					largest = n
				}
			}
			i = n.end
			continue
		}
		if n.tag == tagArticle || n.tag == tagSection || n.tag == tagBlockquote || n.tag == tagFigure || i == s.main {
			sectionEnd = max(sectionEnd, n.end)
		}
		if n.tag.is(verbatim) || n.tag == tagCode {
			i = s.skipCode(i, n)
		} else {
			i++
		}
	}
	if left := s.text - lost; largest != nil && left < proseRun && largest.text > 4*left && !s.keepsParagraph() {
		largest.flags &^= dropped
	}
	s.subtractDropped()
}

// skipCode passes over code, where class names are those of a highlighter's tokens.
func (s *selection) skipCode(i int32, n *node) int32 {
	for j := i + 1; j < n.end; j++ {
		child := s.node(j)
		if child.tag == tagButton || child.tag == tagSpan && bytes.HasPrefix(s.bytes(s.attributes(child).class), []byte("lineno")) {
			child.flags |= dropped
		}
	}
	return n.end
}

func (s *selection) keepsParagraph() bool {
	for i := s.main + 1; i < s.node(s.main).end; i++ {
		if n := s.node(i); n.flags&dropped != 0 {
			i = n.end - 1
		} else if n.tag == tagP && n.text > n.link {
			return true
		}
	}
	return false
}

// subtractDropped takes the newly dropped elements out of the sums. A parent follows its children here,
// so owed holds what each open ancestor has yet to lose.
func (s *selection) subtractDropped() {
	type loss struct{ element, text, link, prose int32 }
	var owed []loss
	for i := s.nodes.count - 1; i >= 0; i-- {
		n := s.node(i)
		var l loss
		if last := len(owed) - 1; last >= 0 && owed[last].element == i {
			l, owed = owed[last], owed[:last]
		}
		if n.flags&dropped != 0 {
			l = loss{text: n.text, link: n.link, prose: n.prose}
		}
		if l.text == 0 {
			continue
		}
		n.text, n.link, n.prose = n.text-l.text, n.link-l.link, n.prose-l.prose
		if last := len(owed) - 1; last >= 0 && owed[last].element == n.parent {
			l = loss{text: l.text + owed[last].text, link: l.link + owed[last].link, prose: l.prose + owed[last].prose}
			owed = owed[:last]
		}
		l.element = n.parent
		owed = append(owed, l)
	}
}

func mostlyLinks(n *node) bool { return n.link > n.text/2 }

// isChrome judges an element by its tag, role and names. inSection says that it lies within an article,
// section or the like, to which a header, footer or aside then belongs.
func (s *selection) isChrome(i int32, n *node, inSection bool) bool {
	const longMenu, notice = 300, 300
	if n.holds&holdsTarget != 0 || s.contains(i, s.main) || isCell(n) && n.holds&holdsBlock == 0 || n.tag == tagTr || n.tag.is(heading) {
		return false
	}
	inMain := s.contains(s.main, i)
	if inMain && n.prose > s.prose/2 && n.text > s.text/3 {
		return false // a wrapper, or an element that was never closed
	}
	attrs := s.attributes(n)
	isNavigation := n.tag == tagNav || attrs.role == roleNavigation
	switch {
	case n.tag == tagSelect:
		return n.text > longMenu
	case n.tag == tagVideo || n.tag == tagAudio:
		return true
	case n.tag == tagNoscript:
		return n.text > 0 && n.text < notice && s.text > 2*notice
	case n.a == 0 && !n.tag.is(block):
		return false
	}
	hints := s.hintsOf(i, n)
	switch {
	case hints&(hintContent|hintPager) != 0 && inMain && n.text < s.text/2+notice, attrs.role == roleNote:
		return false
	case n.holds&holdsPager != 0 && inMain && n.text < notice:
		return false
	case s.main != 0 && inMain && n.text > s.text/2:
		return false // the page says that this is its content
	case isNavigation, n.tag == tagSearch:
		return true
	case n.holds&holdsH1 != 0 && inMain:
		return false
	case attrs.role == roleChrome:
		return true
	case n.tag == tagHeader:
		return !inSection && (!inMain || n.prose == 0 && (n.link > 0 || n.holds&holdsHeading == 0))
	case n.tag == tagFooter:
		return !inSection || mostlyLinks(n) && n.text > proseRun
	case n.tag == tagAside || attrs.role == roleAside:
		return !inSection || mostlyLinks(n) || hints&hintChrome != 0
	}
	return s.isNamedChrome(n, hints, inMain, inSection)
}

// isNamedChrome weighs the words in an element's names against what it holds.
func (s *selection) isNamedChrome(n *node, hints hint, inMain, inSection bool) bool {
	if hints&^(hintContent|hintPager) == 0 {
		return false
	}
	if !inMain {
		return true
	}
	if !n.tag.is(block) && n.holds&holdsBlock == 0 {
		// Within a sentence, a name says more about the subject than about the element.
		if around := s.node(n.b); around.prose > 0 && around.holds&holdsBlock == 0 || n.tag == tagA {
			return false
		}
	}
	switch {
	case n.text > s.text/2 && s.prose-n.prose < 3*proseRun:
		return false
	case n.holds&(holdsCode|holdsHeaderCell) != 0 && !mostlyLinks(n):
		return false
	case hints&hintChrome != 0:
		return n.prose < 6*proseRun
	case hints&hintSide != 0 && !inSection:
		return n.prose < s.prose/4 && !s.repeats(n) || mostlyLinks(n)
	}
	return mostlyLinks(n) && !s.repeats(n)
}

// hintsOf reads an element's class, and its id unless that is made from a heading or names a definition.
func (s *selection) hintsOf(i int32, n *node) hint {
	if n.a == 0 {
		return 0
	}
	attrs := s.attributes(n)
	hints := hintsIn(s.bytes(attrs.class))
	if attrs.id.empty() || n.tag != tagDiv && n.tag != tagUl && n.tag != tagTable && n.tag != tagTd && n.tag != tagNav {
		return hints
	}
	if n.holds&holdsHeading != 0 && !mostlyLinks(n) {
		return hints | hintsIn(s.bytes(attrs.id))&hintSide
	}
	return hints | hintsIn(s.bytes(attrs.id))
}

func (s *selection) repeats(n *node) bool { return false }

// findCore finds the element that holds the page's prose, or zero if there is no clear one.
func (s *selection) findCore() int32 {
	const enough = 6 * proseRun
	main := s.node(s.main)
	if main.prose < enough {
		return s.main
	}
	core := s.main
	for {
		n, next := s.node(core), int32(0)
		for j := core + 1; j < n.end && next == 0; j = s.node(j).end {
			if child := s.node(j); child.prose >= main.prose-main.prose/3 {
				next = j
			}
		}
		if next == 0 || n.tag == tagArticle || s.isPartOfText(core, next) {
			break
		}
		core = next
	}
	if n := s.node(core); mostlyLinks(n) || n.text < main.text/5 {
		return s.main
	}
	return core
}

// isPartOfText says whether child is one part of a text that its siblings continue: a paragraph, a
// section among sections, a post among posts.
func (s *selection) isPartOfText(parent, child int32) bool {
	n := s.node(child)
	switch n.tag {
	case tagP, tagPre, tagUl, tagOl, tagDl, tagBlockquote:
		return true
	}
	class := s.bytes(s.attributes(n).class)
	for j := parent + 1; j < s.node(parent).end; j = s.node(j).end {
		sibling := s.node(j)
		if j == child || sibling.text == 0 {
			continue
		}
		if sibling.tag.is(heading) && j < child {
			return true
		}
		if sibling.tag == n.tag && (len(class) > 0 || n.tag == tagSection) && bytes.Equal(class, s.bytes(s.attributes(sibling).class)) {
			return true
		}
	}
	return false
}

// dropLinksAround drops the groups of links that lie outside core.
func (s *selection) dropLinksAround(core int32) {
	for i := int32(1); i < s.nodes.count; {
		n := s.node(i)
		switch {
		case i == core || n.flags&dropped != 0 || !n.tag.is(block) && n.holds&holdsBlock == 0 && n.tag != tagA:
		case s.contains(i, core) || n.holds&holdsTarget != 0 || n.holds&(holdsH1|holdsPager) != 0 && s.contains(s.main, i):
			if !n.tag.is(heading) {
				i++
				continue
			}
		case n.tag == tagA && !s.contains(n.parent, core):
		case n.tag == tagTable && n.holds&holdsHeaderCell != 0 && s.contains(s.main, i):
		case n.link > n.text/3 && n.prose < n.text/3, n.text == 0, !s.contains(s.main, i) && n.prose == 0 && n.holds&holdsH1 == 0:
			n.flags |= dropped
		case n.holds&holdsBlock != 0:
			i++
			continue
		}
		i = n.end
	}
	s.subtractDropped()
}
