package markdown

import (
	"bytes"
	"strings"
)

// writeCodeBlock writes an element's text between fences, with its white space.
func (r *renderer) writeCodeBlock(i int32, n *node) {
	text := r.codeText(i, n)
	if len(trim(text)) == 0 {
		return
	}
	if r.inCell || r.oneLine {
		r.writeCode(text)
		r.separate(gapBlock)
		return
	}
	r.headingLevel = 0
	if len(r.containers) > 0 {
		// An indent that ran out inside the block would end it.
		if cost := (bytes.Count(text, []byte("\n")) + 4) * (len(r.indent) +
			10*(len(r.containers)-r.started)); cost >= r.spare {
			r.spare, r.started = 0, len(r.containers)
		}
	}
	fence := strings.Repeat("`", max(3, longestRun(text, '`')+1))
	r.startLine()
	r.noteMarks()
	r.reserve(len(text) + 2*len(fence))
	r.out = append(append(r.out, fence...), r.language(i, n)...)
	for from := 0; from <= len(text); {
		to := find(text, from, '\n')
		if from == to {
			r.blankLine()
		} else {
			r.newline()
			r.out = append(r.out, text[from:to]...)
		}
		from = to + 1
	}
	r.newline()
	r.out = append(r.out, fence...)
	r.textAt, r.gap = -1, gapBlock
}

// isListing recognises a web server's directory index: a page that is one <pre> with a link on most
// lines and no highlighting. A code block would lose the addresses.
func (r *renderer) isListing(i int32, n *node) bool {
	if n.link == 0 || n.text <= r.node(0).text/2 {
		return false
	}
	links, lines := 0, 0
	for j := i + 1; j < n.end; j = r.node(j).end {
		switch child := r.node(j); child.tag {
		case tagText:
			lines += bytes.Count(r.textOf(child), []byte("\n"))
		case tagA:
			links++
		case tagImg, tagHr:
		default:
			return false
		}
	}
	return links > lines/2
}

func (r *renderer) writeLines(text []byte) {
	for line := range bytes.Lines(text) {
		r.text(line)
		if line[len(line)-1] == '\n' {
			r.separate(gapLine)
		}
	}
}

// withoutControls turns every line ending into "\n" and removes other controls but the tab, in place.
func withoutControls(text []byte) []byte {
	kept := 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c-' ' >= 0x7f-' ' {
			next := byte(0)
			if i+1 < len(text) {
				next = text[i+1]
			}
			switch {
			case c == '\r' && next != '\n':
				c = '\n'
			case c == 0xc2 && next == 0xa0:
				c, i = ' ', i+1
			case c == 0xc2 && next < 0xa0:
				i++
				continue
			case c < 0x80 && c != '\n' && c != '\t':
				continue
			}
		}
		text[kept] = c
		kept++
	}
	return text[:kept]
}

// language finds a code block's language on its <code>, on itself, or on the two elements around it.
func (r *renderer) language(i int32, n *node) []byte {
	inner := n
	for j := i + 1; j < min(n.end, i+4); j++ {
		if child := r.node(j); child.tag == tagCode {
			inner = child
		}
	}
	parent := r.node(n.parent)
	for _, element := range [...]*node{inner, n, parent, r.node(parent.parent)} {
		if element.tag != tagCode && element.tag != tagPre && element.tag != tagDiv {
			continue
		}
		const longest = 300 // many blocks may share one wrapper
		attrs := r.attributes(element)
		name, class := r.bytes(attrs.value), r.bytes(attrs.class)
		if len(name) == 0 {
			name = languageInClass(class[:min(len(class), longest)])
		}
		if isLanguage(name) {
			return name
		}
	}
	return nil
}

// languageInClass knows the conventions of the HTML standard and of the common highlighters.
func languageInClass(class []byte) []byte {
	for from := 0; from < len(class); from = find(class, from, ' ') + 1 {
		for _, prefix := range [...]string{
			"language-", "lang-", "highlight-source-", "highlight-", "brush: ", "brush:", "sourcecode ",
		} {
			if hasPrefixFold(class[from:], prefix) {
				name := class[from+len(prefix):]
				return bytes.TrimSuffix(name[:find(name, 0, ' ')], []byte(";"))
			}
		}
	}
	return nil
}

func isLanguage(name []byte) bool {
	const longest = 24
	if len(name) == 0 || len(name) > longest || string(name) == "default" || string(name) == "none" {
		return false
	}
	for _, c := range name {
		if !isAlnum(c) && strings.IndexByte("+#-_.", c) < 0 {
			return false
		}
	}
	return true
}
