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
	Images []Box
	Links  []Link
	// Unmapped counts the glyphs whose font does not say which character they are.
	Unmapped int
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
}

// Style is a set of a font's traits.
type Style uint8

// The traits.
const (
	Bold Style = 1 << iota
	Italic
	Monospace
	// Wingdings is the font whose letters are drawn as bullets and ticks.
	Wingdings
)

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
