package page

import (
	"fmt"
	"strings"

	"airlock/guest/internal/prose"
)

const (
	// largestIcon is in CSS pixels. What is larger is a picture.
	largestIcon = 32
	// mostPlainShapes is how many shapes with no label a drawing may have for each to be worth a mention.
	mostPlainShapes = 40
)

// HasRef reports whether a view gives the node a ref: it acts, or a pointer may be aimed at it.
func (n *Node) HasRef() bool { return n.Acts || n.Is(Picture|Shape) }

func (n *Node) isDrawnShape() bool {
	switch n.Tag {
	case "circle", "rect", "ellipse", "polygon", "polyline", "line", "path":
		return true
	}
	return false
}

// judgePicture marks a picture, and the shapes in it that mean something by themselves.
func (n *Node) judgePicture() {
	isLarge := max(n.Box.Width, n.Box.Height) > largestIcon && min(n.Box.Width, n.Box.Height) > 2
	switch {
	case n.style == 0:
	case n.IsControl() || n.Acts && n.Size == 0 && n.Tag != "svg" && n.Tag != "canvas" && n.Tag != "img":
		n.Walk(func(inner *Node) bool { // its ref serves for its picture too
			inner.flags &^= flag(inner.Size == 0, Picture) | Shape
			return true
		})
	case isLarge && (n.Role == "img" || prose.OneOf(n.Tag, "svg canvas video")):
		if alt, isDecoration := n.Lookup("alt"); isDecoration && alt == "" && !n.Acts {
			return
		}
		n.flags |= Picture
		if n.Role == "" || n.Role == Clickable || strings.HasPrefix(n.Role, "graphics") {
			n.Role = strings.Replace(n.Tag, "svg", "img", 1)
		}
		n.markShapes()
	case n.First == nil && !n.Acts && !n.IsCell() && min(n.Box.Width, n.Box.Height) > 8 &&
		strings.Contains(n.Attr("style"), "background") && n.Colour() != "":
		n.Role, n.flags = "box", n.flags|Shape
	}
}

func (n *Node) markShapes() {
	var plain []*Node
	mark := func(shape *Node) {
		shape.flags |= Shape
		if shape.Role == "" || shape.Role == Clickable || !shape.Acts {
			shape.Role = "shape"
			if shape.Tag != "path" && shape.Tag != "g" {
				shape.Role = shape.Tag
			}
		}
	}
	n.Walk(func(inner *Node) bool {
		switch {
		case !inner.Shows || !inner.isDrawnShape() && inner.Tag != "g":
		case inner.Caption() != "" && inner.Size == 0 && inner.Find(hasCaption) == nil:
			mark(inner)
			return false
		case inner.Tag != "g" && (inner.Acts || inner.Tag != "path" && inner.Tag != "line"):
			plain = append(plain, inner)
		}
		return inner.Shows
	})
	for _, shape := range plain {
		if len(plain) <= mostPlainShapes || shape.Acts {
			mark(shape)
		}
	}
}

func hasCaption(n *Node) bool { return n.Caption() != "" }

// Colour is the plain name of a shape's fill or a box's background, or nothing.
func (n *Node) Colour() string {
	if n.style == 0 {
		return ""
	}
	paint := n.Document.styles[n.style].background
	if n.isDrawnShape() || n.Tag == "text" {
		paint = n.Document.styles[n.style].fill
	}
	var red, green, blue float64
	_, numbers, _ := strings.Cut(paint, "(")
	if _, err := fmt.Sscanf(numbers, "%g, %g, %g", &red, &green, &blue); err != nil ||
		strings.HasPrefix(paint, "rgba") && strings.HasSuffix(paint, ", 0)") {
		return ""
	}
	return colourName(red, green, blue)
}

func colourName(red, green, blue float64) string {
	high, low := max(red, green, blue), min(red, green, blue)
	switch spread := high - low; {
	case high < 50:
		return "black"
	case spread < 24 && low > 225:
		return "white"
	case spread < 24:
		return "grey"
	}
	hue := 240 + 60*(red-green)/(high-low)
	switch high {
	case red:
		hue = 60 * (green - blue) / (high - low)
	case green:
		hue = 120 + 60*(blue-red)/(high-low)
	}
	switch {
	case hue < -45 || hue >= 290:
		return map[bool]string{true: "magenta", false: "purple"}[high > 200]
	case hue < -20 || hue < 15 && low > 160:
		return "pink"
	case hue < 15:
		return "red"
	case hue < 45:
		return map[bool]string{true: "orange", false: "brown"}[high > 180]
	case hue < 70:
		return map[bool]string{true: "yellow", false: "olive"}[high > 160]
	case hue < 165:
		return "green"
	case hue < 195:
		return "cyan"
	case hue < 260:
		return "blue"
	}
	return "purple"
}
