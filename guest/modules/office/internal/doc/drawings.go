package doc

import (
	"html"
	"maps"
	"slices"

	"airlock/guest/modules/office/internal/compound"
)

// drawings are what floats beside the text. Each thing is taken out when it is written.
type drawings struct {
	// anchors has the ID of the shape or group at a place in the text.
	anchors map[int]int
	// shapes are by their anchor's ID, and boxes, the texts of text boxes, by their shape's.
	shapes map[int][]compound.Shape
	boxes  map[int]span
}

func (t *translator) readDrawings() {
	t.drawings = drawings{map[int]int{}, map[int][]compound.Shape{}, map[int]span{}}
	for story, table := range map[int]int{storyBody: tableAnchors, storyMargins: tableMarginAnchors} {
		x := newIndex(t.table(table), 26)
		for i := range x.count {
			if at := t.storyStarts[story] + x.place(i); at < t.storyStarts[story+1] {
				t.anchors[at] = x.entry(i).U32(0)
			}
		}
	}
	for story, table := range map[int]int{storyBoxes: tableBoxes, storyMarginBoxes: tableMarginBoxes} {
		x := newIndex(t.table(table), 22)
		for i := range max(x.count-1, 0) { // the last is kept free, as others may be
			if isFree := x.entry(i).U16(8) != 0; !isFree {
				t.boxes[x.entry(i).U32(14)] = t.within(story, x, i)
			}
		}
	}
	// After what the drawings share, each follows a byte that says which story it is for.
	const header = 8
	for rest := t.table(tableDrawings); len(rest) > header; {
		record := rest[:min(header+rest.U32(4), len(rest))]
		for _, shape := range compound.Shapes(record) {
			t.shapes[shape.Anchor] = append(t.shapes[shape.Anchor], shape)
		}
		rest = rest[min(len(record)+1, len(rest)):]
	}
}

func (t *translator) writeAnchored(at int) {
	id := t.anchors[at]
	shapes := t.shapes[id]
	delete(t.shapes, id)
	for _, shape := range shapes {
		if shape.IsPicture {
			t.writePicture(shape.Description)
		}
		if shape.Words != "" {
			t.write(`<pict><textpath string="` + html.EscapeString(shape.Words) + `"/></pict>`)
		}
		t.writeBox(shape.ID)
	}
}

func (t *translator) writePicture(description string) {
	t.write(`<drawing><docPr descr="` + html.EscapeString(description) + `"/><pic/></drawing>`)
}

func (t *translator) writeBox(id int) {
	if text, found := t.boxes[id]; found {
		delete(t.boxes, id)
		t.write("<pict><txbxContent>")
		t.blocks(text)
		t.write("</txbxContent></pict>")
	}
}

// looseBoxes writes the text boxes that no anchor has led to.
func (t *translator) looseBoxes() {
	t.write("<p><r>")
	for _, id := range slices.Sorted(maps.Keys(t.boxes)) {
		t.writeBox(id)
	}
	t.write("</r></p>")
}
