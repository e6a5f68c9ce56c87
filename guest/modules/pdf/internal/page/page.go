// Package page describes what is drawn on a page of a PDF: what the engine finds, and the layout rules read.
// Lengths are in points. Y grows downwards, and the page's own rotation is not applied.
package page

// Page is the content of one page.
type Page struct {
	// Box is the part that is shown.
	Box Box
	// Glyphs are in the order in which the file draws them.
	Glyphs []Glyph
	// Strokes are the horizontal and vertical lines, each as a box without thickness.
	Strokes []Box
	// Fills are the filled rectangles. Many files draw their lines as thin ones.
	Fills []Fill
	// Curves bound the paths that have curved or slanted parts.
	Curves []Box
	// Squares are the small ones that are outlined or have round corners, and so may be boxes to tick. One that is not
	// filled is white.
	Squares []Fill
	Images  []Box
	// Descriptions are what the file's tags say of its figures.
	Descriptions []string
	Links        []Link
	Fields       []Field
	Remarks      []Remark
	// Struck are the areas that annotations strike out.
	Struck []Box
	// Cells are those of the tables that the file's tags describe, row by row.
	Cells []Cell
	// Unmapped counts the glyphs whose font does not say which character they are.
	Unmapped int
}

// Move changes the place of all that is on the page.
func (p *Page) Move(move func(Box) Box) {
	p.Box = move(p.Box)
	for i := range p.Glyphs {
		g := &p.Glyphs[i]
		origin := move(Box{g.X, g.Y, g.X, g.Y})
		g.Box, g.X, g.Y = move(g.Box), origin.Left, origin.Top
	}
	lists := [][]Box{p.Strokes, p.Curves, p.Images, p.Struck}
	for _, remark := range p.Remarks {
		lists = append(lists, remark.Marked)
	}
	for _, boxes := range lists {
		for i := range boxes {
			boxes[i] = move(boxes[i])
		}
	}
	for _, fills := range [][]Fill{p.Fills, p.Squares} {
		for i := range fills {
			fills[i].Box = move(fills[i].Box)
		}
	}
	for i := range p.Links {
		p.Links[i].Box = move(p.Links[i].Box)
	}
	for i := range p.Fields {
		p.Fields[i].Box = move(p.Fields[i].Box)
	}
}

// IsUnmapped reports whether most glyphs are unmapped.
func (p *Page) IsUnmapped() bool { return 2*p.Unmapped > len(p.Glyphs) }

// Glyph is one character.
type Glyph struct {
	Rune rune
	// Box covers the glyph's advance, and X and Y are its origin on the baseline.
	Box  Box
	X, Y float32
	Size float32
	// Turn counts the quarter turns, clockwise, from left-to-right to the direction of writing.
	Turn  uint8
	Style Style
	// AfterSpace says that a space comes before it.
	AfterSpace bool
	// Cell is its place in [Page.Cells], counted from 1, or zero.
	Cell int32
}

// Cell is a cell of a tagged table.
type Cell struct {
	// Table and Row number its table on the page and its row in that table. Row may skip numbers.
	Table, Row int
	// Columns and Rows are its spans. They are zero for an empty cell, of which the engine tells nothing.
	Columns, Rows int
	IsHeader      bool
}

// Field is a filled-in field of a form, or a box to tick.
type Field struct {
	Box Box
	// Value is [Ticked] or [Unticked] for a box.
	Name, Value string
}

// The states of a box.
const (
	Ticked   = "☒"
	Unticked = "☐"
)

// Remark is an annotation: a note, a stamp, or a mark on the text.
type Remark struct {
	Kind, Author, Text string
	// Marked are the areas of the text that it marks.
	Marked []Box
}

// Style is a set of a glyph's traits.
type Style uint8

// The traits.
const (
	Bold Style = 1 << iota
	Italic
	Monospace
	// Wingdings is the font whose letters are drawn as bullets and ticks.
	Wingdings
	// Artifact is text that the file marks as no part of its content.
	Artifact
	// Struck has a line through it.
	Struck
)

// White is the colour of the paper.
const White = 0xFFFFFF

// Fill is a filled rectangle.
type Fill struct {
	Box Box
	// Color is 0xRRGGBB.
	Color uint32
}

// Link is an area that leads to an address.
type Link struct {
	Box Box
	URL string
}

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float32 }

// Width is the box's width.
func (b Box) Width() float32 { return b.Right - b.Left }

// Height is the box's height.
func (b Box) Height() float32 { return b.Bottom - b.Top }

// MidX is the middle between left and right.
func (b Box) MidX() float32 { return (b.Left + b.Right) / 2 }

// MidY is the middle between top and bottom.
func (b Box) MidY() float32 { return (b.Top + b.Bottom) / 2 }

// Holds reports whether the middle of other lies in b.
func (b Box) Holds(other Box) bool {
	x, y := other.MidX(), other.MidY()
	return b.Left <= x && x <= b.Right && b.Top <= y && y <= b.Bottom
}

// Union returns the least box that covers both.
func (b Box) Union(other Box) Box {
	// Not min and max, whose care for NaN makes them calls in Wasm.
	if other.Left < b.Left {
		b.Left = other.Left
	}
	if other.Top < b.Top {
		b.Top = other.Top
	}
	if other.Right > b.Right {
		b.Right = other.Right
	}
	if other.Bottom > b.Bottom {
		b.Bottom = other.Bottom
	}
	return b
}

// Grown returns the box with a margin on every side.
func (b Box) Grown(margin float32) Box {
	return Box{b.Left - margin, b.Top - margin, b.Right + margin, b.Bottom + margin}
}

// Touches reports whether the boxes share a point.
func (b Box) Touches(other Box) bool {
	return b.Left <= other.Right && other.Left <= b.Right && b.Top <= other.Bottom && other.Top <= b.Bottom
}

// Covers reports whether all of other lies in b.
func (b Box) Covers(other Box) bool {
	return b.Left <= other.Left && other.Right <= b.Right && b.Top <= other.Top && other.Bottom <= b.Bottom
}
