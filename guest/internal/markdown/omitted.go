package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// What main drops is either navigation, or belongs to an omitted part, which is written after the content.

// unlikely is the chance under which links are taken for navigation.
const unlikely = 0.05

// mostParts bounds the parts, so that one short line can name them. The last takes in all the least.
const mostParts = 6

// The labels of parts that have none of their own. They are in lower case, as a page's headings seldom are.
const (
	labelComments = "comments"
	labelFooter   = "footer"
	labelOthers   = "other text"
)

// part is some runs of dropped passages.
type part struct {
	label string
	runs  []span
	// worth orders the parts by how likely a reader is to miss them.
	worth float32
}

// omittedParts groups the dropped passages that are no navigation.
func (c *choice) omittedParts() []part {
	inMenu, says := c.findMenus(), c.findSubstance()
	var parts []part
	var end int
	for first := 0; first < len(c.kept); first = end {
		end = first + 1
		if c.kept[first] {
			continue
		}
		for end < len(c.kept) && !c.kept[end] && !c.startsPart(first, end) {
			end++
		}
		var found part
		for i := first; i < end; i++ {
			if inMenu[c.passages[i].box] {
				continue
			}
			if last := len(found.runs) - 1; last >= 0 && found.runs[last].to == int32(i) {
				found.runs[last].to++
			} else {
				found.runs = append(found.runs, span{int32(i), int32(i + 1)})
			}
			found.worth += float32(bit(says[i])) * (c.chances[i] + unlikely) * float32(c.passages[i].text)
		}
		if found.worth > 0 {
			found.label = c.placeLabel(first)
			parts = addPart(parts, found)
		}
	}
	return c.label(fewest(parts), says)
}

// findMenus marks the boxes that the markup calls navigation, and the lists of short links that are surely no content.
func (c *choice) findMenus() []bool {
	inMenu := make([]bool, len(c.boxes))
	for i := 1; i < len(c.boxes); i++ {
		b := &c.boxes[i]
		n, count := c.node(b.element), b.end-b.first
		isLinks := count > 1 && n.link >= n.text-n.text/10 && n.text < count*shortLink &&
			c.sums[b.end].prices == c.sums[b.first].prices
		inMenu[i] = inMenu[b.parent] || c.groups[i].isMarked && (b.own&inLinks != 0 || isLinks) ||
			isLinks && max(c.chances[b.first], c.chances[b.first+count/2]) < unlikely
	}
	return inMenu
}

// shortLink is the length under which a link only names another page. A longer one may be a headline or a notice.
const shortLink = 40

// findSubstance marks the passages that are worth naming: no lone link or button, and no copy of kept text.
func (c *choice) findSubstance() []bool {
	says, kept := make([]bool, len(c.kept)), newTally(len(c.kept))
	for i := range c.passages {
		*kept.of(c.passages[i].hash) += int32(bit(c.kept[i]))
	}
	for i := range c.passages {
		p := &c.passages[i]
		isControl := p.link >= p.text-p.text/4 && (c.chances[i] < unlikely || c.isMarked(i)) ||
			c.boxes[p.box].within&inControl != 0
		isNew := !c.kept[i] && p.count > 0 && *kept.of(p.hash) == 0
		says[i] = isNew && (!isControl || p.text >= shortLink || p.hasPrice)
	}
	return says
}

// startsPart says whether passage i is of another part than the one that starts at first.
func (c *choice) startsPart(first, i int) bool {
	p, opening := &c.passages[i], &c.passages[first]
	if place := c.placeLabel(i); place != "" || c.placeLabel(first) != "" {
		return place != c.placeLabel(first)
	}
	isTitle := p.tag.is(heading) && p.link == 0 && c.boxes[p.box].within&inItem == 0
	return isTitle && (!opening.tag.is(heading) || p.tag <= opening.tag) ||
		(c.boxes[p.box].within^c.boxes[opening.box].within)&(inHeader|inAside|inMain) != 0
}

// placeLabel is the label that a passage has from the markup around it, if any.
func (c *choice) placeLabel(i int) string {
	box := c.passages[i].box
	switch {
	case c.groups[box].isInComments:
		return labelComments
	case c.boxes[box].within&(inFooter|inArticle) == inFooter:
		return labelFooter
	}
	return ""
}

