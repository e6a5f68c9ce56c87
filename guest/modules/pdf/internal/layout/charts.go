package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// findBars returns the area of each set of bars: filled boxes of one thickness and several lengths, on one base.
func findBars(fills []page.Fill, phrases []*phrase) (areas []page.Box) {
	const fewestLengths = 3
	type base struct{ turn, at, thickness int }
	sets := map[base][]page.Box{}
	var bases []base
	for _, fill := range fills[:min(len(fills), maxShades)] {
		if fill.Color == page.White || fill.Box.Width() < thin || fill.Box.Height() < thin {
			continue
		}
		for _, turn := range []uint8{0, 1} { // standing, and lying
			b := unturn(fill.Box, turn)
			key := base{int(turn), int(2 * b.Bottom), int(b.Width() + 0.5)}
			if sets[key] == nil {
				bases = append(bases, key)
			}
			sets[key] = append(sets[key], fill.Box)
		}
	}
	for _, key := range bases {
		bars, lengths := sets[key], map[int]bool{}
		area := bars[0]
		for _, bar := range bars {
			area, lengths[int((bar.Width()+bar.Height())/2)] = area.Union(bar), true
		}
		// Shaded cells and marked lines are filled with text.
		isShade := func(bar page.Box) bool {
			return slices.ContainsFunc(phrases, func(p *phrase) bool {
				return bar.Holds(p.Box) && (!isFigure(p.words[0].text) || bar.Height() < 2*p.size && key.turn == 0)
			})
		}
		isLabelled := func(bar page.Box) bool {
			return slices.ContainsFunc(phrases, func(p *phrase) bool { return bar.Holds(p.Box) })
		}
		if len(lengths) < fewestLengths || 2*count(bars, isShade) >= len(bars) {
			continue
		}
		// Shaded cells of figures have few lengths, and each holds text.
		if 2*len(lengths) >= len(bars) || 2*count(bars, isLabelled) < len(bars) {
			areas = append(areas, area)
		}
	}
	return areas
}

// takeCharts replaces the labels of each chart by one phrase, which holds them as a table without rows.
func (r *reader) takeCharts(phrases []*phrase) []*phrase {
	const maxCharts = 24
	if len(r.bars)+len(r.curves) == 0 {
		return phrases
	}
	grids := findGrids(r.rules)
	areas := slices.Clone(r.bars)
	for _, g := range grids {
		if r.hasCurves(g.Box) {
			areas = append(areas, g.Box)
		}
	}
	for _, area := range areas[:min(len(areas), maxCharts)] {
		for _, g := range grids { // its axes
			if g.Touches(area) && g.Width()*g.Height() < 6*area.Width()*area.Height() {
				area = area.Union(g.Box)
			}
		}
		inside := phrasesIn(area, phrases)
		if 4*count(inside, (*phrase).isProse) > len(inside) {
			continue
		}
		chart, order := &table{Box: area}, 0
		phrases = slices.DeleteFunc(phrases, func(p *phrase) bool {
			isLabel := p.table == nil && !p.turned() && !isCaption(plainText(p.words)) &&
				(area.Holds(p.Box) || area.Grown(2*p.size).Touches(p.Box) && !p.isProse() && len(p.words) < 4)
			if isLabel {
				chart.entries, order = append(chart.entries, &entry{cell: newCell(p.words)}), p.order
			}
			return isLabel
		})
		if len(chart.entries) > 0 {
			phrases = append(phrases, r.asPhrase(chart, area, order))
		}
	}
	return phrases
}

// hasCurves reports whether curves are drawn in an area, other than the rounded corners of a frame, or small signs.
func (r *reader) hasCurves(area page.Box) bool {
	inner := area.Grown(-r.em)
	return slices.ContainsFunc(r.curves, func(curve page.Box) bool {
		return inner.Holds(curve) && !curve.Covers(inner) && curve.Width() > 2*r.em && curve.Height() > 2.5*r.em
	})
}
