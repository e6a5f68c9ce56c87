//go:build wasip1

package pdfium

import (
	"math"

	"airlock/guest/modules/pdf/internal/page"
)

const (
	// maxSegments bounds the work on a map or a chart. What is drawn after that many gives no table its lines.
	maxSegments  = 100_000
	maxFormDepth = 16
)

type point struct{ x, y float32 }

func (p point) box() page.Box { return page.Box{Left: p.x, Top: p.y, Right: p.x, Bottom: p.y} }

// matrix is a transformation, as PDF writes it.
type matrix struct{ a, b, c, d, e, f float32 }

func (m matrix) apply(x, y float32) point { return point{m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f} }

func (m matrix) then(n matrix) matrix {
	origin := n.apply(m.e, m.f)
	return matrix{m.a*n.a + m.b*n.c, m.a*n.b + m.b*n.d, m.c*n.a + m.d*n.c, m.c*n.b + m.d*n.d, origin.x, origin.y}
}

// turn gives the nearest [page.Glyph.Turn] of text that is drawn with m.
func (m matrix) turn() uint8 {
	isLevel := math.Abs(float64(m.a)) >= math.Abs(float64(m.b))
	switch {
	case isLevel && m.a >= 0:
		return 0
	case isLevel:
		return 2
	case m.b < 0:
		return 1
	}
	return 3
}

// drawing collects a page's lines, fills and images.
type drawing struct {
	page     *page.Page
	segments int
	points   []point
}

// readDrawing also prepares the text objects, so it comes before [readGlyphs].
func readDrawing(handle uint32, p *page.Page) {
	d := drawing{page: p}
	for index := range objectCount(handle) {
		d.object(pageObject(handle, index), matrix{a: 1, d: -1}, 0)
	}
}

func (d *drawing) object(object uint32, outer matrix, depth int) {
	const text, path, image, form = 1, 2, 3, 5
	kind := objectType(object)
	if kind == text {
		giveWidth(object)
	}
	if kind != path && kind != image && kind != form || objectMatrix(object, scratch) == 0 {
		return
	}
	m := scratchMatrix().then(outer)
	switch {
	case kind == path:
		d.path(object, m)
	case kind == image:
		d.page.Images = append(d.page.Images, m.apply(0, 0).box().Union(m.apply(1, 1).box()))
	case depth < maxFormDepth:
		for index := range formObjectCount(object) {
			d.object(formObject(object, index), m, depth+1)
		}
	}
}

// paint is how a path is drawn.
type paint struct {
	filled, stroked bool
	color           uint32
}

func readPaint(path uint32) paint {
	drawMode(path, scratch, scratch+4)
	fill, stroke := scratchInts(0)
	p := paint{filled: fill != 0, stroked: stroke != 0, color: page.White}
	if p.filled && fillColor(path, scratch, scratch+4, scratch+8, scratch+12) != 0 {
		red, green := scratchInts(0)
		blue, alpha := scratchInts(8)
		p.color, p.filled = red<<16|green<<8|blue, alpha > 0
	}
	return p
}

func (d *drawing) path(path uint32, m matrix) {
	const curveTo, moveTo = 1, 2
	count := segmentCount(path)
	d.segments += int(count)
	if d.segments > maxSegments {
		return
	}
	paint, curved := readPaint(path), false
	for index := range count {
		segment := pathSegment(path, index)
		kind := segmentType(segment)
		if kind == moveTo {
			d.endShape(paint, curved)
			curved = false
		}
		curved = curved || kind == curveTo
		segmentPoint(segment, scratch, scratch+4)
		d.points = append(d.points, m.apply(scratchFloats(0)))
	}
	d.endShape(paint, curved)
}

// endShape files the points since the last move.
func (d *drawing) endShape(paint paint, curved bool) {
	const slack, thin = 0.7, 3
	points := d.points
	d.points = d.points[:0]
	if len(points) < 2 {
		return
	}
	bounds, slanted := points[0].box(), curved
	for i, to := range points[1:] {
		side := points[i].box().Union(to.box())
		bounds = bounds.Union(side)
		switch {
		case side.Width() > slack && side.Height() > slack:
			slanted = true
		case paint.stroked && !curved:
			d.page.Strokes = append(d.page.Strokes, side)
		}
	}
	if (paint.stroked || curved) && isSmallSquare(points, bounds) {
		d.page.Squares = append(d.page.Squares, page.Fill{Box: bounds, Color: paint.color})
	}
	// A border with mitred ends is slanted too.
	isLine := bounds.Width() < thin || bounds.Height() < thin
	switch {
	case slanted && !isLine:
		d.page.Curves = append(d.page.Curves, bounds)
	case paint.filled:
		d.page.Fills = append(d.page.Fills, page.Fill{Box: bounds, Color: paint.color})
	}
}

// isSmallSquare reports whether a shape has about the size of a letter, and long straight sides, which a circle lacks.
func isSmallSquare(points []point, bounds page.Box) bool {
	size := bounds.Width()
	if size < 4 || size > 24 || bounds.Height() < 0.8*size || bounds.Height() > 1.2*size {
		return false
	}
	sides := 0
	for i, to := range points[1:] {
		side := points[i].box().Union(to.box())
		if min(side.Width(), side.Height()) < 0.1 && max(side.Width(), side.Height()) > 0.55*size {
			sides++
		}
	}
	return sides >= 3
}
