package view

import (
	"fmt"
	"strings"

	"airlock/guest/internal/page"
)

// picture marks an image, a canvas or a drawing, and writes the text and the shapes that it has.
func (r *renderer) picture(n *page.Node) {
	text := describe(n, n.Name())
	if n.Tag != "img" || n.Acts {
		text += fmt.Sprintf(" (%d×%d)", n.Box.Width, n.Box.Height)
	}
	if n.Size == 0 && !n.HasControl && n.Find(isShape) == nil {
		r.write(r.ref(n) + text + " ")
		return
	}
	r.write(r.ref(n) + text + ": ")
	outer := r.drawing
	defer func() { r.drawing = outer }()
	r.drawing = n
	if n.Tag == "svg" {
		r.inOneLine(func() { r.parts(n, n.Find(isPlainShape) != nil) })
	} else {
		r.children(n)
	}
}

func isShape(n *page.Node) bool { return n.Is(page.Shape) }

func isPlainShape(n *page.Node) bool { return isShape(n) && n.Caption() == "" }

// parts writes a drawing. Where shapes have only their place to tell them by, texts need theirs too.
func (r *renderer) parts(parent *page.Node, withPlaces bool) {
	for n := parent.First; n != nil; n = n.Next {
		switch {
		case n.Tag == "text" && n.Size > 0 && !n.Acts && !n.HasControl:
			r.write(quote(n.Line()))
			if withPlaces {
				r.write(strings.TrimSpace(r.looks(n)))
			}
		case n.Tag == "g" && n.Shows && !n.HasRef():
			r.parts(n, withPlaces)
		default:
			r.node(n)
		}
	}
}

func (r *renderer) shape(n *page.Node) {
	if caption := page.Tidy(n.Caption()); caption != "" {
		r.write(r.ref(n) + describe(n, caption) + " ")
	} else {
		r.write(r.ref(n) + n.Role + r.looks(n) + " ")
	}
}

// looks tells of an element that has no words: its colour, its size, and where its middle is in its picture or page.
func (r *renderer) looks(n *page.Node) string {
	x, y := n.Box.X+n.Box.Width/2, n.Box.Y+n.Box.Height/2
	if r.drawing != nil {
		x, y = x-r.drawing.Box.X, y-r.drawing.Box.Y
	}
	return " (" + strings.TrimSpace(fmt.Sprintf("%s %d×%d at %d,%d", n.Colour(), n.Box.Width, n.Box.Height, x, y)) + ")"
}

// icon writes a small picture that does nothing. It counts in a row, where it may be a state.
func (r *renderer) icon(n *page.Node) {
	const shortestSentence = 20
	caption := n.Caption()
	if caption == "" && r.oneLine > 0 && r.inControl == 0 && n.Parent.Size == 0 && !n.Has("alt") {
		caption = n.Name()
	}
	if caption != "" && (r.oneLine > 0 || len(caption) > shortestSentence) {
		r.text(" (" + caption + ") ")
	} else if n.Size > 0 || n.HasControl {
		r.children(n)
	}
}
