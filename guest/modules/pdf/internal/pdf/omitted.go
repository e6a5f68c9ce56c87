package pdf

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/pdf/internal/layout"
	"airlock/shared/abi"
)

// gap is a kind of part that the text of some pages lacks.
type gap struct {
	label        string
	count, chars int
	pages        []int
}

func (g *gap) add(number, chars int) {
	g.count, g.chars = g.count+1, g.chars+chars
	if !slices.Contains(g.pages[max(len(g.pages)-1, 0):], number) {
		g.pages = append(g.pages, number)
	}
}

// report says what the pages in out lack, and which of their tables are not given as tables.
func (c *converter) report(out *abi.Converted) {
	var unchecked gap
	var gaps []*gap
	for number := out.FirstPage; number <= out.LastPage; number++ {
		for _, block := range c.lacking[number] {
			if block.Kind == layout.UncheckedTable {
				unchecked.add(number, 0)
				continue
			}
			at := slices.IndexFunc(gaps, func(g *gap) bool { return g.label == block.Label })
			if at < 0 {
				at, gaps = len(gaps), append(gaps, &gap{label: block.Label})
			}
			gaps[at].add(number, block.Chars)
		}
	}
	for _, g := range gaps {
		label := g.label // only what has no text is worth looking for
		if g.chars == 0 {
			label += " on " + pageList(g.pages)
		}
		if g.chars == 0 && g.count > len(g.pages) {
			label += fmt.Sprintf(" (%d in all)", g.count)
		}
		out.Omitted = append(out.Omitted, abi.Omission{Label: label, Chars: g.chars})
	}
	if unchecked.count > 0 {
		out.Notes = append(out.Notes, fmt.Sprintf("A table's cells could not be told apart, so its lines are given "+
			"as they are laid out: %s.", pageList(unchecked.pages)))
	}
	c.reportFile(out)
}

// reportFile names what the file holds beside its pages.
func (c *converter) reportFile(out *abi.Converted) {
	const mostNames, longestLabel = 10, 90
	if names := c.document.Attachments(mostNames); len(names) > 0 {
		label := mdtext.Line("attached files: "+strings.Join(names, ", "), longestLabel)
		out.Omitted = append(out.Omitted, abi.Omission{Label: label})
	}
	hasXFA, replacesPages := c.document.XFA()
	if hasXFA {
		out.Omitted = append(out.Omitted, abi.Omission{Label: "XFA form"})
	}
	if replacesPages {
		out.Notes = append(out.Notes, "This is an XFA form, which Airlock cannot read. "+
			"Its pages only stand in for the form, and lack its fields and values. "+
			"Ask the user to print it to PDF from Adobe Reader.")
	}
}
