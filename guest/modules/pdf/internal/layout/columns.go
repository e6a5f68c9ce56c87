package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

const (
	maxRegionDepth = 12
	// maxGutters is how many of the commonest left edges are tried as the start of a column.
	maxGutters = 16
	// proseWidth is the least width of a line of prose, in ems.
	proseWidth = 9
)

// regions cuts phrases into parts that are each read from the top down, and returns them in reading order.
func (r *reader) regions(phrases []*phrase, depth int) [][]*phrase {
	if len(phrases) == 0 {
		return nil
	}
	slices.SortStableFunc(phrases, func(a, b *phrase) int { return ascending(a.Top, b.Top) })
	var best band
	if depth < maxRegionDepth {
		best = r.bestBand(phrases)
	}
	if best.end == 0 {
		return [][]*phrase{phrases}
	}
	left, right := best.sides(phrases)
	var regions [][]*phrase
	for _, part := range [][]*phrase{phrases[:best.start], left, right, phrases[best.end:]} {
		regions = append(regions, r.regions(part, depth+1)...)
	}
	return regions
}

// band is a stretch of phrases, sorted from the top down, that a gutter parts. The right column starts at x.
type band struct {
	start, end int
	x          float32
}

func (b band) sides(phrases []*phrase) (left, right []*phrase) {
	for _, p := range phrases[b.start:b.end] {
		if p.Left < b.x {
			left = append(left, p)
		} else {
			right = append(right, p)
		}
	}
	return left, right
}

// bestBand returns the longest band of columns, or none.
func (r *reader) bestBand(phrases []*phrase) (best band) {
	try := func(b band) {
		if b.end-b.start > best.end-best.start && areColumns(b.sides(phrases)) {
			best = b
		}
	}
	for _, x := range r.columnStarts(phrases) {
		for _, clear := range r.clearBands(phrases, x) {
			left, right := clear.sides(phrases)
			if len(left) == 0 || len(right) == 0 {
				continue
			}
			if isDrawnLineByLine(left, right) {
				try(clear)
			}
			// In a table, the blanks only part the rows.
			const manyCrossings, fewLines = 5, 10
			isTable := crossings(left, right) >= manyCrossings
			for _, part := range r.splitByDrawingOrder(phrases, clear) {
				if !isTable || phrases[part.end-1].Bottom-phrases[part.start].Top > fewLines*r.em {
					try(part)
				}
			}
		}
	}
	return best
}

// columnStarts returns the places, just left of which a gutter may run.
func (r *reader) columnStarts(phrases []*phrase) (starts []float32) {
	margin := slices.MinFunc(phrases, func(a, b *phrase) int { return ascending(a.Left, b.Left) }).Left
	counts := map[int]int{}
	for _, p := range phrases {
		if p.Left > margin+5*r.em {
			counts[int(math.Floor(float64(p.Left)/2))] += 1 + int(p.Width()/r.em/4)
		}
	}
	edges := slices.SortedFunc(maps.Keys(counts), func(a, b int) int { return cmp.Or(counts[b]-counts[a], a-b) })
	for _, edge := range edges[:min(len(edges), maxGutters)] {
		if counts[edge] >= 3 {
			starts = append(starts, float32(2*edge)-1)
		}
	}
	return starts
}

// clearBands returns the stretches in which no phrase or rule crosses x. An overfull line may reach a little past it.
func (r *reader) clearBands(phrases []*phrase, x float32) (bands []band) {
	start := 0
	end := func(at, next int) {
		if at-start >= 4 {
			bands = append(bands, band{start, at, x})
		}
		start = next
	}
	crossesX := func(rule rule) bool { return rule.from < x-4*r.em && rule.to > x+3*r.em }
	for i, p := range phrases {
		if p.Left < x && p.Right > x+1.5*r.em {
			end(i, i+1)
		} else if i > start && slices.ContainsFunc(between(r.rules.horizontal, phrases[i-1].Top, p.Top), crossesX) {
			end(i, i)
		}
	}
	end(len(phrases), 0)
	return bands
}

// splitByDrawingOrder cuts a band at each blank across it where the file draws all above before all below.
// So the authors' names over a paper's two columns belong to neither.
func (r *reader) splitByDrawingOrder(phrases []*phrase, b band) (parts []band) {
	firstBelow := make([]int, b.end-b.start+1)
	firstBelow[b.end-b.start] = math.MaxInt
	for i := b.end - 1; i >= b.start; i-- {
		firstBelow[i-b.start] = min(firstBelow[i-b.start+1], phrases[i].order)
	}
	start, lastAbove, bottom := b.start, phrases[b.start].order, phrases[b.start].Bottom
	for i := b.start + 1; i < b.end; i++ {
		if phrases[i].Top-bottom > 0.7*r.em && lastAbove < firstBelow[i-b.start] {
			parts, start = append(parts, band{start, i, b.x}), i
		}
		lastAbove, bottom = max(lastAbove, phrases[i].order), max32(bottom, phrases[i].Bottom)
	}
	return append(parts, band{start, b.end, b.x})
}

// crossings counts how often the file goes from one side to the other as it draws.
func crossings(left, right []*phrase) (n int) {
	orders := make([]int, 0, len(left)+len(right))
	for side, phrases := range [][]*phrase{left, right} {
		for _, p := range phrases {
			orders = append(orders, 2*p.order+side)
		}
	}
	slices.Sort(orders)
	for i := 1; i < len(orders); i++ {
		n += (orders[i] ^ orders[i-1]) & 1
	}
	return n
}

// isDrawnLineByLine reports whether the file draws both sides line by line, so that its order says nothing.
func isDrawnLineByLine(left, right []*phrase) bool {
	return crossings(left, right) > max(3, min(len(left), len(right)))
}

