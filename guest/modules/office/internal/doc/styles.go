package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/compound"
)

type style struct {
	name           string
	base           int
	paragraph, run properties
}

// builtInNames are in English, as in a DOCX file. This format saves them in the author's language.
var builtInNames = map[int]string{
	62: "title", 74: "subtitle", 84: "block text", 98: "html code", 101: "html preformatted", 180: "quote",
	181: "intense quote",
}

func (t *translator) writeStyles() {
	sheet := t.table(tableStyles)
	rest := sheet.From(2 + sheet.U16(0))
	for range sheet.U16(2) {
		data := rest.Slice(2, rest.U16(0))
		t.styles, rest = append(t.styles, readStyle(data, sheet.U16(4))), rest.From(2+len(data))
	}
	for id, s := range t.styles {
		t.write(fmt.Sprintf(`<style styleId="%d">`, id))
		t.writeValue("name", s.name)
		t.writeValue("basedOn", s.base)
		t.write("<pPr>")
		t.writeParagraphProperties(s.paragraph)
		t.write("</pPr><rPr>")
		t.writeRunProperties(s.run, s.base)
		t.write("</rPr></style>")
	}
}

func readStyle(data compound.Bytes, fixedSize int) style {
	const noBase, ofParagraphs, ofCharacters, lastHeading = 0xFFF, 1, 2, 9
	if len(data) == 0 {
		return style{base: noBase}
	}
	builtIn, rest := data.U16(0)&0xFFF, data.From(fixedSize)
	s := style{name: cmp.Or(builtInNames[builtIn], counted(&rest)), base: data.U16(2) >> 4}
	if 1 <= builtIn && builtIn <= lastHeading {
		s.name = "heading " + strconv.Itoa(builtIn)
	}
	rest = rest.From(2)
	next := func() (value compound.Bytes) {
		if len(rest) >= 2 {
			value = rest.Slice(2, rest.U16(0))
			rest = rest[min(2+len(value)+len(value)%2, len(rest)):]
		}
		return value
	}
	switch data.U16(2) & 0xF {
	case ofParagraphs:
		own := next()
		s.paragraph, s.run = properties(own[min(2, len(own)):]), properties(next())
	case ofCharacters:
		s.run = properties(next())
	}
	return s
}

// styleHas reports whether a switch is on in a style.
func (t *translator) styleHas(id, code int) (on bool) {
	const longestChain, asInStyle = 20, 0x80
	for step := 0; step < longestChain && id < len(t.styles); step++ {
		t.spend(len(t.styles[id].run))
		value, has := t.styles[id].run.number(code)
		on = on != (value&1 != 0)
		if has && value < asInStyle {
			break
		}
		id = t.styles[id].base
	}
	return on
}

func (t *translator) readFonts() {
	const nameStart = 39
	table := t.table(tableFonts)
	for at := 4; at < len(table); at += 1 + table.U8(at) {
		entry := table[at+1 : min(at+1+table.U8(at), len(table))]
		t.fonts = append(t.fonts, entry[min(nameStart, len(entry)):].Text())
	}
}

func (t *translator) font(index int) string {
	if index < len(t.fonts) {
		return t.fonts[index]
	}
	return ""
}

func isSymbolFont(name string) bool {
	return slices.Contains([]string{"Symbol", "Wingdings", "Wingdings 2"}, name)
}

const listLevels = 9

func (t *translator) writeLists() {
	const entrySize, hasOneLevel = 28, 1
	table := t.table(tableLists)
	if table == nil {
		return
	}
	// The levels follow the table, outside its declared length.
	levels := table[:cap(table)].From(2 + entrySize*table.U16(0))
	for i := range table.U16(0) {
		entry := table.Slice(2+entrySize*i, entrySize)
		t.write(fmt.Sprintf(`<abstractNum abstractNumId="%d">`, entry.U32(0)))
		for level := range listLevels {
			if level == 0 || entry.U8(26)&hasOneLevel == 0 {
				levels = t.writeLevel(levels, level, entry.U16(8+2*level))
			}
		}
		t.write("</abstractNum>")
	}
	t.writeOverrides(t.table(tableListsOverrides))
}

// writeOverrides writes the lists that paragraphs name. Each may change the levels of its definition.
func (t *translator) writeOverrides(table compound.Bytes) {
	const entrySize, restarts, hasLevel, noStyle = 16, 0x10, 0x20, 0xFFF
	if table == nil {
		return
	}
	rest := table.From(4 + entrySize*table.U32(0))
	for i := range table.U32(0) {
		entry := table.Slice(4+entrySize*i, entrySize)
		t.write(fmt.Sprintf(`<num numId="%d">`, i+1))
		t.writeValue("abstractNumId", entry.U32(0))
		rest = rest[min(4, len(rest)):]
		for range entry.U8(12) {
			start, flags := rest.U32(0), rest.U8(4)
			rest = rest.From(8)
			t.write(fmt.Sprintf(`<lvlOverride ilvl="%d">`, flags&0xF))
			if flags&hasLevel != 0 {
				start = rest.U32(0)
				rest = t.writeLevel(rest, flags&0xF, noStyle)
			}
			if flags&restarts != 0 {
				t.writeValue("startOverride", start)
			}
			t.write("</lvlOverride>")
		}
		t.write("</num>")
	}
}

var numberFormats = map[int]string{
	1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 11: "japaneseCounting",
	18: "decimalEnclosedCircle", 22: "decimalZero", 23: "bullet", 28: "decimalEnclosedCircleChinese",
	35: "taiwaneseCountingThousand", 37: "chineseCounting", 39: "chineseCountingThousand", 255: "none",
}

// writeLevel writes the level that data starts with, and returns the rest.
func (t *translator) writeLevel(data compound.Bytes, level, style int) compound.Bytes {
	const fixedSize, isLegal, neverRestarts = 28, 4, 8
	run := data.Slice(fixedSize+data.U8(25), data.U8(24))
	rest := data.From(fixedSize + data.U8(25) + len(run))
	var label strings.Builder
	for _, unit := range rest.Slice(2, 2*rest.U16(0)).AppendUnits(nil) {
		if unit < listLevels {
			label.WriteString("%" + strconv.Itoa(int(unit)+1))
		} else {
			label.WriteRune(rune(unit))
		}
	}
	t.write(fmt.Sprintf(`<lvl ilvl="%d">`, level))
	t.writeValue("start", data.U32(0))
	t.writeValue("numFmt", cmp.Or(numberFormats[data.U8(4)], "decimal"))
	t.writeValue("lvlText", label.String())
	t.writeValue("pStyle", style)
	t.writeValue("isLgl", data.U8(5)&isLegal != 0)
	if data.U8(5)&neverRestarts != 0 && data.U8(26) == 0 {
		t.writeValue("lvlRestart", 0)
	}
	t.write("<rPr>")
	t.writeRunProperties(properties(run), style)
	t.write("</rPr></lvl>")
	return rest.From(2 + 2*rest.U16(0))
}
