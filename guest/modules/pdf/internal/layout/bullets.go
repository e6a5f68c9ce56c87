package layout

import (
	"slices"

	"airlock/guest/modules/pdf/internal/page"
)

// addDrawnBullets gives a bullet to each phrase with a small disc or square just before it. Browsers draw them so.
func (s *Sheet) addDrawnBullets(p *page.Page) {
	const maxMarks = 300 // a page with more has a chart
	isMark := func(b page.Box) bool {
		return b.Width() > 1.5 && b.Width() < 12 && abs(b.Width()-b.Height()) < 0.2*b.Width()
	}
	marks := slices.DeleteFunc(slices.Clone(p.Curves), func(b page.Box) bool { return !isMark(b) })
	for _, fill := range p.Fills {
		if isMark(fill.Box) {
			marks = append(marks, fill.Box)
		}
	}
	if len(marks) == 0 || len(marks) > maxMarks {
		return
	}
	for _, phrase := range s.phrases {
		first := phrase.words[0]
		at := slices.IndexFunc(marks, func(mark page.Box) bool {
			gap, height := first.Left-mark.Right, first.base-mark.MidY()
			isBeside := gap > 0.2*first.size && gap < 1.5*first.size
			return isBeside && height > 0.1*first.size && height < 0.55*first.size && mark.Width() < 0.5*first.size
		})
		if at >= 0 && !phrase.turned() && !isMarker(first.text) {
			bullet := word{Box: first.Box, text: "•", base: first.base, size: first.size}
			bullet.tag, bullet.order = first.tag, first.order
			bullet.Left, bullet.Right = marks[at].Left, marks[at].Right
			phrase.words, phrase.Left = slices.Insert(phrase.words, 0, bullet), bullet.Left
		}
	}
}
