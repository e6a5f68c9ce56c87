package pdf

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Convert gives the Markdown of as many of the pages that were asked for as fill the result.
func Convert(
	in abi.ConvertInput, data []byte, open func([]byte) (Document, error), scans Scans,
) (*abi.Converted, error) {
	started := time.Now()
	const headerReach = 1024
	if !bytes.Contains(data[:min(len(data), headerReach+len("%PDF"))], []byte("%PDF")) {
		return nil, fault.New(fault.UnsupportedType, abi.ReasonOtherType,
			"the file is not a PDF: it does not start with %%PDF").
			Fix("The server may have sent an error or a sign-in page in its place.")
	}
	document, err := open(data)
	if err != nil {
		return nil, err
	}
	total := document.Pages()
	if total <= 0 {
		return nil, ErrDamaged
	}
	out := &abi.Converted{TotalPages: total, Outline: readOutline(document)}
	describe(out, document)
	first, last := max(in.FirstPage, 1), min(cmp.Or(in.LastPage, total), total)
	if first > last {
		return nil, fault.New(fault.InvalidArgs, abi.ReasonNoPage,
			"the PDF has no page %d: its last is %d", first, total).
			Fix("Give pages from 1 to %d.", total)
	}
	if in.OutlineOnly && len(out.Outline) > 0 {
		return out, nil
	}
	c := newConverter(document, out.Outline, in)
	if section, end, found := findSection(out.Outline, in.Section, first, last); found {
		c.section, first, last = section, section.Page, end
	}
	isLate := func() bool {
		limit := time.Duration(in.SoftLimitMs) * time.Millisecond
		if c.flaws.triedOCR { // the next page may take as long
			limit = limit * 2 / 3
		}
		return limit > 0 && time.Since(started) >= limit
	}
	c.fill(out, first, last, scans, isLate)
	if err := c.flaws.fatal(out); err != nil && !scans.AreShown {
		return nil, err
	}
	out.OCR = c.flaws.pages[recognised]
	out.Notes = append(c.flaws.notes(scans), out.Notes...)
	c.report(out)
	if document.Repaired() {
		out.Notes = append(out.Notes, "The PDF is damaged. This is what could be recovered, and parts may be missing.")
	}
	return out, nil
}

// fill writes pages until the text is long enough, or the time is up.
func (c *converter) fill(out *abi.Converted, first, last int, scans Scans, isLate func() bool) {
	maxBytes := cmp.Or(c.in.MaxBytes, abi.MaxConvertedBytes)
	var text strings.Builder
	chars := 0
	out.FirstPage = first
	for number := first; number <= last; number++ {
		if number > first && (c.in.FillChars > 0 && chars >= c.in.FillChars || isLate()) {
			break
		}
		c.recognise(number, scans, out)
		markdown := c.markdown(number)
		if number > first {
			markdown = "\n\n" + markdown
		}
		if text.Len()+len(markdown) > maxBytes {
			if number > first {
				break
			}
			markdown, out.Cut = strings.ToValidUTF8(markdown[:maxBytes], ""), true
			out.Notes = append(out.Notes, fmt.Sprintf("Page %d is cut at the limit of %d bytes.", number, maxBytes))
		}
		text.WriteString(markdown)
		chars += utf8.RuneCountInString(markdown)
		c.flaws.add(number, c.sheet(number).flaw)
		out.LastPage = number
	}
	out.Text = text.String()
	if out.LastPage < last {
		out.NextPage = out.LastPage + 1
	}
}
