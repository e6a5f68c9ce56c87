package doc

import (
	"fmt"
	"slices"
	"sort"
)

// The characters that end a paragraph. A page break ends one only if it also ends a section.
const (
	cellEnd      = 0x07
	pageBreak    = 0x0C
	paragraphEnd = 0x0D
)

// deepestTable bounds the nesting of tables. Those below it are read as paragraphs.
const deepestTable = 16

// paragraph spans its text and the character that ends it.
type paragraph struct {
	span
	properties
	style int
	// depth is the number of tables around it. A row ends with a paragraph of its own.
	depth             int
	endsCell, endsRow bool
}

func (t *translator) blocks(s span) {
	const paragraphCost = 64
	var paragraphs []paragraph
	for at, from := s.from, s.from; at < s.to; at++ {
		c := t.text[at]
		if c != paragraphEnd && c != cellEnd && c != pageBreak && at+1 < s.to {
			continue
		}
		style, own, end := t.paragraphAt(at)
		if c == pageBreak && end > at+1 && at+1 < s.to {
			continue
		}
		t.spend(paragraphCost)
		p := paragraph{span: span{from, at + 1}, properties: own, style: style}
		p.depth = min(max(own.value(tableDepth), own.value(inTable)), deepestTable)
		p.endsCell = c == cellEnd || own.value(endsInnerCell) != 0
		p.endsRow = own.value(endsRow) != 0 || own.value(endsInnerRow) != 0
		paragraphs, from = append(paragraphs, p), at+1
	}
	t.writeBlocks(paragraphs, 0)
}

// writeBlocks writes paragraphs that lie in depth tables or more.
func (t *translator) writeBlocks(paragraphs []paragraph, depth int) {
	for len(paragraphs) > 0 {
		end := slices.IndexFunc(paragraphs, func(p paragraph) bool { return p.depth <= depth })
		switch {
		case end == 0:
			t.writeParagraph(paragraphs[0])
			end = 1
		case end < 0:
			end = len(paragraphs)
			fallthrough
		default:
			t.writeTable(paragraphs[:end], depth+1)
		}
		paragraphs = paragraphs[end:]
	}
}

// split divides paragraphs after each that ends a part.
func split(paragraphs []paragraph, ends func(paragraph) bool) (parts [][]paragraph) {
	from := 0
	for i, p := range paragraphs {
		if ends(p) || i+1 == len(paragraphs) {
			parts, from = append(parts, paragraphs[from:i+1]), i+1
		}
	}
	return parts
}

// cell is the place of one in its row, in twentieths of a point.
type cell struct {
	left, right int
	// continuesDown says that it is a lower part of a merged cell.
	continuesDown bool
}

func (p paragraph) cells() (cells []cell) {
	const entrySize, continues = 20, 1
	for code, value := range p.all() {
		switch {
		case code == rowCells:
			count := value.U8(0)
			cells = make([]cell, count)
			for i := range cells {
				cells[i] = cell{left: int(int16(value.U16(1 + 2*i))), right: int(int16(value.U16(3 + 2*i)))}
				if at := 3 + 2*count + entrySize*i; at+2 <= len(value) {
					cells[i].continuesDown = value.U16(at)>>5&3 == continues
				}
			}
		case code == mergedDown && value.U8(0) < len(cells):
			cells[value.U8(0)].continuesDown = value.U8(1) == continues
		}
	}
	return cells
}

// columnsOf returns how many columns lie before a place. This format has no columns, only the edges of cells.
func columnsOf(rows [][]paragraph) func(place int) int {
	const tolerance = 40
	var all, edges []int
	for _, row := range rows {
		for _, c := range row[len(row)-1].cells() {
			all = append(all, c.left, c.right)
		}
	}
	slices.Sort(all)
	for _, edge := range all {
		if len(edges) == 0 || edge > edges[len(edges)-1]+tolerance {
			edges = append(edges, edge)
		}
	}
	return func(place int) int { return sort.SearchInts(edges, place-tolerance) }
}

func (t *translator) writeTable(paragraphs []paragraph, depth int) {
	rows := split(paragraphs, func(p paragraph) bool { return p.depth == depth && p.endsRow })
	column := columnsOf(rows)
	t.write("<tbl>")
	for _, row := range rows {
		last := row[len(row)-1]
		places := last.cells()
		t.write("<tr><trPr>")
		if len(places) > 0 {
			t.writeValue("gridBefore", column(places[0].left))
		}
		if last.endsRow {
			row = row[:len(row)-1]
			t.writeDeletedMark(last)
		}
		t.write("</trPr>")
		for i, content := range split(row, func(p paragraph) bool { return p.depth == depth && p.endsCell }) {
			t.write("<tc><tcPr>")
			if i < len(places) {
				t.writeValue("gridSpan", max(column(places[i].right)-column(places[i].left), 1))
			}
			if i < len(places) && places[i].continuesDown {
				t.write("<vMerge/>")
			}
			t.write("</tcPr>")
			t.writeBlocks(content, depth)
			t.write("</tc>")
		}
		t.write("</tr>")
	}
	t.write("</tbl>")
}

func (t *translator) writeDeletedMark(p paragraph) {
	if mark, _ := t.runAt(p.to - 1); mark.value(deleted)&1 != 0 {
		t.write("<del/>")
	}
}

func (t *translator) writeParagraph(p paragraph) {
	t.write(fmt.Sprintf(`<p><pPr><pStyle val="%d"/>`, p.style))
	t.writeParagraphProperties(p.properties)
	t.write("<rPr>")
	t.writeDeletedMark(p)
	t.write("</rPr></pPr>")
	l := line{translator: t}
	for at := p.from; at < p.to; {
		own, end := t.runAt(at)
		end = min(end, p.to)
		l.writeRun(span{at, end}, own, p.style)
		at = end
	}
	t.write("</p>")
}
