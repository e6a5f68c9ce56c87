package pdf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/modules/pdf/internal/page"
	"airlock/guest/modules/pdf/typeset"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// flaw is a reason why a page's text is missing or doubtful.
type flaw uint8

const (
	noFlaw flaw = iota
	blank
	scanned
	drawn
	unreadable
	unmapped
	garbled
	recognised
)

func flawOf(p *page.Page) flaw {
	// A scanner or an archive may stamp a line of real text on each page.
	const stamp, manyShapes = 100, 200
	var pictured float32
	for _, image := range p.Images {
		pictured += image.Width() * image.Height()
	}
	switch area := p.Box.Width() * p.Box.Height(); {
	case len(p.Glyphs) == 0 && pictured > 0.1*area, len(p.Glyphs) < stamp && pictured > 0.7*area:
		return scanned
	case len(p.Glyphs) == 0 && len(p.Curves) > manyShapes:
		return drawn
	case len(p.Glyphs) == 0:
		return blank
	case isGarbled(p):
		return garbled
	case p.IsUnmapped():
		return unmapped
	}
	return noFlaw
}

// mark is what follows the number in the page's mark.
func (f flaw) mark() string {
	switch f {
	case scanned:
		return ": a scan or a picture, not read"
	case drawn:
		return ": drawn shapes, not read"
	case unreadable:
		return ": damaged, not read"
	case recognised:
		return ": by OCR"
	}
	return ""
}

// flaws is what was wrong with the converted pages.
type flaws struct {
	// pages holds those that have each flaw.
	pages    [recognised + 1][]int
	triedOCR bool
	// refusal is why a page was not given to OCR.
	refusal error
}

func (f *flaws) add(number int, flaw flaw) { f.pages[flaw] = append(f.pages[flaw], number) }

func (f *flaws) hasAny(kinds ...flaw) bool {
	return slices.ContainsFunc(kinds, func(kind flaw) bool { return len(f.pages[kind]) > 0 })
}

// fatal returns an error if none of the pages that were asked for has text.
func (f *flaws) fatal(out *abi.Converted) error {
	if f.hasAny(noFlaw, unmapped, garbled, recognised) || out.NextPage != 0 {
		return nil
	}
	subject, fix := "the PDF", "To see a page, call net_fetch with picture: true."
	if f.triedOCR {
		fix = cmp.Or(strings.Join(out.Notes, " "), "OCR found no English or Chinese text.") + " " + fix
	}
	if out.LastPage-out.FirstPage+1 < out.TotalPages {
		subject = fmt.Sprintf("this part of the PDF (%d-%d of %d pages)", out.FirstPage, out.LastPage, out.TotalPages)
		fix = "Try other pages. " + fix
	}
	switch {
	case f.refusal != nil:
		return f.refusal
	case len(f.pages[scanned]) > 0:
		return fault.New(fault.UnsupportedType, abi.ReasonScan,
			"%s is a scan: it holds pictures of pages, not their text", subject).
			Fix("%s", fix)
	case len(f.pages[drawn]) > 0:
		return fault.New(fault.UnsupportedType, abi.ReasonScan,
			"%s has no text: like a scan, it only draws shapes", subject).
			Fix("%s", fix)
	case len(f.pages[unreadable]) > 0:
		return fault.New(fault.UnsupportedType, abi.ReasonDamaged, "%s is damaged, and cannot be read", subject).
			Fix("%s", ErrDamaged.Hint)
	}
	return nil
}

func (f *flaws) notes(scans Scans) (notes []string) {
	note := func(flaw flaw, text string) {
		if len(f.pages[flaw]) > 0 {
			notes = append(notes, fmt.Sprintf(text, pageList(f.pages[flaw])))
		}
	}
	note(recognised, typeset.Recognised("%s"))
	note(scanned, "Scans or pictures, whose text is missing here: %s.")
	note(drawn, "Only drawn shapes, whose text is missing here: %s.")
	note(unreadable, "Damaged, and missing here: %s.")
	note(unmapped, "The fonts do not name their characters, so the text may be garbled: %s.")
	note(garbled, "The fonts do not name their characters rightly, so the text is garbled: %s.")
	if scans.AreShown && f.hasAny(needOCR...) {
		notes = append(notes, "A call without picture reads it by OCR.")
	}
	if len(notes)+len(f.pages[noFlaw]) == 0 {
		note(blank, "No text: %s.")
	}
	return notes
}

// pageList writes rising numbers as "page 3" or "pages 1-4, 7".
func pageList(numbers []int) string {
	const maxRanges = 12
	if len(numbers) == 1 {
		return fmt.Sprint("page ", numbers[0])
	}
	var ranges []string
	for len(numbers) > 0 && len(ranges) < maxRanges {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[0]+n {
			n++
		}
		text := fmt.Sprint(numbers[0])
		if n > 1 {
			text += fmt.Sprint("-", numbers[n-1])
		}
		ranges, numbers = append(ranges, text), numbers[n:]
	}
	if len(numbers) > 0 {
		ranges = append(ranges, fmt.Sprintf("and %d more", len(numbers)))
	}
	return "pages " + strings.Join(ranges, ", ")
}
