package markdown

import (
	"bytes"
	"slices"
)

// Losing content is much worse than keeping some chrome, so nothing is dropped for lying outside a
// chosen element. An element goes when its markup says that it is chrome (chrome.go), when the page has a clear
// core of prose and the element is a group of links away from it, or when it is a teaser beside an article (article.go).

// selection is the state of keepContent.
type selection struct {
	*page
	// main is the element that the page declares as its main content, or the root.
	main int32
	// text and prose are those of main before anything was dropped.
	text, prose int32
}

// keepContent marks what surrounds the content as dropped, and reports whether any text was.
func (p *page) keepContent() (leftOut, mayLackContent bool) {
	root := p.node(0)
	before, prose := root.text, root.prose
	s := selection{page: p, main: p.declaredMain()}
	s.text, s.prose = p.node(s.main).text, p.node(s.main).prose
	s.dropChrome()
	if core := s.findCore(); core != 0 {
		s.dropLinksAround(core)
	}
	if a, found := s.findArticle(); found {
		a.dropSurroundings()
	}
	return root.text < before, prose-root.prose > max(12*proseRun, root.prose/2)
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

func mostlyLinks(n *node) bool { return n.link > n.text/2 || n.text == 0 && n.holds&holdsLink != 0 }

// findCore finds the element that holds the page's prose, or zero if there is no clear one.
func (s *selection) findCore() int32 {
	const enough = 12 * proseRun // less may be the introduction to a list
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
	// A page that declares its main part is believed, unless it also declares an article there.
	if n := s.node(core); mostlyLinks(n) || n.text < main.text/5 || s.main != 0 && n.tag != tagArticle {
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
	first := firstName(class)
	for j := parent + 1; j < s.node(parent).end; j = s.node(j).end {
		sibling := s.node(j)
		if j == child || sibling.text == 0 {
			continue
		}
		if sibling.tag.is(heading) && j < child {
			return true
		}
		if sibling.tag != n.tag || len(class) == 0 && n.tag != tagSection && n.tag != tagArticle {
			continue
		}
		// Posts share their first class, and differ in those for stripes and states.
		other := s.bytes(s.attributes(sibling).class)
		if bytes.Equal(class, other) || sibling.link < sibling.text-sibling.text/8 && bytes.Equal(first, firstName(other)) {
			return true
		}
	}
	return false
}

// dropLinksAround drops the groups of links that lie outside core, and the labels outside main.
func (s *selection) dropLinksAround(core int32) {
	for i := int32(1); i < s.nodes.count; {
		n := s.node(i)
		inMain := s.contains(s.main, i)
		switch {
		case i == core, n.flags&dropped != 0, n.tag.is(heading), !n.tag.is(block) && n.holds&holdsBlock == 0:
		case s.contains(i, core), n.holds&holdsTarget != 0, n.holds&holdsPager != 0 && inMain, s.holdsTitle(i, n):
			i++
			continue
		case n.tag == tagTable && (n.holds&holdsHeaderCell != 0 || inMain) && s.isData(i, n):
		case !inMain && n.prose == 0 && n.holds&holdsCode == 0 && !s.isBesideTitle(n):
			n.flags |= dropped
		case n.text == 0 && n.holds&holdsLink != 0:
			n.flags |= dropped
		case n.link > n.text-n.text/3 && n.prose < n.text/4:
			if n.link == n.text && s.contains(n.parent, core) || s.hasSeveralLinks(i, n) {
				n.flags |= dropped
			}
		case n.holds&holdsBlock != 0:
			i++
			continue
		}
		i = n.end
	}
	s.subtractDropped()
}

// hasSeveralLinks tells a menu from a byline, or a price beside its link.
func (s *selection) hasSeveralLinks(i int32, n *node) bool {
	const several = 3
	first, _ := slices.BinarySearch(s.links, i)
	return first+several <= len(s.links) && s.links[first+several-1] < n.end
}

// isBesideTitle says whether an element outside main may be the lead or byline of a title that is there too.
func (s *selection) isBesideTitle(n *node) bool {
	return !s.contains(n.parent, s.main) && s.holdsTitle(n.parent, s.node(n.parent))
}

// holdsTitle says whether an element may hold the content's top heading.
func (s *selection) holdsTitle(i int32, n *node) bool {
	return n.holds&holdsH1 != 0 && (s.contains(s.main, i) || s.node(s.main).holds&holdsH1 == 0 && n.text > n.link)
}
