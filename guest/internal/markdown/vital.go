package markdown

import "bytes"

// A page often puts what a reader most needs beside its text, where the model has learned to see clutter. These
// rules keep it wherever it stands, but for menus.

// keepWarnings keeps short notices that the markup or their first words call a warning or a correction.
func (c *choice) keepWarnings() {
	const shortest = 20
	for i := 1; i < len(c.boxes); i++ {
		b := &c.boxes[i]
		n := c.node(b.element)
		isWarning := b.own&inAlert != 0 || b.hints&hintWarning != 0
		if isWarning && shortest <= n.text && n.text < longText && b.hints&hintNotice == 0 &&
			b.within&(inLinks|inForm|inUnspoken) == 0 {
			c.keep(b.first, b.end)
		}
	}
	for i := range c.passages {
		p := &c.passages[i]
		isLabel := p.text < shortest
		if c.kept[i] || p.text >= longText || c.boxes[p.box].within&(inLinks|inControl) != 0 ||
			p.link > p.text/2 && (isLabel || int32(i) > c.title) || !c.readsAsWarning(p) {
			continue
		}
		c.keep(int32(i), int32(min(i+1+int(bit(isLabel || p.tag.is(heading))), len(c.kept))))
	}
}

// readsAsWarning looks at a passage's first words. Some are a warning only where they come first.
func (l *layout) readsAsWarning(p *passage) bool {
	text := trim(l.opening(p, proseRun))
	if len(text) > 0 && text[0] >= 0x80 {
		for _, word := range [...]string{"更正", "勘误", "警告", "召回", "撤稿", "已废止", "訂正"} {
			if bytes.Contains(text, []byte(word)) {
				return true
			}
		}
	}
	var to int
	for from := 0; from < len(text); from = to + 1 {
		for to = from; to < len(text) && isLetter(text[to]); to++ {
			text[to] |= 0x20
		}
		switch string(text[from:to]) {
		case "retracted", "retraction", "withdrawn", "recalled", "erratum", "corrigendum", "superseded", "deprecated":
			return true
		case "correction", "corrected", "clarification", "warning", "caution", "danger", "recall":
			if from == 0 || hasPrefixFold(text[to:], ":") || hasPrefixFold(text[to:], " notice") {
				return true
			}
		}
	}
	return false
}

// keepPrice keeps the first price after the top heading, if the markup calls it one or the page a product's.
// One of many that are alike is another product's.
func (c *choice) keepPrice() {
	const several, smallBox = 3, 3 * proseRun
	isProduct := hasPrefixFold(c.bytes(c.meta[propertyType]), "product")
	for i := c.title; int(i) < len(c.kept); i++ {
		p := &c.passages[i]
		b, g := &c.boxes[p.box], &c.groups[p.box]
		parent := &c.boxes[b.parent]
		isNamed := (p.hints|b.hints|parent.hints)&hintPrice != 0
		isPrice := isNamed && p.numbers > 0 || p.hasPrice && isProduct
		if !isPrice || g.likes >= several || p.text >= smallBox || b.within&(inLinks|inFooter) != 0 {
			continue
		}
		c.kept[i] = true
		if parent.hints&hintPrice != 0 && c.node(parent.element).text < smallBox {
			c.keep(parent.first, parent.end)
		}
		return
	}
}
