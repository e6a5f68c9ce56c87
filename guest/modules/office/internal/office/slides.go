package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

func (d *document) convertSlides(main *part) error {
	slides := slices.Collect(main.tree().Child("sldIdLst").All("sldId"))
	return d.writePages(len(slides), "slide", func(number int) (string, bool) {
		p := d.newPage(main.byReference(slides[number-1].PrefixedAttr("id")))
		if p.part == nil {
			d.fail(damaged("a slide has no part"))
		}
		p.slide(number)
		return p.markdown(), !p.isFull()
	})
}

// slide gives the title first, and the other shapes in the order in which a screen reader takes them.
func (p *page) slide(number int) {
	slide := p.part
	root := slide.tree()
	shapes := root.Child("cSld", "spTree")
	var titles []string
	for shape := range shapes.Elements() {
		if shape.Name == "AlternateContent" { // as a title with a formula is
			shape = chosenContent(shape).Child("sp")
		}
		for _, shape := range append(shape.Find("sp"), shape) {
			if role := placeholder(shape); role == "title" || role == "ctrTitle" {
				titles = append(titles, drawnPlainText(shape))
			}
		}
	}
	p.slideHeading(number, !root.Bool("show", true), titles)
	p.shapes(shapes)
	p.part = slide.related("notesSlide")
	p.speakerNotes(func() {
		for _, shape := range p.part.tree().Find("sp") {
			if role := placeholder(shape); role == "body" || role == "" {
				p.textBody(shape.Child("txBody"), false)
			}
		}
	})
	for _, comments := range slide.allRelated("comments") {
		for comment := range comments.tree().All("cm") {
			p.slideComment(cmp.Or(comment.Child("text").Text(), drawnPlainText(comment)))
		}
	}
}

func (p *page) slideHeading(number int, hidden bool, titles []string) {
	heading := "Slide " + strconv.Itoa(number)
	if hidden {
		heading += " (hidden)"
	}
	titles = slices.DeleteFunc(slices.Compact(titles), func(title string) bool { return title == "" })
	p.block(element("h2", escaped(strings.Join(slices.Insert(titles, 0, heading), ": "))))
}

func (p *page) slideComment(text string) { p.block(element("p", escaped("Comment: "+text))) }

func (p *page) speakerNotes(write func()) {
	if content := p.capture(write); content != "" {
		p.block(element("blockquote", "<p>Speaker notes:</p>"+content))
	}
}
