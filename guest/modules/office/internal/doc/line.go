package doc

import (
	"fmt"
	"html"
	"strings"
	"unicode/utf16"

	"airlock/guest/modules/office/internal/compound"
)

// The characters that stand for something other than text.
const (
	inlineObject   = 0x01
	floatingObject = 0x08
	fieldStart     = 0x13
	fieldResult    = 0x14
	fieldEnd       = 0x15
)

var controls = map[uint16]string{
	'\t': "<tab/>", '\v': "<br/>", pageBreak: `<br type="page"/>`, 0x0E: `<br type="column"/>`,
	0x1E: "<noBreakHyphen/>", fieldStart: `<fldChar fldCharType="begin"/>`,
	fieldResult: `<fldChar fldCharType="separate"/>`, fieldEnd: `<fldChar fldCharType="end"/>`,
}

// line is a paragraph while it is written.
type line struct {
	*translator
	// fields are those that are open.
	fields []field
}

type field struct {
	// start is the start of the instruction, which says what the field is.
	start    string
	inResult bool
}

func (l *line) writeRun(s span, own properties, style int) {
	change := ""
	if own.value(deleted)&1 != 0 {
		change = "del"
	} else if own.value(inserted)&1 != 0 {
		change = "ins"
	}
	if change != "" {
		l.write("<" + change + ">")
		defer l.write("</" + change + ">")
	}
	l.write("<r><rPr>")
	l.writeRunProperties(own, style)
	l.write("</rPr>")
	sign, isSymbol := own.number(symbol)
	from := s.from
	for at := s.from; at < s.to; at++ {
		mark := l.marks[at]
		if mark == "" && l.text[at] >= ' ' && !isSymbol {
			continue
		}
		l.writeText(span{from, at})
		from = at + 1
		switch {
		case mark != "":
			l.write(mark)
		case l.text[at] >= ' ':
			l.write(fmt.Sprintf(`<sym font="%s" char="%X"/>`, html.EscapeString(l.font(sign&0xFFFF)), sign>>16))
		default:
			l.writeControl(at, own)
		}
	}
	l.writeText(span{from, s.to})
	l.write("</r>")
}

func (l *line) writeText(s span) {
	const enough = 32
	if s.from == s.to {
		return
	}
	text, tag := string(utf16.Decode(l.text[s.from:s.to])), "t"
	if last := len(l.fields) - 1; last >= 0 && !l.fields[last].inResult {
		tag = "instrText"
		l.fields[last].start += text[:min(len(text), enough-len(l.fields[last].start))]
	}
	l.write("<" + tag + ">" + html.EscapeString(text) + "</" + tag + ">")
}

func (l *line) writeControl(at int, own properties) {
	last := len(l.fields) - 1
	l.spend(1)
	l.write(controls[l.text[at]])
	switch c := l.text[at]; {
	case c == fieldStart:
		l.fields = append(l.fields, field{})
	case c == fieldResult && last >= 0:
		l.fields[last].inResult = true
	case c == fieldEnd && last >= 0:
		l.fields = l.fields[:last]
	case c == floatingObject:
		l.writeAnchored(at)
	case c == inlineObject && last >= 0:
		l.writeInline(own, l.fields[last])
	case c == inlineObject:
		l.writeInline(own, field{inResult: true})
	}
}

// writeInline writes a picture or an embedded object, or the value of a form's field.
func (l *line) writeInline(own properties, f field) {
	const headerSize = 68
	kind, rest, _ := strings.Cut(strings.TrimSpace(f.start), " ")
	data := func() compound.Bytes {
		offset := own.value(dataOffset)
		return l.data.Slice(offset, l.data.U32(offset)).From(headerSize)
	}
	switch {
	case kind == "FORMCHECKBOX" || kind == "FORMDROPDOWN":
		l.write(controls[fieldResult] + "<t>" + html.EscapeString(l.formValue(data())) + "</t>")
	case !f.inResult || own.value(holdsData) != 0:
	case kind == "EMBED" || kind == "LINK" || kind == "CONTROL":
		l.write(`<object><OLEObject ProgID="` + html.EscapeString(rest) + `"/></object>`)
	case kind != "SHAPE": // a shape's picture only holds the place of one that is anchored
		l.writePicture(description(data))
	}
}

// description finds a picture's own, where its data can be read.
func description(data func() compound.Bytes) (text string) {
	const enough = 16 << 10
	var ignored error
	defer compound.Catch(&ignored)
	drawing := data()
	for _, shape := range compound.Shapes(drawing[:min(len(drawing), enough)]) {
		text = shape.Description
	}
	return text
}

// formValue reads a check box or a drop-down list.
func (t *translator) formValue(data compound.Bytes) string {
	const checkBox, unset, otherTexts = 1, 25, 5
	t.spend(len(data))
	kind, chosen, rest := data.U16(4)&3, data.U16(4)>>2&31, data.From(10)
	skipText := func() { rest = rest.From(2 + 2*rest.U16(0) + 2) }
	skipText()
	if chosen == unset {
		chosen = rest.U16(0)
	}
	if kind == checkBox {
		return [...]string{"☐", "☒"}[min(chosen, 1)]
	}
	rest = rest.From(2)
	for range otherTexts {
		skipText()
	}
	if chosen >= rest.U16(2) {
		return ""
	}
	rest = rest.From(6)
	for range chosen {
		counted(&rest)
	}
	return counted(&rest)
}
