package markdown

import (
	"math"

	"airlock/guest/internal/markdown/internal/forest"
)

// A change to what a feature means, or to their order, needs the model trained again (train_test.go).

// longText is the length of prose from which a page is mostly read for it.
const longText = 12 * proseRun

// evidence is a layout with the features of its passages.
type evidence struct {
	*layout
	batches []forest.Batch
	groups  []group
	// words gives the weight of each passage's words.
	words []weight
	// sums[i] is the sum over the passages before i.
	sums []sums
	// title is the passage that is most like the content's top heading.
	title int32
	// known is by how many the words of sentences that the lexicon has exceed half of them.
	known int32
	// core is the box with the longest text.
	core int32
	// headingOf gives the last heading up to each passage, or else the first passage.
	headingOf []int32
	// kinds gives the log odds that the page is of each kind, as weights.
	kinds [pageKindCount]int32
	// columns counts the features so far.
	columns int
}

// sums is what can be added up over passages. words is their words' weight, times their text.
type sums struct {
	text, prose, prices, stops, headings int32
	words                                int64
}

// group is what is known of a box.
type group struct {
	// own is the weight of its names, and path that of all from the page down to it. In near, each counts
	// half as much as the next.
	own, path   weight
	near, depth int32
	// siblings counts the boxes of its shape in its parent, and likes those of its kind in the page.
	siblings, likes int32
	// isMarked says that the markup calls the box chrome, or one around it.
	isMarked bool
	// isInComments says the same of readers' comments.
	isInComments bool
	// around holds the boxes that describe a passage in this one.
	around [surroundings]int32
	traits [13]byte
}

// A passage is described by these boxes around it.
const (
	parentBox = iota
	// smallBox and largeBox are the innermost of some size.
	smallBox
	largeBox
	// besideTitle and besideCore are the outermost without the top heading, and without the longest text.
	besideTitle
	besideCore
	surroundings
)

// likeness counts the passages that are alike: by their text, and by the shape and the kind of their box.
type likeness struct{ copies, ofShape, textOfShape, ofKind, wordsOfKind tally }

// describe computes the features.
func (l *layout) describe(x *lexicon) *evidence {
	weights := &weigher{lexicon: x}
	weights.weigh(l.termsIn(l.own))
	count := len(l.passages)
	e := &evidence{
		layout: l, batches: make([]forest.Batch, (count+forest.Lanes-1)/forest.Lanes),
		groups: make([]group, len(l.boxes)), sums: make([]sums, count+1),
		words: make([]weight, count), headingOf: make([]int32, count),
	}
	alike := likeness{newTally(count), newTally(count), newTally(count), newTally(count), newTally(count)}
	for i := range l.passages {
		p, b := &l.passages[i], &l.boxes[l.passages[i].box]
		e.words[i] = weights.weigh(l.termsIn(p.words))
		e.accumulate(i, p)
		*alike.copies.of(p.hash)++
		*alike.ofShape.of(b.shape)++
		*alike.textOfShape.of(b.shape) += p.text
		*alike.ofKind.of(b.kind)++
		*alike.wordsOfKind.of(b.kind) += e.words[i].sum
	}
	e.title, e.core = e.findTitle(), e.findCore()
	e.describeBoxes(weights)
	e.describePassages(&alike, e.describePage(weights))
	return e
}

// describePage gives the features that all passages share.
func (e *evidence) describePage(weights *weigher) []byte {
	total, root, core := e.total(), e.node(0), e.node(e.boxes[e.core].element)
	features := []byte{
		scale(total.prose / 16), share(root.link, root.text), share(core.prose, total.prose), scale(total.prices),
		e.declaredKind(),
	}
	for kind, sum := range weights.kinds {
		e.kinds[kind] = int32(float64(sum) / math.Sqrt(float64(weights.distinct+1)))
		features = append(features, odds(e.kinds[kind]/2))
	}
	return features
}

