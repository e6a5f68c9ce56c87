package markdown

import "bytes"

// article is a page with one clear text. What lies around that text needs less evidence against it
// than on other pages (surroundings.go).
type article struct {
	*selection
	// body holds the running text, title is its top heading or zero, and story holds both.
	body, title, story int32
	// declared says that the page itself calls the text an article.
	declared bool
	// searched is how far holdsContent has looked, and foundContent its last find.
	searched, foundContent int32
}

// findArticle reports whether the page has one clear text.
func (s *selection) findArticle() (a article, found bool) {
	const (
		enough           = 12 * proseRun // less may be the introduction to a list
		enoughIfDeclared = 5 * proseRun
	)
	a = article{selection: s, body: s.longestText(), declared: s.saysArticle()}
	for i := a.body; i > s.main; i = s.node(i).parent {
		if s.continuesBeside(i) {
			a.body = s.node(i).parent
		}
	}
	a.findTitle()
	a.findStory()
	prose := s.node(a.body).prose
	// Text that comes before every top heading is more likely a notice.
	titleFollows := a.title == 0 && s.nextH1(0) < s.nodes.count
	return a, a.body != 0 && !titleFollows && (prose >= enough || a.declared && prose >= enoughIfDeclared)
}

// longestText finds the element with the most prose in paragraphs of its own, comments aside.
func (s *selection) longestText() (best int32) {
	most := int32(0)
	for i := s.main; i < s.node(s.main).end; {
		n := s.node(i)
		if n.prose <= most || n.tag == tagP || n.holds&holdsH1 == 0 && s.hintsOf(n)&hintAppendix != 0 {
			i = n.end
			continue
		}
		own := n.prose
		for j := i + 1; j < n.end; j = s.node(j).end {
			if child := s.node(j); child.tag != tagP && child.tag != tagPre && child.tag != tagBlockquote {
				own -= child.prose
			}
		}
		if own > most {
			best, most = i, own
		}
		i++
	}
	return best
}

// continuesBeside says whether the text in an element goes on in its parent: in paragraphs, or in
// a sibling like it, as sections and posts do.
func (s *selection) continuesBeside(i int32) bool {
	n := s.node(i)
	if n.tag == tagLi || n.tag == tagDd || n.parent != 0 && n.tag != tagArticle && s.node(n.parent).flags&hasProse != 0 {
		return true
	}
	class := s.bytes(s.attributes(n).class)
	first := firstName(class)
	for j := n.parent + 1; j < s.node(n.parent).end; j = s.node(j).end {
		sibling := s.node(j)
		if j == i || sibling.tag != n.tag || sibling.text == 0 {
			continue
		}
		other := s.bytes(s.attributes(sibling).class)
		if len(class) == 0 {
			if len(other) == 0 && (sibling.prose > 0 || n.tag != tagDiv) {
				return true
			}
		} else if bytes.Equal(class, other) || sibling.link < sibling.text/3 && bytes.Equal(first, firstName(other)) {
			return true
		}
	}
	return false
}

func firstName(class []byte) []byte { return class[:find(class, 0, ' ')] }

// findTitle takes the last top heading before the body, unless that is a much shorter label.
func (a *article) findTitle() {
	for i := a.nextH1(0); i < a.node(a.body).end; i = a.nextH1(a.node(i).end) {
		if a.title == 0 || i < a.body && a.node(i).text > a.node(a.title).text/2 {
			a.title = i
		}
	}
}

// nextH1 finds the first top heading from node i on, or else the end of the page.
func (s *selection) nextH1(i int32) int32 {
	for i < s.nodes.count {
		switch n := s.node(i); {
		case n.text == 0, n.tag != tagH1 && n.holds&holdsH1 == 0:
			i = n.end
		case n.tag == tagH1:
			return i
		default:
			i++
		}
	}
	return i
}

// findStory takes the innermost element with both title and body, or the <article> around that.
func (a *article) findStory() {
	for a.story = a.body; !a.contains(a.story, a.title); {
		a.story = a.node(a.story).parent
	}
	for i := a.body; i != 0; i = a.node(i).parent {
		if a.node(i).tag == tagArticle {
			if a.declared = true; a.title == 0 || i < a.story {
				a.story = i
			}
			return
		}
	}
}