// addPart joins a part to the one that has its label, or else appends it.
func addPart(parts []part, next part) []part {
	at := -1
	if next.label != "" {
		at = slices.IndexFunc(parts, func(p part) bool { return p.label == next.label })
	}
	if at < 0 {
		return append(parts, next)
	}
	parts[at].runs, parts[at].worth = append(parts[at].runs, next.runs...), parts[at].worth+next.worth
	return parts
}

// fewest puts the worthiest parts first, and makes one of those that are too many.
func fewest(parts []part) []part {
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.worth, a.worth) })
	if len(parts) <= mostParts {
		return parts
	}
	others := part{label: labelOthers}
	for _, p := range parts[mostParts-1:] {
		others.runs = append(others.runs, p.runs...)
	}
	slices.SortFunc(others.runs, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	return append(parts[:mostParts-1], others)
}

// label names each part by its heading or its first words, and no two alike.
func (c *choice) label(parts []part, says []bool) []part {
	for i := range parts {
		p := &parts[i]
		if p.label == "" {
			p.label = cmp.Or(c.firstWords(c.leadOf(p.runs, says)), labelOthers)
		}
		if slices.ContainsFunc(parts[:i], func(other part) bool { return other.label == p.label }) {
			p.label += " " + strconv.Itoa(i+1)
		}
	}
	return parts
}

// leadOf is the heading with which a part starts, or else the passage that a reader is most likely to miss.
func (c *choice) leadOf(runs []span, says []bool) (lead *passage) {
	var best float32
	for _, run := range runs {
		for i := run.from; i < run.to; i++ {
			p := &c.passages[i]
			if says[i] && lead == nil && p.tag.is(heading) {
				return p
			}
			worth := (c.chances[i] + unlikely) * float32(min(p.text-p.link/2, proseRun))
			if says[i] && worth > 1.5*best { // of two that are much alike, the first
				lead, best = p, worth
			}
		}
	}
	return lead
}

func (l *layout) firstWords(p *passage) string {
	const longest = 44
	words := plainLine(l.opening(p, 4*longest), 2*longest)
	words = strings.TrimRight(words, "¶#: ")
	if len(words) <= longest {
		return words
	}
	short := cutAt([]byte(words), longest)
	if space := bytes.LastIndexByte(short, ' '); space > longest/2 {
		short = short[:space]
	}
	return string(short) + "…"
}

// opening is about the first size bytes of a passage's text. It is valid until the next call.
func (l *layout) opening(p *passage, size int) []byte {
	text := l.scratch[:0]
	for i := p.from; i < p.to && len(text) < size; i++ {
		if n := l.node(i); n.tag == tagText {
			source := l.textOf(n)
			source = source[max(skipSpace(source, 0)-1, 0):]
			text = appendDecoded(text, cutAt(source, size), false)
		} else if n.tag.is(block|spaced) || n.tag == tagBr {
			text = append(text, ' ')
		}
	}
	l.scratch = text
	return text
}

// writeOmitted appends each part under a heading, and returns where they lie.
func (r *renderer) writeOmitted(l *layout, parts []part, prefix string) (written []Omitted) {
	r.skipped = 0
	for _, p := range parts {
		r.out = append(r.out, "\n\n"...)
		at := len(r.out)
		r.out = append(r.out, prefix...)
		r.gap, r.rule, r.lineAt, r.textAt, r.lineLevel = gapNone, false, at, len(r.out), 1
		r.text([]byte(p.label))
		for _, run := range p.runs {
			r.writePassages(l, run)
		}
		r.finish()
		written = append(written, Omitted{p.label, at, len(r.out)})
	}
	return written
}

// writePassages writes a run by the largest boxes that it fills, so that its lists and quotations stay such.
func (r *renderer) writePassages(l *layout, run span) {
	for i := run.from; i < run.to; {
		p := &l.passages[i]
		from, to, next := p.from, p.to, i+1
		for b := &l.boxes[p.box]; b.element != 0 && b.first == i && b.end <= run.to; b = &l.boxes[b.parent] {
			from, to, next = b.element, r.node(b.element).end, b.end
		}
		r.separate(gapBlock)
		r.walk(from, to)
		i = next
	}
}