// side sums up one side of a gutter.
type side struct {
	page.Box
	lines []*line
	// prose counts the long phrases of many words, and measure is the widest of them.
	prose   int
	measure float32
	// These count numbers, ruled tables, and all phrases.
	figures, tables, phrases int
	em                       float32
}

func sideOf(phrases []*phrase) side {
	s := side{Box: phrases[0].Box, lines: linesOf(phrases), phrases: len(phrases)}
	for _, p := range phrases {
		s.Box, s.em = s.Union(p.Box), s.em+p.size/float32(len(phrases))
		switch {
		case p.table != nil:
			s.tables++
		case p.isProse():
			s.prose, s.measure = s.prose+1, max32(s.measure, p.Width())
		case isFigure(p.words[0].text):
			s.figures++
		}
	}
	return s
}

func (s side) isProse() bool {
	return s.prose >= 2 && 2*s.prose >= len(s.lines) && 3*s.prose >= s.phrases
}

// isList reports whether a side is a list with bullets, whose items may wrap.
func (s side) isList() bool {
	items := count(s.lines, func(l *line) bool { return l.table == nil && hasMarker(l) && isBullet(l.first().text) })
	return items >= 3 && 2*items >= len(s.lines) && s.figures == 0 && s.phrases <= len(s.lines)+items
}

// isParagraph reports whether a side's lines run on from one to the next.
func (s side) isParagraph() bool {
	runOn := count(s.lines, func(l *line) bool {
		return l.table == nil && (startsLower(l.first().text) || isUnspaced(firstRune(l.first().text)))
	})
	return s.isProse() && fillsColumn(s.lines) && 2*runOn >= len(s.lines)-1
}

// areOneRow reports whether two short sides are a row or two of a table, however their cells are aligned.
func areOneRow(left, right side) bool {
	isTall := max(len(left.lines), len(right.lines)) >= 10
	if isTall || left.tables+right.tables > 0 || right.lines[0].has(page.Monospace) {
		return false
	}
	hasCells := left.phrases+right.phrases > len(left.lines)+len(right.lines)
	areEven := min32(left.measure, right.measure) > 0.8*max32(left.measure, right.measure)
	areLevel := min32(abs(left.Bottom-right.Bottom), abs(left.MidY()-right.MidY())) < 1.5
	return hasCells && left.figures+right.figures > 0 || areLevel && (hasCells || !areEven)
}

// areColumns tells columns of text from the columns of a table, which are read across.
func areColumns(leftPhrases, rightPhrases []*phrase) bool {
	if len(leftPhrases) == 0 || len(rightPhrases) == 0 {
		return false
	}
	left, right := sideOf(leftPhrases), sideOf(rightPhrases)
	em := min32(left.em, right.em)
	intruders := count(leftPhrases, func(p *phrase) bool { return p.Right > right.Left-0.5*em })
	if 8*intruders > len(left.lines) || min32(left.Bottom, right.Bottom) < max32(left.Top, right.Top) {
		return false
	}
	if left.isList() && (right.isList() || right.isParagraph()) || left.isParagraph() && right.isList() {
		return true
	}
	if areOneRow(left, right) {
		return false
	}
	shorter, taller := min(len(left.lines), len(right.lines)), max(len(left.lines), len(right.lines))
	areLevel := 10*sharedBaselines(left.lines, right.lines) >= 8*shorter
	areEven := min32(left.measure, right.measure) > 0.8*max32(left.measure, right.measure)
	hasFigures := 2*left.figures > left.phrases || 2*right.figures > right.phrases
	areProse := left.isProse() && right.isProse()
	if crossings(leftPhrases, rightPhrases) > 3+shorter/10 {
		// Drawn row by row, as tables are. Only plain, even columns of prose are an exception.
		areMostlyProse := areProse && 10*(left.prose+right.prose) >= 7*(left.phrases+right.phrases)
		return areMostlyProse && areEven && shorter >= 4 && isDrawnLineByLine(leftPhrases, rightPhrases) &&
			fillsColumn(left.lines) && fillsColumn(right.lines)
	}
	switch {
	case min(left.prose, right.prose) >= 2 && areEven && left.Width() < 1.3*left.measure:
		return true
	case taller < 20 && abs(left.lines[0].base-right.lines[0].base) < 1.5 && left.tables+right.tables == 0:
		return false // the cells of one row
	case areProse:
		return taller >= 6 || areEven
	case areLevel && shorter >= 3 && hasFigures && 2*shorter > taller:
		return false
	case left.isProse() && left.prose >= 5 || right.isProse() && right.prose >= 5:
		return min32(left.Width(), right.Width()) > 6*em || !areLevel
	}
	// An index, or a list of names.
	return taller >= 12 && (!areLevel || shorter >= 25 && right.Left-left.Left > 12*em)
}

// sharedBaselines counts the baselines that both sides share.
func sharedBaselines(left, right []*line) (n int) {
	for len(left) > 0 && len(right) > 0 {
		switch drop := left[0].base - right[0].base; {
		case abs(drop) < 1.5:
			n, left, right = n+1, left[1:], right[1:]
		case drop < 0:
			left = left[1:]
		default:
			right = right[1:]
		}
	}
	return n
}

// fillsColumn reports whether most lines fill their column, as wrapped text does and a table's cells do not.
func fillsColumn(lines []*line) bool {
	var widest float32
	for _, l := range lines {
		widest = max32(widest, l.Width())
	}
	return 10*count(lines, func(l *line) bool { return l.Width() > 0.8*widest }) >= 6*len(lines)
}
