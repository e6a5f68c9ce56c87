package markdown

import "bytes"

// verdict is what an element's markup says about it.
type verdict uint8

const (
	content verdict = iota
	// likelyChrome would be chrome if it stood alone. Repeated, it is a part of each post or result.
	likelyChrome
	chrome
)

// notice is the length in bytes up to which text is a notice or a menu rather than content.
const notice = 300

// suspect is an element that is not plainly content.
type suspect struct {
	*node
	verdict verdict
	alike   *group
}

// group sums the suspects that have one tag and class.
type group struct{ count, text int32 }

// dropChrome drops what the markup calls chrome.
func (s *selection) dropChrome() {
	const several = 3
	suspects, lost := s.findSuspects(), int32(0)
	for _, e := range suspects {
		if e.alike.count < several || e.verdict == chrome && e.alike.text < s.text/2 {
			e.flags |= dropped
			lost += e.text
		}
	}
	// Where next to nothing would be left, the page is an index and its links are the content.
	if left := s.text - lost; left < proseRun && lost > 4*left && !s.keepsParagraph() {
		for _, e := range suspects {
			e.flags &^= dropped
		}
	}
	s.subtractDropped()
}

// findSuspects returns the outermost suspects within main, and drops those outside it.
func (s *selection) findSuspects() (suspects []suspect) {
	groups := map[string]*group{}
	var key []byte
	sectionEnd := int32(0)
	for i := int32(1); i < s.nodes.count; {
		n := s.node(i)
		if n.tag == tagText || n.text == 0 && n.holds&holdsImage == 0 {
			i = n.end
			continue
		}
		v := s.judge(i, n, i < sectionEnd)
		switch {
		case v == content && (n.tag.is(verbatim) || n.tag == tagCode):
			s.dropFromCode(i, n)
		case v == content:
			if n.tag == tagArticle || n.tag == tagSection || n.tag == tagBlockquote || n.tag == tagFigure || i == s.main {
				sectionEnd = max(sectionEnd, n.end)
			}
			i++
			continue
		case !s.contains(s.main, i):
			n.flags |= dropped
		default:
			key = append(append(key[:0], byte(n.tag)), s.bytes(s.attributes(n).class)...)
			alike := groups[string(key)]
			if alike == nil {
				alike = &group{}
				// Elements that only their ids mark out are not alike.
				if len(key) > 1 || n.tag != tagDiv {
					groups[string(key)] = alike
				}
			}
			alike.count++
			alike.text += n.text
			suspects = append(suspects, suspect{n, v, alike})
		}
		i = n.end
	}
	return suspects
}

