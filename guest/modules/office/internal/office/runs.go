package office

import (
	"cmp"
	"html"
	"strings"

	"airlock/guest/internal/symbolfont"
)

// look is the formatting of a run of text.
type look struct{ bold, italic, struck, raised, code bool }

// runs joins the runs of a paragraph. Editors split text into many, so neighbours that look alike become one.
type runs struct {
	// done is finished HTML. link follows it, and leads to address if there is one. open follows that, in look.
	done, link, open strings.Builder
	address          string
	look             look
}

func (r *runs) add(l look, address, markup string) {
	switch {
	case markup == "":
		return
	case address != r.address:
		r.endLink()
	case l != r.look:
		r.endLook()
	}
	r.look, r.address = l, address
	r.open.WriteString(markup)
}

// gapBeforeFormula keeps a formula from joining the one before it.
func (r *runs) gapBeforeFormula() {
	if r.look.code || strings.HasSuffix(r.open.String(), "</math>") {
		r.add(look{}, r.address, " ")
	}
}

func (r *runs) endLook() {
	markup := r.open.String()
	r.open.Reset()
	tags := []string{"code", "sup", "s", "i", "b"}
	for i, on := range []bool{r.look.code, r.look.raised, r.look.struck, r.look.italic, r.look.bold} {
		if on && markup != "" {
			markup = element(tags[i], markup)
		}
	}
	r.link.WriteString(markup)
}

func (r *runs) endLink() {
	r.endLook()
	markup := r.link.String()
	r.link.Reset()
	if r.address != "" && markup != "" {
		markup = `<a href="` + html.EscapeString(r.address) + `">` + markup + "</a>"
	}
	r.done.WriteString(markup)
}

func (r *runs) String() string {
	r.endLink()
	return r.done.String()
}

func box(isTicked bool) string {
	if isTicked {
		return "☒"
	}
	return "☐"
}

// boxes are the signs of the font Wingdings 2 with which forms are ticked, by their place.
var boxes = map[byte]rune{0x2A: '☐', 0xA3: '☐', 0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒'}

// inFont reads text whose font may be one of symbols. A sign that is unknown stays visible as such.
func inFont(font, text string) string {
	var signAt func(byte) rune
	switch font {
	case "Symbol":
		signAt = symbolfont.Symbol
	case "Wingdings":
		signAt = symbolfont.Wingdings
	case "Wingdings 2":
		signAt = func(place byte) rune { return boxes[place] }
	default:
		return text
	}
	return strings.Map(func(c rune) rune {
		const privateStart = 0xF000 // where Windows puts such a font's signs
		if c > 0xFF && c&^0xFF != privateStart {
			return c
		}
		place := byte(c)
		if place <= ' ' || font == "Symbol" && strings.IndexByte("0123456789!#%&()+,./:;[]{|}", place) >= 0 {
			return rune(place)
		}
		return cmp.Or(signAt(place), '\uFFFD')
	}, text)
}

// bulletLabel returns a bullet that says something, as an empty or a ticked box does, or else "".
func bulletLabel(font, bullet string) string {
	if sign := inFont(font, bullet); strings.ContainsAny(sign, "☐☑☒✓✔✗✘✅❌") {
		return sign
	}
	return ""
}
