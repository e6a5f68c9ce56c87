package markdown

import (
	"bytes"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/html"
)

// scanner feeds a builder. The lexer reads start tags and their attributes; text, comments and
// scripts, which are most of a page and need only their end found, are skipped much faster with find.
// Tags are found here too, since the lexer alone would swallow the page after an unclosed <svg>.
type scanner struct {
	builder
	input    *parse.Input
	lexer    *html.Lexer
	fragment string
	decoder  decoder
	// others numbers the element names that have no tag of their own.
	others map[string]tag
	// unclosed marks raw-text elements whose end tag is known not to come.
	unclosed [tagOther]bool
}

func parsePage(source []byte, opts Options) *page {
	// The lexer lower-cases names in place and wants room for a final NUL.
	source = append(source[:len(source):len(source)], 0)[:len(source)]
	s := &scanner{input: parse.NewInputBytes(source), fragment: opts.Fragment, others: map[string]tag{}}
	s.showsFields, s.labelled = opts.Fields, map[string]bool{}
	s.lexer = html.NewLexer(s.input)
	s.begin(source)
	textFrom := 0
	for at := find(source, 0, '<'); at+1 < len(source); at = find(source, at, '<') {
		next := source[at+1]
		if !isLetter(next) && next != '/' && next != '!' && next != '?' {
			at++
			continue
		}
		s.text(textFrom, at)
		switch {
		case isLetter(next):
			at = s.startTag(at)
		case next == '/':
			at = s.endTag(at)
		default:
			at = s.declaration(at)
		}
		textFrom = at
	}
	s.text(textFrom, len(source))
	s.finish()
	s.measure()
	return &s.page
}

// name returns the tag whose name starts at from, and where the name ends.
func (s *scanner) name(from int) (tag, int) {
	source, to := s.source, from
	for ; to < len(source); to++ {
		c := source[to]
		if c < 'a' {
			if c == '>' || c == '/' || isSpace(c) {
				break
			}
			source[to] = lower(c)
		}
	}
	name := source[from:to]
	t := knownTag(name)
	if t != tagOther {
		return t, to
	}
	if t, found := s.others[string(name)]; found {
		return t, to
	}
	if next := int(tagOther) + 1 + len(s.others); next < len(traits) {
		t = tag(next)
		s.others[string(name)] = t
	}
	return t, to
}

// after returns the index just past the next '>'.
func (s *scanner) after(from int) int { return min(find(s.source, from, '>')+1, len(s.source)) }

func (s *scanner) endTag(at int) int {
	t, to := s.name(at + 2)
	s.end(t)
	if to < len(s.source) && s.source[to] == '>' {
		return to + 1
	}
	return s.after(to)
}

// declaration skips a comment, doctype or processing instruction. In XHTML, a CDATA section is text.
func (s *scanner) declaration(at int) int {
	const cdata = "<![cdata["
	if hasPrefixFold(s.source[at:], cdata) && hasPrefixFold(s.source, "<?xml") {
		text, _, _ := bytes.Cut(s.source[at+len(cdata):], []byte("]]>"))
		end := at + len(cdata) + len(text)
		s.text(at+len(cdata), end)
		return min(end+len("]]>"), len(s.source))
	}
	if !hasPrefixFold(s.source[at:], "<!--") {
		return s.after(at)
	}
	s.noteBoundary(s.source[at+4:])
	for end := find(s.source, at+4, '>'); end < len(s.source); end = find(s.source, end+1, '>') {
		if string(s.source[end-2:end]) == "--" || end >= at+7 && string(s.source[end-3:end]) == "--!" {
			return end + 1
		}
	}
	return len(s.source)
}

func (s *scanner) startTag(at int) int {
	t, to := s.name(at + 1)
	if t >= tagOther && s.inDrawing() {
		return to // a shape: its attributes are long, and pass as text that nobody sees
	}
	start := startTag{tag: t}
	if to < len(s.source) && s.source[to] == '>' {
		to++
	} else if to = s.readAttributes(&start, to); to < 0 {
		return len(s.source)
	}
	if t.is(rawText) {
		return s.rawElement(&start, to)
	}
	s.start(&start)
	return to
}

