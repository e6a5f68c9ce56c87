package layout

import (
	"slices"
	"sort"

	"airlock/guest/modules/pdf/internal/page"
)

// rule is a drawn line. A horizontal one lies at the height at, and runs between from and to; a vertical one likewise.
type rule struct{ at, from, to float32 }

// rules are a page's drawn lines, each list sorted by place.
type rules struct{ horizontal, vertical []rule }

const (
	// thin is the most that a filled rectangle measures across, if it is a line.
	thin = 3
	// snap is how far lines may miss each other and still meet.
	snap = 2.5
	// maxShades bounds the comparing of shaded areas. A page with more is a picture.
	maxShades = 3000
)

func findRules(p *page.Page) rules {
	var r rules
	for _, stroke := range p.Strokes {
		r.add(stroke)
	}
	var shades []page.Fill
	for _, fill := range p.Fills {
		switch {
		case fill.Box.Width() < thin || fill.Box.Height() < thin:
			r.add(fill.Box)
		case fill.Color != page.White && len(shades) < maxShades:
			shades = append(shades, fill)
		}
	}
	for _, shade := range shades {
		// Word shades each line of text again inside its cell.
		isInner := slices.ContainsFunc(shades, func(other page.Fill) bool {
			return other.Color == shade.Color && other.Box.Grown(1).Covers(shade.Box) &&
				!shade.Box.Grown(1).Covers(other.Box)
		})
		if b := shade.Box; !isInner {
			r.horizontal = append(r.horizontal, rule{b.Top, b.Left, b.Right}, rule{b.Bottom, b.Left, b.Right})
			r.vertical = append(r.vertical, rule{b.Left, b.Top, b.Bottom}, rule{b.Right, b.Top, b.Bottom})
		}
	}
	return rules{joinRules(r.horizontal), joinRules(r.vertical)}
}

func (r *rules) add(b page.Box) {
	if b.Width() >= b.Height() {
		r.horizontal = append(r.horizontal, rule{b.MidY(), b.Left, b.Right})
	}
	if b.Height() >= b.Width() {
		r.vertical = append(r.vertical, rule{b.MidX(), b.Top, b.Bottom})
	}
}

// joinRules joins the pieces of each line, and drops specks.
func joinRules(pieces []rule) []rule {
	const sameLine, shortest = 1.2, 5
	slices.SortFunc(pieces, func(a, b rule) int { return ascending(a.at, b.at) })
	var joined []rule
	for len(pieces) > 0 {
		at, n := pieces[0].at, 1
		for n < len(pieces) && pieces[n].at-at < sameLine {
			n++
		}
		slices.SortFunc(pieces[:n], func(a, b rule) int { return ascending(a.from, b.from) })
		joined = append(joined, rule{at, pieces[0].from, pieces[0].to})
		for _, piece := range pieces[1:n] {
			if end := &joined[len(joined)-1].to; piece.from <= *end+snap {
				*end = max32(*end, piece.to)
			} else {
				joined = append(joined, rule{at, piece.from, piece.to})
			}
		}
		pieces = pieces[n:]
	}
	return slices.DeleteFunc(joined, func(r rule) bool { return !(r.to-r.from >= shortest) })
}

// between returns the rules whose place is in a range.
func between(sorted []rule, low, high float32) []rule {
	start := sort.Search(len(sorted), func(i int) bool { return sorted[i].at >= low })
	end := start
	for end < len(sorted) && sorted[end].at <= high {
		end++
	}
	return sorted[start:end]
}

func (r rules) verticalBetween(left, right, y float32) bool {
	return len(r.vertical) > 0 && crosses(between(r.vertical, left, right), y)
}

// crosses reports whether one of the rules passes a place along its direction.
func crosses(rules []rule, place float32) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return r.from <= place && place <= r.to })
}

// ruledShare is the share of a box's width that horizontal rules cover between two heights.
func (r rules) ruledShare(box page.Box, top, bottom float32) float32 {
	var best, sum, at float32
	for _, rule := range between(r.horizontal, top, bottom) {
		if rule.at != at {
			sum, at = 0, rule.at
		}
		sum += max32(0, min32(rule.to, box.Right)-max32(rule.from, box.Left))
		best = max32(best, sum)
	}
	return best / max32(box.Width(), 1)
}
