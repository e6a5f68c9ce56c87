package layout

import (
	"slices"
	"sort"

	"airlock/guest/modules/pdf/internal/page"
)

// maxGridCells bounds the work on one grid. More than that is graph paper.
const maxGridCells = 20_000

// grid is a set of rules that meet.
type grid struct {
	page.Box
	rules
	// xs and ys are the edges of its columns and rows.
	xs, ys []float32
}

// takeRuledTables replaces the phrases of each ruled table by one that stands for the table.
func (r *reader) takeRuledTables(phrases []*phrase) []*phrase {
	for _, g := range findGrids(r.rules) {
		r.leaveOutLegends(g, phrases)
		var inside, outside []*phrase
		for _, p := range phrases {
			if g.Holds(p.Box) {
				inside = append(inside, p)
			} else {
				outside = append(outside, p)
			}
		}
		if len(inside) < 3 || slices.ContainsFunc(inside, func(p *phrase) bool { return p.table != nil }) {
			continue
		}
		if t := r.ruledTable(g, inside, outside); t != nil {
			phrases = slices.Concat(outside, []*phrase{r.asPhrase(t, g.Box, inside[0].order)})
		}
	}
	return phrases
}

// leaveOutLegends takes from a grid the caption and notes that its frame encloses too.
func (r *reader) leaveOutLegends(g *grid, phrases []*phrase) {
	isLegend := func(row int) bool {
		band := page.Box{Left: g.Left, Top: g.ys[row], Right: g.Right, Bottom: g.ys[row+1]}
		if len(g.ys) <= 3 || g.verticalBetween(g.Left+minCellSize, g.Right-minCellSize, band.MidY()) {
			return false
		}
		lines := linesOf(phrasesIn(band, phrases))
		return len(lines) > 0 &&
			(r.cellsOf(lines[0]).isLegend() || len(lines) > 1 && lines[0].phrases[0].Width() > 0.8*g.Width())
	}
	for isLegend(0) {
		g.ys, g.Top = g.ys[1:], g.ys[1]
	}
	for isLegend(len(g.ys) - 2) {
		g.ys, g.Bottom = g.ys[:len(g.ys)-1], g.ys[len(g.ys)-2]
	}
}

// findGrids returns the grids with at least two columns, the smallest first.
func findGrids(all rules) []*grid {
	// A union-find over the rules: the horizontal ones come first in parents, and then the vertical ones.
	parents := make([]int, len(all.horizontal)+len(all.vertical))
	for i := range parents {
		parents[i] = i
	}
	root := func(i int) int {
		for parents[i] != i {
			parents[i], i = parents[parents[i]], parents[parents[i]]
		}
		return i
	}
	for v, down := range all.vertical {
		start := sort.Search(len(all.horizontal), func(i int) bool { return all.horizontal[i].at >= down.from-snap })
		for l := start; l < len(all.horizontal) && all.horizontal[l].at <= down.to+snap; l++ {
			if all.horizontal[l].from-snap <= down.at && down.at <= all.horizontal[l].to+snap {
				parents[root(len(all.horizontal)+v)] = root(l)
			}
		}
	}
	var grids []*grid
	byRoot := map[int]*grid{}
	gridOf := func(i int, box page.Box) *grid {
		g := byRoot[root(i)]
		if g == nil {
			g = &grid{Box: box}
			byRoot[root(i)], grids = g, append(grids, g)
		}
		g.Box = g.Union(box)
		return g
	}
	for i, r := range all.horizontal {
		g := gridOf(i, page.Box{Left: r.from, Top: r.at, Right: r.to, Bottom: r.at})
		g.horizontal = append(g.horizontal, r)
	}
	for i, r := range all.vertical {
		g := gridOf(len(all.horizontal)+i, page.Box{Left: r.at, Top: r.from, Right: r.at, Bottom: r.to})
		g.vertical = append(g.vertical, r)
	}
	grids = slices.DeleteFunc(grids, func(g *grid) bool {
		g.xs, g.ys = edgesOf(g.vertical, g.Left, g.Right), edgesOf(g.horizontal, g.Top, g.Bottom)
		return len(g.xs) < 3 || len(g.ys) < 3 || len(g.xs)*len(g.ys) > maxGridCells
	})
	slices.SortStableFunc(grids, func(a, b *grid) int { return ascending(a.Width()*a.Height(), b.Width()*b.Height()) })
	return grids
}

// minCellSize is the least width or height of a cell. Rules that are closer are one double rule.
const minCellSize = 4.5

func edgesOf(rules []rule, start, end float32) []float32 {
	edges := []float32{start}
	for _, r := range rules {
		if r.at-last(edges) >= minCellSize {
			edges = append(edges, r.at)
		}
	}
	if end-last(edges) >= minCellSize {
		edges = append(edges, end)
	}
	return edges
}

// slot returns the column or row in which a place lies.
func slot(edges []float32, place float32) int {
	return sort.Search(len(edges)-2, func(i int) bool { return edges[i+1] > place })
}

// hasLeft and hasTop report whether a side of a cell is drawn.
func (g *grid) hasLeft(row, column int) bool {
	return crosses(between(g.vertical, g.xs[column], g.xs[column]+minCellSize), (g.ys[row]+g.ys[row+1])/2)
}