func (e *evidence) describePassages(alike *likeness, ofPage []byte) {
	count, total, core := int32(len(e.passages)), e.total(), &e.boxes[e.core]
	alone := func(i int32) byte { return odds((e.words[i].sum + e.groups[e.passages[i].box].path.sum) / 2) }
	// repeated is the length of the text up to a passage that all stands earlier too.
	seen, repeated := newTally(int(count)), int32(0)
	// latest gives the number, from 1, of the last passage so far with each text.
	latest := newTally(int(count))
	// sections holds the weights of the headings in force, and worst the least of any since the title.
	var sections [tagH6 - tagH1 + 1]int32
	worst := int32(weightUnit)
	for i := range count {
		p, words, heading := &e.passages[i], &e.words[i], e.headingOf[i]
		b, g := &e.boxes[p.box], &e.groups[p.box]
		before, after, read := max(i-1, 0), min(i+1, count-1), int32(p.count)
		copiesBefore, ofKind := seen.of(p.hash), *alike.ofKind.of(b.kind)
		lastCopy := latest.of(p.hash)
		repeated += p.text
		if *copiesBefore == 0 {
			repeated, *lastCopy = 0, i+1
		}
		if p.tag >= tagH1 && p.tag <= tagH6 {
			sections[p.tag-tagH1] = words.sum
			for below := int(p.tag-tagH1) + 1; below < len(sections); below++ {
				sections[below] = weightUnit
			}
			if i > e.title && !g.isMarked {
				worst = min(worst, words.sum)
			}
		}
		const nearby = 6
		above, here, next, below := &e.sums[max(i-nearby, 0)], &e.sums[i], &e.sums[i+1], &e.sums[min(i+1+nearby, count)]
		own := [...]byte{
			// Its text.
			scale(p.text), share(p.link, p.text), kindOf[p.tag], byte(p.ending),
			bit(p.hasPrice) + 2*bit(p.holds&holdsControl != 0),
			share(int32(p.inTitle), read), share(int32(p.inDescription), read),
			share(int32(p.numbers), read), share(int32(p.capitals), read),
			// What the lexicon says of its words and of the names around it.
			odds(words.sum), odds(2 * words.worst), odds(2 * words.best), odds(g.own.sum), odds(g.near),
			odds(g.path.sum / 2), odds(2 * g.path.worst), odds(2 * g.path.best), alone(i),
			// Its likes.
			scale(*alike.copies.of(p.hash)), scale(*copiesBefore), scale(repeated), scale(i + 1 - *lastCopy),
			scale(*alike.ofShape.of(b.shape)), share(*alike.textOfShape.of(b.shape), total.text),
			scale(ofKind), odds(*alike.wordsOfKind.of(b.kind) / ofKind),
			// The markup around it.
			scale(g.depth), bit(g.isMarked) + 2*bit(g.isInComments),
			rank(b.within, inForm, inHeader, inAside, inFooter, inNavigation),
			rank(b.within, inItem, inQuotation), rank(b.within, inRevealed, inUnspoken, inControl),
			2*rank(b.within, inMain, inArticle) + bit(e.node(0).holds&holdsMain == 0),
			// Its place.
			share(here.text, total.text), share(here.prose, total.prose), signedScale(i - e.title),
			scale(here.prose / 16), scale((total.prose - next.prose) / 16),
			signedScale((here.prose - e.sums[e.title].prose) / proseRun),
			signedScale(min(i-core.first, max(i+1-core.end, 0))),
			// Its heading and its neighbours.
			odds(e.words[heading].sum), scale(i - heading), kindOf[e.passages[heading].tag],
			scale(e.passages[before].text), alone(before), scale(e.passages[after].text), alone(after),
			share(e.passages[before].link, e.passages[before].text),
			share(e.passages[after].link, e.passages[after].text),
			odds(min(sections[1], sections[2], sections[3])), odds(worst), meanOdds(above, here), meanOdds(next, below),
			scale((here.prose - above.prose) / 8), scale((below.prose - next.prose) / 8),
		}
		*copiesBefore, *lastCopy = *copiesBefore+1, i+1
		e.columns = e.set(i, e.set(i, 0, own[:]), ofPage)
		for _, around := range g.around {
			e.columns = e.set(i, e.columns, e.groups[around].traits[:])
		}
	}
}

// meanOdds is the weight of the words between two passages.
func meanOdds(from, to *sums) byte {
	return odds(int32((to.words - from.words) / int64(max(to.text-from.text, 1))))
}

func (e *evidence) isProse(i int) bool { return e.sums[i+1].prose > e.sums[i].prose }

// isForeign says that the lexicon lacks most words of the sentences, as in other languages than English.
func (e *evidence) isForeign() bool { return e.known < 0 }

func (e *evidence) total() *sums { return &e.sums[len(e.passages)] }

// set writes features of passage i from a column on, and returns the next.
func (e *evidence) set(i int32, column int, values []byte) int {
	batch, lane := &e.batches[i/forest.Lanes], uint32(i)%forest.Lanes
	for ; len(values) >= 4; values, column = values[4:], column+4 {
		four := (*[4][forest.Lanes]byte)(batch[column:])
		four[0][lane], four[1][lane], four[2][lane], four[3][lane] = values[0], values[1], values[2], values[3]
	}
	for _, value := range values {
		batch[column][lane] = value
		column++
	}
	return column
}

// kindOf orders blocks from controls to headings, so that a threshold parts like from unlike.
var kindOf = [256]byte{
	tagSelect: 1, tagNoscript: 1, tagFigcaption: 2, tagTd: 3, tagLi: 4, tagDd: 5, tagDt: 5, tagSummary: 5,
	tagP: 6, tagBlockquote: 6, tagTable: 7, tagPre: 8,
	tagH6: 9, tagH5: 9, tagH4: 10, tagH3: 11, tagH2: 12, tagH1: 13,
}

// rank is the position, from 1, of the last of kinds that within has.
func rank(within place, kinds ...place) (found byte) {
	for i, kind := range kinds {
		if within&kind != 0 {
			found = byte(i + 1)
		}
	}
	return found
}