// readAttributes reads the rest of a start tag, and returns its end, or -1 if the source ends first.
func (s *scanner) readAttributes(start *startTag, nameEnd int) int {
	// The lexer is shown a neutral name. Given svg, math or xml, it would take all up to a matching end
	// tag as one token, and so lose the rest of a page where that is missing.
	s.source[nameEnd-2], s.source[nameEnd-1] = '<', 'i'
	if nameEnd < len(s.source) && s.source[nameEnd] == '/' && !hasPrefixFold(s.source[nameEnd:], "/>") {
		s.source[nameEnd] = ' '
	}
	s.input.Move(nameEnd - 2 - s.input.Offset())
	s.input.Skip()
	s.lexer.Next()
	for {
		token, _ := s.lexer.Next()
		if token == html.ErrorToken {
			return -1
		}
		end := s.input.Offset()
		if token != html.AttributeToken {
			start.selfClosed = token == html.StartTagVoidToken
			return end
		}
		value := s.lexer.AttrVal()
		at := span{int32(end - len(value)), int32(end)}
		if len(value) > 1 && (value[0] == '"' || value[0] == '\'') {
			at = span{at.from + 1, at.to - 1}
		}
		s.attribute(start, s.lexer.AttrKey(), at)
	}
}

// rawElement handles an element whose content, starting at from, is not markup.
func (s *scanner) rawElement(start *startTag, from int) int {
	t, to := start.tag, from
	if !start.selfClosed && !s.unclosed[t] {
		to = s.rawEnd(t, from)
		if to == len(s.source) && (t == tagTitle || t == tagIframe || t == tagTextarea) {
			// A browser would lose the rest of the page.
			s.unclosed[t], to = true, from
		}
	}
	content := span{int32(from), int32(to)}
	switch t {
	case tagScript:
		if start.isLinkedData {
			s.linkedData = append(s.linkedData, content)
		}
		if !start.isTeX {
			s.scriptBytes += to - from
			s.loadsScript = s.loadsScript || !start.value.empty()
			break
		}
		s.start(&startTag{tag: tagMath, selfClosed: true, attributes: attributes{label: content}})
	case tagTitle:
		if s.title.empty() && s.open[tagSVG] == 0 && s.hiddenFrom == 0 {
			s.title = content
		} else if drawing := s.open[tagSVG]; drawing != 0 && s.hiddenFrom == 0 && s.inCell() {
			s.labelIcon(s.node(drawing), content)
		}
	case tagStyle:
	case tagIframe:
		s.start(start)
		s.end(t)
	default:
		if t == tagTextarea && to-from < proseRun {
			start.holds |= holdsField
		}
		s.start(start)
		s.text(from, to)
		s.end(t)
	}
	return to
}

// rawEnd finds the end tag of a raw-text element. In a script, one that follows "<!--" and "<script"
// is part of the script.
func (s *scanner) rawEnd(t tag, from int) int {
	source := s.source
	if t == tagPlaintext {
		return len(source)
	}
	commentAt, nested := -1, false
	for at := find(source, from, '<'); at+2 < len(source); at = find(source, at+1, '<') {
		switch next := source[at+1]; {
		case next == '/' && s.isNamed(at+2, t):
			if !nested || s.commentEnds(commentAt, at) {
				return at
			}
			commentAt, nested = at, false
		case t != tagScript:
		case next == '!' && hasPrefixFold(source[at:], "<!--"):
			commentAt = at
		case commentAt >= 0 && next|0x20 == 's' && s.isNamed(at+1, t):
			if nested = !s.commentEnds(commentAt, at); nested {
				commentAt = at
			} else {
				commentAt = -1
			}
		}
	}
	return len(source)
}

func (s *scanner) commentEnds(from, to int) bool {
	source := s.source[:to]
	for at := find(source, from+2, '>'); at < to; at = find(source, at+1, '>') {
		if source[at-1] == '-' && source[at-2] == '-' {
			return true
		}
	}
	return false
}

// isNamed says whether the name at from is t's, without changing the source.
func (s *scanner) isNamed(from int, t tag) bool {
	var name [len("textarea") + 1]byte
	for i, c := range s.source[from:min(from+len(name), len(s.source))] {
		if !isLetter(c) {
			return (c == '>' || c == '/' || isSpace(c)) && knownTag(name[:i]) == t
		}
		name[i] = c | 0x20
	}
	return false
}
