package markdown

import "bytes"

// scanner feeds a builder. Text, comments, scripts and quoted values, which are most of a page, need only their
// end found. A lexer that reads them byte by byte takes several times as long in Wasm.
type scanner struct {
	builder
	fragment string
	decoder  decoder
	// others numbers the element names that have no tag of their own.
	others map[string]tag
	// unclosed marks raw-text elements whose end tag is known not to come.
	unclosed [tagOther]bool
}

func parsePage(source []byte, opts Options) *page {
	s := &scanner{fragment: opts.Fragment, others: map[string]tag{}}
	s.showsFields, s.labelled = opts.Fields, map[string]bool{}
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

// nameEnd puts a name in lower case, and returns its end. stop ends it too.
func (s *scanner) nameEnd(at int, stop byte) int {
	source := s.source
	for ; at < len(source); at++ {
		if c := source[at]; c < 'a' {
			if c == stop || c == '>' || c == '/' || isSpace(c) {
				break
			}
			source[at] = lower(c)
		}
	}
	return at
}

// name returns the tag whose name starts at from, and where the name ends.
func (s *scanner) name(from int) (tag, int) {
	to := s.nameEnd(from, '>')
	name := s.source[from:to]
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
	to = s.readAttributes(&start, to)
	if to < 0 {
		return len(s.source)
	}
	if t.is(rawText) {
		return s.rawElement(&start, to)
	}
	s.start(&start)
	return to
}

// readAttributes reads the rest of a start tag, and returns its end, or -1 if the source ends first.
func (s *scanner) readAttributes(start *startTag, at int) int {
	source := s.source
	for at < len(source) {
		switch c := source[at]; {
		case c == '>':
			return at + 1
		case c == '/' || isSpace(c):
			start.selfClosed = c == '/'
			at++
		default:
			end := s.nameEnd(at+1, '=')
			source[at], start.selfClosed = lower(c), false
			value, next := valueAt(source, end)
			s.attribute(start, source[at:end], value)
			at = next
		}
	}
	return -1
}

// valueAt reads the value, if any, of an attribute whose name ends at from.
func valueAt(source []byte, from int) (value span, end int) {
	equals := skipSpace(source, from)
	if equals == len(source) || source[equals] != '=' {
		return span{int32(from), int32(from)}, from
	}
	from = skipSpace(source, equals+1)
	if from < len(source) && (source[from] == '"' || source[from] == '\'') {
		end = find(source, from+1, source[from])
		return span{int32(from + 1), int32(end)}, end + 1
	}
	end = from
	for end < len(source) && source[end] != '>' && !isSpace(source[end]) {
		end++
	}
	return span{int32(from), int32(end)}, end
}

func skipSpace(source []byte, at int) int {
	for at < len(source) && isSpace(source[at]) {
		at++
	}
	return at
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
			nested = !s.commentEnds(commentAt, at)
			if nested {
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
