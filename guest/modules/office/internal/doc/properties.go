package doc

import (
	"iter"
	"slices"
	"sort"

	"airlock/guest/modules/office/internal/compound"
)

// The properties of characters.
const (
	deleted        = 0x0800
	inserted       = 0x0801
	holdsData      = 0x0806
	bold           = 0x0835
	italic         = 0x0836
	struck         = 0x0837
	hidden         = 0x083C
	scriptPosition = 0x2A48
	struckTwice    = 0x2A53
	raisedBy       = 0x4845
	runStyle       = 0x4A30
	font           = 0x4A4F
	dataOffset     = 0x6A03
	symbol         = 0x6A09
)

// The properties of paragraphs, which include those of a table's rows.
const (
	inTable       = 0x2416
	endsRow       = 0x2417
	endsInnerCell = 0x244B
	endsInnerRow  = 0x244C
	listLevel     = 0x260A
	outlineLevel  = 0x2640
	dropCap       = 0x442C
	list          = 0x460B
	keptElsewhere = 0x6646
	tableDepth    = 0x6649
	rowCells      = 0xD608
	mergedDown    = 0xD62B
)

// properties is a list of codes, each followed by its value. A later one outranks an earlier one.
type properties compound.Bytes

// all ends at a property that is cut short, since lists are padded.
func (p properties) all() iter.Seq2[int, compound.Bytes] {
	return func(yield func(int, compound.Bytes) bool) {
		for rest := compound.Bytes(p); len(rest) > 2; {
			code := rest.U16(0)
			start, size := 2, [...]int{1, 1, 2, 4, 2, 2, -1, 3}[code>>13]
			if code == rowCells && len(rest) > 3 {
				start, size = 4, max(rest.U16(2)-1, 0)
			} else if size < 0 {
				start, size = 3, rest.U8(2)
			}
			if start+size > len(rest) || !yield(code, rest[start:start+size]) {
				return
			}
			rest = rest[start+size:]
		}
	}
}

// number returns the value of a property of a fixed size.
func (p properties) number(code int) (number int, found bool) {
	for c, value := range p.all() {
		if c == code {
			number, found = 0, true
			for i, b := range value {
				number |= int(b) << (8 * i)
			}
		}
	}
	return number, found
}

func (p properties) value(code int) int {
	number, _ := p.number(code)
	return number
}

// lookUp finds a character in the pages of properties, whose entries have a given size. It returns the page from
// where the properties start, or nil, the changes of its piece, and the end of the characters that share both.
func (t *translator) lookUp(pages index, entrySize, at int) (found, changes compound.Bytes, end int) {
	const pageSize = 512
	p := t.pieces[sort.Search(len(t.pieces), func(i int) bool { return t.pieces[i].to > at })]
	offset := p.offset + (at-p.from)*p.charSize
	i := pages.find(offset)
	if i == pages.count {
		return nil, p.changes, p.to
	}
	page := t.main.Slice(pages.entry(i).U32(0)&0x3FFFFF*pageSize, pageSize)
	x := index{page, page.U8(pageSize - 1), entrySize}
	i = x.find(offset)
	if i == x.count {
		return nil, p.changes, at + 1
	}
	if start := 2 * x.entry(i).U8(0); start > 0 {
		found = page.From(start)
	}
	return found, p.changes, min(at+max((x.place(i+1)-offset)/p.charSize, 1), p.to)
}

// join also counts the work of reading a list, which a file could have many characters share.
func (t *translator) join(own, changes compound.Bytes) properties {
	const least = 16
	t.spend(least + len(own) + len(changes))
	if len(changes) == 0 {
		return properties(own)
	}
	length := 0 // without padding
	for _, value := range properties(own).all() {
		length = cap(own) - cap(value) + len(value)
	}
	return properties(slices.Concat(own[:length], changes))
}

// runAt returns a character's properties, and the end of those that share them.
func (t *translator) runAt(at int) (_ properties, end int) {
	found, changes, end := t.lookUp(t.runPages, 1, at)
	if found != nil {
		found = found.Slice(1, found.U8(0))
	}
	return t.join(found, changes), end
}

// paragraphAt returns the style and the properties of the paragraph that a character ends.
func (t *translator) paragraphAt(at int) (style int, _ properties, end int) {
	found, changes, end := t.lookUp(t.paragraphPages, 13, at)
	switch {
	case found == nil:
		return 0, t.join(nil, changes), end
	case found.U8(0) == 0:
		found = found.Slice(2, 2*found.U8(1))
	default:
		found = found.Slice(1, 2*found.U8(0)-1)
	}
	own := found.From(2)
	if offset, isElsewhere := properties(own).number(keptElsewhere); isElsewhere {
		own = t.data.Slice(offset+2, t.data.U16(offset))
	}
	return found.U16(0), t.join(own, changes), end
}

// switches are the properties that are on, off, as in the style, or the opposite of that.
var switches = map[int]string{bold: "b", italic: "i", struck: "strike", struckTwice: "dstrike", hidden: "vanish"}

// writeRunProperties takes the style against which a switch is turned.
func (t *translator) writeRunProperties(p properties, base int) {
	if own, has := p.number(runStyle); has {
		t.writeValue("rStyle", own)
	}
	for code, value := range p.all() {
		switch name := switches[code]; {
		case name != "":
			t.writeValue(name, t.isOn(code, value.U8(0), base, p))
		case code == scriptPosition && value.U8(0) == 1:
			t.writeValue("vertAlign", "superscript")
		case code == raisedBy:
			t.writeValue("position", int16(value.U16(0)))
		case code == font && isSymbolFont(t.font(value.U16(0))):
			t.write(`<rFonts ascii="` + t.font(value.U16(0)) + `"/>`)
		}
	}
}

func (t *translator) isOn(code, value, base int, p properties) bool {
	const asInStyle = 0x80
	on := value&1 != 0
	if value < asInStyle {
		return on
	}
	if own, has := p.number(runStyle); has && t.styleHas(own, code) {
		on = !on
	}
	return on != t.styleHas(base, code)
}

func (t *translator) writeParagraphProperties(p properties) {
	if level, has := p.number(outlineLevel); has {
		t.writeValue("outlineLvl", level)
	}
	if p.value(dropCap)&7 != 0 {
		t.write(`<framePr dropCap="drop"/>`)
	}
	id, hasID := p.number(list)
	level, hasLevel := p.number(listLevel)
	if !hasID && !hasLevel {
		return
	}
	t.write("<numPr>")
	if hasID {
		t.writeValue("numId", max(int16(id), -int16(id))) // its sign concerns only the indent
	}
	if hasLevel {
		t.writeValue("ilvl", level)
	}
	t.write("</numPr>")
}
