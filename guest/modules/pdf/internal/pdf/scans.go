package pdf

import (
	"slices"
	"strings"
	"unicode"

	"airlock/guest/internal/prose"
	"airlock/guest/modules/pdf/internal/layout"
	"airlock/guest/modules/pdf/internal/page"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// Scans says what becomes of the pages whose text is missing or garbled. With neither field, they are only named.
type Scans struct {
	// Recognise returns a page's text by OCR.
	Recognise func(number int) (*abi.Converted, error)
	// AreShown says that the caller gets a picture, so that it is no failure to have no text.
	AreShown bool
}

var needOCR = []flaw{scanned, drawn, garbled}

// recognise gives a page the text that OCR finds on it, if it needs that.
func (c *converter) recognise(number int, scans Scans, out *abi.Converted) {
	s := c.sheet(number)
	if scans.Recognise == nil || !slices.Contains(needOCR, s.flaw) {
		return
	}
	found, err := scans.Recognise(number)
	if err != nil {
		c.flaws.refusal = err
		out.Notes = append(out.Notes, "No OCR: "+fault.From(err).Message+".")
		return
	}
	out.Notes, out.Cut = append(out.Notes, found.Notes...), out.Cut || found.Cut
	c.flaws.triedOCR = true
	switch {
	case found.Text == "":
	case repeats(found.Text, c.blocks(number)): // such as a title on a photograph, or a table of codes
		s.flaw = noFlaw
	default:
		// A note, a stamp or a field's value on a scan is exact, so it stays unless OCR has read it too.
		read := []layout.Block{{Markdown: found.Text}}
		own := slices.DeleteFunc(c.blocks(number), func(b layout.Block) bool {
			return b.Kind != layout.Remark && (s.flaw == garbled || b.Markdown == "" || repeats(b.Markdown, read))
		})
		s.flaw, s.blocks = recognised, slices.Concat(read, own)
		out.Omitted = append(out.Omitted, found.Omitted...)
	}
}

// repeats reports whether nearly all of a text is in some blocks.
func repeats(text string, blocks []layout.Block) bool {
	const length = 4
	runs := func(text string) (found [][length]rune) {
		for chars := []rune(prose.Fold(text)); len(chars) >= length; chars = chars[1:] {
			found = append(found, [length]rune(chars))
		}
		return found
	}
	known := map[[length]rune]bool{}
	for _, block := range blocks {
		for _, run := range runs(block.Markdown) {
			known[run] = true
		}
	}
	all := runs(text)
	count := len(all)
	unknown := len(slices.DeleteFunc(all, func(run [length]rune) bool { return known[run] }))
	return 4*unknown < count
}

// isGarbled reports whether a page's characters are not those that it shows.
func isGarbled(p *page.Page) bool {
	var odd, letters, vowels int
	for i := range p.Glyphs {
		switch char := p.Glyphs[i].Rune; {
		case 'a' <= char|0x20 && char|0x20 <= 'z':
			letters++
			if strings.ContainsRune("aeiouy", char|0x20) {
				vowels++
			}
		case char < ' ', 0x80 <= char && char <= 0xFF, char == unicode.ReplacementChar,
			char >= 0xE000 && unicode.Is(unicode.Co, char):
			odd++
		}
	}
	// In every language of Latin letters, a third or more of them are vowels, and few have accents.
	const enough = 100
	isLatin := 2*letters > len(p.Glyphs)
	if p.IsUnmapped() {
		return !isLatin || 10*vowels < 3*letters // TeX's fonts name no characters, but keep them in ASCII's places
	}
	return odd >= enough/5 && 2*odd > len(p.Glyphs) || isLatin && letters >= enough && 5*vowels < letters
}