func (g *grid) hasTop(row, column int) bool {
	return crosses(between(g.horizontal, g.ys[row], g.ys[row]+minCellSize), (g.xs[column]+g.xs[column+1])/2)
}

// ruledTable reads a grid's cells. It returns nil for a frame or a chart, and for a table whose rules leave
// out columns or rows: the text's own alignment says more about those.
func (r *reader) ruledTable(g *grid, inside, outside []*phrase) *table {
	bands := make([][]*phrase, len(g.ys)-1)
	for _, p := range inside {
		row := slot(g.ys, p.MidY())
		bands[row] = append(bands[row], p)
	}
	lines := make([][]tableLine, len(bands))
	var allLines, crowded int
	for row, band := range bands {
		// A band that has several cells in a line and no rule between them only lacks its rules.
		inBand := linesOf(band)
		isDivided := g.verticalBetween(g.Left+minCellSize, g.Right-minCellSize, (g.ys[row]+g.ys[row+1])/2) ||
			all(inBand, func(l *line) bool { return len(l.phrases) == 1 })
		for _, l := range inBand {
			placed, hidesColumn := g.place(r.cellsOf(l), row, isDivided)
			lines[row], allLines = append(lines[row], placed), allLines+1
			if hidesColumn {
				crowded++
			}
		}
	}
	lacksRules := crowded >= 3 && 5*crowded >= 2*allLines
	if lacksRules || r.hasCurves(g.Box) || r.isPartOfTable(g, outside) || cutsProse(inside, outside) {
		return nil
	}
	g.joinRowSpans(lines)
	t := r.tableOfBands(lines, allLines)
	if !t.tidy() || t.rows < 2 || t.columns < 2 {
		return nil
	}
	// The labels of a diagram are few, and stand alone.
	isSparse := t.filled() < 0.25 || t.filled() < 0.4 && 3*t.fullRows() < t.rows ||
		8*t.rows*t.columns < (len(g.xs)-1)*(len(g.ys)-1)
	if isSparse || t.fullRows() < 2 && t.columns < 3 || t.isFrame() {
		return nil
	}
	return t
}

// place gives each cell of a line its columns, and joins the cells that share one. It reports whether those
// looked like separate columns.
func (g *grid) place(l tableLine, row int, isDivided bool) (_ tableLine, hidesColumn bool) {
	var cells []cell
	for i, c := range l.cells {
		inset := min32(c.Width()/2, 0.5*l.size)
		c.first, c.last = slot(g.xs, c.Left+inset), slot(g.xs, c.Right-inset)
		// Text that overflows its cell belongs where it starts.
		isClosed := isDivided && g.isClosed(row, l.cells, i)
		for isClosed && c.first > 0 && !g.hasLeft(row, c.first) && (i == 0 || last(cells).last < c.first-1) {
			c.first--
		}
		for isClosed && c.last+2 < len(g.xs) && !g.hasLeft(row, c.last+1) {
			c.last++
		}
		if i > 0 && last(cells).first == c.first {
			before := last(cells)
			hidesColumn = hidesColumn || c.isFigure() && (before.isFigure() || c.Left-before.Right > 1.5*l.size) ||
				c.Left-before.Right > 3*l.size
			cells[len(cells)-1] = before.joined(c)
			continue
		}
		cells = append(cells, c)
	}
	l.cells = cells
	return l, hidesColumn
}

// isClosed reports whether rules part a cell from its neighbours. If not, the row just has no vertical rules.
func (g *grid) isClosed(row int, cells []cell, i int) bool {
	y := (g.ys[row] + g.ys[row+1]) / 2
	return (i == 0 || g.verticalBetween(cells[i-1].Right-1, cells[i].Left+1, y)) &&
		(i+1 == len(cells) || g.verticalBetween(cells[i].Right-1, cells[i+1].Left+1, y))
}

// cutsProse reports whether a line runs on over a grid's edge. Marks behind the words of a paragraph make such grids.
func cutsProse(inside, outside []*phrase) bool {
	const few = 12
	return len(inside) < few && slices.ContainsFunc(outside, func(out *phrase) bool {
		return out.table == nil && slices.ContainsFunc(inside, func(in *phrase) bool {
			return abs(in.base-out.base) < 1 && overlap(in.Box, out.Box) > -0.6*in.size
		})
	})
}

// isPartOfTable reports whether a grid holds only the header or a few shaded rows of a larger table.
func (r *reader) isPartOfTable(g *grid, outside []*phrase) bool {
	const fewRows = 4
	hasRow := func(top, bottom float32) bool {
		near := page.Box{Left: g.Left, Top: top, Right: g.Right, Bottom: bottom}
		return slices.ContainsFunc(linesOf(phrasesIn(near, outside)), func(l *line) bool {
			cells := r.cellsOf(l)
			return cells.isRow() && len(cells.cells) >= len(g.xs)-2
		})
	}
	return len(g.ys)-1 <= fewRows && (hasRow(g.Bottom, g.Bottom+4*r.em) || hasRow(g.Top-1.2*r.em, g.Top))
}