// dropFromCode drops a code block's buttons and line numbers. Its other names are a highlighter's tokens.
func (s *selection) dropFromCode(i int32, n *node) {
	for j := i + 1; j < n.end; j++ {
		child := s.node(j)
		if child.tag == tagButton || child.tag == tagSpan && bytes.HasPrefix(s.bytes(s.attributes(child).class), []byte("lineno")) {
			child.flags |= dropped
		}
	}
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

// judge weighs an element's tag, role and names. inSection says that it lies within an article,
// section or the like, to which a header, footer or aside then belongs.
func (s *selection) judge(i int32, n *node, inSection bool) verdict {
	switch n.tag {
	case tagSelect:
		return chromeIf(n.text > notice)
	case tagVideo, tagAudio:
		return chromeIf(n.link == 0 && n.text < notice) // "Your browser cannot play this"
	case tagNoscript:
		return chromeIf(n.text > 0 && n.text < s.text/4 && s.text > 2*notice)
	case tagForm:
		if s.isSideForm(n) {
			return chrome
		}
	case tagNav, tagSearch, tagHeader, tagFooter, tagAside:
	case tagTr, tagTh, tagH1, tagH2, tagH3, tagH4, tagH5, tagH6:
		return content
	default:
		if n.a == 0 {
			return content
		}
	}
	hints, role := s.hintsOf(n), s.attributes(n).role
	if hints == 0 && role == roleNone && (n.tag == tagDiv || !n.tag.is(block)) || s.isProtected(i, n, hints) {
		return content
	}
	switch {
	case n.tag == tagNav, n.tag == tagSearch, role == roleNavigation:
		return chrome
	case s.holdsTitle(i, n), role == roleNote:
		return content
	case role == roleChrome:
		return chrome
	case hints&hintChrome == 0 && (n.tag == tagHeader || n.tag == tagFooter || n.tag == tagAside || role == roleAside):
		if s.belongsToText(i, n, inSection) {
			return content
		}
		return likelyChrome
	}
	return s.judgeNames(i, n, hints, inSection)
}

// isSideForm recognises a form for comments, a newsletter or signing in, on a page that is about something else.
func (s *selection) isSideForm(n *node) bool {
	return n.holds&(holdsField|holdsTarget|holdsH1|holdsMain) == holdsField && n.text < 5*notice &&
		s.prose-n.prose > max(notice, n.prose)
}

func chromeIf(condition bool) verdict {
	if condition {
		return chrome
	}
	return content
}

// isProtected says whether an element stays whatever it is called.
func (s *selection) isProtected(i int32, n *node, hints hint) bool {
	switch {
	case n.holds&(holdsTarget|holdsValue) != 0, s.contains(i, s.main):
		return true
	case !s.contains(s.main, i):
		return false
	case n.prose > s.prose/2 && n.text > s.text/3 && (n.prose > notice || n.holds&holdsHeading != 0):
		return true // a wrapper, or an element that was never closed
	case s.main != 0 && n.text > s.text/2 && s.prose-n.prose < notice:
		return true // most of what the page declares as its content
	case n.text < notice && n.end > i+1 && (n.holds&holdsPager != 0 || (hints|s.hintsOf(s.node(i+1)))&hintPager != 0):
		return true // the way to the rest of the content
	}
	return hints&hintContent != 0
}

// belongsToText tells the header, footer or aside of a text from the site's.
func (s *selection) belongsToText(i int32, n *node, inSection bool) bool {
	switch {
	case n.tag == tagHeader:
		return inSection || s.contains(s.main, i) && n.holds&holdsHeading != 0 && !mostlyLinks(n)
	case n.tag == tagFooter:
		return inSection && (!mostlyLinks(n) || n.text < proseRun)
	case mostlyLinks(n):
		return false
	case n.parent != 0 && s.node(n.parent).flags&hasProse != 0:
		return true
	}
	// A short aside that is a child of main, and so beside the article, is a sidebar.
	return inSection && (n.parent != s.main || n.prose > 0)
}

// judgeNames weighs the words in an element's names against what it holds.
func (s *selection) judgeNames(i int32, n *node, hints hint, inSection bool) verdict {
	switch {
	case hints&(hintLinks|hintPart|hintSide|hintChrome|hintNumbers) == 0:
		return content
	case !s.contains(s.main, i):
		return chrome
	case hints&hintNumbers != 0 && s.onlyDigits(i, n):
		return chrome
	case n.tag == tagA:
		return chromeIf(hints&hintLinks != 0 && s.node(n.b).flags&isProse == 0 && hasPrefixFold(s.bytes(s.attributes(n).value), "#"))
	case n.holds&holdsBlock == 0 && (n.tag == tagTd || n.tag == tagDt || !n.tag.is(block) && s.node(n.b).flags&isProse != 0):
		return content // in a sentence or a table, a name tells of the subject rather than the element
	case hints&hintLinks != 0 && n.text < notice && n.text < s.text/2 && n.link > n.text/8 && n.holds&holdsTable != 0 && s.hasSeveralLinks(i, n):
		return chrome // previous, up and next, with their titles
	case n.text > s.text/2 && s.prose-n.prose < notice, n.holds&(holdsCode|holdsHeaderCell) != 0 && !mostlyLinks(n):
		return content
	case hints&hintChrome != 0 && n.prose < 2*notice && (n.holds&(holdsLink|holdsControl) != 0 || hints&hintAdvert != 0 && n.prose == 0):
		return chrome
	case hints&hintLinks != 0 && mostlyLinks(n):
		return chrome
	case mostlyLinks(n) && (hints&hintSide != 0 || n.holds&holdsHeading == 0 || s.hasSeveralLinks(i, n)):
		return likelyChrome
	case hints&hintSide != 0 && !inSection && n.prose <= s.prose/4 && s.prose > 0 && s.node(n.parent).flags&hasProse == 0:
		return likelyChrome
	}
	return content
}

// onlyDigits looks at the start of an element, which is enough to tell a column of line numbers.
func (s *selection) onlyDigits(i int32, n *node) bool {
	const enough = 8
	for j := i + 1; j < min(n.end, i+enough); j++ {
		if child := s.node(j); child.tag == tagText {
			text := trim(s.textOf(child))
			for _, c := range text[:min(len(text), enough)] {
				if !isDigit(c) && !isSpace(c) {
					return false
				}
			}
		}
	}
	return n.prose == 0 || n.holds&holdsCode != 0
}

// hintsOf reads an element's class, and its id unless that may be made from a heading or name a definition.
func (s *selection) hintsOf(n *node) hint {
	if n.tag == tagText || n.tag == tagStop || n.a == 0 {
		return 0
	}
	attrs := s.attributes(n)
	hints := hintsIn(s.bytes(attrs.class))
	if attrs.id.empty() || n.tag != tagDiv && n.tag != tagUl && n.tag != tagTable && n.tag != tagTd {
		return hints
	}
	if n.holds&holdsHeading != 0 && hasPrefixFold(s.bytes(attrs.class), "sect") {
		return hints
	}
	return hints | hintsIn(s.bytes(attrs.id))
}
