package markdown

import "bytes"

// Highlighters give each line of code an element, and number the lines. These are their conventions.

// isLineClass recognises "line", "cm-line", "codeLine_a1" and the like, as an element's first class.
func isLineClass(class []byte) bool {
	name := class[:find(class[:min(len(class), 32)], 0, ' ')]
	name = name[:find(name, 0, '_')]
	from := len(name) - len("line")
	return from >= 0 && equalFold(name[from:], "line") && (from == 0 || name[from-1] == '-' || name[from] == 'L')
}

// noteLine makes the open element a code block, if it is named as code and start is its first line.
func (b *builder) noteLine(start *startTag) {
	n := b.node(b.current)
	if b.nodes.count-b.current > 2 || b.inCode() || !isLineClass(b.bytes(start.class)) {
		return
	}
	class := b.bytes(b.attributes(n).class)
	if n.tag == tagCode || n.tag == tagDiv && mentions(class, "fragment", "code", "highlight", "cm-content") {
		b.codeFrom = b.current
	}
}

// isLine says whether an element within a code block is one of its lines.
func (p *page) isLine(i int32, n *node) bool {
	if n.tag == tagCode {
		return p.node(n.parent).tag == tagPre && i > n.parent+1 && p.node(i-1).parent != n.parent
	}
	return n.tag.is(block) && !isCell(n) ||
		n.a != 0 && (p.attributes(n).isLine || isLineClass(p.bytes(p.attributes(n).class)))
}

// isLineNumber says whether an element that starts a line of code, or stands beside the code, numbers it.
func (p *page) isLineNumber(i int32, n *node) bool {
	if n.text == 0 || n.a == 0 && n.tag != tagTd {
		return false
	}
	attrs := p.attributes(n)
	isMarked := n.tag == tagTd || attrs.unselectable || attrs.ariaHidden || namesLineNumbers(p.bytes(attrs.class))
	return isMarked && p.firstNumber(i, n) >= 0
}

func namesLineNumbers(class []byte) bool {
	return string(class) == "ln" || string(class) == "lnt" ||
		mentions(class, "lineno", "linenum", "line-num", "line_num", "blob-num", "ln-num", "gutter") ||
		mentions(class, "select-none", "unselectable")
}

// firstNumber returns the first of the consecutive numbers that are all of an element's text, or else -1.
func (p *page) firstNumber(i int32, n *node) int {
	const mostWrappers = 8
	first, count, last := -1, 0, i
	for j := i + 1; j < n.end; j++ {
		child := p.node(j)
		if j-last > mostWrappers {
			return -1
		}
		if child.tag != tagText {
			continue
		}
		for word := range bytes.FieldsSeq(bytes.ReplaceAll(p.textOf(child), []byte("&#160;"), nil)) {
			word = bytes.TrimRight(word, ".:")
			if count == 0 {
				first = number(word, -1)
			}
			if len(bytes.TrimLeft(word, "0123456789")) > 0 || number(word, -1) != first+count {
				return -1
			}
			count, last = count+1, j
		}
	}
	return first
}

// isNumberedCode recognises a table whose first row is line numbers and then code.
func (p *page) isNumberedCode(i int32, table *node) bool {
	const mostWrappers = 4
	for j := i + 1; j < min(table.end, i+mostWrappers); j++ {
		gutter := p.node(j)
		if gutter.tag != tagTd {
			continue
		}
		next, rowEnd := gutter.end, p.node(gutter.parent).end
		if next >= rowEnd || p.node(next).end != rowEnd || table.holds&holdsHeaderCell != 0 {
			return false
		}
		isNamed := gutter.a != 0 && namesLineNumbers(p.bytes(p.attributes(gutter).class))
		if gutter.text == 0 {
			return isNamed
		}
		isOnlyRow := gutter.text+p.node(next).text == table.text
		return (isNamed || isOnlyRow && p.node(next).holds&holdsCode != 0) && p.firstNumber(j, gutter) >= 0
	}
	return false
}

// codeText gathers the text of a code block, without line numbers, buttons, controls and empty lines at its ends.
func (r *renderer) codeText(i int32, n *node) []byte {
	text := r.scratch[:0]
	// The last element that is a line started at lineFrom in text, and ends at the node lineEnd.
	lineFrom, lineEnd := 0, int32(0)
	for j := i + 1; j < n.end; j++ {
		child := r.node(j)
		startsLine := len(text) == 0 || text[len(text)-1] == '\n'
		if j == lineEnd && (!startsLine || len(text) == lineFrom) {
			text, startsLine = append(text, '\n'), true
			if child.tag == tagBr || child.tag == tagText && isLineEnd(r.textOf(child)) {
				continue // the page ends the line too
			}
		}
		switch {
		case child.tag == tagText && (n.tag == tagXmp || n.tag == tagPlaintext):
			text = append(text, r.textOf(child)...)
		case child.tag == tagText:
			text = appendDecoded(text, r.textOf(child), false)
		case child.tag == tagBr:
			text = append(text, '\n')
		case child.tag == tagStop:
		case r.main && child.text < n.text && isCopyButton(child):
			j = child.end - 1
		case startsLine && child.text < n.text && (child.tag != tagTd || j == child.parent+1) &&
			r.isLineNumber(j, child):
			j = child.end - 1
		case r.isLine(j, child):
			if !startsLine {
				text = append(text, '\n')
			}
			lineFrom, lineEnd = len(text), child.end
		}
	}
	r.scratch = text
	return bytes.TrimRight(bytes.TrimLeft(withoutControls(text), "\n"), " \t\n")
}

func isCopyButton(n *node) bool {
	return n.tag == tagButton && n.text <= int32(len("Copy to clipboard")) && n.holds&holdsBlock == 0
}

func isLineEnd(text []byte) bool { return string(text) == "\n" || string(text) == "\r\n" }