// declaredKind orders the page's Open Graph type from product to article.
func (p *page) declaredKind() byte {
	switch kind := p.bytes(p.meta[propertyType]); {
	case hasPrefixFold(kind, "product"):
		return 0
	case len(kind) == 0:
		return 2
	case equalFold(kind, "article"):
		return 3 + bit(!p.meta[propertyPublished].empty())
	}
	return 1
}

func (e *evidence) accumulate(i int, p *passage) {
	s := e.sums[i]
	if p.text >= proseRun {
		e.known += e.words[i].known - int32(p.count)/2
	}
	s.text += p.text
	if plain := p.text - p.link; plain >= proseRun && plain > p.link/2 {
		s.prose += plain
	}
	s.words += int64(e.words[i].sum) * int64(p.text)
	s.prices += int32(bit(p.hasPrice))
	s.stops += int32(bit(p.ending == endsInStop))
	if p.tag.is(heading) {
		s.headings++
		e.headingOf[i] = int32(i)
	} else if i > 0 {
		e.headingOf[i] = e.headingOf[i-1]
	}
	e.sums[i+1] = s
}

// findTitle finds the passage that is most like the content's top heading.
func (e *evidence) findTitle() (title int32) {
	best := 0
	for i := range e.passages {
		p := &e.passages[i]
		if !p.tag.is(heading) || p.count == 0 {
			continue
		}
		match := 1 + min(int(p.inTitle), 8)*int(p.inTitle)/int(p.count) + 4*int(bit(p.tag == tagH1))
		if e.boxes[p.box].within&(inNavigation|inFooter|inAside) != 0 {
			match /= 3
		}
		if match > best {
			best, title = match, int32(i)
		}
	}
	return title
}

// findCore finds the box with the most prose in its children, and a half of that in theirs.
func (e *evidence) findCore() (core int32) {
	prose := make([]int32, len(e.boxes))
	for i := range e.passages {
		parent, length := e.boxes[e.passages[i].box].parent, e.sums[i+1].prose-e.sums[i].prose
		prose[parent] += length
		prose[e.boxes[parent].parent] += length / 2
	}
	for i := range prose[1:] {
		if core == 0 || prose[i+1] > prose[core] {
			core = int32(i + 1)
		}
	}
	return core
}

func (e *evidence) describeBoxes(weights *weigher) {
	const small, large = 400, 2500
	siblings, likes := newTally(len(e.boxes)), newTally(len(e.boxes))
	for i := range e.boxes {
		*siblings.of(e.boxes[i].family())++
		*likes.of(e.boxes[i].kind)++
	}
	title, core, total, coreBox := e.title, e.core, e.total(), &e.boxes[e.core]
	for i := range int32(len(e.boxes)) {
		b, g := &e.boxes[i], &e.groups[i]
		n, parent, above := e.node(b.element), &e.boxes[b.parent], &e.groups[b.parent]
		g.own = weights.weigh(e.termsIn(b.names))
		g.path = above.path.with(g.own)
		g.near, g.depth, g.around = above.near/2+g.own.worst+g.own.best, above.depth+1, above.around
		g.around[parentBox] = b.parent
		if n.text >= small && b.end-b.first > 1 {
			g.around[smallBox] = i
		}
		if n.text >= large && b.end-b.first > 1 {
			g.around[largeBox] = i
		}
		if parent.first <= title && title < parent.end {
			g.around[besideTitle] = i
		}
		if parent.first <= coreBox.first && coreBox.end <= parent.end && b.parent != core {
			g.around[besideCore] = i
		}
		from, to, count := &e.sums[b.first], &e.sums[b.end], b.end-b.first
		prose := to.prose - from.prose
		g.siblings, g.likes = *siblings.of(b.family()), *likes.of(b.kind)
		g.isMarked = above.isMarked || i > 0 && e.marksChrome(b, prose, g.likes)
		holdsTitle := b.first <= title && title < b.end
		g.isInComments = above.isInComments || b.hints&hintComments != 0 && !holdsTitle
		g.traits = [...]byte{
			scale(n.text / 4), share(n.link, n.text), share(prose, n.text), scale(n.text / max(count, 1)),
			share(prose, total.prose), odds(g.own.sum + g.own.worst + g.own.best),
			meanOdds(from, to), odds(e.words[min(b.first, int32(len(e.words))-1)].sum),
			scale(g.siblings), share(to.headings-from.headings, count),
			share(to.prices-from.prices, count), share(to.stops-from.stops, count),
			4*bit(holdsTitle) + 2*bit(n.holds&holdsField != 0) + bit(n.holds&holdsImage != 0),
		}
	}
}

func (e *evidence) score(f forest.Forest) []int32 {
	scores := make([]int32, len(e.batches)*forest.Lanes)
	for i := range e.batches {
		*(*[forest.Lanes]int32)(scores[i*forest.Lanes:]) = f.Score(&e.batches[i])
	}
	return scores[:len(e.passages)]
}
