//go:build wasip1

package pdfium

import "airlock/guest/modules/pdf/internal/page"

const (
	maxTagDepth = 40
	// maxTags bounds the work on a page. A file can make its tags a ring.
	maxTags = 200_000
)

// cellsByContent gives the [page.Glyph.Cell] for each number of marked content.
type cellsByContent map[int32]int32

func (c cellsByContent) of(object uint32) int32 {
	if len(c) == 0 {
		return 0
	}
	return c[objectContent(object)]
}

// tagReader walks the tags of a page. PDFium gives a null child for each tag that has no content there.
type tagReader struct {
	page            *page.Page
	cells           cellsByContent
	visited, tables int
	rows            int
}

// tagPlace says what a tag lies in. Each number is zero outside.
type tagPlace struct {
	table, row int
	cell       int32
	inHead     bool
	depth      int
}

// readTags adds the cells of the page's tagged tables, and the descriptions of its figures.
func readTags(handle uint32, p *page.Page) cellsByContent {
	tree := openTags(handle)
	if tree == 0 {
		return nil
	}
	defer closeTags(tree)
	r := tagReader{page: p, cells: cellsByContent{}}
	for index := range rootCount(tree) {
		if tag := rootTag(tree, index); tag != 0 {
			r.read(tag, tagPlace{})
		}
	}
	return r.cells
}

func (r *tagReader) read(tag uint32, in tagPlace) {
	in.depth++
	kind := scratchUTF16(tagType(tag, scratch, scratchBytes))
	switch kind {
	case "Table":
		r.tables++
		in = tagPlace{table: r.tables, depth: in.depth}
	case "THead":
		in.inHead = true
	case "TR":
		r.rows++
		in.row = r.rows
	case "TH", "TD":
		if in.table > 0 && in.row > 0 {
			r.page.Cells = append(r.page.Cells, page.Cell{
				Table: in.table, Row: in.row, IsHeader: in.inHead || kind == "TH",
				Columns: span(tag, "ColSpan"), Rows: span(tag, "RowSpan"),
			})
			in.cell = int32(len(r.page.Cells))
		}
	case "Figure":
		if text := scratchUTF16(tagDescription(tag, scratch, scratchBytes)); text != "" {
			r.page.Descriptions = append(r.page.Descriptions, text)
		}
	}
	for index := range childCount(tag) {
		r.visited++
		if r.visited > maxTags || in.depth > maxTagDepth {
			return
		}
		switch child := childTag(tag, index); {
		case child != 0:
			r.read(child, in)
		case kind == "TR":
			r.page.Cells = append(r.page.Cells, page.Cell{Table: in.table, Row: in.row})
		case in.cell > 0:
			if content := childContent(tag, index); content >= 0 {
				r.cells[content] = in.cell
			}
		}
	}
}

func span(tag uint32, name string) int {
	const maxAttributes, widest = 8, 1000
	for index := range min(attributesCount(tag), maxAttributes) {
		value := attribute(tagAttributes(tag, index), key(name))
		if value != 0 && attributeNumber(value, scratch) != 0 {
			if number, _ := scratchFloats(0); number >= 1 && number <= widest {
				return int(number)
			}
		}
	}
	return 1
}

func isArtifact(object uint32) bool {
	const maxMarks, nameAt, nameBytes = 4, 8, 32
	for index := range min(markCount(object), maxMarks) {
		if markName(objectMark(object, index), scratch+nameAt, nameBytes, scratch) == 0 {
			continue
		}
		length, _ := scratchInts(0)
		if length <= nameBytes && fromUTF16(copyOut(scratch+nameAt, length)) == "Artifact" {
			return true
		}
	}
	return false
}
